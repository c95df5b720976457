#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "util/bits.h"

// The integer primitives of meaning.py. Operands are zero-extended from `bits`, and the caller
// cuts the result to its width. Division by zero gives what SMT-LIB defines.
namespace caprock::nir::int_ops {

constexpr uint64_t add(unsigned /*bits*/, uint64_t a, uint64_t b) { return a + b; }
constexpr uint64_t sub(unsigned /*bits*/, uint64_t a, uint64_t b) { return a - b; }
constexpr uint64_t mul(unsigned /*bits*/, uint64_t a, uint64_t b) { return a * b; }
constexpr uint64_t bit_and(unsigned /*bits*/, uint64_t a, uint64_t b) { return a & b; }
constexpr uint64_t bit_or(unsigned /*bits*/, uint64_t a, uint64_t b) { return a | b; }
constexpr uint64_t bit_xor(unsigned /*bits*/, uint64_t a, uint64_t b) { return a ^ b; }
constexpr uint64_t equal(unsigned /*bits*/, uint64_t a, uint64_t b) { return a == b; }
constexpr uint64_t unsigned_less(unsigned /*bits*/, uint64_t a, uint64_t b) { return a < b; }
constexpr uint64_t zero_extend(unsigned /*bits*/, uint64_t a) { return a; }
constexpr uint64_t signed_extend(unsigned bits, uint64_t a) { return sign_extend(a, bits); }
constexpr uint64_t count_bits(unsigned /*bits*/, uint64_t a) { return std::popcount(a); }
constexpr uint64_t highest_bit(unsigned /*bits*/, uint64_t a) { return 63 - std::countl_zero(a); }

constexpr uint64_t signed_less(unsigned bits, uint64_t a, uint64_t b) {
  return sign_extend(a, bits) < sign_extend(b, bits);
}

constexpr uint64_t shl(unsigned bits, uint64_t a, uint64_t n) { return n < bits ? a << n : 0; }
constexpr uint64_t lshr(unsigned bits, uint64_t a, uint64_t n) { return n < bits ? a >> n : 0; }
constexpr uint64_t ashr(unsigned bits, uint64_t a, uint64_t n) {
  return sign_extend(a, bits) >> std::min<uint64_t>(n, 63);
}

constexpr uint64_t unsigned_mul_high(unsigned bits, uint64_t a, uint64_t b) {
  return static_cast<uint64_t>(static_cast<__uint128_t>(a) * b >> bits);
}

constexpr uint64_t signed_mul_high(unsigned bits, uint64_t a, uint64_t b) {
  return static_cast<uint64_t>(
      static_cast<__int128_t>(sign_extend(a, bits)) * sign_extend(b, bits) >> bits);
}

constexpr uint64_t unsigned_div(unsigned /*bits*/, uint64_t a, uint64_t b) {
  return b ? a / b : ~uint64_t{0};
}

constexpr uint64_t unsigned_rem(unsigned /*bits*/, uint64_t a, uint64_t b) { return b ? a % b : a; }

constexpr uint64_t signed_div(unsigned bits, uint64_t a, uint64_t b) {
  const int64_t divisor = sign_extend(b, bits);
  if (divisor == 0) return sign_extend(a, bits) < 0 ? 1 : ~uint64_t{0};
  return divisor == -1 ? -a : sign_extend(a, bits) / divisor;
}

constexpr uint64_t signed_rem(unsigned bits, uint64_t a, uint64_t b) {
  return a - signed_div(bits, a, b) * b;
}

constexpr uint64_t reverse_bits(unsigned bits, uint64_t a) {
  uint64_t reversed = 0;
  for (unsigned bit : set_bits(a)) reversed |= uint64_t{1} << (bits - 1 - bit);
  return reversed;
}

}  // namespace caprock::nir::int_ops
