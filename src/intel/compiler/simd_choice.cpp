#include "intel/compiler/simd_choice.h"

#include <algorithm>
#include <bit>

#include "intel/compiler/debug.h"
#include "intel/compiler/dump.h"
#include "intel/compiler/performance.h"
#include "util/diagnostic.h"

namespace caprock::brw {
namespace {

constexpr unsigned kThreadsPerUnit = 7;
// Registers that allocation loses to gaps.
constexpr unsigned kSlackRegisters = 6;

// The wanted widths if any is possible, else the possible one nearest to them.
unsigned narrow_to(unsigned possible, unsigned wanted) {
  if (possible & wanted) return possible & wanted;
  if (!wanted) return possible;
  const unsigned least = possible & -possible;
  return wanted < least ? least : std::bit_floor(possible);
}

// Threads hide each other's latency until the ALU is full.
bool twice_the_width_is_faster(const CycleEstimate& cycles) {
  const uint64_t narrow = std::max(cycles.total, kThreadsPerUnit * cycles.issue);
  const uint64_t wide = std::max(cycles.total + cycles.issue, 2 * kThreadsPerUnit * cycles.issue);
  return 2 * narrow * 10 > wide * 11;
}

}  // namespace

unsigned excess_values(const Shader& shader, unsigned peak) {
  // NIR does not see what selection adds, so it is asked for a little more.
  constexpr unsigned kMargin = 4;
  const unsigned available = available_registers(shader);
  if (peak + kSlackRegisters <= available) return 0;
  return kMargin + (peak + kSlackRegisters - available) * shader.device.grf_bytes /
                       (4 * shader.dispatch_width);
}

SimdChoice::SimdChoice(const nir::ShaderInfo& info, const intel::DeviceInfo& device,
                       CompileContext& context)
    : context_(context), widths_(device.min_simd_width) {
  if (info.stage == Stage::vertex) return;
  widths_ = (8 | 16 | 32) & -widths_;
  if (info.stage == Stage::compute) {
    const auto& size = info.workgroup_size;
    const uint64_t invocations = uint64_t{size[0]} * size[1] * size[2];
    constexpr unsigned kMaxInvocations = 1024;
    if (invocations > kMaxInvocations)
      fail_unsupported("a workgroup of {} invocations; {} runs {}", invocations, device.name,
                       kMaxInvocations);
    invocations_ = invocations;
    widths_ &= -std::bit_ceil(div_round_up<unsigned>(invocations_, device.max_workgroup_threads));
  }
  const unsigned required = context.key.required_subgroup_size;
  widths_ = narrow_to(widths_, required ? required : permitted_widths(info.stage));
  if (required && required != widths_)
    report_slowdown(
        context, fmt::format("SIMD{} cannot run this shader, so it has SIMD{}", required, widths_));
}

unsigned SimdChoice::first_guess() const {
  const unsigned least = widths_ & -widths_;
  return (widths_ & 16) && invocations_ > 8 ? 16 : least;
}

unsigned SimdChoice::best_given(const Shader& guess, unsigned peak) const {
  const unsigned width = guess.dispatch_width;
  if (widths_ == width) return width;
  const unsigned available = available_registers(guess);
  if (peak + kSlackRegisters > available) {
    if (!(widths_ & width / 2)) return width;
    report_slowdown(context_,
                    fmt::format("SIMD{} was given up: it needs {} of {} registers at once", width,
                                peak, available));
    return width / 2;
  }

  const unsigned wider = widths_ & -(2 * width);
  if (!wider || invocations_ <= width) return width;
  const unsigned next = wider & -wider;
  const unsigned needed = peak * next / width;
  if (needed + kSlackRegisters > available) {
    report_slowdown(
        context_, fmt::format("SIMD{} was given up: it would need about {} of {} registers at once",
                              next, needed, available));
    return width;
  }
  if (debug_enabled(Debug::do32) || twice_the_width_is_faster(estimate_cycles(guess, Units(guess))))
    return next;
  report_slowdown(
      context_,
      fmt::format(
          "SIMD{} was given up: SIMD{} already keeps the ALU busy, so it would gain less than 10%",
          next, width));
  return width;
}

}  // namespace caprock::brw
