// Matches the rules of rule_table.h against an operation, and builds their replacements.

#include <array>
#include <bit>

#include "compiler/nir/constant_eval.h"
#include "compiler/nir/float_ops.h"
#include "compiler/nir/opt/alu_emitter.h"
#include "util/bits.h"

namespace caprock::nir {
namespace {

inline const Alu* scalar_alu(Scalar value) {
  return value.def->num_components == 1 ? value.def->as<Alu>() : nullptr;
}

// What the emitter has just made has no user yet, and a square has one that uses it twice.
bool has_several_users(const Def& value) {
  const Src* second = value.first_use ? value.first_use->next_use : nullptr;
  return second && (second->next_use || second->user != value.first_use->user);
}

// Rejects most rules before any node is looked at.
struct Keys {
  void add(unsigned position, Scalar value) {
    if (const Alu* alu = scalar_alu(value)) {
      keys |= op_key(alu->op) << 16 * position;
    } else if (const auto* constant = value.def->as<LoadConst>()) {
      keys |= constant_key(constant->value[value.comp]) << 16 * position;
      if (constant->bit_size != 32) known &= ~((kConstantKey - 1) << 16 * position);
    }
  }
  bool fit(uint64_t wanted, uint64_t mask) const { return !((keys ^ wanted) & mask & known); }

  uint64_t keys = 0;
  uint64_t known = ~uint64_t{0};
};

Keys inner_keys(std::span<const Scalar> srcs) {
  Keys inner;
  for (unsigned i = 0; i < 2 && i < srcs.size(); ++i)
    if (const Alu* alu = scalar_alu(srcs[i]))
      for (unsigned j = 0; j < 2 && j < alu->num_srcs; ++j)
        inner.add(2 * i + j, alu->src[j].scalar());
  return inner;
}

uint64_t bits_of(float bound, unsigned bit_size) {
  return bit_size == 32 ? std::bit_cast<uint32_t>(bound) : float_ops::encode({bit_size}, bound);
}

class Match {
 public:
  explicit Match(AluEmitter& emitter) : emitter_(emitter) {}

  bool matches(const RuleVariant& rule, std::span<const Scalar> srcs) {
    const RuleNode& root = kRuleNodes[rule.search];
    for (size_t i = srcs.size(); i-- > 0;)
      if (!matches(kRuleNodes[root.args[i]], srcs[i])) return false;
    if (saw_exact_ && has_any(rule.needs, RuleNeeds::inexact)) return false;
    for (const uint16_t* condition = kRuleConditions + rule.conditions; *condition; ++condition)
      if (!evaluate(kRuleNodes[*condition])) return false;
    return rule.last_resort || target_has(kRuleNodes[rule.replace]);
  }

  Scalar replace(const RuleVariant& rule) {
    const bool was_exact = emitter_.exact;
    emitter_.exact |= saw_exact_;
    const Scalar result = build(kRuleNodes[rule.replace]);
    emitter_.exact = was_exact;
    return result;
  }

 private:
  static const RuleNode& arg(const RuleNode& node, unsigned i) { return kRuleNodes[node.args[i]]; }

  static uint64_t literal(const RuleNode& node, unsigned bit_size) {
    return kRuleLiterals[node.what][bit_size / 32] & low_bits(bit_size);
  }

  unsigned width(const RuleNode& node) const {
    return node.width_class ? widths_[node.width_class] : node.widths;
  }

  unsigned unsized_width(const RuleNode& node) const {
    const int8_t input = op_info(static_cast<Op>(node.what)).first_unsized_input;
    return input < 0 ? 32 : width(arg(node, input));
  }

  bool matches(const RuleNode& node, Scalar value) {
    const unsigned bit_size = value.def->bit_size;
    if (!(node.widths & bit_size)) return false;
    widths_[node.width_class] = bit_size;
    if (node.kind == RuleNodeKind::literal) return const_value(value) == literal(node, bit_size);
    if (node.kind == RuleNodeKind::op) return matches_operation(node, value);
    if (node.kind == RuleNodeKind::constant && value.def->kind != InstrKind::load_const)
      return false;
    if (bound_ >> node.what & 1) return variables_[node.what] == value;
    bound_ |= 1U << node.what;
    variables_[node.what] = value;
    return true;
  }

  bool matches_operation(const RuleNode& node, Scalar value) {
    const Alu* alu = scalar_alu(value);
    if (!alu || alu->op != static_cast<Op>(node.what)) return false;
    if (node.once && has_several_users(*alu)) return false;
    saw_exact_ |= alu->exact;
    for (unsigned i = alu->num_srcs; i-- > 0;)
      if (!matches(arg(node, i), alu->src[i].scalar())) return false;
    return true;
  }

