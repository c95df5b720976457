#include <array>

#include "nouveau/codegen/ir/operand_forms.h"
#include "nouveau/codegen/passes/passes.h"

namespace caprock::nouveau {
namespace {

Modifier modifier_made_by(const Instruction& definition, const Instruction& user) {
  const bool same_arithmetic =
      is_float(definition.type) ? definition.type == user.source_type : !is_float(user.source_type);
  switch (definition.op) {
    case Op::neg: return same_arithmetic ? Modifier::neg : Modifier::none;
    case Op::abs:
      return same_arithmetic && is_float(definition.type) ? Modifier::abs : Modifier::none;
    case Op::not_: return Modifier::not_;
    default: return Modifier::none;
  }
}

// The machine has no room for more negations, or for those beside a carry.
bool is_encodable(const Instruction& user) {
  if (user.op != Op::add || is_float(user.type)) return true;
  const auto negated = std::ranges::count_if(
      user.sources(), [](const Operand& source) { return source.has(Modifier::neg); });
  const bool carries = user.defs.size() > 1 || user.sources().back().file == File::predicate;
  return negated <= (carries ? 0 : 2);
}

bool replace_source(Function& function, Instruction& user, unsigned index, Operand replacement) {
  if (!has_all(allowed_modifiers(user, index), replacement.modifiers)) return false;
  Instruction trial = user;
  std::array<Operand, Instruction::kInlineSources> sources;
  trial.src = sources.data();
  std::ranges::copy(user.sources(), trial.src);
  trial.src[index] = replacement;
  if (arrange_sources(trial) != kAllFit || !is_encodable(trial)) return false;
  function.forget_uses(user);
  std::ranges::copy(trial.sources(), user.src);
  user.sub_op = trial.sub_op;
  user.condition = trial.condition;
  function.note(user);
  return true;
}

bool fold_source(Function& function, Instruction& user, unsigned index) {
  const Operand source = user.src[index];
  if (source.file != File::gpr) return false;
  const Instruction* definition = function.values[source.value].def;
  if (!definition ||
      (definition->op != Op::mov && (definition->op < Op::abs || definition->op > Op::not_)))
    return false;
  if (definition->is_guarded() || definition->has(Trait::saturate) ||
      definition->src[0].file == File::predicate)
    return false;
  const Modifier made = modifier_made_by(*definition, user);
  if (made == Modifier::none && definition->op != Op::mov) return false;
  // Parts of a word are read from registers only.
  if (definition->src[0].file != File::gpr && size_of(user.source_type) != 4) return false;
  const Operand inner = with_modifiers(definition->src[0], made, definition->type);
  return replace_source(function, user, index,
                        with_modifiers(inner, source.modifiers, user.source_type));
}

}  // namespace

bool fold_sources(Function& function, const Settings&) {
  bool progress = false;
  for (BasicBlock* block : function.blocks) {
    for (Instruction& user : block->code) {
      const Shape shape = user.info().shape;
      if (shape < Shape::unary || shape == Shape::copies) continue;
      for (unsigned i = 0; i < user.num_sources;) {
        const bool folded = fold_source(function, user, i);
        progress |= folded;
        i = folded ? 0 : i + 1;
      }
    }
  }
  return progress;
}

}  // namespace caprock::nouveau
