// nv.cfg and nv.ssa.
#ifndef NDEBUG

#include <algorithm>
#include <vector>

#include "nouveau/codegen/validate/report.h"

namespace caprock::nouveau::validator {
namespace {

std::string name_of(const BasicBlock* block) {
  return block ? fmt::format("BB:{}", block->id) : "none";
}

std::string in_order(std::vector<std::string> items) {
  std::ranges::sort(items);
  std::string text;
  for (const std::string& item : items) text += (text.empty() ? "" : ", ") + item;
  return text.empty() ? "none" : text;
}

template <class Edges>
std::string describe_edges(const Edges& edges) {
  std::vector<std::string> items;
  for (const Edge& edge : edges)
    items.push_back(fmt::format("{} ({})", name_of(edge.to), edge_type_info(edge.type).name));
  return in_order(std::move(items));
}

void check_terminator(const Function& function, const BasicBlock& block, Report& report) {
  for (const Instruction& instruction : block.code) {
    const bool ends_block =
        instruction.op == Op::bra || (instruction.op == Op::exit && !instruction.is_guarded());
    if (ends_block && instruction.next)
      report.add("nv.cfg", instruction, "it does not end its block");
    if (instruction.op == Op::bra && !instruction.target)
      report.add("nv.cfg", instruction, "the branch has no target");
  }
  if (&block == function.blocks.back() && block.falls_through())
    report.add("nv.cfg", fmt::format("{} runs past the end of the function", name_of(&block)),
               block.line);
}

class SsaChecker {
 public:
  SsaChecker(const Function& function, const Cfg& cfg, Report& report)
      : function_(function), cfg_(cfg), report_(report), definitions_(function.values.size()) {}

  void run() {
    for (ValueId in : function_.ins) definitions_[in] = {function_.blocks[0], 0};
    for_each_instruction([&](const BasicBlock& block, Instruction& instruction, uint32_t position) {
      for (ValueId def : instruction.defs) {
        if (definitions_[def].block)
          report_.add("nv.ssa", instruction, fmt::format("%{} is defined twice", def));
        definitions_[def] = {&block, position};
      }
    });
    for_each_instruction([&](const BasicBlock& block, Instruction& instruction, uint32_t position) {
      if (instruction.op == Op::phi) return check_phi(block, instruction);
      instruction.for_each_use([&](ValueId id) { check_use(instruction, id, block, position); });
    });
  }

 private:
  struct Definition {
    const BasicBlock* block = nullptr;
    uint32_t position = 0;
  };

  template <class Visit>
  void for_each_instruction(Visit visit) {
    uint32_t position = 0;
    for (const BasicBlock* block : function_.blocks)
      for (Instruction& instruction : block->code) visit(*block, instruction, ++position);
  }

  void check_phi(const BasicBlock& block, const Instruction& phi) {
    if (phi.prev && phi.prev->op != Op::phi)
      report_.add("nv.ssa", phi, "the phi does not lead its block");
    if (phi.num_sources != block.predecessors.size() || block.index == 0) {
      Finding& finding = report_.add(
          "nv.ssa", phi, "a phi has one source for each predecessor, and the entry has no phi");
      finding.expected = fmt::format("{} sources", block.predecessors.size());
      finding.actual = fmt::format("{} sources", phi.num_sources);
      return;
    }
    for (unsigned i = 0; i < phi.num_sources; ++i)
      if (is_register(phi.src[i].file))
        check_use(phi, phi.src[i].value, *block.predecessors[i], UINT32_MAX);
  }

  void check_use(const Instruction& user, ValueId id, const BasicBlock& block, uint32_t position) {
    if (function_.values[id].file == File::barrier) return;
    const Definition& definition = definitions_[id];
    if (!definition.block)
      report_.add("nv.ssa", user, fmt::format("%{} is never defined", id));
    else if (definition.block == &block
                 ? definition.position >= position
                 : !cfg_.dominance.dominates(definition.block->index, block.index))
      report_.add("nv.ssa", user,
                  fmt::format("the definition of %{} in {} does not dominate this use", id,
                              name_of(definition.block)));
  }

  const Function& function_;
  const Cfg& cfg_;
  Report& report_;
  std::vector<Definition> definitions_;
};

}  // namespace

void check_cfg(const Function& function, const Cfg& cfg, Report& report) {
  auto frontier = cfg.frontiers.begin();
  for (const BasicBlock* block : function.blocks) {
    const auto compare = [&](std::string_view what, std::string expected, std::string actual) {
      if (expected == actual) return;
      Finding& finding =
          report.add("nv.cfg", fmt::format("{} has {}", name_of(block), what), block->line);
      finding.expected = std::move(expected);
      finding.actual = std::move(actual);
    };
    check_terminator(function, *block, report);
    compare("other edges than its code takes", describe_edges(cfg.edges[block->index]),
            describe_edges(block->successors));
    compare("a stale immediate dominator", name_of(cfg.idom(*block)), name_of(block->idom));
    std::vector<std::string> expected;
    std::vector<std::string> actual;
    for (; frontier != cfg.frontiers.end() && frontier->from == block->index; ++frontier)
      expected.push_back(name_of(function.blocks[frontier->to]));
    for (const BasicBlock* member : block->frontier) actual.push_back(name_of(member));
    compare("a stale dominance frontier", in_order(std::move(expected)),
            in_order(std::move(actual)));
    if (!cfg.dominance.is_reachable(block->index))
      report.add("nv.cfg", fmt::format("{} is unreachable", name_of(block)), block->line);
    else if (cfg.idom(*block) && cfg.idom(*block)->index > block->index)
      report.add("nv.cfg", fmt::format("{} stands before its dominator", name_of(block)),
                 block->line);
  }
}

void check_ssa(const Function& function, const Cfg& cfg, Report& report) {
  SsaChecker(function, cfg, report).run();
}

}  // namespace caprock::nouveau::validator

#endif
