// An ALU group: every slot reads, then all compute, then all write.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "gallium/drivers/r600/sim/wave.h"
#include "sim/cube.h"
#include "sim/sampler.h"

namespace caprock::r600 {
namespace {

float as_float(uint32_t bits) { return std::bit_cast<float>(bits); }
uint32_t as_bits(float value) { return std::bit_cast<uint32_t>(value); }

class GroupRun {
 public:
  GroupRun(Wave& wave, const AluGroup& group)
      : wave_(wave),
        group_(group),
        previous_(wave.results[wave.current_results]),
        results_(wave.results[wave.current_results ^ 1]) {}

  bool run() {
    for (unsigned i = 0; i < group_.insts.size(); ++i) read_sources(i);
    for (unsigned slot = 0; slot < kMaxSlots; ++slot)
      if (!insts_[slot]) results_[slot].poison = kAllLanes;
    // Downwards, since a DOT adds the result of the slot after its own.
    for (unsigned slot = kMaxSlots; slot-- > 0;)
      if (insts_[slot]) compute(slot);
    if (pops_queue_) wave_.lds_queue.pop_front();
    const LaneMask predicate = wave_.predicate;
    for (unsigned i = 0; i < group_.insts.size(); ++i) write(i, predicate);
    if (loaded_address_) {
      wave_.address = *loaded_address_;
      wave_.address_loaded = true;
    }
    wave_.current_results ^= 1;
    return barrier_;
  }

 private:
  void read_sources(unsigned position) {
    const AluInst& inst = group_.insts[position];
    const unsigned slot = group_.slots[position];
    insts_[slot] = &inst;
    const unsigned count = inst.info().sources;
    for (unsigned i = 0; i < count; ++i) {
      const AluSource& source = inst.src[i];
      Lanes& buffer = wave_.operands[slot][i];
      const Lanes* value = &read(inst, source, buffer);
      if (source.abs || source.neg) {
        for (unsigned lane = 0; lane < kLanes; ++lane)
          buffer.bits[lane] = apply_source_modifiers(value->bits[lane], source.abs, source.neg);
        buffer.poison = value->poison;
        value = &buffer;
      }
      sources_[slot][i] = value;
    }
    for (unsigned i = count; i < 3; ++i) sources_[slot][i] = &wave_.operands[slot][i];
    if (is_lds(inst.info()))
      for (unsigned i = 0; i < count; ++i) keep_until_written(slot, i);
  }

  // An LDS operation uses its sources after earlier slots have written.
  void keep_until_written(unsigned slot, unsigned source) {
    wave_.operands[slot][source] = *sources_[slot][source];
    sources_[slot][source] = &wave_.operands[slot][source];
  }

  const Lanes& read(const AluInst& inst, const AluSource& source, Lanes& buffer) {
    if (source.is_gpr() && !source.rel) return wave_.gprs[source.sel][source.chan];
    if (source.sel == sel::kPreviousVector) return previous_[source.chan];
    if (source.sel == sel::kPreviousScalar) return previous_[kTransSlot];
    if (source.is_gpr()) {
      buffer.poison = kAllLanes;
      for (unsigned lane : set_bits(wave_.active))
        if (const auto gpr = relative_gpr(inst, source.sel, lane))
          buffer.merge(wave_.gprs[*gpr][source.chan], lane_bit(lane));
      buffer.poison |= wave_.address.poison;
    } else if (source.sel == sel::kLdsQueueA || source.sel == sel::kLdsQueueAPop) {
      if (wave_.lds_queue.empty()) sim::fault(sim::FaultKind::hazard, "the LDS queue is empty");
      buffer = wave_.lds_queue.front();
      pops_queue_ |= source.sel == sel::kLdsQueueAPop;
    } else {
      buffer.fill(uniform_value(source));
    }
    return buffer;
  }

  std::optional<unsigned> relative_gpr(const AluInst& inst, unsigned base, unsigned lane) const {
    if (inst.index_mode != 0) fail_unsimulated("indexing by the loop counter");
    require_address();
    const uint32_t gpr = base + wave_.address.bits[lane];
    return gpr < wave_.machine.launch.gpr_count ? std::optional(gpr) : std::nullopt;
  }

  void require_address() const {
    if (!wave_.address_loaded)
      sim::fault(sim::FaultKind::hazard, "no earlier group of the clause loads AR");
  }

