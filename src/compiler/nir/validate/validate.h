#pragma once

#include <functional>
#include <span>

#include "compiler/nir/nir.h"
#include "util/diagnostic.h"

namespace caprock::nir {

std::span<const Rule> rules();

// What a finding is about: an instruction, or else a node.
struct Place {
  const Instr* instr = nullptr;
  const CfNode* node = nullptr;
};

// Fills in a finding's `instruction` and `line`.
using Locate = std::function<void(Place, Finding&)>;

// Linear in the shader. Computes Metadata::cfg if it is not valid; changes nothing else. By default
// findings quote print_shader's text.
#ifndef NDEBUG
Findings validate(const Shader& shader, const Locate& locate = {});
#else
inline Findings validate(const Shader&, const Locate& = {}) { return {}; }
#endif

}  // namespace caprock::nir
