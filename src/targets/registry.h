#pragma once

#include <span>
#include <string_view>

#include "compiler/backend/target.h"

namespace caprock {

// The targets of the back ends that were built.
std::span<const Target* const> targets();

// An unknown name is bad input, and the message lists the known ones.
const Target& find_target(std::string_view name);

}  // namespace caprock
