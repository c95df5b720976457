#version 460
// Reductions within clusters.
#extension GL_KHR_shader_subgroup_clustered : require
#include "common.glsl"

void main() {
  uint w = word(0);
  put(subgroupClusteredAdd(w, 4)); put(subgroupClusteredMax(small(1), 2));
  if ((word(2) & 3) == 0) return;
  put(subgroupClusteredXor(w, 8)); put(subgroupClusteredOr((w & 3) == 0, 4));
}
