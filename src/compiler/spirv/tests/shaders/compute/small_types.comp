#version 460
// 8-bit and 16-bit arithmetic and storage.
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_scalar_block_layout : require
#include "common.glsl"

struct Odd {
  uint8_t byte;
  i8vec3 bytes;
  uint16_t shorts[3];
  f16vec2 halves;
};

layout(set = 0, binding = 3, scalar) uniform Uniforms {
  uint8_t uniform_bytes[13];
  u16vec3 uniform_shorts[4];
};
layout(set = 0, binding = 4, scalar) buffer Cells { Odd cells[64]; };

void main() {
  uint8_t a = uint8_t(word(0)), b = uint8_t(word(1));
  int16_t x = int16_t(word(2)), y = int16_t(word(3));
  put(uint(a + b)); put(uint(a * b)); put(uint(a >> (b & uint8_t(7)))); put(uint(a / (b | uint8_t(1))));
  put(a < b); put(int(int8_t(a))); put(int(min(int8_t(a), int8_t(b))));
  put(int(x - y)); put(int(x >> 3)); put(int(x << (y & 15s))); put(int(abs(x >> 1))); put(x < y);
  put(x == int16_t(a)); put(int(x / 7s)); put(float(x)); put(uint(uint16_t(abs(small(4)))));
  put(pack32(u8vec4(a, b, 3, a))); put(uint(unpack8(word(5)).z)); put(int(unpack16(int(word(5))).y));

  float16_t h = float16_t(small(6)), g = float16_t(small(7));
  put(float(h + g)); put(float(h * g)); put(float(max(h, -g))); put(float(floor(h))); put(h < g);
  put(int(h)); put(float(float16_t(a))); put(packFloat2x16(f16vec2(h, g) + 8.0hf));
  uint8_t sum = a;
  for (uint i = 0; i < (word(8) & 7); ++i) sum = sum * uint8_t(3) + b;
  put(uint(sum));

  put(uint(uniform_bytes[5])); put(uint(uniform_bytes[word(9) % 13]));
  put(uvec2(uniform_shorts[word(10) & 3].yz));
  cells[ID] = Odd(a, i8vec3(b, a, -1), uint16_t[](uint16_t(x), 7us, uint16_t(y)), f16vec2(h, g));
  memoryBarrierBuffer();
  barrier();
  Odd other = cells[ID ^ 1];
  put(uint(other.byte)); put(vec3(other.bytes)); put(uint(other.shorts[word(11) % 3]));
  put(vec2(other.halves));
}
