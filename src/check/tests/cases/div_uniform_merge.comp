// Divergent control flow: uniform values that meet after a divergent branch or continue differ per lane.
#version 450
layout(local_size_x = 64) in;
layout(set=0,binding=0) readonly buffer In { uint src[]; };
layout(set=0,binding=1) buffer Out { uint dst[]; };

void main() {
    uint id = gl_LocalInvocationIndex;
    uint pick = src[3] >> 28, last = src[4], seen = 0u;
    if ((src[id] & 256u) != 0u) pick = src[5] >> 28;
    for (uint k = 0u; k < (src[1] >> 29) + 2u; k++) {
        uint same = src[k + 8u];
        if ((src[id + 64u] >> k & 1u) != 0u) continue;
        last = same;
        for (uint j = 0u; j < 3u; j++) {
            if (j == id % 4u) break;
            seen = src[k + j];
        }
    }
    dst[id] = src[pick];
    dst[id + 64u] = last;
    dst[id + 128u] = seen;
    dst[id + 192u] = src[last >> 24];
}
