#pragma once

#include <span>

#include "compiler/backend/target.h"

namespace caprock::nouveau {

std::span<const Target* const> targets();

}  // namespace caprock::nouveau
