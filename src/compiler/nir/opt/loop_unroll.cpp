// Every form of unrolling takes two steps. Copies of the body go, with their breaks, into a new
// loop that runs once; then that loop is dissolved into ifs.

#include "compiler/nir/opt/loop_unroll.h"

#include <unordered_map>

#include <fmt/core.h>

#include "compiler/nir/builder.h"
#include "compiler/nir/clone.h"
#include "compiler/nir/control_flow.h"
#include "compiler/nir/opt/dead_cf.h"
#include "compiler/nir/opt/loop_dissolve.h"
#include "compiler/nir/opt/loop_unroll_policy.h"

namespace caprock::nir {
namespace {

using Action = UnrollPlan::Action;

// After the guessed trips, an access that every iteration makes is past the end of its array, and
// so undefined. Without it the array has only constant indices.
void remove_accesses_out_of_bounds(const LoopInfo& info, uint64_t trips_done) {
  for (const IndexedAccess& access : info.indexed_accesses) {
    if (!access.in_registers || access.iterations_in_bounds > trips_done) continue;
    std::vector<Def*> pointers{access.deref};
    for (size_t i = 0; i < pointers.size(); ++i) {
      for (const Src& use : pointers[i]->uses()) {
        Instr* user = use.parent_instr();
        if (user->kind == InstrKind::deref) pointers.push_back(user);
        const Intrinsic* intrinsic = user->as<Intrinsic>();
        if (!intrinsic || user->block->parent != info.loop || &use != user->src) continue;
        if (intrinsic->op == IntrinsicOp::load_deref)
          user->replace_with(Builder(*user).undef(user->num_components, user->bit_size));
        else if (intrinsic->op == IntrinsicOp::store_deref)
          user->remove();
      }
    }
  }
}

class Unroller {
 public:
  Unroller(const LoopInfo& info, Cloner& cloner)
      : info_(info), loop_(*info.loop), cloner_(cloner), b_(Cursor::before_node(loop_)) {
    for (Phi& phi : loop_.header()->phis()) {
      carried_.push_back({&phi, phi.src_from(loop_.body.last_block())->def,
                          phi.src_from(loop_.block_before())->def});
    }
    b_.line = loop_.line;
    wrapper_ = b_.push_loop();
    for (Phi& phi : loop_.block_after()->phis())
      results_.push_back(
          {&phi, b_.phi(*wrapper_->block_after(), phi.num_components, phi.bit_size)});
  }

  void unroll_completely(uint64_t trips) {
    for (uint64_t iteration = 0; iteration < trips; ++iteration) copy_body(iteration, nullptr);
    const LoopTerminator& limiting = *info_.limiting_terminator();
    copy_body(trips, limiting.branch ? &limiting : nullptr);
    // The analysis has shown that no path gets here.
    if (!limiting.branch) {
      end_wrapper([this](const Phi& phi) { return b_.undef(phi.num_components, phi.bit_size); });
    }
    for (const Result& result : results_) result.of_loop->replace_with(result.of_wrapper);
    remove_node(loop_);
    dissolve_loop(*wrapper_);
  }

  void peel(uint64_t trips) {
    for (uint64_t iteration = 0; iteration < trips; ++iteration) copy_body(iteration, nullptr);
    for (const Carried& value : carried_) value.phi->src_from(loop_.block_before())->set(value.now);
    for (const Result& result : results_) result.of_loop->replace_uses(result.of_wrapper);
    loop_.partially_unrolled = true;
    remove_accesses_out_of_bounds(info_, trips);
    insert_list(wrapper_end(), extract_list(Cursor::before_node(loop_), Cursor::after_node(loop_)));
    end_wrapper([](Phi& phi) { return &phi; });
    dissolve_loop(*wrapper_);
  }

 private:
  struct Carried {
    Phi* phi;
    Def* update;
    Def* now;  // Its value in the next copy.
  };
  struct Result {
    Phi* of_loop;
    Phi* of_wrapper;
  };

  Cursor wrapper_end() const { return Cursor::end_of(*wrapper_->body.last_block()); }

