// From SPIR-V's structured graph of blocks to NIR's tree of ifs and loops.
//
// Each construct opens a scope for the block that ends it. A branch to the innermost scope falls
// off the end of the list being built, a branch to a loop's merge is a break, and any other (a
// continue, a break from a switch) is a forward jump that is lowered when its scope closes.
// OpPhi becomes a variable that each edge stores to.

#include <algorithm>
#include <utility>
#include <vector>

#include "compiler/nir/control_flow.h"
#include "compiler/nir/lower/forward_jumps.h"
#include "compiler/spirv/input_limits.h"
#include "compiler/spirv/translator.h"
#include "util/bits.h"
#include "util/diagnostic.h"

namespace caprock::spirv {
namespace {

using spv::Op;
using BlockIndex = uint32_t;

constexpr BlockIndex kNone = ~0U;
// Longer switches become several else-if chains in a row, to bound their depth.
constexpr size_t kMaxChainedCases = 32;

struct Case {
  BlockIndex block = kNone;
  std::vector<uint64_t> literals;
  bool is_default = false;
  bool is_fallen_into = false;
  Case* falls_to = nullptr;
  Def* matches = nullptr;
};

class BodyTranslator {
 public:
  explicit BodyTranslator(Translator& t) : t_(t), b_(t.b), states_(t.block_states) {}

  void run(Id first_label) {
    const BlockIndex first = t_.module.block_index(first_label);
    function_ = block(first).function;
    walk(first);
    if (may_break_dominance_ || t_.module.blocks.size() > kMaxValidatedBlocks)
      nir::repair_ssa(b_.function());
  }

 private:
  struct Scope {
    BlockIndex target;
    bool is_loop_exit;
    uint32_t shadowed;  // The target's scope before this one.
    nir::Block* first;
    std::vector<nir::Jump*> jumps;
  };

  const BasicBlock& block(BlockIndex index) const { return t_.module.blocks[index]; }
  BlockIndex index_of(Id label) const {
    const BlockIndex index = t_.module.block_index(label);
    if (block(index).function != function_) fail_unstructured(index);
    return index;
  }
  [[noreturn]] void fail_unstructured(BlockIndex index) const {
    fail_bad_input("control flow is not structured around block %{}", block(index).label[1]);
  }
  bool is_exit(BlockIndex index) const { return states_[index].scope != 0; }
  BlockIndex innermost_exit() const { return scopes_.empty() ? kNone : scopes_.back().target; }
  BlockIndex if_reached(BlockIndex index) const { return states_[index].reached ? index : kNone; }

  void open_scope(BlockIndex target, bool is_loop_exit = false) {
    // A construct opens up to three.
    if (scopes_.size() > 3 * kMaxControlFlowNesting)
      fail_bad_input("control flow nests deeper than the limit of {}", kMaxControlFlowNesting);
    scopes_.push_back({target, is_loop_exit, states_[target].scope, b_.cursor.block()});
    states_[target].scope = scopes_.size();
  }

  void close_scope() {
    Scope& scope = scopes_.back();
    if (!scope.jumps.empty()) {
      nir::lower_forward_jumps(*scope.first, scope.jumps);
      b_.cursor = nir::Cursor::end_of(*nir::list_of(*scope.first).last_block());
      may_break_dominance_ = true;
    }
    states_[scope.target].scope = scope.shadowed;
    scopes_.pop_back();
  }

  // Emits blocks from `index` on, until control leaves the innermost scope.
  void walk(BlockIndex index) {
    while (index != kNone && !b_.cursor.block()->jump()) {
      if (is_exit(index)) {
        if (index != innermost_exit()) jump_to(index);
        return;
      }
      const bool is_loop = block(index).merge && block(index).merge.op() == Op::OpLoopMerge;
      index = is_loop ? emit_loop(index) : emit_block(index);
    }
  }

  void jump_to(BlockIndex exit) {
    Scope& scope = scopes_[states_[exit].scope - 1];
    if (scope.is_loop_exit && scope.first->parent != b_.cursor.block()->enclosing_loop())
      fail_unstructured(exit);
    if (scope.is_loop_exit)
      b_.jump(nir::JumpKind::break_);
    else
      scope.jumps.push_back(b_.jump(nir::JumpKind::return_));
  }

  void walk_to(BlockIndex index, BlockIndex end) {
    open_scope(end);
    walk(index);
    close_scope();
  }

