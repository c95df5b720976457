#include "compiler/nir/control_flow.h"

#include <gtest/gtest.h>

#include "compiler/nir/builder.h"
#include "compiler/nir/clone.h"
#include "compiler/nir/tests/fixture.h"

namespace caprock::nir {
namespace {

// i = 0; loop { if (i == 4) break; i = i + 1; }
class ControlFlow : public testing::Test {
 protected:
  ControlFlow() {
    Def* zero = b.imm_int(0);
    loop = b.push_loop();
    counter = b.phi(*loop->header(), 1, 32);
    counter->add_src(shader.arena, loop->block_before(), zero);
    b.break_if(b.ieq_imm(counter, 4));
    step = b.iadd_imm(counter, 1);
    counter->add_src(shader.arena, b.cursor.block(), step);
    b.pop_loop();
  }

  void expect_valid() {
    function.require(Metadata::dominance);
    test::expect_valid(shader);
  }

  Shader shader{Stage::compute};
  Function& function = *shader.add_function("main");
  Builder b{function};
  Loop* loop;
  Phi* counter;
  Def* step;
};

TEST_F(ControlFlow, PhisFollowTheEdgeWhenTheirPredecessorIsSplit) {
  Builder inside(step->parent());
  const If* branch = inside.push_if(inside.imm_bool(true));
  EXPECT_EQ(counter->src_from(branch->block_after())->def, step);
  expect_valid();
}

TEST_F(ControlFlow, ExtractingAndInsertingChangesNothing) {
  const std::string before = test::canonical_text(shader);
  const CfList body = extract_list(loop->body);
  insert_list(Cursor::end_of(*loop->header()), body);
  expect_valid();
  EXPECT_EQ(test::canonical_text(shader), before);
}

TEST_F(ControlFlow, UsesOfARemovedLoopBecomeUndefined) {
  const Def* after = b.ineg(counter);
  remove_node(*loop);
  EXPECT_TRUE(function.body.is_single_block());
  EXPECT_EQ(after->parent().src[0].def->kind, InstrKind::undef);
  expect_valid();
}

TEST_F(ControlFlow, OnlyTheBreakDominatesWhatFollowsTheLoop) {
  function.require(Metadata::dominance);
  const Block* exit = loop->header()->next->as<If>()->then_list.first_block();
  EXPECT_EQ(loop->block_after()->imm_dom, exit);
  EXPECT_TRUE(loop->header()->dominates(*loop->block_after()));
  EXPECT_FALSE(step->parent().block->dominates(*loop->block_after()));
}

TEST_F(ControlFlow, ACloneIsEqualAndIndependent) {
  const auto copy = clone_shader(shader);
  const std::string before = test::canonical_text(shader);
  remove_node(*loop);
  test::expect_valid(*copy);
  EXPECT_EQ(test::canonical_text(*copy), before);
}

}  // namespace
}  // namespace caprock::nir
