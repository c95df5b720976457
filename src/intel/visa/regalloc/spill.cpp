#include <algorithm>
#include <bit>

#include "compiler/backend/spill_slots.h"
#include "intel/visa/g4/builder.h"
#include "intel/visa/regalloc/regalloc.h"
#include "util/bits.h"
#include "util/diagnostic.h"

namespace caprock::visa::g4 {
namespace {

// Gives each mention of a variable a temporary of just the registers that it touches.
class ScratchSpiller {
 public:
  ScratchSpiller(Kernel& kernel, const LiveRanges& live, std::span<const uint32_t> requests)
      : kernel_(kernel),
        live_(live),
        grf_bytes_(kernel.platform.grf_bytes()),
        homes_(live.variables.size()) {
    const backend::SpillSlots slots =
        backend::assign_spill_slots(requests, live.requests, live.intervals);
    const uint32_t base = align_up(kernel.scratch_bytes, grf_bytes_);
    kernel.scratch_bytes = base + slots.units * grf_bytes_;
    for (size_t i = 0; i < requests.size(); ++i) {
      homes_[requests[i]].offset = base + slots.first_units[i] * grf_bytes_;
      live.variables[requests[i]]->location = Declare::kUnassigned;
    }
  }

  void run() {
    for (Block* block : kernel_.blocks) {
      for (Inst& inst : block->insts) {
        for (const Slot slot : {kSrc0, kSrc1, kSrc2, kSrc3, kDst})
          if (inst.has(slot) && inst.operands[slot]->is_grf()) rewrite(inst, slot);
      }
    }
    for (const Home& home : homes_)
      if (home.offset != kInRegisters) kernel_.spilled_lines.push_back(home.line);
  }

 private:
  static constexpr uint32_t kInRegisters = UINT32_MAX;
  // In positions: a temporary also serves the next two instructions.
  static constexpr uint32_t kReuseDistance = 4;

  struct Home {
    uint32_t offset = kInRegisters;
    Declare* latest = nullptr;
    uint32_t latest_position = 0;
    uint32_t line = 0;  // Of its first write.
  };

  void transfer(const Builder& builder, Op op, const Home& home, Declare* temporary) const {
    Inst& inst = builder.with(Lanes::unmasked(kernel_.platform.native_width())).emit(op);
    inst.data_bytes = temporary->size;
    inst.number = home.offset + temporary->holds_offset;
    kernel_.set(inst, op == Op::fill ? kDst : kSrc0, direct(temporary, Type::ud));
  }

  // Whether a write leaves anything of the old registers that matters.
  bool keeps_old_bytes(const Inst& inst, const Operand& dst, Bounds span) const {
    const Bounds wanted{span.left, std::min(span.right, dst.root()->size - 1)};
    if (inst.lanes.no_mask && !inst.writes_conditionally() && is_alu(inst.op) && dst.is_dense &&
        dst.bounds == wanted)
      return false;
    const uint32_t first_unit = live_.request_of(*dst.root()).first_unit;
    for (uint32_t unit = span.left / grf_bytes_; unit <= span.right / grf_bytes_; ++unit)
      if (live_.intervals[first_unit + unit].begin < inst.position) return true;
    return false;
  }

  void rewrite(Inst& inst, Slot slot) {
    Operand operand = *inst.operands[slot];
    Home& home = homes_[live_.index[operand.root()->id]];
    if (home.offset == kInRegisters) return;
    if (is_lifetime_marker(inst.op)) return Kernel::remove(inst);
    if (slot == kDst && !home.line) home.line = inst.line;

    const Bounds span{operand.bounds.left & ~(grf_bytes_ - 1),
                      operand.bounds.right | (grf_bytes_ - 1)};
    Declare* temporary = home.latest;
    // Blocks are further apart than the distance.
    const bool reuses =
        slot != kDst && temporary && inst.position - home.latest_position <= kReuseDistance &&
        Bounds{temporary->holds_offset, temporary->holds_offset + temporary->size - 1}.contains(
            span);
    if (!reuses) {
      temporary = kernel_.add_temporary(File::grf, span.size());
      temporary->holds = operand.root();
      temporary->holds_offset = span.left;
      if (slot != kDst || keeps_old_bytes(inst, operand, span))
        transfer(Builder::before(kernel_, inst), Op::fill, home, temporary);
      if (slot == kDst) transfer(Builder::after(kernel_, inst), Op::spill, home, temporary);
      home.latest = temporary;
      home.latest_position = inst.position;
    }
    operand.offset = operand.root_offset() - temporary->holds_offset;
    operand.base = temporary;
    kernel_.set(inst, slot, operand);
  }