  uint32_t uniform_value(const AluSource& source) const {
    if (source.is_literal()) return group_.literals[source.chan];
    if (source.is_inline_constant()) return sel::kInlineValues[source.sel - sel::kZero];
    if (source.is_kcache()) return kcache_value(source);
    if (source.sel == sel::kWaveId) return wave_.id;
    if (source.sel == sel::kShaderEngineId || source.is_parameter()) return 0;
    fail_unsimulated(fmt::format("ALU source {}", source.sel));
  }

  uint32_t kcache_value(const AluSource& source) const {
    const KcacheLock& lock = wave_.kcache[source.kcache_set()];
    if (source.rel || lock.lines == 3) fail_unsimulated("relative addressing of constants");
    if (source.kcache_index() >= lock.lines * kKcacheLine)
      fault_instruction("the clause has not locked KC{}[{}]", source.kcache_set(),
                        source.kcache_index());
    const TableEntry& buffer =
        wave_.machine.tables.constant_buffers.at(wave_.indexed(lock.bank, lock.bank_index));
    const uint32_t constant = lock.first_line * kKcacheLine + source.kcache_index();
    const bool strict = wave_.machine.settings.strict && (wave_.active & wave_.valid);
    uint32_t value = 0;
    if (const uint8_t* bytes = buffer.read(16 * constant + 4 * source.chan, 4, strict))
      std::memcpy(&value, bytes, 4);
    return value;
  }

  void compute(unsigned slot) {
    const AluInst& inst = *insts_[slot];
    Lanes& result = results_[slot];
    const auto& [a, b, c] = sources_[slot];
    result.poison = 0;
    for (unsigned i = 0; i < inst.info().sources; ++i) result.poison |= sources_[slot][i]->poison;
    if (const AluFunction function = wave_.machine.alu_functions[static_cast<size_t>(inst.op)]) {
      function(a->bits.data(), b->bits.data(), c->bits.data(), result.bits.data(), kLanes);
      if (result.poison) narrow_poison(slot, function);
    } else {
      compute_special(slot);
    }
    if (inst.omod || inst.clamp)
      for (uint32_t& bits : result.bits) bits = apply_result_modifiers(bits, inst.omod, inst.clamp);
  }

  // A selection takes poison only from its condition and the side that it chose.
  void narrow_poison(unsigned slot, AluFunction function) {
    if (insts_[slot]->info().family != AluFamily::select) return;
    const auto& [condition, first, second] = sources_[slot];
    LaneMask& poison = results_[slot].poison;
    for (unsigned lane : set_bits(poison & ~condition->poison)) {
      const uint32_t sides[] = {static_cast<uint32_t>(first->poison >> lane & 1),
                                static_cast<uint32_t>(second->poison >> lane & 1)};
      uint32_t poisoned = 0;
      function(&condition->bits[lane], &sides[0], &sides[1], &poisoned, 1);
      if (!poisoned) poison &= ~lane_bit(lane);
    }
  }

  void compute_special(unsigned slot) {
    const AluInst& inst = *insts_[slot];
    switch (inst.op) {
      case AluOp::dot_ieee: return chain_dot(slot);
      case AluOp::dot4: return dot4(slot, AluOp::mul);
      case AluOp::dot4_ieee: return dot4(slot, AluOp::mul_ieee);
      case AluOp::cube: return cube(slot);
      case AluOp::interp_x:
      case AluOp::interp_xy: return interpolate(slot, slot % 2);
      case AluOp::interp_z:
      case AluOp::interp_zw: return interpolate(slot, 2 + slot % 2);
      case AluOp::interp_load_p0:
        return results_[slot].fill((*batch().vertices[0])[varying(inst.src[0])][inst.src[0].chan]);
      case AluOp::mbcnt_32lo_accum_prev_int:
      case AluOp::mbcnt_32hi_int: return count_lanes_below(slot);
      case AluOp::mova_int: results_[slot] = *sources_[slot][0]; return;
      case AluOp::nop:
      case AluOp::group_barrier:
      case AluOp::set_cf_idx0:
      case AluOp::set_cf_idx1: results_[slot].poison = kAllLanes; return;
      default:
        if (!is_lds(inst.info())) fail_unsimulated(inst.info().name);
        results_[slot].poison = kAllLanes;
    }
  }

