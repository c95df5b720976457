#version 460
// The subgroup extensions that came before Vulkan 1.1.
#extension GL_ARB_shader_ballot : require
#extension GL_ARB_shader_group_vote : require
#extension GL_ARB_gpu_shader_int64 : require
#include "common.glsl"

void main() {
  uint w = word(0);
  bool p = (w & 7) != 0;
  put(unpackUint2x32(ballotARB(p))); put(readFirstInvocationARB(w)); put(readInvocationARB(w, 5));
  put(anyInvocationARB(!p)); put(allInvocationsARB(p)); put(allInvocationsEqualARB(p));
}
