// Kernels for ptxas. The oracle suite also compiles this file as C++, where each kernel computes
// one thread's results on the host. They run as two blocks of 64 threads, with n = 13, on 1024
// words of input, and write only out[4 * i] to out[4 * i + 3] unless they use atomics.

#ifdef __NVPTX__
typedef unsigned int u32;
typedef unsigned long u64;
typedef long s64;
#define GLOBAL global
#define KERNEL(name)                                                                         \
  static inline __attribute__((always_inline)) void name##_body(global const u32* in,        \
                                                                global u32* out, u32 n, u32 i); \
  kernel void name(global const u32* in, global u32* out, u32 n) {                           \
    name##_body(in, out, n, THREAD);                                                         \
  }                                                                                          \
  static inline void name##_body(global const u32* in, global u32* out, u32 n, u32 i)
#define THREAD (__nvvm_read_ptx_sreg_ctaid_x() * __nvvm_read_ptx_sreg_ntid_x() + \
                __nvvm_read_ptx_sreg_tid_x())
#define BITS(x) __builtin_astype((float)(x), u32)
#define WIDE_BITS(x) __builtin_astype((double)(x), u64)
#define ATOMIC_ADD(p, x) __nvvm_atom_add_gen_i((int*)(u64)(p), x)
#define ATOMIC_XOR(p, x) __nvvm_atom_xor_gen_i((int*)(u64)(p), x)
#define ATOMIC_MAX(p, x) __nvvm_atom_max_gen_ui((u32*)(u64)(p), x)
#define ATOMIC_CAS(p, old, x) __nvvm_atom_cas_gen_i((int*)(u64)(p), old, x)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define OUT(k) out[4 * i + (k)]
#define REAL(x) ((float)((int)(x) >> 20) * 0.125F)
#define SMALLER(a, b) ((a) < (b) ? (a) : (b))
#define LARGER(a, b) ((a) > (b) ? (a) : (b))

KERNEL(add_multiply) { OUT(0) = in[i] * n + in[i + 1]; OUT(1) = in[i] - in[i + 2] + in[i + 3]; }

KERNEL(logic) {
  u32 a = in[i], b = in[i + 1], c = in[i + 2];
  OUT(0) = (a & b) | (~a & c); OUT(1) = a ^ b ^ ~c; OUT(2) = (a | 0xff00) & (b ^ n); OUT(3) = ~a;
}

KERNEL(shifts) {
  u32 a = in[i], s = in[i + 1] & 31;
  OUT(0) = a << s; OUT(1) = a >> s; OUT(2) = (int)a >> s; OUT(3) = a << 7 | a >> 25;
}

KERNEL(bit_counts) {
  u32 a = in[i] >> (i & 31) | 256;
  OUT(0) = __builtin_popcount(a); OUT(1) = __builtin_clz(a); OUT(2) = __builtin_ctz(a);
  OUT(3) = __builtin_bswap32(a);
}

KERNEL(fields) {
  u32 a = in[i];
  OUT(0) = a >> 5 & 0x7ff; OUT(1) = (int)(a << 9) >> 20; OUT(2) = (short)a + (signed char)(a >> 8);
  OUT(3) = (a & ~0xff0U) | (in[i + 1] << 4 & 0xff0);
}

KERNEL(extremes) {
  u32 a = in[i], b = in[i + 5];
  int x = (int)a >> 1;
  OUT(0) = SMALLER(a, b); OUT(1) = LARGER((int)a, (int)b); OUT(2) = x < 0 ? -x : x;
  OUT(3) = SMALLER(LARGER(x, -1000), 99999);
}

KERNEL(rarer_extremes) {
  u32 a = in[i], b = in[i + 1];
  short x = a, y = b;
  double p = (int)a, q = (int)b * 0.5;
  OUT(0) = SMALLER(a + b, n << 27); OUT(1) = (unsigned short)SMALLER(x, y);
  OUT(2) = WIDE_BITS(__builtin_fmin(p, q)) >> 32; OUT(3) = WIDE_BITS(__builtin_fmax(p, q)) >> 32;
}

