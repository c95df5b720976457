#version 450
// 16-bit inputs and outputs.
#extension GL_EXT_shader_explicit_arithmetic_types : require

layout(location = 0) in f16vec4 color;
layout(location = 1) in i16vec2 offset;
layout(location = 0) out f16vec3 dimmed;
layout(location = 1) flat out int16_t sum;

void main() {
  dimmed = color.rgb * 0.5hf;
  sum = offset.x + offset.y;
  gl_Position = vec4(offset, color.a, 1);
}
