#include "compiler/nir/analysis/loop_analysis.h"

#include <string>

#include <gtest/gtest.h>

#include "compiler/nir/analysis/tests/counted_loop.h"
#include "compiler/nir/tests/fixture.h"

namespace caprock::nir::test {
namespace {

void expect_exact(Op compare, Op op, const LoopConstants& constants, uint64_t trips) {
  CountedLoop loop({compare, op});
  expect_valid(loop.shader());
  const LoopInfo info = loop.analyze(constants);
  EXPECT_EQ(info.max_trip_count, trips);
  EXPECT_TRUE(info.exact_trip_count_known);
  EXPECT_FALSE(info.guessed_trip_count || info.infinite);
  EXPECT_EQ(info.limiting_terminator(), info.terminators.data());
  EXPECT_EQ(info.induction_vars.size(), 1U);
}

void expect_endless(Op compare, Op op, const LoopConstants& constants) {
  CountedLoop loop({compare, op});
  expect_valid(loop.shader());
  const LoopInfo info = loop.analyze(constants);
  EXPECT_TRUE(info.infinite);
  EXPECT_FALSE(info.exact_trip_count_known || info.guessed_trip_count || info.max_trip_count);
  EXPECT_EQ(info.limiting_terminator(), nullptr);
}

// The constants are start, limit and step.
TEST(LoopAnalysis, FloatStepsOverItsLimit) {
  expect_endless(Op::feq, Op::fadd, {0, 0x3e4ccccd, 0x3f666666});
}
TEST(LoopAnalysis, FloatStepsPastItsLimit) {
  expect_endless(Op::feq, Op::fadd, {0, 0x3f666666, 0x3e4ccccd});
}
TEST(LoopAnalysis, UnequalAtOnce) { expect_exact(Op::ine, Op::iadd, {1, 0, 1}, 0); }
TEST(LoopAnalysis, NotBelowAfterOneTrip) { expect_exact(Op::uge, Op::iadd, {0, 1, 1}, 1); }
TEST(LoopAnalysis, UnequalAfterOneTrip) { expect_exact(Op::ine, Op::iadd, {0, 0, 1}, 1); }
TEST(LoopAnalysis, EqualAfterOneTrip) { expect_exact(Op::ieq, Op::iadd, {0, 1, 1}, 1); }
TEST(LoopAnalysis, FloatUnequalAfterOneTrip) {
  expect_exact(Op::fneu, Op::fadd, {0, 0, 0x3f800000}, 1);
}
TEST(LoopAnalysis, FloatStepThatOnlyAddsUp) {
  expect_exact(Op::fneu, Op::fadd, {0xe7000000, 0xe7000000, 0x5b000000}, 1);
}

TEST(LoopAnalysis, WrappingAndLongLoops) {
  expect_exact(Op::ieq, Op::iadd, {7, 1705032711, 3000000000}, 2);
  expect_exact(Op::ieq, Op::iadd, {0, 1, 3}, 2863311531);
  expect_endless(Op::ieq, Op::iadd, {0, 1, 2});
  // From 0 by 1: 2^24 is reached, and absorbs the step.
  expect_exact(Op::fge, Op::fadd, {0, 0x4b800000, 0x3f800000}, 1 << 24);
  expect_endless(Op::fge, Op::fadd, {0, 0x4b800001, 0x3f800000});
}

std::string summary(const LoopInfo& info) {
  if (info.infinite) return "endless";
  if (info.exact_trip_count_known) return fmt::format("exactly {}", *info.max_trip_count);
  if (info.max_trip_count) return fmt::format("at most {}", *info.max_trip_count);
  if (info.guessed_trip_count) return fmt::format("guessed {}", *info.guessed_trip_count);
  return std::string(describe(info.reason));
}

// `before` defines %start. `body` has %i and %next, which is %i + 1, and breaks if %exit.
struct Case {
  std::string_view expected;
  std::string_view before;
  std::string_view body;
};

LoopInfo analyze_case(const Case& test, std::unique_ptr<Shader>& shader) {
  shader =
      parse_shader(fmt::format(R"(
    workgroup_size: 4
    decl_var float[6] table
    %n = load_push_constant 0
    %flag = ine %n, 9
    %lane = load_local_invocation_index
    {}
    loop {{
      %i = phi %start, %next
      {}
      if %exit {{ break }}
      %next = iadd %i, 1
    }})",
                               test.before.empty() ? "%start = mov 0" : test.before, test.body));
  return analyze_loops(*shader->entry)[0];
}

constexpr Case kCases[] = {
    // Bounded limits.
    {"the limit is not a constant", "", "%exit = ige %i, %n"},
    {"the limit is not a constant", "", "%exit = ieq %i, %n"},
    {"the limit is not a constant", "", "%m = imax %n, 4\n%exit = ige %i, %m"},
    {"at most 8", "", "%m = imin %n, 8\n%exit = ige %i, %m"},
    {"at most 9", "", "%m = umin %n, 8\n%exit = ult %m, %i"},
    {"at most 6", "%start = mov -10",
     "%m = umax %n, -4\n%k = umin %m, -4\n%x = imin %k, %n\n%exit = ige %i, %x"},
    {"at most 7", "", "%m = iand %n, 7\n%exit = ieq %i, %m"},
    {"at most 4", "", "%m = irem %n, 5\n%exit = ige %i, %m"},
    {"at most 5", "", "%m = umod %n, 5\n%k = iadd %m, 1\n%exit = uge %i, %k"},
    {"at most 5", "", "%m = bcsel %flag, 2, 5\n%exit = ieq %i, %m"},
    {"at most 6", "%start = mov 0\nif %flag { }\n%m = phi 6, 3", "%exit = ige %i, %m"},
    {"at most 3", "", "%v = load_ssbo 0, 0\n%m = iand %v, 3\n%exit = ige %i, %m"},
    {"the limit may change inside the loop", "",
     "%v = load_ssbo 0, 0\n%m = iand %v, 3\n%exit = ieq %i, %m"},
    // Unknown starts.
    {"at most 10", "%start = mov %lane", "%exit = uge %i, 10"},
    {"at most 10", "%start = mov %n", "%exit = uge %i, 10"},
    {"the counter's start is not a constant", "%start = mov %n", "%exit = ige %i, 10"},
    {"exactly 3", "%start = mov %n", "%m = iadd %n, 3\n%exit = ieq %i, %m"},
    {"at most 3", "%start = mov %n", "%m = iadd %n, 3\n%exit = ige %i, %m"},
    {"exactly 3", "%start = mov %lane", "%m = iadd %lane, 3\n%exit = ige %i, %m"},
    {"exactly 8", "%start = mov 0", "%j = phi %lane, %k\n%k = iadd %j, 4\n%exit = uge %j, 32"},
    {"at most 16", "", "%j = phi %n, %k\n%k = ushr %j, 2\n%exit = ieq %j, 0"},
    // Other counters.
    {"exactly 50000", "", "%j = phi 100000, %k\n%k = isub %j, 1\n%exit = ige %i, %j"},
    {"exactly 5001", "", "%f = i2f32 %i\n%exit = flt 5000.5, %f"},
    {"exactly 3000", "", "64 %w = u2u64 %i\n%exit = uge %w, 3000"},
    {"exactly 10", "", "%s = imul %i, %i\n%exit = ige %s, 100"},
    {"exactly 10", "", "%a = phi 1, %b\n%b = phi 1, %c\n%c = iadd %a, %b\n%exit = ilt 55, %a"},
    {"at most 6", "", "%j = phi 1, %k\n%k = ishl %j, 1\n%m = umin %n, 64\n%exit = uge %j, %m"},
    {"at most 8", "", "%x = phi 0.0, %y\n%y = fadd %x, 0.5\n%m = fmin %n, 4\n%exit = fge %x, %m"},
    {"the counter's step is not a constant", "",
     "%j = phi 0, %k\n%k = iadd %j, %n\n%exit = ige %j, 4"},
    {"the counter has no closed form, and the loop does not end within 1024 trips", "",
     "%j = phi 1, %k\n%k = imul %j, 3\n%exit = ieq %j, 2"},
    // Several conditions and exits.
    {"the exit depends on data, not on a counter", "", "%v = load_ssbo 0, 0\n%exit = ieq %v, 0"},
    {"exactly 3000", "", "%a = ige %i, 3000\n%b = ieq %i, 7000\n%exit = ior %a, %b"},
    {"exactly 7000", "", "%a = ige %i, 3000\n%b = ieq %i, 7000\n%exit = iand %a, %b"},
    {"endless", "",
     "%a = ult %i, 3000\n%b = ult 7000, %i\n%z = ine %i, %i\n%c = iand %a, %b\n%exit = iand %z, "
     "%c"},
    {"at most 4", "", "%a = ilt %i, 4\n%b = iand %a, %flag\n%exit = inot %b"},
    {"at most 4", "", "%a = ilt %i, 4\nif %a { }\n%b = phi %flag, %a\n%exit = inot %b"},
    {"the exit depends on data, not on a counter", "", "%a = ige %i, 4\n%exit = iand %a, %flag"},
    {"exactly 2", "", "%a = ige %i, 5\nif %a { break }\n%exit = ieq %i, 2"},
    {"at most 5", "", "if %flag { break }\n%exit = ieq %i, 5"},
    {"at most 5", "", "if %flag { return }\n%exit = ieq %i, 5"},
    {"exactly 6", "",
     "%a = ige %i, 3\nif %a {\n%b = ieq %i, 6\nif %b { break }\n}\n%exit = ieq %i, 9"},
    // Flags that the previous iteration set.
    {"exactly 5001", "", "%exit = phi false, %a\n%a = ige %i, 5000"},
    {"at most 5", "", "%go = phi true, %b\n%a = ilt %i, 4\n%b = iand %a, %flag\n%exit = inot %go"},
    {"at most 4", "",
     "%exit = phi false, %c\n%a = ieq %i, 3\n%b = ior %a, %flag\n%c = ior %b, %exit"},
    // Guesses.
    {"guessed 6", "", "store_deref &table[%i], 1.0\n%exit = ige %i, %n"},
    {"guessed 3", "", "%j = ishl %i, 1\nstore_deref &table[%j], 1.0\n%exit = ige %i, %n"},
};

TEST(LoopAnalysis, CountsAndReasons) {
  std::unique_ptr<Shader> shader;
  for (const Case& test : kCases)
    EXPECT_EQ(summary(analyze_case(test, shader)), test.expected) << test.before << '\n'
                                                                  << test.body;
}

TEST(LoopAnalysis, ContinueMaySkipAnExit) {
  const auto with_skip = [](std::string_view skip) {
    return summary(analyze_loops(*parse_shader(fmt::format(R"(
      %n = load_push_constant 0
      loop {{
        %i = phi 0, %next, %next
        %next = iadd %i, 1
        %skip = ieq %i, {}
        if %skip {{ continue }}
        %exit = ige %i, 4
        if %exit {{ break }}
      }})",
                                                           skip))
                                      ->entry)[0]);
  };
  EXPECT_EQ(with_skip("2"), "exactly 4");
  EXPECT_EQ(with_skip("4"), "exactly 5");
  EXPECT_EQ(with_skip("%n"), "a continue or a tangled condition may skip the exit");
}

TEST(LoopAnalysis, IndexedLocalArrayForcesUnrolling) {
  std::unique_ptr<Shader> shader;
  EXPECT_TRUE(
      analyze_case({"", "", "%x = load_deref &table[%i]\n%exit = ige %i, 5"}, shader).force_unroll);
  const LoopInfo info =
      analyze_case({"", "", "%x = load_deref &table[%n]\n%exit = ige %i, 5"}, shader);
  EXPECT_FALSE(info.force_unroll);
  EXPECT_EQ(info.instr_cost, 3U);
}

}  // namespace
}  // namespace caprock::nir::test
