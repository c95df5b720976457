#pragma once

#include <span>

#include "compiler/backend/operand_names.h"
#include "intel/compiler/ir/shader.h"
#include "util/diagnostic.h"

namespace caprock::brw {

std::span<const Rule> ir_rules();

#ifndef NDEBUG
namespace validator {
// Every brw.* rule that applies to the shader's device and phase.
Findings validate(const Shader& shader);
// Whether allocation has kept the instructions and operands that the shader had before it.
backend::OperandNames operand_names(const Shader& shader);
Findings validate_against(const backend::OperandNames& before, const Shader& shader);
}  // namespace validator
using validator::validate;
#endif

}  // namespace caprock::brw
