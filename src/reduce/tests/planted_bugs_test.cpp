// `check`, `reduce` and `fuzz` on a compiler with a known bug.
#include "reduce/tests/planted_bugs.h"

#include <cassert>
#include <csignal>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "check/fuzz.h"
#include "check/nir_generator.h"
#include "compiler/nir/nir.h"
#include "compiler/nir/text/parse.h"
#include "compiler/program/pass_runner.h"
#include "reduce/edits.h"
#include "reduce/reduce.h"
#include "targets/registry.h"

namespace caprock::reduce::test {
namespace {

using check::Verdict;
using testing::HasSubstr;

const Target* target_of(const PlantedBug& bug) {
  return bug.target == "nir" ? nullptr : &find_target(bug.target);
}

// The first generated one of that size, or a little more, that the compile gets wrong.
std::unique_ptr<nir::Shader> failing_shader(size_t instructions, const Target* target,
                                            const CompileContext& context) {
  for (uint64_t seed = 1; seed < 1000; ++seed) {
    auto shader = check::generate_nir({.seed = seed});
    if (count_instructions(*shader) - instructions > 100) continue;
    bool differs = false;
    const auto check = [&] {
      differs = check::check_compile(*shader, target, context, {}).verdict == Verdict::different;
    };
    if (check::failure_of("a test", check) || differs) return shader;
  }
  fail_finding("no shader shows the bug");
}

TEST(Bisection, NamesThePassAndShowsItsIr) {
  for (const PlantedBug& bug : planted_bugs()) {
    SCOPED_TRACE(bug.pass);
    const Target* target = target_of(bug);
    CompileContext context = with_bug_in(bug.pass);
    const auto shader = failing_shader(200, target, context);
    const check::WrongPass wrong = check::check_compile(*shader, target, context, {}).wrong_pass;
    ASSERT_EQ(wrong.name, bug.pass);
    EXPECT_THAT(wrong.ir_before, testing::StartsWith(fmt::format("// caprock {} ", wrong.ir_kind)));
    EXPECT_NE(wrong.ir_before, wrong.ir_after);
    if (target && kValidatorsBuilt) {
      EXPECT_TRUE(target->validate_ir(wrong.ir_before).empty());
    }

    context.key.required_subgroup_size = wrong.fixed_simd_width;
    context.options.pass_limit.last_pass = wrong.number - 1;
    EXPECT_EQ(check::check_compile(*shader, target, context, {}).verdict, Verdict::same);
    context.options.pass_limit.shaders = ShaderRange{2, 3};
    EXPECT_EQ(check::check_compile(*shader, target, context, {}).verdict, Verdict::different);
  }
}

TEST(Bisection, BlamesNoOptionalPassForARequiredOne) {
  const auto shader = check::generate_nir({.seed = 3, .statements = 8});
  for (const PlantedBug& bug : planted_bugs()) {
    const Target* target = target_of(bug);
    if (!target) continue;
    std::string selection;
    CompileContext watching;
    watching.after_pass = [&](const PassEvent& event) {
      if (selection.empty() && !event.name.starts_with("nir_")) selection = event.name;
    };
    check::check_compile(*shader, target, watching, {});
    const check::WrongPass wrong =
        check::check_compile(*shader, target, with_bug_in(selection), {}).wrong_pass;
    EXPECT_EQ(wrong.name, "the back end");
    EXPECT_THAT(wrong.suspects, testing::Contains(selection));
  }
}

bool has_op(const PassEvent& event, std::string_view pass, std::string_view op) {
  return event.name == pass && event.runner.ir_text().find(op) != std::string::npos;
}

TEST(Fuzz, SurvivesACrashAndKeepsItsShader) {
  CompileContext context;
  context.after_pass = [](const PassEvent& event) {
    if (has_op(event, "nir_opt_dce", "imul")) raise(SIGSEGV);
  };
  const check::FuzzResult result =
      check::FuzzCase(1, check::FuzzLanguage::glsl, context).check(*targets()[0]);
  EXPECT_EQ(result.end, check::FuzzResult::End::failed);
  EXPECT_THAT(result.failure.message, HasSubstr("internal error"));
  EXPECT_THAT(result.file, HasSubstr(result.file_name + "\n#version 450"));
}

// Reducing reads and validates NIR text.
#ifndef NDEBUG

TEST(Fuzz, SavesAShaderThatShowsTheBug) {
  const CompileContext context = with_bug_in("nir_lower_vars_to_ssa");
  const Target& target = *targets()[0];
  const check::FuzzResult result =
      check::FuzzCase(2, check::FuzzLanguage::nir, context).check(target);
  ASSERT_EQ(result.end, check::FuzzResult::End::failed);
  EXPECT_THAT(result.failure.message, HasSubstr("first wrong after nir_lower_vars_to_ssa"));
  EXPECT_THAT(result.file, HasSubstr(fmt::format("\n// caprock check -t {} ", target.name())));
  EXPECT_EQ(check::check_compile(*nir::parse_shader(result.file), &target, context, {}).verdict,
            Verdict::different);
}

void expect_fully_defined(const nir::Shader& shader) {
  const check::Interface interface(shader);
  check::Random random(99);
  for (unsigned round = 0; round < 8; ++round) {
    check::Inputs inputs = check::generate_inputs(interface, round, random);
    inputs.dispatch = {};
    const check::Observation seen =
        check::observe(nir::Interpreter(shader), inputs, false, 100'000);
    EXPECT_FALSE(seen.fault || seen.may_fault) << seen.doubt;
    EXPECT_EQ(seen.known_results, seen.results.size());
  }
}

Reduction reduce_large_shader(const Problem& problem) {
  return reduce_shader(*failing_shader(500, problem.target, problem.context), problem);
}

TEST(Reduce, ShrinksAWrongResultWithoutUndefinedBehaviour) {
  for (const PlantedBug& bug : planted_bugs()) {
    SCOPED_TRACE(bug.pass);
    const Reduction reduction = reduce_large_shader({target_of(bug), with_bug_in(bug.pass)});
    RecordProperty(std::string(bug.target),
                   fmt::format("{} to {}", reduction.instructions_before, reduction.instructions));
    EXPECT_LT(reduction.instructions, 25U) << reduction.text;
    EXPECT_THAT(reduction.problem, HasSubstr(fmt::format("first wrong after {}:", bug.pass)));
    const auto reduced = nir::parse_shader(reduction.text);
    EXPECT_EQ(check::check_compile(*reduced, target_of(bug), {}, {}).verdict, Verdict::same);
    expect_fully_defined(*reduced);
  }
}

TEST(Reduce, ShrinksAFailedAssertion) {
  Problem problem;
  problem.context.after_pass = [](const PassEvent& event) {
    assert(!has_op(event, "nir_lower_resources", "loop"));
  };
  const Reduction reduction = reduce_large_shader(problem);
  EXPECT_THAT(reduction.problem, HasSubstr("assertion '!has_op("));
  EXPECT_THAT(reduction.text, HasSubstr("loop"));
  EXPECT_LT(reduction.instructions, 25U) << reduction.text;
}

TEST(Reduce, ShrinksAFinding) {
  Problem problem;
  problem.context.after_nir_pass = [](std::string_view, nir::Shader& shader) {
    for (nir::Block& block : shader.entry->blocks())
      for (nir::Instr& instr : block.instrs)
        if (auto* alu = instr.as<nir::Alu>(); alu && alu->op == nir::Op::ixor)
          alu->op = nir::Op::ult;
  };
  const Reduction reduction = reduce_large_shader(problem);
  EXPECT_THAT(reduction.problem, HasSubstr("nir."));
  EXPECT_LT(reduction.instructions, 10U) << reduction.text;
}

#endif

}  // namespace
}  // namespace caprock::reduce::test
