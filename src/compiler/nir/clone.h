#pragma once

#include <memory>
#include <unordered_map>
#include <utility>
#include <vector>

#include "compiler/nir/nir.h"

namespace caprock::nir {

// Copies code into a function, for inlining and unrolling. What has no mapping stands for itself.
class Cloner {
 public:
  explicit Cloner(Function& into) : into_(into) {}

  void map(const Def* original, Def* copy);
  void map(const Variable* original, Variable* copy) { variables_[original] = copy; }
  void map(const Function* original, Function* copy) { functions_[original] = copy; }
  Def* lookup(Def* original) const;
  // Blocks of the lists cloned so far. The first and last of a list may be merged away when it is
  // inserted.
  Block* lookup(Block* original) const;
  // Forgets values and blocks, in time proportional to how many were mapped.
  void reset();

  // A copy in no block. A phi gets its sources only within clone_list.
  Instr* clone_instr(const Instr& instr);
  // A detached copy, for insert_list. Phis of the list's first block are left out: map them first.
  CfList clone_list(const CfList& list);

 private:
  void copy_block(const Block& from, Block& to, bool with_phis);
  void copy_list(const CfList& from, CfList& to, bool with_leading_phis);
  CfNode* copy_node(const CfNode& node);
  Instr* copy_fields(const Instr& instr);

  Function& into_;
  std::vector<Def*> defs_;
  std::vector<uint32_t> mapped_;
  std::unordered_map<const Block*, Block*> blocks_;
  std::unordered_map<const Variable*, Variable*> variables_;
  std::unordered_map<const Function*, Function*> functions_;
  std::vector<std::pair<const Phi*, Phi*>> pending_phis_;
};

// An independent copy, with values numbered afresh.
std::unique_ptr<Shader> clone_shader(const Shader& shader);

}  // namespace caprock::nir
