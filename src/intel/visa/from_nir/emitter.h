#pragma once

#include <array>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "intel/visa/kernel/kernel.h"
#include "util/small_vector.h"

namespace caprock::visa {

Operand immediate(Type type, uint64_t bits);
inline Operand dword(uint32_t bits) { return immediate(Type::ud, bits); }
inline bool is_scalar(const Operand& operand) { return operand.region.is_scalar(); }
Operand as_scalar(Operand operand);
Operand as_raw(Operand operand);
Operand with_modifier(Operand operand, Modifier modifier);
Operand from_channel(Operand operand, unsigned channel);

// Appends variables and instructions to a vISA kernel.
class Emitter {
 public:
  explicit Emitter(Kernel& kernel)
      : kernel_(kernel), all_{static_cast<uint8_t>(kernel.simd_width)} {}

  Lanes all() const { return all_; }
  std::string_view keep(const std::string& text) {
    return kernel_.arena.copy(std::string_view(text));
  }

  Operand variable(Type type, unsigned elements);
  // An element for each channel.
  Operand temporary(Lanes lanes, Type type);
  // A predicate, an address, a surface or a sampler.
  Operand special(VariableKind kind, unsigned elements);
  Operand label();
  // The same bytes as another type; a narrower one takes part `index` of each element.
  Operand view(Operand operand, Type type, unsigned index = 0);

  Instruction& emit(Op op, Lanes lanes, std::span<const Operand> operands,
                    std::string_view suffix = {});
  Instruction& emit(Op op, Lanes lanes, std::initializer_list<Operand> operands,
                    std::string_view suffix = {}) {
    return emit(op, lanes, std::span(operands.begin(), operands.size()), suffix);
  }
  // On one channel if all the sources are scalars, unless `per_channel`.
  Operand compute(Op op, Type type, std::initializer_list<Operand> sources,
                  bool per_channel = false);
  Instruction& last() { return kernel_.instructions.back(); }

  uint32_t line = 0;

 private:
  VariableId declare(char letter, Variable variable);

  Kernel& kernel_;
  Lanes all_;
  // For each root, its alias of each type; 0 where there is none yet.
  std::vector<std::array<VariableId, static_cast<size_t>(Type::bf)>> views_;
};

}  // namespace caprock::visa
