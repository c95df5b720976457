#include "intel/common/trace.h"

#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "compiler/backend/code_trace.h"
#include "intel/isa/accesses.h"
#include "intel/isa/codec.h"

namespace caprock::intel {
namespace {

constexpr unsigned kUnitBytes = 4;
constexpr unsigned kFullInstBytes = 16;

bool only_waits(const Inst& inst) {
  return inst.opcode == Opcode::sync && inst.sync != SyncFunction::bar;
}

void add_units(const Footprint& footprint, std::vector<uint16_t>& units) {
  for (unsigned byte = footprint.begin / kUnitBytes * kUnitBytes; byte < footprint.end;
       byte += kUnitBytes)
    if (footprint.pattern >> byte % 64 & 0xf) units.push_back(byte / kUnitBytes);
}

backend::UnitAccesses units_of(const DeviceInfo& device, const Inst& inst) {
  const Accesses accesses = accesses_of(device, inst);
  backend::UnitAccesses units;
  for (const Footprint& read : accesses.reads) add_units(read, units.reads);
  for (const Footprint& write : accesses.writes) add_units(write, units.writes);
  units.writes_conditionally =
      inst.predicate != Predicate::none && inst.opcode != Opcode::sel && !is_send(inst.opcode);
  return units;
}

// A lane follows UIP where there is one. JIP only says where the thread goes with no lane left.
void add_jumps(std::span<const Inst> code, const Inst& inst, TracedInstruction& traced) {
  uint32_t target = inst.uip;
  switch (inst.opcode) {
    case Opcode::if_: traced.jumps_to.push_back(inst.jip); return;
    case Opcode::else_:
    case Opcode::while_:
    case Opcode::jmpi: target = inst.jip; break;
    case Opcode::break_:
      while (target < code.size() && only_waits(code[target])) ++target;
      ++target;
      break;
    case Opcode::cont:
    case Opcode::halt:
    case Opcode::goto_: break;
    default: traced.falls_through = !inst.eot; return;
  }
  traced.jumps_to.push_back(target);
  traced.falls_through = inst.predicate != Predicate::none;
}

// Caprock has one scheduler, and no pass that promotes constants.
std::string shader_db_line(const DeviceInfo& device, const Program& program,
                           std::span<const Inst> code) {
  constexpr std::string_view kStages[] = {"VS", "FS", "CS"};
  unsigned fills = 0;
  unsigned sends = 0;
  for (const Inst& inst : code) {
    if (!is_send(inst.opcode)) continue;
    const ScratchUse use = scratch_use(device, {inst.sfid, inst.desc, inst.ex_desc});
    fills += use == ScratchUse::load;
    sends += use == ScratchUse::none;
  }
  const Statistics& counts = program.statistics;
  return fmt::format(
      "{} SIMD{} shader: {} inst, {} loops, {} cycles, {}:{} spills:fills, {} sends, scheduled "
      "with mode top-down, Promoted 0 constants, compacted {} to {} bytes.",
      kStages[static_cast<int>(program.stage)], program.simd_width, counts.instructions,
      counts.loops, counts.cycles, counts.spills, fills, sends, code.size() * kFullInstBytes,
      program.code.size());
}

}  // namespace

ScratchUse scratch_use(const DeviceInfo& device, const Message& message) {
  if (const auto lsc = decode_lsc(device, message)) {
    if (lsc->address_type != LscAddressType::ss) return ScratchUse::none;
    return is_store(lsc->op) ? ScratchUse::store : ScratchUse::load;
  }
  const auto port = decode_data_port(message.sfid, message.desc);
  if (!port) return ScratchUse::none;
  const bool is_scratch =
      port->op == DataPortOp::scratch_write || port->op == DataPortOp::scratch_read ||
      (port->op < DataPortOp::a64_untyped_read && port->surface == kBtiStateless);
  if (!is_scratch) return ScratchUse::none;
  return is_store(operation_of(*port)) ? ScratchUse::store : ScratchUse::load;
}

void trace_program(const DeviceInfo& device, const Program& program, std::span<const Inst> code,
                   std::span<const uint32_t> lines, CompileTrace& trace) {
  trace.shader_db = shader_db_line(device, program, code);
  if (!trace.wants_code) return;

  const std::vector<uint32_t> offsets = decode(device, program.code).offsets;
  std::vector<backend::UnitAccesses> accesses;
  trace.code.clear();
  size_t next_line = 0;
  for (size_t i = 0; i < code.size(); ++i) {
    trace.code.push_back({offsets[i], next_line < lines.size() ? lines[next_line] : 0});
    next_line += !only_waits(code[i]);
    add_jumps(code, code[i], trace.code.back());
    accesses.push_back(units_of(device, code[i]));
  }
  backend::count_live_registers(accesses, {device.grf_count, device.grf_bytes / kUnitBytes, true},
                                trace);
}

}  // namespace caprock::intel
