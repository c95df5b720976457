#pragma once

#include <algorithm>

#include "compiler/nir/analysis/loop/bounds.h"
#include "compiler/nir/analysis/loop/comparison.h"
#include "compiler/nir/analysis/loop/event.h"
#include "compiler/nir/analysis/loop/loop_values.h"

namespace caprock::nir::loops {

// Turns the conditions under which a loop's blocks run into events.
class Conditions {
 public:
  Conditions(const LoopValues& values, BoundsAnalysis& bounds) : values_(values), bounds_(bounds) {}

  // That the ifs between the loop and `block` all lead to it; or, negated, that one does not.
  EventPtr path_to(const Block& block, bool negated);

  // What stands in the way of an exact count, over the conditions so far.
  CountReason reason() const { return reason_; }
  void note(CountReason reason) { reason_ = std::max(reason_, reason); }

 private:
  EventPtr truth_of(Scalar condition, bool negated);
  EventPtr choice(Scalar selector, Scalar if_true, Scalar if_false, bool negated);
  EventPtr atom(Scalar condition, bool negated);
  EventPtr flag(Scalar condition, bool negated);
  CountReason diagnose(const Comparison& comparison) const;

  const LoopValues& values_;
  BoundsAnalysis& bounds_;
  CountReason reason_ = CountReason::none;
  unsigned budget_ = 48;
  bool in_flag_update_ = false;
};

}  // namespace caprock::nir::loops
