#pragma once

#include <any>
#include <cstdint>
#include <string>
#include <string_view>

#include "compiler/program/compile_context.h"
#include "util/diagnostic.h"

namespace caprock {

class PassRunner;

// What the hooks of a CompileContext learn about a pass.
struct PassEvent {
  std::string_view name;
  uint32_t number;   // From 1 in each compile, as a pass limit counts.
  bool is_optional;  // A pass limit may skip it.
  PassRunner& runner;
};

// Numbers, skips, times and validates passes. Each IR derives its runner from this one.
class PassRunner {
 public:
  explicit PassRunner(CompileContext& context) : context_(context), limit_(context.pass_limit()) {}
  virtual ~PassRunner() = default;

  CompileContext& context() const { return context_; }

  // A pointer to the IR: nir::Shader, brw::Shader, visa::g4::Kernel, nouveau::Function or
  // r600::sb::Shader.
  virtual std::any ir() = 0;
  // As text that reads back.
  virtual std::string ir_text() const = 0;

  // Whether the next pass is beyond the limit, for a required one that has optional parts.
  bool is_past_limit() const { return context_.passes_run >= limit_; }

  // Treats the step that built the IR, such as instruction selection, as a pass.
  void start(std::string_view step);

  // Throws ValidationError, naming `pass`, if validators are on and the IR breaks a rule.
  void validate_after(std::string_view pass);

 protected:
  // `pass()` returns whether it changed the IR.
  template <class Pass>
  bool run_pass(std::string_view name, Pass&& pass) {
    if (!begin(name)) return false;
    const bool progress = pass();
    end(name, progress);
    return progress;
  }

  virtual Findings validate() = 0;
  virtual bool is_optional(std::string_view pass) const = 0;
  virtual bool skips(std::string_view /*pass*/) { return false; }
  virtual void before_pass() {}
  // Runs before validation, so that a dump shows the IR that a finding is about.
  virtual void after_pass(std::string_view /*pass*/, bool /*progress*/) {}

 private:
  bool begin(std::string_view name);
  void end(std::string_view name, bool progress);

  CompileContext& context_;
  uint32_t limit_;
  int64_t started_ns_ = 0;
};

}  // namespace caprock
