#pragma once

#include <cstdint>
#include <optional>

#include "compiler/nir/float_controls.h"
#include "compiler/nir/opcodes.h"

// When a counter that adds a constant first meets a condition, found without stepping it there.
namespace caprock::nir {

// The number of back edges taken so far.
using Iteration = uint64_t;

// The `bits`-wide integers from `first` up to `last`, wrapping around if need be. Every integer
// comparison with a constant, signed or not, holds on such a range, and so does its negation.
struct CyclicRange {
  static CyclicRange none(unsigned bits) { return {0, 0, bits, true}; }
  static CyclicRange all(unsigned bits);

  bool full() const { return !empty && span() == all(bits).last; }
  uint64_t span() const;  // One less than its size.
  bool contains(uint64_t value) const;
  CyclicRange complement() const;

  uint64_t first = 0;
  uint64_t last = 0;
  unsigned bits = 32;
  bool empty = false;
};

// The least `n` for which `start + n * step` lies in `range`; nothing if there is none.
std::optional<Iteration> first_in_range(uint64_t start, uint64_t step, const CyclicRange& range);

// `x = op(x, step)`, where `op` is fadd or fsub.
struct FloatProgression {
  uint64_t after(uint64_t x) const;

  Op op = Op::fadd;
  unsigned bits = 32;
  uint64_t start = 0;
  uint64_t step = 0;
  FloatControls controls;
};

// `op(x, limit) != negated`, or with the operands swapped.
struct FloatTest {
  Op op = Op::flt;
  uint64_t limit = 0;
  bool limit_first = false;
  bool negated = false;
};

// The first iteration, from `from` on, at which the test holds; nothing if it never does.
std::optional<Iteration> first_passing(const FloatProgression& progression, const FloatTest& test,
                                       Iteration from);

}  // namespace caprock::nir
