#pragma once

#include <array>
#include <cassert>
#include <cstdint>
#include <optional>
#include <span>

#include "compiler/nir/intrinsics.h"
#include "compiler/nir/opcodes.h"
#include "compiler/nir/variable.h"
#include "util/atomic_op.h"
#include "util/intrusive_list.h"

namespace caprock::nir {

struct Block;
struct Def;
struct Function;
struct If;
struct Instr;

inline constexpr unsigned kMaxComponents = 16;

// One component of a value.
struct Scalar {
  Def* def = nullptr;
  uint8_t comp = 0;

  bool operator==(const Scalar&) const = default;
};

// Which component of its value an ALU source reads for each of its own.
struct Swizzle {
  static constexpr Swizzle identity() { return {0xfedcba9876543210}; }
  static constexpr Swizzle splat(unsigned comp) { return {comp * 0x1111111111111111U}; }

  constexpr uint8_t operator[](unsigned i) const { return nibbles >> (4 * i) & 15; }
  constexpr void set(unsigned i, unsigned comp) {
    nibbles = (nibbles & ~(uint64_t{15} << (4 * i))) | uint64_t{comp} << (4 * i);
  }

  uint64_t nibbles;  // Those past the source's size mean nothing.
};

enum class TexSrc : uint8_t {
  coord,  // The array layer comes last.
  projector,
  comparator,
  offset,
  bias,
  lod,
  min_lod,
  ms_index,
  ddx,
  ddy,
  texture_deref,
  sampler_deref,
  texture_offset,  // Added to Tex::texture_index.
  sampler_offset,
};

// A use of a value. It sits in that value's use list, so it is changed only through set().
struct Src {
  Src() = default;
  Src(const Src&) = delete;
  Src& operator=(const Src&) = delete;

  void set(Def* value);  // Null unlinks it.
  void set(Scalar value) {
    set(value.def);
    swizzle = Swizzle::splat(value.comp);
  }

  bool is_if() const { return user & 1; }
  Instr* parent_instr() const { return is_if() ? nullptr : reinterpret_cast<Instr*>(user); }
  If* parent_if() const { return is_if() ? reinterpret_cast<If*>(user - 1) : nullptr; }
  // Where the value must be available: a phi reads it in the predecessor, an if in the block
  // before.
  Block* use_block() const;
  // For an ALU source only.
  Scalar scalar(unsigned i = 0) const { return {def, swizzle[i]}; }

  Def* def = nullptr;
  Src* next_use = nullptr;
  Src** link = nullptr;  // What points at this use.
  uintptr_t user = 0;    // An Instr, or an If plus one.
  union {
    Swizzle swizzle = Swizzle::identity();  // Alu
    Block* pred;                            // Phi
    TexSrc tex_src;                         // Tex
  };
};

enum class InstrKind : uint8_t { alu, load_const, undef, phi, intrinsic, tex, deref, jump, call };

// An SSA value. It is the first part of the instruction that defines it.
struct Def {
  static Src* use_after(Src* use) { return use->next_use; }

  Instr& parent();
  const Instr& parent() const;
  // The defining instruction if it is a T, else null.
  template <class T>
  T* as() {
    return kind == T::kKind ? static_cast<T*>(this) : nullptr;
  }
  template <class T>
  const T* as() const {
    return kind == T::kKind ? static_cast<const T*>(this) : nullptr;
  }

  auto uses() const { return LinkedRange<Src, use_after>(first_use); }
  bool is_unused() const { return !first_use; }
  bool has_one_use() const { return first_use && !first_use->next_use; }
  // Swizzles are kept, so `value` has the same components.
  void replace_uses(Def* value);

  Src* first_use = nullptr;
  uint32_t index = 0;          // Of any instruction, dense in its function: below num_defs.
  uint8_t num_components = 0;  // 0 in an instruction without a result.
  uint8_t bit_size = 0;
  bool divergent = true;
  InstrKind kind = InstrKind::alu;
};

struct Instr : Def {
  bool has_def() const { return num_components != 0; }
  std::span<Src> srcs() const { return {src, num_srcs}; }

  // Takes it out of its block and drops its sources. Its own uses must go too.
  void remove();
  void replace_with(Def* value) {
    replace_uses(value);
    remove();
  }

  Instr* prev = nullptr;
  Instr* next = nullptr;
  Block* block = nullptr;  // Null while it is in no block.
  Src* src = nullptr;
  uint32_t num_srcs = 0;
  uint32_t line = 0;  // In the shader's source; 0 is unknown.
};

struct Alu : Instr {
  static constexpr InstrKind kKind = InstrKind::alu;

  const OpInfo& info() const { return op_info(op); }
  unsigned src_components(unsigned i) const {
    return info().input_sizes[i] ? info().input_sizes[i] : num_components;
  }

  Op op = Op::mov;
  bool exact = false;  // NoContraction, or feeds an invariant output.
  bool no_signed_wrap = false;
  bool no_unsigned_wrap = false;
};

struct LoadConst : Instr {
  static constexpr InstrKind kKind = InstrKind::load_const;

  uint64_t* value = nullptr;  // Each component's bits, zero-extended.
};

struct Undef : Instr {
  static constexpr InstrKind kKind = InstrKind::undef;
};

struct Phi : Instr {
  static constexpr InstrKind kKind = InstrKind::phi;

