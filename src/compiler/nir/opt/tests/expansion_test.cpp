// Lowerings that are written in C++, against the opcode table.

#include <array>
#include <cmath>
#include <random>
#include <vector>

#include <gtest/gtest.h>

#include "compiler/nir/builder.h"
#include "compiler/nir/constant_eval.h"
#include "compiler/nir/opt/opt.h"
#include "compiler/nir/opt/tests/edge_values.h"

namespace caprock::nir {
namespace {

// One block that computes a value from parameters.
class Expression {
 public:
  Expression() : shader_(Stage::compute), b(*shader_.add_function("main")) {}

  Def* input(unsigned components, unsigned bits) {
    Intrinsic* load = b.intrinsic(IntrinsicOp::load_param, {}, components, bits);
    load->set_param_idx(inputs_++);
    return load;
  }

  void lower(Def* result) {
    use_ = b.intrinsic(IntrinsicOp::read_first_invocation, {result}, result->num_components,
                       result->bit_size);
    CompilerOptions options;
    options.alu_ops.remove({Op::fdiv, Op::frcp, Op::frsq, Op::fsqrt}, 64);
    simplify(b.function(), {options, true}, Steps::all_main | Steps::lower);
  }

  bool contains(Op op) const {
    for (const Instr& instr : b.function().start_block()->instrs)
      if (instr.as<Alu>() && instr.as<Alu>()->op == op) return true;
    return false;
  }

  ConstVector evaluate(const std::vector<ConstVector>& inputs) const {
    std::vector<ConstVector> values(b.function().num_defs);
    for (const Instr& instr : b.function().start_block()->instrs) {
      ConstVector& value = values[instr.index];
      if (&instr == use_) return values[instr.src[0].def->index];
      if (const auto* load = instr.as<Intrinsic>()) value = inputs[load->param_idx()];
      if (const auto* constant = instr.as<LoadConst>()) value[0] = constant->value[0];
      if (const auto* alu = instr.as<Alu>()) {
        std::array<ConstVector, 4> srcs;
        for (unsigned i = 0; i < alu->num_srcs; ++i)
          srcs[i][0] = values[alu->src[i].def->index][alu->src[i].swizzle[0]];
        const unsigned bits =
            alu->src[std::max<int>(alu->info().first_unsized_input, 0)].def->bit_size;
        value = evaluate_alu(alu->op, 1, bits, {srcs.data(), alu->num_srcs}).value;
      }
    }
    return {};
  }

 private:
  Shader shader_;
  unsigned inputs_ = 0;
  Instr* use_ = nullptr;

 public:
  Builder b;
};

constexpr Op kDivisions[] = {Op::udiv, Op::umod, Op::idiv, Op::irem, Op::imod};

void expect_division(const Expression& lowered, Op op, unsigned bits, uint64_t n, uint64_t d) {
  const auto expected = evaluate_scalar(op, bits, {n, d});
  if (expected && lowered.evaluate({{n}, {d}})[0] != *expected)
    ADD_FAILURE() << op_info(op).name << bits << ' ' << n << ' ' << d;
}

TEST(Division, ByAConstantIsExact) {
  std::mt19937_64 random(1);
  for (unsigned round = 0; round < 3000 && !HasFailure(); ++round) {
    const Op op = kDivisions[round % 5];
    const unsigned bits = 8 << round % 4;
    const uint64_t d = std::max<uint64_t>(edge_value(random, bits), 1);
    const uint64_t most = low_bits(round % 3 ? bits : 1 + random() % bits);
    Expression e;
    Def* dividend = e.b.iand_imm(e.input(1, bits), most);
    e.lower(e.b.alu(op, {dividend, e.b.imm_int(d, bits)}));
    EXPECT_FALSE(e.contains(op));
    // Quotients go wrong first just below the largest multiples.
    for (const uint64_t n : {most, most / d * d, most / d * d - 1, most / 2, most / 2 + 1,
                             most / 2 / d * d - 1, d, -d, edge_value(random, bits)})
      expect_division(e, op, bits, n & most, d);
  }
}

TEST(Division, ByAVariableIsExact) {
  std::mt19937_64 random(2);
  for (const Op op : kDivisions) {
    for (const unsigned bits : {8, 16, 32, 64}) {
      Expression e;
      Def* dividend = e.input(1, bits);
      e.lower(e.b.alu(op, {dividend, e.input(1, bits)}));
      EXPECT_FALSE(e.contains(op));
      for (unsigned round = 0; round < (bits == 32 ? 3000 : 100) && !HasFailure(); ++round) {
        const uint64_t n = edge_value(random, bits);
        expect_division(e, op, bits, n, edge_value(random, bits));
      }
    }
  }
}

TEST(Doubles, DivisionAndRootsRoundCorrectly) {
  std::mt19937_64 random(4);
  for (const Op op : {Op::fdiv, Op::frcp, Op::fsqrt, Op::frsq}) {
    Expression e;
    std::vector<Def*> srcs(op_info(op).num_inputs);
    for (Def*& src : srcs) src = e.input(1, 64);
    e.lower(e.b.alu(op, srcs));
    for (unsigned round = 0; round < 500; ++round) {
      const uint64_t a = round % 2 ? random() : edge_float(random, 64);
      const uint64_t b = round % 3 ? random() : edge_float(random, 64);
      const uint64_t expected = *evaluate_scalar(op, 64, {a, b});
      if (std::fpclassify(float_ops::decode({64}, expected)) == FP_SUBNORMAL) continue;
      ASSERT_EQ(e.evaluate({{a}, {b}})[0], expected) << op_info(op).name << ' ' << a << ' ' << b;
    }
  }
}

TEST(HorizontalOpcodes, ExpandToTheirMeaning) {
  std::mt19937_64 random(3);
  for (unsigned code = 0; code < kNumOps; ++code) {
    const auto op = static_cast<Op>(code);
    const OpInfo& info = op_info(op);
    if (!info.output_size || is_vec(op)) continue;
    const unsigned bits = info.input_types[0].bit_size ? info.input_types[0].bit_size : 32;
    Expression e;
    std::vector<Def*> srcs(info.num_inputs);
    for (Def*& src : srcs) src = e.input(info.input_sizes[0], bits);
    e.lower(e.b.alu(op, srcs));
    EXPECT_FALSE(e.contains(op));
    for (unsigned round = 0; round < 100; ++round) {
      std::vector<ConstVector> inputs(info.num_inputs);
      for (ConstVector& input : inputs)
        for (uint64_t& value : input)
          value = info.input_types[0].base == BaseType::float_ ? edge_float(random, bits)
                                                               : edge_value(random, bits);
      if (round % 4 == 0) inputs.back() = inputs.front();
      ASSERT_EQ(e.evaluate(inputs), evaluate_alu(op, info.output_size, bits, inputs).value)
          << info.name;
    }
  }
}

}  // namespace
}  // namespace caprock::nir
