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
  const auto element = [base, widen](size_t address) {
    Stored stored;
    std::memcpy(&stored, base + address, sizeof stored);
    return static_cast<T>(widen(stored));
  };
  const size_t first = source.at[0];
  if (source.is_scalar) {
    for_lanes(count, [&values, value = element(first)](size_t i) { values[i] = value; });
  } else if (source.is_packed) {
    // Past the last lane there are always more registers.
    for_lanes(count, [&](size_t i) { values[i] = element(first + i * sizeof(Stored)); });
  } else {
    for_lanes(count, [&](size_t i) { values[i] = element(source.at[i]); });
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

// Floats are cut toward zero and always saturate.
template <class Stored, class T>
Stored to_integer(T value, Conversion conversion) {
  constexpr Stored kLeast = std::numeric_limits<Stored>::min();
  constexpr Stored kMost = std::numeric_limits<Stored>::max();
  if constexpr (std::is_floating_point_v<T>) {
    if (value >= static_cast<T>(kMost)) return kMost;
    if (value > static_cast<T>(kLeast)) return static_cast<Stored>(value);
    return std::isnan(value) ? 0 : kLeast;
  } else {
    if (value < 0 && !conversion.is_unsigned) return std::max<int64_t>(value, kLeast);
    return std::min<uint64_t>(value, kMost);
  }
}

template <class Float, class T>
Float to_float(T value, Conversion conversion) {
  auto result = static_cast<Float>(value);
  if constexpr (std::is_integral_v<T>) {
    if (conversion.is_unsigned) result = static_cast<Float>(static_cast<uint64_t>(value));
  }
  if (conversion.saturate) return result > 0 ? std::min<Float>(result, 1) : 0;
  return std::isnan(result) ? std::numeric_limits<Float>::quiet_NaN() : result;
}

uint16_t to_bfloat(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

template <class T, class Convert>
void convert_each(const Lanes<T>& values, unsigned count, Converted& out, Convert convert) {
  for_lanes(count, [&](size_t i) { out.set(i, convert(values[i])); });
}

template <class Stored, class T>
void convert_to_integers(const Lanes<T>& values, unsigned count, Conversion c, Converted& out) {
  if constexpr (std::is_integral_v<T>) {
    if (!c.saturate)
      return convert_each(values, count, out, [](T x) { return static_cast<Stored>(x); });
  }
  convert_each(values, count, out, [c](T x) { return to_integer<Stored>(x, c); });
}

template <class T>
void convert_to_floats(const Lanes<T>& values, unsigned count, Conversion c, Converted& out) {
  const auto each = [&](auto convert) { convert_each(values, count, out, convert); };
  if (c.type == Type::f && std::is_same_v<T, float> && !c.saturate) {
    each([](T x) { return to_float<float>(x, {}); });
  } else if (c.type == Type::f) {
    each([c](T x) { return to_float<float>(x, c); });
  } else if (c.type == Type::df) {
    each([c](T x) { return to_float<double>(x, c); });
  } else if (c.type == Type::hf) {
    each([c](T x) { return to_half(to_float<double>(x, c), c.mode.rounding()); });
  } else {
    each([c](T x) { return to_bfloat(to_float<float>(x, c)); });
  }
  if (!c.mode.flushes(c.type)) return;
  const unsigned size = type_bytes(c.type);
  for (unsigned i = 0; i < count; ++i) {
    const uint64_t bits = out.get(i, size);
    const uint64_t zero = bits & sign_bit(c.type);
    if (!(bits & exponent_bits(c.type))) std::memcpy(&out.bytes[i * size], &zero, size);
  }
}

template <unsigned kSize>
void scatter(uint8_t* registers, const Place& destination, uint32_t lanes,
             const Converted& values) {
  if (destination.is_packed && (lanes & (lanes + 1)) == 0) {
    std::memcpy(registers + destination.at[0], values.bytes.data(), std::bit_width(lanes) * kSize);
    return;
  }
  for (const unsigned lane : set_bits(lanes)) {
    std::memcpy(registers + destination.at[lane], &values.bytes[lane * kSize], kSize);
  }
}

}  // namespace

template <class T>
void load_lanes(const uint8_t* registers, const Place& source, unsigned count, FloatMode mode,
                bool is_logic, Lanes<T>& values) {
  gather_any(source.is_constant ? source.constant.data() : registers, source, count, values);
  const auto each = [&](auto change) {
    for_lanes(count, [&](size_t i) { values[i] = change(values[i]); });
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
void convert_lanes(const Lanes<T>& values, unsigned count, Conversion conversion, Converted& out) {
  switch (conversion.type) {
    case Type::ub: return convert_to_integers<uint8_t>(values, count, conversion, out);
    case Type::uw: return convert_to_integers<uint16_t>(values, count, conversion, out);
    case Type::ud: return convert_to_integers<uint32_t>(values, count, conversion, out);
    case Type::uq: return convert_to_integers<uint64_t>(values, count, conversion, out);
    case Type::b: return convert_to_integers<int8_t>(values, count, conversion, out);
    case Type::w: return convert_to_integers<int16_t>(values, count, conversion, out);
    case Type::d: return convert_to_integers<int32_t>(values, count, conversion, out);
    case Type::q: return convert_to_integers<int64_t>(values, count, conversion, out);
    default: return convert_to_floats(values, count, conversion, out);
  }
}

void convert_outcome(uint32_t outcome, unsigned count, Type type, Converted& out) {
  Lanes<int64_t> masks;
  for_lanes(count, [&](size_t i) { masks[i] = -int64_t{outcome >> i & 1}; });
  convert_lanes(masks, count, {unsigned_type(type_bytes(type))}, out);
}

void store_lanes(uint8_t* registers, const Place& destination, uint32_t lanes,
                 const Converted& values) {
  switch (type_bytes(destination.type)) {
    case 1: return scatter<1>(registers, destination, lanes, values);
    case 2: return scatter<2>(registers, destination, lanes, values);
    case 4: return scatter<4>(registers, destination, lanes, values);
    default: return scatter<8>(registers, destination, lanes, values);
  }
}

uint32_t test_lanes(CondMod condition, Type type, const Converted& values, unsigned count) {
  // Only the sign matters, and whether the value is zero or a NaN.
  Lanes<float> signs;
  const uint64_t sign = is_float(type) || is_signed_int(type) ? sign_bit(type) : 0;
  const uint64_t significant = low_bits(type_bytes(type) * 8) & ~(is_float(type) ? sign : 0);
  for (unsigned i = 0; i < count; ++i) {
    const uint64_t bits = values.get(i, type_bytes(type));
    const uint64_t magnitude = bits & significant;
    signs[i] = magnitude == 0 ? 0.0F : bits & sign ? -1.0F : 1.0F;
    if (is_float(type) && magnitude > exponent_bits(type)) signs[i] = NAN;
  }
  return compare_lanes(condition, signs, {}, count);
}

template void load_lanes(const uint8_t*, const Place&, unsigned, FloatMode, bool, Lanes<int64_t>&);
template void load_lanes(const uint8_t*, const Place&, unsigned, FloatMode, bool, Lanes<float>&);
template void load_lanes(const uint8_t*, const Place&, unsigned, FloatMode, bool, Lanes<double>&);
template void convert_lanes(const Lanes<int64_t>&, unsigned, Conversion, Converted&);
template void convert_lanes(const Lanes<float>&, unsigned, Conversion, Converted&);
template void convert_lanes(const Lanes<double>&, unsigned, Conversion, Converted&);

}  // namespace caprock::intel
