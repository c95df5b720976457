// Copy propagation: a buffer load may not reuse an earlier value across a store that may hit the same word.
#version 450
layout(local_size_x = 64) in;
layout(set=0,binding=0) readonly buffer In { uint src[]; };
layout(set=0,binding=1) buffer Out { uint dst[]; };

void main() {
    uint id = gl_LocalInvocationIndex;
    uint a = id + 64u * (src[id] >> 30), b = id + 64u * (src[id + 64u] >> 30);
    dst[a] = src[id + 1u];
    uint before = dst[id + 64u];
    dst[b] += 7u;
    uint after = dst[id + 64u];
    for (uint k = 0u; k < 3u; k++) dst[id + 64u * k] = dst[a] * 3u + k;
    dst[id + 192u] ^= before * 5u + after;
}
