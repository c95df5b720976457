#version 460
// Outputs that are indexed, read back, shared by components, or written on some paths.

layout(location = 0) in vec4 position;
layout(location = 1) in mat3x2 frame;
layout(location = 4, component = 2) in uvec2 choice;
layout(location = 5) in float weights[3];

layout(binding = 0, row_major) uniform Camera {
  mat4 view;
  mat4x3 bones[4];
};
layout(binding = 1) uniform sampler2D heights;

struct Pair {
  vec2 first;
  float second[2];
};

invariant gl_Position;
out float gl_ClipDistance[3];
out float gl_CullDistance[2];
layout(location = 0) out vec3 cells[3];
layout(location = 3, component = 0) out float low;
layout(location = 3, component = 2) out vec2 high;
layout(location = 4) out Pair pair;
out Block {
  layout(location = 7) flat ivec4 draw;
  layout(location = 9) mat2 basis;
} block;

void main() {
  gl_Position = view * vec4(bones[choice.x & 3] * position, 1);
  gl_PointSize = 2.0;
  for (int i = 0; i < 3; ++i) {
    cells[i] = vec3(frame[i], weights[i]);
    gl_ClipDistance[i] = position[i];
  }
  gl_CullDistance = float[](position.w, texture(heights, frame[0]).x);
  cells[choice.y % 3].y += weights[choice.x % 3];
  low = cells[1].y;
  high = frame[choice.y % 3];
  pair = Pair(high, float[](low, 1));
  block.draw = ivec4(gl_VertexIndex, gl_InstanceIndex, gl_BaseVertex + gl_BaseInstance, gl_DrawID);
  block.basis = mat2(1);
  if (position.x < 0.0) return;
  block.basis[1] = high;
}
