// Building, taking apart, copying and selecting values.

#include <array>

#include "compiler/nir/lower/vector_index.h"
#include "compiler/spirv/translator.h"
#include "util/diagnostic.h"
#include "util/small_vector.h"

namespace caprock::spirv {
namespace {

using nir::Scalar;
using spv::Op;

using Components = InlineVector<Scalar, 4>;

void append(Components& components, Def* value, uint32_t component) {
  if (components.full() || component >= value->num_components ||
      (!components.empty() && components[0].def->bit_size != value->bit_size))
    fail_bad_input("the components of a vector do not fit its type");
  components.push_back({value, static_cast<uint8_t>(component)});
}

// One swizzle where all components come from one value.
Def* gather(nir::Builder& b, const Components& components) {
  if (components.empty()) fail_bad_input("a vector has no components");
  nir::Swizzle swizzle{};
  for (size_t i = 0; i < components.size(); ++i) {
    if (components[i].def != components[0].def) return b.vec(components);
    swizzle.set(i, components[i].comp);
  }
  return b.swizzle(components[0].def, swizzle, components.size());
}

void construct(Translator& t, Instruction inst) {
  const Type& type = t.type(inst[1]);
  if (type.kind != TypeKind::vector)
    return t.set(inst, t.make_composite(type, [&](uint32_t i) { return t.value(inst[3 + i]); }));
  Components components;
  for (const Id id : inst.from(3)) {
    Def* value = t.def(id);
    for (unsigned c = 0; c < value->num_components; ++c) append(components, value, c);
  }
  t.set(inst, gather(t.b, components));
}

void shuffle(Translator& t, Instruction inst) {
  Def* first = t.def(inst[3]);
  Def* second = t.def(inst[4]);
  Components components;
  for (const uint32_t index : inst.from(5)) {
    if (index == UINT32_MAX)
      append(components, t.b.undef(1, first->bit_size), 0);
    else if (index < first->num_components)
      append(components, first, index);
    else
      append(components, second, index - first->num_components);
  }
  t.set(inst, gather(t.b, components));
}

void extract(Translator& t, Instruction inst) {
  Value value = t.value(inst[3]);
  for (const uint32_t index : inst.from(4)) {
    if (value.type->is_composite()) {
      value = t.part(value, index);
      continue;
    }
    Components component;
    append(component, t.def(value), index);
    return t.set(inst, gather(t.b, component));
  }
  t.set(inst, value);
}

Value insert(Translator& t, const Value& whole, const Value& object, Words path) {
  const Type& type = *whole.type;
  if (path.empty()) {
    if (object.type != &type) fail_bad_input("an inserted value is not of type %{}", type.id);
    return object;
  }
  if (path[0] >= type.length) fail_bad_input("type %{} has no part {}", type.id, path[0]);
  if (type.is_composite())
    return t.make_composite(type, [&](uint32_t i) {
      return i == path[0] ? insert(t, t.part(whole, i), object, path.subspan(1)) : t.part(whole, i);
    });
  if (object.type != type.element) fail_bad_input("an inserted component has the wrong type");
  Def* vector = t.def(whole);
  return Value::of(type, nir::insert_component(t.b, vector, Scalar{t.def(object)}, path[0]));
}

Value copy_logical(Translator& t, const Value& value, const Type& type) {
  if (value.type == &type || !type.is_composite()) return value;
  t.check_leaves(type);
  return t.make_composite(
      type, [&](uint32_t i) { return copy_logical(t, t.part(value, i), type.part(i)); });
}

Value select(Translator& t, Def* condition, const Value& yes, const Value& no) {
  const Type& type = *yes.type;
  if (type.kind == TypeKind::pointer || no.type->kind == TypeKind::pointer)
    fail_unsupported("null and undefined pointers (VariablePointers) are not supported");
  if (no.type != &type || condition->bit_size != 1 ||
      (condition->num_components != 1 && condition->num_components != type.length))
    fail_bad_input("the operands of OpSelect differ in type");
  if (yes.kind > ValueKind::composite || no.kind > ValueKind::composite)
    return choose_pointer(t, std::array{no, yes}, t.b.b2i32(condition));
  t.check_leaves(type);
  if (type.is_composite())
    return t.make_composite(
        type, [&](uint32_t i) { return select(t, condition, t.part(yes, i), t.part(no, i)); });
  return Value::of(type, t.b.alu(nir::Op::bcsel, {condition, t.def(yes), t.def(no)}));
}

}  // namespace

bool translate_composite(Translator& t, Instruction inst) {
  switch (inst.op()) {
    case Op::OpCompositeConstruct: construct(t, inst); break;
    case Op::OpCompositeExtract: extract(t, inst); break;
    case Op::OpVectorShuffle: shuffle(t, inst); break;
    case Op::OpCopyObject: t.set(inst, t.value(inst[3])); break;
    case Op::OpCopyLogical: t.set(inst, copy_logical(t, t.value(inst[3]), t.type(inst[1]))); break;
    case Op::OpCompositeInsert:
      t.set(inst, insert(t, t.value(inst[4]), t.value(inst[3]), inst.from(5)));
      break;
    case Op::OpSelect:
      t.set(inst, select(t, t.def(inst[3]), t.value(inst[4]), t.value(inst[5])));
      break;
    case Op::OpVectorExtractDynamic: {
      Def* vector = t.def(inst[3]);
      t.set(inst, nir::extract_component(t.b, vector, t.def(inst[4])));
      break;
    }
    case Op::OpVectorInsertDynamic: {
      Def* vector = t.def(inst[3]);
      Def* component = t.def(inst[4]);
      t.set(inst, nir::insert_component(t.b, vector, component, t.def(inst[5])));
      break;
    }
    default: return false;
  }
  return true;
}

}  // namespace caprock::spirv
