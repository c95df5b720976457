// Copy propagation: whole-struct copies and inout arguments are snapshots, not aliases.
#version 450
layout(local_size_x = 64) in;
layout(set=0,binding=0) readonly buffer In { uint src[]; };
layout(set=0,binding=1) buffer Out { uint dst[]; };

struct Pair { uvec2 v; uint a[3]; };

void stir(inout Pair p, Pair q, uint k) {
    p.a[k % 3u] = q.v.y;
    p.v[k & 1u] += q.a[k % 3u];
    p.v = p.v.yx;
}

void main() {
    uint id = gl_LocalInvocationIndex;
    Pair ps[2];
    ps[0] = Pair(uvec2(src[id], id), uint[3](src[id + 1u], 2u, 3u));
    ps[1] = ps[0];
    for (uint k = src[id + 2u] >> 29; k > 0u; k--) {
        Pair saved = ps[k & 1u];
        stir(ps[k & 1u], ps[k & 1u], k);
        if ((saved.v.x & 64u) != 0u) ps[~k & 1u] = saved;
    }
    dst[id] = ps[0].v.x ^ ps[1].v.y;
    dst[id + 64u] = ps[0].v.y - ps[1].v.x;
    dst[id + 128u] = ps[0].a[id % 3u];
    dst[id + 192u] = ps[1].a[2u - id % 3u];
}