  Src* src_from(const Block* pred) const;
  // Both may move the other sources, in memory and in order.
  void add_src(Arena& arena, Block* pred, Def* value);
  void remove_src(Src& removed);

  uint32_t capacity = 0;
};

using caprock::AtomicOp;
enum class Scope : uint8_t { none, invocation, subgroup, workgroup, queue_family, device };
enum class MemorySemantics : uint8_t {
  none = 0,
  acquire = 1,
  release = 2,
  make_available = 4,
  make_visible = 8
};
constexpr bool is_flag_enum(MemorySemantics) { return true; }

struct Intrinsic : Instr {
  static constexpr InstrKind kKind = InstrKind::intrinsic;

  const IntrinsicInfo& info() const { return intrinsic_info(op); }
  bool has(Index name) const { return info().index_slots[static_cast<int>(name)] != 0; }
  uint32_t get(Index name) const { return const_index[slot(name)]; }
  void set(Index name, uint32_t value) { const_index[slot(name)] = value; }

  // base(), set_base() and so on, for each index of intrinsics.py.
#include "compiler/nir/intrinsic_indices.inc"

  // Bytes that a memory access is known to be aligned to.
  uint32_t alignment() const {
    return align_offset() ? align_offset() & -align_offset() : align_mul();
  }
  // Whether equal sources give an equal result wherever it stands.
  bool can_reorder() const {
    return info().can_reorder ||
           (info().can_eliminate && has(Index::access) && has_any(access(), Access::can_reorder));
  }

  IntrinsicOp op = IntrinsicOp::load_param;
  std::array<uint32_t, kMaxIntrinsicIndices> const_index{};

 private:
  unsigned slot(Index name) const {
    assert(has(name));
    return info().index_slots[static_cast<int>(name)] - 1;
  }
};

enum class TexOp : uint8_t {
  tex,
  txb,
  txl,
  txd,
  txf,
  txf_ms,
  txs,
  lod,  // The level that would be read, then the unclamped level of detail.
  tg4,
  query_levels,
  texture_samples,
};

// A comparison gives one component, except under tg4.
struct Tex : Instr {
  static constexpr InstrKind kKind = InstrKind::tex;

  Def* find_src(TexSrc which) const;  // Null if absent.
  // Adds, replaces or, given null, removes a source. The others may move in memory.
  void set_src(Arena& arena, TexSrc which, Def* value);
  bool has_implicit_derivatives() const {
    return op == TexOp::tex || op == TexOp::txb || op == TexOp::lod;
  }

  TexOp op = TexOp::tex;
  ImageDim dim = ImageDim::d2;
  BaseType dest_type = BaseType::float_;
  bool is_array = false;
  bool is_shadow = false;
  bool non_uniform = false;  // The texture or sampler may differ between lanes.
  uint8_t component = 0;     // The one that tg4 gathers.
  uint32_t texture_index = 0;
  uint32_t sampler_index = 0;
};

enum class DerefKind : uint8_t { var, array, struct_, cast, ptr_as_array };

// A pointer. Sources: the parent (for a cast, any value), then an array index. Its value is one
// component of 32 bits, or 64 in global memory.
struct Deref : Instr {
  static constexpr InstrKind kKind = InstrKind::deref;

  Deref* parent_deref() const { return num_srcs ? src[0].def->as<Deref>() : nullptr; }
  Def* array_index() const { return src[1].def; }

  DerefKind deref_kind = DerefKind::var;
  VarMode mode = VarMode::none;
  uint32_t field = 0;       // struct_
  uint32_t ptr_stride = 0;  // cast: bytes that ptr_as_array steps by
  uint32_t align_mul = 0;   // cast: 0 is unknown
  const Type* type = nullptr;
  Variable* var = nullptr;  // var
};

// The variable at the root of a chain; null if that is a cast.
Variable* root_variable(const Deref& deref);

// halt ends the invocation from any function.
enum class JumpKind : uint8_t { break_, continue_, return_, halt };

struct Jump : Instr {
  static constexpr InstrKind kKind = InstrKind::jump;

  JumpKind jump = JumpKind::break_;
};

// Sources are the arguments. A result comes back through a pointer argument.
struct Call : Instr {
  static constexpr InstrKind kKind = InstrKind::call;

  Function* callee = nullptr;
};

static_assert(sizeof(Src) == 40 && sizeof(Alu) == 64);

inline Instr& Def::parent() { return static_cast<Instr&>(*this); }
inline const Instr& Def::parent() const { return static_cast<const Instr&>(*this); }

inline void Src::set(Def* value) {
  if (def) {
    *link = next_use;
    if (next_use) next_use->link = link;
  }
  def = value;
  if (!value) return;
  link = &value->first_use;
  next_use = value->first_use;
  if (next_use) next_use->link = &next_use;
  value->first_use = this;
}

// Looks through mov and vecN to where a component was computed.
Scalar chase_movs(Scalar scalar);

inline std::optional<uint64_t> const_value(Scalar scalar) {
  const auto* constant = scalar.def->as<LoadConst>();
  return constant ? std::optional(constant->value[scalar.comp]) : std::nullopt;
}
inline std::optional<uint64_t> const_value(Def* def) { return const_value(Scalar{def, 0}); }

}  // namespace caprock::nir
