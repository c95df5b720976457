#include <optional>
#include <vector>

#include "compiler/nir/builder.h"
#include "compiler/nir/control_flow.h"
#include "compiler/nir/opt/effects.h"
#include "compiler/nir/opt/opt.h"

namespace caprock::nir {
namespace {

// Even under SelectionControl::flatten, so that deep nesting stays linear.
constexpr unsigned kMaxFlattenedInstrs = 512;

// The conditional form of a terminate or demote.
std::optional<IntrinsicOp> conditional_kill(const Instr& instr) {
  using enum IntrinsicOp;
  const auto* intrinsic = instr.as<Intrinsic>();
  if (!intrinsic) return std::nullopt;
  if (intrinsic->op == terminate || intrinsic->op == terminate_if) return terminate_if;
  if (intrinsic->op == demote || intrinsic->op == demote_if) return demote_if;
  return std::nullopt;
}

bool is_worth_flattening(const If& branch, unsigned limit) {
  if (branch.control == SelectionControl::flatten) limit = kMaxFlattenedInstrs;
  if (branch.control == SelectionControl::dont_flatten) limit = 0;
  unsigned cost = 0;
  unsigned count = 0;
  for (const CfList* list : {&branch.then_list, &branch.else_list}) {
    if (!list->is_single_block()) return false;
    for (const Instr& instr : list->first_block()->instrs) {
      const bool is_kill = conditional_kill(instr).has_value();
      if (!is_kill && !can_speculate(instr)) return false;
      cost += is_kill ? 0 : issue_cost(instr);
      if (cost > limit || ++count > kMaxFlattenedInstrs) return false;
    }
  }
  return true;
}

void hoist_branch(If& branch, Block& block) {
  Builder b(Cursor::before_node(branch));
  for (Instr& instr : block.instrs) {
    const std::optional<IntrinsicOp> kill = conditional_kill(instr);
    if (!kill) {
      move_instr(b.cursor, &instr);
      continue;
    }
    b.line = instr.line;
    Def* condition = block.in_else ? b.inot(branch.condition.def) : branch.condition.def;
    b.intrinsic(*kill, {instr.num_srcs ? b.iand(condition, instr.src[0].def) : condition});
    instr.remove();
  }
}

void flatten(If& branch) {
  Block& then_block = *branch.then_list.first_block();
  Block& else_block = *branch.else_list.first_block();
  hoist_branch(branch, then_block);
  hoist_branch(branch, else_block);
  Builder b(Cursor::before_node(branch));
  for (Phi& phi : branch.block_after()->phis()) {
    b.line = phi.line;
    phi.replace_with(b.bcsel(branch.condition.def, phi.src_from(&then_block)->def,
                             phi.src_from(&else_block)->def));
  }
  remove_node(branch);
}

}  // namespace

bool flatten_ifs(Function& function, const OptSettings& settings) {
  std::vector<If*> inner_first;
  for (Block& block : function.blocks())
    if (If* branch = block.prev ? block.prev->as<If>() : nullptr) inner_first.push_back(branch);

  bool progress = false;
  for (If* branch : inner_first) {
    if (!is_worth_flattening(*branch, settings.options.max_flatten_cost)) continue;
    flatten(*branch);
    progress = true;
  }
  return progress;
}

}  // namespace caprock::nir
