#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

// The shaders in cases/, which docs/simulation.md describes.
namespace caprock::check::test {

using Words = std::vector<uint32_t>;

std::vector<std::string> case_names();

// Bindings 0 and 1 before a run.
std::array<Words, 2> case_buffers();

struct Case {
  explicit Case(const std::string& name);

  std::array<Words, 2> modules;  // From glslang, and after spirv-opt -O.
  Words expected;
};

}  // namespace caprock::check::test
