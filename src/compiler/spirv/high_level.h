#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/program/stage.h"
#include "compiler/spirv/source.h"

namespace caprock::spirv {

enum class Language : uint8_t { glsl, hlsl };

// Text without its byte-order mark, and with line feeds for line ends. Refuses what is not text.
std::string normalized_text(std::string_view bytes);

// GLSL or HLSL to SPIR-V with source lines, through glslang. Does not validate.
std::vector<uint32_t> compile_high_level(const std::string& text, Language language, Stage stage,
                                         const SourceOptions& options);

}  // namespace caprock::spirv
