#version 460
// Explicit layouts, push constants, specialisation constants and built-ins.
#extension GL_EXT_scalar_block_layout : require
#include "common.glsl"

struct Pair {
  uint first;
  uvec3 rest;
};

layout(set = 0, binding = 3, std140) uniform Uniforms {
  uint lone;
  uvec2 two;
  uint strided[3];
  Pair pairs[4];
};
layout(set = 0, binding = 4, scalar) buffer Scratch {
  uint counters[16];
  layout(row_major) mat3x2 by_rows[64];
  Pair tail[];
};
layout(push_constant) uniform Push { layout(offset = 8) uint pushed[6]; };

layout(constant_id = 0) const int COUNT = 3;
layout(constant_id = 1) const bool ENABLED = true;
layout(constant_id = 2) const bool DISABLED = false;
const ivec2 DERIVED = ivec2(COUNT * 2 + 1, ENABLED && !DISABLED ? COUNT << 2 : -1);

void main() {
  put(lone); put(two); put(strided[word(0) % 3]); put(pushed[1]); put(pushed[word(1) % 6]);
  Pair pair = pairs[word(2) & 3];
  put(pair.first); put(pair.rest[word(3) % 3]);

  by_rows[ID] = mat3x2(small2(4), small2(6), small2(8));
  by_rows[ID][1] = small2(10);
  tail[ID] = pair;
  memoryBarrierBuffer();
  barrier();
  put(by_rows[ID ^ 1] * vec3(1, 2, 4)); put(by_rows[ID ^ 2][word(12) % 3].y);
  put(tail[ID ^ 3].rest.yz); put(tail.length()); put(source.length());

  int sized[DERIVED.x];
  put(sized.length()); put(DERIVED.yx.x);
  put(gl_GlobalInvocationID.xy); put(gl_LocalInvocationID.yz); put(gl_WorkGroupID.z);
  put(gl_NumWorkGroups.xy); put(gl_WorkGroupSize.xy);
}
