#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "check/failure.h"

namespace caprock::check {

enum class FuzzLanguage : uint8_t {
  mixed,  // Mostly NIR, since glslang takes longer than all the rest of a check.
  glsl,
  nir,
};

struct FuzzResult {
  enum class End : uint8_t { same, inconclusive, unsupported, failed };

  End end = End::same;
  uint32_t instructions = 0;  // Of machine code.
  // Of a failure, or why there is no verdict.
  Failure failure;
  std::string file_name;
  std::string file;  // The shader, with a comment that has the command to repeat the failure.
};

// A generated shader, and random settings to compile it with. A seed means the same everywhere.
class FuzzCase {
 public:
  // `base` has the hooks, if any.
  FuzzCase(uint64_t seed, FuzzLanguage language, CompileContext base = {});

  FuzzResult check(const Target& target);

 private:
  std::shared_ptr<const nir::Shader> shader_for(const Target& target);
  std::string text_of(const nir::Shader* shader, std::string_view command) const;

  uint64_t seed_;
  CompileContext context_;
  Stage stage_;
  std::string glsl_;  // Empty if the shader is built as NIR.
  std::shared_ptr<const nir::Shader> translated_;
};

}  // namespace caprock::check
