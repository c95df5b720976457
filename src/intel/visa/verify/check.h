#pragma once

// What the verifier's files share.

#include <string>

#include "intel/visa/g4/ir.h"
#include "util/diagnostic.h"

namespace caprock::visa::g4::validator {

// The verifier at one instruction.
struct Check {
  template <class... Args>
  void require(bool holds, std::string_view rule, fmt::format_string<Args...> format,
               Args&&... args) const {
    if (!holds) fail(rule, fmt::vformat(format, fmt::make_format_args(args...)));
  }
  void require_bounds(std::string_view rule, Slot slot, Bounds expected) const;
  Finding& fail(std::string_view rule, std::string message) const;

  bool is_allocated() const { return after >= Pass::reg_alloc; }
  // Where an operand starts and ends in its register file.
  static Bounds placed(const Operand& operand) {
    return {operand.root()->location + operand.bounds.left,
            operand.root()->location + operand.bounds.right};
  }

  const Kernel& kernel;
  const Inst& inst;
  Pass after;
  Findings& findings;
};

void check_opcode(const Check& check);
void check_operands(const Check& check);
void check_edges(const Check& check);
void check_registers(const Check& check);
void check_send(const Check& check);
void check_dpas(const Check& check);
void check_bfloat(const Check& check);

void check_redefinitions(const Kernel& kernel, Pass after, Findings& findings);
void check_lifetimes(const Kernel& kernel, Pass after, Findings& findings);
void check_allocation(const Kernel& kernel, Findings& findings);

}  // namespace caprock::visa::g4::validator
