#include "compiler/nir/validate/validate.h"

#include <cstdlib>
#include <set>
#include <string>

#include <gtest/gtest.h>

#include "compiler/nir/pass_runner.h"
#include "compiler/nir/tests/fixture.h"

namespace caprock::nir::test {
namespace {

std::string broken_rules(const Findings& findings) {
  std::set<std::string_view> ids;
  for (const Finding& finding : findings) ids.insert(finding.rule);
  std::string text;
  for (const std::string_view id : ids) text += fmt::format("{}{}", text.empty() ? "" : " ", id);
  return text;
}

// `text` has a `{}`, where `breaks` breaks the rule and `keeps` is the near miss.
struct Case {
  std::string_view rule;
  std::string_view text;
  std::string_view breaks;
  std::string_view keeps;
};

constexpr std::string_view kPrologue = R"(
  shader: fragment
  decl_type struct S { float f, vec2[2] a }
  decl_var S s
  decl_var shader_in vec2 in
  decl_var uniform sampler2D t
  %c = load_front_face
  %x = load_sample_id
  %v = load_sample_pos
)";

constexpr Case kCases[] = {
    {"ssa-dominance", "%a = iadd {}, 1\n%b = iadd %x, 1", "%b", "%x"},
    {"ssa-dominance", "%a = iadd {}, 1", "%a", "%x"},
    {"ssa-dominance", "%a = iadd {}, 1", "%nowhere", "%x"},
    {"ssa-dominance", "{} = iadd %x, 1", "%x", "%y"},
    {"ssa-dominance", "if %c { %a = mov 1 } else { {} }\n%b = mov %a", "", "return"},
    {"ssa-dominance", "loop {\n{}\n%a = mov 1\nif %c { break }\n}\n%b = mov %a", "if %c { break }",
     "if %c { continue }"},
    {"ssa-dominance", "if %c { %a = mov 1 }\n%p = phi {}", "%x, %a", "%a, %x"},
    {"ssa-dominance", "loop { }\n%a = mov {}", "%a", "%x"},
    {"phi", "if %c { }\n{}\n%p = phi 1, 2", "%a = mov %x", "%a = phi 3, 4"},
    {"phi", "if %c { {} }\n%p = phi b2: 1", "", "return"},
    {"phi", "if %c { }\n%p = phi b1: 1, {}: 2", "b1", "b2"},
    {"phi", "if %c { }\n%p = phi b1: 1, {}: 2", "b0", "b2"},
    {"phi", "if %c { }\n%p = phi 1, 2{}", ", 3", ""},
    {"phi", "if %c { }\n%p = phi %x, {}", "%c", "%x"},
    {"cfg", "if %c { {} }", "break", "return"},
    {"cfg", "loop { }\n{}", "continue", "halt"},
    {"cfg", "loop {\n{}\n}", "break\n%a = mov %x", "%a = mov %x\nbreak"},
    {"cfg", "{}", "call main", ""},
    {"alu-type", "%a = iadd %x, {}", "1:16", "1:32"},
    {"alu-type", "%a = iadd %x{}", "", ", %x"},
    {"alu-type", "{} %a = ieq %x, %x", "32", "1"},
    {"alu-type", "%a = fneg %v.{}", "xz", "xy"},
    {"alu-type", "32x2 %a = fneg %v.{}", "xyx", "yx"},
    {"alu-type", "32x2 %a = fadd %v, %x{}", "", ".xx"},
    {"alu-type", "%a = fdot{} %v, %v", "3", "2"},
    {"alu-type", "%a = {} %c", "fneg", "inot"},
    {"alu-type", "{} %a = undefined", "24", "16"},
    {"alu-type", "{} %a = undefined", "32x7", "32x8"},
    {"alu-type", "if {} { }", "%x", "%c"},
    {"intrinsic", "%a = load_ubo 0{}", "", ", 0"},
    {"intrinsic", "%a = load_ubo 0, {}", "%v", "%x"},
    {"intrinsic", "%a = load_global {}", "%x", "0"},
    {"intrinsic", "%a = load_ubo 0, 0 (align_mul={})", "12", "16"},
    {"intrinsic", "%a = load_ubo 0, 0 (align_offset={})", "4", "3"},
    {"intrinsic", "%a = load_ubo 0, 0 ({}=4)", "base", "align_mul"},
    {"intrinsic", "store_ssbo %v, 0, 0 (wrmask={})", "xz", "y"},
    {"intrinsic", "%a = ssbo_atomic 0, 0, 1 (atomic_op={})", "cmpxchg", "xchg"},
    {"intrinsic", "%a = reduce %x (reduction_op={})", "isub", "iadd"},
    {"intrinsic", "%a = load_{}", "vertex_id", "layer_id"},
    {"intrinsic", "{} %a = load_frag_coord", "32x3", "32x4"},
    {"intrinsic", "store_output %v, 0 (base={})", "64", "4"},
    {"intrinsic", "store_output %v, 0 (component={})", "3", "2"},
    {"intrinsic", "demote_if {}", "%x", "%c"},
    {"intrinsic", "%a = tex %v (coord), {}", "3D", "2D"},
    {"intrinsic", "%a = {} %v (coord)", "txl", "tex"},
    {"intrinsic", "%a = txb %v (coord), 1 (bias), 1 ({})", "lod", "min_lod"},
    {"intrinsic", "%a = txl %v (coord), 1 (lod), 1 ({})", "lod", "comparator"},
    {"deref", "decl_var {} int[] r\n%a = load_deref &r[1]", "shared", "ssbo"},
    {"deref", "%a = load_deref &s.{}", "a", "f"},
    {"deref", "%a = load_deref &s.{}[0]", "f", "a"},
    {"deref", "%a = deref_struct &s.{}", "2", "1"},
    {"deref", "%a = deref_var &s ({} S)", "shared", "function_temp"},
    {"deref", "%a = deref_struct &s.f (function_temp {})", "int", "float"},
    {"deref", "%a = load_deref &s.a[{}]", "%v", "%x"},
    {"deref", "%a = load_deref {}", "%x", "&in"},
    {"deref", "store_deref {}, %v", "&in", "&s.a[1]"},
    {"deref", "store_deref &s.f, {}", "%v", "%x"},
    {"deref", "copy_deref &s.a[0], {}", "&s.f", "&in"},
    {"deref", "%a = tex %v (coord), {} (texture_deref)", "&in", "&t"},
};

TEST(Validator, EachRuleBreaksAndItsNearMissHolds) {
  for (const Case& test : kCases) {
    const auto findings_with = [&test](std::string_view filling) {
      std::string text(test.text);
      text.replace(text.find("{}"), 2, filling);
      return parse_and_validate(std::string(kPrologue) + text).findings;
    };
    EXPECT_EQ(broken_rules(findings_with(test.breaks)), fmt::format("nir.{}", test.rule))
        << test.text;
    EXPECT_EQ(broken_rules(findings_with(test.keeps)), "") << test.text;
  }
}

TEST(Validator, ChecksCalls) {
  const auto rules_with = [](std::string_view in_f, std::string_view in_main) {
    return broken_rules(
        parse_and_validate(
            fmt::format("decl_function f (32)\nimpl f {{ {} }}\nimpl main {{ {} }}", in_f, in_main))
            .findings);
  };
  EXPECT_EQ(rules_with("%p = load_param", "call f 1"), "");
  EXPECT_EQ(rules_with("%p = load_param (param_idx=1)", "call f 1"), "nir.intrinsic");
  EXPECT_EQ(rules_with("", "call f true"), "nir.intrinsic");
  EXPECT_EQ(rules_with("call main", "call f 1"), "nir.cfg");
}

TEST(Validator, FindingsQuoteTheirLine) {
  const Findings findings =
      parse_and_validate("%a = mov 1:16\r\n  %sum = iadd %a, 1:32\r\n").findings;
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].line, 2U);
  EXPECT_EQ(findings[0].describe(),
            "[nir.alu-type] the bit size of source 1 is wrong (expected 16, found 32)\n"
            "    %sum = iadd %a, 1:32");
}

