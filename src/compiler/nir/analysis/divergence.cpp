#include "compiler/nir/analysis/divergence.h"

#include <vector>

#include "util/bit_set.h"

namespace caprock::nir {
namespace {

enum class Uniformity : uint8_t { always, as_sources, as_last_source, never };

Uniformity uniformity_of(const Intrinsic& intrinsic) {
  using enum IntrinsicOp;
  switch (intrinsic.op) {
    case load_first_vertex:
    case load_base_instance:
    case load_draw_id:
    case load_workgroup_id:
    case load_num_workgroups:
    case load_workgroup_size:
    case load_subgroup_id:
    case load_num_subgroups:
    case load_subgroup_size:
    case first_invocation:
    case ballot:
    case vote_any:
    case vote_all:
    case vote_ieq:
    case vote_feq:
    case read_first_invocation: return Uniformity::always;
    case reduce: return intrinsic.cluster_size() ? Uniformity::never : Uniformity::always;
    case read_invocation:
    case shuffle: return Uniformity::as_last_source;
    case load_ubo:
    case load_push_constant:
    case load_constant:
    case get_ssbo_size:
    case image_size:
    case image_samples:
    case ballot_bitfield_extract:
    case ballot_bit_count_reduce:
    case ballot_find_lsb:
    case ballot_find_msb: return Uniformity::as_sources;
    // Lanes that poll memory which others write may each see a different value.
    case load_ssbo:
    case load_global:
    case load_shared:
    case image_load:
      return has_any(intrinsic.access(), Access::volatile_ | Access::coherent)
                 ? Uniformity::never
                 : Uniformity::as_sources;
    default: return Uniformity::never;
  }
}

Uniformity uniformity_of(const Instr& instr) {
  if (const auto* intrinsic = instr.as<Intrinsic>()) return uniformity_of(*intrinsic);
  return Uniformity::as_sources;
}

// Everything starts uniform, and each value, if and loop turns divergent at most once.
class Divergence {
 public:
  explicit Divergence(Function& function) : function_(function), split_(function.num_blocks) {}

  void run() {
    for (Block& block : function_.blocks()) {
      if (auto* loop = block.next ? block.next->as<Loop>() : nullptr)
        loop->divergent_break = loop->divergent_continue = false;
      for (Instr& instr : block.instrs) {
        instr.divergent = false;
        if (instr.has_def() && uniformity_of(instr) == Uniformity::never) mark(instr);
      }
    }
    while (!worklist_.empty()) {
      Def* def = worklist_.back();
      worklist_.pop_back();
      for (Src& use : def->uses()) propagate(use);
    }
  }

 private:
  void mark(Def& def) {
    if (def.divergent) return;
    def.divergent = true;
    worklist_.push_back(&def);
  }

  void propagate(Src& use) {
    if (use.is_if()) return split(*use.parent_if());
    Instr& user = *use.parent_instr();
    if (user.divergent) return;
    const Uniformity uniformity = uniformity_of(user);
    if (uniformity == Uniformity::as_sources ||
        (uniformity == Uniformity::as_last_source && &use == &user.srcs().back()))
      mark(user);
  }

  void mark_phis(const Block& block) {
    for (Phi& phi : block.phis()) mark(phi);
  }

  // Lanes part at `branch`: they meet again after it, or at the target of a jump inside it.
  void split(If& branch) {
    if (branch.block_after()->predecessors.size() > 1) mark_phis(*branch.block_after());
    Loop* loop = branch.enclosing_loop();
    std::vector<If*> pending;
    if (loop) pending.push_back(&branch);
    while (!pending.empty()) {
      If& inner = *pending.back();
      pending.pop_back();
      if (!split_.insert(inner.block_after()->index)) continue;
      for (const CfList* list : {&inner.then_list, &inner.else_list}) {
        for (CfNode& node : *list)
          if (auto* nested = node.as<If>()) pending.push_back(nested);
        if (const Jump* jump = list->last_block()->jump()) split_at_jump(*loop, jump->jump);
      }
    }
  }

  // Lanes that continued miss any later break, so that break is divergent too.
  void split_at_jump(Loop& loop, JumpKind jump) {
    if (jump == JumpKind::continue_ && !loop.divergent_continue) {
      loop.divergent_continue = true;
      mark_phis(*loop.header());
    }
    if (loop.divergent_break) return;
    loop.divergent_break = true;
    mark_phis(*loop.block_after());
    const uint32_t after = loop.block_after()->index;
    for (Block& block : blocks_in(loop))
      for (Instr& instr : block.instrs)
        if (!instr.divergent && varies_by_trip(instr) && is_used_from(instr, after)) mark(instr);
  }

  static bool varies_by_trip(const Instr& instr) {
    return instr.kind != InstrKind::load_const && instr.kind != InstrKind::undef;
  }

  static bool is_used_from(const Def& def, uint32_t block_index) {
    for (const Src& use : def.uses())
      if (use.use_block()->index >= block_index) return true;
    return false;
  }

  Function& function_;
  std::vector<Def*> worklist_;
  BitSet split_;  // Ifs whose jumps are known to be divergent, by the block after them.
};

}  // namespace

void analyze_divergence(Function& function) {
  function.require(Metadata::cfg);
  Divergence(function).run();
  function.valid_metadata |= Metadata::divergence;
}

}  // namespace caprock::nir
