#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "compiler/nir/builder.h"
#include "compiler/spirv/module.h"
#include "compiler/spirv/to_nir.h"
#include "compiler/spirv/transform_feedback.h"
#include "compiler/spirv/value.h"

// The state of one translation, and what its files offer each other.
namespace caprock::spirv {

using nir::Def;

struct BlockState {
  uint32_t scope = 0;  // One more than the index of the innermost scope that this block ends.
  uint32_t visit = 0;
  uint32_t case_index = 0;
  bool reached = false;
  bool emitted = false;
};

class Translator {
 public:
  Translator(const Module& source, nir::Shader& target);

  Stage stage() const { return shader.info.stage; }

  // Global variables are declared when they are first asked for.
  const Value& value(Id id) {
    if (id < values_.size() && values_[id].kind >= ValueKind::def) return values_[id];
    return declare_late(id);
  }
  const Type& type(Id id) const {
    if (id >= values_.size() || values_[id].kind != ValueKind::type) fail_kind(id, "a type");
    return *values_[id].type;
  }
  // For an id that Module has seen defined.
  Value& slot(Id id) { return values_[id]; }

  // A vector, scalar or address.
  Def* def(const Value& value) { return value.kind == ValueKind::def ? value.def : make(value); }
  Def* def(Id id) { return def(value(id)); }
  // The type of an instruction whose result is a vector or scalar.
  const Type& numeric_type(Id id) const;

  void set(Instruction inst, const Value& result) { values_[inst[2]] = result; }
  void set(Instruction inst, Def* result);

  // A column, element or member.
  Value part(const Value& composite, uint64_t i) const;
  template <class MakePart>
  Value make_composite(const Type& type, MakePart make_part) {
    const std::span<Value> parts = allocate_parts(type);
    for (uint32_t i = 0; i < parts.size(); ++i) parts[i] = make_part(i);
    Value composite{.kind = ValueKind::composite, .type = &type};
    composite.parts = parts.data();
    return composite;
  }
  void check_leaves(const Type& type) const;

  std::optional<uint64_t> constant_bits(const Value& value, unsigned component = 0) const;
  // For an operand that SPIR-V requires to be a constant integer.
  uint64_t constant_operand(Id id);
  Def* index_constant(uint32_t index);

  // A builder at the start of the current function.
  nir::Builder at_start() const;
  nir::Deref* deref(const Value& pointer);
  Storage* make_local(const Type& type, std::string_view name);
  void check_size() const;

  const Module& module;
  nir::Shader& shader;
  Arena scratch;  // For what the shader does not keep.
  nir::Builder b;

  const bool non_uniform_descriptors;
  const bool may_demote;
  std::vector<BlockState> block_states;
  uint32_t block_visits = 0;
  std::unordered_map<Id, Storage*> phi_storage;
  std::vector<Id> called_functions;  // In the order of their first call.
  Value return_pointer;
  Storage* clip_distances = nullptr;
  Storage* cull_distances = nullptr;
  std::vector<CapturedOutput> captures;
  size_t cull_capture = SIZE_MAX;      // Its place depends on the number of clip distances.
  uint64_t finished_instructions = 0;  // In the functions before this one.

 private:
  const Value& declare_late(Id id);
  Def* make(const Value& value);
  std::span<Value> allocate_parts(const Type& type);
  [[noreturn]] static void fail_kind(Id id, const char* wanted);

  std::vector<Value> values_;
  std::array<Hoisted, 4> small_indices_;
  uint64_t parts_allocated_ = 0;
};

[[noreturn]] void fail_unsupported_instruction(Instruction inst);

// types.cpp
nir::Access access_of(spv::Decoration decoration);
void declare_type(Translator& t, Instruction inst);

// constants.cpp
void declare_constant(Translator& t, Instruction inst, std::span<const Specialization> values);
void flatten_constant(Translator& t, const Value& constant, std::vector<uint64_t>& scalars);

// variables.cpp
nir::VarMode mode_of(Translator& t, const Type& pointer);
Value declare_global(Translator& t, Instruction inst);
void declare_local(Translator& t, Instruction inst);
void add_to_shader(Translator& t, Storage& storage);
void finish_interface(Translator& t, Instruction entry_point);

// system_values.cpp
Value load_system_value(Translator& t, const Value& pointer);

// memory.cpp
Value load(Translator& t, const Value& pointer, nir::Access access = nir::Access::none);
void store(Translator& t, const Value& pointer, const Value& value,
           nir::Access access = nir::Access::none);
Value choose_pointer(Translator& t, std::span<const Value> options, Def* index);
// A logical pointer as it is, or a cast of an address.
Value as_logical_pointer(Translator& t, const Value& pointer, uint32_t alignment = 0);

// functions.cpp
nir::Function& declare_function(Translator& t, Id id);
void translate_function(Translator& t, Id id);
void translate_call(Translator& t, Instruction inst);

// structure.cpp
void translate_body(Translator& t, Id first_label);

// instructions.cpp
// For an intrinsic that not every stage has.
nir::Intrinsic* stage_intrinsic(Translator& t, nir::IntrinsicOp op,
                                std::initializer_list<Def*> srcs = {}, unsigned components = 0,
                                unsigned bit_size = 0);
// The line that an instruction of debug information sets.
std::optional<uint32_t> source_line(Translator& t, Instruction inst);
// One instruction that is not control flow.
void translate_instruction(Translator& t, Instruction inst);

// The instruction families. Each returns whether the instruction is one of its own.
bool translate_alu(Translator& t, Instruction inst);
bool translate_matrix(Translator& t, Instruction inst);
bool translate_composite(Translator& t, Instruction inst);
bool translate_memory(Translator& t, Instruction inst);
bool translate_synchronization(Translator& t, Instruction inst);
bool translate_image(Translator& t, Instruction inst);
bool translate_subgroup(Translator& t, Instruction inst);
bool translate_integer_dot(Translator& t, Instruction inst);
void translate_glsl450(Translator& t, Instruction inst);

// alu.cpp
Def* dot(nir::Builder& b, Def* x, Def* y);
// To the bit size of `type`, as a number of its kind.
Def* resize_number(nir::Builder& b, Def* value, const nir::Type& type);
Def* resize_integer(nir::Builder& b, Def* value, unsigned bit_size, bool is_signed);

// matrix.cpp
Def* determinant(Translator& t, const Value& matrix);
Value inverse(Translator& t, const Value& matrix);

// images.cpp: the atomic `op` on the texel that an OpImageTexelPointer names.
Def* image_atomic(Translator& t, Instruction texel_pointer, nir::AtomicOp op, Def* data,
                  Def* new_data);

}  // namespace caprock::spirv
