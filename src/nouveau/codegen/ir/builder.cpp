#include "nouveau/codegen/ir/builder.h"

#include <utility>

#include "nouveau/codegen/ir/operand_forms.h"

namespace caprock::nouveau {
namespace {

// Reusing a loaded constant saves an instruction, and holds a register in between.
constexpr uint32_t kReuseDistance = 24;

}  // namespace

void Builder::open(BasicBlock* block) {
  block_ = block;
  if (block) function_.blocks.push_back(block);
  clock_ += kReuseDistance + 1;
}

Instruction& Builder::make(Op op, DataType type, std::span<const Operand> sources) {
  Instruction& instruction = *function_.make_instruction(op, type, sources.size());
  std::ranges::copy(sources, instruction.src);
  return instruction;
}

Operand Builder::add_result(Instruction& instruction, File file, unsigned bytes) {
  instruction.defs.push_back(function_.add_value(file, bytes));
  return {file, Modifier::none, 0, 0, instruction.defs.back()};
}

Instruction& Builder::insert(Instruction& instruction) {
  const Shape shape = instruction.info().shape;
  if (!folds_loads_ && shape >= Shape::unary && shape != Shape::copies &&
      instruction.op != Op::mov && instruction.source_type != DataType::u8) {
    for (Operand& source : instruction.sources()) source = in_register(source);
  }
  for (int misfit = 0; (misfit = arrange_sources(instruction)) != kAllFit;)
    instruction.src[misfit] = in_register(instruction.src[misfit]);
  function_.note(instruction);
  block_->code.push_back(&instruction);
  ++clock_;
  return instruction;
}

Operand Builder::finish(Instruction& instruction) {
  const Operand result =
      instruction.type == DataType::u8
          ? add_result(instruction, File::predicate, 1)
          : add_result(instruction, File::gpr, std::max(size_of(instruction.type), 4U));
  insert(instruction);
  return result;
}

Operand Builder::op(Op op, DataType type, std::initializer_list<Operand> sources, uint16_t sub_op) {
  Instruction& instruction = make(op, type, sources);
  instruction.sub_op = sub_op;
  return finish(instruction);
}

Operand Builder::set(CondCode condition, DataType type, Operand a, Operand b) {
  Instruction& instruction = make(Op::set, DataType::u8, {a, b});
  instruction.source_type = type;
  instruction.condition = condition;
  return finish(instruction);
}

Operand Builder::select(Operand condition, Operand if_true, Operand if_false) {
  if (condition.is_immediate() || if_true == if_false)
    return condition.is_zero() ? if_false : if_true;
  return op(Op::selp, DataType::u32, {if_true, if_false, condition});
}

Operand Builder::both(Operand a, Operand b) {
  if (a == kTrue || b == kTrue) return a == kTrue ? b : a;
  return op(Op::and_, DataType::u8, {a, b});
}

Operand Builder::in_register(Operand operand) {
  if (operand.file < File::immediate) return operand;
  const Modifier modifiers = std::exchange(operand.modifiers, Modifier::none);
  auto* known = std::ranges::find_if(loaded_, [&](const Loaded& loaded) {
    return loaded.what == operand && clock_ - loaded.last_use <= kReuseDistance;
  });
  if (known == loaded_.end()) {
    known = &loaded_[next_loaded_++ % loaded_.size()];
    *known = {operand, op(Op::mov, DataType::u32, {operand})};
  }
  known->last_use = clock_;
  Operand result = known->where;
  result.modifiers = modifiers;
  return result;
}

Operand Builder::in_predicate(Operand operand) {
  return operand.is_immediate() ? op(Op::mov, DataType::u8, {operand}) : operand;
}

Operand Builder::merge(std::span<const Operand> words) {
  if (words.size() == 1) return words[0].is_zero() ? words[0] : in_register(words[0]);
  return finish(make(Op::merge, type_of_size(4 * words.size()), words));
}

void Builder::split(Operand vector, std::span<Operand> words) {
  if (words.size() == 1) {
    words[0] = vector;
    return;
  }
  Instruction& instruction = make(Op::split, type_of_size(4 * words.size()), {vector});
  for (Operand& word : words) word = add_result(instruction);
  insert(instruction);
}

void Builder::guard(Instruction& instruction, Operand predicate) {
  if (predicate == kTrue) return;
  predicate = in_predicate(predicate);
  instruction.guard = predicate.value;
  instruction.guard_condition = predicate.has(Modifier::not_) ? CondCode::eq : CondCode::ne;
}

}  // namespace caprock::nouveau
