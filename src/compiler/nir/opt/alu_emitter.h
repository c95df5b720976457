#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>

#include "compiler/nir/analysis/range.h"
#include "compiler/nir/compiler_options.h"
#include "compiler/nir/nir.h"
#include "compiler/nir/opt/opt.h"
#include "compiler/nir/opt/rule_table.h"
#include "compiler/nir/opt/value_table.h"

namespace caprock::nir {

// Makes scalar ALU values during a walk in source order. Each is folded, rewritten and looked up
// first, so an instruction is allocated only for what is new and final.
class AluEmitter {
 public:
  AluEmitter(Function& function, const OptSettings& settings, Steps steps);

  // Where new instructions go, and the line and exactness that they get.
  void place_before(Instr& instr);
  void place_at(Cursor at) { cursor_ = at; }

  Scalar emit(Op op, std::span<const Scalar> srcs) { return emit(op, srcs, nullptr, false); }
  Scalar emit(Op op, std::initializer_list<Scalar> srcs) { return emit(op, std::span(srcs)); }
  // The value of `alu`, a scalar instruction with these sources. It may be `alu` itself, updated.
  // If `settled`, an earlier walk has tried the rules that every walk allows.
  Scalar simplify(Alu& alu, std::span<const Scalar> srcs, bool settled) {
    return emit(alu.op, srcs, &alu, settled);
  }

  // Constants live in the function's first block.
  Scalar constant(uint64_t value, unsigned bit_size = 32);
  Scalar float_constant(double value, unsigned bit_size = 32);
  Def* number(LoadConst& constant);
  Def* undef(unsigned num_components, unsigned bit_size);

  // A value with exactly these components: a mov, a vecN, a constant or their common source.
  Def* gather(std::span<const Scalar> components, Alu* reusable = nullptr);
  Def* gather(Scalar component) { return gather({&component, 1}); }

  bool has(Steps wanted) const { return has_any(steps_, wanted); }
  bool target_has(Op op, unsigned bit_size) const { return ops_.has(op, bit_size); }
  bool may_form(AluType type, unsigned bit_size) const {
    return (type.base == BaseType::float_ ? float_widths_ : int_widths_) & bit_size;
  }
  FloatControls float_controls() const { return function_.shader->info.float_controls; }

  RangeAnalysis ranges;
  ValueTable values;
  bool exact = false;
  bool changed = false;

 private:
  Scalar emit(Op op, std::span<const Scalar> srcs, Alu* reusable, bool settled);
  Scalar fold(Op op, std::span<const Scalar> srcs, unsigned bit_size);
  Alu* find_or_make(Op op, std::span<const Scalar> srcs, unsigned num_components, unsigned bit_size,
                    Alu* reusable);
  Def* hoist(Instr* instr);
  Instr*& constant_slot(uint64_t value, unsigned bit_size);

  Function& function_;
  const OpSet& ops_;
  Steps steps_;
  RuleNeeds allowed_ = RuleNeeds::none;
  uint8_t int_widths_ = OpSet::kAllWidths;
  uint8_t float_widths_ = OpSet::kAllWidths;
  Cursor cursor_;
  uint32_t line_ = 0;
  unsigned depth_ = 0;
};

// Applies the first rule that matches and needs no more than `allowed`.
std::optional<Scalar> apply_rules(AluEmitter& emitter, Op op, std::span<const Scalar> srcs,
                                  RuleNeeds allowed, bool settled);

// Division and remainder by a constant, and by anything if the target lacks the opcode.
std::optional<Scalar> lower_division(AluEmitter& emitter, Op op, Scalar dividend, Scalar divisor);

// Division, reciprocals and square roots of doubles.
std::optional<Scalar> lower_double(AluEmitter& emitter, Op op, std::span<const Scalar> srcs);

// An opcode that reads or writes whole vectors, as scalar operations. `srcs` holds the components
// of one input after another.
void expand_horizontal(AluEmitter& emitter, Op op, std::span<const Scalar> srcs,
                       std::span<Scalar> results);

struct Folded {
  bool remove = false;
  Def* value = nullptr;  // What replaces the result.
};

// Simplifies an intrinsic whose sources are constant or undefined, in place if it stays.
Folded fold_intrinsic(AluEmitter& emitter, Intrinsic& intrinsic);

// Drops a bias or texel offset of zero.
bool drop_zero_sources(Tex& tex);

}  // namespace caprock::nir
