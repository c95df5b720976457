// nv.alignment and nv.ra-value. A copy, merge or split makes no new value, so the checker follows
// each word under the name of the instruction that computed it.
#ifndef NDEBUG

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "compiler/backend/allocation_checker.h"
#include "nouveau/codegen/validate/report.h"
#include "nouveau/isa/operands.h"

namespace caprock::nouveau::validator {
namespace {

using backend::AllocationChecker;

constexpr uint32_t kWords = 4;  // Names for each value.
constexpr uint32_t kFirstPredicateCell = 256;
constexpr uint32_t kFirstSpillCell = kFirstPredicateCell + 8;

bool is_copy(const Instruction& instruction) {
  return instruction.op == Op::mov && is_register(instruction.src[0].file) &&
         instruction.src[0].modifiers == Modifier::none && !instruction.is_guarded();
}

class ValueChecker {
 public:
  ValueChecker(const Function& function, Report& report)
      : function_(function), report_(report), names_(kWords * function.values.size()) {}

  void run() {
    for (uint32_t i = 0; i < names_.size(); ++i) names_[i] = i;
    find_all_names(/*follows_back_edges=*/false);
    while (find_all_names(/*follows_back_edges=*/true)) continue;
    for (const BasicBlock* block : function_.blocks) describe(*block);
    for (const AllocationChecker::Mismatch& mismatch : checker_.check()) {
      Finding& finding = report_.add(
          "nv.ra-value", *instructions_[mismatch.instruction],
          fmt::format("{} does not hold the value{}", cell_name(mismatch.cell),
                      mismatch.only_after_back_edge ? " once a loop has gone round" : ""));
      finding.expected = content_name(mismatch.expected);
      finding.actual = content_name(mismatch.held);
    }
  }

 private:
  static constexpr uint32_t kBlocksEach = 3;

  static std::string cell_name(uint32_t cell) {
    if (cell >= kFirstSpillCell) return fmt::format("$l{}", cell - kFirstSpillCell);
    return cell >= kFirstPredicateCell ? fmt::format("$p{}", cell - kFirstPredicateCell)
                                       : fmt::format("$r{}", cell);
  }

  std::string content_name(uint32_t content) const {
    if (content == AllocationChecker::kUnwritten) return "nothing";
    if (content == AllocationChecker::kMixed) return "different values on different paths";
    if (!AllocationChecker::is_value(content)) return "the value of an earlier trip";
    const ValueId id = content / kWords;
    return function_.values[id].words() > 1 ? fmt::format("word {} of %{}", content % kWords, id)
                                            : fmt::format("%{}", id);
  }

  uint32_t& name(ValueId id, uint32_t word = 0) { return names_[kWords * id + word]; }

  uint32_t cell(ValueId id) const {
    const Value& value = function_.values[id];
    return value.reg + (value.file == File::predicate ? kFirstPredicateCell
                        : value.file == File::spill   ? kFirstSpillCell
                                                      : 0);
  }

  // Phis that only pass one value round loops are copies of it. Each is taken for one until a
  // source says otherwise. Returns whether a phi's name changed.
  bool find_all_names(bool follows_back_edges) {
    bool changed = false;
    for (const BasicBlock* block : function_.blocks) {
      for (const Instruction& instruction : block->code) {
        if (instruction.op != Op::phi)
          find_names(instruction);
        else if (!follows_back_edges || !makes_new_value(instruction))
          changed |= name_phi(instruction, *block, follows_back_edges);
      }
    }
    return changed;
  }

  bool makes_new_value(const Instruction& phi) { return name(phi.defs[0]) == kWords * phi.defs[0]; }

  bool name_phi(const Instruction& phi, const BasicBlock& block, bool follows_back_edges) {
    const uint32_t own = kWords * phi.defs[0];
    std::optional<uint32_t> common;
    for (uint32_t i = 0; i < phi.num_sources; ++i) {
      if (!follows_back_edges && block.predecessors[i]->index >= block.index) continue;
      const uint32_t source = name(phi.src[i].value);
      common = common.value_or(source) == source ? source : own;
    }
    const bool is_one_word = function_.values[phi.defs[0]].words() == 1;
    const uint32_t found = is_one_word ? common.value_or(own) : own;
    return std::exchange(name(phi.defs[0]), found) != found;
  }

  void find_names(const Instruction& instruction) {
    if (is_copy(instruction)) name(instruction.defs[0]) = name(instruction.src[0].value);
    for (uint32_t i = 0; instruction.op == Op::merge && i < instruction.num_sources; ++i)
      name(instruction.defs[0], i) = name(instruction.src[i].value);
    for (uint32_t i = 0; instruction.op == Op::split && i < instruction.defs.size(); ++i)
      name(instruction.defs[i]) = name(instruction.src[0].value, i);
  }

