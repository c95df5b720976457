#pragma once

// G4's variables, and the operands that name parts of them.

#include <cstdint>
#include <string_view>

#include "intel/visa/region.h"
#include "util/small_vector.h"

namespace caprock::visa::g4 {

struct Inst;

// Sizes, offsets and bounds count bits in the flag file, and bytes in the others.
enum class File : uint8_t { grf, flag, address, architecture };

// A variable, or another name for part of one. Only roots get registers.
struct Declare {
  static constexpr uint32_t kUnassigned = UINT32_MAX;

  bool is_root() const { return root == this; }
  bool is_assigned() const { return location != kUnassigned; }

  std::string_view name;  // Empty for a temporary.
  Declare* alias = nullptr;
  Declare* root = nullptr;
  uint32_t alias_offset = 0;
  uint32_t root_offset = 0;
  uint32_t id = 0;
  uint32_t size = 0;
  uint32_t location = kUnassigned;  // From the start of its file.
  File file = File::grf;
  intel::Arf arf = intel::Arf::null;

  bool is_fixed = false;       // Its location is not the allocator's to choose.
  bool is_local = false;       // No value of it outlives its block.
  bool is_header = false;      // Of a message; local, and read by nothing else.
  bool address_taken = false;  // Indirect operands may reach all of it.

  // A temporary of the spiller stands for this part of a variable in scratch memory.
  Declare* holds = nullptr;
  uint32_t holds_offset = 0;

  ArenaVector<Declare*> pointees;  // Of an address variable: the roots it may point into.
};

enum class OperandKind : uint8_t {
  null,
  direct,
  indirect,  // `base` and `offset` name the address.
  flag,      // A bit for each channel, from the instruction's first.
  immediate,
  address_of,  // An immediate once `base` has registers; `address_offset` is added.
};

// Within the root of `base`, both ends included.
struct Bounds {
  uint32_t size() const { return right - left + 1; }
  bool overlaps(const Bounds& other) const { return left <= other.right && other.left <= right; }
  bool contains(const Bounds& other) const { return left <= other.left && other.right <= right; }
  bool operator==(const Bounds&) const = default;

  uint32_t left = 0;
  uint32_t right = 0;
};

struct Operand {
  bool is_null() const { return kind == OperandKind::null; }
  bool is_direct() const { return kind == OperandKind::direct; }
  bool is_indirect() const { return kind == OperandKind::indirect; }
  bool is_immediate() const { return kind == OperandKind::immediate; }
  bool is_constant() const { return kind >= OperandKind::immediate; }
  bool has_bounds() const { return !is_null() && !is_constant(); }
  bool is_in(File file) const { return is_direct() && base->file == file; }
  bool is_grf() const { return is_in(File::grf); }
  bool is_accumulator() const { return is_direct() && base->arf == intel::Arf::accumulator; }
  bool is_scalar() const { return is_constant() || region.is_scalar(); }

  Declare* root() const { return base->root; }
  uint32_t root_offset() const { return base->root_offset + offset; }
  unsigned size() const { return type_bytes(type); }
  // Of a linear region.
  unsigned stride() const { return region.vstride; }
  unsigned pitch() const { return stride() * size(); }
  // An integer immediate, extended as its type says.
  int64_t integer() const;

  Operand retyped(Type other) const;
  Operand with_region(Region other) const;
  Operand scalar() const { return with_region(Region::linear(0)); }
  Operand modified(Modifier other) const;
  Operand negated() const;
  Operand plus_bytes(uint32_t bytes) const;
  // What is left once the first `channel` channels are dropped.
  Operand from_channel(unsigned channel) const;
  // Of each element, the narrower part number `index`. Strides can outgrow the hardware's.
  Operand piece(Type part, unsigned index) const;

  OperandKind kind = OperandKind::null;
  Type type = Type::ud;
  Modifier modifier = Modifier::none;
  Region region;
  uint8_t mme = 0;  // As in intel::Operand.
  int16_t address_offset = 0;
  uint32_t offset = 0;  // Bytes from `base`.
  Declare* base = nullptr;
  uint64_t bits = 0;

  // Kernel::set fills these in.
  Inst* owner = nullptr;
  Bounds bounds;
  bool is_dense = true;  // It takes everything within its bounds.
  // Def-use chains: some of what it reads may come from before its block.
  bool is_exposed = false;
};

inline Operand null_operand(Type type = Type::ud) { return {.type = type}; }
inline Operand direct(Declare* base, Type type, uint32_t offset = 0) {
  return {.kind = OperandKind::direct, .type = type, .offset = offset, .base = base};
}
inline Operand flag_operand(Declare* base) { return {.kind = OperandKind::flag, .base = base}; }
// A flag variable as one word or dword.
inline Operand flag_bits(Declare* base) {
  return direct(base, base->size > 16 ? Type::ud : Type::uw).scalar();
}
Operand immediate(Type type, uint64_t bits);

// Whether two operands of instructions with equal lanes name the same elements or constant.
bool same_value(const Operand& a, const Operand& b);

}  // namespace caprock::visa::g4
