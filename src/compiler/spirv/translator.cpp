#include "compiler/spirv/translator.h"

#include "compiler/spirv/input_limits.h"
#include "compiler/spirv/names.h"
#include "util/diagnostic.h"

namespace caprock::spirv {

// The builder starts in a function of its own, where specialisation constants are computed.
Translator::Translator(const Module& source, nir::Shader& target)
    : module(source),
      shader(target),
      b(*target.add_function("")),
      non_uniform_descriptors(source.has_capability(spv::Capability::ShaderNonUniform)),
      may_demote(source.has_capability(spv::Capability::DemoteToHelperInvocation)),
      block_states(source.blocks.size()),
      values_(source.id_count()) {
  shader.functions.clear();
  shader.entry = nullptr;
}

const Value& Translator::declare_late(Id id) {
  const Instruction inst = module.definition(id);
  if (inst.op() != spv::Op::OpVariable ||
      inst.as<spv::StorageClass>(3) == spv::StorageClass::Function)
    fail_kind(id, "a value that is defined before this use");
  return values_[id] = declare_global(*this, inst);
}

void Translator::fail_kind(Id id, const char* wanted) {
  fail_bad_input("%{} is not {}", id, wanted);
}

const Type& Translator::numeric_type(Id id) const {
  const Type& result = type(id);
  if (!result.is_numeric()) fail_kind(id, "a scalar or vector type");
  return result;
}

void Translator::set(Instruction inst, Def* result) {
  const Type& declared = numeric_type(inst[1]);
  if (result->num_components != declared.length || result->bit_size != declared.bit_size())
    fail_bad_input("the operands of {} %{} do not fit its type", name_of(inst.op()), inst[2]);
  set(inst, Value::of(declared, result));
}

nir::Builder Translator::at_start() const {
  return nir::Builder(nir::Cursor::start_of(*b.function().start_block()));
}

Def* Translator::make(const Value& value) {
  if (value.kind > ValueKind::undef || !value.type->is_numeric())
    fail_bad_input("an operand of type %{} stands where a scalar or vector must", value.type->id);
  const unsigned components = value.type->length;
  if (value.kind == ValueKind::zero) return b.imm_zero(components, value.type->bit_size());
  if (value.kind == ValueKind::undef) return b.undef(components, value.type->bit_size());
  Constant& constant = *value.constant;
  if (constant.hoisted.function != &b.function())
    constant.hoisted = {&b.function(),
                        at_start().imm({constant.bits.data(), components}, value.type->bit_size())};
  return constant.hoisted.def;
}

Def* Translator::index_constant(uint32_t index) {
  if (index >= small_indices_.size()) return b.imm_int(index);
  Hoisted& hoisted = small_indices_[index];
  if (hoisted.function != &b.function()) hoisted = {&b.function(), at_start().imm_int(index)};
  return hoisted.def;
}

Value Translator::part(const Value& composite, uint64_t i) const {
  if (!composite.type->is_composite() || i >= composite.type->length)
    fail_bad_input("type %{} has no part {}", composite.type->id, i);
  if (composite.kind == ValueKind::composite) return composite.parts[i];
  if (composite.kind != ValueKind::zero && composite.kind != ValueKind::undef)
    fail_bad_input("a pointer stands where a value of type %{} must", composite.type->id);
  return {.kind = composite.kind, .type = &composite.type->part(i)};
}

void Translator::check_leaves(const Type& type) const {
  if (type.leaves > kMaxCompositeLeaves)
    fail_bad_input("a value of type %{} has more than the limit of {} parts", type.id,
                   kMaxCompositeLeaves);
}

std::span<Value> Translator::allocate_parts(const Type& type) {
  if (!type.is_composite()) fail_kind(type.id, "a composite type");
  parts_allocated_ += type.length;
  if (parts_allocated_ > kMaxInstructions * 2)
    fail_bad_input("composite values have more than the limit of {} parts in all",
                   kMaxInstructions * 2);
  return scratch.make_array<Value>(type.length);
}

void Translator::check_size() const {
  if (finished_instructions + b.function().num_defs > kMaxInstructions)
    fail_bad_input("the shader has more than the limit of {} instructions", kMaxInstructions);
}

std::optional<uint64_t> Translator::constant_bits(const Value& value, unsigned component) const {
  if (value.kind == ValueKind::constant) return value.constant->bits[component];
  if (value.kind == ValueKind::zero) return 0;
  return std::nullopt;
}

uint64_t Translator::constant_operand(Id id) {
  const std::optional<uint64_t> bits = constant_bits(value(id));
  if (!bits) fail_kind(id, "a constant");
  return *bits;
}

nir::Deref* Translator::deref(const Value& pointer) {
  if (pointer.kind == ValueKind::deref) return pointer.deref;
  if (pointer.kind != ValueKind::variable || !pointer.storage->description.type)
    fail_unsupported("this use of a pointer to type %{} is not supported", pointer.type->id);
  Storage& storage = *pointer.storage;
  if (storage.hoisted.function != &b.function()) {
    add_to_shader(*this, storage);
    storage.hoisted = {&b.function(), at_start().deref_var(storage.variable)};
  }
  return storage.hoisted.def->as<nir::Deref>();
}

Storage* Translator::make_local(const Type& type, std::string_view name) {
  auto* storage = scratch.make<Storage>();
  storage->description = {
      .name = name, .type = type.nir, .mode = nir::VarMode::function_temp, .line = b.line};
  return storage;
}

void fail_unsupported_instruction(Instruction inst) {
  fail_unsupported("the SPIR-V instruction {} is not supported", name_of(inst.op()));
}

}  // namespace caprock::spirv
