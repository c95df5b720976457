#include "compiler/nir/analysis/divergence.h"

#include <string>

#include <gtest/gtest.h>

#include "compiler/nir/tests/fixture.h"

namespace caprock::nir::test {
namespace {

// For each store in order, 'd' if its value is divergent and 'u' if not.
std::string stored(std::string_view body) {
  const auto shader = parse_shader(fmt::format(R"(
    %lane = load_local_invocation_index
    %group = load_push_constant 0
    %some = ult %lane, 3
    %all = ult %group, 3
    {})",
                                               body));
  analyze_divergence(*shader->entry);
  std::string result;
  for (const Block& block : shader->entry->blocks())
    for (const Instr& instr : block.instrs)
      if (instr.kind == InstrKind::intrinsic && !instr.has_def())
        result += instr.src[0].def->divergent ? 'd' : 'u';
  return result;
}

std::string counting_loop(std::string_view exit, std::string_view afterwards) {
  return fmt::format(
      "loop {{\n%i = phi 0, %next\nstore_scratch %i, 0\nif {} {{ break }}\n"
      "%next = iadd %i, 1\n}}\n{}",
      exit, afterwards);
}

TEST(Divergence, FollowsOperandsUntilASubgroupOperation) {
  EXPECT_EQ(stored(R"(
    %x = iadd %lane, %group
    %y = read_first_invocation %x
    %z = load_ssbo 0, %y
    store_scratch %x, 0
    store_scratch %z, 0
  )"),
            "du");
}

TEST(Divergence, ReachesPhisAfterADivergentIf) {
  EXPECT_EQ(stored("if %some {}\n%p = phi 1, 2\nstore_scratch %p, 0"), "d");
  EXPECT_EQ(stored("if %all {}\n%p = phi 1, 2\nstore_scratch %p, 0"), "u");
}

TEST(Divergence, ReachesValuesThatLeaveADivergentLoop) {
  EXPECT_EQ(stored(counting_loop("%some", "")), "u");
  EXPECT_EQ(stored(counting_loop("%some", "store_scratch %i, 0")), "dd");
  EXPECT_EQ(stored(counting_loop("%all", "store_scratch %i, 0")), "uu");
}

TEST(Divergence, ReachesLoopPhisThroughADivergentContinue) {
  EXPECT_EQ(stored(R"(
    loop {
      %i = phi 0, 1, 2
      store_scratch %i, 0
      if %some { continue }
      if %all { break }
    }
  )"),
            "d");
}

}  // namespace
}  // namespace caprock::nir::test
