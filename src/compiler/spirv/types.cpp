// SPIR-V's types, and the NIR types of the memory that holds them.

#include <algorithm>
#include <bit>

#include "compiler/spirv/input_limits.h"
#include "compiler/spirv/translator.h"
#include "util/diagnostic.h"

namespace caprock::spirv {
namespace {

using nir::BaseType;
using spv::Op;

uint32_t saturated(uint64_t leaves) { return std::min<uint64_t>(leaves, UINT32_MAX); }

Type scalar(BaseType base, uint32_t bits) {
  const uint32_t narrowest = base == BaseType::bool_ ? 1 : base == BaseType::float_ ? 16 : 8;
  if (!std::has_single_bit(bits) || bits < narrowest || bits > 64)
    fail_unsupported("{}-bit numbers are not supported", bits);
  return {.kind = TypeKind::vector, .length = 1, .nir = nir::scalar_type(base, bits)};
}

// A struct or array may name an address type that is declared after it.
const Type& stored_type(Translator& t, Id id) {
  if (const Instruction inst = t.module.definition(id);
      t.slot(id).kind == ValueKind::none && inst.op() == Op::OpTypePointer)
    declare_type(t, inst);
  const Type& type = t.type(id);
  if (!type.nir) fail_unsupported("composites that hold type %{} are not supported", id);
  if (type.depth == kMaxTypeNesting)
    fail_bad_input("types nest deeper than the limit of {}", kMaxTypeNesting);
  return type;
}

Type vector(Translator& t, Instruction inst) {
  const Type& component = t.numeric_type(inst[2]);
  if (inst[3] < 2 || inst[3] > 4) fail_unsupported("vectors of {} are not supported", inst[3]);
  return {.kind = TypeKind::vector,
          .length = inst[3],
          .nir = nir::vector_type(component.nir->base, component.bit_size(), inst[3]),
          .element = &component};
}

Type matrix(Translator& t, Instruction inst) {
  const Type& column = t.numeric_type(inst[2]);
  if (inst[3] < 2 || inst[3] > 4) fail_bad_input("a matrix has {} columns", inst[3]);
  return {.kind = TypeKind::matrix,
          .depth = 1,
          .length = inst[3],
          .leaves = inst[3],
          .nir = nir::matrix_type(t.shader.arena, column.nir, inst[3]),
          .element = &column};
}

Type array(Translator& t, Instruction inst) {
  const Type& element = stored_type(t, inst[2]);
  uint64_t length = 0;
  if (inst.op() == Op::OpTypeArray) {
    // Shipped kernels have arrays that their default specialisation leaves empty and unused.
    length = std::max<uint64_t>(t.constant_operand(inst[3]), 1);
    if (length > kMaxTypeScalars)
      fail_bad_input("array type %{} has {} elements, above the limit of {}", inst[1], length,
                     kMaxTypeScalars);
  }
  const uint32_t stride = t.module.decoration(inst[1], spv::Decoration::ArrayStride).value_or(0);
  return {.kind = TypeKind::array,
          .depth = static_cast<uint8_t>(element.depth + 1),
          .length = static_cast<uint32_t>(length),
          .leaves = saturated(std::max(element.leaves, 1U) * length),
          .nir = nir::array_type(t.shader.arena, element.nir, length, stride),
          .element = &element};
}

// A matrix's layout belongs to the member that holds it, through any arrays.
const nir::Type* with_matrix_layout(Arena& arena, const nir::Type* type, uint32_t stride,
                                    bool row_major) {
  if (type->kind == nir::TypeKind::matrix)
    return nir::matrix_type(arena, type->element, type->length, stride, row_major);
  if (type->kind != nir::TypeKind::array) return type;
  return nir::array_type(arena, with_matrix_layout(arena, type->element, stride, row_major),
                         type->length, type->stride);
}

Type structure(Translator& t, Instruction inst) {
  struct MatrixLayout {
    uint32_t stride = 0;
    bool row_major = false;
  };
  const uint32_t count = inst.size() - 2;
  const auto members = t.scratch.make_array<const Type*>(count);
  const auto access = t.scratch.make_array<nir::Access>(count);
  const auto fields = t.scratch.make_array<nir::StructField>(count);
  const auto matrices = t.scratch.make_array<MatrixLayout>(count);
  t.module.for_each_decoration(inst[1], [&](const Decoration& decoration) {
    const uint32_t i = decoration.member;
    if (i >= count) return;
    access[i] |= access_of(decoration.kind);
    if (decoration.kind == spv::Decoration::Offset) fields[i].offset = decoration.operand;
    if (decoration.kind == spv::Decoration::MatrixStride) matrices[i].stride = decoration.operand;
    if (decoration.kind == spv::Decoration::RowMajor) matrices[i].row_major = true;
  });
  for (const Instruction name : t.module.member_names(inst[1]))
    if (name[2] < count) fields[name[2]].name = t.shader.arena.copy(name.string(3));

  Type type{
      .kind = TypeKind::struct_, .length = count, .members = members, .member_access = access};
  uint64_t leaves = 0;
  for (uint32_t i = 0; i < count; ++i) {
    members[i] = &stored_type(t, inst[2 + i]);
    fields[i].type = members[i]->nir;
    if (matrices[i].stride)
      fields[i].type = with_matrix_layout(t.shader.arena, members[i]->nir, matrices[i].stride,
                                          matrices[i].row_major);
    type.depth = std::max<uint8_t>(type.depth, members[i]->depth + 1);
    leaves += std::max(members[i]->leaves, 1U);
  }
  type.leaves = saturated(leaves);
  type.nir = nir::struct_type(t.shader.arena, fields, t.module.name(inst[1]));
  return type;
}

Type pointer(Instruction inst) {
  Type type{
      .kind = TypeKind::pointer, .storage = inst.as<spv::StorageClass>(2), .pointee = inst[3]};
  if (type.storage == spv::StorageClass::PhysicalStorageBuffer) {
    type.kind = TypeKind::address;
    type.length = 1;
    type.nir = nir::scalar_type(BaseType::uint, 64);
  }
  return type;
}

nir::ImageDim image_dim(spv::Dim dim, bool multisampled) {
  switch (dim) {
    case spv::Dim::Dim1D: return nir::ImageDim::d1;
    case spv::Dim::Dim2D: return multisampled ? nir::ImageDim::ms : nir::ImageDim::d2;
    case spv::Dim::Dim3D: return nir::ImageDim::d3;
    case spv::Dim::Cube: return nir::ImageDim::cube;
    case spv::Dim::Buffer: return nir::ImageDim::buffer;
    case spv::Dim::SubpassData:
      return multisampled ? nir::ImageDim::subpass_ms : nir::ImageDim::subpass;
    default: fail_unsupported("rectangle images are not supported");
  }
}

// Input attachments are textures: hardware reads them as such.
Type image(Translator& t, Instruction inst) {
  const auto dim = inst.as<spv::Dim>(3);
  const bool is_storage = inst[7] == 2 && dim != spv::Dim::SubpassData;
  const bool arrayed = inst[5];
  if (arrayed && dim != spv::Dim::Dim1D && dim != spv::Dim::Dim2D && dim != spv::Dim::Cube)
    fail_unsupported("image type %{} is an array of a kind that Vulkan lacks", inst[1]);
  return {.kind = TypeKind::image,
          .nir = nir::opaque_type(
              t.shader.arena, is_storage ? nir::TypeKind::image : nir::TypeKind::texture,
              image_dim(dim, inst[6]), arrayed, inst[4] == 1, t.numeric_type(inst[2]).nir->base),
          .image_format = inst[8]};
}

Type sampled_image(Translator& t, Instruction inst) {
  const Type& image = t.type(inst[2]);
  if (image.kind != TypeKind::image) fail_bad_input("%{} is not an image type", inst[2]);
  nir::Type* combined = t.shader.arena.make<nir::Type>(*image.nir);
  combined->kind = nir::TypeKind::sampled_texture;
  return {.kind = TypeKind::sampled_image, .nir = combined, .element = &image};
}

Type make_type(Translator& t, Instruction inst) {
  switch (inst.op()) {
    case Op::OpTypeVoid: return {.kind = TypeKind::void_};
    case Op::OpTypeFunction: return {.kind = TypeKind::function};
    case Op::OpTypeBool: return scalar(BaseType::bool_, 1);
    case Op::OpTypeInt: return scalar(inst[3] ? BaseType::int_ : BaseType::uint, inst[2]);
    case Op::OpTypeFloat: return scalar(BaseType::float_, inst[2]);
    case Op::OpTypeVector: return vector(t, inst);
    case Op::OpTypeMatrix: return matrix(t, inst);
    case Op::OpTypeArray:
    case Op::OpTypeRuntimeArray: return array(t, inst);
    case Op::OpTypeStruct: return structure(t, inst);
    case Op::OpTypePointer: return pointer(inst);
    case Op::OpTypeImage: return image(t, inst);
    case Op::OpTypeSampledImage: return sampled_image(t, inst);
    case Op::OpTypeSampler:
      return {.kind = TypeKind::sampler,
              .nir = nir::opaque_type(t.shader.arena, nir::TypeKind::sampler)};
    default: fail_unsupported_instruction(inst);
  }
}

}  // namespace

nir::Access access_of(spv::Decoration decoration) {
  switch (decoration) {
    case spv::Decoration::Coherent: return nir::Access::coherent;
    case spv::Decoration::Volatile: return nir::Access::volatile_;
    case spv::Decoration::Restrict: return nir::Access::restrict_;
    case spv::Decoration::NonWritable: return nir::Access::non_writeable;
    case spv::Decoration::NonReadable: return nir::Access::non_readable;
    default: return nir::Access::none;
  }
}

void declare_type(Translator& t, Instruction inst) {
  if (t.slot(inst[1]).kind != ValueKind::none) return;
  Type* type = t.scratch.make<Type>(make_type(t, inst));
  type->id = inst[1];
  if (type->nir && type->nir->scalars > kMaxTypeScalars)
    fail_bad_input("type %{} holds more than the limit of {} scalars", inst[1], kMaxTypeScalars);
  t.slot(inst[1]) = {.kind = ValueKind::type, .type = type};
}

}  // namespace caprock::spirv
