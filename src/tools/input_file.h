#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace caprock::tools {

struct InputFile {
  static InputFile named(const std::string& path) { return {path, path}; }

  // What messages call it.
  std::string label() const { return path == "-" ? "<stdin>" : path; }
  // Throws the reason if it cannot be read.
  std::string read() const;

  std::string path;
  std::string name;     // For results: as it was given, or relative to the folder that was.
  std::string problem;  // Why a folder stands for no files.
  uint32_t number = 1;  // Its place in the batch.
};

using NameFilter = std::function<bool(std::string_view)>;

// A folder stands for the wanted files under it, in order of their names. A source file is passed
// over when `<its name>.spv` lies beside it.
std::vector<InputFile> find_inputs(const std::vector<std::string>& paths, const NameFilter& wanted);
std::vector<InputFile> find_shaders(const std::vector<std::string>& paths);

enum class InputKind : uint8_t {
  shader,  // SPIR-V, GLSL or HLSL.
  nir,
  backend_ir,
  visa,
  machine_code,
  listing,  // Machine code as text.
  other_text,
};

constexpr bool is_program(InputKind kind) {
  return kind == InputKind::machine_code || kind == InputKind::listing;
}

// By the contents where they tell, else by the name.
InputKind classify_input(std::string_view path, std::string_view bytes);

// Throws in a build that has no validators, naming the one that has.
void require_validators(std::string_view purpose);

}  // namespace caprock::tools
