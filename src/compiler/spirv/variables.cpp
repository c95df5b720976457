// Variables: resources, the stage's inputs and outputs, and locals.

#include <algorithm>

#include "compiler/nir/lower/layout.h"
#include "compiler/spirv/names.h"
#include "compiler/spirv/translator.h"
#include "util/bits.h"
#include "util/diagnostic.h"

namespace caprock::spirv {
namespace {

using nir::VarMode;
using spv::BuiltIn;

constexpr uint32_t kMaxDistances = 8;

const Type& without_arrays(const Type& type) {
  const Type* inner = &type;
  while (inner->kind == TypeKind::array) inner = inner->element;
  return *inner;
}

Value pointer_to(Storage* storage, const Type& type) {
  return {.kind = ValueKind::variable,
          .access = storage->description.access,
          .type = &type,
          .storage = storage};
}

// The decorations of an input or output, or of one of its members.
struct Varying {
  void apply(const Decoration& decoration) {
    switch (decoration.kind) {
      case spv::Decoration::BuiltIn: built_in = static_cast<BuiltIn>(decoration.operand); break;
      case spv::Decoration::Location: location = decoration.operand; break;
      case spv::Decoration::Component: component = decoration.operand; break;
      case spv::Decoration::Index: index = decoration.operand; break;
      case spv::Decoration::Flat: interpolation = nir::InterpMode::flat; break;
      case spv::Decoration::NoPerspective: interpolation = nir::InterpMode::noperspective; break;
      case spv::Decoration::Centroid: centroid = true; break;
      case spv::Decoration::Sample: sample = true; break;
      case spv::Decoration::Invariant: invariant = true; break;
      case spv::Decoration::XfbBuffer: capture_buffer = decoration.operand; break;
      case spv::Decoration::XfbStride: capture_stride = decoration.operand; break;
      case spv::Decoration::Offset: capture_offset = decoration.operand; break;
      default: break;
    }
  }

  BuiltIn built_in = BuiltIn::Max;
  uint64_t location = 0;
  uint32_t component = 0;
  uint32_t index = 0;
  nir::InterpMode interpolation = nir::InterpMode::smooth;
  bool centroid = false;
  bool sample = false;
  bool invariant = false;
  std::optional<uint32_t> capture_buffer;
  std::optional<uint32_t> capture_offset;
  uint32_t capture_stride = 0;
};

// Gives each member of a block a variable of its own, as each has its own decorations.
class InterfaceDeclarer {
 public:
  InterfaceDeclarer(Translator& t, VarMode mode, std::string_view name)
      : t_(t), mode_(mode), name_(name) {}

  // Moves `varying.location` past what it declares.
  Value declare(const Type& type, Varying& varying) {
    t_.check_leaves(type);
    if (slots_.size(*type.nir) > 4 * kMaxVaryingSlots)
      fail_unsupported("'{}' takes more locations than a stage has", name_);
    if (type.kind == TypeKind::struct_) return split_struct(type, varying);
    if (type.kind != TypeKind::array || !has_member_decorations(without_arrays(type)))
      return declare_whole(type, varying);
    return as_split(
        t_.make_composite(type, [&](uint32_t) { return declare(*type.element, varying); }));
  }

 private:
  static Value as_split(Value parts) {
    parts.kind = ValueKind::split;
    return parts;
  }

  bool has_member_decorations(const Type& type) const {
    bool found = false;
    t_.module.for_each_decoration(type.id, [&](const Decoration& decoration) {
      found |=
          decoration.member != kNoMember && decoration.kind != spv::Decoration::RelaxedPrecision;
    });
    return found;
  }

  Value split_struct(const Type& type, Varying& varying) {
    return as_split(t_.make_composite(type, [&](uint32_t i) {
      Varying member = varying;
      t_.module.for_each_decoration(type.id, [&](const Decoration& decoration) {
        if (decoration.member == i) member.apply(decoration);
      });
      if (!type.nir->fields[i].name.empty()) name_ = type.nir->fields[i].name;
      const Value declared = declare(*type.members[i], member);
      varying.location = member.location;
      if (varying.capture_offset) varying.capture_offset = member.capture_offset;
      return declared;
    }));
  }

