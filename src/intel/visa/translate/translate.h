#pragma once

#include "intel/visa/g4/ir.h"
#include "intel/visa/kernel/kernel.h"

namespace caprock::visa {

// Fills an empty G4 kernel, which then refers to the names in `source`. Subroutines are inlined.
void translate(const Kernel& source, g4::Kernel& kernel);

}  // namespace caprock::visa
