#include "check/nir_storage.h"

#include <algorithm>

namespace caprock::check {
namespace {

using nir::BaseType;
using nir::Def;
using nir::Deref;
using nir::Op;
using nir::Variable;
using nir::VarMode;

constexpr uint32_t kInputWords = 64;
constexpr uint32_t kUniformVectors = 4;
// Elements that each invocation owns.
constexpr uint32_t kOutputShare = 4;
constexpr uint32_t kVectorShare = 2;
constexpr uint32_t kSharedShare = 2;
// Each has its own total, since atomics of different kinds do not commute.
constexpr AtomicOp kAtomics[] = {AtomicOp::iadd, AtomicOp::umax, AtomicOp::imin, AtomicOp::ixor};

const nir::Type* uint_type(unsigned bits = 32) { return nir::scalar_type(BaseType::uint, bits); }
const nir::Type* uvec4_type() { return nir::vector_type(BaseType::uint, 32, 4); }

const nir::Type* array_of(const Variable& variable) {
  return variable.type->fields.empty() ? variable.type : variable.type->fields[0].type;
}

Variable* with_width(const std::vector<Variable*>& variables, unsigned bits) {
  return *std::ranges::find_if(variables, [bits](const Variable* variable) {
    return array_of(*variable)->without_arrays()->bit_size == bits;
  });
}

}  // namespace

Variable* RandomStorage::add_local(const nir::Type* type) {
  return b_.shader().add_variable(VarMode::function_temp, type, "v", &b_.function());
}

Variable* RandomStorage::add_buffer(VarMode mode, const char* name, const nir::Type* element,
                                    uint32_t length) {
  const uint32_t stride = element->length * element->bit_size / 8;
  const nir::StructField field{nir::array_type(b_.arena(), element, length, stride), "at"};
  Variable* buffer =
      b_.shader().add_variable(mode, nir::struct_type(b_.arena(), {&field, 1}, name), name);
  buffer->binding = bindings_++;
  return buffer;
}

void RandomStorage::declare_resources() {
  uniforms_ = add_buffer(VarMode::ubo, "uniforms", uvec4_type(), kUniformVectors);
  if (!is_compute()) {
    results_ = b_.shader().add_variable(VarMode::shader_out, uvec4_type(), "results");
    results_->location = b_.shader().info.stage == Stage::vertex ? kVaryingVar0 : kFragResultData0;
    return;
  }
  const auto& size = b_.shader().info.workgroup_size;
  invocations_ = size[0] * size[1] * size[2];
  results_ = add_buffer(VarMode::ssbo, "results", uvec4_type(), invocations_);
  inputs_ = add_buffer(VarMode::ssbo, "inputs", uint_type(), kInputWords);
  totals_ = add_buffer(VarMode::ssbo, "totals", uint_type(), std::size(kAtomics));
  vectors_ = add_buffer(VarMode::ssbo, "vectors", uvec4_type(), kVectorShare * invocations_);
  constexpr const char* kNames[] = {"bytes", "halves", "words", "longs"};
  for (unsigned bits = 8, i = 0; bits <= 64; bits *= 2, ++i)
    if (std::ranges::count(expressions.integer_widths, bits) && (bits >= 32 || narrow_storage_))
      outputs_.push_back(
          add_buffer(VarMode::ssbo, kNames[i], uint_type(bits), kOutputShare * invocations_));
  if (random_.one_in(2)) return;
  shared_ = b_.shader().add_variable(
      VarMode::shared, nir::array_type(b_.arena(), uint_type(), kSharedShare * invocations_),
      "mine");
}

Def* RandomStorage::invocation_number() {
  using enum nir::IntrinsicOp;
  if (is_compute()) return b_.intrinsic(load_local_invocation_index);
  if (b_.shader().info.stage == Stage::vertex) return b_.intrinsic(load_vertex_id);
  Def* pixel = b_.f2u32(b_.channels(b_.intrinsic(load_frag_coord), 0, 2));
  return b_.alu(Op::iadd, {b_.channel(pixel, 0), b_.ishl_imm(b_.channel(pixel, 1), 4)});
}

Deref* RandomStorage::element(Variable* variable, Def* index) {
  Deref* whole = b_.deref_var(variable);
  return b_.deref_array(variable->type->fields.empty() ? whole : b_.deref_struct(whole, 0), index);
}

Deref* RandomStorage::own_element(Variable* variable, uint32_t share) {
  return element(variable, b_.alu(Op::iadd, {b_.imul_imm(id_, share), expressions.below(share)}));
}

Def* RandomStorage::uniform_word() {
  Def* whole = b_.load_deref(element(uniforms_, b_.imm_int(random_.below(kUniformVectors))));
  return b_.channel(whole, random_.below(4));
}

// Inputs tend to be small, so they are mixed.
Def* RandomStorage::first_value() {
  if (random_.one_in(8)) return expressions.constant();
  Def* seed = random_.one_in(2) ? uniform_word() : expressions.constant();
  if (!random_.one_in(6)) seed = b_.ixor(seed, id_);
  return b_.imul_imm(seed, random_.bits() | 1);
}

void RandomStorage::initialize() {
  declare_resources();
  id_ = invocation_number();
  const auto local = [&](const nir::Type* type, Def* value) {
    Variable* variable = add_local(type);
    b_.store_var(variable, value);
    return variable;
  };
  // Now and then, more than the registers hold.
  for (auto count = random_.one_in(8) ? random_.between(16, 70) : random_.between(3, 6); count > 0;
       --count)
    words_.push_back(local(uint_type(), first_value()));
  for (unsigned bits = 8; bits <= 64; bits *= 2) {
    if (bits == 32 || !std::ranges::count(expressions.integer_widths, bits)) continue;
    Def* value = expressions.resize(b_.load_var(any_word()), bits);
    sized_.push_back(local(uint_type(bits), b_.imul_imm(value, random_.bits() | 1)));
  }
  const nir::Type* real = nir::scalar_type(BaseType::float_, 32);
  reals_ = {local(real, b_.u2f32(b_.iand_imm(id_, 31))), local(real, b_.imm_float(-3))};
  const nir::Type* truth = nir::scalar_type(BaseType::bool_, 1);
  truths_ = {local(truth, b_.ine_imm(b_.iand_imm(id_, 2), 0)), local(truth, b_.imm_bool(false))};
  vector_ = local(uvec4_type(), b_.alu(Op::vec4, {id_, b_.load_var(any_word()), b_.imm_int(5),
                                                  b_.load_var(any_word())}));
  if (random_.one_in(2)) {
    const uint32_t length = random_.one_in(4) ? random_.between(17, 20) : random_.between(2, 5);
    array_ = add_local(nir::array_type(b_.arena(), uint_type(), length));
    for (uint32_t i = 0; i < length; ++i) {
      Deref* place = element(array_, b_.imm_int(i));
      b_.store_deref(place, i % 4 ? b_.load_var(any_word()) : expressions.constant());
    }
  }
  for (uint32_t i = 0; shared_ && i < kSharedShare; ++i) {
    Deref* place = element(shared_, b_.iadd_imm(b_.imul_imm(id_, kSharedShare), i));
    b_.store_deref(place, b_.load_var(any_word()));
  }
}

void RandomStorage::write_results() {
  Def* sum = b_.f2i32(b_.alu(Op::fsub, {b_.load_var(reals_[0]), b_.load_var(reals_[1])}));
  const auto add = [&](Def* value) {
    sum = b_.alu(random_.pick({Op::iadd, Op::ixor, Op::isub}), {sum, value});
  };
  for (Variable* truth : truths_) {
    sum = b_.imul_imm(sum, 3);
    add(b_.b2i32(b_.load_var(truth)));
  }
  for (Variable* word : words_) add(b_.load_var(word));
  for (Variable* variable : sized_) {
    Def* value = b_.load_var(variable);
    if (value->bit_size == 64) add(b_.unpack_64_2x32_split_y(value));
    add(expressions.resize(value, 32));
  }
  if (array_) add(b_.load_deref(element(array_, expressions.below(array_->type->length))));
  if (shared_) add(b_.load_deref(own_element(shared_, kSharedShare)));
  Def* digest = b_.alu(
      Op::vec4, {sum, b_.load_var(words_[0]), b_.load_var(words_[1]), b_.load_var(words_[2])});
  digest = b_.iadd(digest, b_.load_var(vector_));
  b_.store_deref(is_compute() ? element(results_, id_) : b_.deref_var(results_), digest);
}

// Memory or an indexed variable; null if the choice fell on what this shader lacks.
Deref* RandomStorage::writable_integer(unsigned bits) {
  if (bits < 32 && !narrow_storage_) return nullptr;
  switch (bits == 32 ? random_.below(5) : 0) {
    case 0: return is_compute() ? own_element(with_width(outputs_, bits), kOutputShare) : nullptr;
    case 1: return shared_ ? own_element(shared_, kSharedShare) : nullptr;
    case 2: return element(vector_, expressions.below(4));
    default: return array_ ? element(array_, expressions.below(array_->type->length)) : nullptr;
  }
}

Def* RandomStorage::integer_leaf(unsigned bits) {
  if (!counters.empty() && random_.one_in(5)) {
    Def* counter = b_.load_var(counters[random_.below(counters.size())]);
    return expressions.resize(counter, bits, random_.one_in(2));
  }
  if (Deref* place = random_.one_in(7) ? writable_integer(bits) : nullptr)
    return b_.load_deref(place);
  if (bits != 32 && random_.one_in(2)) return b_.load_var(with_width(sized_, bits));
  const uint64_t choice = random_.below(16);
  Def* word = choice == 0   ? id_
              : choice == 1 ? uniform_word()
              : choice == 2 && inputs_
                  ? b_.load_deref(element(inputs_, expressions.below(kInputWords)))
                  : b_.load_var(any_word());
  return expressions.resize(word, bits, random_.one_in(2));
}

Def* RandomStorage::vector_leaf() {
  if (!random_.one_in(3)) return b_.load_var(vector_);
  if (vectors_ && random_.one_in(2)) return b_.load_deref(own_element(vectors_, kVectorShare));
  return b_.load_deref(element(uniforms_, expressions.below(kUniformVectors)));
}

void RandomStorage::assign() {
  const uint64_t choice = random_.below(10);
  if (choice == 0) {
    Def* value = expressions.real();
    return b_.store_var(reals_[random_.below(reals_.size())], value);
  }
  if (choice == 1) {
    Def* value = expressions.truth();
    return b_.store_var(truths_[random_.below(truths_.size())], value);
  }
  if (choice == 2) {
    Def* value = expressions.vector();
    b_.store_deref(b_.deref_var(vector_), value, random_.between(1, 15));
    return;
  }
  const unsigned bits = expressions.integer_width();
  Variable* variable = bits == 32 ? any_word() : with_width(sized_, bits);
  Def* value = expressions.integer(bits);
  // So that what the variable held still counts.
  if (!random_.one_in(3))
    value = b_.alu(random_.pick({Op::iadd, Op::ixor}), {b_.load_var(variable), value});
  b_.store_var(variable, value);
}

void RandomStorage::rotate_variables() {
  const size_t count = random_.between(2, 3);
  Def* first = b_.load_var(words_[0]);
  for (size_t i = 0; i < count; ++i)
    b_.store_var(words_[i], i + 1 < count ? b_.load_var(words_[i + 1]) : first);
}

void RandomStorage::store() {
  const unsigned bits = expressions.integer_width();
  Deref* place = writable_integer(bits);
  if (!place) return assign();
  b_.store_deref(place, expressions.integer(bits));
}

void RandomStorage::store_vector() {
  if (!vectors_) return assign();
  Deref* place = own_element(vectors_, kVectorShare);
  Def* value = expressions.vector();
  b_.store_deref(place, value, random_.one_in(2) ? 15 : random_.between(1, 15));
}

void RandomStorage::atomic() {
  if (!is_compute()) return assign();
  const uint64_t kind = random_.below(std::size(kAtomics));
  // Only where nothing contends is the old value known.
  const bool is_own = random_.one_in(2);
  Deref* place = !is_own ? element(totals_, b_.imm_int(kind))
                 : shared_ && random_.one_in(2)
                     ? own_element(shared_, kSharedShare)
                     : own_element(with_width(outputs_, 32), kOutputShare);
  nir::Intrinsic* old =
      b_.intrinsic(nir::IntrinsicOp::deref_atomic, {place, expressions.integer()}, 1, 32);
  old->set_atomic_op(kAtomics[kind]);
  if (is_own) b_.store_var(any_word(), old);
}

void RandomStorage::barrier() {
  nir::Intrinsic* barrier = b_.intrinsic(nir::IntrinsicOp::barrier);
  barrier->set_execution_scope(nir::Scope::workgroup);
  barrier->set_memory_scope(nir::Scope::workgroup);
  barrier->set_memory_semantics(nir::MemorySemantics::acquire | nir::MemorySemantics::release);
  barrier->set_memory_modes(VarMode::shared);
}

void RandomStorage::exchange() {
  if (!shared_) return assign();
  Def* index = expressions.below(kSharedShare * invocations_);
  barrier();
  Def* value = b_.load_deref(element(shared_, index));
  barrier();
  Variable* variable = any_word();
  b_.store_var(variable, b_.iadd(value, b_.load_var(variable)));
}

}  // namespace caprock::check
