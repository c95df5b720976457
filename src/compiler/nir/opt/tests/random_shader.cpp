#include "compiler/nir/opt/tests/random_shader.h"

#include <array>
#include <random>
#include <vector>

#include "compiler/nir/builder.h"
#include "compiler/nir/opt/rule_table.h"
#include "compiler/nir/opt/tests/edge_values.h"
#include "compiler/nir/text/parse.h"

namespace caprock::nir {
namespace {

// A float may be any NaN, so its bits are never read as an integer.
enum Kind : uint8_t { kInt, kFloat, kBool };

constexpr unsigned kVariables = 12;

bool is_32_bit(const RuleNode& node) {
  if (!(node.widths & (32 | 1))) return false;
  if (node.kind != RuleNodeKind::op) return true;
  for (unsigned i = 0; i < op_info(static_cast<Op>(node.what)).num_inputs; ++i)
    if (!is_32_bit(kRuleNodes[node.args[i]])) return false;
  return true;
}

class Generator {
 public:
  Generator(Shader& shader, uint64_t seed) : random_(seed), b_(*shader.entry) {
    Def* lane = b_.intrinsic(IntrinsicOp::load_local_invocation_index);
    start_ = b_.imul_imm(lane, kRandomLaneWords);
    words_ = b_.deref_struct(b_.deref_var(shader.variables[0]), 0);
    for (unsigned i = 0; i < kVariables; ++i) {
      const auto kind = static_cast<Kind>(i % 3);
      Def* input = b_.load_deref(word(b_.imm_int(i)));
      if (kind == kBool) input = b_.ine_imm(b_.iand_imm(input, 1), 0);
      variables_[i] = shader.add_variable(
          VarMode::function_temp,
          scalar_type(kind == kBool ? BaseType::bool_ : BaseType::uint, input->bit_size), "v",
          shader.entry);
      b_.store_var(variables_[i], input);
    }
    statements(1 + below(32), 0);
    for (unsigned i = 0; i < kVariables; ++i) {
      Def* value = b_.load_var(variables_[i]);
      if (i % 3 == kBool) value = b_.b2i32(value);
      b_.store_deref(word(b_.imm_int(i + (i % 3 == kFloat ? kRandomFirstFloatWord : 32))), value);
    }
  }

 private:
  unsigned below(unsigned limit) { return random_() % limit; }
  Deref* word(Def* index) { return b_.deref_array(words_, b_.iadd(start_, index)); }
  Variable* variable(Kind kind) { return variables_[below(kVariables / 3) * 3 + kind]; }

  Def* constant(Kind kind) {
    if (kind == kBool) return b_.imm_bool(below(2));
    return b_.imm_int(kind == kFloat ? edge_float(random_, 32) : edge_value(random_, 32));
  }

  Def* operand(Kind kind) { return below(8) ? b_.load_var(variable(kind)) : constant(kind); }

  Deref* random_word() {
    if (below(4)) return word(b_.imm_int(12 + below(8)));
    return word(b_.iadd_imm(b_.iand_imm(b_.load_var(variables_[0]), 3), 12 + below(4)));
  }

  // Keeps operands where the opcode is defined.
  Def* defined(Op op, unsigned input, Def* value) {
    const OpInfo& info = op_info(op);
    if (!info.may_be_undefined) return value;
    if (info.input_types[0].base == BaseType::float_) {
      Def* positive = b_.fmax(value, b_.imm_float(0));
      return b_.fmin(positive, b_.imm_float(1e6));
    }
    if (input == 0 || (op == Op::bitfield_insert && input == 1)) return value;
    if (op < Op::udiv || op > Op::imod) return b_.iand_imm(value, info.num_inputs == 2 ? 1 : 15);
    if (const auto divisor = const_value(value))
      return *divisor % 0xffffffff ? value : b_.imm_int(7);
    return b_.iadd_imm(b_.iand_imm(value, 0x7fffffff), 1);
  }

  static Kind kind_of(const RuleNode& node, Kind wanted) {
    if (node.widths == 1) return kBool;
    if (node.kind != RuleNodeKind::op) return wanted;
    const auto op = static_cast<Op>(node.what);
    if (op != Op::bcsel) return op_info(op).output_type.base == BaseType::float_ ? kFloat : kInt;
    const RuleNode& test = kRuleNodes[node.args[0]];
    if (test.kind == RuleNodeKind::op &&
        op_info(static_cast<Op>(test.what)).input_types[0].base == BaseType::float_)
      return kFloat;
    return std::max(kind_of(kRuleNodes[node.args[1]], wanted),
                    kind_of(kRuleNodes[node.args[2]], wanted));
  }

