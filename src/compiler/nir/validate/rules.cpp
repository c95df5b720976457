#include "compiler/nir/validate/rule_ids.h"
#include "compiler/nir/validate/validate.h"

namespace caprock::nir {

std::span<const Rule> rules() {
  static constexpr Rule kRules[] = {
      {rule::kSsaDominance, "each value has one definition, and it dominates every use",
       "a use that some path reaches without the definition reads whatever the register held"},
      {rule::kUseList, "the recorded uses of a value are exactly its uses",
       "passes replace and delete values by their use lists"},
      {rule::kPhi, "phis lead their block and have one source, of their own size, per predecessor",
       "back ends turn each source into a copy on its edge"},
      {rule::kCfg,
       "predecessors and successors match the if/loop tree; a jump ends its block and has a loop "
       "to leave; no function calls itself",
       "analyses follow the edges while back ends follow the tree, and every call is inlined"},
      {rule::kAluType, "bit sizes, component counts and swizzles fit the opcode or condition",
       "folding and instruction selection read operands at the opcode's sizes"},
      {rule::kIntrinsic,
       "sources, indices and stage fit the intrinsic, texture operation or called function",
       "lowering takes sources by position and trusts alignments and masks"},
      {rule::kDeref, "a dereference chain follows its variable's type and mode",
       "offsets and aliasing are derived from the types and modes along the chain"},
      {rule::kMetadata,
       "an analysis that a pass claims to preserve equals a fresh one; a pass that reports no "
       "progress changed nothing",
       "a stale analysis misleads a later pass, and an unreported change is never validated"},
  };
  return kRules;
}

}  // namespace caprock::nir
