#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "compiler/nir/nir.h"
#include "compiler/spirv/binary.h"

// What a SPIR-V id stands for during translation.
namespace caprock::spirv {

enum class TypeKind : uint8_t {
  void_,
  vector,  // Or a scalar.
  matrix,
  array,
  struct_,
  pointer,
  address,  // A pointer to PhysicalStorageBuffer: a 64-bit value like any other.
  image,
  sampler,
  sampled_image,
  function,
};

struct Type {
  bool is_composite() const { return kind >= TypeKind::matrix && kind <= TypeKind::struct_; }
  bool is_numeric() const { return kind == TypeKind::vector || kind == TypeKind::address; }
  unsigned bit_size() const { return nir->bit_size; }
  const Type& part(uint64_t i) const { return kind == TypeKind::struct_ ? *members[i] : *element; }

  TypeKind kind = TypeKind::void_;
  uint8_t depth = 0;
  Id id = 0;
  uint32_t length = 0;             // Components, columns, elements or members.
  uint32_t leaves = 1;             // Parts that are not composites; saturates.
  const nir::Type* nir = nullptr;  // Null for what memory cannot hold.
  const Type* element = nullptr;   // Also a sampled image's image.
  std::span<const Type* const> members;
  std::span<const nir::Access> member_access;

  // Pointers and addresses. An address may be declared before its pointee.
  spv::StorageClass storage = spv::StorageClass::Function;
  Id pointee = 0;

  uint32_t image_format = 0;
};

// An instruction made once for each function, at its start.
struct Hoisted {
  nir::Function* function = nullptr;
  nir::Def* def = nullptr;
};

struct Constant {
  std::array<uint64_t, 4> bits{};
  Hoisted hoisted;
};

struct Value;

// A variable joins the shader when it is first used.
struct Storage {
  nir::Variable description;
  nir::Variable* variable = nullptr;
  Hoisted hoisted;
  const Value* initializer = nullptr;
  const Value* held = nullptr;  // The image, sampler or pointer in a variable of such a type.
};

struct Choice;

enum class ValueKind : uint8_t {
  none,
  type,
  function,

  // Values.
  def,
  constant,   // A vector or scalar.
  zero,       // Of any type.
  undef,      // Of any type.
  composite,  // parts
  handle,     // An image or sampler (deref), or both (deref, sampler).

  // Logical pointers.
  deref,
  variable,  // storage
  split,     // An input or output whose parts are variables of their own.
  choice,
  system_value,  // built_in, and an index (def) if it points at one component.
};

struct Value {
  static Value of(const Type& type, nir::Def* def) {
    return {.kind = ValueKind::def, .type = &type, .def = def};
  }

  ValueKind kind = ValueKind::none;
  bool is_constant = false;  // Of a composite: no part depends on an instruction.
  nir::Access access = nir::Access::none;
  spv::BuiltIn built_in = spv::BuiltIn::Max;
  const Type* type = nullptr;  // Of a logical pointer, what it points to.
  union {
    nir::Def* def = nullptr;
    Constant* constant;
    const Value* parts;
    nir::Deref* deref;
    Storage* storage;
    const Choice* choice;
    nir::Function* function;
  };
  union {
    nir::Deref* sampler = nullptr;
    const nir::Type* layout;  // What an address points to, if a struct gave it a matrix layout.
  };
};

// One of several pointers, chosen at run time.
struct Choice {
  std::span<const Value> options;
  nir::Def* index;
  uint32_t places;  // Counts the options of options.
};

}  // namespace caprock::spirv
