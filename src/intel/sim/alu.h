#pragma once

// An ALU instruction loads its sources into arrays of one working type, computes, and converts
// the result. Integers are worked out in 64 bits, so intermediate results keep their high bits.

#include <array>
#include <cstdint>
#include <type_traits>

#include "intel/sim/kernel.h"
#include "intel/sim/register_file.h"

namespace caprock::intel {

// The operands of one execution: an Op's own, or copies with indirect addresses added.
struct Operands {
  const Place& dst;
  const std::array<Place, 3>& src;
};

template <class T>
struct Work {
  // The arrays stay uninitialised: clearing them would cost as much as the instruction.
  Work(const Op& instruction, uint32_t predicate)
      : op(instruction), count(instruction.inst.exec_size), passing(predicate) {}

  const Op& op;
  unsigned count;    // The execution size.
  uint32_t passing;  // The predicate, for `sel`.
  std::array<Lanes<T>, 3> src;
  Lanes<T> result;
  Lanes<T> carry;        // What addc, subb and mach leave in the accumulator.
  uint32_t outcome = 0;  // The lanes where a comparison holds, or a selection takes src0.

  // Of one, two or three sources.
  template <class Function>
  void map(Function function) {
    for_lanes(count, [&](size_t i) {
      if constexpr (std::is_invocable_v<Function, T>) {
        result[i] = function(src[0][i]);
      } else if constexpr (std::is_invocable_v<Function, T, T>) {
        result[i] = function(src[0][i], src[1][i]);
      } else {
        result[i] = function(src[0][i], src[1][i], src[2][i]);
      }
    });
  }

  void select() {
    for_lanes(count, [this](size_t i) { result[i] = src[~outcome >> i & 1][i]; });
  }
};

template <class T>
uint32_t compare_lanes(CondMod condition, const Lanes<T>& a, const Lanes<T>& b, unsigned count) {
  const auto test = [&](auto holds) {
    uint32_t outcome = 0;
    for (unsigned i = 0; i < count; ++i) outcome |= uint32_t{holds(a[i], b[i])} << i;
    return outcome;
  };
  switch (condition) {
    case CondMod::z: return test([](T x, T y) { return x == y; });
    case CondMod::nz: return test([](T x, T y) { return x != y; });
    case CondMod::g: return test([](T x, T y) { return x > y; });
    case CondMod::ge: return test([](T x, T y) { return x >= y; });
    case CondMod::l: return test([](T x, T y) { return x < y; });
    case CondMod::le: return test([](T x, T y) { return x <= y; });
    case CondMod::u: return test([](T x, T y) { return !(x < y) && !(x >= y); });
    default: return 0;
  }
}

// False if the opcode does not take such types.
bool compute(Work<int64_t>& work);
bool compute(Work<float>& work);
bool compute(Work<double>& work);

// Moves poison from the sources to the lanes written, before they are. Returns the lanes whose
// result is poisoned.
uint32_t spread_poison(RegisterFile& registers, const Op& op, const Operands& operands,
                       uint32_t lanes, uint32_t selected, uint32_t poisoned_predicate);

}  // namespace caprock::intel
