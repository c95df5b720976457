#include "compiler/nir/type.h"

#include <algorithm>
#include <bit>
#include <cassert>

namespace caprock::nir {
namespace {

constexpr uint64_t kMaxScalars = uint64_t{1} << 32;

struct VectorTypes {
  static constexpr unsigned kBases = 4;
  static constexpr unsigned kSizes = 7;  // By log2 of the bit size.
  static constexpr unsigned kLengths = 16;

  VectorTypes() {
    for (unsigned base = 0; base < kBases; ++base)
      for (unsigned size = 0; size < kSizes; ++size)
        for (unsigned length = 1; length <= kLengths; ++length)
          types[base][size][length - 1] = {.base = static_cast<BaseType>(base),
                                           .bit_size = static_cast<uint8_t>(1 << size),
                                           .length = length,
                                           .scalars = length,
                                           .element = length > 1 ? &types[base][size][0] : nullptr};
  }

  Type types[kBases][kSizes][kLengths];
};

}  // namespace

unsigned coordinate_components(ImageDim dim) {
  switch (dim) {
    case ImageDim::d1:
    case ImageDim::buffer: return 1;
    case ImageDim::d3:
    case ImageDim::cube: return 3;
    default: return 2;
  }
}

const Type* Type::without_arrays() const {
  const Type* type = this;
  while (type->kind == TypeKind::array) type = type->element;
  return type;
}

const Type* vector_type(BaseType base, unsigned bit_size, unsigned components) {
  static const VectorTypes table;
  assert(std::has_single_bit(bit_size) && bit_size <= 64);
  assert(components >= 1 && components <= VectorTypes::kLengths);
  return &table.types[static_cast<int>(base)][std::countr_zero(bit_size)][components - 1];
}

const Type* matrix_type(Arena& arena, const Type* column, unsigned columns, uint32_t matrix_stride,
                        bool row_major) {
  if (row_major) {
    Type* strided = arena.make<Type>(*column);
    strided->stride = matrix_stride;
    column = strided;
  }
  return arena.make<Type>(Type{.kind = TypeKind::matrix,
                               .base = column->base,
                               .bit_size = column->bit_size,
                               .row_major = row_major,
                               .length = columns,
                               .stride = row_major ? column->bit_size / 8U : matrix_stride,
                               .scalars = column->scalars * columns,
                               .element = column});
}

const Type* array_type(Arena& arena, const Type* element, uint32_t length, uint32_t stride) {
  return arena.make<Type>(Type{.kind = TypeKind::array,
                               .length = length,
                               .stride = stride,
                               .scalars = std::min(element->scalars * length, kMaxScalars),
                               .element = element});
}

const Type* struct_type(Arena& arena, std::span<const StructField> fields, std::string_view name) {
  uint64_t scalars = 0;
  for (const StructField& field : fields) scalars += field.type->scalars;
  return arena.make<Type>(Type{.kind = TypeKind::struct_,
                               .length = static_cast<uint32_t>(fields.size()),
                               .scalars = std::min(scalars, kMaxScalars),
                               .fields = arena.copy(fields),
                               .name = arena.copy(name)});
}

const Type* opaque_type(Arena& arena, TypeKind kind, ImageDim dim, bool arrayed, bool shadow,
                        BaseType base) {
  return arena.make<Type>(Type{.kind = kind,
                               .base = base,
                               .bit_size = 32,
                               .dim = dim,
                               .arrayed = arrayed,
                               .shadow = shadow,
                               .scalars = 1});
}

bool same_type(const Type* a, const Type* b) {
  if (a == b) return true;
  if (a->kind != b->kind || a->length != b->length) return false;
  switch (a->kind) {
    case TypeKind::vector: return a->base == b->base && a->bit_size == b->bit_size;
    case TypeKind::matrix:
    case TypeKind::array: return same_type(a->element, b->element);
    case TypeKind::struct_:
      return std::ranges::equal(a->fields, b->fields, same_type, &StructField::type,
                                &StructField::type);
    case TypeKind::sampler: return true;
    default: return a->base == b->base && a->dim == b->dim && a->arrayed == b->arrayed;
  }
}

}  // namespace caprock::nir