  static AllocationChecker::Access at(uint32_t cell, uint32_t content) {
    return {.cell = cell, .value = content};
  }

  void read(const Instruction& instruction, uint32_t first_cell, ValueId id) {
    if (is_preassigned(function_.values[id].file)) return;
    instructions_.push_back(&instruction);
    for (uint32_t word = 0; word < function_.values[id].words(); ++word)
      checker_.read(at(first_cell + word, name(id, word)), instructions_.size() - 1, word);
  }

  void write(ValueId id) {
    if (is_preassigned(function_.values[id].file)) return;
    for (uint32_t word = 0; word < function_.values[id].words(); ++word)
      checker_.write(at(cell(id) + word, name(id, word)));
  }

  void describe(Instruction& instruction) {
    if (instruction.info().kind == OpKind::pseudo) return;
    instruction.for_each_use([&](ValueId id) { read(instruction, cell(id), id); });
    for (uint32_t i = 0; instruction.op == Op::exit && i < instruction.num_sources; ++i) {
      const Operand& output = instruction.src[i];
      if (output.file == File::gpr && cell(output.value) != i) read(instruction, i, output.value);
    }
    if (is_copy(instruction))
      return checker_.copy(at(cell(instruction.defs[0]), cell(instruction.src[0].value)));
    for (ValueId def : instruction.defs) write(def);
  }

  // Phis act on edges, so each edge has a block of its own.
  void describe(const BasicBlock& block) {
    const uint32_t own = kBlocksEach * block.index;
    checker_.begin_block();
    if (block.index == 0)
      for (ValueId in : function_.ins) write(in);
    for (Instruction& instruction : block.code) describe(instruction);
    for (uint32_t i = 0; i + 1 < kBlocksEach; ++i) {
      checker_.begin_block();
      if (i >= block.successors.size()) continue;
      const BasicBlock& to = *block.successors[i].to;
      checker_.add_edge(own, own + 1 + i);
      checker_.add_edge(own + 1 + i, kBlocksEach * to.index);
      const size_t source = std::ranges::find(to.predecessors, &block) - to.predecessors.begin();
      for (const Instruction* phi = to.code.first(); phi && phi->op == Op::phi; phi = phi->next)
        read(*phi, cell(phi->defs[0]), phi->src[source].value);
      for (const Instruction* phi = to.code.first(); phi && phi->op == Op::phi; phi = phi->next)
        if (makes_new_value(*phi)) write(phi->defs[0]);
    }
  }

  const Function& function_;
  Report& report_;
  std::vector<uint32_t> names_;
  std::vector<const Instruction*> instructions_;
  AllocationChecker checker_;
};

void check_register(const Function& function, const Instruction& instruction, ValueId id,
                    Report& report) {
  const Value& value = function.values[id];
  if (value.reg == Value::kUnallocated) {
    report.add("nv.ra-value", instruction, fmt::format("%{} has no register", id));
    return;
  }
  if (value.file == File::spill || value.file == File::barrier) return;
  const unsigned count = value.file == File::gpr       ? kZeroRegister
                         : value.file == File::uniform ? kZeroUniform
                                                       : kTruePredicate;
  if (value.reg + value.words() > count)
    report.add("nv.alignment", instruction, fmt::format("the file has only {} registers", count));
  else if (value.reg % vector_alignment(value.words()))
    report.add("nv.alignment", instruction,
               fmt::format("a vector of {} starts at register {}, which is no multiple of {}",
                           value.words(), value.reg, vector_alignment(value.words())));
}

void check_consecutive(const Function& function, const Instruction& instruction, Report& report) {
  const bool merges = instruction.op == Op::merge;
  const int32_t first =
      function.values[merges ? instruction.defs[0] : instruction.src[0].value].reg;
  for (int32_t i = 0;
       i < static_cast<int32_t>(merges ? instruction.num_sources : instruction.defs.size()); ++i) {
    const int32_t reg =
        function.values[merges ? instruction.src[i].value : instruction.defs[i]].reg;
    if (reg == first + i) continue;
    Finding& finding = report.add("nv.alignment", instruction,
                                  fmt::format("word {} is not in its place in the vector", i));
    finding.expected = fmt::format("$r{}", first + i);
    finding.actual = fmt::format("$r{}", reg);
  }
}

}  // namespace

void check_alignment(const Function& function, Report& report) {
  for (const BasicBlock* block : function.blocks) {
    for (Instruction& instruction : block->code) {
      instruction.for_each_use(
          [&](ValueId id) { check_register(function, instruction, id, report); });
      for (ValueId def : instruction.defs) check_register(function, instruction, def, report);
      if (instruction.op == Op::merge || instruction.op == Op::split)
        check_consecutive(function, instruction, report);
    }
  }
}

void check_allocation(const Function& function, Report& report) {
  ValueChecker(function, report).run();
}

}  // namespace caprock::nouveau::validator

#endif
