#include "compiler/nir/opt/dead_cf.h"

#include <vector>

#include "compiler/nir/builder.h"
#include "compiler/nir/control_flow.h"

namespace caprock::nir {
namespace {

Def* undef_like(const Def& value, Function& function) {
  return Builder(Cursor::start_of(*function.start_block()))
      .undef(value.num_components, value.bit_size);
}

void undefine_phis(Block& block) {
  for (Phi& phi : block.phis()) phi.replace_with(undef_like(phi, *block.function));
}

void empty_rest_of_list(Block& block) {
  undefine_phis(block);
  delete_list(extract_list(Cursor::start_of(block), Cursor::end_of(*list_of(block).last_block())));
  // A jump may have gone, which leaves a new edge.
  for (Phi& phi : tree_successors(block)[0]->phis())
    if (!phi.src_from(&block))
      phi.add_src(block.function->arena(), &block, undef_like(phi, *block.function));
}

}  // namespace

void replace_with_branch(If& branch, bool take_then) {
  CfList& taken = take_then ? branch.then_list : branch.else_list;
  Block& before = *branch.block_before();
  Block& after = *branch.block_after();
  for (Phi& phi : taken.first_block()->phis()) phi.replace_with(phi.src[0].def);
  if (taken.last_block()->jump()) {
    undefine_phis(after);
    delete_rest_of_list(Cursor::start_of(after));
  }
  for (Phi& phi : after.phis()) phi.replace_with(phi.src_from(taken.last_block())->def);

  const CfList contents = extract_list(taken);
  Instr* following = after.instrs.first();
  remove_node(branch);
  insert_list(following ? Cursor::before(*following) : Cursor::end_of(before), contents);
}

bool remove_unreachable_code(Function& function) {
  function.require(Metadata::dominance);
  std::vector<Block*> first_unreachable;
  for (Block& block : function.blocks()) {
    if (block.is_reachable() || !block.prev || !block.prev->block_before()->is_reachable())
      continue;
    if (block.next || !block.instrs.empty()) first_unreachable.push_back(&block);
  }
  for (Block* block : first_unreachable) empty_rest_of_list(*block);
  return !first_unreachable.empty();
}

}  // namespace caprock::nir
