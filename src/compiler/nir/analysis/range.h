#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "compiler/nir/nir.h"

namespace caprock::nir {

struct IntRange {
  uint64_t most;  // An unsigned upper bound.
  uint64_t ones;  // The bits that may be set.
};

// Bounds hold for every value but NaN, with -0 below +0, whether or not products are fused and
// denormals flushed.
struct FloatRange {
  float low = -std::numeric_limits<float>::infinity();
  float high = std::numeric_limits<float>::infinity();
  bool number = false;  // Never NaN.
  bool whole = false;   // Rounding to an integer keeps it.
};

// Bounds of values, computed on demand and remembered. They stay true while instructions are
// replaced by equal ones. Floats are tracked at 32 bits only.
class RangeAnalysis {
 public:
  explicit RangeAnalysis(const Function& function) : function_(function) {}

  IntRange int_range(Scalar value);
  FloatRange float_range(Scalar value);

 private:
  static constexpr unsigned kMaxDepth = 24;

  struct Slots {
    uint32_t int_range = 0;  // One more than the place in the list; 0 is not yet known.
    uint32_t float_range = 0;
  };

  Slots& slots_of(const Def& def);
  IntRange int_range_of(const Alu& alu);
  IntRange int_range_of(const Intrinsic& intrinsic, unsigned comp) const;
  FloatRange float_range_of(const Alu& alu);
  // Whether a phi's sources all come before it, so that looking at them cannot go round a loop.
  static bool merges_forward(const Phi& phi);

  const Function& function_;
  std::vector<Slots> slots_;
  std::vector<IntRange> int_ranges_;
  std::vector<FloatRange> float_ranges_;
  unsigned depth_ = 0;
};

inline RangeAnalysis::Slots& RangeAnalysis::slots_of(const Def& def) {
  if (def.index >= slots_.size()) slots_.resize(function_.num_defs + function_.num_defs / 2);
  return slots_[def.index];
}

inline bool RangeAnalysis::merges_forward(const Phi& phi) { return phi.block->prev != nullptr; }

}  // namespace caprock::nir
