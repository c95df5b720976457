#include "compiler/nir/opt/loop_unroll_policy.h"

#include <algorithm>

#include <fmt/core.h>

namespace caprock::nir {
namespace {

using Action = UnrollPlan::Action;
using Why = UnrollPlan::Why;

// Each exit that stays in a copy nests all later copies one if deeper.
constexpr uint64_t kMaxNestedExits = 256;
constexpr uint32_t kMaxFunctionInstrs = 1 << 21;

struct Limits {
  Why why;
  uint64_t trips;
  uint64_t cost;
};

Limits limits_for(const LoopInfo& info, const CompilerOptions& options) {
  const uint64_t trips = options.max_unroll_iterations;
  const uint64_t cost = options.max_unroll_cost;
  if (info.loop->control == LoopControl::unroll) {
    // Beside a loop that stays, the branch that unrolling saves is worth little code.
    const bool gains_little =
        info.has_nested_loop && !info.counts_nested_loop && !info.force_unroll;
    return {Why::asked, 32 * trips, gains_little ? cost : options.max_asked_unroll_cost};
  }
  if (info.force_unroll) return {Why::forced, 2 * trips, 8 * cost};
  // A bound or a guess may be far above the real count, and each copy keeps its exit.
  return {Why::cheap, trips, info.exact_trip_count_known ? cost : cost / 4};
}

uint64_t exits_in_copies(const LoopInfo& info, uint64_t trips) {
  uint64_t exits = 0;
  for (const LoopTerminator& exit : info.terminators)
    exits += trips + 1 - (exit.branch ? std::min(exit.earliest.value_or(trips), trips) : 0);
  return exits;
}

}  // namespace

UnrollPlan plan_unrolling(const LoopInfo& info, const CompilerOptions& options) {
  const uint64_t trips = info.max_trip_count.value_or(info.guessed_trip_count.value_or(0));
  const auto keep = [trips](Why why, uint64_t limit = 0) {
    return UnrollPlan{Action::keep, why, trips, limit};
  };
  const bool runs_once = info.max_trip_count == 0U;
  if (info.loop->control == LoopControl::dont_unroll && !runs_once) return keep(Why::dont_unroll);
  if (info.loop->partially_unrolled && !runs_once) return keep(Why::already_peeled);
  if (!info.max_trip_count && !info.guessed_trip_count) return keep(Why::no_bound);
  if (info.complex_loop) return keep(Why::complex);

  const Limits limits = limits_for(info, options);
  if (trips > limits.trips) return keep(Why::too_many_trips, limits.trips);
  if (exits_in_copies(info, trips) > kMaxNestedExits)
    return keep(Why::too_many_exits, kMaxNestedExits);
  if (runs_once) return {Action::dissolve, Why::runs_once};
  if (trips * info.instr_cost > limits.cost && trips > 1) return keep(Why::too_costly, limits.cost);
  // Copies of a loop that stays gain nothing, unless they give it its count.
  if (info.has_nested_loop && limits.why == Why::cheap && trips > 1 &&
      !(info.counts_nested_loop && info.max_trip_count))
    return keep(Why::nested);
  if (info.loop->function->num_defs > kMaxFunctionInstrs) return keep(Why::shader_too_large);
  return {info.max_trip_count ? Action::complete : Action::partial, limits.why, trips};
}

std::string_view action_name(Action action) {
  constexpr std::string_view kNames[] = {"keep", "remove", "unroll", "partial"};
  return kNames[static_cast<int>(action)];
}

std::string explain(const UnrollPlan& plan, const LoopInfo& info) {
  const uint64_t cost = plan.trips * info.instr_cost;
  switch (plan.why) {
    case Why::runs_once: return "it never repeats";
    case Why::cheap: return fmt::format("{} copies take only {} instructions", plan.trips, cost);
    case Why::forced: return "constant indices keep an array in registers";
    case Why::asked: return "the shader asks for it (Unroll)";
    case Why::dont_unroll: return "the shader asks for it (DontUnroll)";
    case Why::no_bound: return std::string(describe(info.reason));
    case Why::already_peeled: return "it runs what is left after the guessed trips";
    case Why::complex: return "it has a continue, a return or unreachable code";
    case Why::nested: return "a loop inside it stays";
    case Why::too_many_trips:
      return fmt::format("{} trips are above the limit of {}", plan.trips, plan.limit);
    case Why::too_costly:
      return fmt::format("{} copies would take {} instructions, above the limit of {}", plan.trips,
                         cost, plan.limit);
    case Why::too_many_exits:
      return fmt::format("its copies would have more than {} exits", plan.limit);
    case Why::shader_too_large: return "the shader has grown too large";
  }
  return "";
}

}  // namespace caprock::nir
