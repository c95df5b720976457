#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "reduce/symptom.h"

namespace caprock::reduce {

struct Reduction {
  std::string text;     // NIR. Its second line is the `check` command that shows the problem.
  std::string problem;  // As it shows there.
  size_t instructions_before = 0;
  size_t instructions = 0;
  size_t tries = 0;
};

// Is told the smallest size so far before each try, and returns whether to go on.
using Progress = std::function<bool(size_t instructions)>;

// Shrinks a shader while the problem persists. The same arguments give the same text.
Reduction reduce_shader(const nir::Shader& shader, const Problem& problem,
                        const Progress& progress = {});

}  // namespace caprock::reduce
