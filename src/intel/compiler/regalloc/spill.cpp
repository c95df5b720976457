#include "intel/compiler/regalloc/spill.h"

#include <algorithm>
#include <vector>

#include "intel/compiler/ir/logical.h"
#include "intel/compiler/ir/units.h"
#include "intel/compiler/lower/send.h"
#include "util/diagnostic.h"

namespace caprock::brw {
namespace {

// The reach of the data port's scratch messages, and the largest scratch surface.
constexpr uint32_t kMaxBlockOffset = 128 << 10;
constexpr uint32_t kMaxScratchBytes = 2 << 20;

class Spiller {
 public:
  Spiller(Shader& shader, std::span<const uint32_t> vgrfs, const backend::SpillSlots& slots)
      : shader_(shader), grf_(shader.device.grf_bytes), slots_(shader.vgrfs.size(), Inst::kNoSlot) {
    shader.scratch_bytes = align_up(shader.scratch_bytes, grf_);
    for (size_t i = 0; i < vgrfs.size(); ++i)
      slots_[vgrfs[i]] = shader.scratch_bytes + slots.first_units[i] * grf_;
    shader.scratch_bytes += slots.units * grf_;
    const uint32_t limit = shader.device.has_lsc ? kMaxScratchBytes : kMaxBlockOffset;
    if (shader.scratch_bytes > limit)
      fail_unsupported("spills past the first {} KB of a thread's scratch memory", limit >> 10);
    shader.spilled_values += vgrfs.size();
    std::vector<uint32_t> lines(shader.vgrfs.size());
    for (const Inst* inst : shader.insts)
      if (is_spilled(inst->dst) && !lines[inst->dst.nr]) lines[inst->dst.nr] = inst->line;
    for (uint32_t nr : vgrfs) shader.spilled_lines.push_back(lines[nr]);
  }

  void run() {
    const size_t first_temporary = shader_.vgrfs.size();
    rewrite(
        shader_,
        [&](const Inst& inst) {
          return is_spilled(inst.dst) ||
                 std::ranges::any_of(inst.srcs(), [&](const Reg& src) { return is_spilled(src); });
        },
        [&](const Builder& bld, Inst& inst) { redirect(bld, inst); });
    for (Vgrf& vgrf : std::span(shader_.vgrfs).subspan(first_temporary))
      vgrf.is_spill_temporary = true;
  }

 private:
  // The whole registers of scratch that an operand touches, and the temporary that stands for them.
  struct Window {
    uint32_t slot = 0;
    unsigned registers = 0;
    Reg temporary;
  };

  bool is_spilled(const Reg& reg) const { return reg.is_vgrf() && slots_[reg.nr] != Inst::kNoSlot; }

  Window window_of(const Reg& reg, unsigned bytes) const {
    return {slots_[reg.nr] + reg.offset / grf_ * grf_,
            div_round_up(reg.offset % grf_ + bytes, grf_)};
  }

  void point_at(Reg& reg, const Window& window) const {
    reg.nr = window.temporary.nr;
    reg.offset %= grf_;
  }

  // Sources that read the same registers share one fill.
  Window fill(const Builder& bld, Window window) {
    for (const Window& done : filled_)
      if (done.slot == window.slot && done.registers == window.registers) return done;
    window.temporary = bld.registers(window.registers);
    for (unsigned at = 0; at < window.registers; at += 2)
      transfer(bld.exec_all(std::min(2U, window.registers - at) * grf_ / 4), window, at, false);
    return filled_.emplace_back(window);
  }

  void redirect(const Builder& bld, Inst& inst) {
    filled_.clear();
    for (unsigned i = 0; i < inst.num_srcs; ++i)
      if (is_spilled(inst.src[i]))
        point_at(inst.src[i], fill(bld, window_of(inst.src[i], size_read(inst, i, grf_))));
    if (!is_spilled(inst.dst)) {
      bld.append(&inst);
      return;
    }

    // A store under the same mask leaves the other lanes alone. Any other write that is not whole
    // must first fetch what it keeps.
    const bool masked = writes_lanewise(inst, grf_) && inst.exec_size * 4U <= 2 * grf_;
    const bool covers_all =
        inst.no_mask && inst.dst.offset % grf_ == 0 && inst.dst.is_packed() &&
        (inst.size_written % grf_ == 0 || inst.size_written == shader_.vgrfs[inst.dst.nr].bytes);
    Window window = window_of(inst.dst, inst.size_written);
    if ((masked || covers_all) && !inst.may_skip_lanes()) {
      window.temporary = bld.registers(window.registers);
    } else {
      if (writes_early(inst, grf_)) filled_.clear();
      window = fill(bld, window);
    }
    point_at(inst.dst, window);
    bld.append(&inst);

    const unsigned step = masked ? bld.component_registers() : 2;
    for (unsigned at = 0; at < window.registers; at += step)
      transfer(masked ? bld : bld.exec_all(std::min(2U, window.registers - at) * grf_ / 4), window,
               at, true);
  }

  // One dword for each channel of `bld`.
  void transfer(const Builder& bld, const Window& window, unsigned first_register,
                bool stores) const {
    const uint32_t slot = window.slot + first_register * grf_;
    const Builder::Payload data{byte_offset(window.temporary, first_register * grf_),
                                bld.component_registers()};
    Inst* inst = shader_.device.has_lsc ? lsc_message(bld, slot, data, stores)
                                        : block_message(bld, slot, data, stores);
    inst->spill_slot = slot;
    inst->has_side_effects = stores;
    inst->memory = Memory::scratch;
  }

  Inst* block_message(const Builder& bld, uint32_t slot, const Builder::Payload& data,
                      bool stores) const {
    const intel::Message message = encode(intel::DataPortMessage{
        .op = stores ? intel::DataPortOp::scratch_write : intel::DataPortOp::scratch_read,
        .header = true,
        .block_bytes = static_cast<uint16_t>(data.registers * grf_),
        .scratch_offset = slot});
    const Builder::Payload header{thread_payload(0), 1};
    return stores ? bld.send(message, {}, 0, header, data)
                  : bld.send(message, data.reg, data.registers, header);
  }

  Inst* lsc_message(const Builder& bld, uint32_t slot, const Builder::Payload& data,
                    bool stores) const {
    const intel::Message message =
        encode(shader_.device,
               intel::LscMessage{.op = stores ? intel::LscOp::store : intel::LscOp::load,
                                 .address_type = intel::LscAddressType::ss,
                                 .components = static_cast<uint8_t>(stores ? 1 : bld.width()),
                                 .transpose = !stores});
    const Builder all = stores ? bld.exec_all(bld.width()) : bld.one_register();
    const Reg addresses = stores ? all.add(all.shl(all.channel_numbers(), 2), slot)
                                 : all.copy(Type::ud, imm_ud(slot));
    const Builder::Payload where{addresses, all.component_registers()};
    // The first two dwords of a0 may be waiting for the send that this spill serves.
    const Reg surface = scratch_surface(bld, 2, stores ? data.registers : 0);
    Inst* inst = stores ? bld.send(message, {}, 0, where, data)
                        : bld.scalar().send(message, data.reg, data.registers, where);
    inst->src[send::kExDesc] = surface;
    return inst;
  }

  Shader& shader_;
  unsigned grf_;
  std::vector<uint32_t> slots_;
  std::vector<Window> filled_;
};

}  // namespace

void spill_registers(Shader& shader, std::span<const uint32_t> vgrfs,
                     const backend::SpillSlots& slots) {
  Spiller(shader, vgrfs, slots).run();
}

}  // namespace caprock::brw
