#include "compiler/nir/interp/wave.h"

#include <algorithm>
#include <bit>

#include "compiler/nir/text/print.h"

namespace caprock::nir::interp {

namespace {

// What a step costs whatever its width, in lanes.
constexpr unsigned kWorkPerStep = 4;

}  // namespace

Wave::Wave(Launch& shared_state)
    : launch(shared_state),
      code(launch.code),
      watch(launch.watch),
      width(launch.width),
      masks(code.masks),
      values_(size_t{code.registers} * width),
      statuses_(code.registers),
      slacks_(watch ? values_.size() : 0) {}

void Wave::start(uint32_t first_index, unsigned count) {
  first = first_index;
  pc = code.entry_step;
  present = active = low_bits(count);
  helpers = discarded = lost = followed = 0;
  if (watch && watch->followed - accessor(0).invocation < count)
    followed = lane_bit(watch->followed - accessor(0).invocation);
  barrier_time = launch.barrier_time;
  steps_run_ = 0;
  scratch.assign(size_t{code.shader->info.scratch_size} * width, 0);
  if (launch.dispatch) return;
  outputs_written.assign(kOutputRegs, 0);
  std::fill_n(values_.begin(), kOutputRegs * width, 0);
  std::fill_n(statuses_.begin(), kOutputRegs, Status{.unknown = present});
}

void Wave::run() {
  waiting = false;
  try {
    execute();
  } catch (sim::Fault& fault) {
    fault.locate(describe_place());
    throw;
  }
}

void Wave::execute() {
  const sim::RunSettings& settings = launch.settings;
  const uint64_t traced =
      settings.trace_lane ? *settings.trace_lane - launch.first_invocation - first : kMaxLanes;
  const LaneMask traced_bit = traced < width ? lane_bit(traced) : 0;
  sim::Profile& profile = *launch.profile;
  const Step* const steps = code.steps.data();
  const size_t end = code.steps.size();
  LaneMask counted = 0;
  unsigned count = 0;
  while (pc != end && !waiting) {
    const Step& step = steps[pc++];
    if (!active && !step.resumes) {
      pc = step.skip;
      continue;
    }
    if (++steps_run_ > settings.step_limit) sim::fault_step_limit(settings.step_limit);
    if (counted != active) {
      counted = active;
      count = std::popcount(active);
    }
    step.run(*this, step);
    if (!step.instr) continue;
    ++profile.instructions;
    profile.lane_instructions += count;
    if (watch) watch->work += count + kWorkPerStep;
    if (counted & traced_bit) trace(step, traced);
  }
}

void Wave::trace(const Step& step, unsigned lane) {
  std::string line = print_instr(*step.instr);
  const bool has_value = step.instr->kind != InstrKind::deref;
  for (unsigned c = 0; has_value && c < step.instr->num_components; ++c) {
    const uint64_t value = values(step.dst + c)[lane];
    line += fmt::format("{}0x{:0{}x}", c ? ", " : "  -> ", value, (step.instr->bit_size + 3) / 4);
  }
  launch.settings.trace(line);
}

std::string Wave::describe_place() const {
  // Control steps have no instruction of their own.
  uint32_t at = pc - 1;
  while (at > 0 && !code.steps[at].instr) --at;
  const Instr* instr = code.steps[at].instr;
  std::string place = instr ? fmt::format("`{}`", print_instr(*instr)) : "the start";
  if (instr && instr->line) place += fmt::format(" (line {})", instr->line);
  if (launch.dispatch) {
    const auto [x, y, z] = launch.workgroup.id;
    place += fmt::format(" in workgroup {},{},{}", x, y, z);
  }
  return place;
}

LaneMask Wave::truth(Reg reg) {
  const uint64_t* lanes = values(reg);
  LaneMask mask = 0;
  for (unsigned lane = 0; lane < width; ++lane) mask |= LaneMask{lanes[lane] != 0} << lane;
  return mask;
}

Uncertainty Wave::uncertainty(Reg reg, unsigned lane) const {
  if (statuses_[reg].unknown >> lane & 1) return kUnknown;
  if (statuses_[reg].rounded >> lane & 1)
    return {Uncertainty::rounded, slacks_[size_t{reg} * width + lane]};
  return {};
}

void Wave::set_uncertainty(Reg reg, unsigned lane, Uncertainty uncertainty) {
  Status& known = statuses_[reg];
  known.unknown &= ~lane_bit(lane);
  known.rounded &= ~lane_bit(lane);
  if (uncertainty.kind == Uncertainty::unknown) known.unknown |= lane_bit(lane);
  if (uncertainty.kind != Uncertainty::rounded) return;
  known.rounded |= lane_bit(lane);
  slacks_[size_t{reg} * width + lane] = uncertainty.slack;
}

void Wave::fill(Reg reg, uint64_t value) {
  std::fill_n(values(reg), width, value);
  statuses_[reg] = {};
}

void Wave::copy(Reg dst, Reg src) {
  if (dst == src) return;
  std::copy_n(values(src), width, values(dst));
  statuses_[dst] = statuses_[src];
  if (statuses_[src].rounded)
    std::copy_n(&slacks_[size_t{src} * width], width, &slacks_[size_t{dst} * width]);
}

void Wave::copy_lanes(Reg dst, Reg src, LaneMask lanes) {
  if (lanes == present) return copy(dst, src);
  if (!lanes) return;
  uint64_t* to = values(dst);
  const uint64_t* from = values(src);
  for (const unsigned lane : set_bits(lanes)) to[lane] = from[lane];
  const Status source = statuses_[src];
  Status& known = statuses_[dst];
  known.unknown = (known.unknown & ~lanes) | (source.unknown & lanes);
  known.rounded = (known.rounded & ~lanes) | (source.rounded & lanes);
  known.origins |= source.origins;
  known.copy_of = source.copy_of;
  if (lanes & followed) known.term = source.term;
  for (const unsigned lane : set_bits(source.rounded & lanes))
    slacks_[size_t{dst} * width + lane] = slacks_[size_t{src} * width + lane];
}

void Wave::copy_lane(Reg dst, unsigned dst_lane, Reg src, unsigned src_lane) {
  values(dst)[dst_lane] = values(src)[src_lane];
  if (!watch) return;
  set_uncertainty(dst, dst_lane, uncertainty(src, src_lane));
  statuses_[dst].origins |= statuses_[src].origins;
}

Status Wave::depends_on_sources(const Step& step) {
  Status result;
  for (unsigned i = 0; i < step.instr->num_srcs; ++i)
    for (unsigned c = 0; c < step.instr->src[i].def->num_components; ++c)
      result.depend_on(statuses_[operand(step, i) + c]);
  return result;
}

void Wave::set_status(const Step& step, Status result) {
  std::fill_n(&statuses_[step.dst], step.instr->num_components, result);
}

void Wave::lose(LaneMask lanes, Origins origins, std::string_view why) {
  if (!watch || !(lanes & ~lost)) return;
  watch->note_doubt(origins, why);
  for (const unsigned lane : set_bits(lanes & ~lost))
    watch->lost_invocations.insert(accessor(lane).invocation);
  lost |= lanes;
}

Decision& Wave::note_decision(uint32_t number, LaneMask sure, LaneMask held, Origins origins) {
  Decision& decision = watch->decisions[number];
  if (sure && !decision.outcomes) decision.invocation = accessor(std::countr_zero(sure)).invocation;
  decision.outcomes |= ((sure & ~held) != 0) | ((sure & held) != 0) << 1;
  decision.origins |= origins;
  ++decision.count;
  return decision;
}

Accessor Wave::accessor(unsigned lane) const {
  const auto workgroup_first = static_cast<uint32_t>(launch.first_invocation);
  return {.invocation = workgroup_first + first + lane,
          .subgroup_first = workgroup_first + first,
          .subgroup_size = width,
          .workgroup_first = workgroup_first,
          .time = launch.time,
          .subgroup_barrier_time = std::max(barrier_time, launch.barrier_time),
          .workgroup_barrier_time = launch.barrier_time};
}

}  // namespace caprock::nir::interp
