#include "compiler/nir/interp/layout.h"

namespace caprock::nir::interp {
namespace {

uint64_t io_components(const Type& type) {
  if (type.is_vector_or_scalar()) return type.bit_size == 64 && type.length > 2 ? 8 : 4;
  if (type.kind != TypeKind::struct_) return type.length * io_components(*type.element);
  uint64_t total = 0;
  for (const StructField& field : type.fields) total += io_components(*field.type);
  return total;
}

}  // namespace

Layout Layout::of(const Deref& deref) {
  const Variable* root = root_variable(deref);
  return {deref.mode, root && root->compact};
}

bool Layout::is_explicit() const {
  return has_any(mode, VarMode::ubo | VarMode::ssbo | VarMode::push_const | VarMode::global);
}

uint64_t Layout::child_offset(const Type& type, uint32_t index) const {
  const bool vector = type.is_vector_or_scalar();
  const bool record = type.kind == TypeKind::struct_;
  if (is_explicit()) {
    if (record) return type.fields[index].offset;
    if (type.stride || vector)
      return uint64_t{index} * (type.stride ? type.stride : type.bit_size / 8);
    // An array without a stride holds descriptors.
    uint64_t blocks = index;
    for (const Type* inner = type.element; inner->kind == TypeKind::array; inner = inner->element)
      blocks *= inner->length;
    return blocks << 32;
  }

  const bool io = has_any(mode, VarMode::shader_in | VarMode::shader_out);
  if (io && (vector || compact)) return uint64_t{index} * (type.bit_size == 64 ? 2 : 1);
  const auto size = [io](const Type& child) { return io ? io_components(child) : child.scalars; };
  uint64_t offset = vector ? index : record ? 0 : index * size(*type.element);
  for (uint32_t field = 0; record && field < index; ++field)
    offset += size(*type.fields[field].type);
  if (has_any(mode, VarMode::uniform | VarMode::image)) return offset << 32;
  return mode == VarMode::shared ? offset * kSharedScalarBytes : offset;
}

}  // namespace caprock::nir::interp
