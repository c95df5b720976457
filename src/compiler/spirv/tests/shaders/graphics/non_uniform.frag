#version 450
// Descriptors that differ between lanes.
#extension GL_EXT_nonuniform_qualifier : require

layout(binding = 0) uniform sampler2D materials[];
layout(binding = 1) uniform Tint { vec4 tint; } tints[4];
layout(binding = 2) readonly buffer Weights { float weights[]; } tables[2];

layout(location = 0) flat in uint first;
layout(location = 1) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
  uint i = first + uint(gl_FragCoord.x);
  color = textureLod(materials[nonuniformEXT(i % 3)], uv, 0.0) * tints[nonuniformEXT(i & 3)].tint;
  color.w += tables[nonuniformEXT(i & 1)].weights[2];
}
