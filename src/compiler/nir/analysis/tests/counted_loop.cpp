#include "compiler/nir/analysis/tests/counted_loop.h"

#include <utility>

#include "compiler/nir/builder.h"

namespace caprock::nir::test {

CountedLoop::CountedLoop(const LoopShape& shape) {
  Builder b(*shader_.add_function("main"));
  const unsigned sized_step = op_info(shape.op).input_types[1].bit_size;
  start_ = b.imm_int(0, shape.bits)->as<LoadConst>();
  limit_ = b.imm_int(0, shape.bits)->as<LoadConst>();
  step_ = b.imm_int(0, sized_step ? sized_step : shape.bits)->as<LoadConst>();

  Loop* loop = b.push_loop();
  Phi* counter = b.phi(*loop->header(), 1, shape.bits);
  Def* next = shape.step_first ? b.alu(shape.op, {counter, step_}) : nullptr;
  Def* tested = shape.step_first ? next : counter;
  Def* condition = shape.limit_first ? b.alu(shape.compare, {limit_, tested})
                                     : b.alu(shape.compare, {tested, limit_});
  b.push_if(shape.negated ? b.inot(condition) : condition);
  if (shape.break_in_else) b.push_else();
  b.jump(JumpKind::break_);
  b.pop_if();
  if (!next) next = b.alu(shape.op, {counter, step_});
  counter->add_src(b.arena(), loop->block_before(), start_);
  counter->add_src(b.arena(), loop->body.last_block(), next);
  b.pop_loop();
}

LoopInfo CountedLoop::analyze(const LoopConstants& constants) {
  start_->value[0] = constants.start;
  limit_->value[0] = constants.limit;
  step_->value[0] = constants.step;
  return std::move(analyze_loops(*shader_.entry)[0]);
}

}  // namespace caprock::nir::test
