#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "gallium/drivers/r600/sb/finalize.h"
#include "gallium/drivers/r600/sb/pipeline.h"
#include "gallium/drivers/r600/sb/text.h"
#include "util/diagnostic.h"

namespace caprock::r600::sb {
namespace {

using testing::HasSubstr;

constexpr std::string_view kInputs = "input %0:R0.x\ninput %1:R0.y\n";

std::unique_ptr<Shader> after(const std::vector<std::string>& passes, std::string_view body,
                              uint32_t register_limit = 0) {
  std::unique_ptr<Shader> shader = parse(std::string(kInputs).append(body), Chip::cypress);
  CompileContext context;
  context.options.register_limit = register_limit;
  run_named_passes(*shader, passes, context);
  return shader;
}

struct Rewrite {
  std::vector<std::string> passes;
  std::string_view before;
  std::string_view after;
};

TEST(SbPasses, TextInTextOut) {
  const std::vector<std::string> gvn = {"sb_gvn", "sb_dce"};
  const std::vector<std::string> peephole = {"sb_peephole", "sb_gvn", "sb_dce"};
  const Rewrite rewrites[] = {
      {gvn, "%2 = ADD %0, %1\n%3 = ADD %1, %0\n%4 = MOV -%3\n%5 = MUL %2, %4\nEXPORT %5, _, _, _",
       "%2 = ADD %0, %1\n%5 = MUL %2, -%2\nEXPORT %5, _, _, _"},
      {gvn, "%2 = ADD_INT 3, 4\n%3 = MULLO_INT %0, 8\n%4 = XOR_INT %2, %1\nEXPORT %3, %4, _, _",
       "%3 = LSHL_INT %0, 3\n%4 = XOR_INT %1, 7\nEXPORT %3, %4, _, _"},
      // An integer instruction has no modifiers.
      {gvn, "%2 = MOV -%0\n%3 = ADD_INT %1, %2\nEXPORT %3, _, _, _",
       "%2 = MOV -%0\n%3 = ADD_INT %1, %2\nEXPORT %3, _, _, _"},
      {gvn, "%2 = ADD %0, 0\nEXPORT %2, %1, _, _", "EXPORT %0, %1, _, _"},
      {gvn, "safe_math\n%2 = ADD %0, 0\nEXPORT %2, %1, _, _",
       "safe_math\n%2 = ADD %0, 0\nEXPORT %2, %1, _, _"},
      {gvn,
       "PRED_SETGT %0, %1\nregion #0 {\nif {\ndepart #0\n}\ndepart #0\n}\n"
       "%2 = phi %0, %1\n%3 = phi %0, %1\nEXPORT %2, %3, _, _",
       "PRED_SETGT %0, %1\nregion #0 {\nif {\ndepart #0\n}\ndepart #0\n}\n"
       "%2 = phi %0, %1\nEXPORT %2, %2, _, _"},
      {peephole, "%2 = MUL_IEEE %0, %1\n%3 = ADD %1, -%2\n%4 = MOV %3 clamp\nEXPORT %4, _, _, _",
       "%3 = MULADD_IEEE -%0, %1, %1 clamp\nEXPORT %3, _, _, _"},
      {peephole, "%2 = SETGT_DX10 0, %0\n%3 = CNDE_INT %2, %0, %1\nEXPORT %3, _, _, _",
       "%3 = CNDGT -%0, %1, %0\nEXPORT %3, _, _, _"},
      {peephole, "%2 = SETGT_INT %0, %1\nKILLE_INT %2, 0", "KILLGE_INT %1, %0"},
      // With NaN, "not greater" is not "less or equal".
      {peephole, "%2 = SETGT_DX10 %0, %1\nKILLE_INT %2, 0",
       "%2 = SETGT_DX10 %0, %1\nKILLE_INT %2, 0"},
      {{"sb_if_conversion"},
       R"(PRED_SETGT %0, %1
          region #0 {
            if {
              %2 = FLOOR %0
              KILLE_INT 0, 0
              depart #0
            }
            depart #0
          }
          %3 = phi %2, %1)",
       "%4 = SETGT_DX10 %0, %1\n%2 = FLOOR %0\nKILLNE_INT %4, 0\n%3 = CNDE_INT %4, %1, %2"},
      {{"sb_gcm"},
       R"(%2 = FRACT %1
          PRED_SETGT %0, %1
          region #0 {
            if {
              region #1 {
                %3 = FLOOR %2
                LDS_WRITE %3, %0
                repeat #1
              }
              depart #0
            }
            depart #0
          })",
       R"(PRED_SETGT %0, %1
          region #0 {
            if {
              %2 = FRACT %1
              %3 = FLOOR %2
              region #1 {
                LDS_WRITE %3, %0
                repeat #1
              }
              depart #0
            }
            depart #0
          })"},
  };
  for (const Rewrite& rewrite : rewrites)
    EXPECT_EQ(print(*after(rewrite.passes, rewrite.before)), print(*after({}, rewrite.after)));
}

