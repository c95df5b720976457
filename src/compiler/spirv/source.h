#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/program/stage.h"

namespace caprock::spirv {

struct SourceOptions {
  std::string name;            // The file's path; its endings give the language and the stage.
  std::optional<Stage> stage;  // Overrides the name's.
  std::string entry;           // The HLSL function to compile; empty is "main".
  std::vector<std::string> defines;  // NAME or NAME=VALUE.
  std::vector<std::string> include_folders;
};

// A file's bytes, be they SPIR-V (binary or text), GLSL or HLSL, as a validated SPIR-V module in
// host byte order.
std::vector<uint32_t> load_source(std::string_view bytes, const SourceOptions& options);

// Whether a file of this name is a shader that load_source reads: not a header, a note or an IR.
bool is_shader_file_name(std::string_view name);

}  // namespace caprock::spirv
