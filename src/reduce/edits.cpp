#include "reduce/edits.h"

#include <algorithm>
#include <unordered_set>
#include <vector>

#include "compiler/nir/control_flow.h"

namespace caprock::reduce {
namespace {

using namespace nir;

struct Site {
  Instr* instr = nullptr;
  CfNode* node = nullptr;
};

bool is_literal(const Def& def) {
  return def.kind == InstrKind::load_const || def.kind == InstrKind::undef;
}

bool can_stand_for(const Def& other, const Instr& instr) {
  return &other != &instr && other.kind != InstrKind::deref && other.bit_size == instr.bit_size &&
         other.num_components == instr.num_components;
}

Def* oldest_like(const Instr& instr) {
  for (Instr& other : instr.block->function->start_block()->instrs) {
    if (&other == &instr) break;
    if (!is_literal(other) && can_stand_for(other, instr)) return &other;
  }
  return nullptr;
}

// It looks only at blocks that must have run, and not far.
Def* previous_like(const Instr& instr) {
  constexpr unsigned kReach = 64;
  const Block* block = instr.block;
  Instr* other = instr.prev;
  for (unsigned steps = 0; steps < kReach; ++steps) {
    if (other) {
      if (!is_literal(*other) && can_stand_for(*other, instr)) return other;
      other = other->prev;
      continue;
    }
    const CfNode* node = block->prev ? block->prev : block->parent;
    if (!node) break;
    block = node->block_before();
    other = block->instrs.last();
  }
  return nullptr;
}

// For the edits that use a value which exists.
Def* substitute(const Instr& instr, Edit edit) {
  if (edit == Edit::use_oldest) return oldest_like(instr);
  if (edit == Edit::use_previous) return previous_like(instr);
  const unsigned i = static_cast<int>(edit) - static_cast<int>(Edit::use_first_operand);
  return i < instr.num_srcs && can_stand_for(*instr.src[i].def, instr) ? instr.src[i].def : nullptr;
}

bool applies_to(const Instr& instr, Edit edit) {
  if (is_literal(instr) || instr.kind == InstrKind::jump) return false;
  if (edit == Edit::remove_instruction) return instr.is_unused();
  if (edit < Edit::use_first_operand || instr.is_unused() || instr.kind == InstrKind::deref)
    return false;
  return edit == Edit::use_zero || edit == Edit::use_one || substitute(instr, edit);
}

bool applies_to(const CfNode& node, Edit edit) {
  return node.cf_kind == CfKind::if_ ? edit == Edit::keep_then || edit == Edit::keep_else
                                     : edit == Edit::remove_loop || edit == Edit::unwrap_loop;
}

std::vector<Site> find_sites(const Shader& shader, Edit edit) {
  std::vector<Site> sites;
  for (const Function* function : shader.functions) {
    for (Block& block : function->blocks()) {
      for (Instr& instr : block.instrs)
        if (applies_to(instr, edit)) sites.push_back({.instr = &instr});
      if (block.next && applies_to(*block.next, edit)) sites.push_back({.node = block.next});
    }
  }
  return sites;
}

void replace_with_constant(Instr& instr, uint64_t value) {
  Function& function = *instr.block->function;
  LoadConst* constant = function.make_const(instr.num_components, instr.bit_size);
  std::fill_n(constant->value, instr.num_components, value);
  insert_instr(Cursor::start_of(*function.start_block()), constant);
  instr.replace_with(constant);
}

// The bits of a tiny integer would be a denormal, whose fate is not defined.
uint64_t one_for(const Instr& instr) {
  const Alu* alu = instr.as<Alu>();
  if (!alu || alu->info().output_type.base != BaseType::float_) return 1;
  return instr.bit_size == 16 ? 0x3c00 : instr.bit_size == 32 ? 0x3f800000 : 0x3ff0000000000000;
}

// Each takes what comes from `pred`, or else zero.
void remove_phis(Block& block, const Block* pred) {
  for (Phi& phi : block.phis()) {
    if (const Src* src = phi.src_from(pred))
      phi.replace_with(src->def);
    else
      replace_with_constant(phi, 0);
  }
}

void replace_with_list(CfNode& node, CfList& inner) {
  const bool ends_in_jump = inner.last_block()->jump();
  Block& before = *node.block_before();
  const CfList kept = extract_list(inner);
  if (ends_in_jump) delete_rest_of_list(Cursor::end_of(before));
  insert_list(Cursor::end_of(before), kept);
  if (!ends_in_jump) remove_node(node);
}

void keep_branch(If& branch, CfList& kept) {
  remove_phis(*branch.block_after(), kept.last_block());
  replace_with_list(branch, kept);
}

bool is_inside(const CfNode& node, const Loop& loop) {
  const Loop* around = node.enclosing_loop();
  while (around && around != &loop) around = around->enclosing_loop();
  return around != nullptr;
}

// What follows the loop sees the values that the first trip left for the second.
void advance_outside_uses(const Loop& loop) {
  for (Phi& phi : loop.header()->phis()) {
    const Src* next = phi.src_from(loop.body.last_block());
    if (!next || next->def == &phi) continue;
    for (Src& use : phi.uses())
      if (!is_inside(use.is_if() ? *use.use_block() : *use.parent_instr()->block, loop))
        use.set(next->def);
  }
}

void unwrap(Loop& loop) {
  advance_outside_uses(loop);
  remove_phis(*loop.header(), loop.block_before());
  std::vector<Block*> exits;
  for (Block& block : blocks_in(loop.body))
    if (block.jump() && block.jump()->jump <= JumpKind::continue_ &&
        block.enclosing_loop() == &loop)
      exits.push_back(&block);
  remove_phis(*loop.block_after(), exits.empty() ? nullptr : exits.back());
  for (Block* block : exits) block->jump()->remove();
  replace_with_list(loop, loop.body);
}

void edit_node(CfNode& node, Edit edit) {
  if (If* branch = node.as<If>())
    return keep_branch(*branch, edit == Edit::keep_then ? branch->then_list : branch->else_list);
  Loop& loop = *node.as<Loop>();
  if (edit == Edit::unwrap_loop) return unwrap(loop);
  // What the loop would have changed keeps its first value.
  remove_phis(*loop.header(), loop.block_before());
  remove_phis(*loop.block_after(), nullptr);
  remove_node(loop);
}

void edit_instruction(Instr& instr, Edit edit) {
  if (edit == Edit::remove_instruction) return instr.remove();
  if (edit == Edit::use_zero) return replace_with_constant(instr, 0);
  if (edit == Edit::use_one) return replace_with_constant(instr, one_for(instr));
  if (Def* value = substitute(instr, edit)) instr.replace_with(value);
}

bool has_effect(const Instr& instr) {
  if (const auto* intrinsic = instr.as<Intrinsic>()) return !intrinsic->info().can_eliminate;
  return instr.kind == InstrKind::jump || instr.kind == InstrKind::call;
}

// The one value, other than itself, that a phi merges.
Def* sole_source(const Phi& phi) {
  Def* sole = nullptr;
  for (const Src& src : phi.srcs()) {
    if (src.def == &phi || src.def == sole) continue;
    if (sole) return nullptr;
    sole = src.def;
  }
  return sole;
}

bool sweep_once(Function& function) {
  bool progress = false;
  for (Block& block : function.blocks_reversed()) {
    for (Instr& instr : block.instrs.reversed()) {
      Def* same = instr.kind == InstrKind::phi ? sole_source(*instr.as<Phi>()) : nullptr;
      if (same) instr.replace_uses(same);
      if (!instr.is_unused() || has_effect(instr)) continue;
      instr.remove();
      progress = true;
    }
  }
  return progress;
}

template <class Visit>
void for_each_instruction(const Shader& shader, Visit visit) {
  for (const Function* function : shader.functions)
    for (Block& block : function->blocks())
      for (Instr& instr : block.instrs) visit(instr);
}

}  // namespace

size_t count_sites(const Shader& shader, Edit edit) { return find_sites(shader, edit).size(); }

void apply_edit(Shader& shader, Edit edit, size_t first_site, size_t sites) {
  std::unordered_set<const Instr*> old_undefs;
  for_each_instruction(shader, [&](const Instr& instr) {
    if (instr.kind == InstrKind::undef) old_undefs.insert(&instr);
  });
  // Backwards, since an edit may delete what it holds and what follows it.
  const std::vector<Site> all = find_sites(shader, edit);
  for (size_t i = std::min(all.size(), first_site + sites); i-- > first_site;) {
    if (all[i].node)
      edit_node(*all[i].node, edit);
    else
      edit_instruction(*all[i].instr, edit);
  }
  for_each_instruction(shader, [&](Instr& instr) {
    if (instr.kind == InstrKind::undef && !old_undefs.contains(&instr))
      replace_with_constant(instr, 0);
  });
  for (Function* function : shader.functions) {
    function->invalidate(Metadata::all);
    function->require(Metadata::cfg);
  }
}

void sweep(Shader& shader) {
  for (Function* function : shader.functions)
    while (sweep_once(*function)) continue;
  std::unordered_set<const Function*> called{shader.entry};
  for_each_instruction(shader, [&](const Instr& instr) {
    if (const auto* call = instr.as<Call>()) called.insert(call->callee);
  });
  std::erase_if(shader.functions,
                [&](const Function* function) { return !called.contains(function); });
}

void remove_unused_variables(Shader& shader) {
  std::unordered_set<const Variable*> used;
  for_each_instruction(shader, [&](const Instr& instr) {
    if (const auto* deref = instr.as<Deref>()) used.insert(deref->var);
  });
  // Lowered code names a variable by its slot.
  const auto is_unused = [&](const Variable* variable) {
    return !used.contains(variable) && variable->driver_location == Variable::kNoSlot &&
           variable->sampler_location == Variable::kNoSlot;
  };
  std::erase_if(shader.variables, is_unused);
  for (Function* function : shader.functions) {
    ArenaVector<Variable*> kept;
    for (Variable* local : function->locals)
      if (!is_unused(local)) kept.push_back(shader.arena, local);
    function->locals = kept;
  }
}

size_t count_instructions(const Shader& shader) {
  size_t count = 0;
  for (const Function* function : shader.functions) {
    for (const Block& block : function->blocks()) {
      for (const Instr& instr : block.instrs) count += !is_literal(instr);
      count += block.next != nullptr;
    }
  }
  return count;
}

}  // namespace caprock::reduce