  // Exits that cannot be taken yet are left out. At `last`, the copy ends.
  void copy_body(uint64_t iteration, const LoopTerminator* last) {
    for (const Carried& value : carried_) cloner_.map(value.phi, value.now);
    insert_list(wrapper_end(), cloner_.clone_list(loop_.body));
    for (Carried& value : carried_) value.now = cloner_.lookup(value.update);
    for (const Result& result : results_)
      for (const Src& src : result.of_loop->srcs())
        result.of_wrapper->add_src(b_.arena(), cloner_.lookup(src.pred), cloner_.lookup(src.def));

    for (const LoopTerminator& exit : info_.terminators) {
      const bool is_taken = &exit == last;
      if (!is_taken && (!exit.branch || iteration >= exit.earliest.value_or(UINT64_MAX))) continue;
      const Block& copy = *cloner_.lookup(exit.break_block);
      replace_with_branch(*copy.parent->as<If>(), is_taken != copy.in_else);
      if (is_taken) break;
    }
    cloner_.reset();
  }

  template <class ValueOf>
  void end_wrapper(ValueOf value_of) {
    b_.cursor = wrapper_end();
    for (const Result& result : results_)
      result.of_wrapper->add_src(b_.arena(), b_.cursor.block(), value_of(*result.of_loop));
    b_.jump(JumpKind::break_);
  }

  const LoopInfo& info_;
  Loop& loop_;
  Cloner& cloner_;
  Builder b_;
  Loop* wrapper_;
  std::vector<Carried> carried_;
  std::vector<Result> results_;
};

void carry_out(const UnrollPlan& plan, const LoopInfo& info, Cloner& cloner) {
  Loop& loop = *info.loop;
  close_loop(loop, cloner);
  if (loop.body.last_block()->jump()) {
    dissolve_loop(loop);
  } else if (plan.action == Action::partial) {
    Unroller(info, cloner).peel(plan.trips);
  } else {
    Unroller(info, cloner).unroll_completely(plan.trips);
  }
}

}  // namespace

bool unroll_loops(Function& function, const CompilerOptions& options,
                  std::vector<LoopDecision>* log) {
  const std::vector<LoopInfo> loops = analyze_loops(function);
  std::vector<bool> changes_inside(loops.size());
  std::vector<UnrollPlan> plans(loops.size());
  for (size_t i = loops.size(); i-- > 0;) {
    if (!changes_inside[i]) plans[i] = plan_unrolling(loops[i], options);
    if (loops[i].parent >= 0 && (changes_inside[i] || plans[i].action != Action::keep))
      changes_inside[loops[i].parent] = true;
  }

  // In source order, each merge of blocks moves only the short second one.
  Cloner cloner(function);
  bool progress = false;
  for (size_t i = 0; i < loops.size(); ++i) {
    if (changes_inside[i]) continue;
    // Again, as the shader's size counts.
    if (plans[i].action != Action::keep) plans[i] = plan_unrolling(loops[i], options);
    if (log)
      log->push_back(
          {loops[i].loop->id, action_name(plans[i].action), explain(plans[i], loops[i])});
    if (plans[i].action == Action::keep) continue;
    carry_out(plans[i], loops[i], cloner);
    progress = true;
  }
  return progress;
}

void remark_on_loops(const Function& function, CompileContext& context) {
  std::unordered_map<uint32_t, const LoopDecision*> kept;
  for (const LoopDecision& decision : context.loop_decisions)
    if (decision.action == action_name(Action::keep)) kept[decision.id] = &decision;
  for (const Block& block : function.blocks()) {
    const Loop* loop = block.next ? block.next->as<Loop>() : nullptr;
    const auto decision = loop ? kept.find(loop->id) : kept.end();
    if (decision == kept.end()) continue;
    const std::string which = loop->line ? "this loop" : fmt::format("loop %{}", loop->id);
    context.remarks.push_back(
        {loop->line, fmt::format("{} in {} is not unrolled: {}", which, function_name_of(*loop),
                                 decision->second->reason)});
    kept.erase(decision);
  }
}

}  // namespace caprock::nir
