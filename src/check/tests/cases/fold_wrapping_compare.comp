// Integer folding: comparisons and shifts may not assume that a sum, negation or product does not wrap.
#version 450
layout(local_size_x = 64) in;
layout(set=0,binding=0) readonly buffer In { uint src[]; };
layout(set=0,binding=1) buffer Out { uint dst[]; };

void main() {
    uint id = gl_LocalInvocationIndex;
    uint edges[8] = uint[8](0x80000000u, 0x7fffffffu, 0xffffffffu, 0u, 1u, 0xfffffff0u, 0x40000000u, 16u);
    uint u = id < 8u ? edges[id] : src[id];
    int s = int(u);
    uint flags = uint(u + 16u < u) | uint(s + 1 > s) << 1 | uint(-s < 0) << 2 | uint(abs(s) >= 0) << 3 |
                 uint(u * 4u == 0u) << 4 | uint(s - 5 < 0) << 5 | uint(u - 1u < 15u) << 6;
    uint high, low, carry;
    umulExtended(u, 0xfffffff1u, high, low);
    uint sum = uaddCarry(u, low, carry);
    dst[id] = flags;
    dst[id + 64u] = (u << 20 >> 20 << 13) + (u >> 17 >> 17) + uint(s << 8 >> 12);
    dst[id + 128u] = high + sum * 3u + carry;
    dst[id + 192u] = uint(findMSB(s) + 64 * findLSB(u) + 4096 * min(max(s, -3), 9));
}
