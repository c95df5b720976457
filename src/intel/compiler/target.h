#pragma once

#include <span>

#include "compiler/backend/target.h"

namespace caprock::brw {

std::span<const Target* const> targets();

}  // namespace caprock::brw
