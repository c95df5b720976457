#pragma once

#include <type_traits>

namespace caprock {

// An `enum class` of bit flags opts in with `constexpr bool is_flag_enum(E) { return true; }`.
template <class E>
concept FlagEnum = std::is_enum_v<E> && requires(E e) {
  is_flag_enum(e);
};

template <FlagEnum E>
constexpr E operator|(E a, E b) {
  using Bits = std::underlying_type_t<E>;
  return static_cast<E>(static_cast<Bits>(a) | static_cast<Bits>(b));
}

template <FlagEnum E>
constexpr E operator&(E a, E b) {
  using Bits = std::underlying_type_t<E>;
  return static_cast<E>(static_cast<Bits>(a) & static_cast<Bits>(b));
}

template <FlagEnum E>
constexpr E operator~(E a) {
  using Bits = std::underlying_type_t<E>;
  return static_cast<E>(static_cast<Bits>(~static_cast<Bits>(a)));
}

template <FlagEnum E>
constexpr E& operator|=(E& a, E b) {
  return a = a | b;
}

template <FlagEnum E>
constexpr E& operator&=(E& a, E b) {
  return a = a & b;
}

template <FlagEnum E>
constexpr bool has_any(E flags, E wanted) {
  return (flags & wanted) != E{};
}

template <FlagEnum E>
constexpr bool has_all(E flags, E wanted) {
  return (flags & wanted) == wanted;
}

}  // namespace caprock
