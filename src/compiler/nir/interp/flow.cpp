#include "compiler/nir/interp/flow.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "compiler/nir/clone.h"
#include "compiler/nir/constant_eval.h"
#include "compiler/nir/lower/lower.h"
#include "util/diagnostic.h"

namespace caprock::nir::interp {
namespace {

std::vector<Function*> callees_first(Function& entry) {
  enum class Mark : uint8_t { unseen, open, done };
  std::unordered_map<const Function*, Mark> marks;
  std::vector<Function*> order;
  std::vector<Function*> stack{&entry};
  while (!stack.empty()) {
    Function* function = stack.back();
    if (const Mark mark = marks[function]; mark != Mark::unseen) {
      if (mark == Mark::open) order.push_back(function);
      marks[function] = Mark::done;
      stack.pop_back();
      continue;
    }
    marks[function] = Mark::open;
    for (Block& block : function->blocks())
      for (Instr& instr : block.instrs) {
        const Call* call = instr.as<Call>();
        if (!call || marks[call->callee] == Mark::done) continue;
        if (marks[call->callee] == Mark::open)
          fail_bad_input("{} is recursive", call->callee->name);
        stack.push_back(call->callee);
      }
  }
  return order;
}

// Propagates scalar constants forwards, once.
class LiveBlocks {
 public:
  explicit LiveBlocks(Function& function)
      : live_(function.num_blocks), constants_(function.num_defs) {
    live_.set(0);
    for (Block* block = function.start_block(); block; block = next_block(block)) {
      Loop* loop = block->prev || !block->parent ? nullptr : block->parent->as<Loop>();
      if (loop && live_.test(block->index) && ends_in_first_trip(*loop))
        block = loop->body.last_block();
      else
        visit(*block, false);
    }
  }

  const BitSet& result() const { return live_; }

 private:
  // In a loop's first trip, its phis have the values that they start with.
  void visit(const Block& block, bool is_first_trip) {
    if (!live_.test(block.index)) return;
    for (const Instr& instr : block.instrs) {
      const Phi* phi = instr.as<Phi>();
      if (instr.num_components == 1)
        constants_[instr.index] = phi ? value_of(*phi, is_first_trip) : value_of(instr);
    }
    for (unsigned side = 0; side < 2; ++side)
      if (may_lead_to(block, side)) live_.set(block.successors[side]->index);
  }

  // Giving up at a loop inside keeps the work linear. What a first trip reaches is live either way.
  bool ends_in_first_trip(Loop& loop) {
    for (const Block& block : blocks_in(loop)) {
      if (!live_.test(block.index)) continue;
      if (block.loop_depth > loop.header()->loop_depth) return false;
      visit(block, true);
      if (block.successors[0] == loop.header()) return false;
    }
    return true;
  }

  bool may_lead_to(const Block& block, unsigned side) const {
    if (!block.successors[1]) return block.successors[side];
    // The then side comes first.
    return constants_[block.next->as<If>()->condition.def->index].value_or(2) != side;
  }

  std::optional<uint64_t> constant(Scalar scalar) const {
    scalar = chase_movs(scalar);
    return scalar.def->num_components == 1 ? constants_[scalar.def->index] : const_value(scalar);
  }

  std::optional<uint64_t> value_of(const Phi& phi, bool is_first_trip) const {
    std::optional<uint64_t> common;
    for (const Src& source : phi.srcs()) {
      const bool comes_round = source.pred->index >= phi.block->index;
      if (comes_round && !is_first_trip) return std::nullopt;
      if (comes_round || !live_.test(source.pred->index)) continue;
      const std::optional<uint64_t> value = constants_[source.def->index];
      if (!value || (common && common != value)) return std::nullopt;
      common = value;
    }
    return common;
  }

  std::optional<uint64_t> value_of(const Alu& alu) const {
    std::array<uint64_t, 4> operands{};
    const OpInfo& info = alu.info();
    if (info.output_size) return std::nullopt;
    bool all_known = true;
    for (unsigned i = 0; i < alu.num_srcs; ++i) {
      const std::optional<uint64_t> operand = constant(alu.src[i].scalar());
      if (alu.bit_size == 1 &&
          ((alu.op == Op::iand && operand == 0U) || (alu.op == Op::ior && operand == 1U)))
        return operand;
      all_known &= operand.has_value();
      operands[i] = operand.value_or(0);
    }
    if (!all_known) return std::nullopt;
    return evaluate_scalar(
        alu.op, alu.src[std::max<int>(info.first_unsized_input, 0)].def->bit_size, operands);
  }

  std::optional<uint64_t> value_of(const Instr& instr) const {
    if (const auto* literal = instr.as<LoadConst>()) return literal->value[0];

    if (const auto* alu = instr.as<Alu>()) return value_of(*alu);
    return std::nullopt;
  }

  BitSet live_;
  std::vector<std::optional<uint64_t>> constants_;
};

// The front end keeps phis in variables, which hide their constants. Promoting them, in a copy,
// leaves the blocks as they are.
BitSet live_blocks_of_entry(const Shader& shader) {
  if (shader.entry->locals.empty()) return LiveBlocks(*shader.entry).result();
  const std::unique_ptr<Shader> copy = clone_shader(shader);
  lower_variable_initializers(*copy);

  lower_vars_to_ssa(*copy);
  copy->entry->require(Metadata::cfg);
  return LiveBlocks(*copy->entry).result();
}

// Adds the variable that the instruction writes, if that is all it does beside making a value.
bool is_confined(const Instr& instr, std::vector<const Variable*>& written) {
  if (instr.kind == InstrKind::jump || instr.kind == InstrKind::call) return false;
  const auto* intrinsic = instr.as<Intrinsic>();
  if (!intrinsic || intrinsic->info().can_eliminate) return true;
  if (intrinsic->op != IntrinsicOp::store_deref && intrinsic->op != IntrinsicOp::copy_deref)
    return false;
  const Variable* variable = root_variable(*intrinsic->src[0].def->as<Deref>());
  if (!variable || !has_any(variable->mode, VarMode::function_temp | VarMode::shader_temp))
    return false;
  if (std::ranges::find(written, variable) == written.end()) written.push_back(variable);
  return true;
}

}  // namespace

std::vector<CalledFunction> called_functions(Function& entry) {
  const std::vector<Function*> order = callees_first(entry);
  std::vector<CalledFunction> result(order.size());
  std::unordered_set<const Function*> reached{&entry};
  for (size_t n = order.size(); n-- > 0;) {
    Function& function = *order[n];
    function.require(Metadata::cfg);
    result[n] = {&function, !reached.contains(&function) ? BitSet(function.num_blocks)
                            : &function == &entry        ? live_blocks_of_entry(*entry.shader)
                                                         : LiveBlocks(function).result()};
    for (const Block& block : function.blocks())
      for (const Instr& instr : block.instrs)
        if (instr.kind == InstrKind::call && result[n].live_blocks.test(block.index))
          reached.insert(instr.as<Call>()->callee);
  }
  return result;
}

std::optional<std::vector<const Variable*>> confined_effects(If& branch) {
  // Keeps the work linear however deeply ifs nest.
  constexpr unsigned kMaxSize = 400;
  unsigned size = 0;
  std::vector<const Variable*> written;
  for (const Block& block : blocks_in(branch)) {
    if (++size > kMaxSize || block.loop_depth != branch.block_before()->loop_depth)
      return std::nullopt;
    for (const Instr& instr : block.instrs)
      if (++size > kMaxSize || !is_confined(instr, written)) return std::nullopt;
  }
  return written;
}

}  // namespace caprock::nir::interp