constexpr std::string_view kDiamond = R"(
  %x = load_subgroup_id
  %c = ieq %x, %x
  if %c { %y = ineg %x }
)";

Instr& first_instr(Function& function) { return *function.start_block()->instrs.first(); }
Block& then_block(Function& function) { return *next_block(function.start_block()); }

// Parsing would rebuild this state, so these damage the IR itself.
TEST(Validator, FindsDamagedState) {
  const std::pair<std::string_view, void (*)(Function&)> cases[] = {
      {"", [](Function&) {}},
      {"nir.use-list", [](Function& f) { first_instr(f).first_use = nullptr; }},
      {"nir.use-list", [](Function& f) { then_block(f).instrs.clear(); }},
      {"", [](Function& f) { then_block(f).instrs.first()->remove(); }},
      {"nir.ssa-dominance", [](Function& f) { first_instr(f).remove(); }},
      {"nir.ssa-dominance", [](Function& f) { first_instr(f).next->index = first_instr(f).index; }},
      {"nir.cfg", [](Function& f) { then_block(f).predecessors.clear(); }},
      {"nir.cfg", [](Function& f) { f.start_block()->successors[1] = nullptr; }},
      {"nir.cfg", [](Function& f) { then_block(f).in_else = true; }},
      {"nir.metadata", [](Function& f) { f.body.last_block()->imm_dom = &then_block(f); }},
      {"",
       [](Function& f) {
         f.body.last_block()->imm_dom = &then_block(f);
         f.invalidate(Metadata::dominance);
       }},
  };
  for (const auto& [rule, damage] : cases) {
    const std::unique_ptr<Shader> shader = parse_shader(kDiamond);
    shader->entry->require(Metadata::dominance);
    damage(*shader->entry);
    EXPECT_EQ(broken_rules(validate(*shader)), rule);
  }
}

// Runs a pass that removes `%y` or `%x`, and exits with the findings on stderr.
void run_removal(bool removes_used_value, bool reports_progress) {
  setenv("CAPROCK_DEBUG", "validate_metadata", 1);
  const std::unique_ptr<Shader> shader = parse_shader(kDiamond);
  CompileContext context;
  try {
    PassRunner(*shader, context).run("removal", [&](Shader& changed) {
      Function& main = *changed.entry;
      (removes_used_value ? first_instr(main) : *then_block(main).instrs.first()).remove();
      return reports_progress;
    });
  } catch (const Error& error) {
    fmt::print(stderr, "{}", error.message);
    std::exit(1);
  }
  std::exit(0);
}

TEST(PassRunner, NamesThePassThatBrokeARule) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // A new process reads the variable anew.
  using testing::ExitedWithCode;
  EXPECT_EXIT(run_removal(false, true), ExitedWithCode(0), "");
  EXPECT_EXIT(run_removal(true, true), ExitedWithCode(1), "nir.ssa-dominance.*after removal");
  EXPECT_EXIT(run_removal(false, false), ExitedWithCode(1), "nir.metadata.*after removal");
}

}  // namespace
}  // namespace caprock::nir::test
