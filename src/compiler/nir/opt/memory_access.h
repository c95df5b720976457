#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "compiler/nir/nir.h"

namespace caprock::nir {

// Accesses of different spaces never overlap. Storage buffers, addresses and images share one.
enum class Spaces : uint8_t { none = 0, buffer = 1, shared = 2, scratch = 4, all = 7 };
constexpr bool is_flag_enum(Spaces) { return true; }

// The part of an address that is not constant, as a sum of multiples of values.
struct AddressBase {
  struct Term {
    Scalar value;
    uint64_t factor = 0;
    bool operator==(const Term&) const = default;
  };

  bool operator==(const AddressBase&) const = default;

  bool has_slot() const { return slot || constant_slot; }

  Def* slot = nullptr;  // Of a buffer, unless it is constant.
  std::optional<uint32_t> constant_slot;
  uint8_t bit_size = 0;
  std::array<Term, 4> terms{};  // In the order of their values' indices; unused ones are null.
};

// A load or store of lowered code that is neither volatile nor coherent.
struct MemoryAccess {
  Def& data() const { return is_store ? *instr->src[0].def : *instr; }
  Src& address() const { return instr->srcs().back(); }
  int64_t component_bytes() const { return data().bit_size / 8; }
  int64_t end() const { return offset + component_bytes() * data().num_components; }

  Intrinsic* instr;
  AddressBase base;
  int64_t offset;
  Spaces space;  // None if nothing writes this memory.
  bool is_store;
};

std::optional<MemoryAccess> as_memory_access(Instr& instr);

bool may_overlap(const MemoryAccess& a, const MemoryAccess& b);

// For any instruction, the spaces that it may write, and those whose contents it may observe. A
// barrier does both, and ending the invocation observes everything.
Spaces spaces_written(const Instr& instr);
Spaces spaces_observed(const Instr& instr);

// Adds a constant to the address of a load or store; new instructions go before it.
void shift_address(Intrinsic& access, int64_t bytes);

}  // namespace caprock::nir
