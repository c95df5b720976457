#version 460
// Reductions and scans, with all lanes and with some.
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_subgroup_extended_types_int16 : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#include "common.glsl"

void combine(uint k) {
  uint w = word(k);
  bool p = (w & 3) != 0;
  put(subgroupAdd(uvec2(w, 1))); put(subgroupInclusiveMul(w | 1)); put(subgroupExclusiveAdd(w));
  put(subgroupMin(w)); put(subgroupExclusiveMin(int(w))); put(subgroupInclusiveMax(w));
  put(subgroupMax(int(w))); put(subgroupAnd(w | 0xff00)); put(subgroupInclusiveOr(w));
  put(subgroupExclusiveXor(w));
  put(subgroupInclusiveAdd(small(k))); put(subgroupMul(p ? 1.0 : -2.0));
  put(subgroupMin(small(k))); put(subgroupInclusiveMax(small(k)));
  put(subgroupAnd(p)); put(subgroupInclusiveOr(!p)); put(subgroupExclusiveXor(p));
  put(int(subgroupInclusiveMin(int16_t(w)))); put(unpackUint2x32(subgroupInclusiveAdd(uint64_t(w) << 8)));
}

void main() {
  combine(0);
  if ((word(1) & 3) != 0) combine(2);
}
