// Integer folding: division and remainder by constants, at the ends of the range and with negative operands.
#version 450
layout(local_size_x = 64) in;
layout(set=0,binding=0) readonly buffer In { uint src[]; };
layout(set=0,binding=1) buffer Out { uint dst[]; };

void main() {
    uint id = gl_LocalInvocationIndex;
    int edges[8] = int[8](0x80000000, 0x7fffffff, -1, 0, -7, -8, 7, 0x80000001);
    int s = id < 8u ? edges[id] : int(src[id]);
    uint u = uint(s);
    uint d = (src[id + 64u] >> (id & 31u)) | 1u;
    dst[id] = uint(s / 7 + s / -8 * 3 + s / 2 * 5 + s / int(0x80000000));
    dst[id + 64u] = u / 7u + u / 0x80000001u * 3u + u % 641u * 5u + u / 0xffffffffu;
    dst[id + 128u] = u / d * 3u + u % d;
    dst[id + 192u] = uint(s / int(d >> 1 | 2u) + (s >> 1) / -3);
}
