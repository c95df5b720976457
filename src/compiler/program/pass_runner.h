#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "compiler/program/compile_context.h"
#include "util/diagnostic.h"

namespace caprock {

// Numbers, skips, times and validates passes. Each IR derives its runner from this one.
class PassRunner {
 public:
  explicit PassRunner(CompileContext& context) : context_(context) {}
  virtual ~PassRunner() = default;

  CompileContext& context() const { return context_; }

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
  virtual std::string ir_text() const { return {}; }  // For CompileTrace::passes.
  virtual bool skips(std::string_view /*pass*/) { return false; }
  virtual void before_pass() {}
  // Runs before validation, so that a dump shows the IR that a finding is about.
  virtual void after_pass(std::string_view /*pass*/, bool /*progress*/) {}

 private:
  bool begin(std::string_view name);
  void end(std::string_view name, bool progress);

  CompileContext& context_;
  int64_t started_ns_ = 0;
};

}  // namespace caprock
