#include <gtest/gtest.h>

#include "compiler/isaspec/toy_isa.h"

namespace caprock::toy {
namespace {

using isaspec::Bits;

TEST(Isaspec, FieldsFollowTheirGenerationAndChoice) {
  struct Case {
    Generation generation;
    Alu alu;
    Bits bits;
  };
  const Case cases[] = {
      {Generation::first, {Op::not_, 1, true, 7, -2}, {0xfe0000000000074a, 0xff}},
      {Generation::second, {Op::not_, 4, true, 7, 2}, {0x02000000000007bd, 0}},
      {Generation::first, {Op::add, 1, false, 0, 0, 0x284}, {0x0100000000000009, 0xaULL << 60}},
  };
  for (const Case& c : cases) {
    Bits bits{};
    Alu decoded;
    EXPECT_STREQ(encode_alu(c.generation, c.alu, bits), nullptr);
    EXPECT_EQ(bits, c.bits);
    EXPECT_STREQ(decode_alu(c.generation, c.bits, decoded), nullptr);
    EXPECT_TRUE(decoded == c.alu);
  }
}

TEST(Isaspec, FailuresNameTheField) {
  Bits bits{};
  Alu alu;
  EXPECT_STREQ(encode_alu(Generation::first, {Op::rotate, 1}, bits), "op");
  EXPECT_STREQ(encode_alu(Generation::first, {Op::add, 0}, bits), "count");
  EXPECT_STREQ(encode_alu(Generation::first, {Op::add, 1, true, 0, 32768}, bits), "imm");
  EXPECT_STREQ(encode_alu(Generation::first, {Op::add, 1, false, 0, 0, 2}, bits), "address");
  EXPECT_STREQ(decode_alu(Generation::first, {0xb, 0}, alu), "op");
  EXPECT_STREQ(decode_alu(Generation::first, {0x1, 0}, alu), "class");
  EXPECT_STREQ(decode_alu(Generation::first, {0x9, 1}, alu), "reserved bits");
}

TEST(Isaspec, CompactionNeedsATableEntry) {
  uint64_t compact = 0;
  Bits bits{};
  EXPECT_STREQ(compact_alu(Generation::first, {0x072a, 0}, compact), nullptr);
  EXPECT_EQ(compact, 0x800000000000000f);
  EXPECT_STREQ(expand_alu(Generation::first, compact, bits), nullptr);
  EXPECT_EQ(bits, (Bits{0x072a, 0}));
  EXPECT_STREQ(compact_alu(Generation::first, {0x072b, 0}, compact), "controls");
  EXPECT_STRNE(compact_alu(Generation::first, {0x072a, 1}, compact), nullptr);
}

TEST(Isaspec, TablesDescribeValuesAndFields) {
  EXPECT_EQ(op_info(Op::not_).name, "not");
  EXPECT_EQ(op_info(Op::not_).sources, 1);
  EXPECT_EQ(op_from_code(Generation::second, 5), Op::not_);
  EXPECT_EQ(op_code(Generation::first, Op::rotate), std::nullopt);
  EXPECT_EQ(isaspec::describe_fields(alu_fields(Generation::first), {0x0709, 0}),
            "op=0x1 class=0x1 src0=0x7");
}

}  // namespace
}  // namespace caprock::toy
