#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "compiler/spirv/source.h"
#include "util/diagnostic.h"
#include "util/file.h"

namespace caprock::spirv::test {

inline std::filesystem::path shader_folder() {
  const char* root = std::getenv("CAPROCK_SOURCE_DIR");
  return std::filesystem::path(root ? root : ".") / "src/compiler/spirv/tests/shaders";
}

// Paths from shader_folder().
inline std::vector<std::string> shaders_in(const std::string& folder) {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(shader_folder() / folder))
    if (is_shader_file_name(entry.path().native()))
      names.push_back(entry.path().lexically_relative(shader_folder()).lexically_normal());
  std::ranges::sort(names);
  return names;
}

inline std::vector<uint32_t> load_shader(const std::string& name) {
  const std::string path = shader_folder() / name;
  return load_source(read_file(path), {.name = path});
}

// GLSL 450 that starts after its version line.
inline std::vector<uint32_t> from_glsl(const std::string& text,
                                       const std::string& name = "a.comp") {
  return load_source("#version 450\n" + text, {.name = name});
}

// "status: file:line: error: message", or "ok".
template <class Work>
std::string outcome_of(Work work) {
  try {
    work();
    return "ok";
  } catch (const Error& error) {
    return fmt::format("{}: {}", static_cast<int>(error.status), error.describe("input"));
  }
}

inline std::string test_name(const std::string& path) {
  const std::string file = std::filesystem::path(path).filename();
  return file.substr(0, file.find('.'));
}

}  // namespace caprock::spirv::test
