// ALU clauses. A predicated instruction becomes a selection, or a branch if it has an effect.

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "gallium/drivers/r600/sb/from_bytecode/reader.h"

namespace caprock::r600::sb {

void BytecodeReader::read_alu_clause(const CfEntry& entry) {
  locks_ = code_.kcache_of(address_);
  const uint32_t clause = address_;
  for (const AluGroup& group : code_.groups_of(entry)) {
    address_ = group.address;
    read_group(group);
  }
  address_ = clause;
  if (!lds_queue_.empty()) refuse("a clause that leaves results in the LDS queue");
  for (unsigned cell = kChannels * std::max(kFirstClauseTemp, launch_.gpr_count);
       cell < kPredicateCell; ++cell)
    registers_[cell] = {};
}

void BytecodeReader::read_group(const AluGroup& group) {
  std::array<const AluInst*, kMaxSlots> insts{};
  std::array<Operand, kMaxSlots> enabled;
  for (unsigned i = 0; i < group.insts.size(); ++i) {
    const AluInst& inst = group.insts[i];
    const unsigned slot = group.slots[i];
    insts[slot] = &inst;
    sources_[slot] = {};
    for (unsigned s = 0; s < inst.info().sources; ++s)
      sources_[slot][s] = read_source(group, inst, inst.src[s]);
    if (inst.pred_sel == PredicateSelect::off) continue;
    enabled[slot] =
        b_.alu(inst.pred_sel == PredicateSelect::one ? AluOp::setne_int : AluOp::sete_int,
               or_zero(registers_[kPredicateCell]), Operand::literal(0));
  }
  if (std::exchange(pops_queue_, false)) lds_queue_.pop_front();

  results_ = {};
  next_address_register_ = address_register_;
  // Downwards, since a DOT adds the result of the slot after its own.
  for (unsigned slot = kMaxSlots; slot-- > 0;) {
    const AluInst* inst = insts[slot];
    if (!inst) continue;
    results_[slot] = compute(*inst, slot, enabled[slot]);
    if (!inst->clamp && !inst->omod) continue;
    Instr& scaled = b_.alu_instr(AluOp::mov, or_zero(results_[slot]));
    scaled.clamp = inst->clamp;
    scaled.omod = inst->omod;
    results_[slot] = scaled.result();
  }
  for (unsigned slot = 0; slot < kMaxSlots; ++slot)
    if (insts[slot] && insts[slot]->writes_gpr())
      write_result(*insts[slot], results_[slot], enabled[slot]);
  previous_ = results_;
  address_register_ = next_address_register_;
}

Operand BytecodeReader::read_source(const AluGroup& group, const AluInst& inst,
                                    const AluSource& source) {
  if (source.rel && (!source.is_gpr() || inst.index_mode != 0))
    refuse("this kind of relative addressing");
  Operand operand;
  if (source.is_gpr() && source.rel) {
    operand =
        b_.read_element({array_of_[source.sel * kChannels + source.chan], OperandKind::element},
                        or_zero(address_register_));
  } else if (source.is_gpr()) {
    operand = read_register(source.sel, source.chan);
  } else if (source.is_kcache()) {
    const KcacheLock& lock = locks_[source.kcache_set()];
    const unsigned constant = lock.first_line * kKcacheLine + source.kcache_index();
    if (lock.bank_index != IndexMode::none || lock.lines == 3 || constant >= kConstantsPerBuffer)
      refuse("constants from an indexed bank or line");
    operand = Operand::kcache(lock.bank, constant * kChannels + source.chan);
  } else if (source.is_literal() || source.is_inline_constant()) {
    operand = Operand::literal(source.is_literal() ? group.literals[source.chan]
                                                   : sel::kInlineValues[source.sel - sel::kZero]);
  } else if (source.is_previous()) {
    operand = previous_[source.sel == sel::kPreviousScalar ? kTransSlot : source.chan];
  } else if (source.is_parameter() &&
             (is_interpolation(inst.op) || inst.op == AluOp::interp_load_p0)) {
    operand = Operand::parameter(source.sel - sel::kParameter0,
                                 is_interpolation(inst.op) ? 0 : source.chan);
  } else if ((source.sel == sel::kLdsQueueA || source.sel == sel::kLdsQueueAPop) &&
             !lds_queue_.empty()) {
    operand = lds_queue_.front();
    pops_queue_ |= source.sel == sel::kLdsQueueAPop;
  } else if (source.sel == sel::kWaveId || source.sel == sel::kShaderEngineId) {
    operand = Operand::special(source.sel);
  } else {
    refuse(fmt::format("ALU source {} here", source.sel));
  }
  return or_zero(operand).modified(source.abs, source.neg);
}

Operand BytecodeReader::select(Operand enabled, Operand value, Operand otherwise) {
  if (enabled.is_none() || otherwise.is_none()) return value;
  return b_.alu(AluOp::cnde_int, enabled, otherwise, or_zero(value));
}

Operand BytecodeReader::compute(const AluInst& inst, unsigned slot, Operand enabled) {
  const auto& [a, b, c] = sources_[slot];
  const AluInfo& info = inst.info();
  if (inst.op == AluOp::nop) return {};
  if (inst.op == AluOp::mov) return a;
  if (info.family == AluFamily::plain && !alu_function(code_.chip, inst.op))
    return compute_across_slots(inst, slot);
  if (!is_supported(code_.chip, inst.op)) refuse(info.name);
  if (info.family <= AluFamily::select) return b_.alu(inst.op, a, b, c);
  if (info.family == AluFamily::pred) return compare(inst, slot, enabled);

  if (inst.op == AluOp::mova_int) {
    if (code_.chip == Chip::cayman && inst.dst_gpr >= kMovaToIndex0)
      registers_[kIndexCell + (inst.dst_gpr != kMovaToIndex0)] = a;
    else
      next_address_register_ = a;
  } else if (inst.op == AluOp::set_cf_idx0 || inst.op == AluOp::set_cf_idx1) {
    registers_[kIndexCell + (inst.op == AluOp::set_cf_idx1)] = address_register_;
  } else if (const Operand result = apply_effect(inst, slot, enabled); !result.is_none()) {
    lds_queue_.push_back(result);
  }
  return {};
}

Operand BytecodeReader::compute_across_slots(const AluInst& inst, unsigned slot) {
  const auto source = [&](unsigned of_slot, unsigned number) {
    return or_zero(sources_[of_slot][number]);
  };
  switch (inst.op) {
    case AluOp::dot_ieee:
      return b_.alu(AluOp::muladd_ieee, source(slot, 0), source(slot, 1),
                    or_zero(results_[slot + 1]));
    case AluOp::dot4:
    case AluOp::dot4_ieee: {
      const bool ieee = inst.op == AluOp::dot4_ieee;
      Operand sum = b_.alu(ieee ? AluOp::mul_ieee : AluOp::mul, source(0, 0), source(0, 1));
      for (unsigned part = 1; part < kChannels; ++part)
        sum = b_.alu(ieee ? AluOp::muladd_ieee : AluOp::muladd, source(part, 0), source(part, 1),
                     sum);
      return sum;
    }
    case AluOp::cube:
      return b_.alu_instr(inst.op, source(2, 0), source(3, 0), source(0, 0)).result(slot);
    case AluOp::interp_x:
    case AluOp::interp_xy:
    case AluOp::interp_z:
    case AluOp::interp_zw: {
      if (source(slot, 1).kind != OperandKind::parameter) break;
      const bool low = inst.op == AluOp::interp_x || inst.op == AluOp::interp_xy;
      return b_
          .alu_instr(low ? AluOp::interp_xy : AluOp::interp_zw, source(slot & ~1U, 0),
                     source(slot | 1, 0), source(slot, 1))
          .result(slot % 2);
    }
    case AluOp::interp_load_p0:
      if (source(slot, 0).kind != OperandKind::parameter) break;
      return b_.alu(inst.op, source(slot, 0));
    // Only the pair that counts the lanes below this one.
    case AluOp::mbcnt_32hi_int:
      if (slot != 1) break;
      return {};
    case AluOp::mbcnt_32lo_accum_prev_int:
      if (slot != 0 || source(0, 0) != source(1, 0) || !results_[1].is_none()) break;
      return b_.alu(inst.op, source(0, 0));
    default: break;
  }
  refuse(inst.info().name);
}

Operand BytecodeReader::compare(const AluInst& inst, unsigned slot, Operand enabled) {
  const AluOp op = *find_comparison(AluFamily::set, inst.info().condition, inst.info().source_type);
  const Operand holds = b_.alu(op, sources_[slot][0], sources_[slot][1]);
  if (inst.update_pred)
    registers_[kPredicateCell] = select(enabled, holds, registers_[kPredicateCell]);
  if (inst.update_exec_mask) {
    if (!branch_condition_.is_none() || inst.omod)
      refuse("more than a plain change of the execution mask");
    branch_condition_ = select(enabled, holds, Operand::literal(~0U));
  }
  return b_.alu(AluOp::cnde_int, holds, Operand::literal(kFloatOne), Operand::literal(0));
}

// A kill, a barrier or an LDS operation. Returns what it adds to the queue.
Operand BytecodeReader::apply_effect(const AluInst& inst, unsigned slot, Operand enabled) {
  const auto& [a, b, c] = sources_[slot];
  if (inst.lds_offset != (inst.op == AluOp::lds_write_rel)) refuse("this LDS offset");
  Region* region = nullptr;
  if (!enabled.is_none() && inst.op != AluOp::group_barrier) {
    b_.alu_instr(AluOp::pred_setne_int, enabled, Operand::literal(0));
    region = &b_.begin_if();
  }
  const Instr& instr = b_.alu_instr(inst.op, a, b, c);
  if (!region) return instr.num_dsts ? instr.result() : Operand{};
  b_.begin_else(*region);
  b_.end_region(*region);
  if (!instr.num_dsts) return {};
  Instr& phi = b_.phi(b_.block(), 2);
  phi.src[0] = instr.result();
  phi.src[1] = Operand::literal(0);
  return phi.result();
}

void BytecodeReader::write_result(const AluInst& inst, Operand result, Operand enabled) {
  const unsigned cell = inst.dst_gpr * kChannels + inst.dst_chan;
  if (!inst.dst_rel)
    return write_cell(cell,
                      select(enabled, result, enabled.is_none() ? Operand{} : read_cell(cell)));
  if (inst.index_mode != 0) refuse("this kind of relative addressing");
  const Operand element = {array_of_[cell], OperandKind::element};
  // Where the predicate fails the index may be anything, so those lanes rewrite the first element.
  const Operand index = select(enabled, or_zero(address_register_), Operand::literal(0));
  if (!enabled.is_none()) result = select(enabled, result, read_cell(cell));
  b_.write_element(element, index, or_zero(result));
  for (unsigned other = inst.dst_chan; other < kPredicateCell; other += kChannels)
    if (is_element(other)) registers_[other] = {};
}

}  // namespace caprock::r600::sb
