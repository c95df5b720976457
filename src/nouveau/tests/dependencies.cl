// Kernels that never run. They make each kind of instruction read each other kind's result, at
// once and with other work to do, so that ptxas shows the least distance that it needs.

typedef unsigned int u32;
typedef unsigned long u64;

#define REAL(x) __builtin_astype((u32)(x), float)
#define BITS(x) __builtin_astype((float)(x), u32)

#define LOGIC(x) (((x) & b) ^ c)
#define MULTIPLY(x) ((x) * b + c)
#define WIDE(x) (u32)(((u64)(x) * b + wide) >> 32)
#define CARRY(x) (u32)((((u64)b << 32 | (x)) + wide) >> 32)
#define FLOAT(x) BITS(__builtin_fmaf(REAL(x), REAL(b), REAL(c)))
#define SELECT(x) ((x) < b ? c : n)
#define QUEUE(x) (u32)__builtin_popcount(x)
#define LOAD(x) in[x]
#define SHARED(x) tile[(x) & 63]
#define UNIFORM(x) ((x) + (n * m >> 3 ^ m))

#define AFTER(first, x, at)                                                              \
  out[at] = LOGIC(first(x)) + 1; out[at + 1] = MULTIPLY(first(x + 1));                   \
  out[at + 2] = FLOAT(first(x ^ 2)); out[at + 3] = QUEUE(first(x + 3));                  \
  out[at + 4] = LOAD(first(x ^ 4)); out[at + 5] = WIDE(first(x + 5));                    \
  out[at + 6] = CARRY(first(x ^ 6)); out[at + 7] = SHARED(first(x + 7));                 \
  if (first(x ^ 8) > c) out[at + 8] = b;

#define PROBE(first)                                                                       \
  kernel void after_##first(global const u32* in, global u32* out, u32 n, u32 m, u64 wide) { \
    local u32 tile[64];                                                                    \
    u32 i = __nvvm_read_ptx_sreg_tid_x(), a = in[i], b = in[i + 1], c = in[i + 2];         \
    tile[i] = a;                                                                           \
    __syncthreads();                                                                       \
    AFTER(first, a, 0)                                                                     \
    _Pragma("nounroll") for (u32 k = 0; k < n; ++k) {                                      \
      m = m * 5 + k;                                                                       \
      a = first(first(a) + in[k * m]);                                                     \
      if (m & 4) b = first(b + k);                                                         \
      out += m & 7;                                                                        \
      *out = a;                                                                            \
    }                                                                                      \
    out[i] = b;                                                                            \
  }

PROBE(LOGIC)
PROBE(MULTIPLY)
PROBE(WIDE)
PROBE(CARRY)
PROBE(FLOAT)
PROBE(SELECT)
PROBE(QUEUE)
PROBE(LOAD)
PROBE(SHARED)
PROBE(UNIFORM)

// The two words of a 64-bit product are written, and those of its addend read, at different times.
kernel void chosen_base(global u32* p, global u32* q) {
  u32 i = __nvvm_read_ptx_sreg_tid_x();
  for (u32 k = 0; k < 6; ++k) {
    u32 x = p[i], y = q[i + k];
    i = k & 1 ? (x > y ? p : q)[x & 255] : *(x > y ? p + x : q + y);
  }
  q[0] = i;
}

kernel void chosen_address(global u32* p, global u32* q) {
  u32 i = __nvvm_read_ptx_sreg_tid_x(), x = p[i], y = q[i];
  global u32* other = q + y;
  *other = i;
  __syncthreads();
  if (i & 1) other = p + x;
  q[i] = *other;
}

kernel void wide_chain(global u64* p, u32 b) {
  u32 i = __nvvm_read_ptx_sreg_tid_x();
  u64 sum = p[i];
  for (u32 k = 0; k < 4; ++k) sum = (u64)((u32)sum * b) * i + sum;
  for (u32 k = 0; k < 4; ++k) sum = (u64)(u32)sum * b + sum;
  for (u32 k = 0; k < 4; ++k) sum = (u64)((u32)sum ^ b) * i + sum;
  for (u32 k = 0; k < 4; ++k) __asm__("mad.wide.u32 %0, %1, %2, %0;" : "+l"(sum) : "r"(i), "r"(b));
  p[i] = sum;
}
