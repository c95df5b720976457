#pragma once

// The `.visaasm` reader's state, shared by its files.

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "intel/visa/kernel/kernel.h"
#include "util/lexer.h"

namespace caprock::visa {

// A type's name, as in `:ud`.
Type expect_type(Lexer& lexer);
// `<vstride;width,hstride>`, `<width,hstride>` for several addresses, or `<stride>`.
Region expect_region(Lexer& lexer);

class Reader {
 public:
  Reader(std::string_view text, Kernel& kernel);
  void read();

 private:
  struct LabelState {
    Token first_use;
    bool used = false;
    bool defined = false;
  };

  [[noreturn]] static void unsupported(const Token& where, std::string_view what);

  // read_directives.cpp
  void read_directive();
  void read_declaration();
  void read_declaration_field(Variable& variable);
  void read_alias(Variable& variable);
  void read_input();
  void read_attribute();
  void finish();

  // read_instruction.cpp
  void read_statement();
  void define_label(Op op, const Token& where, std::string_view name);
  uint32_t label_number(std::string_view name);
  void read_predicate(Instruction& instruction);
  void read_opcode(Instruction& instruction, const Token& where, std::string_view word);
  void read_size(Instruction& instruction);
  void read_operands(const Instruction& instruction);
  void read_lsc_operands(Instruction& instruction);
  Operand read_lsc_register();
  void read_lsc_address(LscAccess& access);

  // read_operand.cpp
  VariableId read_variable();
  VariableId read_variable(VariableKind kind, std::string_view what);
  Operand read_operand(char letter, const Instruction& instruction);
  Operand read_label(bool must_be_defined);
  Operand read_raw();
  Operand read_vector(char letter, const Instruction& instruction);
  Modifier read_modifier();
  Operand read_immediate();
  Operand read_indirect();
  Operand read_address_of();
  void read_origin(Operand& operand);
  void check_bounds(const Operand& operand, const Token& where, unsigned channels);
  bool grow(VariableId variable, uint32_t bytes);
  void check_predicate(VariableId predicate, const Token& where, Lanes lanes) const;

  Lexer lexer_;
  Kernel& kernel_;
  std::unordered_map<std::string_view, VariableId> variables_;
  std::unordered_map<std::string_view, uint32_t> labels_;
  std::vector<LabelState> label_states_;
  std::vector<uint32_t> room_;  // For each variable: the bytes from its start to its root's end.
  std::vector<Operand> operands_;
};

}  // namespace caprock::visa