KERNEL(comparisons) {
  u32 a = in[i], b = in[i + 1], c = in[i + 2];
  OUT(0) = a < b && b < c; OUT(1) = ((int)a >= (int)b) != (c > n) ? a : c;
  OUT(2) = ((a & 3) == 1 || (b & 4) || c < a) ? 5 : b;
}

KERNEL(divide_unsigned) {
  u32 d = (in[i + 1] >> (i & 31)) | 1;
  OUT(0) = in[i] / d; OUT(1) = in[i] % d; OUT(2) = in[i] / 7; OUT(3) = in[i] % n;
}

KERNEL(divide_signed) {
  int a = in[i] | 1, d = ((int)in[i + 1] >> (i & 15)) | 1;
  OUT(0) = a / d; OUT(1) = a % d; OUT(2) = a / -9; OUT(3) = a % 16;
}

KERNEL(wide_add) {
  u64 a = (u64)in[i] << 32 | in[i + 1], b = (u64)in[i + 2] << 32 | in[i + 3];
  u64 sum = a + b + n, difference = a - b;
  OUT(0) = sum; OUT(1) = sum >> 32; OUT(2) = difference; OUT(3) = difference >> 32;
}

KERNEL(wide_multiply) {
  u64 a = (u64)in[i] << 32 | in[i + 1], b = (u64)in[i + 2] << 32 | in[i + 3];
  OUT(0) = a * b; OUT(1) = a * b >> 32; OUT(2) = (u64)in[i] * in[i + 1] >> 32;
  OUT(3) = (s64)(int)in[i] * (int)in[i + 1] >> 32;
}

KERNEL(wide_shift_compare) {
  u64 a = (u64)in[i] << 32 | in[i + 1], b = (u64)(in[i] ^ (i & 1)) << 32 | in[i + 3];
  u32 s = i & 63;
  OUT(0) = a << s >> 32; OUT(1) = a >> s; OUT(2) = (s64)a >> s >> 16;
  OUT(3) = (a < b) + 2 * ((s64)a >= (s64)(b << 1)) + 4 * (a == b);
}

KERNEL(float_arithmetic) {
  float a = REAL(in[i]), b = REAL(in[i + 1]), c = REAL(in[i + 2]);
  OUT(0) = BITS(a * b - c); OUT(1) = BITS(__builtin_fmaf(a, -b, 0.3F));
  OUT(2) = BITS(__builtin_fabsf(a) * 1.7F + b); OUT(3) = BITS(__builtin_fmaf(a, 2.5F, c) * c);
}

KERNEL(float_select) {
  float a = REAL(in[i]), b = REAL(in[i + 1]) + 0.01F;
  OUT(0) = BITS(__builtin_fminf(a, b)); OUT(1) = BITS(__builtin_fmaxf(a, 3.0F));
  OUT(2) = BITS(a > b ? a * 2 : b + 1); OUT(3) = BITS(a <= b ? 1.0F : 0.0F);
}

KERNEL(float_round) {
  float a = REAL(in[i]);
  OUT(0) = BITS(__builtin_floorf(a)); OUT(1) = BITS(__builtin_ceilf(a));
  OUT(2) = BITS(__builtin_truncf(a)); OUT(3) = BITS(__builtin_rintf(a));
}

KERNEL(conversions) {
  OUT(0) = (int)(REAL(in[i]) * 77.7F); OUT(1) = BITS(in[i]); OUT(2) = BITS((int)in[i]);
  OUT(3) = BITS((s64)((u64)in[i] << 32 | in[i + 1]));
}

KERNEL(float_divide_root) {
  float a = REAL(in[i]), b = REAL(in[i + 1]) + 0.01F;
  OUT(0) = BITS(a / b); OUT(1) = BITS(__builtin_sqrtf(__builtin_fabsf(a))); OUT(2) = BITS(1.0F / b);
}

KERNEL(doubles) {
  double a = (int)in[i], b = REAL(in[i + 1]);
  double c = __builtin_fma(a, b, 0.1) * b + a;
  OUT(0) = WIDE_BITS(c); OUT(1) = WIDE_BITS(c) >> 32; OUT(2) = BITS((float)c);
  OUT(3) = c > a ? (int)(b * 3) : 1;
}

