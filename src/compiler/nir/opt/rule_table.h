#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "compiler/nir/opcodes.h"
#include "util/flags.h"

// The form that rule_table_gen.py gives to the rules of rules/.
namespace caprock::nir {

enum class RuleNodeKind : uint8_t { op, variable, constant, literal, fact };
enum class Fact : uint8_t { bits, ones, most, low, high, number, whole };

inline constexpr unsigned kMaxRuleVariables = 6;
inline constexpr unsigned kMaxRuleWidths = 16;

struct RuleNode {
  RuleNodeKind kind;
  uint8_t widths;       // The sum of those it may have.
  uint8_t width_class;  // Nodes of a class are equally wide.
  bool once : 1;
  bool folds : 1;  // It is a constant once the rule has matched.
  uint16_t what;   // An Op, a variable's number, a place in kRuleLiterals or a Fact.
  std::array<uint16_t, 4> args;
};

// What must hold of the compile, or of the instruction, for a rule to apply.
enum class RuleNeeds : uint8_t {
  none = 0,
  inexact = 1,
  unflushed = 2,
  missing_opcode = 4,
  lower_phase = 8,
  use_counts = 16,
  optimising = 32,
};
constexpr bool is_flag_enum(RuleNeeds) { return true; }

// A source's key is 16 bits: its opcode plus one, or kConstantKey with a hash of a 32-bit value.
inline constexpr uint64_t kConstantKey = 0x8000;
constexpr uint64_t op_key(Op op) { return static_cast<uint64_t>(op) + 1; }
constexpr uint64_t constant_key(uint32_t value) {
  return kConstantKey | (value * 0x9e3779b1U) >> 17;
}

// One order of a rule's commutative operands.
struct RuleVariant {
  uint64_t keys;  // Those of the searched instruction's sources, where key_mask is set.
  uint64_t key_mask;
  uint64_t inner_keys;  // Those of the first two sources of its first two sources.
  uint64_t inner_key_mask;
  uint16_t search;
  uint16_t replace;
  uint16_t conditions;  // In kRuleConditions, up to a zero.
  RuleNeeds needs;
  bool last_resort;
};

// Up to 64 variants of one opcode. For each of the first two sources, and by the bucket of its key,
// a bit says which of them may match.
struct RuleGroup {
  static constexpr unsigned kBuckets = 32;
  static constexpr unsigned bucket(uint16_t key) {
    return key & kConstantKey ? kBuckets - 1 : key % (kBuckets - 1);
  }

  uint16_t first;
  uint64_t lowering;  // Those that need RuleNeeds::missing_opcode.
  uint64_t counting;  // Those that need RuleNeeds::use_counts.
  std::array<std::array<uint64_t, kBuckets>, 2> candidates;
};

extern const RuleNode kRuleNodes[];
extern const uint16_t kRuleConditions[];
extern const std::array<uint64_t, 3> kRuleLiterals[];  // At up to 16, at 32 and at 64 bits.
extern const RuleVariant kRuleVariants[];
extern const unsigned kNumRuleVariants;
extern const RuleGroup kRuleGroups[];
// Where each opcode's groups start: for the main rules, then for the late ones.
extern const std::array<uint16_t, 2 * kNumOps + 1> kRuleStarts;

inline std::span<const RuleGroup> rules_for(Op op, bool late) {
  const unsigned at = static_cast<unsigned>(op) + (late ? kNumOps : 0);
  return {kRuleGroups + kRuleStarts[at], kRuleGroups + kRuleStarts[at + 1]};
}

}  // namespace caprock::nir
