#include "intel/isa/hazard.h"

#include <algorithm>
#include <span>

#include <fmt/core.h>

#include "intel/isa/swsb.h"

namespace caprock::intel {
namespace {

using Footprints = std::span<const Footprint>;

// The first byte of the first overlap that `counts`.
template <class Filter>
std::optional<unsigned> find_overlap(Footprints earlier, Footprints later, Filter counts) {
  for (const Footprint& a : earlier) {
    for (const Footprint& b : later) {
      if (a.overlaps(b) && counts(a.begin)) return std::max(a.begin, b.begin);
    }
  }
  return std::nullopt;
}

void add_sync_tokens(const Inst& inst, Issue& issue) {
  // Tokens named in a register are unknown here; giving the benefit of the doubt avoids false
  // alarms.
  const uint32_t tokens = inst.src[0].is_imm() ? inst.src[0].imm : ~0U;
  if (inst.sync == SyncFunction::allrd) issue.tokens_read |= tokens;
  if (inst.sync == SyncFunction::allwr) issue.tokens_written |= tokens;
}

}  // namespace

Issue issue_of(const DeviceInfo& device, const Inst& inst, uint32_t offset) {
  Issue issue;
  issue.accesses = accesses_of(device, inst);
  issue.offset = offset;
  issue.pipe = execution_pipe(device, inst);
  issue.out_of_order = is_out_of_order(device, inst);
  issue.unit = is_send(inst.opcode) ? static_cast<uint8_t>(inst.sfid)
                                    : kMathUnit + (inst.opcode != Opcode::math);

  const Swsb& swsb = inst.swsb;
  if (swsb.distance != 0) {
    const Pipe pipe = swsb.pipe == Pipe::none ? implied_pipe(device, inst) : swsb.pipe;
    issue.distance = swsb.distance;
    issue.distance_pipes = pipe == Pipe::all ? 0xff : 1 << static_cast<int>(pipe);
  }
  if (swsb.mode == SbidMode::set && issue.out_of_order)
    issue.token = static_cast<int8_t>(swsb.sbid);
  if (swsb.mode == SbidMode::src) issue.tokens_read = 1U << swsb.sbid;
  if (swsb.mode == SbidMode::dst || issue.token >= 0) issue.tokens_written = 1U << swsb.sbid;
  if (inst.opcode == Opcode::sync) add_sync_tokens(inst, issue);
  issue.tokens_read |= issue.tokens_written;
  return issue;
}

bool lacks_token(const DeviceInfo& device, const Inst& inst) {
  return device.has_swsb() && is_out_of_order(device, inst) && inst.swsb.mode != SbidMode::set &&
         !inst.eot && !inst.atomic;
}

std::optional<Hazard> find_hazard(const Issue& earlier, bool is_reading, const Issue& later) {
  const bool same_unit = earlier.out_of_order && later.out_of_order && earlier.unit == later.unit;
  const bool same_pipe =
      earlier.out_of_order ? same_unit && later.unit >= kMathUnit : earlier.pipe == later.pipe;
  const Accesses& before = earlier.accesses;
  const Accesses& after = later.accesses;

  const auto unless_forwarded = [same_pipe](unsigned address) {
    return !same_pipe || address < kAccumulatorBase;
  };
  if (const auto address = find_overlap(before.writes, after.reads, unless_forwarded)) {
    return Hazard{Hazard::Kind::read_after_write, *address};
  }
  if (same_pipe) return std::nullopt;
  const auto always = [](unsigned) { return true; };
  if (const auto address = find_overlap(before.writes, after.writes, always)) {
    return Hazard{Hazard::Kind::write_after_write, *address};
  }
  if (!is_reading || same_unit) return std::nullopt;
  if (const auto address = find_overlap(before.reads, after.writes, always)) {
    return Hazard{Hazard::Kind::write_after_read, *address};
  }
  return std::nullopt;
}

std::string describe(const DeviceInfo& device, const Hazard& hazard, const Issue& earlier,
                     unsigned distance) {
  const bool is_read = hazard.kind == Hazard::Kind::write_after_read;
  constexpr std::string_view kPipes[] = {"", "F", "I", "L", "M"};
  const std::string wait =
      earlier.out_of_order
          ? fmt::format("${}.{}", earlier.token, is_read ? "src" : "dst")
          : fmt::format("{}@{}", kPipes[device.has_alu_pipes ? static_cast<int>(earlier.pipe) : 0],
                        std::min(distance, 7U));
  return fmt::format("{} {}, which the instruction at {:#06x} may still be {}: it needs {{{}}}",
                     hazard.kind == Hazard::Kind::read_after_write ? "reads" : "writes",
                     register_at(device, hazard.address), earlier.offset,
                     is_read ? "reading" : "writing", wait);
}

}  // namespace caprock::intel
