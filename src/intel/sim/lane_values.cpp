#include "intel/sim/lane_values.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "intel/sim/alu.h"
#include "util/bits.h"

namespace caprock::intel {
namespace {

constexpr uint64_t sign_bit(Type type) { return uint64_t{1} << (type_bytes(type) * 8 - 1); }

constexpr uint64_t exponent_bits(Type type) {
  switch (type) {
    case Type::hf: return 0x7c00;
    case Type::bf: return 0x7f80;
    case Type::f: return 0x7f800000;
    default: return uint64_t{0x7ff} << 52;
  }
}

double smallest_normal(Type type) {
  if (type == Type::hf) return 0x1p-14;
  return type == Type::df ? std::numeric_limits<double>::min() : std::numeric_limits<float>::min();
}

template <class Stored, class T, class Widen>
void gather(const uint8_t* base, const Place& source, unsigned count, Lanes<T>& values,
            Widen widen) {
  const auto element = [&widen](const uint8_t* bytes) {
    Stored stored;
    std::memcpy(&stored, bytes, sizeof stored);
    return static_cast<T>(widen(stored));
  };
  const uint8_t* first = base + source.at[0];
  if (source.is_scalar) {
    std::fill_n(values.begin(), count, element(first));
  } else if (source.is_packed) {
    for (unsigned i = 0; i < count; ++i) values[i] = element(first + i * sizeof(Stored));
  } else {
    for (unsigned i = 0; i < count; ++i) values[i] = element(base + source.at[i]);
  }
}

template <class T>
void gather_any(const uint8_t* base, const Place& source, unsigned count, Lanes<T>& values) {
  const auto same = [](auto stored) { return stored; };
  switch (source.type) {
    case Type::ub: return gather<uint8_t>(base, source, count, values, same);
    case Type::uw: return gather<uint16_t>(base, source, count, values, same);
    case Type::ud: return gather<uint32_t>(base, source, count, values, same);
    case Type::uq: return gather<uint64_t>(base, source, count, values, same);
    case Type::b: return gather<int8_t>(base, source, count, values, same);
    case Type::w: return gather<int16_t>(base, source, count, values, same);
    case Type::d: return gather<int32_t>(base, source, count, values, same);
    case Type::q: return gather<int64_t>(base, source, count, values, same);
    default: break;
  }
  if constexpr (std::is_floating_point_v<T>) {
    const auto from_bfloat = [](uint32_t bits) { return std::bit_cast<float>(bits << 16); };
    switch (source.type) {
      case Type::hf: return gather<uint16_t>(base, source, count, values, half_to_float);
      case Type::bf: return gather<uint16_t>(base, source, count, values, from_bfloat);
      case Type::df: return gather<double>(base, source, count, values, same);
      default: return gather<float>(base, source, count, values, same);
    }
  }
}

template <class T>
T negated(T value) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(-static_cast<uint64_t>(value));
  } else {
    return -value;
  }
}

uint64_t largest(Type type) { return low_bits(type_bytes(type) * 8 - is_signed_int(type)); }
int64_t smallest(Type type) { return is_signed_int(type) ? ~largest(type) : 0; }

// Floats are cut toward zero and always saturate.
uint64_t to_integer(double value, Type type) {
  if (std::isnan(value)) return 0;
  if (value >= static_cast<double>(largest(type))) return largest(type);
  if (value <= static_cast<double>(smallest(type))) return smallest(type);
  return value < 0 ? static_cast<int64_t>(value) : static_cast<uint64_t>(value);
}

uint64_t saturated(int64_t value, const Conversion& conversion) {
  if (value < 0 && !conversion.is_unsigned) return std::max(value, smallest(conversion.type));
  return std::min<uint64_t>(value, largest(conversion.type));
}

template <class Float, class T>
Float to_float(T value, const Conversion& conversion) {
  auto result = static_cast<Float>(value);
  if constexpr (std::is_integral_v<T>) {
    if (conversion.is_unsigned) result = static_cast<Float>(static_cast<uint64_t>(value));
  }
  if (conversion.saturate) return result > 0 ? std::min<Float>(result, 1) : 0;
  return std::isnan(result) ? std::numeric_limits<Float>::quiet_NaN() : result;
}

uint64_t to_bfloat(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

template <class Stored>
void scatter(uint8_t* registers, const Place& destination, uint32_t lanes,
             const Lanes<uint64_t>& bits) {
  const auto put = [&bits](uint8_t* bytes, unsigned lane) {
    const auto stored = static_cast<Stored>(bits[lane]);
    std::memcpy(bytes, &stored, sizeof stored);
  };
  if (destination.is_packed && (lanes & (lanes + 1)) == 0) {
    uint8_t* first = registers + destination.at[0];
    const unsigned count = std::bit_width(lanes);
    for (unsigned lane = 0; lane < count; ++lane) put(first + lane * sizeof(Stored), lane);
  } else {
    for (const unsigned lane : set_bits(lanes)) put(registers + destination.at[lane], lane);
  }
}

}  // namespace

