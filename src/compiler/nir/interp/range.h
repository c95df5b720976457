#pragma once

#include <cmath>
#include <cstdint>

#include "compiler/nir/interp/uncertainty.h"

namespace caprock::nir::interp {

// The values that conforming devices may have for a float. NaN bounds mean any.
struct Range {
  static Range any() { return {NAN, NAN}; }

  bool is_point() const { return low == high; }
  bool is_finite() const { return std::isfinite(low) && std::isfinite(high); }
  bool contains(double value) const { return low <= value && value <= high; }
  double magnitude() const { return std::fmax(-low, high); }
  Range operator-() const { return {-high, -low}; }

  double low;
  double high;
};

Range hull(Range a, Range b);

// Interval arithmetic on floats of one width, with the errors of the Vulkan specification's table
// "Precision of Individual Operations". An error of one unit covers either rounding direction.
class Arithmetic {
 public:
  explicit Arithmetic(unsigned bits);

  double decode(uint64_t value) const;
  bool is_denormal(double value) const { return value != 0 && std::abs(value) < smallest_normal_; }
  Range range_of(uint64_t value, const Uncertainty& uncertainty) const;
  Uncertainty uncertainty_of(uint64_t value, Range range) const;

  Range round(Range a) const;
  Range widen(Range a, double units) const;
  Range add(Range a, Range b) const;
  Range sub(Range a, Range b) const { return add(a, -b); }
  Range mul(Range a, Range b) const;
  Range square(Range a) const;
  Range div(Range a, Range b) const;
  Range sqrt(Range a) const;
  Range rsq(Range a) const;
  Range exp2(Range a) const;
  Range log2(Range a) const;
  Range pow(Range base, Range exponent) const;
  Range sin(Range a) const;
  Range cos(Range a) const;

  double unit() const { return unit_; }

 private:
  bool holds(double value) const;
  bool sums_exactly(double a, double b) const;
  Range allow_flush(Range a) const;

  unsigned bits_;
  double unit_;  // The most that one unit in the last place is, relative to its value.
  double smallest_normal_;
  double largest_;
};

}  // namespace caprock::nir::interp
