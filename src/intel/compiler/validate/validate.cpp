// The rules about structure, phases and registers.
#include "intel/compiler/validate/validate.h"

#include <algorithm>
#include <array>
#include <utility>

#include "intel/compiler/ir/logical.h"
#include "intel/compiler/ir/text.h"
#include "intel/compiler/validate/report.h"

#ifndef NDEBUG

namespace caprock::brw::validator {
namespace {

bool same_block(const Cfg& a, const Cfg& b, size_t i) {
  const Block& x = a.blocks[i];
  const Block& y = b.blocks[i];
  return x.begin == y.begin && x.end == y.end && x.loop_depth == y.loop_depth &&
         std::ranges::equal(x.successors, y.successors) &&
         std::ranges::equal(a.predecessors(x), b.predecessors(y));
}

void check_cfg(Report& report) {
  const Shader& shader = report.shader;
  if (const Inst* inst = find_bad_nesting(shader.insts))
    return report.add("brw.cfg", inst, "control flow does not nest here");
  if (!shader.cached_cfg) return;
  const Cfg fresh = build_cfg(shader.insts);
  const Cfg& kept = *shader.cached_cfg;
  if (kept.blocks.size() != fresh.blocks.size()) {
    return report.add("brw.cfg", nullptr, "the number of blocks is stale",
                      std::to_string(fresh.blocks.size()), std::to_string(kept.blocks.size()));
  }
  for (size_t i = 0; i < fresh.blocks.size(); ++i)
    if (!same_block(kept, fresh, i))
      return report.add("brw.cfg", nullptr,
                        fmt::format("the range or edges of block {} are stale", i));
}

void check_opcode(Report& report, const Inst& inst) {
  const Phase phase = report.shader.phase;
  const Opcode op = inst.opcode;
  if (is_logical(op) || is_subgroup(op))
    report.require(phase < Phase::after_early_lowering, "brw.phase-logical", inst,
                   "it should have been lowered");
  if (op == Opcode::load_payload)
    report.require(phase < Phase::after_middle_lowering, "brw.phase-payload", inst,
                   "it should have been lowered");
  if (op == Opcode::mov)
    report.require_equal(inst.num_srcs, 1, "brw.mov-sources", inst, "the number of sources");
  if (is_send(op)) {
    report.require(inst.src[send::kDesc].is_uniform(), "brw.send-desc", inst,
                   "the descriptor is not uniform");
    report.require(inst.src[send::kExDesc].is_uniform(), "brw.send-desc", inst,
                   "the extended descriptor is not uniform");
  }
  if (op == Opcode::send_gather)
    report.require(report.device.has_send_gather, "brw.send-gather", inst,
                   "the device has no send_gather");
  if (inst.acc_write && !report.device.has_acc_write_control) {
    report.require(inst.dst.is(Arf::accumulator) || op == Opcode::addc || op == Opcode::mach ||
                       op == Opcode::subb,
                   "brw.acc-write", inst, "this opcode cannot also write the accumulator");
  }
  if (is_memory(op)) check_memory_access(report, inst);
  if (is_three_source(op)) check_three_sources(report, inst);
}

void check_bounds(Report& report, const Inst& inst, const Reg& reg, unsigned bytes) {
  const auto check = [&](uint32_t end, uint32_t limit, char prefix, uint32_t nr) {
    if (end <= limit) return;
    report.add("brw.vgrf-bounds", &inst,
               fmt::format("the access runs past the end of {}{}", prefix, nr),
               fmt::format("at most {} bytes", limit), std::to_string(end));
  };
  const auto size_of = [&](uint32_t nr) {
    return nr < report.shader.vgrfs.size() ? report.shader.vgrfs[nr].bytes : 0;
  };
  const unsigned grf = report.device.grf_bytes;
  if (reg.is_vgrf()) check(reg.offset + bytes, size_of(reg.nr), 'v', reg.nr);
  if (reg.file == File::grf)
    check(reg.nr * grf + reg.offset + bytes, report.device.grf_count * grf, 'g',
          report.device.grf_count - 1);
  if (reg.value != Reg::kNoValue)
    check(reg.value_offset + bytes, size_of(reg.value), 'v', reg.value);
}

void check_registers(Report& report, const Inst& inst) {
  if (inst.dst.is_register())
    check_bounds(report, inst, inst.dst, std::max<unsigned>(inst.size_written, 1));
  for (unsigned i = 0; i < inst.num_srcs; ++i)
    if (inst.src[i].is_register())
      check_bounds(report, inst, inst.src[i],
                   std::max(size_read(inst, i, report.device.grf_bytes), 1U));
  if (inst.dst.is_vgrf() && inst.exec_size > 1)
    report.require(inst.dst.stride != 0, "brw.dst-stride", inst, "the destination's stride is 0");
}

// For each 16-bit slot of a0, the number that it was written under; 0 if it holds nothing.
class AddressTracker {
 public:
  void visit(Report& report, const Inst& inst) {
    if (is_control_flow(inst.opcode) || inst.opcode == Opcode::mov_indirect) numbers_ = {};
    for (unsigned i = 0; i < inst.num_srcs; ++i) {
      const Reg& src = inst.src[i];
      if (src.file != File::address) continue;
      for (uint32_t& number :
           slots(report, inst, src, size_read(inst, i, report.device.grf_bytes))) {
        const uint32_t held = std::exchange(number, 0);
        if (held == src.nr) continue;
        report.add("brw.address", &inst, "the address was not written for this read",
                   fmt::format("addr{}", src.nr), held ? fmt::format("addr{}", held) : "nothing");
        break;
      }
    }
    if (inst.dst.file == File::address)
      std::ranges::fill(slots(report, inst, inst.dst, inst.size_written), inst.dst.nr);
  }

 private:
  std::span<uint32_t> slots(Report& report, const Inst& inst, const Reg& reg, unsigned bytes) {
    const size_t first = reg.offset / 2;
    const size_t end = div_round_up(reg.offset + bytes, 2U);
    report.require(reg.nr != 0, "brw.address", inst, "the address has number 0");
    report.require(end <= numbers_.size(), "brw.address", inst,
                   "the address register has 16 slots");
    return end <= numbers_.size() ? std::span(numbers_).subspan(first, end - first)
                                  : std::span<uint32_t>();
  }

  std::array<uint32_t, 16> numbers_{};
};

}  // namespace

void Report::add(std::string_view rule, const Inst* inst, std::string_view message,
                 std::string expected, std::string actual) {
  findings.push_back({.rule = rule,
                      .message = fmt::format("{} shader, SIMD{}: {}", stage_name(shader.stage),
                                             shader.dispatch_width, message),
                      .instruction = inst ? print(*inst) : "",
                      .expected = std::move(expected),
                      .actual = std::move(actual),
                      .phase = std::string(phase_name(shader.phase)),
                      .line = inst ? inst->line : 0});
}

Findings validate(const Shader& shader) {
  Report report(shader);
  if (shader.phase == Phase::initial) return {};
  check_cfg(report);
  AddressTracker addresses;
  for (const Inst* inst : shader.insts) {
    check_opcode(report, *inst);
    check_registers(report, *inst);
    check_workarounds(report, *inst);
    addresses.visit(report, *inst);
  }
  if (shader.phase == Phase::after_regalloc && report.findings.empty()) check_allocation(report);
  return std::move(report.findings);
}

}  // namespace caprock::brw::validator

#endif