TEST(SbAllocate, ADotProductTakesOneGroup) {
  const auto shader = after({"sb_allocate"}, R"(
    %2 = MUL_IEEE %0, KC0[0].x
    %3 = MULADD_IEEE %1, KC0[0].y, %2
    %4 = MULADD_IEEE %0, KC0[0].z, %3
    %5 = MULADD_IEEE %1, KC0[0].w, %4
    %6 = RECIP_IEEE %0
    EXPORT %5, %6, _, _)");
  const Bytecode code = finalize(*shader);
  ASSERT_EQ(code.groups.size(), 1);
  EXPECT_EQ(code.groups[0].insts[0].op, AluOp::dot4_ieee);
  EXPECT_EQ(code.groups[0].insts[kTransSlot].op, AluOp::recip_ieee);
}

constexpr std::string_view kSwapLoop = R"(
  region #0 {
    %2 = loop_phi %0, %3
    %3 = loop_phi %1, %2
    %4 = LDS_READ_RET %2
    PRED_SETGT_INT %4, %3
    region #1 {
      if {
        depart #0
      }
      depart #1
    }
    repeat #0
  }
  %5, %6, _, _ = SAMPLE_G %2, %3, 0, _, %3, KC0[0].x, _, _, 1.0, 2.0, _, _ @%4 resource=3 resource_index=1
  MEM_RAT.STORE_TYPED %5, %6, %5, 7, %2, _, _, _ type=1 comp_mask=15)";

TEST(SbAllocate, StackDepthIsExact) {
  EXPECT_EQ(after({"sb_allocate"}, kSwapLoop)->stack_entries, 2);
  EXPECT_EQ(after({"sb_allocate"}, "EXPORT %0, _, _, _")->stack_entries, 0);
}

std::string many_live_values() {
  std::string text;
  for (int i = 2; i < 60; ++i) text += fmt::format("%{} = LDS_ADD_RET %0, %1\n", i);
  for (int i = 2; i < 60; ++i)
    text += fmt::format("LDS_WRITE %0, %{}\nEXPORT %{}, _, _, _\n", i, i);
  return text;
}

TEST(SbAllocate, SpillsOnlyUnderTheLimit) {
  EXPECT_EQ(after({"sb_allocate"}, many_live_values())->scratch_slots, 0);
  const auto spilled = after({"sb_allocate"}, many_live_values(), 4);
  EXPECT_GT(spilled->scratch_slots, 0);
  EXPECT_LE(spilled->gpr_count, 4);
}

TEST(SbAllocate, ALaterRoundTellsCopiesFromReadsOfTheLdsQueue) {
  const std::string copy = "%70 = LDS_READ_RET %1\n%71 = MOV -%70\nLDS_WRITE %70, %71\n";
  EXPECT_GT(after({"sb_allocate"}, copy + many_live_values(), 4)->scratch_slots, 0);
}

TEST(SbText, AllocatedTextParsesBackToTheSameCode) {
  for (const std::string& body : {std::string(kSwapLoop), many_live_values()}) {
    const auto shader = after({"sb_allocate"}, body, 5);
    const auto again = parse(print(*shader), Chip::cayman);
    EXPECT_EQ(print(*again), print(*shader));
    EXPECT_EQ(encode(finalize(*again)), encode(finalize(*shader)));
  }
}

TEST(SbText, BadTextNamesItsLine) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"%2 = FROB %0", "no instruction FROB"}, {"%2 = ADD %0", "do not suit"},
      {"%1 = FLOOR %0", "defined twice"},      {"%2 = MOV A0[0]", "not declared"},
      {"%2 = FLOOR %0:R5.x", "is in R0.x"},    {"depart #4", "innermost"},
      {"region #0 { if {", "PRED_SET"},        {"}", "nothing to close"},
  };
  for (const auto& [line, message] : cases) {
    try {
      after({}, line);
      ADD_FAILURE() << line;
    } catch (const Error& error) {
      EXPECT_THAT(error.message, HasSubstr(std::string(message)));
      EXPECT_EQ(error.where.line, 3);
    }
  }
}

}  // namespace
}  // namespace caprock::r600::sb