  Value phi_variable(Instruction phi) {
    Storage*& storage = t_.phi_storage[phi[2]];
    const Type& type = t_.type(phi[1]);
    if (!type.nir || type.nir->is_opaque())
      fail_unsupported("OpPhi of images, samplers or pointers (VariablePointers) is not supported");
    if (!storage) storage = t_.make_local(type, "phi");
    return {.kind = ValueKind::variable, .type = &type, .storage = storage};
  }

  BlockIndex take_edge(BlockIndex from, BlockIndex to) {
    states_[to].reached = true;
    Instruction inst = block(to).label;
    for (uint32_t left = block(to).phis; left > 0; inst = inst.next()) {
      if (inst.op() != Op::OpPhi) continue;
      --left;
      for (uint32_t word = 3; word < inst.size(); word += 2)
        if (inst[word + 1] == block(from).label[1])
          store(t_, phi_variable(inst), t_.value(inst[word]));
    }
    return to;
  }

  // Returns the block to go on with, if any.
  BlockIndex emit_block(BlockIndex index) {
    if (std::exchange(states_[index].emitted, true)) fail_unstructured(index);
    const BasicBlock& source = block(index);
    for (Instruction inst = source.label.next(); inst.data() < source.terminator.data();
         inst = inst.next()) {
      if (inst.op() == Op::OpPhi)
        t_.set(inst, load(t_, phi_variable(inst)));
      else if (inst.data() != source.merge.data())
        translate_instruction(t_, inst);
    }
    return emit_terminator(index);
  }

  BlockIndex emit_terminator(BlockIndex index) {
    const Instruction inst = block(index).terminator;
    switch (inst.op()) {
      case Op::OpBranch: return take_edge(index, index_of(inst[1]));
      case Op::OpBranchConditional: return emit_conditional(index);
      case Op::OpSwitch: return emit_switch(index);
      case Op::OpReturnValue:
        if (!t_.return_pointer.type) fail_bad_input("a function without a result returns one");
        store(t_, t_.return_pointer, t_.value(inst[1]));
        [[fallthrough]];
      case Op::OpReturn:
        if (!scopes_.empty()) b_.jump(nir::JumpKind::return_);
        return kNone;
      // No lane gets past these, so the list may simply end.
      case Op::OpKill:
      case Op::OpTerminateInvocation:
        stage_intrinsic(t_, nir::IntrinsicOp::terminate);
        [[fallthrough]];
      case Op::OpUnreachable: may_break_dominance_ = true; return kNone;
      default: fail_unsupported_instruction(inst);
    }
  }

  BlockIndex emit_loop(BlockIndex header) {
    const Instruction merge = block(header).merge;
    const BlockIndex exit = index_of(merge[1]);
    const BlockIndex continue_target = index_of(merge[2]);
    nir::Loop* loop = b_.push_loop();
    loop->id = block(header).label[1];
    if (const uint32_t line = line_of(block(header))) loop->line = line;
    if (merge[3] & static_cast<uint32_t>(spv::LoopControlMask::Unroll))
      loop->control = nir::LoopControl::unroll;
    if (merge[3] & static_cast<uint32_t>(spv::LoopControlMask::DontUnroll))
      loop->control = nir::LoopControl::dont_unroll;

    open_scope(exit, true);
    open_scope(header);
    open_scope(continue_target);
    walk(emit_block(header));
    close_scope();
    if (continue_target != header) walk(if_reached(continue_target));
    close_scope();
    close_scope();
    b_.pop_loop(loop);
    return if_reached(exit);
  }

  // The line in force at a block's merge instruction, if the block gives one.
  uint32_t line_of(const BasicBlock& header) {
    uint32_t line = 0;
    for (Instruction inst = header.label; inst.data() < header.terminator.data();
         inst = inst.next())
      line = source_line(t_, inst).value_or(line);
    return line;
  }

  Def* branch_operand(Instruction branch) {
    Def* operand = t_.def(branch[1]);
    if (operand->num_components != 1 || (operand->bit_size == 1) == (branch.op() == Op::OpSwitch))
      fail_bad_input("a branch depends on %{}, which is of the wrong type", branch[1]);
    return operand;
  }

