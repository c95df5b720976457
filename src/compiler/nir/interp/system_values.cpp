#include <bit>

#include "compiler/nir/interp/handlers.h"

namespace caprock::nir::interp {
namespace {

using Value = std::array<uint32_t, 4>;
using enum IntrinsicOp;

Value floats(float x, float y, float z = 0, float w = 0) {
  return std::bit_cast<Value>(std::array{x, y, z, w});
}

Value from(const std::array<uint32_t, 3>& triple) { return {triple[0], triple[1], triple[2]}; }

Value vertex_value(const Wave& wave, IntrinsicOp op, unsigned lane) {
  const sim::VertexBatch& batch = *wave.launch.vertices;
  const uint32_t vertex = batch.inputs[wave.first + lane].vertex_index;
  switch (op) {
    case load_vertex_id: return {vertex};
    case load_vertex_id_zero_base: return {vertex - batch.base_vertex};
    case load_first_vertex: return {batch.base_vertex};
    case load_instance_id: return {batch.instance_index - batch.base_instance};
    case load_base_instance: return {batch.base_instance};
    case load_draw_id: return {batch.draw_index};
    default: return {};
  }
}

Value fragment_value(const Wave& wave, IntrinsicOp op, unsigned lane) {
  const sim::FragmentBatch& batch = *wave.launch.fragments;
  const sim::FragmentQuad& quad = batch.quads[(wave.first + lane) / 4];
  const sim::FragmentInput& pixel = quad.pixels[lane % 4];
  const auto [x, y] = sim::sample_position(batch.samples, batch.sample_id);
  switch (op) {
    case load_frag_coord: {
      const bool at_sample = wave.code.shader->info.uses_sample_shading;
      return floats(static_cast<float>(quad.x + lane % 2) + (at_sample ? x : 0.5F),
                    static_cast<float>(quad.y + lane / 2 % 2) + (at_sample ? y : 0.5F), pixel.z,
                    pixel.inverse_w);
    }
    case load_front_face: return {batch.front_facing};
    case load_helper_invocation: return {pixel.coverage == 0};
    case is_helper_invocation: return {static_cast<uint32_t>(wave.helpers >> lane & 1)};
    case load_sample_id: return {batch.sample_id};
    case load_sample_pos: return floats(x, y);
    case load_sample_mask_in: return {pixel.coverage};
    case load_layer_id: return {(*batch.vertices[0])[kVaryingLayer][0]};
    default: return {};
  }
}

Value compute_value(const Wave& wave, IntrinsicOp op, unsigned lane) {
  const auto& size = wave.code.shader->info.workgroup_size;
  const auto& group = wave.launch.workgroup.id;
  const auto local = sim::local_id(wave.first + lane, size);
  switch (op) {
    case load_local_invocation_id: return from(local);
    case load_global_invocation_id:
      return {group[0] * size[0] + local[0], group[1] * size[1] + local[1],
              group[2] * size[2] + local[2]};
    case load_workgroup_id: return from(group);
    case load_num_workgroups: return from(wave.launch.dispatch->groups);
    case load_workgroup_size: return from(size);
    case load_local_invocation_index: return {wave.first + lane};
    case load_subgroup_id: return {wave.first / wave.width};
    case load_num_subgroups: return {div_round_up(size[0] * size[1] * size[2], wave.width)};
    default: return {};
  }
}

Value subgroup_value(const Wave& wave, IntrinsicOp op, unsigned lane) {
  const auto mask = [&](LaneMask lanes) {
    lanes &= low_bits(wave.width);
    return Value{static_cast<uint32_t>(lanes), static_cast<uint32_t>(lanes >> 32)};
  };
  switch (op) {
    case load_subgroup_size: return {wave.width};
    case load_subgroup_invocation: return {lane};
    case load_subgroup_eq_mask: return mask(lane_bit(lane));
    case load_subgroup_ge_mask: return mask(~low_bits(lane));
    case load_subgroup_gt_mask: return mask(~low_bits(lane + 1));
    case load_subgroup_le_mask: return mask(low_bits(lane + 1));
    case load_subgroup_lt_mask: return mask(low_bits(lane));
    default: return {};
  }
}

template <Value (*kValueOf)(const Wave&, IntrinsicOp, unsigned)>
void load_value(Wave& wave, const Step& step) {
  for (const unsigned lane : set_bits(wave.present)) {
    const Value value = kValueOf(wave, step.intrinsic().op, lane);
    for (unsigned c = 0; c < step.instr->num_components; ++c)
      wave.values(step.dst + c)[lane] = value[c];
  }
  wave.set_status(step, {});
}

}  // namespace

Handler system_value_handler(IntrinsicOp op) {
  switch (op) {
    case load_vertex_id:
    case load_vertex_id_zero_base:
    case load_first_vertex:
    case load_instance_id:
    case load_base_instance:
    case load_draw_id: return load_value<vertex_value>;
    case load_view_index: return [](Wave& wave, const Step& step) { wave.fill(step.dst, 0); };
    case load_frag_coord:
    case load_front_face:
    case load_helper_invocation:
    case is_helper_invocation:
    case load_sample_id:
    case load_sample_pos:
    case load_sample_mask_in:
    case load_layer_id: return load_value<fragment_value>;
    case load_local_invocation_id:
    case load_global_invocation_id:
    case load_workgroup_id:
    case load_num_workgroups:
    case load_workgroup_size:
    case load_local_invocation_index:
    case load_subgroup_id:
    case load_num_subgroups: return load_value<compute_value>;
    case load_subgroup_size:
    case load_subgroup_invocation:
    case load_subgroup_eq_mask:
    case load_subgroup_ge_mask:
    case load_subgroup_gt_mask:
    case load_subgroup_le_mask:
    case load_subgroup_lt_mask: return load_value<subgroup_value>;
    default: return nullptr;
  }
}

}  // namespace caprock::nir::interp
