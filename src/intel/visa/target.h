#pragma once

#include <span>

#include "compiler/backend/target.h"

namespace caprock::visa {

std::span<const Target* const> targets();

}  // namespace caprock::visa
