// Inputs and outputs of vertex and fragment shaders.

#include "compiler/nir/interp/io.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "compiler/nir/float_ops.h"
#include "compiler/nir/interp/handlers.h"

namespace caprock::nir::interp {
namespace {

float as_float(uint64_t bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); }

// Null if there is no such slot.
const uint32_t* input_word(Wave& wave, unsigned lane, uint32_t index) {
  const uint32_t slot = index / 4;
  if (const sim::FragmentBatch* batch = wave.launch.fragments)
    return slot < kMaxVaryingSlots ? &(*batch->vertices[0])[slot][index % 4] : nullptr;
  const uint32_t location = slot - kVertAttribGeneric0;
  if (location >= kMaxVertexAttributes) return nullptr;
  return &wave.launch.vertices->inputs[wave.first + lane].attributes[location][index % 4];
}

unsigned words_of(unsigned bit_size) { return bit_size == 64 ? 2 : 1; }

// Offsets have the four fractional bits that Vulkan requires, and no more.
float snap_offset(float offset) { return std::clamp(std::floor(offset * 16), -8.0F, 7.0F) / 16; }

Pointers slot_pointers(Wave& wave, const Step& step) {
  const Intrinsic& intrinsic = step.intrinsic();
  const Reg offset = wave.operand(step, intrinsic.num_srcs - 1);
  Pointers pointers{.status = wave.depends_on_sources(step)};
  for (const unsigned lane : set_bits(wave.active))
    pointers.lanes[lane] =
        4 * (intrinsic.base() + wave.values(offset)[lane]) + intrinsic.component();
  return pointers;
}

void run_load_input(Wave& wave, const Step& step) {
  load_input(wave, slot_pointers(wave, step), nullptr,
             {step.dst, step.instr->num_components, step.instr->bit_size});
}

void run_load_interpolated_input(Wave& wave, const Step& step) {
  const Reg weights = wave.operand(step, 0);
  Barycentrics at;
  for (const unsigned lane : set_bits(wave.active))
    at[lane] = {as_float(wave.values(weights)[lane]), as_float(wave.values(weights + 1)[lane])};
  load_input(wave, slot_pointers(wave, step), &at,
             {step.dst, step.instr->num_components, step.instr->bit_size});
}

void run_load_barycentric(Wave& wave, const Step& step) {
  const Intrinsic& intrinsic = step.intrinsic();
  const Barycentrics at = barycentrics(wave, intrinsic.op, intrinsic.interp_mode(),
                                       intrinsic.num_srcs ? wave.operand(step, 0) : 0);
  for (const unsigned lane : set_bits(wave.active)) {
    wave.values(step.dst)[lane] = std::bit_cast<uint32_t>(at[lane].i);
    wave.values(step.dst + 1)[lane] = std::bit_cast<uint32_t>(at[lane].j);
  }
  wave.set_status(step, wave.depends_on_sources(step));
}

void run_store_output(Wave& wave, const Step& step) {
  const Pointers to = slot_pointers(wave, step);
  const unsigned bit_size = step.instr->src[0].def->bit_size;
  for (const unsigned lane : set_bits(wave.active))
    for (const unsigned c : set_bits(step.intrinsic().write_mask())) {
      const uint64_t output = to.lanes[lane] + c * words_of(bit_size);
      if (output + words_of(bit_size) > kOutputRegs)
        sim::fault(sim::FaultKind::out_of_bounds, "there is no output slot {}", output / 4);
      store_output(wave, output, wave.operand(step, 0) + c, bit_size, lane_bit(lane));
    }
}

// Returns whether the lane wrote that output.
bool hand_over(Wave& wave, unsigned lane, Reg output, void* destination) {
  if (!(wave.outputs_written[output] >> lane & 1)) return false;
  store_lane(wave, lane, static_cast<uint8_t*>(destination),
             reinterpret_cast<uintptr_t>(destination), sizeof(uint32_t), wave.values(output)[lane],
             wave.uncertainty(output, lane));
  return true;
}

void hand_over_slot(Wave& wave, unsigned lane, uint32_t slot, sim::Slot& destination) {
  for (unsigned c = 0; c < 4; ++c) hand_over(wave, lane, 4 * slot + c, &destination[c]);
}

}  // namespace

Barycentrics barycentrics(Wave& wave, IntrinsicOp where, InterpMode interp_mode, Reg operand) {
  const sim::FragmentBatch& batch = *wave.launch.fragments;
  const auto mode = interp_mode == InterpMode::noperspective ? sim::Interpolation::linear
                                                             : sim::Interpolation::perspective;
  const auto location =
      where == IntrinsicOp::load_barycentric_centroid ? sim::SampleLocation::centroid
      : where == IntrinsicOp::load_barycentric_sample ? sim::SampleLocation::sample
                                                      : sim::SampleLocation::center;
  Barycentrics result;
  for (const unsigned lane : set_bits(wave.active)) {
    const sim::FragmentQuad& quad = batch.quads[(wave.first + lane) / 4];
    if (where == IntrinsicOp::load_barycentric_at_sample) {
      const auto [x, y] = sim::sample_position(batch.samples, wave.values(operand)[lane]);
      result[lane] = sim::barycentric_at_offset(quad, lane % 4, mode, x - 0.5F, y - 0.5F);
    } else if (where == IntrinsicOp::load_barycentric_at_offset) {
      const auto offset = [&](Reg axis) { return snap_offset(as_float(wave.values(axis)[lane])); };
      result[lane] =
          sim::barycentric_at_offset(quad, lane % 4, mode, offset(operand), offset(operand + 1));
    } else {
      result[lane] = quad.pixels[lane % 4].barycentric(mode, location);
    }
  }
  return result;
}

