#pragma once

#include <cstdint>
#include <optional>

#include "compiler/nir/analysis/loop_analysis.h"
#include "compiler/nir/nir.h"

namespace caprock::nir::loops {

// `base + offset + iteration * stride`, wrapping. The loop does not change `base`; null is 0.
struct Linear {
  bool is_constant() const { return !base.def && !stride; }
  bool operator==(const Linear&) const = default;

  Scalar base;
  uint64_t offset = 0;
  uint64_t stride = 0;
};

// A component of a header phi: its value on entry, and on every back edge.
struct Carried {
  Scalar init;
  Scalar update;
};

// Looks through copies, and through phis with one source.
Scalar resolve(Scalar value);

// Source `i` of the component of an ALU result that `value` is.
inline Scalar operand(Scalar value, unsigned i) {
  return resolve(value.def->as<Alu>()->src[i].scalar(value.comp));
}

// The instruction, if it is ALU and works on each component on its own.
inline const Alu* componentwise_alu(Scalar value) {
  const Alu* alu = value.def->as<Alu>();
  return alu && !alu->info().output_size ? alu : nullptr;
}

// How values behave from one iteration of a loop to the next. Each query looks at a bounded number
// of instructions. Needs Metadata::cfg.
class LoopValues {
 public:
  explicit LoopValues(const Loop& loop)
      : loop_(loop), first_(loop.header()->index), last_(loop.body.last_block()->index) {}

  const Loop& loop() const { return loop_; }
  FloatControls float_controls() const { return loop_.function->shader->info.float_controls; }

  bool contains(const Block& block) const { return block.index >= first_ && block.index <= last_; }
  bool is_invariant(Scalar value) const;
  std::optional<Carried> carried(Scalar value) const;
  std::optional<InductionVariable> induction_variable(Scalar phi) const;
  // The induction variable that `value` is, or whose update it is.
  std::optional<InductionVariable> counter_at(Scalar value) const;
  std::optional<Linear> linear(Scalar value) const;

 private:
  struct Search {
    Scalar own_phi;  // Stands for itself while its update is worked out.
    unsigned budget;
  };

  bool is_invariant(const Def& def, unsigned& budget) const;
  std::optional<Linear> linear(Scalar value, Search& search) const;
  std::optional<Linear> linear_phi(Scalar value, Search& search) const;
  std::optional<Linear> linear_alu(Scalar value, Search& search) const;

  const Loop& loop_;
  uint32_t first_;
  uint32_t last_;
};

}  // namespace caprock::nir::loops
