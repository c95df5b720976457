// Built-in inputs that hardware supplies outside the varyings.

#include "compiler/nir/lower/vector_index.h"
#include "compiler/spirv/names.h"
#include "compiler/spirv/translator.h"
#include "util/diagnostic.h"

namespace caprock::spirv {
namespace {

using nir::IntrinsicOp;
using spv::BuiltIn;

IntrinsicOp intrinsic_for(BuiltIn built_in) {
  switch (built_in) {
    case BuiltIn::VertexId:
    case BuiltIn::VertexIndex: return IntrinsicOp::load_vertex_id;
    case BuiltIn::InstanceId:
    case BuiltIn::InstanceIndex: return IntrinsicOp::load_instance_id;
    case BuiltIn::BaseVertex: return IntrinsicOp::load_first_vertex;
    case BuiltIn::BaseInstance: return IntrinsicOp::load_base_instance;
    case BuiltIn::DrawIndex: return IntrinsicOp::load_draw_id;
    case BuiltIn::ViewIndex: return IntrinsicOp::load_view_index;
    case BuiltIn::FragCoord: return IntrinsicOp::load_frag_coord;
    case BuiltIn::FrontFacing: return IntrinsicOp::load_front_face;
    case BuiltIn::HelperInvocation: return IntrinsicOp::load_helper_invocation;
    case BuiltIn::SampleId: return IntrinsicOp::load_sample_id;
    case BuiltIn::SamplePosition: return IntrinsicOp::load_sample_pos;
    case BuiltIn::SampleMask: return IntrinsicOp::load_sample_mask_in;
    case BuiltIn::Layer: return IntrinsicOp::load_layer_id;
    case BuiltIn::LocalInvocationId: return IntrinsicOp::load_local_invocation_id;
    case BuiltIn::LocalInvocationIndex: return IntrinsicOp::load_local_invocation_index;
    case BuiltIn::GlobalInvocationId: return IntrinsicOp::load_global_invocation_id;
    case BuiltIn::WorkgroupId: return IntrinsicOp::load_workgroup_id;
    case BuiltIn::WorkgroupSize: return IntrinsicOp::load_workgroup_size;
    case BuiltIn::NumWorkgroups: return IntrinsicOp::load_num_workgroups;
    case BuiltIn::SubgroupId: return IntrinsicOp::load_subgroup_id;
    case BuiltIn::NumSubgroups: return IntrinsicOp::load_num_subgroups;
    case BuiltIn::SubgroupSize: return IntrinsicOp::load_subgroup_size;
    case BuiltIn::SubgroupLocalInvocationId: return IntrinsicOp::load_subgroup_invocation;
    case BuiltIn::SubgroupEqMask: return IntrinsicOp::load_subgroup_eq_mask;
    case BuiltIn::SubgroupGeMask: return IntrinsicOp::load_subgroup_ge_mask;
    case BuiltIn::SubgroupGtMask: return IntrinsicOp::load_subgroup_gt_mask;
    case BuiltIn::SubgroupLeMask: return IntrinsicOp::load_subgroup_le_mask;
    case BuiltIn::SubgroupLtMask: return IntrinsicOp::load_subgroup_lt_mask;
    default: fail_unsupported("the built-in {} is not supported", name_of(built_in));
  }
}

Def* load_whole(Translator& t, BuiltIn built_in) {
  if (built_in == BuiltIn::DeviceIndex) return t.b.imm_int(0);
  if (built_in == BuiltIn::HelperInvocation && t.may_demote)
    return stage_intrinsic(t, IntrinsicOp::is_helper_invocation);
  t.shader.info.uses_sample_shading |=
      built_in == BuiltIn::SampleId || built_in == BuiltIn::SamplePosition;
  Def* value = stage_intrinsic(t, intrinsic_for(built_in), {}, 4);
  if (built_in != BuiltIn::InstanceIndex) return value;
  return t.b.iadd(value, t.b.intrinsic(IntrinsicOp::load_base_instance));
}

}  // namespace

Value load_system_value(Translator& t, const Value& pointer) {
  const Type& type = *pointer.type;
  Def* value = load_whole(t, pointer.built_in);
  if (pointer.def) value = nir::extract_component(t.b, value, pointer.def);
  const Type& leaf = type.kind == TypeKind::array ? *type.element : type;
  if (!leaf.is_numeric() || leaf.length != value->num_components ||
      leaf.bit_size() != value->bit_size)
    fail_bad_input("the built-in {} has the wrong type", name_of(pointer.built_in));
  if (type.kind != TypeKind::array) return Value::of(type, value);
  // SampleMask: no target has more than 32 samples.
  return t.make_composite(type, [&](uint32_t i) {
    return i == 0 ? Value::of(leaf, value) : Value{.kind = ValueKind::zero, .type = &leaf};
  });
}

}  // namespace caprock::spirv
