#pragma once

#include <string_view>
#include <utility>

#include "compiler/backend/operand_names.h"
#include "compiler/program/pass_runner.h"
#include "intel/compiler/ir/shader.h"

namespace caprock::brw {

class PassRunner final : public caprock::PassRunner {
 public:
  PassRunner(Shader& shader, CompileContext& context)
      : caprock::PassRunner(context), shader_(shader) {}

  template <class Pass, class... Args>
  bool run(std::string_view name, Pass pass, Args&&... args) {
    return run_pass(name, [&] {
      remember_operands(name);
      return pass(shader_, std::forward<Args>(args)...);
    });
  }

  // By its name in passes.h; an unknown one is bad input.
  bool run(std::string_view name);

  std::any ir() override { return &shader_; }
  std::string ir_text() const override;

 private:
  void remember_operands(std::string_view pass);
  Findings validate() override;
  bool is_optional(std::string_view pass) const override;
  void after_pass(std::string_view pass, bool progress) override;

  Shader& shader_;
  backend::OperandNames before_allocation_;
};

}  // namespace caprock::brw
