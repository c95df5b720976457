#include "compiler/nir/lower/forward_jumps.h"

#include <unordered_set>
#include <vector>

#include "compiler/nir/builder.h"
#include "compiler/nir/control_flow.h"

namespace caprock::nir {
namespace {

// Each early exit nests what follows it one level deeper. After this many, the nest is closed and
// a new one starts beside it.
constexpr unsigned kMaxNestedExits = 24;

bool always_jumps(const CfList& list) {
  const Block& last = *list.last_block();
  if (last.jump()) return true;
  const If* branch = last.prev && last.instrs.empty() ? last.prev->as<If>() : nullptr;
  return branch && always_jumps(branch->then_list) && always_jumps(branch->else_list);
}

class JumpLowering {
 public:
  JumpLowering(Block& first, std::span<Jump* const> jumps) : first_(first) {
    for (Jump* jump : jumps) {
      pending_.insert(jump);
      CfNode* node = jump->block->parent;
      while (node != first.parent && pending_.insert(node).second) node = node->parent;
    }
  }

  void run() {
    lower_list(list_of(first_), &first_, true);
    if (!flag_) return;
    Builder b(Cursor::before_node(*earliest_));
    b.store_var(flag_, b.imm_bool(false));
  }

 private:
  bool take(const void* jump_or_node) { return pending_.erase(jump_or_node) != 0; }

  Variable* flag() {
    Function& function = *first_.function;
    if (!flag_)
      flag_ = function.shader->add_variable(VarMode::function_temp, scalar_type(BaseType::bool_, 1),
                                            "left", &function);
    return flag_;
  }

  void raise_flag(Cursor at) {
    Builder b(at);
    b.store_var(flag(), b.imm_bool(true));
  }

  // From behind `node` up to `end`, or to the end of the list if that is null.
  static CfList extract_rest(CfNode& node, Instr* end) {
    return extract_list(Cursor::after_node(node),
                        end ? Cursor::before(*end) : Cursor::end_of(*list_of(node).last_block()));
  }

  static bool rest_is_empty(const CfNode& node, const Instr* end) {
    const Block& after = *node.block_after();
    return after.instrs.first() == end && (end || !after.next);
  }

  // Returns the guard's first instruction.
  Instr* guard_rest(CfNode& node, Instr* end) {
    const CfList rest = extract_rest(node, end);
    Builder b(Cursor::after_node(node));
    Deref* flag_deref = b.deref_var(flag());
    If* guard = b.push_if(b.load_deref(flag_deref));
    insert_list(Cursor::end_of(*guard->else_list.last_block()), rest);
    return flag_deref;
  }

  // The branch that alone reaches the end of the if, or null.
  static CfList* sole_way_on(If& branch) {
    const bool then_jumps = always_jumps(branch.then_list);
    if (then_jumps == always_jumps(branch.else_list)) return nullptr;
    return then_jumps ? &branch.else_list : &branch.then_list;
  }

  // With `is_tail`, nothing runs between the end of the list and the jumps' target.
  void lower_list(CfList& list, const Block* stop, bool is_tail) {
    Block& last = *list.last_block();
    if (last.jump() && take(last.jump())) {
      last.jump()->remove();
      if (!is_tail) raise_flag(Cursor::end_of(last));
    }

    Instr* end = nullptr;  // Where the last closed nest begins.
    unsigned nested = 0;
    for (CfNode* node = list.last(); node != stop && !pending_.empty(); node = node->prev) {
      if (node->cf_kind == CfKind::block || !take(node)) continue;
      if (stop == &first_) earliest_ = node;
      bool guarded = !rest_is_empty(*node, end);
      const bool closes_nest = guarded && ++nested % kMaxNestedExits == 0;
      If* branch = node->as<If>();
      if (CfList* onward = branch && guarded && !closes_nest ? sole_way_on(*branch) : nullptr) {
        const CfList rest = extract_rest(*node, end);
        insert_list(Cursor::end_of(*onward->last_block()), rest);
        guarded = false;
      }
      const bool node_is_tail = is_tail && !guarded && !end;
      if (branch) {
        lower_list(branch->then_list, nullptr, node_is_tail);
        lower_list(branch->else_list, nullptr, node_is_tail);
      } else {
        break_out_of(*node->as<Loop>());
      }
      if (!guarded) continue;
      Instr* guard = guard_rest(*node, end);
      if (closes_nest) end = guard;
    }
  }

