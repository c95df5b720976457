#pragma once

#include <cstdint>
#include <optional>

#include "compiler/nir/analysis/loop/bounds.h"
#include "compiler/nir/analysis/loop/event.h"
#include "compiler/nir/analysis/loop/loop_values.h"

// When a comparison holds, by three methods. Each returns null where it does not apply.
namespace caprock::nir::loops {

enum class Relation : uint8_t { lt, le, gt, ge, eq, ne };

// `counter relation limit`, which is `op(counter, limit) != negated`, or that with the operands
// swapped. For floats the relation holds apart from NaN.
struct Comparison {
  // Empty if `value` is no comparison of numbers.
  static std::optional<Comparison> of(Scalar value, bool negated);
  Comparison swapped() const;

  bool is_equality() const { return relation == Relation::eq || relation == Relation::ne; }
  bool is_float() const { return op_info(op).input_types[0].base == BaseType::float_; }
  bool is_signed() const { return op_info(op).input_types[0].base == BaseType::int_; }
  // The limit within `bounds` at which an inequality is hardest, or easiest, to meet.
  uint64_t limit_for(Certainty certainty, Bounds bounds) const;
  // Empty for a float that may be NaN.
  std::optional<Bounds> limit_bounds(BoundsAnalysis& analysis) const;

  Op op = Op::ieq;
  bool negated = false;
  bool limit_first = false;
  Relation relation = Relation::eq;
  Scalar counter;
  Scalar limit;
};

// Counters that add a constant, in closed form.
EventPtr solve_integer(const Comparison& comparison, const LoopValues& values,
                       BoundsAnalysis& analysis);
EventPtr solve_float(const Comparison& comparison, const LoopValues& values,
                     BoundsAnalysis& analysis);

// Counters that shift all their bits out, from any start.
EventPtr solve_shifting(const Comparison& comparison, const LoopValues& values);

// Anything that follows from constants alone, by running it. It ends early at a repeated state.
inline constexpr unsigned kMaxSteps = 1024;
EventPtr solve_by_stepping(const Comparison& comparison, const LoopValues& values,
                           BoundsAnalysis& analysis);
EventPtr solve_by_stepping(Scalar condition, bool negated, const LoopValues& values);

}  // namespace caprock::nir::loops
