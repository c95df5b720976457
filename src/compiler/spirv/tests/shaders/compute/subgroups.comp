#version 460
// Votes, ballots and shuffles.
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_quad : require
#include "common.glsl"

void main() {
  uint w = word(0), lane = gl_SubgroupInvocationID;
  bool p = (w & 3) != 0;
  put(lane); put(gl_SubgroupID); put(gl_NumSubgroups); put(gl_SubgroupSize);
  put(gl_SubgroupEqMask.x); put(gl_SubgroupGeMask.xy); put(gl_SubgroupGtMask.x);
  put(gl_SubgroupLeMask.x); put(gl_SubgroupLtMask.x);

  put(subgroupBroadcast(uvec2(w, ~w), 3)); put(subgroupShuffle(w, word(1) & 7));
  put(subgroupShuffleXor(small2(2), 5)); put(subgroupShuffleXor(p, 1));
  uint up = subgroupShuffleUp(w, 2), down = subgroupShuffleDown(w, 3);
  put(lane >= 2 ? up : 0); put(lane + 3 < gl_SubgroupSize ? down : 0);
  put(subgroupQuadBroadcast(w, 2)); put(subgroupQuadSwapHorizontal(w));
  put(subgroupQuadSwapVertical(w)); put(subgroupQuadSwapDiagonal(w));
  subgroupBarrier();

  if ((word(3) & 3) == 0) return;
  put(subgroupElect()); put(subgroupAny(!p)); put(subgroupAll(p));
  put(subgroupAllEqual(uvec2(p, 1))); put(subgroupAllEqual(float(p))); put(subgroupBroadcastFirst(w));
  uvec4 votes = subgroupBallot(p);
  put(votes); put(subgroupInverseBallot(votes)); put(subgroupBallotBitExtract(votes, word(4) & 7));
  put(subgroupBallotBitCount(votes)); put(subgroupBallotInclusiveBitCount(votes));
  put(subgroupBallotExclusiveBitCount(votes));
  votes.x |= 0x10;
  put(subgroupBallotFindLSB(votes)); put(subgroupBallotFindMSB(votes));
}
