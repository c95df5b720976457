// Programs are built as bytecode, since no compiler makes the faulty ones.

#include <memory>
#include <optional>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "gallium/drivers/r600/isa/bytecode.h"
#include "gallium/drivers/r600/isa/launch_state.h"
#include "gallium/drivers/r600/sim/executor.h"

namespace caprock::r600 {
namespace {

using sim::FaultKind;

class R600Faults : public testing::Test {
 protected:
  R600Faults() {
    launch.gpr_count = 4;
    launch.scratch_slots = 1;
    launch.inputs = {{InputKind::local_id, 0, 0, 0}};
    launch.rats = {{}};
    program.workgroup_size = {128, 1, 1};
  }

  void add(const CfInst& inst) { code.cf.push_back({inst}); }

  void add_alu(CfOp clause, AluInst inst, uint32_t literal = 0) {
    code.cf.push_back({{.op = clause}, static_cast<uint32_t>(code.groups.size()), 1});
    AluGroup& group = code.groups.emplace_back();
    inst.last = true;
    group.insts.push_back(inst);
    if (literal) group.literals = {literal, 0};
  }

  // Leaves on the invocations below `count`.
  void add_if_below(uint32_t count) {
    add_alu(CfOp::alu_push_before,
            {.op = AluOp::pred_setgt_uint,
             .src = {{{.sel = sel::kLiteral}, {}}},
             .update_exec_mask = true},
            count);
  }

  void add_store(uint8_t gpr) {
    add({.op = CfOp::mem_rat,
         .type = kWriteIndexed,
         .gpr = gpr,
         .comp_mask = 1,
         .rat_op = RatOp::store_raw});
  }

  std::optional<FaultKind> run() {
    Bytecode ended = code;
    ended.cf.push_back({{.end_of_program = true}});
    lay_out_clauses(ended);
    program.code = encode(ended);
    program.launch = std::make_shared<LaunchState>(launch);
    sim::Resources resources;
    resources.bind({.buffer = {{reinterpret_cast<uint8_t*>(words.data()), 4 * words.size()}}});
    try {
      make_executor(program)->run_compute({}, resources, settings);
    } catch (const sim::Fault& fault) {
      message = fault.message;
      return fault.kind;
    }
    return std::nullopt;
  }

  Bytecode code;
  LaunchState launch;
  Program program;
  sim::RunSettings settings;
  std::vector<uint32_t> words = std::vector<uint32_t>(128);
  std::string message;
};

TEST_F(R600Faults, APushNeedsTheStack) {
  add_if_below(70);
  add_store(0);
  add({.op = CfOp::pop, .pop_count = 1});
  EXPECT_EQ(run(), FaultKind::bad_instruction);
  EXPECT_THAT(message, testing::HasSubstr("stack overflows"));
  launch.stack_entries = 1;
  EXPECT_EQ(run(), std::nullopt);
  EXPECT_EQ(words[69], 69);
  EXPECT_EQ(words[70], 0);
}

TEST_F(R600Faults, AnUnwrittenRegisterMustNotReachAResult) {
  add_alu(CfOp::alu,
          {.op = AluOp::add_int, .src = {{{.sel = 2}, {}}}, .dst_gpr = 1, .write = true});
  EXPECT_EQ(run(), std::nullopt);
  add_store(1);
  EXPECT_EQ(run(), FaultKind::poison);
  EXPECT_THAT(message, testing::HasSubstr("0x0008 (MEM_RAT"));
  settings.strict = false;
  EXPECT_EQ(run(), std::nullopt);
}

TEST_F(R600Faults, AStoreStaysInItsBuffer) {
  add_store(0);
  words.resize(127);
  EXPECT_EQ(run(), FaultKind::out_of_bounds);
  settings.strict = false;
  EXPECT_EQ(run(), std::nullopt);
}

TEST_F(R600Faults, ScratchIsReadOnlyAfterTheWriteIsAcknowledged) {
  add({.op = CfOp::mem_scratch, .type = kWriteAcknowledged, .comp_mask = 1});
  add({.op = CfOp::nop});
  code.cf.push_back({{.op = CfOp::tex}, 0, 1});
  code.fetches.push_back({.op = FetchOp::read_scratch, .dst_gpr = 1});
  add_store(1);
  EXPECT_EQ(run(), FaultKind::hazard);
  code.cf[1].inst.op = CfOp::wait_ack;
  EXPECT_EQ(run(), std::nullopt);
  EXPECT_EQ(words[100], 100);
}

TEST_F(R600Faults, EveryWavefrontMustReachABarrier) {
  launch.stack_entries = 1;
  add_if_below(64);
  add({.op = CfOp::jump, .addr = 3, .pop_count = 1});
  add_alu(CfOp::alu_pop_after, {.op = AluOp::group_barrier});
  EXPECT_EQ(run(), FaultKind::barrier);
  code.groups[0].literals[0] = 65;
  EXPECT_EQ(run(), std::nullopt);
}

TEST_F(R600Faults, AnEndlessLoopMeetsTheStepLimit) {
  launch.stack_entries = 1;
  settings.step_limit = 1000;
  add({.op = CfOp::loop_start_dx10, .addr = 3});
  add({.op = CfOp::nop, .addr = 2});
  add({.op = CfOp::loop_end, .addr = 1});
  EXPECT_EQ(run(), FaultKind::step_limit);
  code.cf[1].inst.op = CfOp::loop_break;
  EXPECT_EQ(run(), std::nullopt);
}

}  // namespace
}  // namespace caprock::r600
