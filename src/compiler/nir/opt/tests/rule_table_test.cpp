// Evaluates both sides of every rule in the generated table with the C++ evaluator. Z3 sees
// neither.

#include <array>
#include <bit>
#include <cmath>
#include <random>
#include <string>
#include <vector>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "compiler/nir/constant_eval.h"
#include "compiler/nir/float_ops.h"
#include "compiler/nir/opt/rule_table.h"
#include "compiler/nir/opt/tests/edge_values.h"
#include "util/bits.h"

namespace caprock::nir {
namespace {

using Lanes = std::array<uint64_t, 64>;

const RuleNode& arg(const RuleNode& node, unsigned i) { return kRuleNodes[node.args[i]]; }
const OpInfo& info_of(const RuleNode& node) { return op_info(static_cast<Op>(node.what)); }

std::string text_of(const RuleNode& node) {
  if (node.kind == RuleNodeKind::literal) return fmt::format("{:#x}", kRuleLiterals[node.what][1]);
  if (node.kind != RuleNodeKind::op) return fmt::format("v{}", node.what);
  std::string text(info_of(node).name);
  for (unsigned i = 0; i < info_of(node).num_inputs; ++i)
    text += (i ? ", " : "(") + text_of(arg(node, i));
  return text + ")";
}

// A rule on 64 sets of operands, with its widths as near to `preferred` as it allows.
struct Trial {
  unsigned width(const RuleNode& node) const {
    return node.widths & preferred ? preferred : std::bit_floor(node.widths);
  }

  uint64_t fact(Fact which, unsigned bits, uint64_t value) const {
    const double real = bits >= 16 ? float_ops::decode({bits}, value) : 0;
    switch (which) {
      case Fact::bits: return bits;
      case Fact::number: return !std::isnan(real);
      case Fact::whole: return real == std::trunc(real);
      case Fact::low:
      case Fact::high: return std::isnan(real) ? 0 : value;
      default: return value;
    }
  }

  Lanes evaluate(const RuleNode& node, uint64_t& undefined) const {
    Lanes result{};
    if (node.kind == RuleNodeKind::literal) {
      result.fill(kRuleLiterals[node.what][width(node) / 32] & low_bits(width(node)));
    } else if (node.kind == RuleNodeKind::fact) {
      result = evaluate(arg(node, 0), undefined);
      for (uint64_t& value : result)
        value = fact(static_cast<Fact>(node.what), width(arg(node, 0)), value);
    } else if (node.kind == RuleNodeKind::op) {
      const OpInfo& info = info_of(node);
      std::array<Lanes, 4> inputs;
      const std::array<const uint64_t*, 4> src{inputs[0].data(), inputs[1].data(), inputs[2].data(),
                                               inputs[3].data()};
      for (unsigned i = 0; i < info.num_inputs; ++i) inputs[i] = evaluate(arg(node, i), undefined);
      uint64_t* dst = result.data();
      undefined |= lane_function(static_cast<Op>(node.what))(
          &dst, src.data(), 64, width(arg(node, std::max<int>(info.first_unsized_input, 0))), {});
    } else {
      result = variables[node.what];
    }
    return result;
  }

  template <class Pick>
  void choose(const RuleNode& node, Pick pick) {
    if (node.kind == RuleNodeKind::op)
      for (unsigned i = 0; i < info_of(node).num_inputs; ++i) choose(arg(node, i), pick);
    else if (node.kind != RuleNodeKind::literal)
      for (uint64_t& value : variables[node.what])
        value = pick(width(node)) & low_bits(width(node));
  }

  bool agree(uint64_t before, uint64_t after) const {
    const RuleNode& search = kRuleNodes[rule.search];
    const bool inexact = has_any(rule.needs, RuleNeeds::inexact);
    const bool is_float = info_of(search).output_type.base == BaseType::float_;
    if (before == after || width(search) < 16 || !(is_float || inexact)) return before == after;
    const double x = float_ops::decode({width(search)}, before);
    const double y = float_ops::decode({width(search)}, after);
    return inexact ? std::fabs(x - y) <= 1e-4 * (1 + std::fabs(x)) : std::isnan(x) && std::isnan(y);
  }

