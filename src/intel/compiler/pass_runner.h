#pragma once

#include <string_view>
#include <utility>

#include "compiler/program/pass_runner.h"
#include "intel/compiler/ir/shader.h"

namespace caprock::brw {

class PassRunner final : public caprock::PassRunner {
 public:
  PassRunner(Shader& shader, CompileContext& context)
      : caprock::PassRunner(context), shader_(shader) {}

  template <class Pass, class... Args>
  bool run(std::string_view name, Pass pass, Args&&... args) {
    return run_pass(name, [&] { return pass(shader_, std::forward<Args>(args)...); });
  }

  // By its name in passes.h; an unknown one is bad input.
  bool run(std::string_view name);

  std::any ir() override { return &shader_; }
  std::string ir_text() const override;

 private:
  Findings validate() override;
  bool is_optional(std::string_view pass) const override;
  void after_pass(std::string_view pass, bool progress) override;

  Shader& shader_;
};

}  // namespace caprock::brw
