#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/nir/analysis/range.h"
#include "compiler/nir/nir.h"

namespace caprock::nir::loops {

// The bits of the least and the greatest value, in some order.
struct Bounds {
  bool is_constant() const { return low == high; }

  uint64_t low = 0;
  uint64_t high = 0;
};

// Bounds from both sides, for the starts and limits of loops.
class BoundsAnalysis {
 public:
  explicit BoundsAnalysis(const Function& function) : ranges_(function) {}

  Bounds of_integer(Scalar value, bool is_signed);
  // Empty if it may be NaN.
  std::optional<Bounds> of_float(Scalar value);

 private:
  __extension__ using Wide = __int128;
  struct Interval {
    Wide low;
    Wide high;
  };

  Interval interval(Scalar value, bool is_signed);
  std::optional<Interval> interval_of_alu(Scalar value, bool is_signed);

  RangeAnalysis ranges_;
  unsigned budget_ = 0;
};

// The constants that selects and phis choose `value` from; empty if there are others, or many.
std::vector<uint64_t> constant_choices(Scalar value);

}  // namespace caprock::nir::loops
