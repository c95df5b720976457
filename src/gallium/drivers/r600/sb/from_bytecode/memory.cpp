// Fetch clauses, exports and writes to memory.

#include <algorithm>

#include "gallium/drivers/r600/sb/from_bytecode/reader.h"

namespace caprock::r600::sb {

Operand BytecodeReader::read_selected(unsigned gpr, unsigned selector) {
  if (selector < kChannels) return read_register(gpr, selector);
  if (selector > kSelectOne) return {};
  return Operand::literal(selector == kSelectOne ? kFloatOne : 0);
}

void BytecodeReader::read_fetch_clause(const CfEntry& entry) {
  // The coordinates, then the gradients or offsets that earlier instructions have set.
  std::array<Operand, 3 * kChannels> sources;
  for (const FetchInst& inst : code_.fetches_of(entry)) {
    if (inst.src_rel || inst.dst_rel || inst.burst_count) refuse("relative or burst fetches");
    if (inst.op == FetchOp::keep_gradients || inst.op == FetchOp::pass ||
        inst.op == FetchOp::sample_g_lb || inst.op == FetchOp::sample_c_g_lb)
      refuse(inst.info().name);
    // Drivers find helper pixels by which lanes such a fetch writes.
    if (entry.inst.valid_pixel_mode && std::ranges::count(inst.dst_sel, kSelectZero))
      refuse("a fetch that tells helper pixels apart");
    const bool sets_first =
        inst.op == FetchOp::set_gradients_h || inst.op == FetchOp::set_texture_offsets;
    const unsigned first = sets_first                            ? kChannels
                           : inst.op == FetchOp::set_gradients_v ? 2 * kChannels
                                                                 : 0;
    const bool has_address =
        inst.op == FetchOp::read_scratch ? inst.indexed : inst.op != FetchOp::get_buffer_resinfo;
    const unsigned count = inst.info().kind == FetchKind::texture ? kChannels : 1;
    for (unsigned c = 0; c < count; ++c)
      sources[first + c] = has_address ? read_selected(inst.src_gpr, inst.src_sel[c]) : Operand{};
    if (first != 0) continue;
    const unsigned vectors = inst.info().level == FetchLevel::gradients                         ? 3
                             : inst.op == FetchOp::gather4_o || inst.op == FetchOp::gather4_c_o ? 2
                                                                                                : 1;
    read_fetch(inst, std::span(sources).first(count * vectors));
  }
}

void BytecodeReader::read_fetch(const FetchInst& inst, std::span<Operand> sources) {
  if (inst.op == FetchOp::read_scratch && shader_.scratch_slots == 0)
    refuse("scratch without its size");
  FetchInst fields = inst;
  fields.src_gpr = fields.dst_gpr = 0;
  fields.src_sel = fields.dst_sel = {};
  const Operand resource = index_of(inst.resource_index);
  Operand sampler = index_of(inst.sampler_index);
  if (!resource.is_none()) fields.resource_index = IndexMode::index0;
  if (!sampler.is_none())
    fields.sampler_index =
        resource.is_none() || sampler == resource ? IndexMode::index0 : IndexMode::index1;
  if (sampler == resource) sampler = {};

  Instr& fetch = b_.fetch(fields, sources, {resource, sampler});
  fetch.ordered = writes_buffers_ && inst.op == FetchOp::vfetch;
  for (unsigned chan = 0; chan < kChannels; ++chan) {
    const unsigned selector = inst.dst_sel[chan];
    if (selector != kSelectMask)
      write_cell(inst.dst_gpr * kChannels + chan,
                 selector < kChannels ? fetch.result(selector) : read_selected(0, selector));
  }
}

void BytecodeReader::read_export(const CfInst& inst) {
  if (inst.gpr_rel || inst.type > static_cast<uint8_t>(ExportType::parameter))
    refuse("this kind of export");
  // The last of each type tells hardware that the shader is done with it.
  if (!open_.empty()) refuse("an export inside a branch or loop");
  for (unsigned step = 0; step <= inst.burst_count; ++step) {
    Components values;
    for (unsigned c = 0; c < kChannels; ++c)
      values[c] = read_selected(inst.gpr + step, inst.swizzle[c]);
    b_.write({.op = CfOp::export_,
              .valid_pixel_mode = inst.valid_pixel_mode,
              .type = inst.type,
              .array_base = static_cast<uint16_t>(inst.array_base + step)},
             values);
  }
}

void BytecodeReader::read_memory_write(const CfInst& inst) {
  const bool is_rat = inst.info().kind == CfKind::rat;
  if (inst.gpr_rel || inst.burst_count) refuse("relative or burst writes");
  if (!is_rat && (inst.op != CfOp::mem_scratch || shader_.scratch_slots == 0))
    refuse(inst.op == CfOp::mem_scratch ? "scratch without its size" : inst.info().name);
  const auto rat = std::ranges::find(launch_.rats, inst.rat_id, &TableSlot::slot);
  const bool is_linear = !is_rat || inst.rat_op == RatOp::store_raw ||
                         (rat != launch_.rats.end() && rat->stride == kBufferRatStride);
  const unsigned coordinates = !(inst.type & kWriteIndexed) ? 0 : is_linear ? 1 : 3;

  std::array<Operand, 2 * kChannels> sources;
  for (unsigned c : set_bits(inst.comp_mask)) sources[c] = read_register(inst.gpr, c);
  for (unsigned c = 0; c < coordinates; ++c)
    sources[kChannels + c] = read_register(inst.index_gpr, c);
  CfInst fields = inst;
  fields.gpr = fields.index_gpr = 0;
  fields.end_of_program = false;
  if (inst.rat_index != IndexMode::none) fields.rat_index = IndexMode::index0;
  if (!is_rat) fields.type |= kWriteAcknowledged;
  b_.write(fields, sources, index_of(inst.rat_index));
}

}  // namespace caprock::r600::sb