  BlockIndex emit_conditional(BlockIndex index) {
    const Instruction inst = block(index).terminator;
    const Instruction merge = block(index).merge;
    const bool is_selection = merge && merge.op() == Op::OpSelectionMerge;
    const BlockIndex yes = index_of(inst[2]);
    const BlockIndex no = index_of(inst[3]);
    const std::optional<uint64_t> known = yes == no ? 1 : t_.constant_bits(t_.value(inst[1]));
    if (known && !is_selection) return take_edge(index, *known ? yes : no);
    if (!is_selection && (is_exit(yes) || is_exit(no))) {
      const bool yes_leaves = is_exit(yes) && (!is_exit(no) || yes != innermost_exit());
      nir::If* branch = b_.push_if(branch_operand(inst));
      if (!yes_leaves) b_.push_else(branch);
      jump_to(take_edge(index, yes_leaves ? yes : no));
      b_.pop_if(branch);
      return take_edge(index, yes_leaves ? no : yes);
    }

    const BlockIndex end = is_selection ? index_of(merge[1]) : innermost_exit();
    if (end == kNone) fail_bad_input("block %{} branches without a merge", block(index).label[1]);
    if (known) {
      walk_to(take_edge(index, *known ? yes : no), end);
      return if_reached(end);
    }
    open_scope(end);
    const BlockIndex join = early_join(yes, no, end);
    nir::If* branch = b_.push_if(branch_operand(inst));
    if (is_selection) branch->control = selection_control(merge[2]);
    walk_to(take_edge(index, yes), join);
    b_.push_else(branch);
    walk_to(take_edge(index, no), join);
    b_.pop_if(branch);
    if (join != end) walk(if_reached(join));
    close_scope();
    return if_reached(end);
  }

  static nir::SelectionControl selection_control(uint32_t mask) {
    if (mask & static_cast<uint32_t>(spv::SelectionControlMask::Flatten))
      return nir::SelectionControl::flatten;
    if (mask & static_cast<uint32_t>(spv::SelectionControlMask::DontFlatten))
      return nir::SelectionControl::dont_flatten;
    return nir::SelectionControl::none;
  }

  // The next block at the same depth.
  BlockIndex step_over(BlockIndex index) const {
    if (const Instruction merge = block(index).merge) return index_of(merge[1]);
    const Instruction inst = block(index).terminator;
    if (inst.op() == Op::OpBranch) return index_of(inst[1]);
    if (inst.op() != Op::OpBranchConditional) return kNone;
    return index_of(inst[is_exit(index_of(inst[2])) ? 3 : 2]);
  }

  // Where the two sides of a selection meet, which may be before its merge block.
  BlockIndex early_join(BlockIndex yes, BlockIndex no, BlockIndex end) {
    if (is_exit(yes) || is_exit(no)) return end;
    const uint32_t first_side = ++t_.block_visits;
    for (; yes != kNone && !is_exit(yes) && states_[yes].visit != first_side; yes = step_over(yes))
      states_[yes].visit = first_side;
    const uint32_t second_side = ++t_.block_visits;
    for (; no != kNone && !is_exit(no) && states_[no].visit != second_side; no = step_over(no))
      if (std::exchange(states_[no].visit, second_side) == first_side) return no;
    return end;
  }

  // One case for each distinct target, in the order of the operands, with the default last.
  std::vector<Case> list_cases(Instruction inst, unsigned bit_size) {
    std::vector<Case> cases;
    const uint32_t visit = ++t_.block_visits;
    const auto case_for = [&](Id label) -> Case& {
      BlockState& state = states_[index_of(label)];
      if (std::exchange(state.visit, visit) != visit) {
        state.case_index = cases.size();
        cases.push_back({.block = index_of(label)});
      }
      return cases[state.case_index];
    };
    const uint32_t literal_words = bit_size > 32 ? 2 : 1;
    for (uint32_t word = 3; word < inst.size(); word += literal_words + 1) {
      const uint64_t high = literal_words == 2 ? uint64_t{inst[word + 1]} << 32 : 0;
      case_for(inst[word + literal_words])
          .literals.push_back((inst[word] | high) & low_bits(bit_size));
    }
    case_for(inst[2]).is_default = true;
    for (Case& from : cases) find_fall_through(from, cases, visit);
    return cases;
  }

