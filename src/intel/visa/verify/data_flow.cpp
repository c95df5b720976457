// Def-use edges and lifetime markers.

#include <algorithm>
#include <vector>

#include "intel/visa/g4/def_use.h"
#include "intel/visa/g4/text.h"
#include "intel/visa/verify/check.h"

#ifndef NDEBUG

namespace caprock::visa::g4::validator {
namespace {

constexpr Slot kResults[] = {kDst, kCondMod, kAccDst};

// The result of the edge's definition that its use overlaps.
const Operand* joined_result(const Edge& edge) {
  const Operand* use = edge.use->operands[edge.slot];
  if (!use || !use->has_bounds()) return nullptr;
  for (const Slot slot : kResults) {
    const Operand* result = edge.def->operands[slot];
    if (result && result->has_bounds() && !result->is_indirect() && result->root() == use->root() &&
        result->bounds.overlaps(use->bounds))
      return result;
  }
  return nullptr;
}

// Follows one block, and knows who last wrote each byte whatever the predicate.
class Writers {
 public:
  explicit Writers(const Kernel& kernel) : last_(kernel.declares.size()) {}

  void record(const Inst& inst) {
    for (const Slot slot : kResults) {
      const Operand* result = inst.operands[slot];
      if (!result || !result->has_bounds() || result->is_indirect() || !result->is_dense ||
          inst.writes_conditionally())
        continue;
      std::vector<const Operand*>& bytes = last_[result->root()->id];
      bytes.resize(std::max<size_t>(bytes.size(), result->bounds.right + 1));
      std::fill(&bytes[result->bounds.left], &bytes[result->bounds.right] + 1, result);
    }
  }

  // A later write that leaves nothing of `result` for `use`.
  const Inst* redefinition(const Operand& result, const Operand& use) const {
    const Bounds shared{std::max(result.bounds.left, use.bounds.left),
                        std::min(result.bounds.right, use.bounds.right)};
    const std::vector<const Operand*>& bytes = last_[use.root()->id];
    const Operand* later = shared.left < bytes.size() ? bytes[shared.left] : nullptr;
    if (!later || !later->owner || !result.owner || !later->bounds.contains(shared)) return nullptr;
    const Inst& writer = *later->owner;
    const Inst& def = *result.owner;
    const bool has_same_channels = writer.lanes == def.lanes && later->bounds == result.bounds &&
                                   is_alu(writer.op) && is_alu(def.op);
    return writer.position > def.position && (writer.lanes.no_mask || has_same_channels) ? &writer
                                                                                         : nullptr;
  }

 private:
  std::vector<std::vector<const Operand*>> last_;
};

}  // namespace

void check_edges(const Check& check) {
  const auto check_edge = [&](const Edge& edge) {
    if (!joined_result(edge))
      check.fail("g4.def-use", fmt::format("{} of `{}` overlaps no result of `{}`",
                                           slot_name(edge.slot), to_string(check.kernel, *edge.use),
                                           to_string(check.kernel, *edge.def)));
  };
  for_each_def(check.inst, check_edge);
  uint32_t uses = 0;
  for_each_use(check.inst, [&](const Edge& edge) {
    ++uses;
    const Edge* twin = edge.use->first_def;
    while (twin && twin != &edge) twin = twin->next_def;
    check.require(twin && edge.def == &check.inst, "g4.def-use",
                  "a def-use edge has no use-def edge");
    if (!twin) check_edge(edge);
  });
  check.require(uses == check.inst.use_count, "g4.def-use", "it has {} uses, but counts {}", uses,
                check.inst.use_count);
}

void check_redefinitions(const Kernel& kernel, Pass after, Findings& findings) {
  Writers writers(kernel);
  std::vector<const Inst*> seen{nullptr};
  for (const Block* block : kernel.blocks) {
    for (Inst& inst : block->insts) {
      const Check check{kernel, inst, after, findings};
      inst.position = seen.size();
      for_each_def(inst, [&](const Edge& edge) {
        const Inst& def = *edge.def;
        if (def.block != block || def.position >= seen.size() || seen[def.position] != &def) {
          check.fail("g4.def-use", fmt::format("the definition of {} is not earlier in its block",
                                               slot_name(edge.slot)));
        } else if (const Operand* result = joined_result(edge)) {
          if (const Inst* later = writers.redefinition(*result, *inst.operands[edge.slot]))
            check.fail("g4.def-use",
                       fmt::format("`{}` redefines {} after `{}`", to_string(kernel, *later),
                                   slot_name(edge.slot), to_string(kernel, def)));
        }
      });
      seen.push_back(&inst);
      writers.record(inst);
    }
  }
}

void check_lifetimes(const Kernel& kernel, Pass after, Findings& findings) {
  // A block may use one variable for several lifetimes in turn.
  enum class State : uint8_t { untouched, touched, started, ended };
  struct Variable {
    const Block* block = nullptr;
    State state = State::untouched;
  };
  std::vector<Variable> variables(kernel.declares.size());
  for (const Block* block : kernel.blocks) {
    for (const Inst& inst : block->insts) {
      const Check check{kernel, inst, after, findings};
      for (const Operand* operand : inst.operands) {
        if (!operand || !operand->has_bounds()) continue;
        Variable& variable = variables[operand->root()->id];
        if (variable.block != block) variable = {block};
        if (inst.op == Op::pseudo_kill) {
          if (variable.state == State::touched)
            check.fail("g4.lifetime", fmt::format("{} is touched before its pseudo kill",
                                                  to_string(*operand->root())));
          variable.state = State::started;
        } else if (inst.op == Op::lifetime_end) {
          variable.state = State::ended;
        } else if (variable.state == State::ended) {
          check.fail("g4.lifetime", fmt::format("{} is touched after its lifetime end",
                                                to_string(*operand->root())));
        } else if (variable.state == State::untouched) {
          variable.state = State::touched;
        }
      }
    }
  }
}

}  // namespace caprock::visa::g4::validator

#endif
