// Removes the copies into phis and payloads, by computing values where they are wanted.
#include <algorithm>
#include <vector>

#include "compiler/backend/coalescer.h"
#include "intel/compiler/ir/logical.h"
#include "intel/compiler/ir/units.h"
#include "intel/compiler/passes.h"

namespace caprock::brw {
namespace {

using backend::Coalescer;
using backend::Mention;

bool is_whole_copy(const Inst& inst, unsigned grf) {
  if (!inst.is_raw_move()) return false;
  const Reg& src = inst.src[0];
  return inst.dst.is_vgrf() && src.is_vgrf() && inst.dst.is_packed() && src.is_packed() &&
         inst.dst.offset % grf == 0 && src.offset % grf == 0 && inst.size_written % grf == 0;
}

class RegisterCoalescer {
 public:
  RegisterCoalescer(Shader& shader, std::span<const backend::FlowBlock> blocks)
      : shader_(shader),
        grf_(shader.device.grf_bytes),
        coalescer_(blocks),
        variable_of_(shader.vgrfs.size(), kNone) {}

  bool run(std::span<Inst* const> copies) {
    declare_variables(copies);
    const Cfg& cfg = shader_.cfg();
    for (uint32_t b = 0; b < cfg.blocks.size(); ++b)
      for (uint32_t ip = cfg.blocks[b].begin; ip < cfg.blocks[b].end; ++ip)
        record(*shader_.insts[ip], read_position(ip), b);

    bool progress = false;
    for (const Inst* copy : copies)
      progress |= coalescer_.merge(unit_of(copy->dst), unit_of(copy->src[0]));
    if (progress) rename_all();
    return progress;
  }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;
  struct Variable {
    uint32_t vgrf;
    uint32_t first_unit;
  };

  bool takes_part(const Reg& reg) const { return reg.is_vgrf() && variable_of_[reg.nr] != kNone; }
  uint32_t unit_of(const Reg& reg, unsigned byte = 0) const {
    return variables_[variable_of_[reg.nr]].first_unit + (reg.offset + byte) / grf_;
  }

  void declare_variables(std::span<Inst* const> copies) {
    const Inst& last = *shader_.insts.back();
    const auto ends_thread = [&](uint32_t nr) {
      return last.eot && std::ranges::any_of(last.srcs(), [&](const Reg& src) {
               return src.is_vgrf() && src.nr == nr;
             });
    };
    for (const Inst* copy : copies) {
      for (uint32_t nr : {copy->dst.nr, copy->src[0].nr}) {
        if (variable_of_[nr] != kNone) continue;
        const Vgrf& vgrf = shader_.vgrfs[nr];
        const unsigned units = shader_.units_of(vgrf);
        const uint32_t first = coalescer_.add_variable(units, vgrf.is_pinned() || ends_thread(nr));
        variable_of_[nr] = variables_.size();
        variables_.push_back({nr, first});
        for (unsigned i = 0; i < units && vgrf.is_pinned(); ++i)
          coalescer_.write(first + i, {kEntryPosition, 0, Mention::Kind::write},
                           nr != kThreadPayload);
      }
    }
  }

  void record(const Inst& inst, uint32_t position, uint32_t block) {
    for (unsigned i = 0; i < inst.num_srcs; ++i) {
      if (!takes_part(inst.src[i])) continue;
      // A message's response must not land on its payload. The ALU works lane by lane.
      const bool in_place =
          is_alu(inst.opcode) && inst.src[i].lane_pitch() == inst.dst.lane_pitch();
      const uint32_t last = unit_of(inst.src[i], size_read(inst, i, grf_) - 1);
      for (uint32_t unit = unit_of(inst.src[i]); unit <= last; ++unit)
        coalescer_.read(unit, in_place ? position : position + 1, block);
    }
    if (!takes_part(inst.dst) || !inst.size_written) return;
    const bool lanewise = writes_lanewise(inst, grf_);
    const auto kind =
        lanewise && !inst.may_skip_lanes() ? Mention::Kind::write : Mention::Kind::partial_write;
    // The upper part of a lane, written after the lower one.
    const bool completes_lane =
        !inst.no_mask && inst.dst.lane_pitch() == 4 && inst.dst.offset % grf_ < 4;
    const bool copies = is_whole_copy(inst, grf_);
    const uint32_t first = unit_of(inst.dst);
    for (uint32_t unit = first; unit <= unit_of(inst.dst, inst.size_written - 1); ++unit)
      coalescer_.write(unit, {position + 1, block, kind}, lanewise || completes_lane,
                       copies ? unit_of(inst.src[0]) + unit - first : Coalescer::kNoUnit);
  }

  void rename(Reg& reg) {
    if (!takes_part(reg)) return;
    const Coalescer::Place place = coalescer_.place_of(variable_of_[reg.nr]);
    reg.nr = variables_[place.variable].vgrf;
    reg.offset += place.offset * grf_;
  }

  void rename_all() {
    // A pinned register keeps its name when it merges with one of its own size.
    for (uint32_t v = 0; v < variables_.size(); ++v)
      if (shader_.vgrfs[variables_[v].vgrf].is_pinned())
        variables_[coalescer_.place_of(v).variable].vgrf = variables_[v].vgrf;
    for (Inst* inst : shader_.insts) {
      rename(inst->dst);
      for (Reg& src : inst->srcs()) rename(src);
    }
    std::erase_if(shader_.insts, [&](const Inst* inst) {
      return is_whole_copy(*inst, grf_) && inst->dst.nr == inst->src[0].nr &&
             inst->dst.offset == inst->src[0].offset;
    });
    shader_.cached_cfg.reset();
  }

  Shader& shader_;
  unsigned grf_;
  Coalescer coalescer_;
  std::vector<uint32_t> variable_of_;
  std::vector<Variable> variables_;
};

}  // namespace

bool opt_register_coalesce(Shader& shader) {
  const Cfg& cfg = shader.cfg();
  std::vector<backend::FlowBlock> blocks;
  std::vector<Inst*> copies;
  std::vector<Inst*> outside_loops;
  blocks.reserve(cfg.blocks.size());
  for (const Block& block : cfg.blocks) {
    blocks.push_back({{block.begin ? read_position(block.begin) : 0, read_position(block.end)},
                      cfg.predecessors(block)});
    for (uint32_t ip = block.begin; ip < block.end; ++ip)
      if (is_whole_copy(*shader.insts[ip], shader.device.grf_bytes))
        (block.loop_depth ? copies : outside_loops).push_back(shader.insts[ip]);
  }
  copies.insert(copies.end(), outside_loops.begin(), outside_loops.end());
  return !copies.empty() && RegisterCoalescer(shader, blocks).run(copies);
}

}  // namespace caprock::brw
