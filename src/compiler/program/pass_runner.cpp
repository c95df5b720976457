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
  ++context_.passes_run;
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
  if (progress) validate_after(name);
}

void PassRunner::validate_after(std::string_view pass) {
  if (!context_.validates()) return;
  Findings findings = validate();
  if (findings.empty()) return;
  for (Finding& finding : findings) finding.pass = pass;
  throw ValidationError(std::move(findings));
}

}  // namespace caprock