void load_input(Wave& wave, const Pointers& from, const Barycentrics* at, Vector dst) {
  const unsigned words = words_of(dst.bit_size);
  for (unsigned c = 0; c < dst.components; ++c) {
    const Reg reg = dst.first + c;
    wave.fill(reg, 0);
    wave.status(reg) = from.status;
    bool first = wave.watch;
    for (const unsigned lane : set_bits(wave.active)) {
      const uint64_t index = static_cast<uint32_t>(from.lanes[lane]) + uint64_t{c} * words;
      const uint32_t* word = index >> 32 ? nullptr : input_word(wave, lane, index & -words);
      if (!word) {
        if (!tolerates_bad_load(wave, from.status.origins))
          sim::fault(sim::FaultKind::out_of_bounds, "an input's index is outside its array");
        wave.status(reg).unknown |= lane_bit(lane);
        continue;
      }
      uint64_t value = words == 2 ? word[0] | uint64_t{word[1]} << 32 : *word;
      if (at)
        value = float_ops::encode(
            {dst.bit_size},
            sim::interpolate(*wave.launch.fragments, index / 4, index % 4, (*at)[lane]));
      wave.values(reg)[lane] = value & low_bits(dst.bit_size);
      const auto* address = reinterpret_cast<const uint8_t*>(word);
      if (std::exchange(first, false))
        wave.status(reg).read_from(wave.watch->origin_of(address, sizeof *word));
      if (wave.followed >> lane & 1)
        wave.follow_input(reg, {address, div_round_up(dst.bit_size, 8U)}, false);
    }
  }
}

void load_output(Wave& wave, Reg dst, Reg output, unsigned bit_size, LaneMask lanes) {
  wave.copy_lanes(dst, output, lanes);
  if (bit_size != 64) return;
  for (const unsigned lane : set_bits(lanes))
    wave.values(dst)[lane] |= wave.values(output + 1)[lane] << 32;
}

void store_output(Wave& wave, Reg output, Reg src, unsigned bit_size, LaneMask lanes) {
  for (unsigned word = 0; word < words_of(bit_size); ++word) {
    const Reg reg = output + word;
    wave.copy_lanes(reg, src, lanes);
    wave.outputs_written[reg] |= lanes;
    if (bit_size == 32) return;
    wave.status(reg).unknown |= wave.status(reg).rounded & lanes;
    for (const unsigned lane : set_bits(lanes))
      wave.values(reg)[lane] = wave.values(reg)[lane] >> (32 * word) & low_bits(32);
  }
}

void write_vertex_outputs(Wave& wave) {
  for (Reg output = 0; output < kOutputRegs; ++output)
    for (const unsigned lane : set_bits(wave.outputs_written[output]))
      hand_over(wave, lane, output,
                &wave.launch.vertices->outputs[wave.first + lane][output / 4][output % 4]);
}

void write_fragment_outputs(Wave& wave) {
  const sim::FragmentBatch& batch = *wave.launch.fragments;
  for (const unsigned lane : set_bits(wave.present)) {
    if (!batch.quads[(wave.first + lane) / 4].pixels[lane % 4].coverage) continue;
    sim::FragmentOutput& out = batch.outputs[wave.first + lane];
    out.discarded = wave.discarded >> lane & 1;
    if (wave.code.can_discard)
      store_lane(wave, lane, reinterpret_cast<uint8_t*>(&out.discarded),
                 reinterpret_cast<uintptr_t>(&out.discarded), 1, out.discarded, {});
    out.wrote_depth = !out.discarded && hand_over(wave, lane, 4 * kFragResultDepth, &out.depth);
    out.wrote_stencil =
        !out.discarded && hand_over(wave, lane, 4 * kFragResultStencil, &out.stencil);
    out.wrote_sample_mask =
        !out.discarded && hand_over(wave, lane, 4 * kFragResultSampleMask, &out.sample_mask);
    if (out.discarded) continue;
    for (uint32_t location = 0; location < kMaxColorAttachments; ++location)
      hand_over_slot(wave, lane, kFragResultData0 + location, out.colors[location]);
    hand_over_slot(wave, lane, kFragResultDualSource, out.dual_source);
  }
}

Handler io_handler(IntrinsicOp op) {
  switch (op) {
    case IntrinsicOp::load_input: return run_load_input;
    case IntrinsicOp::load_interpolated_input: return run_load_interpolated_input;
    case IntrinsicOp::store_output: return run_store_output;
    case IntrinsicOp::load_barycentric_pixel:
    case IntrinsicOp::load_barycentric_centroid:
    case IntrinsicOp::load_barycentric_sample:
    case IntrinsicOp::load_barycentric_at_sample:
    case IntrinsicOp::load_barycentric_at_offset: return run_load_barycentric;
    default: return nullptr;
  }
}

}  // namespace caprock::nir::interp
