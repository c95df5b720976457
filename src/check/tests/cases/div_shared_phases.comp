// Divergent control flow: shared memory and atomics between barriers, with only some lanes at work.
#version 450
layout(local_size_x = 64) in;
layout(set=0,binding=0) readonly buffer In { uint src[]; };
layout(set=0,binding=1) buffer Out { uint dst[]; };

shared uint tile[64];
shared uint counts[4];

void main() {
    uint id = gl_LocalInvocationIndex;
    tile[id] = src[id];
    if (id < 4u) counts[id] = 0u;
    barrier();
    uint mirrored = tile[63u - id];
    if ((mirrored & 16u) != 0u) atomicAdd(counts[mirrored >> 30], id);
    for (uint reach = 1u; reach < 64u; reach <<= 1) {
        uint left = id >= reach ? tile[id - reach] : 0u;
        barrier();
        tile[id] += left;
        barrier();
    }
    atomicMax(dst[192u + (id & 7u)], mirrored);
    dst[id] = mirrored;
    dst[id + 64u] = tile[id];
    dst[id + 128u] = counts[id & 3u];
}
