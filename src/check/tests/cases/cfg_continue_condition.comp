// Structurisation: continue in a do-while reaches its condition, and short circuits keep their side effects.
#version 450
layout(local_size_x = 64) in;
layout(set=0,binding=0) readonly buffer In { uint src[]; };
layout(set=0,binding=1) buffer Out { uint dst[]; };

uint calls = 0u;
bool odd(uint v) { calls = calls * 3u + v; return (v & 1u) != 0u; }

void main() {
    uint id = gl_LocalInvocationIndex;
    uint v = src[id], sum = 0u, n = 0u;
    do {
        v >>= 1;
        if (odd(v) && (odd(v >> 4) || !odd(v >> 9))) continue;
        sum += v;
    } while (++n < 9u && (odd(v >> 2) || n < 4u));
    dst[id] = v;
    dst[id + 64u] = sum;
    dst[id + 128u] = n;
    dst[id + 192u] = calls;
}
