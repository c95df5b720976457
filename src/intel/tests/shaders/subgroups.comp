// Flags, the channel enable register and indirect sources.
#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 44) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) buffer Result { uvec4 result[]; };

void main() {
  if (gl_WorkGroupID != uvec3(0)) return;
  uint id = gl_LocalInvocationIndex;
  uint value = source[id];
  uvec4 found = uvec4(subgroupShuffleXor(value, 3), subgroupQuadSwapVertical(value), 0, 0);
  if (id % 3 != 0) {
    found.z = subgroupBroadcastFirst(value) + subgroupBallot(value % 2 == 0).x;
    found.w = subgroupExclusiveAdd(value) + subgroupMax(value) + uint(subgroupAll(value > 2));
  }
  result[id] = found;
}
