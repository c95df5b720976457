#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "compiler/nir/nir.h"
#include "compiler/program/pass_runner.h"

namespace caprock::nir {

// Reads NIR_DEBUG, so that `help` and warnings appear before any work.
void read_debug_variables();

// Runs NIR passes under NIR_DEBUG and NIR_SKIP. After a pass that made progress it drops
// Metadata::divergence, renews Metadata::cfg, calls CompileContext::after_nir_pass and validates.
class PassRunner final : public caprock::PassRunner {
 public:
  PassRunner(Shader& shader, CompileContext& context)
      : caprock::PassRunner(context), shader_(shader) {}

  Shader& shader() const { return shader_; }
  std::any ir() override { return &shader_; }
  std::string ir_text() const override;

  // `pass(shader, args...)` returns whether it changed the shader.
  template <class Pass, class... Args>
  bool run(std::string_view name, Pass&& pass, Args&&... args) {
    return run_pass(name, [&] { return pass(shader_, std::forward<Args>(args)...); });
  }

 private:
  Findings validate() override;
  bool is_optional(std::string_view pass) const override;
  bool skips(std::string_view pass) override;
  void before_pass() override;
  void after_pass(std::string_view pass, bool progress) override;

  Shader& shader_;
  std::string text_before_pass_;  // Under CAPROCK_DEBUG=validate_metadata.
};

}  // namespace caprock::nir
