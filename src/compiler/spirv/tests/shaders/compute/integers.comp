#version 460
// Arithmetic, comparisons and bit operations on 32-bit integers.
#include "common.glsl"

spirv_instruction(id = 138) int remainder(int a, int b);

void main() {
  uint a = edgy(0), b = edgy(1), n = word(2) & 31;
  int x = int(a), y = int(b);
  put(a + b); put(a - b); put(a * b); put(-x); put(~a);
  put(a & b); put(a | b); put(a ^ b); put(a << n); put(a >> n); put(x >> n);

  uint divisor = max(b >> n, 1);
  int signed_divisor = (y >> n) == 0 || (y >> n) == -1 ? -7 : y >> n;
  put(a / divisor); put(a % divisor); put(x / signed_divisor);
  put((x & 0x7fffffff) % int(divisor & 0xffff | 1));
  put(remainder(x & 0x7fffffff, int(divisor & 0xffff | 1)));

  put(a == b); put(a != b); put(a < b); put(a <= b); put(a > b); put(a >= b);
  put(x < y); put(x <= y); put(x > y); put(x >= y);
  bool p = (a & 1) != 0, q = (b & 1) != 0;
  put(p && q); put(p || q); put(p ^^ q); put(p == q); put(!p);
  put(any(bvec3(p, q, x < 0))); put(all(bvec3(p, q, x < 0)));

  put(abs(x >> 1)); put(sign(x)); put(min(a, b)); put(max(a, b)); put(min(x, y)); put(max(x, y));
  put(clamp(a, b >> 4, b)); put(clamp(x, -int(b >> 2), int(b >> 3)));
  put(bitCount(a)); put(bitfieldReverse(a)); put(findLSB(a)); put(findMSB(a)); put(findMSB(x));
  int offset = int(n), bits = int(word(3) % (32 - n));
  put(bitfieldExtract(a, offset, bits)); put(bitfieldExtract(x, offset, bits));
  put(bitfieldInsert(uvec2(a, b), uvec2(b, a), offset, bits));

  uint carry, high, low;
  int signed_high, signed_low;
  put(uaddCarry(a, b, carry)); put(carry);
  put(usubBorrow(a, b, carry)); put(carry);
  umulExtended(a, b, high, low); put(high); put(low);
  imulExtended(x, y, signed_high, signed_low); put(signed_high); put(signed_low);
}
