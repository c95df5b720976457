// Constants, with specialisation applied.

#include <algorithm>

#include "compiler/nir/constant_eval.h"
#include "compiler/spirv/translator.h"
#include "util/bits.h"
#include "util/diagnostic.h"

namespace caprock::spirv {
namespace {

using spv::Op;

Value make_constant(Translator& t, const Type& type, std::span<const uint64_t> bits) {
  auto* constant = t.scratch.make<Constant>();
  for (size_t i = 0; i < bits.size(); ++i) constant->bits[i] = bits[i] & low_bits(type.bit_size());
  return {.kind = ValueKind::constant, .type = &type, .constant = constant};
}

Value scalar_constant(Translator& t, Instruction inst, std::span<const Specialization> values) {
  const Type& type = t.numeric_type(inst[1]);
  uint64_t bits = inst.op() == Op::OpConstantTrue || inst.op() == Op::OpSpecConstantTrue;
  if (inst.op() == Op::OpConstant || inst.op() == Op::OpSpecConstant)
    bits = inst[3] | (type.bit_size() == 64 ? uint64_t{inst[4]} << 32 : 0);
  if (const auto id = t.module.decoration(inst[2], spv::Decoration::SpecId)) {
    for (const Specialization& value : values)
      if (value.id == *id) bits = type.bit_size() == 1 ? value.bits != 0 : value.bits;
  }
  return make_constant(t, type, {&bits, 1});
}

Value composite_constant(Translator& t, Instruction inst) {
  const Type& type = t.type(inst[1]);
  if (type.kind != TypeKind::vector) {
    Value result = t.make_composite(type, [&](uint32_t i) { return t.value(inst[3 + i]); });
    result.is_constant = true;
    return result;
  }
  std::array<uint64_t, 4> bits{};
  for (uint32_t i = 0; i < type.length; ++i)
    bits[i] = t.constant_bits(t.value(inst[3 + i])).value_or(0);
  return make_constant(t, type, bits);
}

// Computes the instructions after `last_before`. An undefined result still gets a value.
class Folder {
 public:
  explicit Folder(Translator& t) : t_(t), last_before_(t.b.cursor.block()->instrs.last()) {}

  void fold_new_instructions() {
    const auto& instrs = t_.b.cursor.block()->instrs;
    for (nir::Instr* instr = last_before_ ? last_before_->next : instrs.first(); instr;
         instr = instr->next) {
      if (const auto* alu = instr->as<nir::Alu>()) results_.emplace_back(alu, evaluate(*alu));
    }
  }

  Value freeze(const Value& value) {
    if (value.kind == ValueKind::def) {
      const nir::ConstVector bits = bits_of(*value.def);
      return make_constant(t_, *value.type, {bits.data(), value.type->length});
    }
    if (value.kind != ValueKind::composite || value.is_constant) return value;
    Value result =
        t_.make_composite(*value.type, [&](uint32_t i) { return freeze(value.parts[i]); });
    result.is_constant = true;
    return result;
  }

 private:
  nir::ConstVector bits_of(const Def& def) const {
    nir::ConstVector bits{};
    if (const auto* constant = def.as<nir::LoadConst>())
      std::copy_n(constant->value, def.num_components, bits.begin());
    if (def.kind != nir::InstrKind::alu) return bits;
    const auto index_of = [](const auto& result) { return result.first->index; };
    return std::ranges::lower_bound(results_, def.index, {}, index_of)->second;
  }

  nir::ConstVector evaluate(const nir::Alu& alu) const {
    std::vector<nir::ConstVector> sources(alu.num_srcs);
    for (uint32_t i = 0; i < alu.num_srcs; ++i) {
      const nir::ConstVector bits = bits_of(*alu.src[i].def);
      for (unsigned c = 0; c < alu.src_components(i); ++c)
        sources[i][c] = bits[alu.src[i].swizzle[c]];
    }
    const int unsized = alu.info().first_unsized_input;
    const unsigned bit_size = unsized < 0 ? alu.bit_size : alu.src[unsized].def->bit_size;
    return nir::evaluate_alu(alu.op, alu.num_components, bit_size, sources).value;
  }

  Translator& t_;
  nir::Instr* last_before_;
  std::vector<std::pair<const nir::Alu*, nir::ConstVector>> results_;
};

// The validator does not look into these operations, and translation relies on it.
void check_operand_types(Translator& t, Instruction inst) {
  if (inst.op() == Op::OpCompositeExtract || inst.op() == Op::OpCompositeInsert ||
      inst.op() == Op::OpVectorShuffle || inst.op() == Op::OpSelect)
    return;
  const bool is_shift = inst.op() >= Op::OpShiftRightLogical && inst.op() <= Op::OpShiftLeftLogical;
  const Type& first = *t.value(inst[3]).type;
  for (const Id id : inst.from(3)) {
    const Type& type = t.numeric_type(t.value(id).type->id);
    if (type.length != first.length || (!is_shift && type.bit_size() != first.bit_size()))
      fail_bad_input("the operands of specialisation constant %{} differ in type", inst[2]);
  }
}

// Translates the operation as if it stood in a function, then evaluates what that emitted.
Value computed_constant(Translator& t, Instruction inst) {
  std::vector<uint32_t> words{
      (inst.size() - 1) << spv::WordCountShift | (inst[3] & spv::OpCodeMask), inst[1], inst[2]};
  words.insert(words.end(), inst.data() + 4, inst.data() + inst.size());
  const Instruction operation(words.data());
  check_operand_types(t, operation);
  Folder folder(t);
  if (!translate_alu(t, operation) && !translate_composite(t, operation))
    fail_unsupported_instruction(operation);
  t.check_size();
  folder.fold_new_instructions();
  return folder.freeze(t.value(inst[2]));
}

}  // namespace

void declare_constant(Translator& t, Instruction inst, std::span<const Specialization> values) {
  switch (inst.op()) {
    case Op::OpConstantTrue:
    case Op::OpConstantFalse:
    case Op::OpConstant: return t.set(inst, scalar_constant(t, inst, {}));
    case Op::OpSpecConstantTrue:
    case Op::OpSpecConstantFalse:
    case Op::OpSpecConstant: return t.set(inst, scalar_constant(t, inst, values));
    case Op::OpConstantComposite:
    case Op::OpSpecConstantComposite: return t.set(inst, composite_constant(t, inst));
    case Op::OpSpecConstantOp: return t.set(inst, computed_constant(t, inst));
    case Op::OpConstantNull:
      return t.set(inst, {.kind = ValueKind::zero, .type = &t.type(inst[1])});
    case Op::OpUndef: return t.set(inst, {.kind = ValueKind::undef, .type = &t.type(inst[1])});
    default: fail_unsupported_instruction(inst);
  }
}

void flatten_constant(Translator& t, const Value& constant, std::vector<uint64_t>& scalars) {
  t.check_leaves(*constant.type);
  for (uint32_t i = 0; i < constant.type->length; ++i) {
    if (constant.type->is_composite())
      flatten_constant(t, t.part(constant, i), scalars);
    else
      scalars.push_back(t.constant_bits(constant, i).value_or(0));
  }
}

}  // namespace caprock::spirv
