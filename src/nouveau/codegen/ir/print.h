#pragma once

#include <string>

#include "nouveau/codegen/ir/ir.h"

namespace caprock::nouveau {

struct PrintOptions {
  // As NV50_PROG_DEBUG_OMIT_LINENUM says, and as the colour variables do if `descriptor` is a
  // terminal.
  static PrintOptions from_environment(int descriptor = -1);

  bool line_numbers = true;
  bool colors = false;
};

// Without the version comment, which kTextFormat gives.
std::string print(const Function& function, const PrintOptions& options = {});
// One line, without its number or end.
std::string print(const Function& function, const Instruction& instruction,
                  const PrintOptions& options = {});

}  // namespace caprock::nouveau
