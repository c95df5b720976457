#include "intel/visa/encode.h"

#include <algorithm>

#include "intel/visa/g4/text.h"
#include "util/diagnostic.h"

namespace caprock::visa {
namespace {

using g4::Op;
using intel::Arf;
using intel::Opcode;

class Encoder {
 public:
  explicit Encoder(const g4::Kernel& kernel) : kernel_(kernel), device_(*kernel.platform.device) {}

  std::vector<intel::Inst> run() {
    std::vector<int32_t> starts;
    for (const g4::Block* block : kernel_.blocks) {
      starts.push_back(static_cast<int32_t>(code_.size()));
      for (const g4::Inst& inst : block->insts)
        if (!g4::is_lifetime_marker(inst.op) && inst.op != Op::pseudo_fence) encode(inst);
    }
    link_branches(starts);
    return std::move(code_);
  }

 private:
  intel::Operand place(const g4::Operand& operand) const {
    const g4::Declare& root = *operand.root();
    if (root.file == g4::File::flag) {
      const uint32_t byte = root.location / 8 + operand.root_offset();
      return intel::arf(Arf::flag, byte / 4, operand.type, byte % 4);
    }
    const uint32_t byte = root.location + operand.root_offset();
    if (operand.is_indirect()) {
      intel::Operand indirect = intel::grf(0, operand.type, byte / 2);
      indirect.indirect = true;
      indirect.address_offset = operand.address_offset;
      return indirect;
    }
    if (root.file == g4::File::grf)
      return intel::grf(byte / device_.grf_bytes, operand.type, byte % device_.grf_bytes);
    return intel::arf(root.file == g4::File::address ? Arf::address : root.arf,
                      byte / device_.grf_bytes, operand.type, byte % device_.grf_bytes);
  }

  // Evenly spaced elements take the widest rows that stay in a register, as compaction prefers.
  Region spell(const g4::Operand& source, unsigned byte, unsigned channels) const {
    const Region region = source.region;
    if (!region.is_linear() || region.is_scalar() || source.stride() > 4 || source.is_indirect() ||
        device_.verx10 >= 125)
      return region;
    const unsigned width = std::min({channels, 16U, device_.grf_bytes / source.pitch()});
    const bool is_in_one = byte + channels * source.pitch() <= device_.grf_bytes;
    if (width == 1 || (!is_in_one && byte >= source.pitch())) return region;
    return {static_cast<uint8_t>(width * source.stride()), static_cast<uint8_t>(width),
            region.vstride};
  }

  intel::Operand source(const g4::Inst& inst, const g4::Operand& operand) const {
    if (operand.is_null()) return intel::null_reg(operand.type);
    if (operand.is_immediate()) return intel::imm(operand.type, operand.bits);
    if (operand.kind == g4::OperandKind::address_of)
      return intel::imm(operand.type,
                        operand.root()->location + operand.root_offset() + operand.address_offset);
    intel::Operand result = place(operand);
    const Region region = spell(operand, result.subnr, inst.lanes.size);
    result = result.region(region.vstride, region.width, region.hstride);
    result.negate =
        operand.modifier == Modifier::negate || operand.modifier == Modifier::negate_abs;
    result.abs = operand.modifier >= Modifier::abs;
    result.mme = operand.mme;
    return result;
  }

  intel::Operand destination(const g4::Inst& inst) const {
    const g4::Operand& dst = inst.dst();
    intel::Operand result = dst.is_null() ? intel::null_reg(dst.type) : place(dst);
    result.hstride = dst.stride();
    result.mme = dst.mme;
    // Even one narrow result has the stride of the execution type.
    if (inst.lanes.size == 1 && g4::is_alu(inst.op) && !inst.is_raw_move() &&
        dst.type != Type::bf && dst.is_grf())
      result.hstride = std::clamp(g4::execution_bytes(inst) / dst.size(), 1U, 4U);
    return result;
  }

  void encode_send(const g4::Inst& inst, intel::Inst& out) const {
    out.sfid = inst.message.sfid;
    out.desc = inst.message.desc;
    out.ex_desc = inst.message.ex_desc;
    out.eot = inst.eot;
    out.desc_in_a0 = inst.has(g4::kSrc2) && !inst.src(2).is_null();
    out.src[2] = {};
    if (!inst.has(g4::kSrc3)) return;
    out.ex_desc_in_a0 = true;
    out.ex_desc_subnr = place(inst.src(3)).subnr / 4;
    const auto lsc = intel::decode_lsc(device_, inst.message);
    out.ex_bso = lsc && lsc->address_type != intel::LscAddressType::bti;
  }

  Opcode opcode_of(const g4::Inst& inst) const {
    // Before it had an opcode of its own, macl was a mach that left the accumulator alone.
    if (inst.op == Op::macl && device_.has_acc_write_control) return Opcode::mach;
    const Opcode opcode = g4::op_info(inst.op).hardware;
    if (opcode == Opcode::illegal)
      fail_unsupported("{} has no instruction for {}", device_.name, g4::to_string(kernel_, inst));
    return opcode;
  }

  void encode(const g4::Inst& inst) {
    intel::Inst& out = code_.emplace_back();
    out.opcode = opcode_of(inst);
    out.exec_size = inst.lanes.size;
    out.channel_offset = inst.lanes.offset;
    out.no_mask = inst.lanes.no_mask;
    out.saturate = inst.saturate;
    out.cond_mod = inst.condition;
    out.math = inst.math;
    out.bfn_table = inst.bfn_table;
    out.systolic = inst.systolic;
    out.acc_write = inst.has(g4::kAccDst) && device_.has_acc_write_control;
    for (const g4::Slot slot : {g4::kPredicate, g4::kCondMod})
      if (inst.has(slot)) out.flag = inst.operands[slot]->root()->location / 16;
    if (inst.has(g4::kPredicate)) out.predicate = intel::Predicate::normal;
    out.predicate_inverse = inst.predicate_inverse;

    if (inst.has(g4::kDst)) out.dst = destination(inst);
    for (unsigned i = 0; i < std::min<size_t>(inst.sources().size(), 3); ++i)
      out.src[i] = source(inst, inst.src(i));
    if (inst.op == Op::mov && inst.src(0).is_immediate()) out.imm_high = inst.src(0).bits >> 32;
    if (inst.op == Op::barrier_wait) out.sync = intel::SyncFunction::bar;
    if (inst.op == Op::send) encode_send(inst, out);
    if (inst.target) out.uip = static_cast<int32_t>(inst.target->index);
  }

  // With no channel left on, a goto or join goes to the next join, where some may be waiting.
  void link_branches(const std::vector<int32_t>& starts) {
    int32_t next_join = -1;
    for (auto index = static_cast<int32_t>(code_.size()); index-- > 0;) {
      intel::Inst& inst = code_[index];
      if (inst.opcode == Opcode::join) {
        inst.jip = next_join < 0 ? index + 1 : next_join;
        next_join = index;
      } else if (inst.opcode == Opcode::goto_) {
        inst.uip = starts[inst.uip];
        inst.jip = next_join < 0 ? index + 1 : next_join;
        inst.branch_control = inst.uip <= index;
      } else if (inst.opcode == Opcode::jmpi) {
        inst.jip = starts[std::exchange(inst.uip, 0)];
      }
    }
  }

  const g4::Kernel& kernel_;
  const intel::DeviceInfo& device_;
  std::vector<intel::Inst> code_;
};

}  // namespace

std::vector<intel::Inst> to_machine_instructions(const g4::Kernel& kernel) {
  return Encoder(kernel).run();
}

}  // namespace caprock::visa
