// Pointers, and loads and stores through them.

#include <bit>
#include <vector>

#include "compiler/spirv/input_limits.h"
#include "compiler/spirv/names.h"
#include "compiler/spirv/translator.h"
#include "util/bits.h"
#include "util/diagnostic.h"

namespace caprock::spirv {
namespace {

using nir::Access;
using spv::Op;

struct MemoryOperands {
  Access access = Access::none;
  uint32_t alignment = 0;
  uint32_t next_word = 0;
};

MemoryOperands read_memory_operands(Instruction inst, uint32_t word) {
  using Mask = spv::MemoryAccessMask;
  MemoryOperands operands{.next_word = word};
  if (word >= inst.size()) return operands;
  const uint32_t mask = inst[operands.next_word++];
  const auto has = [mask](Mask bit) { return (mask & static_cast<uint32_t>(bit)) != 0; };
  if (has(Mask::Volatile)) operands.access |= Access::volatile_;
  if (has(Mask::Aligned)) operands.alignment = inst[operands.next_word++];
  for (const Mask scoped : {Mask::MakePointerAvailable, Mask::MakePointerVisible})
    operands.next_word += has(scoped);
  if (has(Mask::NonPrivatePointer)) operands.access |= Access::coherent;
  return operands;
}

bool is_address(const Value& pointer) { return pointer.kind <= ValueKind::undef; }

const nir::Type* layout_behind(Translator& t, const Value& address) {
  if (address.type->kind != TypeKind::address)
    fail_unsupported("null and undefined pointers (VariablePointers) are not supported");
  const nir::Type* layout = address.layout ? address.layout : t.type(address.type->pointee).nir;
  if (!layout) fail_bad_input("type %{} cannot be in memory", address.type->pointee);
  return layout;
}

// A function may keep one image, sampler or pointer in a variable, as unoptimised Slang does.
bool holds_handle(const Value& pointer) {
  if (pointer.kind != ValueKind::variable) return false;
  const nir::Variable& variable = pointer.storage->description;
  return variable.mode == nir::VarMode::function_temp &&
         (!variable.type || variable.type->is_opaque());
}

Value constant_part(Translator& t, const Value& pointer, uint64_t i) {
  const Type& type = *pointer.type;
  if (type.kind != TypeKind::struct_ && pointer.kind != ValueKind::split)
    return {.kind = ValueKind::deref,
            .access = pointer.access,
            .type = type.element,
            .deref = t.b.deref_array(t.deref(pointer), t.index_constant(i))};
  if (i >= type.length) fail_bad_input("type %{} has no part {}", type.id, i);
  if (pointer.kind == ValueKind::split) return pointer.parts[i];
  return {.kind = ValueKind::deref,
          .access = pointer.access | type.member_access[i],
          .type = type.members[i],
          .deref = t.b.deref_struct(t.deref(pointer), i)};
}

Value step_into(Translator& t, const Value& pointer, Id index_id) {
  const Type& type = *pointer.type;
  if (pointer.kind == ValueKind::choice) {
    std::vector<Value> options;
    for (const Value& option : pointer.choice->options)
      options.push_back(step_into(t, option, index_id));
    return choose_pointer(t, options, pointer.choice->index);
  }
  if (type.kind == TypeKind::struct_)
    return constant_part(t, pointer, t.constant_operand(index_id));
  if (!type.element) fail_bad_input("an access chain indexes type %{}", type.id);
  if (pointer.kind == ValueKind::split) {
    if (const auto index = t.constant_bits(t.value(index_id)))
      return constant_part(t, pointer, *index);
    return choose_pointer(t, {pointer.parts, type.length}, t.def(index_id));
  }
  Def* index = resize_integer(t.b, t.def(index_id), 32, true);
  if (pointer.kind == ValueKind::system_value)
    return {.kind = pointer.kind, .built_in = pointer.built_in, .type = type.element, .def = index};
  return {.kind = ValueKind::deref,
          .access = pointer.access,
          .type = type.element,
          .deref = t.b.deref_array(t.deref(pointer), index)};
}

// Moves a pointer to an array element along its array.
Value step_along(Translator& t, Value pointer, Id element_id) {
  if (t.constant_bits(t.value(element_id)) == 0) return pointer;
  nir::Deref* element = t.deref(pointer);
  if (element->deref_kind != nir::DerefKind::array)
    fail_unsupported("OpPtrAccessChain is not supported on a pointer from outside its function");
  Def* step = resize_integer(t.b, t.def(element_id), 32, true);
  pointer.deref = t.b.deref_array(element->parent_deref(), t.b.iadd(element->array_index(), step));
  return pointer;
}

// Chains on device addresses are arithmetic, so that their results can be stored and compared.
Value address_chain(Translator& t, Instruction inst, bool has_element) {
  const Value& base = t.value(inst[3]);
  const nir::Type* layout = layout_behind(t, base);
  Access access = base.access;
  const Type* type = &t.type(base.type->pointee);
  Def* address = t.def(base);
  uint64_t offset = 0;
  const auto advance = [&](Id index_id, uint32_t stride) {
    const Value& index = t.value(index_id);
    if (const auto bits = t.constant_bits(index); bits && index.type->is_numeric())
      offset += sign_extend(*bits, index.type->bit_size()) * stride;
    else if (Def* def = t.def(index); def->bit_size == 64)
      address = t.b.iadd(address, t.b.imul_imm(def, stride));
    else
      address = t.b.iadd(address,
                         t.b.imul_2x32_64(resize_integer(t.b, def, 32, true), t.b.imm_int(stride)));
  };
  if (has_element)
    advance(inst[4], t.module.decoration(base.type->id, spv::Decoration::ArrayStride).value_or(0));
  for (const Id index : inst.from(4 + has_element)) {
    uint64_t part = 0;
    if (type->kind == TypeKind::struct_) {
      part = t.constant_operand(index);
      if (part >= type->length) fail_bad_input("type %{} has no part {}", type->id, part);
      offset += layout->fields[part].offset;
      access |= type->member_access[part];
    } else {
      if (!type->element) fail_bad_input("an access chain indexes type %{}", type->id);
      advance(index, layout->stride ? layout->stride : layout->bit_size / 8);
    }
    type = &type->part(part);
    layout = layout->child(part);
  }
  Value result = Value::of(t.numeric_type(inst[1]), t.b.iadd_imm(address, offset));
  result.access = access;
  result.layout = layout;
  return result;
}

Value access_chain(Translator& t, Instruction inst, bool has_element) {
  Value pointer = t.value(inst[3]);
  if (is_address(pointer)) return address_chain(t, inst, has_element);
  if (has_element) pointer = step_along(t, pointer, inst[4]);
  for (const Id index : inst.from(4 + has_element)) pointer = step_into(t, pointer, index);
  return pointer;
}

void copy_memory(Translator& t, Instruction inst) {
  const MemoryOperands to = read_memory_operands(inst, 3);
  const MemoryOperands from =
      to.next_word < inst.size() ? read_memory_operands(inst, to.next_word) : to;
  const Value value = load(t, as_logical_pointer(t, t.value(inst[2]), from.alignment), from.access);
  store(t, as_logical_pointer(t, t.value(inst[1]), to.alignment), value, to.access);
}

Def* array_length(Translator& t, Instruction inst) {
  const Value array = constant_part(t, t.value(inst[3]), inst[4]);
  if (t.deref(array)->mode != nir::VarMode::ssbo || !array.deref->type->stride)
    fail_bad_input("OpArrayLength %{} is not of a storage buffer's array", inst[2]);
  nir::Intrinsic* length =
      t.b.intrinsic(nir::IntrinsicOp::deref_buffer_array_length, {array.deref});
  length->set_access(array.access & Access::non_uniform);
  return length;
}

// Only the chosen option may be accessed: another may be out of bounds.
template <class Visit>
void for_chosen(Translator& t, const Choice& choice, Visit visit) {
  for (size_t i = 0; i < choice.options.size(); ++i) {
    nir::If* branch = t.b.push_if(t.b.ieq_imm(choice.index, i));
    visit(choice.options[i]);
    t.b.pop_if(branch);
  }
}

Value load_chosen(Translator& t, const Value& pointer, Access access) {
  const Value result{.kind = ValueKind::variable,
                     .type = pointer.type,
                     .storage = t.make_local(*pointer.type, "chosen")};
  for_chosen(t, *pointer.choice,
             [&](const Value& option) { store(t, result, load(t, option, access)); });
  return load(t, result);
}

Access access_for(const nir::Deref& deref, Access access) {
  using nir::VarMode;
  const bool read_only =
      has_any(deref.mode, VarMode::ubo | VarMode::push_const | VarMode::shader_in);
  return read_only ? access | Access::can_reorder : access;
}

}  // namespace

Value choose_pointer(Translator& t, std::span<const Value> options, Def* index) {
  Choice choice{t.scratch.copy(options), index, 0};
  for (const Value& option : options) {
    if (option.kind <= ValueKind::handle || !option.type->nir)
      fail_unsupported("OpSelect of images and samplers is not supported");
    choice.places += option.kind == ValueKind::choice ? option.choice->places : 1;
  }
  if (choice.places > kMaxPointerChoices)
    fail_unsupported("a pointer to one of more than {} places is not supported",
                     kMaxPointerChoices);
  return {
      .kind = ValueKind::choice, .type = options[0].type, .choice = t.scratch.make<Choice>(choice)};
}

Value as_logical_pointer(Translator& t, const Value& pointer, uint32_t alignment) {
  if (!is_address(pointer)) return pointer;
  const nir::Type* layout = layout_behind(t, pointer);
  nir::Deref* cast = t.b.deref_cast(t.def(pointer), nir::VarMode::global, layout);
  cast->align_mul = std::has_single_bit(alignment) ? alignment : 0;
  return {.kind = ValueKind::deref,
          .access = pointer.access,
          .type = &t.type(pointer.type->pointee),
          .deref = cast};
}

Value load(Translator& t, const Value& pointer, Access access) {
  const Type& type = *pointer.type;
  if (pointer.kind == ValueKind::system_value) return load_system_value(t, pointer);
  if (pointer.kind == ValueKind::choice) return load_chosen(t, pointer, access);
  if (type.is_numeric()) {
    nir::Deref* deref = t.deref(pointer);
    Def* loaded = t.b.load_deref(deref, access_for(*deref, pointer.access | access));
    return Value::of(type, resize_number(t.b, loaded, *type.nir));
  }
  if (type.is_composite()) {
    t.check_leaves(type);
    return t.make_composite(
        type, [&](uint32_t i) { return load(t, constant_part(t, pointer, i), access); });
  }
  if (holds_handle(pointer)) {
    if (!pointer.storage->held)
      fail_bad_input("an image, sampler or pointer is read before it is set");
    return *pointer.storage->held;
  }
  Value handle{.kind = ValueKind::handle,
               .access = pointer.access,
               .type = &type,
               .deref = t.deref(pointer)};
  if (!has_any(handle.deref->mode, nir::VarMode::uniform | nir::VarMode::image))
    fail_unsupported(
        "images and samplers inside local variables are not supported; legalise the "
        "module with spirv-opt --legalize-hlsl");
  if (type.kind == TypeKind::sampled_image) handle.sampler = handle.deref;
  return handle;
}

void store(Translator& t, const Value& pointer, const Value& value, Access access) {
  const Type& type = *pointer.type;
  if (pointer.kind == ValueKind::system_value)
    fail_unsupported("the built-in output {} is not supported", name_of(pointer.built_in));
  if (pointer.kind == ValueKind::choice) {
    for_chosen(t, *pointer.choice, [&](const Value& option) { store(t, option, value, access); });
  } else if (type.is_numeric()) {
    nir::Deref* deref = t.deref(pointer);
    using nir::VarMode;
    if (has_any(deref->mode, VarMode::ubo | VarMode::push_const | VarMode::shader_in))
      fail_bad_input("a store goes to memory that is read-only");
    t.b.store_deref(deref, resize_number(t.b, t.def(value), *deref->type), ~0U,
                    pointer.access | access);
  } else if (type.is_composite()) {
    t.check_leaves(type);
    for (uint32_t i = 0; i < type.length; ++i)
      store(t, constant_part(t, pointer, i), t.part(value, i), access);
  } else if (holds_handle(pointer) && !pointer.storage->held) {
    pointer.storage->held = t.scratch.make<Value>(value);
  } else {
    fail_unsupported(
        "a variable that changes between images, samplers or pointers is not supported");
  }
}

bool translate_memory(Translator& t, Instruction inst) {
  switch (inst.op()) {
    case Op::OpVariable: declare_local(t, inst); break;
    case Op::OpLoad: {
      const MemoryOperands operands = read_memory_operands(inst, 4);
      const Value pointer = as_logical_pointer(t, t.value(inst[3]), operands.alignment);
      t.set(inst, load(t, pointer, operands.access));
      break;
    }
    case Op::OpStore: {
      const MemoryOperands operands = read_memory_operands(inst, 3);
      const Value pointer = as_logical_pointer(t, t.value(inst[1]), operands.alignment);
      store(t, pointer, t.value(inst[2]), operands.access);
      break;
    }
    case Op::OpCopyMemory: copy_memory(t, inst); break;
    case Op::OpAccessChain:
    case Op::OpInBoundsAccessChain: t.set(inst, access_chain(t, inst, false)); break;
    case Op::OpPtrAccessChain: t.set(inst, access_chain(t, inst, true)); break;
    case Op::OpArrayLength: t.set(inst, array_length(t, inst)); break;
    default: return false;
  }
  return true;
}

}  // namespace caprock::spirv
