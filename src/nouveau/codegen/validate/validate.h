#pragma once

#include <span>

#include "compiler/backend/operand_names.h"
#include "nouveau/codegen/ir/ir.h"
#include "util/diagnostic.h"

namespace caprock::nouveau {

std::span<const Rule> rules();

// Checks what the function's phase calls for. Not built under NDEBUG.
Findings validate(Chip chip, const Function& function);

namespace validator {
// Whether allocation has kept the instructions and sources that a valid function had before it.
backend::OperandNames operand_names(const Function& function);
Findings validate_against(const backend::OperandNames& before, const Function& function);
}  // namespace validator

}  // namespace caprock::nouveau
