// Loop analysis: counters that shift, multiply or step past their limit, read after the loop.
#version 450
layout(local_size_x = 64) in;
layout(set=0,binding=0) readonly buffer In { uint src[]; };
layout(set=0,binding=1) buffer Out { uint dst[]; };

void main() {
    uint id = gl_LocalInvocationIndex;
    uint sum = src[id], a, b;
    int c;
    for (a = 0x300u; a != 0u; a <<= 5) sum = sum * 3u + a;
    for (b = 2u; b < 200u; b *= 3u) { if (b == (id & 62u)) break; sum ^= b; }
    for (c = 9; c >= -4; c -= 4) sum += uint(c) * id;
    uint trips = 0u;
    for (uint k = 0xfffffffau; k > 5u || trips == 0u; k += 4u) trips++;
    for (uint k = min(id, 3u); k <= (id & 7u); k++) trips += 16u;
    dst[id] = sum;
    dst[id + 64u] = a + b;
    dst[id + 128u] = uint(c);
    dst[id + 192u] = trips;
}
