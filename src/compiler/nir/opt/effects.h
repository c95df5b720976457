#pragma once

#include "compiler/nir/nir.h"

namespace caprock::nir {

// Whether it may run where it otherwise would not: it cannot fault and does not depend on which
// lanes are active or on what memory holds.
bool can_speculate(const Instr& instr);

// Roughly how many machine instructions it takes.
unsigned issue_cost(const Instr& instr);

// Whether standing right before its first user shortens more live ranges than it lengthens.
bool prefers_its_user(const Instr& instr);

// Whether it reads its sources in the other lanes of a quad.
bool needs_neighbours(const Instr& instr);

}  // namespace caprock::nir
