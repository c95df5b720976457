#include "compiler/program/pass_runner.h"

#include <chrono>
#include <cstdio>
#include <utility>

#include "util/debug_flags.h"

namespace caprock {
namespace {

int64_t now_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

bool PassRunner::begin(std::string_view name) {
  if (skips(name)) {
    fmt::print(stderr, "skipping {}\n", name);
    return false;
  }
  const bool is_left_out = is_past_limit() && is_optional(name);
  ++context_.passes_run;
  if (is_left_out) {
    if (caprock_debug().passes)
      fmt::print(stderr, "pass {:3} {:32} skipped\n", context_.passes_run, name);
    return false;
  }
  if (context_.before_pass)
    context_.before_pass({name, context_.passes_run, is_optional(name), *this});
  before_pass();
  if (caprock_debug().passes) started_ns_ = now_ns();
  return true;
}

void PassRunner::end(std::string_view name, bool progress) {
  if (caprock_debug().passes) {
    fmt::print(stderr, "pass {:3} {:32} {:9} {:9.1f} us\n", context_.passes_run, name,
               progress ? "progress" : "unchanged", (now_ns() - started_ns_) / 1e3);
  }
  after_pass(name, progress);
  if (!progress) return;
  if (context_.after_pass)
    context_.after_pass({name, context_.passes_run, is_optional(name), *this});
  validate_after(name);
}

void PassRunner::start(std::string_view step) {
  ++context_.passes_run;
  if (caprock_debug().passes) started_ns_ = now_ns();
  end(step, true);
}

void PassRunner::validate_after(std::string_view pass) {
  if (!context_.validates()) return;
  Findings findings = validate();
  if (findings.empty()) return;
  for (Finding& finding : findings) finding.pass = pass;
  throw ValidationError(std::move(findings));
}

}  // namespace caprock
