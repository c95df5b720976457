#version 450
// Four-bone skinning with one morph target. Its outputs feed pbr.frag.

layout(set = 2, binding = 0) uniform Object {
  mat4 view_projection;
  mat4 model;
  vec4 clip_plane;
  float morph_weight;
} object;

layout(set = 2, binding = 1) uniform Skeleton {
  mat4 bones[64];
} skeleton;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 tangent;
layout(location = 3) in vec2 texcoord;
layout(location = 4) in uvec4 joints;
layout(location = 5) in vec4 weights;
layout(location = 6) in vec3 morph_offset;

layout(location = 0) out vec3 world_position;
layout(location = 1) out vec3 world_normal;
layout(location = 2) out vec4 world_tangent;
layout(location = 3) out vec2 uv;

out gl_PerVertex {
  vec4 gl_Position;
  float gl_ClipDistance[1];
};

void main() {
  mat4 skin = mat4(0.0);
  for (int i = 0; i < 4; ++i) skin += weights[i] * skeleton.bones[joints[i] & 63u];
  mat4 to_world = object.model * skin;

  vec4 world = to_world * vec4(position + morph_offset * object.morph_weight, 1.0);
  world_position = world.xyz;
  world_normal = normalize(mat3(to_world) * normal);
  world_tangent = vec4(normalize(mat3(to_world) * tangent.xyz), tangent.w);
  uv = texcoord;

  gl_ClipDistance[0] = dot(world, object.clip_plane);
  gl_Position = object.view_projection * world;
}
