#pragma once

#include <cstdint>
#include <string>

namespace caprock::check {

struct GeneratorOptions {
  uint64_t seed = 1;
  bool mixed_bit_sizes = false;  // 8, 16 and 64-bit integers, which not every target has.
};

// A GLSL compute shader whose behaviour is fully defined, and whose floats are exact on any GPU.
// The same options give the same text everywhere.
std::string generate_shader(const GeneratorOptions& options);

}  // namespace caprock::check
