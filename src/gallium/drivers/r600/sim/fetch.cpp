// Fetch instructions: their operands, and reads of buffers and scratch.

#include <algorithm>
#include <bit>
#include <cstring>

#include "gallium/drivers/r600/sim/wave.h"
#include "util/half.h"

namespace caprock::r600 {
namespace {

// The data formats whose components have one size.
struct BufferFormat {
  uint8_t code;
  uint8_t components;
  uint8_t bytes;
  bool is_float;
};

constexpr BufferFormat kFormats[] = {
    {1, 1, 1, false},  {5, 1, 2, false},  {6, 1, 2, true},  {7, 2, 1, false},  {13, 1, 4, false},
    {14, 1, 4, true},  {15, 2, 2, false}, {16, 2, 2, true}, {26, 4, 1, false}, {29, 2, 4, false},
    {30, 2, 4, true},  {31, 4, 2, false}, {32, 4, 2, true}, {34, 4, 4, false}, {35, 4, 4, true},
    {44, 3, 1, false}, {45, 3, 2, false}, {46, 3, 2, true}, {47, 3, 4, false}, {48, 3, 4, true},
};

uint32_t convert(const FetchInst& inst, const BufferFormat& format, uint32_t raw) {
  if (format.is_float) return format.bytes == 4 ? raw : std::bit_cast<uint32_t>(half_to_float(raw));
  const unsigned bits = 8 * format.bytes;
  const int64_t value = inst.format_signed ? sign_extend(raw, bits) : raw;
  if (inst.num_format == NumFormat::integer) return value;
  auto real = static_cast<float>(value);
  if (inst.num_format == NumFormat::norm)
    real = std::max(-1.0F, real / static_cast<float>(low_bits(bits - inst.format_signed)));
  return std::bit_cast<uint32_t>(real);
}

void set_texel(Vector& result, unsigned lane, const sim::Texel& texel) {
  for (unsigned c = 0; c < kChannels; ++c) result[c].set(lane, texel[c]);
}

void read_buffer(Wave& wave, const FetchInst& inst, const TableEntry& buffer, const Lanes& index,
                 LaneMask lanes, Vector& result) {
  const auto* format = std::ranges::find(kFormats, inst.data_format, &BufferFormat::code);
  if (inst.use_const_fields || inst.endian_swap || format == std::end(kFormats))
    fail_unsimulated(fmt::format("buffer fetches in data format {}", inst.data_format));
  const uint64_t stride = inst.no_stride ? 1 : buffer.slot->stride;
  for (unsigned lane : set_bits(lanes)) {
    // LLVM relies on byte addresses wrapping at 32 bits.
    uint64_t offset = index.bits[lane] * stride + inst.offset;
    if (stride == 1) offset &= UINT32_MAX;
    sim::Texel texel = {0, 0, 0, inst.num_format == NumFormat::integer ? 1 : kFloatOne};
    for (unsigned c = 0; c < format->components; ++c) {
      // Drivers fetch whole vectors, of which the buffer may hold only the part in use.
      const bool strict = wave.is_strict(lane) && std::ranges::count(inst.dst_sel, c);
      uint32_t raw = 0;
      if (const uint8_t* bytes = buffer.read(offset + c * format->bytes, format->bytes, strict))
        std::memcpy(&raw, bytes, format->bytes);
      texel[c] = convert(inst, *format, raw);
    }
    set_texel(result, lane, texel);
    ++wave.profile->loads;
  }
}

void read_rat_result(Wave& wave, const Lanes& index, LaneMask lanes, Vector& result) {
  if (wave.rat_result_pending)
    sim::fault(sim::FaultKind::hazard, "no WAIT_ACK follows the RAT operation that it reads");
  for (unsigned lane : set_bits(lanes))
    if (index.bits[lane] == wave.rat_result_address.bits[lane])
      for (unsigned c = 0; c < kChannels; ++c) result[c].merge(wave.rat_result[c], lane_bit(lane));
}

void read_scratch(Wave& wave, const FetchInst& inst, const Lanes& index, LaneMask lanes,
                  Vector& result) {
  for (unsigned lane : set_bits(lanes)) {
    const uint32_t slot = inst.indexed ? index.bits[lane] : inst.array_base;
    ++wave.profile->scratch_accesses;
    if (slot >= wave.scratch.size()) continue;
    if (std::ranges::count(wave.unacknowledged_scratch, slot))
      sim::fault(sim::FaultKind::hazard, "no WAIT_ACK follows the write of scratch slot {}", slot);
    for (unsigned c = 0; c < kChannels; ++c) result[c].merge(wave.scratch[slot][c], lane_bit(lane));
  }
}

void run_buffer_instruction(Wave& wave, const FetchInst& inst, const Lanes& index, LaneMask lanes,
                            Vector& result) {
  // A lane whose address is poison gets poison.
  const LaneMask addressed = lanes & ~index.poison;
  if (inst.op == FetchOp::read_scratch)
    return read_scratch(wave, inst, index, inst.indexed ? addressed : lanes, result);
  const TableEntry& entry =
      wave.machine.tables.resources.at(wave.indexed(inst.resource, inst.resource_index));
  if (inst.op == FetchOp::get_buffer_resinfo) {
    result[0].fill(entry.is_image() ? entry.descriptor->image.size(0)[0] : entry.bytes.size());
  } else if (inst.op != FetchOp::vfetch) {
    fail_unsimulated(inst.info().name);
  } else if (entry.slot->source == SlotSource::rat_return) {
    read_rat_result(wave, index, addressed, result);
  } else if (entry.is_image()) {
    for (unsigned lane : set_bits(addressed)) {
      const sim::TexelCoord coord{.position = {static_cast<int32_t>(index.bits[lane]), 0, 0}};
      set_texel(result, lane, sim::load_texel(entry.descriptor->image, coord));
      ++wave.profile->image_accesses;
    }
  } else {
    read_buffer(wave, inst, entry, index, addressed, result);
  }
}

Lanes select(const Vector& from, unsigned selector) {
  if (selector < kChannels) return from[selector];
  Lanes constant;
  if (selector == kSelectZero || selector == kSelectOne)
    constant.fill(selector == kSelectOne ? kFloatOne : 0);
  return constant;
}

}  // namespace

void run_fetch(Wave& wave, const FetchInst& inst, uint32_t address, LaneMask lanes) {
  if (inst.src_rel || inst.dst_rel) fail_unsimulated("relative addressing in fetches");
  wave.count_instructions(1, lanes);
  if (!lanes) return;
  const Vector& from = wave.gprs[inst.src_gpr];
  Vector result;
  if (inst.info().kind == FetchKind::texture) {
    Vector source;
    for (unsigned c = 0; c < kChannels; ++c) source[c] = select(from, inst.src_sel[c]);
    run_texture_instruction(wave, inst, source, lanes, result);
  } else {
    run_buffer_instruction(wave, inst, from[inst.src_sel[0]], lanes, result);
  }
  std::string written;
  for (unsigned c = 0; c < kChannels; ++c) {
    if (inst.dst_sel[c] == kSelectMask) continue;
    wave.gprs[inst.dst_gpr][c].merge(select(result, inst.dst_sel[c]), lanes);
    if (wave.traces(lanes)) written += wave.traced_value(inst.dst_gpr, c);
  }
  if (wave.traces(lanes)) wave.trace(address, to_string(inst), written);
}

}  // namespace caprock::r600
