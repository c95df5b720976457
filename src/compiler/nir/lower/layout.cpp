#include "compiler/nir/lower/layout.h"

#include <algorithm>
#include <bit>

#include "util/bits.h"

namespace caprock::nir {

Layout::Extent Layout::measure(const Type& type) {
  if (type.kind == TypeKind::struct_) return record(type).extent;
  if (type.kind == TypeKind::array || type.kind == TypeKind::matrix) {
    const Extent element = measure(*type.element);
    return {element.size * type.length, element.alignment};
  }
  if (unit_ == Unit::leaves || type.is_opaque()) return {1};
  if (unit_ == Unit::io_slots) return {type.bit_size * type.length > 128 ? 2U : 1U};
  const uint32_t component = type.bit_size == 1 ? 4 : type.bit_size / 8;
  const uint32_t bytes = component * type.length;
  return {bytes, std::has_single_bit(bytes) ? std::min(bytes, 16U) : component};
}

const Layout::Record& Layout::record(const Type& type) {
  if (const auto known = records_.find(&type); known != records_.end()) return known->second;
  Record laid_out;
  Extent& whole = laid_out.extent;
  for (const StructField& field : type.fields) {
    const Extent extent = measure(*field.type);
    laid_out.offsets.push_back(align_up(whole.size, extent.alignment));
    whole = {laid_out.offsets.back() + extent.size, std::max(whole.alignment, extent.alignment)};
  }
  whole.size = align_up(whole.size, whole.alignment);
  return records_[&type] = std::move(laid_out);
}

void DerefPath::trace(Deref& leaf) {
  links_.clear();
  for (Deref* link = &leaf; link; link = link->parent_deref()) links_.push_back(link);
  std::ranges::reverse(links_);
}

void ByteOffset::add_scaled(Builder& b, Def* index, uint64_t stride, unsigned bit_size) {
  if (const auto known = const_value(index)) {
    constant += sign_extend(*known, index->bit_size) * stride;
    return;
  }
  if (stride == 0) return;
  if (index->bit_size != bit_size) index = b.alu(bit_size == 64 ? Op::i2i64 : Op::i2i32, {index});
  Def* scaled = std::has_single_bit(stride) ? b.ishl_imm(index, std::countr_zero(stride))
                                            : b.imul_imm(index, stride);
  variable = variable ? b.iadd(variable, scaled) : scaled;
  align_mul = std::min<uint64_t>(align_mul, stride & -stride);
}

Def* ByteOffset::total(Builder& b, unsigned bit_size) const {
  return variable ? b.iadd_imm(variable, constant) : b.imm_int(constant, bit_size);
}

void add_offset_of_steps(Builder& b, std::span<Deref* const> steps, Layout* layout,
                         ByteOffset& offset) {
  uint64_t stride = 0;
  for (const Deref* step : steps) {
    const Deref& parent = *step->parent_deref();
    const Type& type = *parent.type;
    if (step->deref_kind == DerefKind::struct_) {
      offset.constant +=
          layout ? layout->field_offset(type, step->field) : type.fields[step->field].offset;
    } else if (step->deref_kind != DerefKind::cast) {
      if (step->deref_kind == DerefKind::array)
        stride = layout ? layout->stride(type) : type.stride ? type.stride : type.bit_size / 8;
      else if (parent.deref_kind == DerefKind::cast)
        stride = parent.ptr_stride;
      offset.add_scaled(b, step->array_index(), stride, step->bit_size);
    }
  }
}

void remove_unused_derefs(Deref* deref) {
  while (deref && deref->block && deref->is_unused()) {
    Deref* parent = deref->parent_deref();
    deref->remove();
    deref = parent;
  }
}

void remove_access(Instr& access) {
  Deref& deref = deref_source(access);
  access.remove();
  remove_unused_derefs(&deref);
}

}  // namespace caprock::nir
