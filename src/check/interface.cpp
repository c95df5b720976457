#include "check/interface.h"

#include <algorithm>
#include <cstddef>

#include "compiler/nir/interp/layout.h"
#include "compiler/nir/nir.h"
#include "sim/vertex.h"
#include "util/bit_set.h"
#include "util/diagnostic.h"

namespace caprock::check {
namespace {

using nir::BaseType;
using nir::Type;
using nir::TypeKind;
using nir::VarMode;
using nir::interp::Layout;

// Past this many, a block's scalars get no type of their own.
constexpr size_t kMaxFields = 1 << 18;

// SPIR-V's ImageFormat, from 1.
constexpr std::string_view kImageFormats[] = {"r32g32b32a32_sfloat",
                                              "r16g16b16a16_sfloat",
                                              "r32_sfloat",
                                              "r8g8b8a8_unorm",
                                              "r8g8b8a8_snorm",
                                              "r32g32_sfloat",
                                              "r16g16_sfloat",
                                              "b10g11r11_ufloat_pack32",
                                              "r16_sfloat",
                                              "r16g16b16a16_unorm",
                                              "a2b10g10r10_unorm_pack32",
                                              "r16g16_unorm",
                                              "r8g8_unorm",
                                              "r16_unorm",
                                              "r8_unorm",
                                              "r16g16b16a16_snorm",
                                              "r16g16_snorm",
                                              "r8g8_snorm",
                                              "r16_snorm",
                                              "r8_snorm",
                                              "r32g32b32a32_sint",
                                              "r16g16b16a16_sint",
                                              "r8g8b8a8_sint",
                                              "r32_sint",
                                              "r32g32_sint",
                                              "r16g16_sint",
                                              "r8g8_sint",
                                              "r16_sint",
                                              "r8_sint",
                                              "r32g32b32a32_uint",
                                              "r16g16b16a16_uint",
                                              "r8g8b8a8_uint",
                                              "r32_uint",
                                              "a2b10g10r10_uint_pack32",
                                              "r32g32_uint",
                                              "r16g16_uint",
                                              "r8g8_uint",
                                              "r16_uint",
                                              "r8_uint"};

Field field_of(const Type& scalar, uint64_t offset) {
  const FieldKind kind = scalar.base == BaseType::float_ ? FieldKind::real
                         : scalar.bit_size == 64         ? FieldKind::address
                                                         : FieldKind::integer;
  return {static_cast<uint32_t>(offset), static_cast<uint8_t>(div_round_up(scalar.bit_size, 8)),
          kind};
}

// Offsets are in the units of the layout's pointers.
void collect_fields(const Layout& layout, const Type& type, uint64_t offset,
                    std::vector<Field>& fields) {
  if (type.is_scalar()) return fields.push_back(field_of(type, offset));
  for (uint32_t i = 0; i < type.length && fields.size() < kMaxFields; ++i)
    collect_fields(layout, *type.child(i), offset + layout.child_offset(type, i), fields);
}

uint64_t explicit_size(const Layout& layout, const Type& type) {
  if (type.is_scalar()) return div_round_up(type.bit_size, 8);
  uint64_t size = 0;
  for (uint32_t i = type.kind == TypeKind::struct_ ? 0 : type.length - 1; i < type.length; ++i)
    size = std::max(size, layout.child_offset(type, i) + explicit_size(layout, *type.child(i)));
  return size;
}

BlockLayout block_layout(const nir::Variable& variable) {
  const Layout layout{variable.mode, false};
  const Type& block = *variable.type->without_arrays();
  BlockLayout result;
  collect_fields(layout, block, 0, result.fixed);
  result.fixed_bytes = std::min<uint64_t>(explicit_size(layout, block), UINT32_MAX);
  const Type* last = block.fields.empty() ? nullptr : block.fields.back().type;
  if (last && last->kind == TypeKind::array && last->length == 0) {
    result.stride = last->stride;
    collect_fields(layout, *last->element, 0, result.element);
  }
  return result;
}

bool has_floats(const BlockLayout& layout) {
  const auto is_real = [](const Field& field) { return field.kind == FieldKind::real; };
  return std::ranges::any_of(layout.fixed, is_real) || std::ranges::any_of(layout.element, is_real);
}

// Of several views of one buffer, the one with floats wins: integers can hold any bits.
void merge_layouts(BlockLayout& kept, BlockLayout other) {
  if ((has_floats(other) && !has_floats(kept)) || (other.stride && !kept.stride) ||
      (!kept.stride && other.fixed_bytes > kept.fixed_bytes))
    kept = std::move(other);
}

sim::ImageShape image_shape(const nir::Variable& variable, const Type& type) {
  using enum sim::ImageDim;
  constexpr sim::ImageDim kDims[] = {d1, d2, d3, cube, buffer, d2, d2, d2};
  sim::ImageShape shape{.dim = kDims[static_cast<int>(type.dim)], .arrayed = type.arrayed};
  if (type.dim == nir::ImageDim::ms || type.dim == nir::ImageDim::subpass_ms) shape.samples = 4;
  if (variable.image_format - 1 < std::size(kImageFormats))
    shape.format = sim::find_format(kImageFormats[variable.image_format - 1])->format;
  else if (type.base != BaseType::float_)
    shape.format = type.base == BaseType::uint ? sim::Format::r32g32b32a32_uint
                                               : sim::Format::r32g32b32a32_sint;
  else if (type.kind == TypeKind::image)
    shape.format = sim::Format::r32g32b32a32_sfloat;
  else
    shape.format = type.shadow ? sim::Format::d32_sfloat : sim::Format::r8g8b8a8_unorm;
  return shape;
}

DescriptorType descriptor_type(const nir::Variable& variable, const Type& type) {
  if (variable.mode == VarMode::ubo) return DescriptorType::uniform_buffer;
  if (variable.mode == VarMode::ssbo) return DescriptorType::storage_buffer;
  if (type.kind == TypeKind::sampler) return DescriptorType::sampler;
  if (type.dim >= nir::ImageDim::subpass) return DescriptorType::input_attachment;
  const bool storage = type.kind == TypeKind::image;
  if (type.dim == nir::ImageDim::buffer)
    return storage ? DescriptorType::storage_texel_buffer : DescriptorType::uniform_texel_buffer;
  if (type.kind == TypeKind::texture) return DescriptorType::sampled_image;
  return storage ? DescriptorType::storage_image : DescriptorType::combined_image_sampler;
}

Binding binding_of(const nir::Variable& variable) {
  const Type& type = *variable.type->without_arrays();
  Binding binding{.set = variable.descriptor_set,
                  .binding = variable.binding,
                  .type = descriptor_type(variable, type),
                  .name = std::string(variable.name.empty() ? type.name : variable.name)};
  for (const Type* array = variable.type; array != &type; array = array->element)
    binding.count *= array->length;
  binding.declares_format = variable.image_format != 0;
  if (binding.is_buffer())
    binding.layout = block_layout(variable);
  else
    binding.shape = image_shape(variable, type);
  return binding;
}

// `fields` are in components from slot 0, and become bytes in a vertex or its varyings.
void add_stage_inputs(Stage stage, const std::vector<Field>& fields, BlockLayout& inputs) {
  for (Field field : fields) {
    field.offset *= sizeof(uint32_t);
    if (stage == Stage::vertex)
      field.offset +=
          offsetof(sim::VertexInput, attributes) - kVertAttribGeneric0 * sizeof(sim::Slot);
    else if (field.kind == FieldKind::real && field.bytes < 8)
      field = {field.offset, sizeof(float), FieldKind::varying};
    if (uint64_t{field.offset} + field.bytes <= inputs.stride && !inputs.field_at(field.offset))
      inputs.element.push_back(field);
  }
}

// The input that a lowered load reads.
std::vector<Field> loaded_fields(const nir::Intrinsic& load) {
  const BaseType base = load.has(nir::Index::value_type) ? load.value_type() : BaseType::float_;
  std::vector<Field> fields;
  collect_fields({VarMode::shader_in, false},
                 *nir::vector_type(base, load.bit_size, load.num_components),
                 4 * load.base() + load.component(), fields);
  return fields;
}

// Returns the variables that the code names.
BitSet scan_code(const nir::Shader& shader, Interface& interface) {
  BitSet used(shader.num_variables);
  for (const nir::Function* function : shader.functions)
    for (const nir::Block& block : function->blocks())
      for (const nir::Instr& instr : block.instrs) {
        if (const auto* deref = instr.as<nir::Deref>()) {
          if (deref->deref_kind == nir::DerefKind::var) used.set(deref->var->index);
          interface.uses_addresses |= deref->mode == VarMode::global;
          interface.uses_push_constants |= deref->mode == VarMode::push_const;
        } else if (const auto* intrinsic = instr.as<nir::Intrinsic>()) {
          using enum nir::IntrinsicOp;
          interface.uses_addresses |=
              intrinsic->op >= load_global && intrinsic->op <= global_atomic_swap;
          if (intrinsic->op == load_input || intrinsic->op == load_interpolated_input)
            add_stage_inputs(interface.stage, loaded_fields(*intrinsic), interface.stage_inputs);
        }
      }
  return used;
}

}  // namespace

const Field* BlockLayout::field_at(uint64_t offset) const {
  const std::vector<Field>& fields = in_array(offset) ? element : fixed;
  if (in_array(offset)) offset = (offset - fixed_bytes) % stride;
  const auto found = std::ranges::find_if(
      fields, [&](const Field& field) { return offset - field.offset < field.bytes; });
  return found == fields.end() ? nullptr : &*found;
}

void BlockLayout::make_real(uint64_t offset) {
  const Field* found = field_at(offset);
  for (Field& field : in_array(offset) ? element : fixed)
    if (&field == found && field.bytes == sizeof(float)) field.kind = FieldKind::real;
}

Interface::Interface(const nir::Shader& shader)
    : stage(shader.info.stage), workgroup_size(shader.info.workgroup_size) {
  if (stage == Stage::vertex) {
    stage_inputs.stride = sizeof(sim::VertexInput);
    stage_inputs.element.push_back(
        {offsetof(sim::VertexInput, vertex_index), 4, FieldKind::integer});
  } else if (stage == Stage::fragment) {
    stage_inputs.stride = sizeof(sim::Varyings);
  }
  add(shader);
}

Binding* Interface::find(uint32_t set, uint32_t binding) {
  const auto found = std::ranges::find_if(
      bindings, [&](const Binding& other) { return other.set == set && other.binding == binding; });
  return found == bindings.end() ? nullptr : &*found;
}

void Interface::add(const nir::Shader& shader) {
  if (shader.info.stage != stage)
    fail_bad_input("a {} shader cannot stand in for a {} shader", stage_name(shader.info.stage),
                   stage_name(stage));
  const BitSet used = scan_code(shader, *this);
  for (const nir::Variable* variable : shader.variables) {
    if (variable->mode == VarMode::push_const) {
      merge_layouts(push_constants, block_layout(*variable));
    } else if (variable->mode == VarMode::shader_in) {
      std::vector<Field> fields;
      collect_fields({variable->mode, variable->compact}, *variable->type,
                     4 * variable->location + variable->component, fields);
      add_stage_inputs(stage, fields, stage_inputs);
    } else if (has_any(variable->mode,
                       VarMode::ubo | VarMode::ssbo | VarMode::uniform | VarMode::image)) {
      Binding declared = binding_of(*variable);
      declared.used = used.test(variable->index) ||
                      variable->driver_location != nir::Variable::kNoSlot ||
                      variable->sampler_location != nir::Variable::kNoSlot;
      Binding* known = find(declared.set, declared.binding);
      if (!known) {
        bindings.push_back(std::move(declared));
      } else if (declared.is_buffer()) {
        known->used |= declared.used;
        merge_layouts(known->layout, std::move(declared.layout));
      } else if (known->type == DescriptorType::sampler || (declared.used && !known->used)) {
        *known = std::move(declared);
      }
    }
  }
}

}  // namespace caprock::check
