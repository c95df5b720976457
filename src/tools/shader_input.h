#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compiler/backend/target.h"
#include "compiler/spirv/source_lines.h"
#include "compiler/spirv/to_nir.h"
#include "tools/command.h"
#include "tools/input_file.h"

namespace caprock::tools {

// --stage, --entry, -D, -I, --spec and --dump.
struct ShaderArguments {
  void declare(Arguments& arguments);

  std::string stage;
  std::string entry;
  std::vector<std::string> defines;
  std::vector<std::string> include_folders;
  std::vector<std::string> specializations;
  uint32_t dump_number = 0;
};

// --simd, --robust, --exact, --register-limit, --no-validate and the options that bisect.
struct CompileArguments {
  void declare(Arguments& arguments);
  CompileContext make_context(const InputFile& file) const;

  std::string simd;
  bool robust = false;
  bool exact = false;
  bool no_validate = false;
  uint32_t register_limit = 0;
  std::string visa_options;
  uint32_t pass_limit = kNoPassLimit;
  std::string shader_range;
};

// A shader in any form that compiles: SPIR-V, GLSL, HLSL or NIR text. Read and checked once, it
// can be compiled any number of times.
class ShaderInput {
 public:
  ShaderInput(const InputFile& file, const ShaderArguments& arguments)
      : ShaderInput(file, file.read(), arguments) {}
  ShaderInput(const InputFile& file, const std::string& bytes, const ShaderArguments& arguments);

  // vISA compiles, but has no NIR.
  bool is_visa() const { return visa_.has_value(); }

  // Empty for NIR text.
  const std::vector<uint32_t>& words() const { return words_; }

  const spirv::TranslateOptions& translate_options() const { return translate_; }

  // Mesa's dumps can be analysed and optimised, but follow Mesa's conventions for resources.
  bool is_from_mesa() const { return is_from_mesa_; }

  // Whether the target takes this language and stage, which `-t all` goes by.
  bool suits(const Target& target) const;

  // Call at most once. From then on, the lines that a compile reports are the result's.
  spirv::SourceLines read_source_lines();

  // A fresh copy, as the front end leaves it.
  std::unique_ptr<nir::Shader> to_nir() const;
  Program compile(const Target& target, CompileContext& context) const;

 private:
  std::vector<uint32_t> words_;
  spirv::TranslateOptions translate_;
  std::shared_ptr<const nir::Shader> parsed_;
  std::optional<std::string> visa_;
  bool is_from_mesa_ = false;
};

}  // namespace caprock::tools
