#version 460
// Integer dot products.
#extension GL_EXT_shader_explicit_arithmetic_types : require
#include "common.glsl"

#define DOT(opcode) \
  spirv_instruction(extensions = ["SPV_KHR_integer_dot_product"], \
                    capabilities = [6016, 6017, 6018, 6019], id = opcode)

DOT(4450) int signed_dot(uint a, uint b, spirv_literal uint format);
DOT(4450) int signed_dot(i16vec3 a, i16vec3 b);
DOT(4451) uint unsigned_dot(u8vec4 a, u8vec4 b);
DOT(4452) int mixed_dot(uint a, uint b, spirv_literal uint format);
DOT(4453) int signed_dot_add(uint a, uint b, int c, spirv_literal uint format);
DOT(4454) uint unsigned_dot_add(uint a, uint b, uint c, spirv_literal uint format);
DOT(4455) int mixed_dot_add(i8vec4 a, u8vec4 b, int c);

void main() {
  uint a = word(0), b = word(1), c = edgy(2);
  put(signed_dot(a, b, 0)); put(unsigned_dot(unpack8(a), unpack8(b))); put(mixed_dot(a, b, 0));
  put(signed_dot(i16vec3(a, b, c) >> 2, i16vec3(b, c, a)));
  put(signed_dot_add(a, b, int(c), 0)); put(unsigned_dot_add(a, b, c, 0));
  put(mixed_dot_add(unpack8(int(a)), unpack8(b), int(c)));
}
