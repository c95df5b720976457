// brw.ra-value: describes the allocated shader to the shared checker, a dword to a cell. A write to
// the start of a dword leaves the rest of it undefined, so only one to a later byte is partial.
#include <algorithm>
#include <utility>
#include <vector>

#include "compiler/backend/allocation_checker.h"
#include "intel/compiler/ir/logical.h"
#include "intel/compiler/validate/report.h"

#ifndef NDEBUG

namespace caprock::brw::validator {
namespace {

using Checker = backend::AllocationChecker;

class Description {
 public:
  explicit Description(Report& report)
      : report_(report),
        shader_(report.shader),
        grf_cells_(report.device.grf_bytes / 4),
        first_slot_cell_(report.device.grf_count * grf_cells_) {
    uint32_t count = 0;
    for (const Vgrf& vgrf : shader_.vgrfs)
      first_value_.push_back(std::exchange(count, count + div_round_up(vgrf.bytes, 4)));
    // Arrays lie below the spill slots, and take no cells.
    for (const Inst* inst : shader_.insts) first_slot_ = std::min(first_slot_, inst->spill_slot);
  }

  void check() {
    const Cfg cfg = build_cfg(shader_.insts);
    for (uint32_t b = 0; b < cfg.blocks.size(); ++b) {
      checker_.begin_block();
      if (b == 0) add_payload();
      for (uint32_t ip = cfg.blocks[b].begin; ip < cfg.blocks[b].end; ++ip) add(ip);
      for (uint32_t successor : cfg.blocks[b].successors) checker_.add_edge(b, successor);
    }
    for (const Checker::Mismatch& mismatch : checker_.check()) {
      report_.add("brw.ra-value", shader_.insts[mismatch.instruction],
                  fmt::format("source {} reads g{}+{}{}", mismatch.operand,
                              mismatch.cell / grf_cells_, mismatch.cell % grf_cells_ * 4,
                              mismatch.only_after_back_edge ? " on a later trip of a loop" : ""),
                  name_of(mismatch.expected), name_of(mismatch.held));
    }
  }

 private:
  std::string name_of(uint32_t content) const {
    switch (content) {
      case Checker::kUnwritten: return "nothing written";
      case Checker::kMixed: return "different values by path or lane";
      case Checker::kStale: return "an outdated copy";
      case Checker::kUnnamed: return "a temporary of the allocator";
      default: break;
    }
    const size_t nr = std::ranges::upper_bound(first_value_, content) - first_value_.begin() - 1;
    return fmt::format("v{}+{}", nr, (content - first_value_[nr]) * 4);
  }

  void add_payload() {
    for (uint32_t nr = 0; nr < shader_.vgrfs.size(); ++nr) {
      const Vgrf& vgrf = shader_.vgrfs[nr];
      if (!vgrf.is_pinned()) continue;
      checker_.write({vgrf.fixed_register * grf_cells_, first_value_[nr],
                      static_cast<uint16_t>(vgrf.bytes / 4), 1, Checker::kUnmasked});
    }
  }

  Checker::Access access_of(const Inst& inst, const Reg& reg, unsigned bytes) const {
    const unsigned cells = div_round_up(reg.offset % 4 + bytes, 4U);
    const bool has_gaps =
        is_alu(inst.opcode) && !reg.width && reg.lane_pitch() > 4 && type_bytes(reg.type) <= 4;
    const unsigned stride = has_gaps ? reg.lane_pitch() / 4 : 1;
    return {reg.nr * grf_cells_ + reg.offset / 4,
            reg.value == Reg::kNoValue ? Checker::kUnnamed
                                       : first_value_[reg.value] + reg.value_offset / 4,
            static_cast<uint16_t>(div_round_up(cells, stride)), static_cast<uint16_t>(stride)};
  }

  // Cells belong to the same lanes if they are as far into writes of the same pitch.
  static Checker::Owner owner_of(const Inst& inst, unsigned pitch) {
    return inst.no_mask ? Checker::kUnmasked : (pitch << 8) + inst.group * pitch / 4;
  }

  void add_write(const Inst& inst) {
    const Reg& dst = inst.dst;
    Checker::Access access = access_of(inst, dst, inst.size_written);
    access.owner = owner_of(inst, dst.lane_pitch());
    const bool partial = inst.may_skip_lanes() || dst.offset % 4 != 0;
    // A response has a run of cells for each component.
    const unsigned run =
        inst.opcode == Opcode::send && !inst.no_mask ? inst.exec_size : access.count;
    for (unsigned left = access.count; left; left -= access.count) {
      access.count = std::min(run, left);
      partial ? checker_.write_part(access) : checker_.write(access);
      access.cell += run;
      if (Checker::is_value(access.value)) access.value += run;
    }
  }

  void add_spill(const Inst& inst) {
    const uint32_t slot = first_slot_cell_ + (inst.spill_slot - first_slot_) / 4;
    const bool stores = inst.has_side_effects;
    const Checker::Access registers =
        stores ? access_of(inst, inst.src[send::kPayload1], inst.payload_bytes[1])
               : access_of(inst, inst.dst, inst.size_written);
    checker_.copy({stores ? slot : registers.cell, stores ? registers.cell : slot, registers.count,
                   1, owner_of(inst, 4)});
  }

  void add(uint32_t ip) {
    const Inst& inst = *shader_.insts[ip];
    if (inst.dst.is_vgrf() || std::ranges::any_of(inst.srcs(), &Reg::is_vgrf))
      return report_.add("brw.ra-value", &inst, "an operand has no register");
    for (unsigned i = 0; i < inst.num_srcs; ++i) {
      const Reg& src = inst.src[i];
      if (src.file == File::grf && src.value != Reg::kNoValue)
        checker_.read(access_of(inst, src, size_read(inst, i, report_.device.grf_bytes)), ip, i);
    }
    const bool moves_registers =
        inst.opcode == Opcode::send &&
        (inst.has_side_effects ? inst.src[send::kPayload1] : inst.dst).file == File::grf;
    if (inst.spill_slot != Inst::kNoSlot && moves_registers)
      add_spill(inst);
    else if (inst.dst.file == File::grf)
      add_write(inst);
  }

  Report& report_;
  const Shader& shader_;
  uint32_t grf_cells_;
  uint32_t first_slot_cell_;
  uint32_t first_slot_ = Inst::kNoSlot;
  std::vector<uint32_t> first_value_;
  Checker checker_;
};

}  // namespace

void check_allocation(Report& report) { Description(report).check(); }

}  // namespace caprock::brw::validator

#endif
