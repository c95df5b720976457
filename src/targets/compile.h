#pragma once

#include <cstdint>
#include <span>

#include "compiler/backend/target.h"
#include "compiler/spirv/to_nir.h"

namespace caprock {

// From the words of a valid module to machine code: the span that `compile_us` measures.
Program compile(std::span<const uint32_t> words, const spirv::TranslateOptions& entry,
                const Target& target, CompileContext& context);

// From NIR at any point of the pipeline. The shader is changed.
Program compile(nir::Shader& shader, const Target& target, CompileContext& context);

}  // namespace caprock
