#include "compiler/nir/analysis/loop_analysis.h"

#include <algorithm>
#include <utility>

#include "compiler/nir/analysis/loop/conditions.h"
#include "compiler/nir/analysis/loop/counter_uses.h"

namespace caprock::nir {
namespace {

using namespace loops;

// What one walk of the function finds in a loop, beside what goes straight into its LoopInfo.
struct Jumps {
  std::vector<const Block*> continues;  // In source order.
  std::vector<const Block*> returns;    // And halts.
  bool may_end_unseen = false;          // By a discard, in a callee or in a nested loop.
};

unsigned cost_of(const Instr& instr) {
  if (const Alu* alu = instr.as<Alu>())
    return alu->op == Op::mov || is_vec(alu->op) ? 0 : alu->num_components;
  return instr.kind == InstrKind::intrinsic || instr.kind == InstrKind::tex ||
         instr.kind == InstrKind::call;
}

bool may_end_invocation(const Instr& instr) {
  const Intrinsic* intrinsic = instr.as<Intrinsic>();
  if (!intrinsic) return instr.kind == InstrKind::call;
  return intrinsic->op == IntrinsicOp::terminate || intrinsic->op == IntrinsicOp::terminate_if;
}

LoopTerminator terminator_at(Block& block, const Loop& loop) {
  If* guard = block.parent->as<If>();
  const uint32_t line = guard ? guard->condition.def->parent().line : 0;
  return {.break_block = &block,
          .branch = guard && guard->parent == &loop && !block.next ? guard : nullptr,
          .line = line ? line : block.jump()->line};
}

void survey_block(Block& block, LoopInfo& info, Jumps& jumps) {
  for (const Instr& instr : block.instrs) {
    info.instr_cost += cost_of(instr);
    if (may_end_invocation(instr)) jumps.may_end_unseen = true;
  }
  if (!block.is_reachable()) {
    info.complex_loop = true;
    return;
  }
  const Jump* jump = block.jump();
  if (!jump) return;
  if (jump->jump == JumpKind::break_)
    return info.terminators.push_back(terminator_at(block, *info.loop));
  (jump->jump == JumpKind::continue_ ? jumps.continues : jumps.returns).push_back(&block);
  info.complex_loop = true;
}

void time_terminator(LoopTerminator& terminator, const Jumps& jumps, const LoopValues& values,
                     BoundsAnalysis& bounds) {
  constexpr size_t kMaxContinues = 8;
  Conditions conditions(values, bounds);
  EventPtr taken = conditions.path_to(*terminator.break_block, false);
  Conditions skips(values, bounds);
  for (size_t i = 0; i < std::min(jumps.continues.size(), kMaxContinues + 1); ++i) {
    if (jumps.continues[i]->index > terminator.break_block->index) break;
    taken = all_of(std::move(taken),
                   i < kMaxContinues ? skips.path_to(*jumps.continues[i], true) : unknown_event());
    conditions.note(CountReason::complex_exit);
  }
  terminator.earliest = taken->first(Certainty::possible, 0);
  terminator.latest = taken->deadline();
  if (terminator.earliest != terminator.latest)
    terminator.reason = std::max(conditions.reason(), CountReason::too_long);
}

void count_trips(LoopInfo& info, const Jumps& jumps, const LoopValues& values,
                 BoundsAnalysis& bounds) {
  When earliest = jumps.may_end_unseen ? When(0) : std::nullopt;
  for (const Block* block : jumps.returns)
    earliest = earlier(
        earliest, Conditions(values, bounds).path_to(*block, false)->first(Certainty::possible, 0));
  CountReason reason = earliest ? CountReason::no_counter : CountReason::none;

  for (uint32_t i = 0; i < info.terminators.size(); ++i) {
    LoopTerminator& terminator = info.terminators[i];
    time_terminator(terminator, jumps, values, bounds);
    earliest = earlier(earliest, terminator.earliest);
    reason = std::max(reason, terminator.reason);
    if (earlier(info.max_trip_count, terminator.latest) != info.max_trip_count) {
      info.max_trip_count = terminator.latest;
      info.limiting = i;
    }
  }
  // Without a back edge there are no trips, however the loop is left.
  const ArenaVector<Block*>& entries = info.loop->header()->predecessors;
  const bool repeats = std::any_of(entries.begin(), entries.end(), [&](const Block* pred) {
    return values.contains(*pred) && pred->is_reachable();
  });
  if (!repeats && !info.terminators.empty() && info.max_trip_count != 0U) {
    info.limiting = info.terminators.size() - 1;
    earliest = info.max_trip_count = info.terminators.back().latest = 0;
  }

  info.infinite = !earliest;
  info.exact_trip_count_known = info.max_trip_count && info.max_trip_count == earliest;
  if (const LoopTerminator* limiting = info.limiting_terminator())
    reason = limiting->reason == CountReason::none ? CountReason::other_exit : limiting->reason;
  info.reason = info.infinite                 ? CountReason::endless
                : info.exact_trip_count_known ? CountReason::none
                                              : reason;
}

void guess_trips(LoopInfo& info) {
  if (info.max_trip_count || info.infinite) return;
  for (const IndexedAccess& access : info.indexed_accesses) {
    info.guessed_trip_count =
        std::min(info.guessed_trip_count.value_or(UINT32_MAX), access.iterations_in_bounds);
  }
}

void analyze_loop(LoopInfo& info, const Jumps& jumps, BoundsAnalysis& bounds) {
  const LoopValues values(*info.loop);
  for (Phi& phi : info.loop->header()->phis())
    for (uint8_t comp = 0; comp < phi.num_components; ++comp)
      if (const auto counter = values.induction_variable({&phi, comp}))
        info.induction_vars.push_back(*counter);
  count_trips(info, jumps, values, bounds);
  find_counter_uses(values, info);
  guess_trips(info);
}

}  // namespace

std::string_view describe(CountReason reason) {
  switch (reason) {
    case CountReason::none: return "";
    case CountReason::too_long:
      return "the counter has no closed form, and the loop does not end within 1024 trips";
    case CountReason::no_counter: return "the exit depends on data, not on a counter";
    case CountReason::complex_exit: return "a continue or a tangled condition may skip the exit";
    case CountReason::limit_unknown: return "the limit is not a constant";
    case CountReason::start_unknown: return "the counter's start is not a constant";
    case CountReason::limit_varies: return "the limit may change inside the loop";
    case CountReason::step_unknown: return "the counter's step is not a constant";
    case CountReason::other_exit: return "another exit may leave the loop earlier";
    case CountReason::endless: return "no exit is ever taken";
  }
  return "";
}

std::vector<LoopInfo> analyze_loops(Function& function) {
  std::vector<LoopInfo> infos;
  std::vector<Jumps> jumps;
  function.require(Metadata::cfg);
  int32_t current = -1;
  for (Block& block : function.blocks()) {
    if (block.prev && block.prev->cf_kind == CfKind::loop) current = infos[current].parent;
    if (current >= 0) survey_block(block, infos[current], jumps[current]);
    if (Loop* loop = block.next ? block.next->as<Loop>() : nullptr) {
      function.require(Metadata::dominance);
      infos.push_back({.loop = loop, .parent = current});
      jumps.emplace_back();
      current = static_cast<int32_t>(infos.size()) - 1;
    }
  }

  BoundsAnalysis bounds(function);
  for (size_t i = infos.size(); i-- > 0;) {
    LoopInfo& info = infos[i];
    analyze_loop(info, jumps[i], bounds);
    if (info.parent < 0) continue;
    LoopInfo& outer = infos[info.parent];
    outer.instr_cost += info.instr_cost;
    outer.has_nested_loop = true;
    outer.complex_loop |= info.complex_loop;
    jumps[info.parent].may_end_unseen |=
        jumps[i].may_end_unseen || !jumps[i].returns.empty() || info.infinite;
  }
  return infos;
}

}  // namespace caprock::nir
