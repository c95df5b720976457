#include "compiler/nir/tests/fixture.h"

#include <gtest/gtest.h>

#include "compiler/nir/text/spelling.h"
#include "compiler/nir/validate/validate.h"

namespace caprock::nir::test {
namespace {

std::string kind_name(const Instr& instr) {
  switch (instr.kind) {
    case InstrKind::alu: return std::string(instr.as<Alu>()->info().name);
    case InstrKind::load_const: return "load_const";
    case InstrKind::undef: return "undefined";
    case InstrKind::phi: return "phi";
    case InstrKind::intrinsic: return std::string(instr.as<Intrinsic>()->info().name);
    case InstrKind::tex: return kTexOpNames(instr.as<Tex>()->op);
    case InstrKind::deref: return kDerefNames(instr.as<Deref>()->deref_kind);
    case InstrKind::jump: return kJumpNames(instr.as<Jump>()->jump);
    case InstrKind::call: return "call";
  }
  return "";
}

}  // namespace

std::string canonical_text(const Shader& shader) {
  return print_shader(shader, {.inline_constants = true, .annotations = false});
}

void expect_valid(const Shader& shader) {
  const Findings findings = validate(shader);
  const std::string text = print_shader(shader);
  ASSERT_TRUE(findings.empty()) << ValidationError(findings).message << '\n' << text;
  EXPECT_EQ(print_shader(*parse_shader(text)), text);
}

void expect_shader(const Shader& shader, std::string_view expected) {
  expect_valid(shader);
  const std::string actual = canonical_text(shader);
  const std::string wanted = canonical_text(*parse_shader(expected));
  EXPECT_TRUE(actual == wanted) << "expected:\n" << wanted << "\nfound:\n" << actual;
}

void expect_pass(const Pass& pass, std::string_view before, std::string_view after) {
  const std::unique_ptr<Shader> shader = parse_shader(before);
  EXPECT_TRUE(pass(*shader)) << "no progress on:\n" << before;
  expect_shader(*shader, after);
}

void expect_no_progress(const Pass& pass, std::string_view text) {
  const std::unique_ptr<Shader> shader = parse_shader(text);
  EXPECT_FALSE(pass(*shader)) << "progress on:\n" << text;
  expect_shader(*shader, text);
}

unsigned count(const Shader& shader, std::string_view name) {
  unsigned total = 0;
  for (const Function* function : shader.functions) {
    for (const Block& block : function->blocks()) {
      for (const Instr& instr : block.instrs) total += kind_name(instr) == name;
      if (block.next) total += name == (block.next->as<If>() ? "if" : "loop");
    }
  }
  return total;
}

}  // namespace caprock::nir::test
