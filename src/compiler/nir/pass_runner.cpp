#include "compiler/nir/pass_runner.h"

#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

#include "compiler/nir/clone.h"
#include "compiler/nir/text/parse.h"
#include "compiler/nir/text/print.h"
#include "compiler/nir/validate/rule_ids.h"
#include "compiler/nir/validate/validate.h"
#include "util/debug_flags.h"

namespace caprock::nir {
namespace {

// The first three are by Stage.
enum : uint8_t {
  kPrintVs = 1,
  kPrintFs = 2,
  kPrintCs = 4,
  kNoValidate = 8,
  kClone = 16,
  kSerialize = 32
};

struct DebugVariables {
  uint64_t flags;
  std::vector<std::string> skipped;
};

const DebugVariables& debug_variables() {
  static constexpr DebugFlag kFlags[] = {
      {"print", kPrintVs | kPrintFs | kPrintCs, "print the shader after each pass that changes it"},
      {"print_vs", kPrintVs, "the same for vertex shaders"},
      {"print_fs", kPrintFs, "the same for fragment shaders"},
      {"print_cs", kPrintCs, "the same for compute shaders"},
      {"print_internal", 0, "accepted for Mesa's sake; Caprock has no internal shaders"},
      {"novalidate", kNoValidate, "turn the NIR validator off"},
      {"clone", kClone, "after each change, check that a clone is valid and equal"},
      {"serialize", kSerialize, "after each change, check that the printed text reads back equal"},
  };
  static const DebugVariables variables{read_debug_flags("NIR_DEBUG", kFlags),
                                        environment_words("NIR_SKIP")};
  return variables;
}

// Analyses may be computed and dropped without progress.
std::string comparable_text(const Shader& shader) {
  return print_shader(shader, {.annotations = false});
}

bool checks_progress(const CompileContext& context) {
  return context.validates() && caprock_debug().validate_metadata;
}

void expect_equal_copy(const Shader& original, const Shader& copy, std::string_view how,
                       Findings& findings) {
  findings = validate(copy);
  if (comparable_text(original) != comparable_text(copy))
    findings.push_back({rule::kMetadata, fmt::format("the shader does not survive {}", how)});
}

}  // namespace

void read_debug_variables() { debug_variables(); }

Findings PassRunner::validate() {
  const uint64_t flags = debug_variables().flags;
  if (flags & kNoValidate) return {};
  Findings findings = nir::validate(shader_);
  if (findings.empty() && (flags & kClone))
    expect_equal_copy(shader_, *clone_shader(shader_), "cloning", findings);
  if (findings.empty() && (flags & kSerialize))
    expect_equal_copy(shader_, *parse_shader(print_shader(shader_)), "printing", findings);
  return findings;
}

std::string PassRunner::ir_text() const { return print_shader(shader_); }

// Back ends count on dead code being gone, and on the late rules for their opcodes.
bool PassRunner::is_optional(std::string_view pass) const {
  return pass.starts_with("nir_opt_") && pass != "nir_opt_dce" && pass != "nir_opt_algebraic_late";
}

bool PassRunner::skips(std::string_view pass) {
  return std::ranges::any_of(debug_variables().skipped, [pass](std::string_view name) {
    return name == pass || (pass.starts_with("nir_") && pass.substr(4) == name);
  });
}

void PassRunner::before_pass() {
  if (checks_progress(context())) text_before_pass_ = comparable_text(shader_);
}

void PassRunner::after_pass(std::string_view pass, bool progress) {
  if (!progress) {
    if (checks_progress(context()) && comparable_text(shader_) != text_before_pass_) {
      throw ValidationError({{.rule = rule::kMetadata,
                              .message = "a pass changed the shader and reported no progress",
                              .pass = std::string(pass)}});
    }
    return;
  }
  const auto renew_metadata = [this] {
    for (Function* function : shader_.functions) {
      function->invalidate(Metadata::divergence);
      function->require(Metadata::cfg);
    }
  };
  renew_metadata();
  if (context().after_nir_pass) {
    context().after_nir_pass(pass, shader_);
    renew_metadata();
  }
  if (debug_variables().flags >> static_cast<int>(shader_.info.stage) & 1) {
    std::string text = print_shader(shader_);
    text.insert(kTextFormat.header().size(), fmt::format("// after {}\n", pass));
    fmt::print(stderr, "{}\n", text);
  }
}

}  // namespace caprock::nir