  // Built-ins that are interpolated or exported like any varying; other inputs are system values.
  std::optional<uint32_t> built_in_slot(BuiltIn built_in) const {
    const bool is_output = mode_ == VarMode::shader_out;
    switch (built_in) {
      case BuiltIn::Position: return kVaryingPos;
      case BuiltIn::PointSize: return kVaryingPointSize;
      case BuiltIn::ClipDistance:
      case BuiltIn::CullDistance: return kVaryingClipDist0;
      case BuiltIn::PointCoord: return kVaryingPointCoord;
      case BuiltIn::PrimitiveId: return kVaryingPrimitiveId;
      case BuiltIn::ViewportIndex: return kVaryingViewport;
      case BuiltIn::FragDepth: return kFragResultDepth;
      case BuiltIn::FragStencilRefEXT: return kFragResultStencil;
      case BuiltIn::Layer: return is_output ? std::optional(kVaryingLayer) : std::nullopt;
      case BuiltIn::SampleMask:
        return is_output ? std::optional(kFragResultSampleMask) : std::nullopt;
      default: return std::nullopt;
    }
  }

  uint32_t user_slot(const Varying& varying, uint64_t slots) const {
    uint32_t first = kVaryingVar0;
    uint32_t count = kMaxVaryingSlots - kVaryingVar0;
    if (t_.stage() == Stage::compute)
      fail_bad_input("a compute shader has the varying '{}'", name_);
    if (t_.stage() == Stage::vertex && mode_ == VarMode::shader_in) {
      first = kVertAttribGeneric0;
      count = kMaxVertexAttributes;
    } else if (t_.stage() == Stage::fragment && mode_ == VarMode::shader_out) {
      first = varying.index ? kFragResultDualSource : kFragResultData0;
      count = varying.index ? 1 : kMaxColorAttachments;
    }
    if (varying.location + slots > count)
      fail_unsupported("'{}' reaches location {}; locations above {} are not supported here", name_,
                       varying.location + slots - 1, count - 1);
    return first + varying.location;
  }

  // A slot's components have 32 bits; loads and stores convert narrower ones.
  const nir::Type* widened(const nir::Type* type) const {
    Arena& arena = t_.shader.arena;
    if (type->is_vector_or_scalar())
      return type->bit_size == 16 ? nir::vector_type(type->base, 32, type->length) : type;
    if (type->kind == nir::TypeKind::struct_) {
      std::vector<nir::StructField> fields(type->fields.begin(), type->fields.end());
      for (nir::StructField& field : fields) field.type = widened(field.type);
      return nir::struct_type(arena, fields, type->name);
    }
    if (!type->element) fail_bad_input("'{}' is an image or sampler", name_);
    const nir::Type* element = widened(type->element);
    if (element == type->element) return type;
    return type->kind == nir::TypeKind::matrix ? nir::matrix_type(arena, element, type->length)
                                               : nir::array_type(arena, element, type->length);
  }

  Value declare_whole(const Type& type, Varying& varying) {
    const std::optional<uint32_t> slot = built_in_slot(varying.built_in);
    if (!slot && varying.built_in != BuiltIn::Max)
      return {.kind = ValueKind::system_value, .built_in = varying.built_in, .type = &type};

    const uint64_t slots = slots_.size(*type.nir);
    auto* storage = t_.scratch.make<Storage>();
    nir::Variable& variable = storage->description;
    variable = {.name = name_,
                .type = widened(type.nir),
                .mode = mode_,
                .location = slot ? *slot : user_slot(varying, slots),
                .component = static_cast<uint8_t>(varying.component & 3),
                .interpolation = varying.interpolation,
                .centroid = varying.centroid,
                .sample = varying.sample,
                .invariant = varying.invariant};
    varying.location += slots;
    if (slot && type.nir->base != nir::BaseType::float_ && type.is_numeric())
      variable.interpolation = nir::InterpMode::flat;
    if (slot == kVaryingClipDist0) {
      variable.compact = true;
      (varying.built_in == BuiltIn::ClipDistance ? t_.clip_distances : t_.cull_distances) = storage;
    }
    if (mode_ == VarMode::shader_out && varying.capture_buffer && varying.capture_offset) {
      if (varying.built_in == BuiltIn::CullDistance) t_.cull_capture = t_.captures.size();
      capture(*variable.type, 4 * variable.location + variable.component, variable.compact,
              varying);
    }
    return pointer_to(storage, type);
  }

