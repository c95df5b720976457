#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "compiler/nir/alu_type.h"
#include "util/arena.h"

namespace caprock::nir {

enum class TypeKind : uint8_t {
  vector,  // A scalar has one component.
  matrix,
  array,
  struct_,
  sampler,
  texture,
  sampled_texture,  // A texture with its sampler.
  image,
};

enum class ImageDim : uint8_t { d1, d2, d3, cube, buffer, ms, subpass, subpass_ms };

// Coordinates that address a texel of one layer.
unsigned coordinate_components(ImageDim dim);

struct Type;

struct StructField {
  const Type* type = nullptr;
  std::string_view name;
  uint32_t offset = 0;  // Bytes, under an explicit layout.
};

// The type of a variable. Types are not interned: compare them with same_type.
struct Type {
  TypeKind kind = TypeKind::vector;
  BaseType base = BaseType::uint;  // Of the components, or of an image's texels.
  uint8_t bit_size = 0;
  bool row_major = false;
  ImageDim dim = ImageDim::d2;
  bool arrayed = false;
  bool shadow = false;
  uint32_t length = 0;  // Components, columns, fields or elements; 0 in a run-time array.
  // Bytes from one element to the next under an explicit layout, else 0. A row-major matrix has
  // its component size here, and its column type has the matrix stride.
  uint32_t stride = 0;
  uint64_t scalars = 0;           // Leaves in all; an opaque type counts one. Saturates at 2^32.
  const Type* element = nullptr;  // Component, column or array element; null in a scalar.
  std::span<const StructField> fields;
  std::string_view name;

  bool is_vector_or_scalar() const { return kind == TypeKind::vector; }
  bool is_scalar() const { return kind == TypeKind::vector && length == 1; }
  bool is_opaque() const { return kind >= TypeKind::sampler; }
  const Type* child(uint32_t i) const {
    return kind == TypeKind::struct_ ? fields[i].type : element;
  }
  const Type* without_arrays() const;
};

const Type* vector_type(BaseType base, unsigned bit_size, unsigned components);
inline const Type* scalar_type(BaseType base, unsigned bit_size) {
  return vector_type(base, bit_size, 1);
}
const Type* matrix_type(Arena& arena, const Type* column, unsigned columns,
                        uint32_t matrix_stride = 0, bool row_major = false);
const Type* array_type(Arena& arena, const Type* element, uint32_t length, uint32_t stride = 0);
// Copies the fields and the name, but not the fields' names.
const Type* struct_type(Arena& arena, std::span<const StructField> fields, std::string_view name);
const Type* opaque_type(Arena& arena, TypeKind kind, ImageDim dim = ImageDim::d2,
                        bool arrayed = false, bool shadow = false,
                        BaseType base = BaseType::float_);

// Equal in shape, whatever the names and layouts.
bool same_type(const Type* a, const Type* b);

}  // namespace caprock::nir
