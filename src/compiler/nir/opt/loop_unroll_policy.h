#pragma once

#include <cstdint>
#include <string>

#include "compiler/nir/analysis/loop_analysis.h"
#include "compiler/nir/compiler_options.h"

namespace caprock::nir {

struct UnrollPlan {
  enum class Action : uint8_t { keep, dissolve, complete, partial };
  enum class Why : uint8_t {
    runs_once,
    cheap,
    forced,
    asked,
    dont_unroll,
    no_bound,
    already_peeled,
    complex,
    nested,
    too_many_trips,
    too_costly,
    too_many_exits,
    shader_too_large,
  };

  Action action = Action::keep;
  Why why = Why::no_bound;
  uint64_t trips = 0;  // Whole copies of the body.
  uint64_t limit = 0;  // The one that was exceeded.
};

UnrollPlan plan_unrolling(const LoopInfo& info, const CompilerOptions& options);

std::string_view action_name(UnrollPlan::Action action);
// For a shader's author.
std::string explain(const UnrollPlan& plan, const LoopInfo& info);

}  // namespace caprock::nir