KERNEL(counted_loop) {
  u32 sum = 0;
  for (u32 k = 0; k < n; ++k) sum = sum * 3 + in[i + k];
  OUT(0) = sum;
}

KERNEL(divergent_loop) {
  u32 x = in[i] % 97 + 1, steps = 0;
  while (x != 1) { x = x & 1 ? 3 * x + 1 : x / 2; ++steps; }
  OUT(0) = steps;
}

KERNEL(nested_loops) {
  u32 sum = 0;
  for (u32 a = 0; a < (i & 7); ++a) {
    for (u32 b = 0; b < n; ++b) {
      u32 x = in[a * 16 + b + i];
      if (x % 5 == 0) continue;
      if (x % 11 == 0) break;
      if (x % 53 == 0) goto done;
      sum += x >> b;
    }
    sum ^= a;
  }
done:
  OUT(0) = sum;
}

KERNEL(branches) {
  u32 a = in[i];
  if (a & 16) {
    OUT(0) = in[a & 511] * 3;
    if (a & 32) return;
    OUT(1) = in[(a >> 9) & 511] / (n + i);
  } else {
    for (u32 k = 0; k < (a >> 29); ++k) OUT(2) += in[k];
  }
  OUT(3) = a;
}

KERNEL(local_array) {
  u32 table[24];
  for (u32 k = 0; k < 24; ++k) table[k] = in[i + k];
  table[in[i] % 24] = n;
  OUT(0) = table[in[i + 1] % 24]; OUT(1) = table[i % 24];
}

KERNEL(narrow_memory) {
  OUT(0) = ((GLOBAL const unsigned char*)in)[i * 3] + ((GLOBAL const signed char*)in)[i + 7];
  OUT(1) = ((GLOBAL const unsigned short*)in)[i] - ((GLOBAL const short*)in)[i + 9];
  ((GLOBAL unsigned char*)out)[16 * i + 9] = in[i];
  ((GLOBAL unsigned short*)out)[8 * i + 7] = in[i] >> 3;
}

KERNEL(wide_memory) {
  u64 a = ((GLOBAL const u64*)in)[i], b = ((GLOBAL const u64*)in)[i + n];
  ((GLOBAL u64*)out)[2 * i] = a ^ b << 3;
  ((GLOBAL u64*)out)[2 * i + 1] = a < b ? a : b + 1;
}

KERNEL(atomics) {
  ATOMIC_ADD(out + (i & 3), in[i]); ATOMIC_XOR(out + 4 + (i & 1), in[i]);
  ATOMIC_MAX(out + 8 + (i & 7), in[i]);
  out[256 + i] = ATOMIC_ADD(out + 512 + i, 7) + ATOMIC_CAS(out + 768 + i, i & 1, in[i]);
}

KERNEL(uniform_values) {
  u32 block = i / 64, x = n * 5 + 3, y = (n << 3) ^ 0x55;
  for (u32 k = 0; k < n; k += 2) { x = x * 3 + (k >> 1); y += x & 0xf0 ? k : n; }
  OUT(0) = x + in[block]; OUT(1) = y * in[i];
}

KERNEL(hash_rounds) {
  u32 a = in[i], b = in[i + 1], c = in[i + 2], d = n;
  for (u32 k = 0; k < 8; ++k) {
    a += b; d ^= a; d = d << 16 | d >> 16; c += d; b ^= c; b = b * 0x9e3779b1 + (b >> 20);
  }
  OUT(0) = a; OUT(1) = b; OUT(2) = c; OUT(3) = d;
}

KERNEL(polynomial) {
  float x = REAL(in[i]) * 0.01F, y = 0.5F;
  for (u32 k = 0; k < 12; ++k) y = __builtin_fmaf(y, x, (float)k) - (y > x ? 0.25F : x);
  OUT(0) = BITS(y);
}

KERNEL(matrix_product) {
  for (u32 column = 0; column < 4; ++column) {
    float sum = 0;
    for (u32 k = 0; k < 8; ++k)
      sum = __builtin_fmaf(REAL(in[i + k]), REAL(in[512 + 4 * k + column]), sum);
    OUT(column) = BITS(sum);
  }
}