  // Moves `varying.capture_offset` past the value, whose parts are packed in the buffer.
  void capture(const nir::Type& type, uint32_t first_word, bool compact, Varying& varying) {
    if (compact || type.is_vector_or_scalar()) {
      const uint32_t words = type.length * (type.bit_size == 64 ? 2 : 1);
      const uint32_t offset = align_up(*varying.capture_offset, type.bit_size == 64 ? 8U : 4U);
      t_.captures.push_back(
          {first_word, words, *varying.capture_buffer, varying.capture_stride, offset});
      varying.capture_offset = offset + 4 * words;
    } else if (type.kind == nir::TypeKind::struct_) {
      for (uint32_t i = 0; i < type.fields.size(); ++i)
        capture(*type.fields[i].type, first_word + 4 * slots_.field_offset(type, i), false,
                varying);
    } else {
      for (uint32_t i = 0; i < type.length; ++i)
        capture(*type.element, first_word + 4 * i * slots_.stride(type), false, varying);
    }
  }

  Translator& t_;
  VarMode mode_;
  std::string_view name_;
  nir::Layout slots_{nir::Layout::Unit::io_slots};
};

void set_initializer(Translator& t, const Value& pointer, const Value& initializer) {
  if (pointer.kind == ValueKind::variable)
    pointer.storage->initializer = t.scratch.make<Value>(initializer);
  for (uint32_t i = 0; pointer.kind == ValueKind::split && i < pointer.type->length; ++i)
    set_initializer(t, pointer.parts[i], t.part(initializer, i));
}

Value declare_memory(Translator& t, Id id, VarMode mode, const Type& type) {
  const Type& inner = without_arrays(type);
  auto* storage = t.scratch.make<Storage>();
  nir::Variable& variable = storage->description;
  variable = {.name = t.module.name(id), .type = type.nir, .mode = mode};
  if (variable.name.empty()) variable.name = inner.nir ? inner.nir->name : "";
  variable.image_format = inner.image_format;
  t.module.for_each_decoration(id, [&](const Decoration& decoration) {
    variable.access |= access_of(decoration.kind);
    if (decoration.kind == spv::Decoration::DescriptorSet)
      variable.descriptor_set = decoration.operand;
    if (decoration.kind == spv::Decoration::Binding) variable.binding = decoration.operand;
    if (decoration.kind == spv::Decoration::InputAttachmentIndex)
      variable.input_attachment_index = decoration.operand;
  });
  if (mode == VarMode::ssbo && !inner.member_access.empty()) {
    nir::Access common = ~nir::Access::none;
    for (const nir::Access access : inner.member_access) common &= access;
    variable.access |= common;
  }
  Value pointer = pointer_to(storage, type);
  // Producers disagree on which id carries NonUniform, so lowering asks divergence analysis.
  const bool is_descriptor =
      has_any(mode, VarMode::ubo | VarMode::ssbo | VarMode::uniform | VarMode::image);
  if (t.non_uniform_descriptors && is_descriptor && type.kind == TypeKind::array)
    pointer.access |= nir::Access::non_uniform;
  return pointer;
}

void add_initialized(Translator& t, const Value& pointer) {
  if (pointer.kind == ValueKind::variable) add_to_shader(t, *pointer.storage);
  for (uint32_t i = 0; pointer.kind == ValueKind::split && i < pointer.type->length; ++i)
    add_initialized(t, pointer.parts[i]);
}

uint32_t distances_in(const Storage* storage) {
  return storage && storage->variable ? storage->variable->type->length : 0;
}

}  // namespace

VarMode mode_of(Translator& t, const Type& pointer) {
  const Type& inner = without_arrays(t.type(pointer.pointee));
  switch (pointer.storage) {
    case spv::StorageClass::Function: return VarMode::function_temp;
    case spv::StorageClass::Private: return VarMode::shader_temp;
    case spv::StorageClass::Input: return VarMode::shader_in;
    case spv::StorageClass::Output: return VarMode::shader_out;
    case spv::StorageClass::Workgroup: return VarMode::shared;
    case spv::StorageClass::PushConstant: return VarMode::push_const;
    case spv::StorageClass::StorageBuffer: return VarMode::ssbo;
    case spv::StorageClass::Uniform:
      return t.module.decoration(inner.id, spv::Decoration::BufferBlock) ? VarMode::ssbo
                                                                         : VarMode::ubo;
    case spv::StorageClass::UniformConstant:
      if (!inner.nir || !inner.nir->is_opaque())
        fail_bad_input("a UniformConstant variable is neither an image nor a sampler");
      return inner.nir->kind == nir::TypeKind::image ? VarMode::image : VarMode::uniform;
    default: fail_unsupported("the storage class {} is not supported", name_of(pointer.storage));
  }
}

Value declare_global(Translator& t, Instruction inst) {
  const Type& pointer_type = t.type(inst[1]);
  const Type& type = t.type(pointer_type.pointee);
  const VarMode mode = mode_of(t, pointer_type);
  Value pointer;
  if (mode == VarMode::shader_in || mode == VarMode::shader_out) {
    if (!type.nir) fail_bad_input("input or output %{} has no storable type", inst[2]);
    Varying varying;
    t.module.for_each_decoration(inst[2], [&](const Decoration& d) { varying.apply(d); });
    pointer = InterfaceDeclarer(t, mode, t.module.name(inst[2])).declare(type, varying);
  } else {
    pointer = declare_memory(t, inst[2], mode, type);
  }
  if (inst.size() > 4) set_initializer(t, pointer, t.value(inst[4]));
  return pointer;
}

void declare_local(Translator& t, Instruction inst) {
  const Type& type = t.type(t.type(inst[1]).pointee);
  const Value pointer = pointer_to(t.make_local(type, t.module.name(inst[2])), type);
  t.set(inst, pointer);
  if (inst.size() > 4) store(t, pointer, t.value(inst[4]));
}

void add_to_shader(Translator& t, Storage& storage) {
  if (storage.variable) return;
  const nir::Variable& description = storage.description;
  if (has_any(description.mode, VarMode::function_temp | VarMode::shader_temp) &&
      description.type->without_arrays()->is_opaque())
    fail_unsupported(
        "the local variable '{}' holds images or samplers; legalise the module with "
        "spirv-opt --legalize-hlsl",
        description.name);
  nir::Variable* variable =
      t.shader.add_variable(description.mode, description.type, description.name, &t.b.function());
  const nir::Variable added = *variable;
  *variable = description;
  variable->name = added.name;
  variable->index = added.index;
  storage.variable = variable;
  t.shader.info.uses_sample_shading |= variable->sample && variable->mode == VarMode::shader_in;
  if (!storage.initializer) return;
  std::vector<uint64_t> scalars;
  flatten_constant(t, *storage.initializer, scalars);
  variable->initializer = t.shader.arena.copy<uint64_t>(scalars);
}

void finish_interface(Translator& t, Instruction entry_point) {
  for (const Id id : entry_point.from(3 + string_words(entry_point.string(3)))) {
    const Instruction variable = t.module.definition(id);
    if (variable.size() > 4 && variable.as<spv::StorageClass>(3) == spv::StorageClass::Output)
      add_initialized(t, t.value(id));
  }

  const uint32_t clip = distances_in(t.clip_distances);
  const uint32_t cull = distances_in(t.cull_distances);
  if (clip + cull > kMaxDistances)
    fail_unsupported("more than {} clip and cull distances are not supported", kMaxDistances);
  t.shader.info.clip_distances = clip;
  t.shader.info.cull_distances = cull;
  if (t.cull_capture != SIZE_MAX) t.captures[t.cull_capture].first_word += clip;
  if (!cull) return;
  t.cull_distances->variable->location += clip / 4;
  t.cull_distances->variable->component = clip % 4;
}

}  // namespace caprock::spirv
