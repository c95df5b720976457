// Text in, text out.
#include "intel/compiler/passes.h"

#include <string>

#include <gtest/gtest.h>

#include "intel/compiler/ir/text.h"
#include "intel/compiler/select/push_ranges.h"
#include "util/diagnostic.h"

namespace caprock::brw {
namespace {

std::unique_ptr<Shader> shader_of(std::string_view body, std::string_view device = "tgl") {
  return parse(
      fmt::format(
          "shader fragment simd8 AFTER_NIR\nvgrf v0 64 at g0\nvgrf v1 32\nvgrf v2 32\nvgrf v3 128\n"
          "vgrf v4 128\n{}",
          body),
      *intel::find_device(device));
}

std::string after(bool (*pass)(Shader&), std::string_view body, std::string_view device = "tgl") {
  const auto shader = shader_of(body, device);
  const bool progress = pass(*shader);
  std::string text;
  for (const Inst* inst : shader->insts) text += print(*inst) + "\n";
  EXPECT_EQ(progress, text != body);
  return text;
}

void expect_unchanged(bool (*pass)(Shader&), std::string_view body,
                      std::string_view device = "tgl") {
  EXPECT_EQ(after(pass, body, device), body);
}

TEST(Text, ParsesBackToItself) {
  const std::string text =
      print(*shader_of("(-f1.0.all4h) halt(8)\n"
                       "mad.sat.ge(8|8) v1:f, -|v3+32|:f, v0+4<0>:f!, v2<4;4,0>:f {f0.1}\n"
                       "add(8) g7+4<2>:uw=v3+36, acc0:d, -5:d {NoMask, AccWr}\n"
                       "mov(1) f1+2:uw, 0x7fc00001:f\n"
                       "math.pow(8) v1:f, cr0:f, -1.25e-07:f\n"
                       "send.ugm(8) v4:ud, 0x2000000:ud, addr3+8<0>:ud, v1:ud, _ {EOT, effects, "
                       "scratch, payload0=32, writes=96, slot=64}\n"
                       "halt_target(8)\n"));
  EXPECT_EQ(print(*parse(text, *intel::find_device("skl"))), text);
  EXPECT_NE(text.find("-|v3+32|:f, v0+4<0>:f!, v2<4;4,0>:f {f0.1}"), std::string::npos);
}

TEST(Text, ErrorsGiveLineAndColumn) {
  for (const auto& [body, message] :
       {std::pair{"mov(8) v9:f, v1:f", "x:7:8: error: v9 is not declared"},
        {"add(8) v1:f, v2:f", "x:7:1: error: add cannot have 1 sources"},
        {"mov(3) v1:f, v2:f", "x:7:5: error: an execution size must be a power of two"}}) {
    try {
      shader_of(body);
      ADD_FAILURE() << body;
    } catch (const Error& error) {
      EXPECT_EQ(error.describe("x"), message);
    }
  }
}

TEST(DeadCode, KeepsTheFlagOfAnUnusedResult) {
  EXPECT_EQ(after(opt_dead_code_eliminate,
                  "mov(8) v1:f, 1:f\nadd(8) v2:f, v1:f, 2:f\ncmp.lt(8) v3:f, v0:f, 0:f {f0.0}\n"),
            "cmp.lt(8) null:f, v0:f, 0:f {f0.0}\n");
}

TEST(Coalesce, ComputesIntoThePayload) {
  EXPECT_EQ(after(opt_register_coalesce,
                  "add(8) v1:f, v0:f, 1:f\nmov(8) v3+32:ud, v1:ud\nmov(8) null:f, v1:f\n"),
            "add(8) v3+32:f, v0:f, 1:f\nmov(8) null:f, v3+32:f\n");
}

TEST(Coalesce, KeepsALoopCopyWhileTheOldValueIsRead) {
  const auto loop = [](std::string_view read) {
    return fmt::format(
        "mov(8) v1:d, 0:d\ndo(8)\nadd(8) v2:d, v1:d, 1:d\ncmp.eq(8) null:d, {}:d, 9:d {{f0.0}}\n"
        "(+f0.0) break(8)\nmov(8) v1:d, v2:d\nwhile(8)\n",
        read);
  };
  expect_unchanged(opt_register_coalesce, loop("v1"));
  EXPECT_EQ(after(opt_register_coalesce, loop("v2")).find("mov(8) v", 1), std::string::npos);
}

TEST(ControlFlow, PredicatesShortBranchesAndLoopEnds) {
  EXPECT_EQ(after(opt_control_flow,
                  "(+f0.1) if(8)\nmov(8) v1:f, 1:f\nelse(8)\nmov(8) v1:f, 2:f\nendif(8)\n"),
            "(+f0.1) mov(8) v1:f, 1:f\n(-f0.1) mov(8) v1:f, 2:f\n");
  EXPECT_EQ(after(opt_control_flow, "do(8)\n(+f0.0) break(8)\nwhile(8)\n"),
            "do(8)\n(-f0.0) while(8)\n");
  expect_unchanged(opt_control_flow, "do(8)\n(+f0.1) continue(8)\n(+f0.0) break(8)\nwhile(8)\n");
  expect_unchanged(opt_control_flow, "(+f0.0) if(8)\ncmp.eq(8) v1:d, v2:d, 0:d {f0.0}\nendif(8)\n");
}

TEST(CombineMoves, OnlyOutsideControlFlow) {
  const std::string moves = "mov(8) v3:ud, 0:ud\nmov(8) v3+32:ud, 0:ud\n";
  EXPECT_EQ(after(opt_combine_moves, moves), "mov(16) v3:ud, 0:ud {NoMask}\n");
  expect_unchanged(opt_combine_moves, "(+f0.0) if(8)\n" + moves + "endif(8)\n");
}

TEST(SimdWidth, SplitsWhatSpansMoreThanTwoRegisters) {
  const std::string wide = "add(32) v3:f, v4:f, v0<0>:f\n";
  EXPECT_EQ(after(lower_simd_width, wide),
            "add(16) v3:f, v4:f, v0<0>:f\nadd(16|16) v3+64:f, v4+64:f, v0<0>:f\n");
  expect_unchanged(lower_simd_width, "mov(16) v3:ud, v4:ud\n");
  EXPECT_EQ(after(lower_simd_width, "mov(16) v3:ud, v4+4:ud\n"),
            "mov(8) v3:ud, v4+4:ud\nmov(8|8) v3+32:ud, v4+36:ud\n");
}

TEST(Multiplication, UsesWordsWhereTheChipMust) {
  const std::string product = "mul(8) v1:d, v1:d, v2:d\n";
  EXPECT_EQ(after(lower_integer_multiplication, product),
            "mul(8) v5:d, v1:d, v2+2<2>:uw\nmul(8) v1:d, v1:d, v2<2>:uw\nadd(8) v1+2<2>:uw, "
            "v1+2<2>:uw, v5<2>:uw\n");
  expect_unchanged(lower_integer_multiplication, product, "skl");
  EXPECT_EQ(after(lower_integer_multiplication, "mul(8) v1:d, v2:d, -2:d\n"),
            "mul(8) v1:d, v2:d, 0xfffe:w\n");
}

TEST(Regioning, FloatSourcesFollowTheDestinationFromGfx125) {
  const std::string shifted = "add(8) v1:f, -v3+4:f, v2:f\n";
  expect_unchanged(lower_regioning, shifted);
  EXPECT_EQ(after(lower_regioning, shifted, "dg2"),
            "mov(8) v5:ud, v3+4:ud\nadd(8) v1:f, -v5:f, v2:f\n");
}

TEST(PushRanges, BridgeSmallGapsAndDropTheLeastRead) {
  const auto ranges = choose_push_ranges({{0, 0}, {0, 2}, {0, 90}, {1, 5}, {1, 5}}, 2, 8);
  ASSERT_EQ(ranges.size(), 2U);
  EXPECT_EQ(std::tuple(ranges[0].buffer, ranges[0].first, ranges[0].end), std::tuple(0U, 0U, 3U));
  EXPECT_EQ(std::tuple(ranges[1].buffer, ranges[1].first, ranges[1].end), std::tuple(1U, 5U, 6U));
}

}  // namespace
}  // namespace caprock::brw
