#include "compiler/nir/opt/alu_emitter.h"

#include <algorithm>
#include <array>
#include <bit>

#include "compiler/nir/constant_eval.h"
#include "compiler/nir/float_ops.h"
#include "util/bits.h"

namespace caprock::nir {
namespace {

// Rules applied within rules. Past it only lowering goes on, which always ends.
constexpr unsigned kMaxRuleDepth = 24;

bool is_constant(Scalar value) { return value.def->kind == InstrKind::load_const; }
bool is_undef(Scalar value) { return value.def->kind == InstrKind::undef; }
uint64_t hash_of(Scalar value) { return uint64_t{value.def->index} << 4 | value.comp; }

uint64_t hash_of(Op op, std::span<const Scalar> srcs, bool commutative) {
  uint64_t hash = static_cast<uint64_t>(op) << 40;
  size_t next = 0;
  if (commutative) {
    const auto [low, high] = std::minmax({hash_of(srcs[0]), hash_of(srcs[1])});
    hash = ValueTable::mix(ValueTable::mix(hash, low), high);
    next = 2;
  }
  for (; next < srcs.size(); ++next) hash = ValueTable::mix(hash, hash_of(srcs[next]));
  return hash;
}

bool computes(const Alu& alu, std::span<const Scalar> srcs, bool commutative) {
  const bool crossed = commutative && alu.src[0].scalar() != srcs[0];
  for (size_t i = 0; i < srcs.size(); ++i)
    if (alu.src[crossed && i < 2 ? 1 - i : i].scalar() != srcs[i]) return false;
  return true;
}

size_t expected_values(const Function& function, Steps steps) {
  if (has_any(steps, Steps::late)) return function.num_defs / 4;
  const bool is_scalar = has_any(steps, Steps::use_counts);
  return size_t{function.num_defs} * (is_scalar ? 1 : 2);
}

bool is_division(Op op) { return op >= Op::udiv && op <= Op::imod; }

}  // namespace

AluEmitter::AluEmitter(Function& function, const OptSettings& settings, Steps steps)
    : ranges(function),
      values(expected_values(function, steps)),
      function_(function),
      ops_(settings.options.alu_ops),
      steps_(steps) {
  const FloatControls controls = float_controls();
  if (!settings.exact && !controls.signed_zero_inf_nan_preserve && !controls.denorm_preserve)
    allowed_ |= RuleNeeds::inexact;
  if (!controls.denorm_flush_to_zero) allowed_ |= RuleNeeds::unflushed;
  if (has(Steps::lower)) allowed_ |= RuleNeeds::lower_phase;
  if (has(Steps::algebraic)) allowed_ |= RuleNeeds::optimising;
  if (has(Steps::native)) {
    const CompilerOptions& target = settings.options;
    int_widths_ = 1 + 32 + 8 * target.has_int8 + 16 * target.has_int16 + 64 * target.has_int64;
    float_widths_ = 32 + 64 + 16 * target.has_float16;
  }
  if (has(Steps::use_counts)) allowed_ |= RuleNeeds::use_counts;
}

void AluEmitter::place_before(Instr& instr) {
  cursor_ = Cursor::before(instr);
  line_ = instr.line;
  exact = instr.kind == InstrKind::alu && instr.as<Alu>()->exact;
}

Scalar AluEmitter::emit(Op op, std::span<const Scalar> given, Alu* reusable, bool settled) {
  const OpInfo& info = op_info(op);
  std::array<Scalar, 4> storage;
  bool all_known = true;
  for (size_t i = 0; i < given.size(); ++i) {
    storage[i] = given[i];
    all_known &= is_constant(given[i]) || is_undef(given[i]);
  }
  const std::span<Scalar> srcs(storage.data(), given.size());
  const unsigned unsized =
      info.first_unsized_input < 0 ? 32 : srcs[info.first_unsized_input].def->bit_size;

  if (has(Steps::fold)) {
    if (op == Op::bcsel) {
      if (is_constant(srcs[0])) return srcs[*const_value(srcs[0]) ? 1 : 2];
      if (is_undef(srcs[0]) || is_undef(srcs[1])) return srcs[2];
      if (is_undef(srcs[2])) return srcs[1];
    }
    if (all_known) return fold(op, srcs, unsized);
  }
  if (has(Steps::algebraic | Steps::lower)) {
    if (info.commutative && is_constant(srcs[0]) && !is_constant(srcs[1]))
      std::swap(srcs[0], srcs[1]);
    const bool missing = !ops_.has(op, unsized);
    RuleNeeds allowed = exact ? allowed_ & ~RuleNeeds::inexact : allowed_;
    // A replacement's operands do not have their uses yet; main rules get another walk to see them.
    if (depth_ && has(Steps::late)) allowed &= ~RuleNeeds::use_counts;
    if (missing) allowed |= RuleNeeds::missing_opcode;
    if (missing || depth_ < kMaxRuleDepth) {
      ++depth_;
      std::optional<Scalar> result = apply_rules(*this, op, srcs, allowed, settled);
      if (!result && is_division(op) && has(Steps::lower))
        result = lower_division(*this, op, srcs[0], srcs[1]);
      if (!result && missing && unsized == 64 && has(Steps::lower))
        result = lower_double(*this, op, srcs);
      --depth_;
      if (result) return *result;
    }
  }
  const unsigned bit_size = info.output_type.bit_size ? info.output_type.bit_size : unsized;
  return {find_or_make(op, srcs, 1, bit_size, reusable)};
}

// An undefined operand counts as zero.
Scalar AluEmitter::fold(Op op, std::span<const Scalar> srcs, unsigned bit_size) {
  std::array<uint64_t, 4> bits{};
  std::array<const uint64_t*, 4> operands{};
  for (size_t i = 0; i < srcs.size(); ++i) {
    bits[i] = const_value(srcs[i]).value_or(0);
    operands[i] = &bits[i];
  }
  // Authors expect 41.0 / 41.0 to be 1, which a reciprocal misses.
  if (op == Op::fdiv && !exact && has_any(allowed_, RuleNeeds::inexact)) op = Op::fdiv_rounded;
  uint64_t result = 0;
  uint64_t* destination = &result;
  lane_function(op)(&destination, operands.data(), 1, bit_size, float_controls());
  const unsigned fixed = op_info(op).output_type.bit_size;
  return constant(result, fixed ? fixed : bit_size);
}

Alu* AluEmitter::find_or_make(Op op, std::span<const Scalar> srcs, unsigned num_components,
                              unsigned bit_size, Alu* reusable) {
  Instr* unlisted = nullptr;
  Instr** slot = &unlisted;
  // The late rules replace one instruction by one, so what was distinct stays distinct.
  if (has(Steps::cse) && !has(Steps::late)) {
    const bool commutative = op_info(op).commutative;
    slot = &values.find(hash_of(op, srcs, commutative), [&](const Instr& other) {
      const auto* alu = other.as<Alu>();
      return alu && alu->op == op && computes(*alu, srcs, commutative);
    });
  }
  if (*slot && ValueTable::reaches(**slot, *cursor_.block())) {
    Alu* found = (*slot)->as<Alu>();
    found->exact |= exact;
    found->no_signed_wrap &= reusable && reusable->no_signed_wrap;
    found->no_unsigned_wrap &= reusable && reusable->no_unsigned_wrap;
    return found;
  }

  Alu* alu = reusable;
  if (!alu) {
    alu = function_.make_instr<Alu>(srcs.size(), num_components, bit_size);
    alu->op = op;
    alu->exact = exact;
    alu->line = line_;
    insert_instr(cursor_, alu);
  }
  for (size_t i = 0; i < srcs.size(); ++i) {
    if (alu->src[i].scalar() == srcs[i]) continue;
    alu->src[i].set(srcs[i]);
    changed = true;
  }
  *slot = alu;
  return alu;
}

Def* AluEmitter::hoist(Instr* instr) {
  if (instr->block) instr->block->instrs.remove(instr);
  insert_instr(Cursor::start_of(*function_.start_block()), instr);
  changed = true;
  return instr;
}

Instr*& AluEmitter::constant_slot(uint64_t value, unsigned bit_size) {
  return values.find(ValueTable::mix(bit_size, value ^ value >> 29), [&](const Instr& other) {
    const auto* constant = other.as<LoadConst>();
    return constant && constant->num_components == 1 && constant->bit_size == bit_size &&
           constant->value[0] == value;
  });
}

Scalar AluEmitter::constant(uint64_t value, unsigned bit_size) {
  value &= low_bits(bit_size);
  Instr*& slot = constant_slot(value, bit_size);
  if (!slot) {
    LoadConst* made = function_.make_const(1, bit_size);
    made->value[0] = value;
    slot = made;
    hoist(made);
  }
  return {slot};
}

Scalar AluEmitter::float_constant(double value, unsigned bit_size) {
  return constant(float_ops::encode({bit_size}, value), bit_size);
}

Def* AluEmitter::number(LoadConst& constant) {
  Instr* known = nullptr;
  if (constant.num_components == 1) {
    Instr*& slot = constant_slot(constant.value[0], constant.bit_size);
    known = slot = slot ? slot : &constant;
  } else {
    known = values.number(constant);
  }
  return known->block == function_.start_block() ? known : hoist(known);
}

Def* AluEmitter::undef(unsigned num_components, unsigned bit_size) {
  return values.number(hoist(function_.make_instr<Undef>(0, num_components, bit_size))->parent());
}

Def* AluEmitter::gather(std::span<const Scalar> components, Alu* reusable) {
  const unsigned count = components.size();
  Def* first = components[0].def;
  bool in_order = first->num_components == count;
  for (unsigned i = 0; i < count && in_order; ++i)
    in_order = components[i].def == first && components[i].comp == i;
  if (in_order) return first;

  if (has(Steps::fold) && std::ranges::all_of(components, is_undef))
    return undef(count, first->bit_size);
  if (has(Steps::fold) && std::ranges::all_of(components, is_constant)) {
    if (count == 1) return constant(*const_value(components[0]), first->bit_size).def;
    LoadConst* made = function_.make_const(count, first->bit_size);
    for (unsigned i = 0; i < count; ++i) made->value[i] = *const_value(components[i]);
    return values.number(hoist(made)->parent());
  }
  const Op op = vec_op(count);
  return find_or_make(op, components, count, first->bit_size,
                      reusable && reusable->op == op ? reusable : nullptr);
}

}  // namespace caprock::nir
