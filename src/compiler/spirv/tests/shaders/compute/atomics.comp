#version 460
// Atomics on buffers and shared memory, with results that no order changes.
#extension GL_KHR_memory_scope_semantics : require
#include "common.glsl"

layout(set = 0, binding = 4) coherent buffer Counters {
  uint counters[64];
  uint own[64];
};

shared uint totals[8];
shared int extremes[2];
shared bool flags[64];

spirv_instruction(id = 232) uint increment(spirv_by_reference uint x, uint scope, uint semantics);
spirv_instruction(id = 233) uint decrement(spirv_by_reference uint x, uint scope, uint semantics);
spirv_instruction(id = 234) uint add(spirv_by_reference uint x, uint scope, uint order, uint y);
spirv_instruction(id = 235) uint subtract(spirv_by_reference uint x, uint scope, uint order, uint y);

void main() {
  if (ID < 8) totals[ID] = 0x0ff00000;
  if (ID < 2) extremes[ID] = 0;
  flags[ID] = (word(0) & 1) != 0;
  counters[ID] = 5;
  atomicStore(own[ID], word(1), gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
  memoryBarrierBuffer();
  barrier();

  uint w = word(2);
  atomicAdd(totals[0], w); atomicMin(totals[1], w); atomicMax(totals[2], w);
  atomicAnd(totals[3], ~(1u << (w & 21))); atomicOr(totals[4], 1u << (w & 13));
  atomicXor(totals[5], w); atomicMin(extremes[0], int(w)); atomicMax(extremes[1], int(w));
  increment(totals[6], 2, 0); decrement(totals[7], 2, 0);
  add(counters[w & 7], 1, 0, 2); subtract(counters[w & 15], 1, 0, w);

  put(atomicExchange(own[ID], w));
  put(atomicCompSwap(own[ID], w ^ (word(3) & 1), 77));
  put(atomicLoad(own[ID], gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire));
  memoryBarrierBuffer();
  barrier();
  put(totals[ID & 7]); put(extremes[ID & 1]); put(counters[ID & 15]); put(flags[ID ^ 5]);
}
