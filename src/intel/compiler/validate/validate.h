#pragma once

#include <span>

#include "intel/compiler/ir/shader.h"
#include "util/diagnostic.h"

namespace caprock::brw {

std::span<const Rule> ir_rules();

#ifndef NDEBUG
namespace validator {
// Every brw.* rule that applies to the shader's device and phase.
Findings validate(const Shader& shader);
}  // namespace validator
using validator::validate;
#endif

}  // namespace caprock::brw
