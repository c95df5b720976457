#version 460
// 64-bit integers.
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#include "common.glsl"

layout(set = 0, binding = 4) buffer Cells { u64vec3 cells[64]; };

void put64(uint64_t x) { put(unpackUint2x32(x)); }

void main() {
  uint64_t a = packUint2x32(uvec2(edgy(0), edgy(1))), b = packUint2x32(uvec2(edgy(2), edgy(3)));
  if ((word(5) & 3) == 0) b = a & 0xffffffff00000000ul | uint64_t(word(6));
  int64_t x = int64_t(a), y = int64_t(b);
  uint n = word(4) & 63;
  put64(a + b); put64(a - b); put64(a * b); put64(-x); put64(~a & b | (a ^ 5));
  put64(a << n); put64(a >> n); put64(x >> n); put64(a << 32); put64(x >> 40);
  put64(a / (b >> n | 1)); put64(a % 1000003); put64(x / -10);
  put(a == b); put(a != b); put(a < b); put(a >= b); put(x < y); put(x >= y);
  put64(min(a, b)); put64(max(x, y)); put64(abs(x >> 1)); put64(sign(x));
  put64(int64_t(int(word(7)))); put(uint(a >> 7)); put64(uint64_t(a < b));
  put(float(a >> n)); put(float(x >> n));
  put64(uint64_t(unit(8) * 1e17)); put64(int64_t(small(9) * 1e9));

  uint64_t sum = 0;
  for (uint i = 0; i < (n & 7); ++i) sum = sum * 31 + a;
  cells[ID] = u64vec3(sum, a, b);
  memoryBarrierBuffer();
  barrier();
  put64(cells[ID ^ 1].x); put64(cells[ID ^ 1].z);
}
