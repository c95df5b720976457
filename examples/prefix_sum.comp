#version 450
// An inclusive prefix sum within each workgroup, in shared memory.

const uint SIZE = 128;
layout(local_size_x = SIZE) in;

layout(set = 0, binding = 0) readonly buffer Values { uint values[]; };
layout(set = 0, binding = 1) writeonly buffer Sums { uint sums[]; };

shared uint partial[SIZE];

void main() {
  uint local = gl_LocalInvocationID.x;
  uint sum = values[gl_GlobalInvocationID.x];
  for (uint step = 1; step < SIZE; step *= 2) {
    partial[local] = sum;
    barrier();
    if (local >= step) sum += partial[local - step];
    barrier();
  }
  sums[gl_GlobalInvocationID.x] = sum;
}
