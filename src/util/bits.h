#pragma once

#include <cstdint>
#include <type_traits>

namespace caprock {

constexpr uint64_t low_bits(unsigned count) {
  return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

constexpr int64_t sign_extend(uint64_t value, unsigned bits) {
  return static_cast<int64_t>(value << (64 - bits)) >> (64 - bits);
}

template <class T>
constexpr T div_round_up(T value, std::type_identity_t<T> divisor) {
  return (value + divisor - 1) / divisor;
}

template <class T>
constexpr T align_up(T value, std::type_identity_t<T> alignment) {
  return div_round_up(value, alignment) * alignment;
}

// The positions of a mask's set bits, lowest first: `for (unsigned lane : set_bits(mask))`.
class SetBits {
 public:
  explicit constexpr SetBits(uint64_t mask) : mask_(mask) {}
  constexpr SetBits begin() const { return *this; }
  static constexpr SetBits end() { return SetBits(0); }
  constexpr unsigned operator*() const { return __builtin_ctzll(mask_); }
  constexpr void operator++() { mask_ &= mask_ - 1; }
  constexpr bool operator==(const SetBits&) const = default;

 private:
  uint64_t mask_;
};

constexpr SetBits set_bits(uint64_t mask) { return SetBits(mask); }

}  // namespace caprock
