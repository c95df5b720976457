// Structured control flow to branches. Lanes that part at a divergent branch meet again only at a
// convergence barrier: `joinat` enrols the present lanes, `join` waits for them, and a lane that
// jumps past the `join` withdraws with `break`.

#include "nouveau/codegen/ir/operand_forms.h"
#include "nouveau/codegen/select/selector.h"
#include "util/diagnostic.h"

namespace caprock::nouveau {
namespace {

// Beyond these, running both sides costs more than branching.
constexpr unsigned kMaxPredicated = 12;
constexpr unsigned kMaxPredicatedPhis = 4;
// So few instructions are cheaper run twice than with a barrier before them.
constexpr unsigned kMaxRunApart = 12;

bool involves_other_lanes(const nir::Instr& instr) {
  if (const auto* tex = instr.as<nir::Tex>()) return tex->has_implicit_derivatives();
  const auto* intrinsic = instr.as<nir::Intrinsic>();
  return intrinsic && (intrinsic->info().cross_lane || intrinsic->op == nir::IntrinsicOp::barrier);
}

bool involves_other_lanes(const nir::CfNode& construct) {
  for (const nir::Block& block : nir::blocks_in(*construct.block_before()->next))
    for (const nir::Instr& instr : block.instrs)
      if (involves_other_lanes(instr)) return true;
  return false;
}

// Whether the block fits in what is left of `budget`, and lanes may run it on their own.
bool is_short(const nir::Block& block, unsigned& budget, bool may_sample) {
  for (const nir::Instr& instr : block.instrs) {
    if (instr.kind == nir::InstrKind::jump ||
        (involves_other_lanes(instr) && !(may_sample && instr.as<nir::Tex>())))
      return false;
    const auto* alu = instr.as<nir::Alu>();
    const bool is_free = instr.kind == nir::InstrKind::load_const ||
                         instr.kind == nir::InstrKind::phi || (alu && alu->op <= nir::Op::vec16);
    if (!is_free && budget-- == 0) return false;
  }
  return true;
}

bool suits_predication(const nir::If& branch) {
  if (!branch.then_list.is_single_block() || !branch.else_list.is_single_block() ||
      branch.control == nir::SelectionControl::dont_flatten)
    return false;
  unsigned phis = 0;
  for (const nir::Phi& phi : branch.block_after()->phis()) phis += phi.num_components;
  unsigned budget = kMaxPredicated;
  return phis <= kMaxPredicatedPhis && is_short(*branch.then_list.first_block(), budget, true) &&
         is_short(*branch.else_list.first_block(), budget, true);
}

}  // namespace

void Selector::enter(BasicBlock* block) {
  b_.open(block);
  if (block->id >= ends_with_.size()) ends_with_.resize(block->id + 1);
}

Instruction& Selector::branch_to(BasicBlock* target, Operand condition) {
  Instruction& branch = b_.make(Op::bra, DataType::none);
  branch.target = target;
  b_.guard(branch, condition);
  b_.insert(branch);
  if (target->id >= is_targeted_.size()) is_targeted_.resize(target->id + 1);
  is_targeted_[target->id] = true;
  if (!branch.is_guarded()) b_.open(nullptr);
  return branch;
}

void Selector::on_barrier(Op op, unsigned depth, BasicBlock* target) {
  Instruction& instruction = b_.make(op, DataType::none, {function_.operand(barriers_[depth])});
  instruction.target = target;
  b_.insert(instruction);
}

// With all barriers taken, lanes stay apart until the innermost joins them, if nothing there minds.
bool Selector::open_barrier(const nir::CfNode& construct, BasicBlock* join) {
  if (barrier_depth_ == kConvergenceBarriers) {
    if (!deepest_needs_lanes_) return false;
    fail_unsupported(
        "derivatives, barriers or subgroup operations beside divergent control flow nested more "
        "than {} deep on NVIDIA targets",
        kConvergenceBarriers);
  }
  if (barrier_depth_ + 1 == kConvergenceBarriers)
    deepest_needs_lanes_ = involves_other_lanes(construct);
  if (barrier_depth_ == barriers_.size())
    barriers_.push_back(fixed_register(File::barrier, barrier_depth_, 4));
  on_barrier(Op::joinat, barrier_depth_++, join);
  return true;
}

// `ends_converged` says that a `join`, or the program's end, follows the list.
void Selector::select_list(const nir::CfList& list, bool ends_converged) {
  for (const nir::CfNode& node : list) {
    if (!b_.block()) return;
    if (const auto* block = node.as<nir::Block>()) {
      select_block(*block);
      continue;
    }
    unsigned budget = kMaxRunApart;
    const bool may_stay_apart =
        ends_converged && node.next == list.last() && is_short(*node.block_after(), budget, false);
    if (const auto* branch = node.as<nir::If>())
      select_if(*branch, may_stay_apart);
    else
      select_loop(*node.as<nir::Loop>(), may_stay_apart);
  }
}

void Selector::select_block(const nir::Block& block) {
  ends_with_[b_.block()->id] = &block;
  for (const nir::Instr& instr : block.instrs) {
    if (instr.kind == nir::InstrKind::phi) continue;
    if (instr.line) function_.line = instr.line;
    select(instr);
  }
}

void Selector::select_predicated(const nir::If& branch) {
  const Operand condition = b_.in_predicate(word(*branch.condition.def));
  guard_ = condition;
  select_block(*branch.then_list.first_block());
  guard_ = with_modifiers(condition, Modifier::not_, DataType::u8);
  select_block(*branch.else_list.first_block());
  guard_ = kTrue;
  for (const nir::Phi& phi : branch.block_after()->phis()) {
    const std::span<Operand> results = define(phi);
    for (unsigned i = 0; i < results.size(); ++i) {
      const Operand if_true = word(*phi.src_from(branch.then_list.first_block())->def, i);
      const Operand if_false = word(*phi.src_from(branch.else_list.first_block())->def, i);
      results[i] = phi.bit_size == 1
                       ? b_.op(Op::lop3, DataType::u8, {condition, if_true, if_false}, kLutSelect)
                       : b_.select(condition, if_true, if_false);
    }
  }
}

void Selector::select_if(const nir::If& branch, bool may_stay_apart) {
  if (settings_.level >= 2 && suits_predication(branch)) return select_predicated(branch);
  const bool diverges = branch.condition.def->divergent;
  const bool merges =
      !branch.then_list.last_block()->jump() && !branch.else_list.last_block()->jump();
  BasicBlock* then_block = function_.make_block();
  BasicBlock* else_block = function_.make_block();
  BasicBlock* after = function_.make_block();
  const bool joins = diverges && merges && !may_stay_apart && open_barrier(branch, after);
  Instruction* joinat = joins ? b_.block()->code.last() : nullptr;
  const Operand condition = b_.in_predicate(word(*branch.condition.def));
  branch_to(else_block, with_modifiers(condition, Modifier::not_, DataType::u8)).traits =
      diverges ? Trait::none : Trait::uniform;

  enter(then_block);
  select_list(branch.then_list, joins || may_stay_apart);
  const bool then_arrives = b_.block();
  if (then_arrives) branch_to(after);
  enter(else_block);
  select_list(branch.else_list, joins || may_stay_apart);
  barrier_depth_ -= joins;
  if (!then_arrives && !b_.block()) {
    if (joinat) joinat->target = nullptr;
    return;
  }
  enter(after);
  for (const nir::Phi& phi : branch.block_after()->phis()) begin_phi(phi);
  if (joins) on_barrier(Op::join, barrier_depth_);
}

// Lanes that continue early wait at the header, which then enrols all of them again.
void Selector::select_loop(const nir::Loop& loop, bool may_stay_apart) {
  BasicBlock* header = function_.make_block();
  BasicBlock* exit = function_.make_block();
  const bool joins = (loop.divergent_break || loop.divergent_continue) && !may_stay_apart &&
                     open_barrier(loop, exit);
  Instruction* joinat = joins ? b_.block()->code.last() : nullptr;
  const unsigned break_depth = barrier_depth_;
  const bool joins_each_trip = loop.divergent_continue && open_barrier(loop, header);
  loops_.push_back({header, exit, break_depth, barrier_depth_});

  enter(header);
  for (const nir::Phi& phi : loop.header()->phis()) begin_phi(phi);
  if (joins_each_trip) {
    on_barrier(Op::join, break_depth);
    on_barrier(Op::joinat, break_depth, header);
  }
  select_list(loop.body, joins_each_trip);
  if (b_.block()) branch_to(header);
  loops_.pop_back();
  barrier_depth_ = break_depth - joins;

  if (exit->id >= is_targeted_.size() || !is_targeted_[exit->id]) {
    if (joinat) joinat->target = nullptr;
    return;
  }
  enter(exit);
  for (const nir::Phi& phi : loop.block_after()->phis()) begin_phi(phi);
  if (joins) on_barrier(Op::join, barrier_depth_);
}

void Selector::select_jump(const nir::Jump& jump) {
  if (jump.jump != nir::JumpKind::break_ && jump.jump != nir::JumpKind::continue_)
    fail_bad_input("the nouveau back end takes NIR without return and halt");
  const LoopScope& loop = loops_.back();
  const bool breaks = jump.jump == nir::JumpKind::break_;
  for (unsigned depth = barrier_depth_; depth > (breaks ? loop.break_depth : loop.continue_depth);)
    on_barrier(Op::break_, --depth);
  branch_to(breaks ? loop.exit : loop.header);
}

void Selector::begin_phi(const nir::Phi& phi) {
  const std::span<Operand> results = define(phi);
  for (unsigned i = 0; i < results.size(); ++i) {
    Instruction& instruction = *function_.make_instruction(
        Op::phi, phi.bit_size == 1 ? DataType::u8 : DataType::u32, phi.num_srcs);
    instruction.num_sources = 0;
    results[i] = b_.finish(instruction);
    phis_.push_back({&phi, i, b_.block(), &instruction});
  }
}

void Selector::finish_phis() {
  for (const PendingPhi& pending : phis_) {
    Instruction& phi = *pending.instruction;
    for (const BasicBlock* from : pending.block->predecessors)
      phi.src[phi.num_sources++] =
          word(*pending.phi->src_from(ends_with_[from->id])->def, pending.word);
    function_.note(phi);
  }
}

}  // namespace caprock::nouveau
