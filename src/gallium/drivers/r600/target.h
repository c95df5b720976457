#pragma once

#include <span>

#include "compiler/backend/target.h"

namespace caprock::r600 {

// cypress and cayman.
std::span<const Target* const> targets();

}  // namespace caprock::r600