  const Lanes& partner(unsigned slot, unsigned other, unsigned source) const {
    if (other >= kTransSlot || !insts_[other] || insts_[other]->op != insts_[slot]->op)
      fault_instruction("{} lacks its other slots", insts_[slot]->info().name);
    return *sources_[other][source];
  }

  void apply(AluOp op, const Lanes& a, const Lanes& b, Lanes& result) const {
    wave_.machine.alu_functions[static_cast<size_t>(op)](a.bits.data(), b.bits.data(), nullptr,
                                                         result.bits.data(), kLanes);
    result.poison = a.poison | b.poison;
  }

  void chain_dot(unsigned slot) {
    if (slot + 1 >= kTransSlot || !insts_[slot + 1])
      fault_instruction("DOT_IEEE needs an instruction in the next slot");
    apply(AluOp::mul_ieee, *sources_[slot][0], *sources_[slot][1], results_[slot]);
    apply(AluOp::add, results_[slot], results_[slot + 1], results_[slot]);
  }

  void dot4(unsigned slot, AluOp multiply) {
    apply(multiply, partner(slot, 0, 0), partner(slot, 0, 1), results_[slot]);
    for (unsigned other = 1; other < kChannels; ++other) {
      Lanes product;
      apply(multiply, partner(slot, other, 0), partner(slot, other, 1), product);
      apply(AluOp::add, results_[slot], product, results_[slot]);
    }
  }

  // The first sources are (z, z, x, y); the results are (tc, sc, twice the major axis, the face).
  void cube(unsigned slot) {
    const Lanes* axes[] = {&partner(slot, 2, 0), &partner(slot, 3, 0), &partner(slot, 0, 0)};
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      const std::array<float, 3> direction = {as_float(axes[0]->bits[lane]),
                                              as_float(axes[1]->bits[lane]),
                                              as_float(axes[2]->bits[lane])};
      const unsigned face = sim::project_cube(direction).face;
      const sim::FaceVector vector = sim::to_face(face, direction);
      const float parts[] = {vector.tc, vector.sc, 2 * direction[face / 2],
                             static_cast<float>(face)};
      results_[slot].bits[lane] = as_bits(parts[slot]);
    }
    results_[slot].poison = axes[0]->poison | axes[1]->poison | axes[2]->poison;
  }

  const sim::FragmentBatch& batch() const {
    if (!wave_.machine.work.fragments) fault_instruction("only a pixel shader has parameters");
    return *wave_.machine.work.fragments;
  }

  uint32_t varying(const AluSource& source) const {
    const std::vector<uint32_t>& parameters = wave_.machine.launch.parameters;
    if (!source.is_parameter() || source.sel - size_t{sel::kParameter0} >= parameters.size())
      sim::fault(sim::FaultKind::unmapped, "the source is not a parameter of the launch state");
    return parameters[source.sel - sel::kParameter0];
  }

  // Slots work in pairs: the even one reads J and the odd one I.
  void interpolate(unsigned slot, unsigned component) {
    const Lanes& j = partner(slot, slot & ~1U, 0);
    const Lanes& i = partner(slot, slot | 1, 0);
    const uint32_t from = varying(insts_[slot]->src[1]);
    for (unsigned lane = 0; lane < kLanes; ++lane)
      results_[slot].bits[lane] = as_bits(sim::interpolate(
          batch(), from, component, {as_float(i.bits[lane]), as_float(j.bits[lane])}));
    results_[slot].poison = i.poison | j.poison;
  }

  // The source is one half of a lane mask. The low half adds the next slot's count.
  void count_lanes_below(unsigned slot) {
    const bool high = insts_[slot]->op == AluOp::mbcnt_32hi_int;
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      const LaneMask mask = LaneMask{sources_[slot][0]->bits[lane]} << (high ? 32 : 0);
      results_[slot].bits[lane] = std::popcount(mask & low_bits(lane));
    }
    if (!high) apply(AluOp::add_int, results_[slot], results_[slot + 1], results_[slot]);
  }

  void write(unsigned position, LaneMask predicate) {
    const AluInst& inst = group_.insts[position];
    const unsigned slot = group_.slots[position];
    const Lanes& result = results_[slot];
    LaneMask lanes = wave_.active;
    if (inst.pred_sel != PredicateSelect::off)
      lanes &= inst.pred_sel == PredicateSelect::one ? predicate : ~predicate;
    wave_.count_instructions(1, lanes);

    if (inst.info().family != AluFamily::plain) apply_effect(slot, lanes);
    if (inst.writes_gpr() && inst.dst_rel)
      write_relative(inst, result, lanes);
    else if (inst.writes_gpr())
      wave_.gprs[inst.dst_gpr][inst.dst_chan].merge(result, lanes);
    if (wave_.traces(lanes)) trace(position, result);
  }

