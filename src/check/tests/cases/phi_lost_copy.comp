// Phi lowering: the value from before the last step is read after the loop, while the next is already made.
#version 450
layout(local_size_x = 64) in;
layout(set=0,binding=0) readonly buffer In { uint src[]; };
layout(set=0,binding=1) buffer Out { uint dst[]; };

void main() {
    uint id = gl_LocalInvocationIndex;
    uint x = src[id], previous, older = 0u, n = src[id + 64u] >> 29;
    bool flag = false, was = true;
    do {
        bool now = flag;
        flag = was != (x > 0x80000000u);
        was = now;
        previous = x;
        x = x * 5u + 1u;
        if ((x & 0x700u) == 0u) break;
        older = previous;
    } while (n-- > 0u);
    dst[id] = x;
    dst[id + 64u] = previous;
    dst[id + 128u] = older;
    dst[id + 192u] = uint(flag) + 2u * uint(was) + 4u * n;
}