  // Returns in how many lanes the rule applied.
  unsigned check() const {
    uint64_t skipped = 0;
    uint64_t undefined = 0;
    const Lanes before = evaluate(kRuleNodes[rule.search], skipped);
    const Lanes after = evaluate(kRuleNodes[rule.replace], undefined);
    for (const uint16_t* condition = kRuleConditions + rule.conditions; *condition; ++condition) {
      const Lanes holds = evaluate(kRuleNodes[*condition], undefined);
      for (unsigned lane = 0; lane < 64; ++lane) skipped |= uint64_t{!holds[lane]} << lane;
    }
    for (const unsigned lane : set_bits(~skipped)) {
      if (agree(before[lane], after[lane]) && !(undefined >> lane & 1)) continue;
      ADD_FAILURE() << fmt::format(
          "{} gives {:#x} but {} gives {:#x} for {:#x}, {:#x}, {:#x} at {}",
          text_of(kRuleNodes[rule.search]), before[lane], text_of(kRuleNodes[rule.replace]),
          after[lane], variables[0][lane], variables[1][lane], variables[2][lane], preferred);
      break;
    }
    return std::popcount(~skipped);
  }

  const RuleVariant& rule;
  unsigned preferred;
  std::array<Lanes, kMaxRuleVariables> variables{};
};

std::vector<const RuleVariant*> rules(bool inexact) {
  std::vector<const RuleVariant*> chosen;
  for (const RuleVariant& rule : std::span(kRuleVariants, kNumRuleVariants))
    if (has_any(rule.needs, RuleNeeds::inexact) == inexact) chosen.push_back(&rule);
  return chosen;
}

void check_on_edge_values(unsigned rounds) {
  std::mt19937_64 random(1);
  unsigned applied = 0;
  for (const RuleVariant* rule : rules(false)) {
    for (const unsigned width : {8, 16, 32, 64}) {
      for (unsigned round = 0; round < rounds && !testing::Test::HasFailure(); ++round) {
        Trial trial{*rule, width};
        trial.choose(kRuleNodes[rule->search],
                     [&](unsigned bits) { return edge_value(random, bits); });
        applied += trial.check();
      }
    }
  }
  EXPECT_GT(applied, 100'000U);
}

bool reads_halves(const RuleNode& node) {
  if (node.kind != RuleNodeKind::op) return false;
  for (unsigned i = 0; i < info_of(node).num_inputs; ++i)
    if (reads_halves(arg(node, i)) ||
        (info_of(node).input_types[i].base == BaseType::float_ && arg(node, i).widths & 16))
      return true;
  return false;
}

TEST(RuleTable, ExactRulesHoldOnEdgeValues) { check_on_edge_values(2); }

TEST(RuleTable, InexactRulesHoldOnOrdinaryValues) {
  std::mt19937_64 random(2);
  for (const RuleVariant* rule : rules(true)) {
    Trial trial{*rule, 32};
    trial.choose(kRuleNodes[rule->search], [&](unsigned bits) {
      return bits == 1 ? random() : float_ops::encode({bits}, (1 + random() % 40) / 8.0);
    });
    EXPECT_GT(trial.check(), 0U) << text_of(kRuleNodes[rule->search]);
  }
}

TEST(RuleTableLong, ExactRulesHoldOnManyEdgeValues) { check_on_edge_values(200); }

// Each operand in turn takes every half float, beside edge values of the others.
TEST(RuleTableLong, FloatRulesHoldForEveryHalf) {
  std::mt19937_64 random(3);
  for (const RuleVariant* rule : rules(false)) {
    if (!reads_halves(kRuleNodes[rule->search])) continue;
    for (unsigned variable = 0; variable < 3; ++variable) {
      for (uint64_t start = 0; start < 1 << 16 && !HasFailure(); start += 64) {
        Trial trial{*rule, 16};
        trial.choose(kRuleNodes[rule->search], [](unsigned bits) { return low_bits(bits); });
        if (trial.variables[variable][0] != 0xffff) break;
        trial.choose(kRuleNodes[rule->search],
                     [&](unsigned bits) { return edge_value(random, bits); });
        for (unsigned lane = 0; lane < 64; ++lane) trial.variables[variable][lane] = start + lane;
        trial.check();
      }
    }
  }
}

}  // namespace
}  // namespace caprock::nir
