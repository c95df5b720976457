#pragma once

namespace caprock::nir::interp {

// How far a conforming device's float may lie from the interpreter's.
struct Slack {
  float below = 0;
  float above = 0;

  bool is_zero() const { return below == 0 && above == 0; }
};

// What a conforming device's value has in common with the interpreter's.
struct Uncertainty {
  enum Kind : unsigned char {
    exact,    // Every bit.
    rounded,  // It is a float within `slack`. Without slack, only the sign of a zero is open.
    unknown,  // Nothing: it is undefined, raced, or depends on a decision that could go either way.
  };

  Kind kind = exact;
  Slack slack;
};

inline constexpr Uncertainty kUnknown{Uncertainty::unknown};

}  // namespace caprock::nir::interp