  // Searches the blocks of one case for a branch to another; those have the mark `case_visit`.
  void find_fall_through(Case& from, std::vector<Case>& cases, uint32_t case_visit) {
    if (is_exit(from.block)) return;
    const uint32_t visit = ++t_.block_visits;
    std::vector<BlockIndex> pending{from.block};
    const auto follow = [&](Id label) {
      const BlockIndex next = index_of(label);
      BlockState& state = states_[next];
      if (is_exit(next) || next == from.block || state.visit == visit) return;
      if (state.visit == case_visit) {
        Case* to = &cases[state.case_index];
        if (from.falls_to != to && (from.falls_to || to->is_fallen_into)) fail_unstructured(next);
        from.falls_to = to;
        to->is_fallen_into = true;
        return;
      }
      state.visit = visit;
      pending.push_back(next);
    };
    while (!pending.empty()) {
      const BasicBlock& current = block(pending.back());
      pending.pop_back();
      if (current.merge) follow(current.merge[1]);
      if (current.terminator.op() == Op::OpBranch) follow(current.terminator[1]);
      if (current.terminator.op() != Op::OpBranchConditional) continue;
      follow(current.terminator[2]);
      follow(current.terminator[3]);
    }
  }

  Def* either(Def* a, Def* c) { return a ? b_.ior(a, c) : c; }

  Def* matches_literals(const Case& one, Def* selector) {
    Def* matches = nullptr;
    for (const uint64_t literal : one.literals)
      matches = either(matches, b_.ieq_imm(selector, literal));
    return matches;
  }

  Def* matches(const Case& one, const std::vector<Case>& cases, Def* selector) {
    if (!one.is_default) return matches_literals(one, selector);
    Def* other = nullptr;
    for (const Case& each : cases)
      if (!each.is_default) other = either(other, matches_literals(each, selector));
    return other ? b_.inot(other) : b_.imm_bool(true);
  }

  // Cases that fall into one another: each runs if it or one before it matched.
  void emit_run(BlockIndex header, Case& first, BlockIndex end) {
    open_scope(end);
    // Phis of a later case take the header's values unless a case before it falls in.
    for (const Case* one = &first; one; one = one->falls_to) take_edge(header, one->block);
    Def* running = nullptr;
    const Case* one = &first;
    for (; one->falls_to; one = one->falls_to) {
      running = either(running, one->matches);
      nir::If* branch = b_.push_if(running);
      walk_to(one->block, one->falls_to->block);
      b_.pop_if(branch);
      may_break_dominance_ = true;
    }
    walk(one->block);
    close_scope();
  }

  BlockIndex emit_switch(BlockIndex index) {
    const Instruction inst = block(index).terminator;
    if (!block(index).merge) fail_bad_input("a switch has no merge block");
    const BlockIndex end = index_of(block(index).merge[1]);
    Def* selector = branch_operand(inst);
    open_scope(end);
    std::vector<Case> cases = list_cases(inst, selector->bit_size);
    close_scope();

    std::vector<Case*> runs;
    for (Case& one : cases)
      if (!one.is_fallen_into) runs.push_back(&one);
    // With the default's run last, it needs no test of its own.
    std::stable_partition(runs.begin(), runs.end(), [](const Case* one) {
      while (one && !one->is_default) one = one->falls_to;
      return !one;
    });

    const bool is_one_chain = runs.size() <= kMaxChainedCases;
    may_break_dominance_ |= !is_one_chain;
    std::vector<nir::If*> open;
    for (Case* run : runs) {
      const bool needs_test = !is_one_chain || run != runs.back();
      Def* any = nullptr;
      for (Case* one = run; one && (needs_test || one->falls_to); one = one->falls_to) {
        one->matches = matches(*one, cases, selector);
        if (needs_test) any = either(any, one->matches);
      }
      if (needs_test) open.push_back(b_.push_if(any));
      emit_run(index, *run, end);
      if (needs_test) b_.push_else(open.back());
      if (is_one_chain || open.size() < kMaxChainedCases) continue;
      b_.pop_if(open.front());
      open.clear();
    }
    if (!open.empty()) b_.pop_if(open.front());
    return if_reached(end);
  }

  Translator& t_;
  nir::Builder& b_;
  std::vector<BlockState>& states_;
  std::vector<Scope> scopes_;
  uint32_t function_ = 0;
  bool may_break_dominance_ = false;
};

}  // namespace

void translate_body(Translator& t, Id first_label) { BodyTranslator(t).run(first_label); }

}  // namespace caprock::spirv
