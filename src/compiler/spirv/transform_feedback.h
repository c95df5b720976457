#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "compiler/spirv/to_nir.h"

namespace caprock::spirv {

// Consecutive components of the vertex outputs, and where transform feedback writes them.
struct CapturedOutput {
  uint32_t first_word = 0;  // 4 * slot + component
  uint32_t words = 0;
  uint32_t buffer = 0;
  uint32_t stride = 0;
  uint32_t offset = 0;
};

// Also lists what the entry point captures. Capture takes no code: it follows the shader.
std::unique_ptr<nir::Shader> to_nir(std::span<const uint32_t> words,
                                    const TranslateOptions& options,
                                    std::vector<CapturedOutput>& captures);

}  // namespace caprock::spirv
