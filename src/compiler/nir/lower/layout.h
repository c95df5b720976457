#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "compiler/nir/builder.h"

// Where the parts of a variable lie, and which part a deref names.
namespace caprock::nir {

// Lays out types that have no explicit layout.
class Layout {
 public:
  enum class Unit : uint8_t {
    leaves,    // A vector or scalar is one.
    io_slots,  // As a varying: a vector is one slot, or two if it is wider than 128 bits.
    bytes,     // A boolean takes four. Vectors of two or four are aligned to their size.
  };

  explicit Layout(Unit unit) : unit_(unit) {}

  uint64_t size(const Type& type) {
    return unit_ == Unit::leaves && type.is_vector_or_scalar() ? 1 : measure(type).size;
  }
  uint32_t alignment(const Type& type) { return measure(type).alignment; }
  // From one element, column or component to the next.
  uint64_t stride(const Type& type) { return size(*type.element); }
  uint64_t field_offset(const Type& type, uint32_t field) { return record(type).offsets[field]; }

 private:
  struct Extent {
    uint64_t size = 0;
    uint32_t alignment = 1;
  };
  struct Record {
    Extent extent;
    std::vector<uint64_t> offsets;
  };

  Extent measure(const Type& type);
  const Record& record(const Type& type);

  Unit unit_;
  std::unordered_map<const Type*, Record> records_;
};

// A chain of derefs from its variable or cast down. Reused, it does not allocate.
class DerefPath {
 public:
  void trace(Deref& leaf);

  Deref& root() const { return *links_.front(); }
  std::span<Deref* const> steps() const { return std::span(links_).subspan(1); }

 private:
  std::vector<Deref*> links_;
};

// `constant + variable` bytes, where `variable` may be null and is a multiple of `align_mul`.
struct ByteOffset {
  void add_scaled(Builder& b, Def* index, uint64_t stride, unsigned bit_size = 32);
  Def* total(Builder& b, unsigned bit_size = 32) const;

  uint64_t constant = 0;
  Def* variable = nullptr;
  uint32_t align_mul = 16;
};

// By the types' own offsets and strides, or by `layout` if there is one.
void add_offset_of_steps(Builder& b, std::span<Deref* const> steps, Layout* layout,
                         ByteOffset& offset);

// Removes an access, and the derefs that only it used.
void remove_access(Instr& access);
void remove_unused_derefs(Deref* deref);

inline Deref& deref_source(const Instr& access, unsigned i = 0) {
  return *access.src[i].def->as<Deref>();
}

inline constexpr VarMode kTemporaryModes = VarMode::function_temp | VarMode::shader_temp;

}  // namespace caprock::nir
