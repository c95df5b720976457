#include "check/bisect.h"

#include <algorithm>
#include <any>
#include <optional>

#include "check/compiled.h"
#include "check/failure.h"
#include "check/round.h"
#include "compiler/program/pass_runner.h"

namespace caprock::check {
namespace {

// A pass of the back end that made progress.
struct Step {
  std::string name;
  uint32_t number;
  bool is_optional;
};

const nir::Shader* nir_of(const PassEvent& event) {
  const std::any ir = event.runner.ir();
  nir::Shader* const* shader = std::any_cast<nir::Shader*>(&ir);
  return shader ? *shader : nullptr;
}

// The caller's hook goes first, since it may be what breaks the shader.
void add_hook(std::function<void(const PassEvent&)>& hook,
              std::function<void(const PassEvent&)> added) {
  hook = [first = std::move(hook), second = std::move(added)](const PassEvent& event) {
    if (first) first(event);
    second(event);
  };
}

class Bisection {
 public:
  Bisection(const nir::Shader& shader, const Target* target, CompileContext context,
            unsigned subgroup_size, const Round& round)
      : shader_(shader),
        target_(target),
        context_(std::move(context)),
        subgroup_size_(subgroup_size),
        round_(round) {}

  WrongPass run() {
    if (!search_nir() && target_ && !search_back_end()) {
      // The choice of width follows from the passes, and a comparison needs it to stay.
      context_.key.required_subgroup_size = wrong_.fixed_simd_width = subgroup_size_;
      search_back_end();
    }
    if (wrong_.number) capture_ir();
    return std::move(wrong_);
  }

 private:
  bool is_wrong(const sim::Executor& executor) const {
    return !compare(round_, executor).difference.empty();
  }

  bool search_nir() {
    CompileContext context = context_;
    add_hook(context.after_pass, [&](const PassEvent& event) {
      const nir::Shader* changed = nir_of(event);
      if (!changed || wrong_.number) return;
      try {
        if (is_wrong(nir::Interpreter(*changed, subgroup_size_)))
          wrong_ = {.name = std::string(event.name), .number = event.number, .ir_kind = "nir"};
      } catch (const Error& error) {
        // A back end's own intrinsics have no meaning here.
        if (error.status != Status::unsupported) throw;
      }
    });
    compile_copy(shader_, target_, context);
    return wrong_.number != 0;
  }

  struct Outcome {
    std::vector<Step> steps;
    std::optional<bool> is_wrong;  // Unknown if it does not compile, as for lack of registers.
    bool changed_width = false;
  };

  Outcome try_limit(uint32_t limit) const {
    Outcome outcome;
    CompileContext context = context_;
    context.options.pass_limit = {std::min(limit, context_.pass_limit()), ShaderRange{}};
    add_hook(context.after_pass, [&](const PassEvent& event) {
      if (!nir_of(event))
        outcome.steps.push_back({std::string(event.name), event.number, event.is_optional});
    });
    failure_of(context.name, [&] {
      const Compiled compiled = compile_copy(shader_, target_, context);
      outcome.changed_width = compiled.subgroup_size != subgroup_size_;
      if (!outcome.changed_width) outcome.is_wrong = is_wrong(*compiled.executor);
    });
    return outcome;
  }

  // False if a limit changed the SIMD width.
  bool search_back_end() {
    const std::vector<Step> steps = try_limit(kNoPassLimit).steps;
    if (steps.empty()) return true;
    const Outcome bare = try_limit(steps.front().number);
    if (bare.changed_width) return false;
    if (bare.is_wrong == true) {
      list_suspects(bare.steps);
      return true;
    }
    for (const Step& step : steps) {
      if (!step.is_optional) continue;
      const Outcome outcome = try_limit(step.number);
      if (outcome.changed_width) return false;
      if (outcome.is_wrong != true) continue;
      wrong_.name = step.name;
      wrong_.number = step.number;
      wrong_.ir_kind = target_->backend();
      return true;
    }
    list_suspects(steps);
    return true;
  }

  void list_suspects(const std::vector<Step>& steps) {
    for (const Step& step : steps)
      if (!step.is_optional && !std::ranges::count(wrong_.suspects, step.name))
        wrong_.suspects.push_back(step.name);
  }

  void capture_ir() {
    CompileContext context = context_;
    add_hook(context.before_pass, [&](const PassEvent& event) {
      if (event.number == wrong_.number) wrong_.ir_before = event.runner.ir_text();
    });
    add_hook(context.after_pass, [&](const PassEvent& event) {
      if (event.number == wrong_.number) wrong_.ir_after = event.runner.ir_text();
    });
    compile_copy(shader_, target_, context);
  }

  const nir::Shader& shader_;
  const Target* target_;
  CompileContext context_;
  unsigned subgroup_size_;
  const Round& round_;
  WrongPass wrong_{.name = "the back end"};
};

}  // namespace

WrongPass find_wrong_pass(const nir::Shader& shader, const Target* target,
                          const CompileContext& context, unsigned subgroup_size,
                          const Round& round) {
  return Bisection(shader, target, context, subgroup_size, round).run();
}

}  // namespace caprock::check