KERNEL(binary_search) {
  u32 low = 0, high = 1000 + n, wanted = in[i] >> 12;
  while (low < high) {
    u32 middle = (low + high) / 2;
    if (middle * middle < wanted) low = middle + 1; else high = middle;
  }
  OUT(0) = low;
}

// The kernels below work together, so the host has its own way to their results.
#ifdef __NVPTX__
kernel void shared_reverse(global const u32* in, global u32* out, u32 n) {
  local u32 tile[64];
  u32 i = THREAD;
  tile[i & 63] = in[i] + n;
  __syncthreads();
  OUT(0) = tile[63 - (i & 63)];
}

kernel void shared_sum(global const u32* in, global u32* out, u32 n) {
  local u32 tile[64];
  u32 i = THREAD, t = i & 63;
  tile[t] = in[i];
  for (u32 step = 32; step; step /= 2) {
    __syncthreads();
    if (t < step) tile[t] += tile[t + step];
  }
  __syncthreads();
  OUT(0) = tile[0];
}

kernel void shared_atomics(global const u32* in, global u32* out, u32 n) {
  local u32 bins[64];
  local float sums[64];
  u32 i = THREAD, t = i & 63;
  bins[t] = 0; sums[t] = 0;
  __syncthreads();
  __sync_fetch_and_add(&bins[in[i] >> 29], 1); __sync_fetch_and_or(&bins[9], in[i] >> 8 & in[i]);
  __sync_fetch_and_add(&bins[10], in[i]);
  __asm__ volatile("red.shared.add.f32 [%0], %1;" : : "l"(&sums[t & 3]), "f"((float)t) : "memory");
  __syncthreads();
  OUT(0) = bins[t]; OUT(1) = sums[t]; OUT(2) = __nvvm_sad_i(in[i], in[i + 1], n);
}

KERNEL(shuffles) {
  u32 sum = in[i];
  for (u32 step = 1; step < 32; step *= 2) sum += __nvvm_shfl_sync_bfly_i32(~0U, sum, step, 31);
  OUT(0) = sum; OUT(1) = __nvvm_shfl_sync_up_i32(~0U, in[i], 3, 0);
  OUT(2) = __nvvm_shfl_sync_down_i32(~0U, in[i], n, 31);
  OUT(3) = __nvvm_shfl_sync_idx_i32(~0U, in[i], i * 5, 0x181f);
}

KERNEL(votes) {
  OUT(0) = __nvvm_vote_ballot_sync(~0U, in[i] >> 31); OUT(1) = __nvvm_vote_any_sync(~0U, i == 40);
  OUT(2) = __nvvm_vote_all_sync(~0U, i != 70);
}
#else
KERNEL(shared_reverse) { OUT(0) = in[i ^ 63] + n; }

KERNEL(shared_sum) {
  for (u32 k = 0; k < 64; ++k) OUT(0) += in[(i & 64) + k];
}

KERNEL(shared_atomics) {
  u32 t = i & 63;
  for (u32 k = i - t; k < i - t + 64; ++k) {
    OUT(0) += (in[k] >> 29 == t) + (t == 10 ? in[k] : 0);
    OUT(0) |= t == 9 ? in[k] >> 8 & in[k] : 0;
    OUT(1) += (k & 3) == t ? k & 63 : 0;
  }
  OUT(2) = ((int)in[i] < (int)in[i + 1] ? in[i + 1] - in[i] : in[i] - in[i + 1]) + n;
}

KERNEL(shuffles) {
  u32 lane = i & 31;
  for (u32 k = 0; k < 32; ++k) OUT(0) += in[i - lane + k];
  OUT(1) = in[lane < 3 ? i : i - 3]; OUT(2) = in[lane + n > 31 ? i : i + n];
  OUT(3) = in[(i & ~7U) | (i * 5 & 7)];
}

KERNEL(votes) {
  for (u32 k = 0; k < 32; ++k) OUT(0) |= in[(i & ~31U) + k] >> 31 << k;
  OUT(1) = i / 32 == 1; OUT(2) = i / 32 != 2;
}
#endif
