#include "compiler/nir/lower/float_atomics.h"

#include <vector>

#include "compiler/nir/analysis/divergence.h"
#include "compiler/nir/builder.h"
#include "compiler/nir/lower/each_instr.h"

namespace caprock::nir {
namespace {

using enum IntrinsicOp;

bool needs_loop(const Intrinsic& atomic) {
  if (!atomic.has(Index::atomic_op) || atomic.bit_size != 32) return false;
  return atomic.atomic_op() > AtomicOp::fadd ||
         (atomic.atomic_op() == AtomicOp::fadd && atomic.op == shared_atomic);
}

IntrinsicOp swap_for(IntrinsicOp op) {
  switch (op) {
    case ssbo_atomic: return ssbo_atomic_swap;
    case global_atomic: return global_atomic_swap;
    case shared_atomic: return shared_atomic_swap;
    default: return image_atomic_swap;
  }
}

// The first trip guesses zero, and a wrong guess reads the value.
void lower(Intrinsic& atomic) {
  Builder b(atomic);
  Def* zero = b.imm_int(0);
  Loop* loop = b.push_loop();
  Phi* guess = b.phi(*loop->header(), 1, 32);
  const AtomicOp kind = atomic.atomic_op();
  const Op op = kind == AtomicOp::fadd ? Op::fadd : kind == AtomicOp::fmin ? Op::fmin : Op::fmax;
  InlineVector<Def*, kMaxIntrinsicSrcs> srcs;
  for (const Src& src : atomic.srcs()) srcs.push_back(src.def);
  srcs.push_back(b.alu(op, {guess, srcs.back()}));
  srcs[srcs.size() - 2] = guess;
  Intrinsic* found = b.intrinsic(swap_for(atomic.op), srcs, 1, 32);
  found->const_index = atomic.const_index;
  found->set_atomic_op(AtomicOp::cmpxchg);
  b.break_if(b.ieq(found, guess));
  guess->add_src(b.arena(), loop->block_before(), zero);
  guess->add_src(b.arena(), loop->body.last_block(), found);
  b.pop_loop(loop);
  atomic.replace_with(found);
}

}  // namespace

bool lower_float_atomics(Shader& shader) {
  const std::vector<Intrinsic*> atomics = collect_each<Intrinsic>(shader, needs_loop);
  if (atomics.empty()) return false;
  for (auto atomic = atomics.rbegin(); atomic != atomics.rend(); ++atomic) lower(**atomic);
  analyze_divergence(*shader.entry);
  return true;
}

}  // namespace caprock::nir
