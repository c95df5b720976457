#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "compiler/nir/nir.h"

// How often loops run. An answer may be unknown, but is never wrong. docs/loops.md has the method.
namespace caprock::nir {

// Why a count is not exact. Of several that apply, the last in this order is reported.
enum class CountReason : uint8_t {
  none,
  too_long,
  no_counter,
  complex_exit,
  limit_unknown,
  start_unknown,
  limit_varies,
  step_unknown,
  other_exit,
  endless,
};

std::string_view describe(CountReason reason);

// A header phi that becomes `op(itself, step)`, with a step that the loop does not change.
struct InductionVariable {
  Scalar value;
  Scalar init;
  Scalar update;
  Op op = Op::iadd;
  Scalar step;
};

// A break. Iterations count from 0.
struct LoopTerminator {
  Block* break_block = nullptr;
  // The if that guards it, where that alone does: it stands at the loop's top level.
  If* branch = nullptr;
  uint32_t line = 0;
  std::optional<uint64_t> earliest;  // No earlier iteration takes it. Empty: none does.
  std::optional<uint64_t> latest;    // The loop has ended by then, through it or another.
  CountReason reason = CountReason::none;
};

// An array element whose index is `start + iteration * stride`.
struct IndexedAccess {
  Deref* deref = nullptr;
  int64_t stride = 0;
  uint32_t iterations_in_bounds = 0;
  bool in_registers = false;  // Constant indices would keep the array out of memory.
};

// A trip is a back edge taken.
struct LoopInfo {
  const LoopTerminator* limiting_terminator() const {
    return max_trip_count ? &terminators[limiting] : nullptr;
  }

  Loop* loop = nullptr;
  int32_t parent = -1;  // The enclosing loop's place in the list.

  std::optional<uint64_t> max_trip_count;
  bool exact_trip_count_known = false;
  std::optional<uint32_t> guessed_trip_count;  // From an indexed array, where there is no bound.
  bool infinite = false;
  CountReason reason = CountReason::none;

  std::vector<LoopTerminator> terminators;  // In source order.
  uint32_t limiting = 0;
  std::vector<InductionVariable> induction_vars;
  std::vector<IndexedAccess> indexed_accesses;

  uint64_t instr_cost = 0;    // Of one iteration, each nested loop counted once.
  bool force_unroll = false;  // Unrolling turns an indexed array into registers.
  bool complex_loop = false;  // It has a continue, a return or code that nothing reaches.
  bool has_nested_loop = false;
  bool counts_nested_loop = false;  // A counter of it is the start or limit of a nested loop.
};

// As the source spells it: glslang appends the parameters' types.
inline std::string_view function_name_of(const Loop& loop) {
  return loop.source_function.substr(0, loop.source_function.find('('));
}

// All the function's loops, in source order. Linear in the function.
std::vector<LoopInfo> analyze_loops(Function& function);

}  // namespace caprock::nir
