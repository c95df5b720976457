#pragma once

#include <array>
#include <initializer_list>
#include <span>

#include "nouveau/codegen/ir/ir.h"

namespace caprock::nouveau {

// Appends instructions to a block. Sources may be immediates and constants anywhere: those that the
// machine cannot take there go through a register.
class Builder {
 public:
  // Without `folds_loads`, every immediate and constant does.
  Builder(Function& function, bool folds_loads) : function_(function), folds_loads_(folds_loads) {}

  Function& function() const { return function_; }
  BasicBlock* block() const { return block_; }
  // Adds it to the function. Null means that what follows is unreachable.
  void open(BasicBlock* block);

  // In no block yet, so that the caller can finish it.
  Instruction& make(Op op, DataType type, std::span<const Operand> sources);
  Instruction& make(Op op, DataType type, std::initializer_list<Operand> sources = {}) {
    return make(op, type, std::span(sources));
  }
  Operand add_result(Instruction& instruction, File file = File::gpr, unsigned bytes = 4);
  Instruction& insert(Instruction& instruction);
  // Inserts it with one result of its type, where u8 is a predicate.
  Operand finish(Instruction& instruction);

  Operand op(Op op, DataType type, std::initializer_list<Operand> sources, uint16_t sub_op = 0);
  Operand set(CondCode condition, DataType type, Operand a, Operand b);
  Operand select(Operand condition, Operand if_true, Operand if_false);
  Operand both(Operand a, Operand b);  // Of two predicates.

  Operand in_register(Operand operand);
  Operand in_predicate(Operand operand);
  Operand merge(std::span<const Operand> words);
  void split(Operand vector, std::span<Operand> words);
  // Nothing if `predicate` is true.
  void guard(Instruction& instruction, Operand predicate);

 private:
  struct Loaded {
    Operand what;
    Operand where;
    uint32_t last_use = 0;
  };

  Function& function_;
  bool folds_loads_;
  BasicBlock* block_ = nullptr;
  uint32_t clock_ = 0;
  std::array<Loaded, 8> loaded_;
  unsigned next_loaded_ = 0;
};

inline constexpr Operand kTrue = Operand::immediate(1);
inline constexpr Operand kZero = Operand::immediate(0);

}  // namespace caprock::nouveau
