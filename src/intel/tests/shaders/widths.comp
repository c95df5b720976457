// Integers of 8 to 64 bits, half floats and the wide multiplies.
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) buffer Result {
  uint64_t wide[32];
  uvec4 parts[32];
  int16_t words[32];
  float16_t halves[32];
  uint8_t bytes[32];
};

void main() {
  if (gl_WorkGroupID != uvec3(0)) return;
  uint id = gl_LocalInvocationIndex;
  uint a = source[id] * 2654435761u, b = source[id + 32] * 40503u + id;
  uint64_t product = uint64_t(a) * (uint64_t(b) << 7);
  wide[id] = product + uint64_t(int64_t(product) >> (id * 2)) + uint64_t(product < a);
  uint high, low, carry;
  umulExtended(a, b, high, low);
  parts[id] = uvec4(high, uaddCarry(a, low, carry) + carry, findMSB(int(a)), int(a) / int(b | 1));
  words[id] = (int16_t(a) >> int16_t(id % 16)) * int16_t(b);
  halves[id] = float16_t(a % 64) * float16_t(0.25) + float16_t(id);
  bytes[id] = max(uint8_t(a), uint8_t(b)) + uint8_t(int8_t(a) >> int8_t(1));
}