  void break_out_of(Loop& loop) {
    std::vector<Loop*> inner_loops;
    for (Block& block : blocks_in(loop)) {
      if (Jump* jump = block.jump(); jump && take(jump)) {
        raise_flag(Cursor::before(*jump));
        jump->jump = JumpKind::break_;
      }
      if (block.next && take(block.next) && block.next->cf_kind == CfKind::loop)
        inner_loops.push_back(block.next->as<Loop>());
    }
    for (Loop* inner : inner_loops) {
      Builder b(Cursor::after_node(*inner));
      b.break_if(b.load_var(flag()));
    }
    loop.function->invalidate(Metadata::all);
  }

  Block& first_;
  std::unordered_set<const void*> pending_;  // The jumps, and the ifs and loops around them.
  Variable* flag_ = nullptr;
  CfNode* earliest_ = nullptr;
};

Def* repeat_deref(Builder& b, const Deref& original) {
  std::vector<const Deref*> chain;
  for (const Deref* link = &original; link; link = link->parent_deref()) chain.push_back(link);
  Def* parent = nullptr;
  for (auto link = chain.rbegin(); link != chain.rend(); ++link) {
    auto* copy = b.function().make_instr<Deref>((*link)->num_srcs, 1, (*link)->bit_size);
    copy->deref_kind = (*link)->deref_kind;
    copy->mode = (*link)->mode;
    copy->field = (*link)->field;
    copy->ptr_stride = (*link)->ptr_stride;
    copy->align_mul = (*link)->align_mul;
    copy->type = (*link)->type;
    copy->var = (*link)->var;
    for (uint32_t i = 0; i < copy->num_srcs; ++i)
      copy->src[i].set(i == 0 && parent ? parent : (*link)->src[i].def);
    parent = b.insert(copy);
  }
  return parent;
}

class SsaRepair {
 public:
  explicit SsaRepair(Function& function) : function_(function) {}

  void run() {
    function_.require(Metadata::dominance);
    for (Block& block : function_.blocks()) {
      for (Instr& instr : block.instrs)
        for (Src& src : instr.srcs()) repair(src, block, Cursor::before(instr));
      if (If* branch = block.next ? block.next->as<If>() : nullptr)
        repair(branch->condition, block, Cursor::end_of(block));
    }
  }

 private:
  void repair(Src& use, const Block& block, Cursor at) {
    Instr& value = use.def->parent();
    if (value.block == &block || value.block->dominates(block)) return;
    Builder b(at);
    if (const Deref* deref = value.as<Deref>()) {
      use.set(repeat_deref(b, *deref));
      for (Deref* link = use.def->as<Deref>(); link; link = link->parent_deref())
        for (Src& src : link->srcs())
          if (src.def->kind != InstrKind::deref) repair(src, block, Cursor::before(*link));
    } else if (const LoadConst* constant = value.as<LoadConst>()) {
      use.set(b.imm({constant->value, constant->num_components}, constant->bit_size));
    } else {
      use.set(b.load_var(variable_for(value)));
    }
  }

  Variable* variable_for(Instr& value) {
    variables_.resize(function_.num_defs);
    Variable*& variable = variables_[value.index];
    if (variable) return variable;
    variable = add_variable_for(value, "value");
    Builder(Cursor::after(value)).store_var(variable, &value);
    return variable;
  }

  Function& function_;
  std::vector<Variable*> variables_;
};

}  // namespace

void lower_forward_jumps(Block& first, std::span<Jump* const> jumps) {
  JumpLowering(first, jumps).run();
}

Variable* add_variable_for(Instr& value, std::string_view name) {
  Function& function = *value.block->function;
  const BaseType base = value.bit_size == 1 ? BaseType::bool_ : BaseType::uint;
  return function.shader->add_variable(VarMode::function_temp,
                                       vector_type(base, value.bit_size, value.num_components),
                                       name, &function);
}

void repair_ssa(Function& function) { SsaRepair(function).run(); }

}  // namespace caprock::nir
