// Kernels for llc, which also run on the host to give the expected words. Each has a part before a
// barrier and a part after it. They read 256 words of `src` and write 256 of `dst`.

#define PARAMETERS global const uint *src, global uint *dst, uint n, uint id, local uint *lds

#ifdef __R600__
void group_barrier(void) __asm("llvm.r600.group.barrier");
#define PART static inline __attribute__((always_inline)) void
#define ENTRY(name, barrier)                                                       \
  kernel void name(global const uint *src, global uint *dst, uint n) {             \
    local uint lds[128];                                                           \
    uint id = __builtin_r600_read_tidig_x() +                                      \
              __builtin_r600_read_tgid_x() * 128; \
    name##_before(src, dst, n, id, lds);                                           \
    if (barrier) group_barrier();                                                  \
    name##_after(src, dst, n, id, lds);                                            \
  }
#else
#define PART void
#define ENTRY(name, barrier)
#endif

#define SHARED(name, before, after)          \
  PART name##_before(PARAMETERS) { before; } \
  PART name##_after(PARAMETERS) { after; }   \
  ENTRY(name, 1)
#define KERNEL(name, ...)                 \
  PART name##_before(PARAMETERS) {        \
    uint a = src[id], b = src[255 - id];  \
    __VA_ARGS__;                          \
  }                                       \
  PART name##_after(PARAMETERS) {}        \
  ENTRY(name, 0)

// Small whole numbers, so that float results are exact.
#define REAL(x) ((float)((int)(x) >> 22))
#define BITS(x) __builtin_astype((float)(x), uint)

KERNEL(copy, dst[id] = a)
KERNEL(add_subtract, dst[id] = a + n - b)
KERNEL(logic, dst[id] = (a & b) ^ (~a | n))
KERNEL(shifts, dst[id] = (a << (b & 31)) ^ (a >> (id & 31)) ^ (uint)((int)b >> (a & 31)))
KERNEL(rotate, dst[id] = a << 7 | a >> 25)
KERNEL(multiply, dst[id] = a * b + id * n)
KERNEL(multiply_24, dst[id] = (a & 0xffffff) * (b & 0xffff) + n)
KERNEL(high_product, dst[id] = (ulong)a * b >> 32; dst[id + 128] = (long)(int)a * (int)b >> 32)
KERNEL(divide, dst[id] = a / (b >> 12 | 1); dst[id + 128] = a % (id + 1))
KERNEL(divide_signed, dst[id] = (int)a / ((int)b >> 20 | 2))
KERNEL(divide_by_constant, dst[id] = a / 7 + b % 1000)
KERNEL(extremes, dst[id] = (a < b ? a : b) + ((int)a > (int)n ? a : n))
KERNEL(comparisons, dst[id] = (a < b) + 2 * ((int)a <= (int)b) + 4 * (a >> 30 == b >> 30))
KERNEL(bit_fields, dst[id] = (a >> 5 & 0x7ff) + (uint)((int)(b << 9) >> 20) + ((a & n) | (b & ~n)))
KERNEL(bit_counts, dst[id] = __builtin_popcount(a) + 64 * __builtin_clz(b >> (id & 15) | 1) +
                             4096 * __builtin_ctz(a | 0x80000000))
KERNEL(add_64, ulong sum = ((ulong)a << 32 | b) + ((ulong)b << 32 | a); dst[id] = sum; dst[id + 128] = sum >> 32)
KERNEL(shift_64, ulong moved = ((ulong)a << 32 | b) >> (id & 63); dst[id] = moved; dst[id + 128] = moved >> 32)
KERNEL(float_arithmetic, dst[id] = BITS(REAL(a) * REAL(b) - REAL(a + b) * 0.5f + 4096.25f))
KERNEL(float_rounding, float x = REAL(a) * 0.125f;
       dst[id] = (int)__builtin_floorf(x) + 256 * (int)__builtin_ceilf(x) + 65536 * (int)__builtin_rintf(x))
KERNEL(float_conversions, dst[id] = (int)(REAL(a) * 0.75f); dst[id + 128] = BITS((float)b))
KERNEL(float_selection, float x = REAL(a), y = REAL(b);
       dst[id] = BITS(x > y ? __builtin_fabsf(y) : x == 0 ? 1.0f : -x))
KERNEL(float_reciprocal, dst[id] = BITS(REAL(a) / (float)(1 << (b >> 29))))
KERNEL(vectors, if (id < 64) {
  uint4 v = ((global const uint4 *)src)[id];
  ((global uint4 *)dst)[63 - id] = v.wzyx * (uint4)(1, 3, 5, 7) + v;
})
KERNEL(pairs, ((global uint2 *)dst)[id] = (uint2)(a, b) ^ ((global const uint2 *)src)[127 - id])
KERNEL(bytes, ((global uchar *)dst)[3 * id] = ((global const uchar *)src)[5 * id] + ((global const char *)src)[id] / 4)
KERNEL(shorts, ((global short *)dst)[id + 1] = ((global const short *)src)[2 * id + 1] >> 3)
KERNEL(branches, if (a & 4) dst[id] = src[b >> 24]; else if (a & 8) dst[id + 128] = n; else dst[id] = ~b)
KERNEL(counted_loop, uint sum = 0; for (uint i = 0; i < n + (a >> 29); ++i) sum = sum * 31 + src[i]; dst[id] = sum)
KERNEL(loop_with_break, uint i = 0; for (; i < 40; ++i) if (src[id + i] >> 28 == b >> 28) break; dst[id] = i)
KERNEL(nested_loops, uint sum = 0; for (uint i = 0; i < a >> 30; ++i) for (uint j = i; j < n; ++j) {
  if (src[i + j + id] & 64) sum += j; else sum ^= src[j];
} dst[id] = sum)
KERNEL(collatz, uint x = (a >> 24) + 1, steps = 0; for (; x != 1; ++steps) x = x & 1 ? 3 * x + 1 : x / 2; dst[id] = steps)
KERNEL(greatest_divisor, a = a >> 16; b = b >> 20; while (b) { uint rest = a % b; a = b; b = rest; } dst[id] = a)
KERNEL(private_array, uint table[6]; for (uint i = 0; i < 6; ++i) table[i] = src[id + i];
       table[b % 6] = n; dst[id] = table[a % 6] + table[2])
// There is no global atomic: llc gives those a byte address, and stores to the same RAT a dword one.
SHARED(reverse_in_lds, lds[id] = src[id], dst[id] = lds[127 - id] + lds[id ^ 1])
SHARED(bytes_in_lds, ((local uchar *)lds)[id] = src[id] >> 24, dst[id] = ((local uchar *)lds)[127 - id] + ((local ushort *)lds)[id / 2])
SHARED(exchange_in_lds, lds[id] = src[id], dst[id] = __sync_fetch_and_add((volatile local uint *)lds + 127 - id, n);
       dst[id + 128] = lds[127 - id])
