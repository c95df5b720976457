#include <random>

#include <gmock/gmock.h>

#include "intel/isa/tests/sample_program.h"
#include "intel/sim/tests/harness.h"

namespace caprock::intel::test {
namespace {

using enum Opcode;
using sim::FaultKind;
using testing::HasSubstr;

Inst is_below(Operand a, Operand b) { return alu(cmp, 8, null_reg(), a, b).cond(CondMod::l); }
Inst increase(unsigned nr, uint32_t step) { return alu(add, 8, ud(nr), ud(nr), imm_ud(step)); }
const Inst kClear = move(8, ud(20), imm_ud(0));

TEST(Flow, ChannelsPartAndMeetAgain) {
  const std::pair<Insts, Words> cases[] = {
      {{is_below(ud(2), imm_ud(3)), jump(if_, 4, 5).when(), move(8, ud(20), imm_ud(1)),
        jump(else_, 5, 5), move(8, ud(20), imm_ud(2)), jump(endif, 6)},
       {1, 1, 1, 2, 2, 2, 2, 2}},
      // Each lane counts to its number; from 3 on, each step adds 10 to a sum.
      {{kClear, move(8, ud(21), imm_ud(0)), is_below(ud(21), ud(2)), jump(break_, 8, 8).unless(),
        increase(21, 1), is_below(ud(21), imm_ud(3)), jump(cont, 8, 8).when(), increase(20, 10),
        jump(while_, 2)},
       {0, 0, 0, 10, 20, 30, 40, 50}},
      {{kClear, is_below(ud(2), imm_ud(2)), jump(halt, 4, 4).when(), increase(20, 1),
        increase(20, 4)},
       {4, 4, 5, 5, 5, 5, 5, 5}},
      {{kClear, increase(20, 3), is_below(ud(20), ud(2)), jump(goto_, 4, 1).when(), jump(join, 5)},
       {3, 3, 3, 3, 6, 6, 6, 9}},
      // A block that no channel enters is skipped, with its unmasked instructions.
      {{kClear, is_below(ud(2), imm_ud(0)), jump(if_, 4, 4).when(),
        move(8, ud(20), imm_ud(1)).unmasked(), jump(endif, 5)},
       {}},
      {{is_below(ud(2), imm_ud(4)), kClear, jump(if_, 4, 4).unless(),
        move(8, ud(20), arf(Arf::channel_enable, 0, Type::ud).scalar()), jump(endif, 5)},
       {0, 0, 0, 0, 0xf0, 0xf0, 0xf0, 0xf0}},
  };
  for (const char* name : {"skl", "tgl", "dg2"}) {
    for (const auto& [body, result] : cases) EXPECT_EQ(Harness(name).run(body), result) << name;
  }
}

TEST(Faults, AJumpThatLosesChannels) {
  const Insts body = {kClear, is_below(ud(2), imm_ud(3)), jump(if_, 4, 4).when(), jump(jmpi, 5),
                      jump(endif, 5)};
  EXPECT_THAT(Harness().fault_of(FaultKind::bad_instruction, body),
              HasSubstr("channels 0xf8 wait"));
}

TEST(Faults, AnEndlessLoopMeetsTheStepLimit) {
  EXPECT_THAT(Harness().fault_of(FaultKind::step_limit, {kClear, jump(while_, 0)}),
              HasSubstr("after 10000 steps"));
}

TEST(Faults, AnOperandOutsideTheRegisters) {
  EXPECT_THAT(Harness().fault_of(FaultKind::bad_instruction, {move(8, ud(20), ud(200))}),
              HasSubstr("outside its register file"));
}

TEST(Faults, AMissingWaitNamesBothInstructions) {
  Harness harness;
  harness.adds_waits = false;
  const Inst fetch = load(harness.target, 0, ud(10), ud(3)).token(2);
  Build copy = move(8, ud(20), ud(10));
  EXPECT_THAT(harness.fault_of(FaultKind::hazard, {fetch, copy}),
              testing::ContainsRegex(
                  "at 0x00.. .mov .* reads r10, which the instruction at 0x00.. .*2.dst"));
  EXPECT_EQ(harness.fault_of(FaultKind::hazard, {fetch, copy.token(2, SbidMode::dst)}), "no fault");

  // Which register an indirect source reads is known only when it runs.
  const auto through_a0 = [](uint16_t address) {
    return Insts{move(1, arf(Arf::address, 0, Type::uw), imm(Type::uw, address)).unmasked(),
                 move(8, ud(10), imm_ud(1)), move(8, ud(20), indirect(Type::ud, 0, 0))};
  };
  EXPECT_THAT(harness.fault_of(FaultKind::hazard, through_a0(320)), HasSubstr("needs {@1}"));
  EXPECT_EQ(harness.fault_of(FaultKind::hazard, through_a0(64)), "no fault");
}

TEST(Faults, PoisonCountsOnlyWhereItReachesAResult) {
  const Inst first_four = is_below(ud(2), imm_ud(4));
  const Inst low_byte = move(8, strided(grf(40, Type::ub), 4), ud(2));
  const std::pair<Insts, const char*> cases[] = {
      {{alu(add, 8, ud(20), ud(2), ud(40))}, "the stored value in r20.0"},
      {{first_four, move(8, ud(20), ud(2)).when()}, "the stored value in r20.4"},
      {{kClear, move(8, ud(3), ud(40))}, "the address"},
      {{kClear, is_below(ud(2), ud(40)), jump(if_, 3, 3).when(), jump(endif, 4)},
       "channel 0 branches"},
      {{kClear, move(8, ud(20), ud(2)).when()}, "the stored value"},
      {{low_byte, move(8, ud(20), ud(40))}, "the stored value"},
      {{low_byte, alu(and_, 8, ud(20), ud(40), imm_ud(0xff))}, "no fault"},
      {{alu(add, 8, ud(21), ud(2), ud(40)), kClear}, "no fault"},
      {{first_four, move(8, ud(21), ud(2)).when(), alu(sel, 8, ud(20), ud(21), ud(3)).when()},
       "no fault"},
  };
  for (const auto& [body, message] : cases) {
    EXPECT_THAT(Harness().fault_of(FaultKind::poison, body), HasSubstr(message));
    Harness lenient;
    lenient.settings.strict = false;
    EXPECT_EQ(lenient.fault_of(FaultKind::poison, body), "no fault");
  }
}

// Whatever the bytes say, a run ends, or throws an Error.
TEST(Faults, DamagedCodeNeverCrashesTheHost) {
  std::mt19937 random(1);
  for (const char* name : {"skl", "tgl", "dg2", "lnl"}) {
    Harness harness(name);
    harness.settings = {.strict = false, .step_limit = 300};
    harness.program.scratch_bytes = harness.program.shared_bytes = 64;
    const Insts sample = sample_program(harness.target);
    int ended = 0;
    for (int round = 0; round < 3000; ++round) {
      Inst inst = sample[random() % sample.size()];
      inst.jip = inst.uip = 1;
      std::vector<uint8_t>& code = harness.program.code;
      code = assemble(harness.target, Insts{inst, end_thread(harness.target)}, Compaction::never);
      for (int flips = 0; flips < 3; ++flips) code[random() % 16] ^= 1 << random() % 8;
      harness.settings.strict = round % 2 != 0;
      try {
        make_executor(harness.target, harness.program)
            ->run_compute({}, harness.resources, harness.settings);
        ++ended;
      } catch (const Error& error) {
        EXPECT_NE(error.message, "");
      }
    }
    EXPECT_GT(ended, 300);
  }
}

TEST(Observing, TraceAndProfile) {
  Harness harness("skl");
  std::vector<std::string> lines;
  harness.settings.trace_lane = 6;
  harness.settings.trace = [&lines](std::string_view line) { lines.emplace_back(line); };
  harness.run({move(8, f(20), ud(2)), is_below(ud(2), imm_ud(3)), move(8, ud(20), ud(3)).when()});
  EXPECT_THAT(lines.at(5), HasSubstr("-> r20.6=0x40c00000 (6)"));
  EXPECT_THAT(lines.at(6), HasSubstr("-> f0.0=0"));
  EXPECT_THAT(lines.at(7), HasSubstr("sends"));
  EXPECT_EQ(harness.profile.instructions, 10);
  EXPECT_EQ(harness.profile.lane_instructions, 9 * 8 + 3);
  EXPECT_EQ(harness.profile.stores, 8);
}

}  // namespace
}  // namespace caprock::intel::test
