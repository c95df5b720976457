#pragma once

#include <cstdint>
#include <span>

#include "compiler/program/compile_context.h"

namespace caprock::backend {

// Says which variables went to memory because more than `registers` were needed. `lines` has the
// source line that computes each spilled value, or 0.
void remark_on_spills(std::span<const uint32_t> lines, uint32_t registers, CompileContext& context);

}  // namespace caprock::backend
