#pragma once

#include <vector>

#include "intel/isa/inst.h"
#include "intel/visa/g4/ir.h"

namespace caprock::visa {

// The EU instructions of a kernel whose variables have registers, before scoreboarding.
std::vector<intel::Inst> to_machine_instructions(const g4::Kernel& kernel);

}  // namespace caprock::visa
