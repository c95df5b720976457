#include <bit>
#include <cmath>

#include <gtest/gtest.h>

#include "intel/sim/tests/harness.h"

namespace caprock::intel::test {
namespace {

using enum Opcode;

constexpr uint32_t bits(float value) { return std::bit_cast<uint32_t>(value); }
constexpr uint32_t kNan = 0x7fc00000;

// The sources r10, r11 and r12 hold one value in every lane.
TEST(Alu, InstructionsGiveTheManualsResults) {
  const Operand half = strided(grf(20, Type::hf), 2);
  const Operand byte = strided(grf(20, Type::b), 4);
  const Operand low_word = strided(grf(11, Type::uw), 2);
  const Operand acc = arf(Arf::accumulator, 0, Type::d);
  const Operand cr0 = arf(Arf::control, 0, Type::ud);
  const Inst toward_zero = alu(or_, 1, cr0, cr0, imm_ud(0x30)).unmasked();
  const Inst flushing = alu(and_, 1, cr0, cr0, imm_ud(~0x80U)).unmasked();
  Inst choose = alu(bfn, 8, ud(20), ud(10), ud(11), ud(12));
  choose.bfn_table = 0xca;
  const struct {
    Insts body;
    std::array<uint32_t, 3> sources;
    uint32_t result;
    const char* device = "tgl";
  } cases[] = {
      {{alu(add, 8, d(20), d(10), negated(d(11))).sat()}, {0x7ffffff0, -0x100U}, 0x7fffffff},
      {{alu(add, 8, ud(20), ud(10), ud(11)).sat()}, {0xfffffff0, 0x20}, 0xffffffff},
      {{alu(avg, 8, d(20), d(10), d(11))}, {0x7fffffff, 0x7ffffffc}, 0x7ffffffe},
      {{alu(mul, 8, acc, d(10), low_word), alu(mach, 8, d(20), d(10), d(11)).to_accumulator()},
       {-3U, 0x7fff1234},
       -2U},
      {{alu(mul, 8, acc, d(10), low_word), alu(mach, 8, d(20), d(10), d(11))},
       {-3U, 0x7fff1234},
       -3U * 0x7fff1234},
      {{alu(addc, 8, ud(21), ud(10), ud(11)).to_accumulator(), move(8, d(20), acc)}, {~0U, 1}, 1},
      {{alu(subb, 8, ud(21), ud(10), ud(11)).to_accumulator(), move(8, d(20), acc)}, {1, 2}, 1},
      {{alu(shl, 8, ud(20), ud(10), ud(11))}, {3, 33}, 6},
      {{alu(asr, 8, d(20), d(10), ud(11))}, {0x80000000, 4}, 0xf8000000},
      {{alu(ror, 8, ud(20), ud(10), ud(11))}, {0x12345678, 8}, 0x78123456},
      {{alu(and_, 8, ud(20), ud(10), negated(ud(11)))}, {0xff, 0x0f}, 0xf0},
      {{alu(bfe, 8, d(20), ud(10), ud(11), d(12))}, {4, 8, 0xf00}, ~0U},
      {{alu(bfe, 8, ud(20), ud(10), ud(11), ud(12))}, {8, 28, 0xf0000000}, 0xf},
      {{alu(bfi1, 8, ud(20), ud(10), ud(11))}, {4, 8}, 0xf00},
      {{alu(bfi2, 8, ud(20), ud(10), ud(11), ud(12))}, {0xf00, 0x35, 0xffff}, 0xf5ff},
      {{alu(fbh, 8, d(20), d(10))}, {0xffff0000}, 16},
      {{alu(fbl, 8, ud(20), ud(10))}, {0}, ~0U},
      {{alu(lzd, 8, ud(20), ud(10))}, {0}, 32},
      {{alu(bfrev, 8, ud(20), ud(10))}, {0x13}, 0xc8000000},
      {{alu(dp4a, 8, d(20), d(10), d(11), ud(12))}, {1000, 0x01ff, 0x03ff}, 1000 - 255 + 3},
      {{choose}, {0x1111, 0x2222, 0xff00}, 0x2211, "dg2"},
      {{math_inst(MathFunction::int_remainder, 8, d(20), d(10), d(11))}, {-7U, 2}, -1U},
      {{alu(mad, 8, f(20), f(10), f(11), f(12))},
       {bits(-1), bits(1 + 0x1p-23F), bits(1 - 0x1p-23F)},
       bits(-0x1p-46F)},
      {{alu(lrp, 8, f(20), f(10), f(11), f(12))}, {bits(0.25F), bits(8), bits(4)}, bits(5), "skl"},
      {{alu(sel, 8, f(20), f(10), f(11)).cond(CondMod::l)}, {kNan, bits(2)}, bits(2)},
      {{alu(sel, 8, f(20), f(10), f(11)).cond(CondMod::ge)}, {bits(-0.0F), 0}, 0},
      {{alu(csel, 8, f(20), f(10), f(11), f(12)).cond(CondMod::g)}, {1, 2, kNan}, 2},
      {{alu(cmp, 8, f(20), f(10), f(11)).cond(CondMod::nz)}, {kNan, kNan}, ~0U},
      {{alu(cmp, 8, ud(20), ud(10), ud(11)).cond(CondMod::l)}, {1, ~0U}, ~0U},
      {{alu(rnde, 8, f(20), f(10))}, {bits(-2.5F)}, bits(-2)},
      {{alu(frc, 8, f(20), f(10))}, {bits(-0.25F)}, bits(0.75F)},
      {{move(8, f(20), f(10))}, {0x7f800001}, 0x7f800001},
      {{move(8, f(20), f(10)).sat()}, {kNan}, 0},
      {{move(8, d(20), f(10))}, {bits(3e9F)}, 0x7fffffff},
      {{move(8, ud(20), f(10))}, {bits(-2)}, 0},
      {{move(8, byte, d(10)).sat()}, {-300U}, 0x80},
      {{move(8, half, f(10))}, {bits(1.0009F)}, 0x3c01},
      {{toward_zero, move(8, half, f(10))}, {bits(1.0009F)}, 0x3c00},
      {{toward_zero, move(8, f(20), ud(10))}, {~0U}, 0x4f7fffff},
      {{alu(mul, 8, f(20), f(10), f(11))}, {0x00800000, bits(0.5F)}, 0x00400000},
      {{flushing, alu(mul, 8, f(20), f(10), f(11))}, {0x00800000, bits(-0.5F)}, 0x80000000},
      {{move(8, grf(30, Type::df), f(10)),
        alu(mul, 8, grf(30, Type::df), grf(30, Type::df), grf(30, Type::df)),
        move(8, ud(20), strided(ud(30, 1), 2))},
       {bits(0x1p100F)},
       (1023 + 200) << 20,
       "skl"},
      {{move(8, grf(30, Type::q), d(10)), alu(shr, 8, grf(30, Type::uq), grf(30, Type::uq), ud(11)),
        move(8, ud(20), strided(ud(30), 2))},
       {-2U, 40},
       0xffffff,
       "skl"},
  };
  for (const auto& c : cases) {
    Insts body = {move(8, ud(20), imm_ud(0))};
    for (unsigned i = 0; i < 3; ++i) body.push_back(move(8, ud(10 + i), imm_ud(c.sources[i])));
    body.insert(body.end(), c.body.begin(), c.body.end());
    EXPECT_EQ(Harness(c.device).run(body)[5], c.result)
        << to_string(device(c.device), c.body.back());
  }
}

TEST(Alu, RegionsPredicatesAndAddressesPickLanes) {
  const Operand a0 = arf(Arf::address, 0, Type::uw);
  const Inst clear = move(8, ud(20), imm_ud(9));
  const Inst flag_two = alu(cmp, 8, null_reg(), ud(2), imm_ud(2)).cond(CondMod::z);
  Inst swizzled = move(8, ud(20), ud(2).region(4, 4, 1));
  swizzled.align16 = true;
  swizzled.src[0].swizzle = 0xee;
  const struct {
    Insts body;
    Words result;
    const char* device = "tgl";
  } cases[] = {
      {{move(8, ud(20), ud(2, 1).region(2, 2, 0))}, {1, 1, 3, 3, 5, 5, 7, 7}},
      {{move(8, ud(20), ud(2).region(0, 4, 1))}, {0, 1, 2, 3, 0, 1, 2, 3}},
      {{swizzled}, {2, 3, 2, 3, 6, 7, 6, 7}, "skl"},
      {{move(8, d(20), imm(Type::v, 0x0000f871))}, {1, 7, -8U, -1U}},
      {{clear, move(4, f(20), imm(Type::vf, 0xb0403000))},
       {0, bits(1), bits(2), bits(-1), 9, 9, 9, 9}},
      {{clear, flag_two, move(8, ud(20), ud(2)).unless()}, {0, 1, 9, 3, 4, 5, 6, 7}},
      {{clear, flag_two, move(8, ud(20), ud(2)).when(Predicate::any4h)}, {0, 1, 2, 3, 9, 9, 9, 9}},
      {{clear, flag_two, move(4, ud(20, 4), ud(2)).at_channel(4).unless()},
       {9, 9, 9, 9, 0, 1, 2, 3}},
      {{alu(add, 8, null_reg(Type::d), d(2), imm_d(-3)).cond(CondMod::l),
        alu(sel, 8, ud(20), ud(2), imm_ud(9)).when()},
       {0, 1, 2, 9, 9, 9, 9, 9}},
      {{alu(xor_, 8, a0, strided(grf(3, Type::uw), 2), imm(Type::uw, 28)),
        move(8, ud(20), indirect(Type::ud, 64, kVxH))},
       {7, 6, 5, 4, 3, 2, 1, 0}},
      {{move(16, f(30), imm_f(2)).unmasked(), move(8, f(10), ud(2)),
        alu(pln, 8, f(21), f(10, 4).scalar(), f(30)), move(8, ud(20), f(21))},
       {25, 25, 25, 25, 25, 25, 25, 25},
       "skl"},
  };
  for (const auto& c : cases) {
    EXPECT_EQ(Harness(c.device).run(c.body), c.result)
        << to_string(device(c.device), c.body.back());
  }
}

}  // namespace
}  // namespace caprock::intel::test
