// What control flow instructions write: exports, scratch, and random access targets.

#include <algorithm>
#include <bit>
#include <cstring>

#include "gallium/drivers/r600/sim/wave.h"
#include "sim/atomic.h"

namespace caprock::r600 {
namespace {

uint32_t& vertex_output(const Wave& wave, const CfInst& inst, unsigned base, unsigned lane,
                        unsigned component) {
  sim::Varyings& outputs = wave.machine.work.vertices->outputs[wave.first_lane + lane];
  if (inst.type == static_cast<uint8_t>(ExportType::parameter))
    return outputs[wave.machine.launch.parameters[base]][component];
  if (base == kExportPosition) return outputs[kVaryingPos][component];
  if (base != kExportMisc) return outputs[kVaryingClipDist0 + base - kExportClip][component];
  // The edge flag goes where no built-in lies.
  constexpr uint32_t kMisc[] = {kVaryingPointSize, kVaryingPointSize, kVaryingLayer,
                                kVaryingViewport};
  return outputs[kMisc[component]][component == 1];
}

void export_pixel(const Wave& wave, unsigned base, unsigned lane, unsigned component,
                  uint32_t value) {
  sim::FragmentOutput& output = wave.machine.work.fragments->outputs[wave.first_lane + lane];
  if (base != kExportDepth) {
    const bool second = wave.machine.launch.dual_source && base == 1;
    (second ? output.dual_source : output.colors[base])[component] = value;
  } else if (component == 0) {
    output.wrote_depth = true;
    output.depth = std::bit_cast<float>(value);
  } else if (component == 1) {
    output.wrote_stencil = true;
    output.stencil = value;
  } else if (component == 2) {
    output.wrote_sample_mask = true;
    output.sample_mask = value;
  }
}

bool has_export(const Machine& machine, ExportType type, unsigned base) {
  if (type == ExportType::pixel)
    return machine.work.fragments && (base < kMaxColorAttachments || base == kExportDepth);
  if (type == ExportType::position)
    return machine.work.vertices && base >= kExportPosition && base <= kExportClip + 1;
  return machine.work.vertices && base < machine.launch.parameters.size();
}

void export_register(Wave& wave, const CfInst& inst, unsigned step, LaneMask lanes) {
  const unsigned base = inst.array_base + step;
  const auto type = static_cast<ExportType>(inst.type);
  for (unsigned c = 0; c < kChannels; ++c) {
    const unsigned selector = inst.swizzle[c];
    if (selector > kSelectOne) continue;
    // A vertex shader must export one parameter, even if nothing reads it.
    if (type == ExportType::parameter && wave.machine.launch.parameters.empty()) continue;
    if (!has_export(wave.machine, type, base))
      sim::fault(sim::FaultKind::unmapped, "this stage has no export {} of that type", base);
    Lanes value;
    value.fill(selector == kSelectOne ? kFloatOne : 0);
    if (selector < kChannels) value = wave.gprs[inst.gpr + step][selector];
    wave.require_written(value.poison, lanes, "an exported value");
    for (unsigned lane : set_bits(lanes & wave.valid)) {
      if (type == ExportType::pixel)
        export_pixel(wave, base, lane, c, value.bits[lane]);
      else
        vertex_output(wave, inst, base, lane, c) = value.bits[lane];
    }
  }
}

std::optional<sim::AtomicOp> atomic_of(RatOp op) {
  using Atomic = sim::AtomicOp;
  switch (without_return(op)) {
    case RatOp::store_raw: return Atomic::xchg;
    case RatOp::cmpxchg_int: return Atomic::cmpxchg;
    case RatOp::add:
    case RatOp::sub: return Atomic::iadd;
    case RatOp::min_int: return Atomic::imin;
    case RatOp::min_uint: return Atomic::umin;
    case RatOp::max_int: return Atomic::imax;
    case RatOp::max_uint: return Atomic::umax;
    case RatOp::and_: return Atomic::iand;
    case RatOp::or_: return Atomic::ior;
    case RatOp::xor_: return Atomic::ixor;
    case RatOp::inc_uint: return Atomic::inc_wrap;
    case RatOp::dec_uint: return Atomic::dec_wrap;
    default: return std::nullopt;
  }
}

// A buffer's index counts dwords. The data register holds the operand in x, where the result
// goes in y, and a mask or the value to compare with in z or w.
class RatRun {
 public:
  RatRun(Wave& wave, const CfInst& inst)
      : wave_(wave),
        inst_(inst),
        entry_(wave.machine.tables.rats.at(wave.indexed(inst.rat_id, inst.rat_index))),
        data_(wave.gprs[inst.gpr]),
        index_(wave.gprs[inst.index_gpr]) {}

  void run(LaneMask lanes) {
    require_operands(lanes);
    for (unsigned lane : set_bits(lanes)) {
      if (is_store())
        store(lane);
      else if (inst_.rat_op == RatOp::nop_rtn)
        give_back(lane, load(lane));
      else
        give_back(lane, {update(lane), 0, 0, 0});
    }
    wave_.rat_result_pending |= returns(inst_.rat_op);
  }

 private:
  bool is_store() const {
    return inst_.rat_op == RatOp::store_typed || inst_.rat_op == RatOp::store_raw ||
           inst_.rat_op == RatOp::store_dword;
  }
  const sim::ImageView& view() const { return entry_.descriptor->image; }