  void write_relative(const AluInst& inst, const Lanes& result, LaneMask lanes) {
    wave_.require_written(wave_.address.poison, lanes, "the index of a register");
    for (unsigned lane : set_bits(lanes)) {
      if (const auto gpr = relative_gpr(inst, inst.dst_gpr, lane))
        wave_.gprs[*gpr][inst.dst_chan].merge(result, lane_bit(lane));
      else if (wave_.is_strict(lane))
        sim::fault(sim::FaultKind::out_of_bounds, "lane {} writes past the last register", lane);
    }
  }

  void apply_effect(unsigned slot, LaneMask lanes) {
    const AluInst& inst = *insts_[slot];
    const Lanes& result = results_[slot];
    if (is_lds(inst.info())) return run_lds_instruction(wave_, inst, sources_[slot], lanes);
    if (inst.info().family == AluFamily::pred) return set_predicate(inst, result, lanes);
    if (inst.info().family == AluFamily::kill) {
      wave_.require_written(result.poison, lanes, "the condition of a kill");
      wave_.valid &= ~(lanes & ~zero_lanes(result));
    } else if (inst.op == AluOp::group_barrier) {
      barrier_ = true;
      ++wave_.profile->barriers;
    } else if (inst.op == AluOp::set_cf_idx0 || inst.op == AluOp::set_cf_idx1) {
      require_address();
      load_index(inst.op == AluOp::set_cf_idx1, wave_.address, lanes);
    } else if (inst.op == AluOp::mova_int) {
      if (wave_.machine.launch.chip == Chip::cayman && inst.dst_gpr >= kMovaToIndex0)
        load_index(inst.dst_gpr != kMovaToIndex0, result, lanes);
      else
        loaded_address_ = &result;
    }
  }

  static LaneMask zero_lanes(const Lanes& value) {
    LaneMask zeros = 0;
    for (unsigned lane = 0; lane < kLanes; ++lane) zeros |= LaneMask{value.bits[lane] == 0} << lane;
    return zeros;
  }

  void set_predicate(const AluInst& inst, const Lanes& result, LaneMask lanes) {
    const LaneMask holds = zero_lanes(result);
    if (inst.update_pred || inst.update_exec_mask)
      wave_.require_written(result.poison, lanes, "the condition of a branch");
    if (inst.update_pred) wave_.predicate = (wave_.predicate & ~lanes) | (holds & lanes);
    if (inst.update_exec_mask) wave_.active_after_clause &= holds | ~lanes;
  }

  // An index register holds one value for the whole wavefront. Pixels that count go first.
  void load_index(unsigned number, const Lanes& value, LaneMask lanes) {
    wave_.require_written(value.poison, lanes, "a resource index");
    if (lanes & wave_.valid) lanes &= wave_.valid;
    wave_.index_registers[number] = lanes ? value.bits[std::countr_zero(lanes)] : 0;
  }

  void trace(unsigned position, const Lanes& result) const {
    const AluInst& inst = group_.insts[position];
    std::string written;
    if (inst.writes_gpr() && !inst.dst_rel)
      written = wave_.traced_value(inst.dst_gpr, inst.dst_chan);
    else if (!(result.poison & wave_.traced))
      written = fmt::format(" {:#010x}", result.bits[std::countr_zero(wave_.traced)]);
    wave_.trace(group_.address + position, to_string(inst, group_.literals), written);
  }

  Wave& wave_;
  const AluGroup& group_;
  const std::array<Lanes, kMaxSlots>& previous_;
  std::array<Lanes, kMaxSlots>& results_;
  std::array<const AluInst*, kMaxSlots> insts_{};
  std::array<std::array<const Lanes*, 3>, kMaxSlots> sources_{};
  const Lanes* loaded_address_ = nullptr;
  bool pops_queue_ = false;
  bool barrier_ = false;
};

}  // namespace

bool run_alu_group(Wave& wave, const AluGroup& group) { return GroupRun(wave, group).run(); }

}  // namespace caprock::r600
