#pragma once

#include <memory>

#include "compiler/backend/target.h"
#include "sim/executor.h"

namespace caprock::check {

// A shader after a compile, ready to run.
struct Compiled {
  std::unique_ptr<sim::Executor> executor;
  unsigned subgroup_size = 0;
  uint32_t instructions = 0;  // Of machine code.
};

// Leaves the shader as it is. Without a target, only the NIR passes run.
Compiled compile_copy(const nir::Shader& shader, const Target* target, CompileContext context);

}  // namespace caprock::check