  void require_operands(LaneMask lanes) const {
    LaneMask address = index_[0].poison;
    if (entry_.is_image() && view().axes() > 1) address |= index_[1].poison;
    if (entry_.is_image() && (view().axes() > 2 || view().layers > 1)) address |= index_[2].poison;
    wave_.require_written(address, lanes, "the address of a write");
    const unsigned used = inst_.rat_op == RatOp::nop_rtn ? 0 : is_store() ? stored_mask() : 1;
    for (unsigned c : set_bits(used))
      wave_.require_written(data_[c].poison, lanes, "a stored value");
  }

  unsigned stored_mask() const {
    // A typed buffer has one dword in each element.
    if (!entry_.is_image()) return inst_.rat_op == RatOp::store_typed ? 1 : inst_.comp_mask;
    unsigned mask = 0;
    for (unsigned c = 0; c < kChannels; ++c) mask |= (view().format->channels[c].bits != 0) << c;
    return mask;
  }

  uint8_t* dword(unsigned lane, unsigned step) const {
    if (entry_.is_image()) return view().texel_at(texel_coord(view(), index_, lane));
    return entry_.bound().access(4 * (uint64_t{index_[0].bits[lane]} + step), 4,
                                 wave_.is_strict(lane));
  }

  void store(unsigned lane) const {
    sim::Texel texel;
    for (unsigned c = 0; c < kChannels; ++c) texel[c] = data_[c].bits[lane];
    if (entry_.is_image()) {
      sim::store_texel(view(), texel_coord(view(), index_, lane), texel);
      ++wave_.profile->image_accesses;
      return;
    }
    for (unsigned c : set_bits(stored_mask()))
      if (uint8_t* bytes = dword(lane, c)) std::memcpy(bytes, &texel[c], 4);
    ++wave_.profile->stores;
  }

  sim::Texel load(unsigned lane) const {
    if (entry_.is_image()) {
      ++wave_.profile->image_accesses;
      return sim::load_texel(view(), texel_coord(view(), index_, lane));
    }
    sim::Texel texel{};
    if (const uint8_t* bytes = dword(lane, 0)) std::memcpy(texel.data(), bytes, 4);
    ++wave_.profile->loads;
    return texel;
  }

  uint32_t update(unsigned lane) const {
    if (entry_.is_image() && view().format->bytes != 4)
      fault_instruction("an atomic needs texels of 32 bits");
    uint8_t* bytes = dword(lane, 0);
    if (!bytes) return 0;
    ++wave_.profile->atomics;
    const uint32_t operand = data_[0].bits[lane];
    if (without_return(inst_.rat_op) == RatOp::mskor) {
      const uint32_t old = sim::apply_atomic(sim::AtomicOp::iand, 32, bytes, ~data_[3].bits[lane]);
      sim::apply_atomic(sim::AtomicOp::ior, 32, bytes, operand);
      return old;
    }
    const std::optional<sim::AtomicOp> op = atomic_of(inst_.rat_op);
    if (!op) fail_unsimulated(fmt::format("the RAT operation {}", rat_name(inst_.rat_op)));
    const uint32_t compare = data_[rat_compare_channel(wave_.machine.launch.chip)].bits[lane];
    const bool subtracts = without_return(inst_.rat_op) == RatOp::sub;
    return sim::apply_atomic(*op, 32, bytes, subtracts ? -operand : operand, compare);
  }

  void give_back(unsigned lane, const sim::Texel& texel) const {
    if (!returns(inst_.rat_op)) return;
    wave_.rat_result_address.set(lane, data_[1].bits[lane]);
    for (unsigned c = 0; c < kChannels; ++c) wave_.rat_result[c].set(lane, texel[c]);
  }

  Wave& wave_;
  const CfInst& inst_;
  const TableEntry& entry_;
  const Vector& data_;
  const Vector& index_;
};

}  // namespace

void run_export(Wave& wave, const CfInst& inst, LaneMask lanes) {
  if (inst.gpr_rel) fail_unsimulated("relative addressing in exports");
  for (unsigned step = 0; step <= inst.burst_count; ++step)
    export_register(wave, inst, step, lanes);
}

void run_scratch_write(Wave& wave, const CfInst& inst, LaneMask lanes) {
  if (inst.gpr_rel || inst.burst_count) fail_unsimulated("relative or burst writes to scratch");
  const Lanes& index = wave.gprs[inst.index_gpr][0];
  const bool indexed = inst.type & kWriteIndexed;
  if (indexed) wave.require_written(index.poison, lanes, "an address in scratch");
  for (unsigned lane : set_bits(lanes)) {
    const uint32_t slot = indexed ? index.bits[lane] : inst.array_base;
    ++wave.profile->scratch_accesses;
    if (slot >= wave.scratch.size()) {
      if (!wave.is_strict(lane)) continue;
      sim::fault(sim::FaultKind::out_of_bounds, "lane {} writes scratch slot {} of {}", lane, slot,
                 wave.scratch.size());
    }
    for (unsigned c : set_bits(inst.comp_mask))
      wave.scratch[slot][c].merge(wave.gprs[inst.gpr][c], lane_bit(lane));
    if (!std::ranges::count(wave.unacknowledged_scratch, slot))
      wave.unacknowledged_scratch.push_back(slot);
  }
}

void run_rat_instruction(Wave& wave, const CfInst& inst, LaneMask lanes) {
  if (inst.gpr_rel || inst.burst_count) fail_unsimulated("relative or burst RAT operations");
  if (lanes) RatRun(wave, inst).run(lanes);
}

}  // namespace caprock::r600
