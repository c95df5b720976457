#pragma once

#include <span>

#include "nouveau/codegen/ir/ir.h"
#include "util/diagnostic.h"

namespace caprock::nouveau {

std::span<const Rule> rules();

// Checks what the function's phase calls for. Not built under NDEBUG.
Findings validate(Chip chip, const Function& function);

}  // namespace caprock::nouveau
