#include <string>

#include <gtest/gtest.h>

#include "compiler/nir/opt/tests/passes.h"

namespace caprock::nir::test {
namespace {

// `body` computes %r from the inputs %a, %b and %c.
std::string computing(std::string_view body, std::string_view header = "") {
  return fmt::format(
      "{}\n%a = load_scratch 0\n%b = load_scratch 4\n%c = load_scratch 8\n{}\nstore_scratch %r, 0\n"
      "store_scratch %a, 4\nstore_scratch %b, 8\nstore_scratch %c, 12",
      header, body);
}

CompilerOptions having(std::initializer_list<Op> ops) {
  CompilerOptions options;
  options.alu_ops.add(ops);
  return options;
}

TEST(Simplify, ScalarizesAndDropsUnreadComponents) {
  expect_pass(named("simplify"), R"(
    32x3 %v = load_scratch 0
    %w = fmul %v, (2.0, 1.0, 4.0)
    %d = fdot2 %w.xy, %v.zz
    store_scratch %d, 0
  )",
              R"(
    32x3 %v = load_scratch 0
    %x = fmul %v.x, 2.0
    %p = fmul %x, %v.z
    %q = fmul %v.y, %v.z
    %d = fadd %p, %q
    store_scratch %d, 0
  )");
}

TEST(Simplify, RewritesInOneWalk) {
  const std::pair<const char*, const char*> cases[] = {
      {"%h = ushr %a, 4\n%r = ishl %h, 4", "%r = iand %a, 0xfffffff0"},
      {"%x = iadd %a, %b\n%y = iadd %b, %a\n%z = isub %x, %y\n%r = imul %z, %c",
       "%r = load_const (0)"},
      {"%x = iadd 3, %a\n%y = iadd %x, 4\n%r = iadd %y, -6", "%r = iadd %a, 1"},
      {"%x = iand %a, 15\n%y = idiv %x, 4\n%r = umin %y, 3", "%x = iand %a, 15\n%r = ushr %x, 2"},
      {"%x = fmax %a, 0.0\n%y = fmin %x, 1.0\n%z = fabs %y\n%r = fmax %z, -2.0", "%r = fsat %a"},
      {"%r = fdiv 41.0, 41.0", "%r = load_const (0x3f800000)"},
      {"%r = fpow %a, 2.0", "%r = fmul %a, %a"},
  };
  for (const auto& [before, after] : cases)
    expect_pass(named("simplify"), computing(before), computing(after));
}

TEST(Simplify, KeepsTestsForNan) {
  expect_no_progress(named("opt_algebraic"), computing("%n = fneu %a, %a\n%r = b2i32 %n"));
  expect_no_progress(named("opt_algebraic"),
                     computing("%s = fmul %a, %a\n%n = fge %s, 0.0\n%r = b2i32 %n"));
}

TEST(Simplify, InexactRulesLeaveExactCodeAlone) {
  const std::string sum = "%s = fadd %a, %b\n%n = fneg %a\n%r = fadd %s, %n";
  EXPECT_TRUE(named("opt_algebraic")(*parse_shader(computing(sum))));
  expect_no_progress(named("opt_algebraic", {}, true), computing(sum));
  expect_no_progress(named("opt_algebraic"), computing(sum, "signed_zero_inf_nan_preserve: 32"));
  expect_no_progress(named("opt_algebraic"),
                     computing("%s = fadd! %a, %b\n%n = fneg %a\n%r = fadd %s, %n"));
  expect_no_progress(named("opt_algebraic"), computing("%r = fmul! %a, 0.0"));
  expect_no_progress(named("opt_algebraic"),
                     computing("%r = fmul %a, 1.0", "denorm_flush_to_zero: 32"));
}

TEST(Simplify, AnEqualValueInheritsExactness) {
  expect_pass(named("opt_cse"), computing("%x = fmul %a, %b\n%y = fmul! %b, %a\n%r = fmin %x, %y"),
              computing("%x = fmul! %a, %b\n%r = fmin %x, %x"));
}

TEST(Simplify, FormsOnlyWhatTheTargetHas) {
  const std::string field = computing("%s = ushr %a, 8\n%r = iand %s, 255");
  expect_no_progress(named("opt_algebraic_late"), field);
  expect_pass(named("opt_algebraic_late", having({Op::extract_u8})), field,
              computing("%r = extract_u8 %a, 1"));
  expect_pass(named("lower_alu"), computing("%r = iabs %a"),
              computing("%n = ineg %a\n%r = imax %a, %n"));
  expect_no_progress(named("lower_alu", having({Op::iabs})), computing("%r = iabs %a"));
}

TEST(Simplify, ComputesOnceWhatBothBranchesNeed) {
  const auto shader = parse_shader(computing(R"(
    %t = ilt %a, %b
    if %t { %x = imul %a, %c } else { %y = imul %a, %c }
    %r = phi %x, %y
  )"));
  named("opt_cse")(*shader);
  EXPECT_EQ(count(*shader, "imul"), 1U);
}

TEST(Fusing, MakesOneChainOfADotProductAndItsAddend) {
  expect_pass(named("opt_fuse_ffma"),
              computing("%x = fmul %a, %a\n%y = fmul %b, %b\n%s = fadd %x, %y\n%r = fadd %s, %c"),
              computing("%x = ffma %a, %a, %c\n%r = ffma %b, %b, %x"));
}

TEST(Fusing, LeavesExactAndSharedProducts) {
  expect_no_progress(named("opt_fuse_ffma"), computing("%x = fmul! %a, %b\n%r = fadd %x, %c"));
  expect_no_progress(named("opt_fuse_ffma"), computing("%x = fmul %a, %b\n%r = fadd! %x, %c"));
  expect_no_progress(named("opt_fuse_ffma", {}, true),
                     computing("%x = fmul %a, %b\n%r = fadd %x, %c"));
  expect_no_progress(named("opt_fuse_ffma"),
                     computing("%x = fmul %a, %b\n%y = fadd %x, %c\n%r = fmin %x, %y"));
}

}  // namespace
}  // namespace caprock::nir::test