template <class T>
void load_lanes(const uint8_t* registers, const Place& source, unsigned count, FloatMode mode,
                bool is_logic, Lanes<T>& values) {
  gather_any(source.is_constant ? source.constant.data() : registers, source, count, values);
  const auto each = [&](auto change) {
    for (unsigned i = 0; i < count; ++i) values[i] = change(values[i]);
  };
  if constexpr (std::is_integral_v<T>) {
    if (source.abs && source.type != Type::uq) each([](T x) { return x < 0 ? negated(x) : x; });
    if (source.negate) each([is_logic](T x) { return is_logic ? ~x : negated(x); });
  } else {
    if (mode.flushes(source.type)) {
      const double limit = smallest_normal(source.type);
      each([limit](T x) { return std::abs(x) < limit ? std::copysign(T{0}, x) : x; });
    }
    if (source.abs) each([](T x) { return std::abs(x); });
    if (source.negate) each([](T x) { return -x; });
  }
}

template <class T>
void convert_lanes(const Lanes<T>& values, unsigned count, const Conversion& conversion,
                   Lanes<uint64_t>& bits) {
  const Conversion c = conversion;  // A copy, which `bits` cannot alias.
  const auto each = [&](auto convert) {
    for (unsigned i = 0; i < count; ++i) bits[i] = convert(values[i]);
  };
  switch (c.type) {
    case Type::f: each([c](T x) { return std::bit_cast<uint32_t>(to_float<float>(x, c)); }); break;
    case Type::df:
      each([c](T x) { return std::bit_cast<uint64_t>(to_float<double>(x, c)); });
      break;
    case Type::hf:
      each([c](T x) { return to_half(to_float<double>(x, c), c.mode.rounding()); });
      break;
    case Type::bf: each([c](T x) { return to_bfloat(to_float<float>(x, c)); }); break;
    default:
      if constexpr (std::is_floating_point_v<T>) {
        each([c](T x) { return to_integer(x, c.type); });
      } else if (c.saturate) {
        each([c](T x) { return saturated(x, c); });
      } else {
        each([](T x) { return static_cast<uint64_t>(x); });
      }
      return;
  }
  if (!c.mode.flushes(c.type)) return;
  for (unsigned i = 0; i < count; ++i) {
    if (!(bits[i] & exponent_bits(c.type))) bits[i] &= sign_bit(c.type);
  }
}

void store_lanes(uint8_t* registers, const Place& destination, uint32_t lanes,
                 const Lanes<uint64_t>& bits) {
  switch (type_bytes(destination.type)) {
    case 1: return scatter<uint8_t>(registers, destination, lanes, bits);
    case 2: return scatter<uint16_t>(registers, destination, lanes, bits);
    case 4: return scatter<uint32_t>(registers, destination, lanes, bits);
    default: return scatter<uint64_t>(registers, destination, lanes, bits);
  }
}

uint32_t test_lanes(CondMod condition, Type type, const Lanes<uint64_t>& bits, unsigned count) {
  // Only the sign matters, and whether the value is zero or a NaN.
  Lanes<float> signs;
  const uint64_t sign = is_float(type) || is_signed_int(type) ? sign_bit(type) : 0;
  const uint64_t significant = low_bits(type_bytes(type) * 8) & ~(is_float(type) ? sign : 0);
  for (unsigned i = 0; i < count; ++i) {
    const uint64_t magnitude = bits[i] & significant;
    signs[i] = magnitude == 0 ? 0.0F : bits[i] & sign ? -1.0F : 1.0F;
    if (is_float(type) && magnitude > exponent_bits(type)) signs[i] = NAN;
  }
  return compare_lanes(condition, signs, {}, count);
}

template void load_lanes(const uint8_t*, const Place&, unsigned, FloatMode, bool, Lanes<int64_t>&);
template void load_lanes(const uint8_t*, const Place&, unsigned, FloatMode, bool, Lanes<float>&);
template void load_lanes(const uint8_t*, const Place&, unsigned, FloatMode, bool, Lanes<double>&);
template void convert_lanes(const Lanes<int64_t>&, unsigned, const Conversion&, Lanes<uint64_t>&);
template void convert_lanes(const Lanes<float>&, unsigned, const Conversion&, Lanes<uint64_t>&);
template void convert_lanes(const Lanes<double>&, unsigned, const Conversion&, Lanes<uint64_t>&);

}  // namespace caprock::intel
