// Structurisation: cases fall through into a default in the middle, and leave by break, continue and return.
#version 450
layout(local_size_x = 64) in;
layout(set=0,binding=0) readonly buffer In { uint src[]; };
layout(set=0,binding=1) buffer Out { uint dst[]; };

uint walk(uint v, out uint trips) {
    uint sum = 1u;
    for (trips = 0u; trips < 6u; trips++, v >>= 3) {
        switch (v & 7u) {
        case 5u: sum += 3u;
        case 0u: if ((v & 8u) != 0u) break;
        default: sum *= 5u;
        case 2u: if ((sum & 2u) != 0u) continue; sum ^= v; break;
        case 7u: do { if ((v & 16u) != 0u) return sum; if ((v & 32u) != 0u) continue; sum++; } while (false);
        }
        sum += trips;
    }
    return ~sum;
}

void main() {
    uint id = gl_LocalInvocationIndex;
    uint a, b;
    uint x = walk(src[id], a), y = walk(src[id + 64u] >> 7, b);
    dst[id] = x;
    dst[id + 64u] = a;
    dst[id + 128u] = y;
    dst[id + 192u] = b;
}
