// Each rule has IR that breaks it, and a near miss that keeps it.

#ifndef NDEBUG

#include <set>
#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "gallium/drivers/r600/sb/text.h"
#include "gallium/drivers/r600/sb/validate.h"

namespace caprock::r600::sb {
namespace {

// `<broken~kept>` in the text marks where the two differ.
struct Case {
  std::string_view rule;
  std::string_view message;
  std::string_view text;
};

constexpr std::string_view kPrologue = "gprs 8\nstack 2\nscratch 2\ninput %0:R0.x\ninput %1:R0.y\n";

constexpr Case kCases[] = {
    {"sb.ssa", "no definition of %2", R"(
      PRED_SETGT %0, %1
      region #0 {
        if {
          %2:R1.x = ADD %0, %1
          depart #0
        }
        depart #0
      }
      EXPORT <%2~%0>, _, _, _)"},
    {"sb.src-allocated", "operand 0", R"(
      clause {
        group {
          x: %2:__.x = ADD %0, %1
        }
        group {
          y: %3:R1.y = FLOOR <%2~%2:PV.x>
        }
      })"},
    {"sb.src-allocated", "operand 1", "EXPORT %0, <0.5~1.0>, _, _"},
    {"sb.dst-allocated", "%2", "%2<~:R1.x> = ADD %0, %1"},
    {"sb.dst-allocated", "8 registers", "%2:<R8~R7>.x = ADD %0, %1"},
    {"sb.src-written", "expected value %3 in R1.y, which holds nothing yet", R"(
      %2:R1.x = ADD %0, %1
      %3:<R2~R1>.y = MUL %0, %1
      EXPORT %2, %3, _, _)"},
    {"sb.src-value", "operand 1: expected value %2 in R3.y, which holds %3", R"(
      %2:R3.y = ADD %0, %1
      %3:R3.<y~z> = MUL %0, %1
      %4:R1.x = ADD %3, %2)"},
    // A copy is known to be equal.
    {"sb.src-value", "expected value %0 in R0.x, which holds %2", R"(
      %2:R0.x = MOV <-%0~%0>
      %3:R1.x = ADD %0, %2)"},
    {"sb.src-value", "expected value %2 in S0.x, which holds %4", R"(
      %2:S0.x = spill %0
      %4:R1.x = ADD %0, %1
      %5:<S0~S1>.x = spill %4
      %3:R1.y = reload %2)"},
    {"sb.rel-offset", "no index", R"(
      array A0[2]:R2.x initialized
      %2:R1.x = MOV A0[0] @<_~%1>)"},
    {"sb.rel-write", "expected value A0[1] in R3.x, which holds nothing yet", R"(
      array A0[2]:R2.x
      A0[0] = MOV %0 <~@%1>
      %2:R1.x = MOV A0[1])"},
    {"sb.rel-write", "expected value %2 in R3.x, which holds A0[1]", R"(
      array A0[2]:R2.x
      %2:R3.x = ADD %0, %1
      A0[0] = MOV %0 <@%1~>
      %3:R1.x = FLOOR %2)"},
    {"sb.rel-read", "expected value A0[1] in R3.x, which holds %2", R"(
      array A0[2]:R2.x initialized
      %2:<R3~R4>.x = ADD %0, %1
      %3:R1.x = MOV A0[0] @%1)"},
    {"sb.group-alu-only", "only ALU", R"(
      clause {
        group {
          x: %2:R1.x = ADD %0, %1
          y: %3:R1.y = <VFETCH~FLOOR> %0
        }
      })"},
    {"sb.group-parallel", "%2 is a result of this group", R"(
      clause {
        group {
          x: %2:R0.x = MOV %1
          y: %3:R0.y = FLOOR <%2~%0>
        }
      })"},
    {"sb.group-parallel", "%2 is a result of this clause", R"(
      clause {
        %2:R1.x = VFETCH %0
        %3:R1.y = VFETCH <%2~%1>
      })"},
    {"sb.phi-src", "operand 1: expected value %3 in R1.x", R"(
      PRED_SETGT %0, %1
      region #0 {
        if {
          %2:R1.x = ADD %0, %1
          depart #0
        }
        %3:<R2~R1>.x = MUL %0, %1
        depart #0
      }
      %4:R1.x = phi %2, %3)"},
    // Equal phis may share a register.
    {"sb.phi-src", "operand 0: expected value %1 in R1.x", R"(
      PRED_SETGT %0, %1
      region #0 {
        if {
          %2:R1.x = ADD %0, %1
          depart #0
        }
        %3:R1.x = MUL %0, %1
        depart #0
      }
      %4:R1.x = phi %2, %3
      %5:R1.x = phi <%1~%2>, %3
      %6:R2.x = ADD %4, %5)"},
    {"sb.phi-src", "operand 0: expected value %1 in R0.x, which holds %0", R"(
      region #0 {
        %2:R0.x = loop_phi <%1~%0>, %3
        %3:R0.x = FLOOR %2
        repeat #0
      })"},
    {"sb.loop-carried", "operand 1: expected value %3 in R0.x, which holds %4", R"(
      region #0 {
        %2:R0.x = loop_phi %0, %3
        %3:R0.x = FLOOR %2
        %4:R0.<x~z> = FRACT %3
        repeat #0
      })"},
    // Right on the first trip.
    {"sb.loop-carried", "expected value %1 in R0.y, which holds %3 on some trips", R"(
      region #0 {
        %2:R1.x = FLOOR %1
        %3:R0.<y~z> = FRACT %2
        repeat #0
      })"},
    {"sb.merge", "expected value %1 in R0.y, which holds %2 on some paths", R"(
      PRED_SETGT %0, %1
      region #0 {
        if {
          %2:R0.<y~x> = ADD %0, %1
          depart #0
        }
        depart #0
      }
      %3:R1.x = FLOOR %1)"},
    {"sb.clause-local", "in T0.x", R"(
      clause {
        group {
          x: %2:<T0~R1>.x = ADD %0, %1
        }
      }
      clause {
        group {
          x: %3:R1.x = FLOOR %2
        }
      })"},
    {"sb.clause-local", "in PV.x", R"(
      clause {
        group {
          x: %2:R2.x = ADD %0, %1
        }
        group {
          y: %3:R1.y = FLOOR %2:PV.x
        }
        group {
          x: %4:R1.x = FRACT %2<:PV.x~>
        }
      })"},
    {"sb.clause-local", "in AR", R"(
      array A0[2]:R2.x initialized
      clause {
        group {
          x: MOVA_INT %1
        }<
      }
      clause {~>
        group {
          x: %2:R1.x = MOV A0[0] @%1
        }
      })"},
    {"sb.group-resources", "needs the transcendental slot", R"(
      clause {
        group {
          <x~t>: %2:R1.x = SIN %0
        }
      })"},
    {"sb.group-resources", "slot x is used twice", R"(
      clause {
        group {
          x: %2:R1.x = FLOOR %0
          <x~t>: %3:R2.x = FRACT %0
        }
      })"},
    {"sb.group-resources", "no read port", R"(
      %2:R1.x = FLOOR %0
      clause {
        group {
          x: %3:R2.x = FRACT %0
          y: %4:R2.y = FRACT %2 bs=<1~2>
        }
      })"},
    {"sb.group-resources", "more than 4 literals", R"(
      clause {
        group {
          x: %2:R1.x = MULADD 2.0, 3.0, 4.0
          y: %3:R1.y = ADD 5.0, <6.0~0.5>
        }
      })"},
    {"sb.group-resources", "two halves of constants", R"(
      clause {
        group {
          x: %2:R1.x = MULADD KC0[0].x, KC0[1].x, KC0[1].<z~y>
        }
      })"},
    {"sb.group-resources", "sets of constant cache lines", R"(
      clause {
        group {
          x: %2:R1.x = ADD KC0[0].x, KC1[0].x
        }
        group {
          x: %3:R1.x = ADD KC2[0].x, KC3[0].x
        }
        group {
          x: %4:R1.x = FLOOR KC0[<32~31>].x
        }
      })"},
    {"sb.stack-depth", "1 loops and 1 ifs", R"(
      stack <1~2>
      region #0 {
        PRED_SETGT %0, %1
        region #1 {
          if {
            depart #0
          }
          depart #1
        }
        repeat #0
      })"},
};

