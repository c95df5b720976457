// Shared memory, barriers, atomics, scratch and the size of a buffer.
#version 460
layout(local_size_x = 40) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) buffer Result { int least; uint mask; uint once; uint result[]; };
shared uint partner[40];
shared uint total;

void main() {
  uint id = gl_LocalInvocationIndex;
  uint table[80];
  for (uint i = 0; i < 80; ++i) table[i] = source[i] + id;
  table[source[id] % 80] = 7;

  if (id == 0) total = 0;
  partner[id] = table[(id * 7) % 80];
  barrier();
  atomicAdd(total, partner[39 - id]);
  barrier();
  atomicMin(least, int(source[id]));
  atomicXor(mask, source[id] >> gl_WorkGroupID.x);
  atomicCompSwap(once, source[0], source[0] + 1);
  if (gl_WorkGroupID == uvec3(0)) result[id] = total + source.length() + gl_NumWorkGroups.y;
}