  Kernel& kernel_;
  const LiveRanges& live_;
  unsigned grf_bytes_;
  std::vector<Home> homes_;
};

// All of a flag or address variable, as words.
void copy_words(const Builder& builder, const Declare& variable, Declare* to, Declare* from) {
  if (variable.file == File::address) {
    builder.with(Lanes::unmasked(std::bit_ceil(variable.size / 2)))
        .mov(direct(to, Type::uw), direct(from, Type::uw));
    return;
  }
  const Type type = variable.size > 16 ? Type::ud : Type::uw;
  builder.scalar().mov(direct(to, type), direct(from, type));
}

void rewrite_through(Kernel& kernel, Inst& inst, Declare* variable, Declare* home) {
  Declare* temporary = kernel.add_temporary(
      variable->file, variable->file == File::flag ? variable->size : home->size);
  temporary->pointees = variable->pointees;
  bool is_read = false;
  bool is_written = false;
  for (unsigned slot = 0; slot < kSlotCount; ++slot) {
    Operand* operand = inst.operands[slot];
    if (!operand || !operand->base || operand->root() != variable) continue;
    const bool writes = is_result(static_cast<Slot>(slot)) && !operand->is_indirect();
    is_written |= writes;
    is_read |= !writes || !inst.lanes.no_mask || inst.writes_conditionally() ||
               operand->bounds.size() < variable->size;
    operand->offset = operand->root_offset();
    operand->base = temporary;
  }
  if (is_read) copy_words(Builder::before(kernel, inst), *variable, temporary, home);
  if (is_written) copy_words(Builder::after(kernel, inst), *variable, home, temporary);
}

void emit_block_message(const Builder& builder, bool is_spill, const Operand& data, uint32_t offset,
                        unsigned registers) {
  constexpr uint32_t kMaxOffset = 128 << 10;
  Kernel& kernel = builder.kernel();
  if (offset >= kMaxOffset) fail_unsupported("the kernel spills more than {} bytes", kMaxOffset);
  const intel::Message message = intel::encode(intel::DataPortMessage{
      .op = is_spill ? intel::DataPortOp::scratch_write : intel::DataPortOp::scratch_read,
      .block_bytes = static_cast<uint16_t>(32 * registers),
      .scratch_offset = offset});
  const Operand header = direct(kernel.payload, Type::ud);
  const Builder all = builder.with(Lanes::unmasked(16));
  if (is_spill)
    all.send(message.with_lengths(1, registers, 0), null_operand(), 0, header, data);
  else
    all.send(message.with_lengths(1, 0, registers), data, 0, header);
}

void emit_lsc_message(const Builder& builder, bool is_spill, const Operand& data, uint32_t offset,
                      unsigned registers, const Operand& surface) {
  Kernel& kernel = builder.kernel();
  const intel::Message message =
      intel::encode(*kernel.platform.device,
                    intel::LscMessage{.op = is_spill ? intel::LscOp::store : intel::LscOp::load,
                                      .address_type = intel::LscAddressType::ss,
                                      .components = static_cast<uint8_t>(16 * registers),
                                      .transpose = true});
  const Operand address = direct(kernel.spill_address, Type::ud);
  builder.mov(address, immediate(Type::ud, offset));
  Inst& send = is_spill ? builder.send(message.with_lengths(1, registers, 0), null_operand(), 0,
                                       address, data)
                        : builder.send(message.with_lengths(1, 0, registers), data, 0, address);
  kernel.set(send, kSrc2, null_operand());
  kernel.set(send, kSrc3, surface.scalar());
}

}  // namespace

void spill_to_scratch(Kernel& kernel, const LiveRanges& live, std::span<const uint32_t> requests) {
  ScratchSpiller(kernel, live, requests).run();
}

void spill_to_registers(Kernel& kernel, const LiveRanges& live,
                        std::span<const uint32_t> requests) {
  std::vector<Declare*> homes(kernel.declares.size());
  for (const uint32_t request : requests) {
    const Declare& variable = *live.variables[request];
    homes[variable.id] =
        kernel.add_declare(File::grf, variable.file == File::flag ? (variable.size > 16 ? 4 : 2)
                                                                  : std::bit_ceil(variable.size));
    homes[variable.id]->is_local = variable.is_local;
  }
  for (Block* block : kernel.blocks) {
    for (Inst& inst : block->insts) {
      for (const Operand* operand : inst.operands) {
        Declare* root = operand && operand->base ? operand->root() : nullptr;
        if (root && root->id < homes.size() && homes[root->id])
          rewrite_through(kernel, inst, root, homes[root->id]);
      }
    }
  }
}

bool expand_spills(Kernel& kernel) {
  // With LSC, a0.2 names the scratch surface. If others use the register it is put back each time.
  const bool shares_address = std::ranges::any_of(
      kernel.declares, [](const Declare* declare) { return declare->file == File::address; });
  Operand surface;
  const auto name_surface = [&](const Builder& builder) {
    builder.emit(Op::shr, surface,
                 {direct(kernel.payload, Type::ud, 20).scalar(), immediate(Type::uw, 4)});
  };
  if (kernel.spill_address) {
    surface = direct(kernel.add_declare(File::address, 4), Type::ud);
    surface.base->location = 8;
    surface.base->is_fixed = true;
    if (!shares_address)
      name_surface(
          Builder(kernel, *kernel.blocks[0], kernel.blocks[0]->insts.first(), Lanes::scalar()));
  }

  bool progress = false;
  const unsigned grf_bytes = kernel.platform.grf_bytes();
  for (Block* block : kernel.blocks) {
    for (Inst& inst : block->insts) {
      if (inst.op != Op::spill && inst.op != Op::fill) continue;
      const Builder builder = Builder::before(kernel, inst).scalar();
      const bool borrows = kernel.spill_address && shares_address;
      if (borrows) {
        builder.mov(direct(kernel.spill_address, Type::ud, 4), surface);
        name_surface(builder);
      }
      const bool is_spill = inst.op == Op::spill;
      for (uint32_t done = 0; done < inst.data_bytes;) {
        const unsigned registers =
            std::min(std::bit_floor((inst.data_bytes - done) / grf_bytes), 4U);
        const Operand data = (is_spill ? inst.src(0) : inst.dst()).plus_bytes(done);
        if (kernel.spill_address)
          emit_lsc_message(builder, is_spill, data, inst.number + done, registers, surface);
        else
          emit_block_message(builder, is_spill, data, inst.number + done, registers);
        done += registers * grf_bytes;
      }
      if (borrows) builder.mov(surface, direct(kernel.spill_address, Type::ud, 4));
      Kernel::remove(inst);
      progress = true;
    }
  }
  return progress;
}

}  // namespace caprock::visa::g4