Findings findings_of(std::string_view marked, bool broken) {
  std::string text(kPrologue);
  bool keeps = true;
  for (char c : marked) {
    if (c == '<' || c == '~' || c == '>')
      keeps = c == '>' || (c == '<') == broken;
    else if (keeps)
      text += c;
  }
  return validate(*parse(text, Chip::cypress));
}

TEST(SbRules, EachBreaksAndItsNearMissHolds) {
  std::set<std::string_view> covered = {kRuleWaitAck};  // Of machine code: see test_r600.py.
  for (const Case& test : kCases) {
    SCOPED_TRACE(test.text);
    const Findings broken = findings_of(test.text, true);
    ASSERT_EQ(broken.size(), 1) << (broken.empty() ? "" : broken.back().describe());
    EXPECT_EQ(broken[0].rule, test.rule);
    EXPECT_THAT(broken[0].message, testing::HasSubstr(std::string(test.message)));
    for (const Finding& finding : findings_of(test.text, false))
      ADD_FAILURE() << finding.describe();
    covered.insert(test.rule);
  }
  for (const Rule& rule : rules()) EXPECT_TRUE(covered.contains(rule.id)) << rule.id;
}

TEST(SbRules, FindingsNameTheNodeAndItsLine) {
  const Findings findings = findings_of("%2:R0.x = FLOOR %1\n%3:R1.x = ADD %0, %0", true);
  ASSERT_EQ(findings.size(), 2);
  EXPECT_EQ(findings[1].instruction, "%3:R1.x = ADD %0:R0.x, %0:R0.x");
  EXPECT_EQ(findings[1].line, 7);
  EXPECT_EQ(findings[1].expected, "%0");
  EXPECT_EQ(findings[1].actual, "%2");
}

}  // namespace
}  // namespace caprock::r600::sb

#endif
