// Register allocation: an indexed array and many scalars stay live through divergent loops and conditions.
#version 450
layout(local_size_x = 64) in;
layout(set=0,binding=0) readonly buffer In { uint src[]; };
layout(set=0,binding=1) buffer Out { uint dst[]; };

void main() {
    uint id = gl_LocalInvocationIndex;
#define EACH(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7) F(8) F(9) F(10) F(11) \
    F(12) F(13) F(14) F(15) F(16) F(17) F(18) F(19) F(20) F(21) F(22) F(23)
#define LOAD(k) uint v##k = src[id + k]; bool b##k = v##k > src[id + k + 100];
#define STIR(k) if (b##k) v##k += table[(v##k >> 9) % 40u]; else table[(id + k) % 40u] ^= v##k;
#define FOLD(k) sum = sum * 31u + (b##k ? v##k : ~v##k);
    uint table[40];
    for (uint k = 0u; k < 40u; k++) table[k] = src[id + 2u * k];
    EACH(LOAD)
    for (uint n = src[id] >> 30; n > 0u; n--) {
        EACH(STIR)
    }
    uint sum = 0u;
    EACH(FOLD)
    dst[id] = sum;
    dst[id + 64u] = table[id % 40u];
    dst[id + 128u] = table[39];
    dst[id + 192u] = v0 ^ v23;
}