  Def* instantiate(const RuleNode& node, Kind wanted, std::array<Def*, kMaxRuleVariables>& bound) {
    const Kind kind = kind_of(node, wanted);
    if (node.kind == RuleNodeKind::literal)
      return b_.imm_int(kRuleLiterals[node.what][1], kind == kBool ? 1 : 32);
    if (node.kind != RuleNodeKind::op) {
      Def*& value = bound[node.what];
      if (!value) value = node.kind == RuleNodeKind::constant ? constant(kind) : operand(kind);
      return value;
    }
    const auto op = static_cast<Op>(node.what);
    const OpInfo& info = op_info(op);
    std::array<Def*, 4> srcs{};
    for (unsigned i = 0; i < info.num_inputs; ++i) {
      Kind input = info.input_types[i].base == BaseType::float_ ? kFloat : kInt;
      if (op == Op::bcsel) input = kind;
      srcs[i] = defined(op, i, instantiate(kRuleNodes[node.args[i]], input, bound));
    }
    return b_.alu(op, std::span(srcs.data(), info.num_inputs));
  }

  void assign_pattern() {
    const RuleNode* search = nullptr;
    while (!search || !is_32_bit(*search))
      search = &kRuleNodes[kRuleVariants[below(kNumRuleVariants)].search];
    // Packing a NaN into an integer would show its bits.
    if (static_cast<Op>(search->what) == Op::pack_half_2x16_split) return;
    std::array<Def*, kMaxRuleVariables> bound{};
    const Kind kind = kind_of(*search, kInt);
    Def* value = instantiate(*search, kind, bound);
    Variable* target = variable(kind);
    if (kind == kInt && below(2)) value = b_.ixor(value, b_.load_var(target));
    b_.store_var(target, value);
  }

  void branch(unsigned depth) {
    b_.push_if(operand(kBool));
    for (unsigned side = 0; side < 2; ++side) {
      if (side) b_.push_else();
      statements(below(4), depth + 1);
      if (b_.cursor.block()->enclosing_loop() && !below(4))
        b_.jump(below(3) ? JumpKind::break_ : JumpKind::continue_);
    }
    b_.pop_if();
  }

  void loop(unsigned depth) {
    Variable* counter = b_.shader().add_variable(
        VarMode::function_temp, scalar_type(BaseType::uint, 32), "i", &b_.function());
    b_.store_var(counter, b_.imm_int(0));
    Def* limit = b_.iand_imm(operand(kInt), 3);
    b_.push_loop();
    Def* count = b_.load_var(counter);
    b_.break_if(b_.uge(count, limit));
    b_.store_var(counter, b_.iadd_imm(count, 1));
    statements(1 + below(6), depth + 1);
    if (!below(8)) b_.jump(JumpKind::break_);
    b_.pop_loop();
  }

  void statements(unsigned count, unsigned depth) {
    while (count--) {
      const unsigned choice = below(depth < 3 ? 20 : 15);
      if (choice < 11) {
        assign_pattern();
      } else if (choice < 13) {
        Def* value = b_.load_deref(random_word());
        b_.store_var(variable(kInt), value);
      } else if (choice < 15) {
        Deref* place = random_word();
        b_.store_deref(place, operand(kInt));
      } else if (choice < 19) {
        branch(depth);
      } else {
        loop(depth);
      }
    }
  }

  std::mt19937_64 random_;
  Builder b_;
  Def* start_ = nullptr;
  Deref* words_ = nullptr;
  std::array<Variable*, kVariables> variables_{};
};

}  // namespace

std::unique_ptr<Shader> random_shader(uint64_t seed) {
  std::unique_ptr<Shader> shader = parse_shader(R"(
    decl_type struct Words { uint[stride 4] word @0 }
    decl_var ssbo INTERP_MODE_NONE none Words words (~0, ~0, 0)
    impl main {}
  )");
  shader->info.workgroup_size[0] = kRandomLanes;
  const Generator generator(*shader, seed);
  return shader;
}

}  // namespace caprock::nir
