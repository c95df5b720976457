// Branches that coalescing has left empty or short.
#include <algorithm>
#include <span>
#include <vector>

#include "intel/compiler/passes.h"

namespace caprock::brw {
namespace {

// A branch of more instructions is worth jumping over.
constexpr size_t kMaxPredicated = 4;
// A quad's jump to the end pays if it skips a texture or this many instructions.
constexpr unsigned kWorthHalting = 40;

bool is_loop_exit(const Inst& inst) {
  return inst.opcode == Opcode::break_ || inst.opcode == Opcode::continue_;
}

// Scalar arithmetic has no mask to begin with, and may simply run.
bool can_be_predicated(const Inst* inst) {
  if (inst->predicate != Predicate::none || inst->cond_mod != CondMod::none || inst->flags_read())
    return false;
  if (inst->dst.exists() && !inst->dst.is_vgrf() && !inst->dst.is_null()) return false;
  if (inst->no_mask) return is_alu(inst->opcode) && inst->exec_size == 1;
  return (is_alu(inst->opcode) && !inst->acc_write) || is_loop_exit(*inst) ||
         (inst->opcode == Opcode::send && inst->sfid != intel::Sfid::sampler);
}

void take_predicate(Inst& inst, const Inst& from, bool invert) {
  inst.predicate = from.predicate;
  inst.predicate_inverse = from.predicate_inverse != invert;
  inst.flag = from.flag;
}

class Simplifier {
 public:
  bool run(Shader& shader) {
    out_.reserve(shader.insts.size());
    for (Inst* inst : shader.insts) visit(*inst);
    if (out_.size() == shader.insts.size()) return false;
    shader.replace_insts(std::move(out_));
    return true;
  }

 private:
  void visit(Inst& inst) {
    switch (inst.opcode) {
      case Opcode::if_: branches_.push_back(out_.size()); break;
      case Opcode::else_:
        if (out_.size() != branches_.back() + 1) break;
        out_.back()->predicate_inverse = !out_.back()->predicate_inverse;
        return;
      case Opcode::endif:
        if (close_branch()) return;
        break;
      case Opcode::do_: loop_continues_.push_back(false); break;
      case Opcode::continue_: loop_continues_.back() = true; break;
      case Opcode::while_: close_loop(inst); break;
      default: break;
    }
    out_.push_back(&inst);
  }

  // Returns whether the branch is gone.
  bool close_branch() {
    const size_t start = branches_.back();
    branches_.pop_back();
    if (out_.back()->opcode == Opcode::else_) out_.pop_back();
    const auto body = std::span(out_).subspan(start + 1);
    const auto is_else = [](const Inst* inst) { return inst->opcode == Opcode::else_; };
    if (body.size() > kMaxPredicated + 1 ||
        body.size() - std::ranges::count_if(body, is_else) > kMaxPredicated ||
        !std::ranges::all_of(
            body, [&](const Inst* inst) { return is_else(inst) || can_be_predicated(inst); }))
      return false;

    const Inst& branch = *out_[start];
    bool in_else = false;
    size_t kept = start;
    for (Inst* inst : body) {
      if (is_else(inst)) {
        in_else = true;
        continue;
      }
      if (!inst->no_mask) take_predicate(*inst, branch, in_else);
      out_[kept++] = inst;
    }
    out_.resize(kept);
    return true;
  }

  // Lanes that continue would arrive with a stale flag.
  void close_loop(Inst& loop_end) {
    const Inst& last = *out_.back();
    if (last.opcode == Opcode::break_ && last.predicate != Predicate::none &&
        loop_end.predicate == Predicate::none && !loop_continues_.back()) {
      take_predicate(loop_end, last, true);
      out_.pop_back();
    }
    loop_continues_.pop_back();
  }

  std::vector<Inst*> out_;
  std::vector<size_t> branches_;
  std::vector<bool> loop_continues_;
};

}  // namespace

bool opt_control_flow(Shader& shader) { return Simplifier().run(shader); }

bool opt_remove_halts(Shader& shader) {
  std::vector<Inst*>& insts = shader.insts;
  const auto target = std::find_if(insts.rbegin(), insts.rend(), [](const Inst* inst) {
    return inst->opcode == Opcode::halt_target;
  });
  if (target == insts.rend()) return false;
  unsigned skipped = 0;
  bool any_left = false;
  for (auto it = target + 1; it != insts.rend(); ++it) {
    const Inst& inst = **it;
    if (inst.opcode != Opcode::halt) {
      const bool is_slow = inst.opcode == Opcode::tex_logical || inst.opcode == Opcode::do_;
      skipped += is_slow ? kWorthHalting : 1;
    } else if (inst.predicate == Predicate::all4h && skipped < kWorthHalting) {
      *it = nullptr;
    } else {
      any_left = true;
      skipped = 0;
    }
  }
  if (!any_left) *target = nullptr;
  shader.cached_cfg.reset();
  return std::erase(insts, nullptr) != 0;
}

}  // namespace caprock::brw
