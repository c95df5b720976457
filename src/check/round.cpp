#include "check/round.h"

#include <algorithm>
#include <cmath>

#include "compiler/nir/interp/range.h"

namespace caprock::check {
namespace {

using nir::interp::Arithmetic;
using nir::interp::Range;
using nir::interp::Uncertainty;
using nir::interp::Watch;

void collect_results(const Watch& watch, const Trial& trial, Observation& seen) {
  watch.memory.for_each_written([&](const nir::interp::ShadowMemory::Written& written) {
    const Position position = trial.position_of(written.address).value();
    const Uncertainty known =
        watch.is_lost(written.invocation) ? nir::interp::kUnknown : written.uncertainty;
    seen.results.push_back({position, written.size,
                            read_field(trial.bytes(position.region), position.offset, written.size),
                            known});
    seen.known_results += known.kind != Uncertainty::unknown;
  });
  std::ranges::sort(seen.results, {}, &Result::position);
}

// The inputs behind the branches that ran most: those of the loop that did not end.
nir::interp::Origins loop_origins(const Watch& watch) {
  uint32_t most = 0;
  for (const auto& decision : watch.decisions)
    most = std::max(most, decision.is_branch ? decision.count : 0);
  nir::interp::Origins origins = 0;
  for (const auto& decision : watch.decisions)
    if (decision.is_branch && decision.count > most / 64) origins |= decision.origins;
  return origins;
}

nir::interp::Origins suspects_of(const Watch& watch, const Observation& seen) {
  if (seen.fault == sim::FaultKind::step_limit) return loop_origins(watch);
  if (seen.fault == sim::FaultKind::barrier) return watch.branch_origins;
  if (seen.fault)
    return watch.fault_origins | (seen.fault == sim::FaultKind::poison ? watch.doubt_origins : 0);
  if (watch.doubt_origins) return watch.doubt_origins;
  return seen.results.empty() ? watch.branch_origins : watch.store_origins;
}

std::string show(uint64_t bits, unsigned size) {
  const std::string hex = fmt::format("0x{:0{}x}", bits, 2 * size);
  const double value = size > 1 ? Arithmetic(size * 8).decode(bits) : 0;
  // Small integers are tiny floats, and random ones mostly huge.
  const bool likely_float = std::abs(value) > 1e-20 && std::abs(value) < 1e20;
  return likely_float ? fmt::format("{} ({:.9g})", hex, value) : hex;
}

const Result* result_at(const Observation& observation, Position position) {
  const auto found = std::ranges::lower_bound(observation.results, position, {}, &Result::position);
  return found != observation.results.end() && found->position == position ? &*found : nullptr;
}

// Empty if `actual`, whose own error is `own`, may be the expected value.
std::string mismatch(const Result& expected, uint64_t actual, Uncertainty own) {
  if (actual == expected.bits) return {};
  std::string allowed;
  if (expected.uncertainty.kind == Uncertainty::rounded || own.kind == Uncertainty::rounded) {
    const Arithmetic math(expected.size * 8);
    const Range range = math.range_of(expected.bits, expected.uncertainty);
    const Range other = math.range_of(actual, own);
    if (other.low <= range.high && range.low <= other.high) return {};
    if (!range.is_point()) allowed = fmt::format(" within [{:.9g}, {:.9g}]", range.low, range.high);
  }
  return fmt::format("expected {}{}, got {}", show(expected.bits, expected.size), allowed,
                     show(actual, expected.size));
}

Uncertainty own_uncertainty(const Observation* own_bounds, const Result& expected) {
  if (!own_bounds) return {};
  const Result* own = result_at(*own_bounds, expected.position);
  if (own && own->size == expected.size) return own->uncertainty;
  const bool exact =
      own ? own->uncertainty.kind == Uncertainty::exact : own_bounds->all_invocations_known;
  return exact ? Uncertainty{} : nir::interp::kUnknown;
}

Comparison compare_results(const Round& round, const Trial& trial, const Observation* own_bounds) {
  Comparison comparison;
  for (const Result& expected : round.reference.results) {
    const Uncertainty own = own_uncertainty(own_bounds, expected);
    if (expected.uncertainty.kind == Uncertainty::unknown || own.kind == Uncertainty::unknown)
      continue;
    ++comparison.values;
    const Position at = expected.position;
    const std::string wrong =
        mismatch(expected, read_field(trial.bytes(at.region), at.offset, expected.size), own);
    if (wrong.empty()) continue;
    comparison.difference = fmt::format("{}: {}", describe(round.inputs, at), wrong);
    break;
  }
  return comparison;
}

std::string find_stray_write(const Round& round, const Trial& trial) {
  auto next = round.reference.results.begin();
  for (uint32_t region = 0; region < round.inputs.regions.size(); ++region) {
    if (round.inputs.regions[region].kind == Region::stage_outputs) continue;
    const uint8_t* before = round.inputs.regions[region].bytes.data();
    const std::span<const uint8_t> after = trial.bytes(region);
    for (size_t start = 0; start < after.size();) {
      const bool bounded = next != round.reference.results.end() && next->position.region == region;
      const size_t end = bounded ? next->position.offset : after.size();
      if (!std::equal(before + start, before + end, after.data() + start)) {
        const auto offset =
            std::mismatch(before + start, before + end, after.data() + start).first - before;
        return fmt::format("{}: expected no write, got {:#04x} over {:#04x}",
                           describe(round.inputs, {region, static_cast<uint32_t>(offset)}),
                           after[offset], before[offset]);
      }
      start = bounded ? end + next++->size : end;
    }
  }
  return {};
}

}  // namespace

Observation observe(const nir::Interpreter& interpreter, const Inputs& inputs, bool exact,
                    uint64_t step_limit) {
  Observation seen;
  Trial trial(inputs);
  Watch watch(exact, inputs.followed);
  try {
    seen.profile = trial.run(interpreter.watched_by(watch), {.step_limit = step_limit});
    if (watch.memory.found_late_races()) {
      watch.restart();
      trial.run(interpreter.watched_by(watch), {.step_limit = step_limit});
    }
    seen.all_invocations_known = watch.lost_invocations.empty();
    seen.may_fault = watch.may_fault || !seen.all_invocations_known;
    // What one invocation does in a branch that we did not take could reach any other.
    if (seen.all_invocations_known || !watch.invocations_communicate)
      collect_results(watch, trial, seen);
    seen.doubt = !watch.first_doubt.empty() ? watch.first_doubt
                 : seen.results.empty()     ? "it writes nothing"
                                            : "its results are undefined or race";
  } catch (const sim::Fault& fault) {
    seen.fault = fault.kind;
    seen.doubt = fault.kind == sim::FaultKind::step_limit ? "it runs too long" : fault.message;
  }
  seen.work = watch.work;
  seen.misread = watch.denormal_origins;
  seen.limiters = watch.branch_origins | watch.store_origins;
  seen.suspects = suspects_of(watch, seen);
  seen.blocks_run = std::move(watch.blocks_run);
  seen.decisions = std::move(watch.decisions);
  for (size_t n = 0; n < watch.inputs.size(); ++n)
    if (const auto position = trial.position_of(watch.inputs[n].address))
      seen.reads.push_back({*position, watch.inputs[n].size, uint64_t{1} << (n % 64)});
  for (const nir::interp::InputRead& read : watch.path.inputs) {
    const auto position = trial.position_of(read.address);
    const bool typed = position && inputs.regions[position->region].layout;
    seen.path_reads.push_back({position.value_or(Position{}), typed ? read.size : 0});
  }
  seen.path = std::move(watch.path);
  seen.strayed = watch.strayed;
  return seen;
}

Comparison compare(const Round& round, const sim::Executor& candidate,
                   const Observation* own_bounds) {
  const Observation& reference = round.reference;
  const bool may_fault = reference.may_fault || (own_bounds && own_bounds->may_fault);
  // A narrower machine issues each instruction more often, and lowering makes more of them.
  sim::RunSettings settings{.strict = !may_fault,
                            .step_limit = 200 * reference.profile.instructions + 100'000};
  Trial trial(round.inputs);
  for (;;) {
    try {
      trial.run(candidate, settings);
      break;
    } catch (const sim::Fault& fault) {
      const bool always_wrong =
          fault.kind == sim::FaultKind::hazard || fault.kind == sim::FaultKind::bad_instruction;
      if (may_fault && !always_wrong) return {};
      // An undefined result may well come from an unwritten register.
      const bool expected = fault.kind == sim::FaultKind::poison && settings.strict &&
                            reference.known_results < reference.results.size();
      if (!expected) return {0, fault.message};
      settings.strict = false;
    }
  }
  Comparison comparison = compare_results(round, trial, own_bounds);
  if (comparison.difference.empty() && reference.all_invocations_known &&
      (!own_bounds || own_bounds->all_invocations_known))
    comparison.difference = find_stray_write(round, trial);
  return comparison;
}

}  // namespace caprock::check
