#include "compiler/nir/constant_eval.h"

#include <optional>
#include <vector>

#include <gtest/gtest.h>

namespace caprock::nir {
namespace {

constexpr FloatControls kTowardZero{.rounding_rtz = 16 | 32 | 64};
constexpr FloatControls kFlush{.denorm_flush_to_zero = 32};

TEST(ConstantEval, GivesKnownAnswers) {
  struct Case {
    Op op;
    unsigned bits;
    std::vector<uint64_t> srcs;
    std::optional<uint64_t> result;
    FloatControls controls = {};
  };
  const Case cases[] = {
      {Op::iadd, 8, {0xff, 2}, 1},
      {Op::iadd_sat, 16, {0x7000, 0x7000}, 0x7fff},
      {Op::imul_high, 64, {~0ULL, 5}, ~0ULL},
      {Op::umul_high, 32, {0xffffffff, 0xffffffff}, 0xfffffffe},
      {Op::imod, 32, {0xfffffff9, 3}, 2},
      {Op::irem, 32, {0xfffffff9, 3}, 0xffffffff},
      {Op::idiv, 32, {0x80000000, 0xffffffff}, std::nullopt},
      {Op::udiv, 32, {1, 0}, std::nullopt},
      {Op::ishr, 16, {0x8000, 17}, 0xc000},
      {Op::uror, 8, {0x81, 1}, 0xc0},
      {Op::ifind_msb, 32, {0xffffffff}, 0xffffffff},
      {Op::find_lsb, 64, {1ULL << 40}, 40},
      {Op::ibitfield_extract, 32, {0x80000000, 0, 32}, 0x80000000},
      {Op::ibitfield_extract, 32, {0xf0, 4, 4}, 0xffffffff},
      {Op::ubitfield_extract, 32, {1, 1, 32}, std::nullopt},
      {Op::bitfield_insert, 32, {0xffffffff, 0, 8, 4}, 0xfffff0ff},
      {Op::sudot_4x8_iadd, 32, {0xff, 0xff, 1}, 0xffffff02},
      {Op::fmin, 32, {0x7fc00000, 0x3f800000}, 0x3f800000},
      {Op::fmin, 32, {0, 0x80000000}, 0x80000000},
      {Op::fsat, 32, {0x7fc00000}, 0},
      {Op::fround_even, 32, {0x40200000}, 0x40000000},
      {Op::fadd, 16, {0x3c00, 0x1000}, 0x3c00},
      {Op::fadd, 32, {0x3f800000, 0x80000001}, 0x3f800000},
      {Op::fadd, 32, {0x3f800000, 0x80000001}, 0x3f7fffff, kTowardZero},
      {Op::fadd, 64, {0x3ff0000000000000, 0x8000000000000001}, 0x3fefffffffffffff, kTowardZero},
      {Op::fmul, 32, {0x7f7fffff, 0x40000000}, 0x7f7fffff, kTowardZero},
      {Op::fmul, 32, {0x00800000, 0x3f000000}, 0x00400000},
      {Op::fmul, 32, {0x00800000, 0xbf000000}, 0x80000000, kFlush},
      {Op::ffma, 32, {0x3f800001, 0x3f7fffff, 0xbf800000}, 0x337ffffe},
      {Op::f2f16_rtz, 32, {0x477ff000}, 0x7bff},
      {Op::f2f16_rtne, 32, {0x477ff000}, 0x7c00},
      {Op::u2f32, 64, {0x8000008000000001}, 0x5f000001},
      {Op::u2f32, 32, {0xffffffff}, 0x4f7fffff, kTowardZero},
      {Op::f2i32, 32, {0xcf000000}, 0x80000000},
      {Op::f2i32, 32, {0x4f000000}, std::nullopt},
      {Op::f2u8, 32, {0xbf000000}, 0},
      {Op::ldexp, 32, {0x3f800000, 0xffffff6b}, 1},
      {Op::frexp_exp, 32, {1}, 0xffffff6c},
      {Op::fquantize2f16, 32, {0xb8000000}, 0x80000000},
  };
  for (const Case& c : cases)
    EXPECT_EQ(evaluate_scalar(c.op, c.bits, c.srcs, c.controls), c.result) << op_info(c.op).name;
}

TEST(ConstantEval, ReadsAndWritesWholeVectors) {
  const ConstVector floats[] = {{0x3f800000, 0xbf800000, 0x3f000000, 0}};
  EXPECT_EQ(evaluate_alu(Op::pack_snorm_4x8, 1, 32, floats).value[0], 0x0040817fU);
  const ConstVector halves[] = {{0xc0003c00}};
  EXPECT_EQ(evaluate_alu(Op::unpack_half_2x16, 2, 32, halves).value,
            (ConstVector{0x3f800000, 0xc0000000}));
}

TEST(Opcodes, AreFoundByName) {
  for (unsigned i = 0; i < kNumOps; ++i)
    EXPECT_EQ(op_from_name(kOpInfos[i].name), static_cast<Op>(i));
  EXPECT_EQ(op_from_name("fadd3"), std::nullopt);
}

}  // namespace
}  // namespace caprock::nir