  bool target_has(const RuleNode& node) const {
    if (node.kind != RuleNodeKind::op || node.folds) return true;
    const auto op = static_cast<Op>(node.what);
    // These are a step forward even where they are lowered in turn.
    const bool stands_in = !emitter_.has(Steps::late) &&
                           (op == Op::isub || op == Op::fsub || op == Op::udiv || op == Op::umod);
    if (!stands_in && !emitter_.target_has(op, unsized_width(node))) return false;
    const OpInfo& info = op_info(op);
    for (unsigned i = 0; i < info.num_inputs; ++i)
      if (!emitter_.may_form(info.input_types[i], width(arg(node, i))) || !target_has(arg(node, i)))
        return false;
    return emitter_.may_form(info.output_type, width(node));
  }

  uint64_t fact(Fact which, Scalar value) {
    RangeAnalysis& ranges = emitter_.ranges;
    const unsigned bit_size = value.def->bit_size;
    switch (which) {
      case Fact::bits: return bit_size;
      case Fact::ones: return ranges.int_range(value).ones;
      case Fact::most: return ranges.int_range(value).most;
      case Fact::low: return bits_of(ranges.float_range(value).low, bit_size);
      case Fact::high: return bits_of(ranges.float_range(value).high, bit_size);
      case Fact::number: return ranges.float_range(value).number;
      case Fact::whole: return ranges.float_range(value).whole;
    }
    return 0;
  }

  uint64_t evaluate(const RuleNode& node) {
    if (node.kind == RuleNodeKind::literal) return literal(node, width(node));
    if (node.kind == RuleNodeKind::constant) return *const_value(variables_[node.what]);
    if (node.kind == RuleNodeKind::fact)
      return fact(static_cast<Fact>(node.what), variables_[arg(node, 0).what]);
    const auto op = static_cast<Op>(node.what);
    std::array<uint64_t, 4> bits{};
    const std::array<const uint64_t*, 4> operands{bits.data(), &bits[1], &bits[2], &bits[3]};
    for (unsigned i = 0; i < op_info(op).num_inputs; ++i) bits[i] = evaluate(arg(node, i));
    uint64_t result = 0;
    uint64_t* destination = &result;
    lane_function(op)(&destination, operands.data(), 1, unsized_width(node),
                      emitter_.float_controls());
    return result;
  }

  Scalar build(const RuleNode& node) {
    if (node.kind == RuleNodeKind::variable) return variables_[node.what];
    if (node.folds) return emitter_.constant(evaluate(node), width(node));
    const auto op = static_cast<Op>(node.what);
    std::array<Scalar, 4> srcs;
    const unsigned count = op_info(op).num_inputs;
    for (unsigned i = 0; i < count; ++i) srcs[i] = build(arg(node, i));
    return emitter_.emit(op, {srcs.data(), count});
  }

  AluEmitter& emitter_;
  std::array<Scalar, kMaxRuleVariables> variables_;
  std::array<uint8_t, kMaxRuleWidths> widths_{};
  unsigned bound_ = 0;
  bool saw_exact_ = false;
};

std::optional<Scalar> try_rules(AluEmitter& emitter, const RuleVariant* rules, uint64_t candidates,
                                std::span<const Scalar> srcs, Keys outer, RuleNeeds allowed) {
  const Keys inner = inner_keys(srcs);
  for (const unsigned i : set_bits(candidates)) {
    const RuleVariant& rule = rules[i];
    if (!outer.fit(rule.keys, rule.key_mask) || !inner.fit(rule.inner_keys, rule.inner_key_mask) ||
        !has_all(allowed, rule.needs))
      continue;
    if (Match match(emitter); match.matches(rule, srcs)) return match.replace(rule);
  }
  return std::nullopt;
}

}  // namespace

std::optional<Scalar> apply_rules(AluEmitter& emitter, Op op, std::span<const Scalar> srcs,
                                  RuleNeeds allowed, bool settled) {
  for (const RuleGroup& group : rules_for(op, emitter.has(Steps::late))) {
    uint64_t candidates = settled ? group.lowering | group.counting : ~uint64_t{0};
    if (!has_any(allowed, RuleNeeds::missing_opcode)) candidates &= ~group.lowering;
    if (!has_any(allowed, RuleNeeds::use_counts)) candidates &= ~group.counting;
    if (!candidates) continue;
    Keys outer;
    for (size_t i = 0; i < srcs.size(); ++i) outer.add(i, srcs[i]);
    candidates &= group.candidates[0][RuleGroup::bucket(outer.keys)] &
                  group.candidates[1][RuleGroup::bucket(outer.keys >> 16)];
    if (!candidates) continue;
    if (const auto result =
            try_rules(emitter, kRuleVariants + group.first, candidates, srcs, outer, allowed))
      return result;
  }
  return std::nullopt;
}

}  // namespace caprock::nir
