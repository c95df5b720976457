#include "vulkan/shader_interface.h"

#include <algorithm>
#include <tuple>

#include "compiler/nir/builder.h"
#include "compiler/nir/lower/each_instr.h"
#include "compiler/nir/lower/layout.h"
#include "util/bits.h"

namespace caprock::vk {
namespace {

using nir::Intrinsic;
using nir::IntrinsicOp;
using nir::VarMode;

bool sees_subgroups(const Intrinsic& intrinsic) {
  const std::string_view name = intrinsic.info().name;
  return intrinsic.info().cross_lane || name.find("subgroup") != std::string_view::npos ||
         name.find("ballot") != std::string_view::npos;
}

bool has_outside_effect(const Intrinsic& intrinsic) {
  if (intrinsic.info().can_eliminate || intrinsic.op == IntrinsicOp::barrier) return false;
  if (intrinsic.op != IntrinsicOp::store_deref && intrinsic.op != IntrinsicOp::copy_deref)
    return true;
  return !has_any(nir::deref_source(intrinsic).mode, nir::kTemporaryModes | VarMode::shader_out);
}

uint64_t slots_of(const nir::Variable& output) {
  const uint64_t count = output.compact
                             ? div_round_up(output.component + output.type->length, 4U)
                             : nir::Layout(nir::Layout::Unit::io_slots).size(*output.type);
  return low_bits(count) << output.location;
}

nir::Def* in_a_single_lane(nir::Builder& b, IntrinsicOp op) {
  const auto [x, y, z] = b.shader().info.workgroup_size;
  switch (op) {
    case IntrinsicOp::elect: return b.imm_bool(true);
    case IntrinsicOp::load_subgroup_invocation: return b.imm_int(0);
    case IntrinsicOp::load_subgroup_size: return b.imm_int(1);
    case IntrinsicOp::load_subgroup_id:
      return b.intrinsic(IntrinsicOp::load_local_invocation_index);
    case IntrinsicOp::load_num_subgroups: return b.imm_int(x * y * z);
    default: return nullptr;
  }
}

}  // namespace

ShaderInterface interface_of(nir::Shader& shader) {
  const nir::ShaderInfo& info = shader.info;
  ShaderInterface result{.clip_distances = info.clip_distances,
                         .cull_distances = info.cull_distances,
                         .workgroup_invocations = info.workgroup_size[0] * info.workgroup_size[1] *
                                                  info.workgroup_size[2],
                         .shades_samples = info.uses_sample_shading,
                         .asks_for_early_tests = info.early_fragment_tests};
  for (const nir::Variable* variable : shader.variables) {
    if (variable->mode == VarMode::shader_out) result.slots_written |= slots_of(*variable);
    if (has_any(variable->mode, VarMode::ubo | VarMode::ssbo | VarMode::uniform | VarMode::image))
      result.bindings.push_back({variable->descriptor_set, variable->binding});
  }
  std::ranges::sort(result.bindings, {},
                    [](DescriptorId id) { return std::tuple(id.set, id.binding); });

  result.needs_late_tests = (result.slots_written & low_bits(kFragResultData0)) != 0;
  nir::rewrite_each<Intrinsic>(shader, [&](const Intrinsic& intrinsic) {
    result.reads_view_index |= intrinsic.op == IntrinsicOp::load_view_index;
    result.sees_subgroups |= info.stage == Stage::compute && sees_subgroups(intrinsic);
    result.needs_late_tests |= has_outside_effect(intrinsic);
    return false;
  });
  return result;
}

void shade_each_sample(nir::Shader& shader) {
  shader.info.uses_sample_shading = true;
  for (nir::Variable* variable : shader.variables) {
    if (variable->mode != VarMode::shader_in || variable->interpolation == nir::InterpMode::flat)
      continue;
    variable->sample = true;
    variable->centroid = false;
  }
}

void set_view_index(nir::Shader& shader, uint32_t view) {
  nir::rewrite_each<Intrinsic>(shader, [&](Intrinsic& load) {
    if (load.op != IntrinsicOp::load_view_index) return false;
    load.replace_with(nir::Builder(load).imm_int(view));
    return true;
  });
}

void lower_to_single_lanes(nir::Shader& shader) {
  nir::rewrite_each<Intrinsic>(shader, [](Intrinsic& intrinsic) {
    if (intrinsic.op == IntrinsicOp::barrier && intrinsic.execution_scope() == nir::Scope::subgroup)
      intrinsic.set_execution_scope(nir::Scope::none);
    nir::Builder b(intrinsic);
    nir::Def* value = in_a_single_lane(b, intrinsic.op);
    if (value) intrinsic.replace_with(value);
    return value != nullptr;
  });
}

}  // namespace caprock::vk
