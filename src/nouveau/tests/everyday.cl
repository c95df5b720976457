// Kernels of the kind that people write, and some under great pressure. They never run: they show
// what ptxas emits, and the distances that it leaves.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

typedef unsigned int u32;
typedef unsigned long u64;
typedef float float4 __attribute__((ext_vector_type(4)));

#define LOCAL_ID __nvvm_read_ptx_sreg_tid_x()
#define GROUP_SIZE __nvvm_read_ptx_sreg_ntid_x()
#define ID (LOCAL_ID + __nvvm_read_ptx_sreg_ctaid_x() * GROUP_SIZE)
#define KERNEL(name, type) kernel void name(global type* p, global type* q, type a, int m)

KERNEL(saxpy, float) { int i = ID; if (i < m) q[i] = a * p[i] + q[i]; }
KERNEL(vectors, float4) { q[ID] = p[ID] * a + p[ID + m].wzyx; }

KERNEL(grid_stride, float) {
  for (int i = ID; i < m; i += __nvvm_read_ptx_sreg_nctaid_x() * GROUP_SIZE)
    q[i] = p[i] / a + __builtin_sqrtf(p[i]);
}

KERNEL(double_quotients, double) { q[ID] = p[ID] / a + __builtin_sqrt(p[ID + 1]) + 1 / p[ID + 2]; }
KERNEL(wide_quotients, u64) { q[ID] = p[ID] / a + p[ID + 1] % p[ID + 2] + (long)p[ID + 3] / (long)a; }

KERNEL(jump_table, u32) {
  u32 x = p[ID];
  switch (x & 15) {
    case 0: x += p[1]; break;
    case 1: x *= p[2]; break;
    case 2: x ^= p[x]; break;
    case 3: q[9] = x; break;
    case 4: x /= a; break;
    case 5: x = p[x + 3] >> 3; break;
    case 6: x -= q[4]; break;
    case 7: x = q[x]; break;
    case 8: x = 77; break;
    default: x = 0;
  }
  q[ID] = x;
}

KERNEL(histogram, u32) {
  for (int i = LOCAL_ID; i < m; i += 256) __nvvm_atom_add_gen_i((int*)(u64)&q[p[i] & 255], 1);
}

KERNEL(counters, u32) {
  local u32 bins[256];
  bins[LOCAL_ID] = 0;
  __syncthreads();
  __sync_fetch_and_add(&bins[p[ID] & 255], 1);
  __sync_fetch_and_or(&bins[3], a);
  __syncthreads();
  __sync_fetch_and_add(&q[0], 1);
  q[ID] = __sync_lock_test_and_set(&p[1], bins[LOCAL_ID]);
}

KERNEL(wide_counters, u64) {
  __sync_fetch_and_add(q, p[ID]);
  p[ID] = __sync_val_compare_and_swap(q + 1, a, p[ID]);
}

KERNEL(bytes, unsigned char) {
  int x = p[ID], y = p[ID + 1];
  q[ID] = x + y > 255 ? 255 : x + y;
  q[ID + m] = (signed char)x / 3 + __nvvm_sad_i(x, y, m);
}

constant u32 kTable[8] = {1, 5, 9, 22, 3, 77, 8, 4};
KERNEL(table, u32) { q[ID] = kTable[p[ID] & 7] + kTable[m & 7]; }

kernel void rows(global const float* restrict p, global float* restrict q, int m) {
  float sum = 0;
  for (int j = 0; j < m; ++j) sum += p[ID * m + j] * p[j];
  q[ID] = sum;
}

KERNEL(half_pairs, u32) {
  u32 x;
  __asm__("fma.rn.f16x2 %0, %1, %2, %3;" : "=r"(x) : "r"(p[ID]), "r"(p[ID + 1]), "r"(q[ID]));
  __asm__("add.f16x2 %0, %0, %1;" : "+r"(x) : "r"(p[ID + 2]));
  q[ID] = x;
}

KERNEL(halves, float) {
  unsigned short h;
  float f;
  __asm__("cvt.rn.f16.f32 %0, %1;" : "=h"(h) : "f"(p[ID]));
  __asm__("mul.f16 %0, %0, %0;" : "+h"(h));
  __asm__("cvt.f32.f16 %0, %1;" : "=f"(f) : "h"(h));
  q[ID] = f;
}

// Many loads in flight, and more conditions than there are predicates.
KERNEL(crowded, u32) {
  u32 v[12];
  for (int j = 0; j < 12; ++j) v[j] = p[ID * (j % 3 + 1) + 37 * j];
  _Pragma("unroll") for (int j = 0; j < 24; ++j) {
    u32 x = v[j * 5 % 12], y = v[(j * 7 + 1) % 12];
    v[j % 12] = x > y ? p[x & 255] : q[y & 255];
    if (x & 1) q[ID + j] = y;
    if (a >> j & 1) a = a * m + p[a & 1023];
  }
  for (int j = 0; j < 12; ++j) q[ID] += v[j];
}
