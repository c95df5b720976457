#pragma once

#include "nouveau/isa/inst.h"
#include "util/lexer.h"

namespace caprock::nouveau {

// `P0` or `!PT`; if `uniform`, `UP0`.
Predicate read_predicate(Lexer& lexer, bool uniform);

// Fills the slots that opcodes.xml lists for `inst`, whose mnemonic is read. A branch's target goes
// to `target`.
void read_operands(Chip chip, Lexer& lexer, Inst& inst, Token& target);

}  // namespace caprock::nouveau
