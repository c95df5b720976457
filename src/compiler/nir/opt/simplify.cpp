// The optimiser's main walk: scalarising, copy propagation, folding, rules, value numbering,
// trivial phis and constant branches, all at once.

#include <array>
#include <vector>

#include "compiler/nir/builder.h"
#include "compiler/nir/opt/alu_emitter.h"
#include "compiler/nir/opt/dead_cf.h"
#include "compiler/nir/opt/opt.h"
#include "util/bit_set.h"

namespace caprock::nir {
namespace {

// A loop's phi turns out trivial only after its users were seen, which takes another walk.
constexpr unsigned kMaxWalks = 3;

class Simplifier {
 public:
  Simplifier(Function& function, const OptSettings& settings, Steps steps, uint32_t settled)
      : function_(function),
        emitter_(function, settings, steps),
        live_(function.num_blocks),
        settled_(settled),
        disturbed_(settled) {}

  bool run() {
    for (Block& block : function_.blocks()) visit(block);
    for (const auto& [branch, taken] : constant_ifs_) replace_with_branch(*branch, taken);
    const bool removed = saw_dead_code_ && remove_unreachable_code(function_);
    return emitter_.changed || !constant_ifs_.empty() || removed;
  }

  bool wants_another_walk() const { return wants_another_walk_; }

 private:
  // Where a boolean is known, because an if tested it.
  struct Tested {
    const Block* true_in = nullptr;
    const Block* false_in = nullptr;
  };

  void visit(Block& block) {
    if (auto* loop = block.prev ? block.prev->as<Loop>() : nullptr) revisit_phis(*loop, block);
    if (emitter_.has(Steps::dead_cf) && !is_reached(block)) {
      saw_dead_code_ |= block.prev != nullptr;
      return;
    }
    live_.set(block.index);
    block_ = &block;
    for (Phi& phi : block.phis()) visit(phi);
    for (Instr& instr : LinkedRange<Instr, next_instr>(Cursor::after_phis(block).next()))
      visit(instr);
    if (auto* branch = block.next ? block.next->as<If>() : nullptr) visit(*branch);
  }

  static Instr* next_instr(Instr* instr) { return instr->next; }

  bool is_reached(const Block& block) const {
    if (const If* branch = !block.prev && block.parent ? block.parent->as<If>() : nullptr)
      if (const_value(branch->condition.def) == uint64_t{block.in_else}) return false;
    for (const Block* pred : block.predecessors)
      if (live_.test(pred->index)) return true;
    return block.index == 0;
  }

  void visit(If& branch) {
    if (!emitter_.has(Steps::dead_cf)) return;
    update(branch.condition, *block_);
    if (const auto value = const_value(branch.condition.def))
      return constant_ifs_.push_back({&branch, *value != 0});
    learn(*branch.condition.def, {branch.then_list.first_block(), branch.else_list.first_block()},
          0);
  }

  void learn(const Def& condition, Tested where, unsigned depth) {
    if (condition.num_components != 1 || depth > 3) return;
    if (condition.index >= tested_.size()) tested_.resize(function_.num_defs);
    Tested& known = tested_[condition.index];
    if (where.true_in) known.true_in = where.true_in;
    if (where.false_in) known.false_in = where.false_in;
    const auto* alu = condition.as<Alu>();
    if (!alu || (alu->op != Op::inot && alu->op != Op::iand && alu->op != Op::ior)) return;
    if (alu->op == Op::inot) std::swap(where.true_in, where.false_in);
    if (alu->op == Op::iand) where.false_in = nullptr;
    if (alu->op == Op::ior) where.true_in = nullptr;
    for (const Src& src : alu->srcs()) learn(*src.def, where, depth + 1);
  }

  // The simplest name, in `block`, of a component.
  Scalar resolve(Scalar value, const Block& block) {
    while (const auto* alu = value.def->as<Alu>()) {
      if (alu->op > Op::vec16) break;
      value = alu->op == Op::mov ? alu->src[0].scalar(value.comp) : alu->src[value.comp].scalar();
    }
    const Def& def = *value.def;
    if (def.num_components > 1) {
      if (const auto constant = const_value(value))
        return emitter_.constant(*constant, def.bit_size);
    } else if (def.bit_size == 1 && def.index < tested_.size()) {
      const Tested known = tested_[def.index];
      if (known.true_in && known.true_in->dominates(block)) return emitter_.constant(1, 1);
      if (known.false_in && known.false_in->dominates(block)) return emitter_.constant(0, 1);
    }
    return value;
  }

  // For a source without a swizzle, which earlier visits have already freed of copies.
  void update(Src& src, const Block& block) {
    if (src.def->bit_size != 1 || src.def->num_components != 1) return;
    Def* value = resolve({src.def}, block).def;
    if (value == src.def || value->num_components != 1) return;
    src.set(value);
    emitter_.changed = true;
  }

  // Also removes the ALU instructions that only `instr` used, which keeps use counts true.
  void remove(Instr& instr) {
    emitter_.changed = true;
    for (Instr* dead = &instr; dead;) {
      for (Src& src : dead->srcs()) {
        Alu* operand = src.def->as<Alu>();
        src.set(nullptr);
        if (operand && operand->is_unused() && dead->kind != InstrKind::phi)
          dead_.push_back(operand);
      }
      dead->remove();
      dead = dead_.empty() ? nullptr : dead_.back();
      if (dead) dead_.pop_back();
    }
  }

  void replace(Instr& instr, Def* value) {
    if (value == &instr) return;
    if (settled_)
      for (const Src& use : instr.uses())
        if (!use.is_if() && use.parent_instr()->index < settled_)
          disturbed_.set(use.parent_instr()->index);
    instr.replace_uses(value);
    remove(instr);
  }

  void visit(Instr& instr) {
    switch (instr.kind) {
      case InstrKind::alu: return visit(*instr.as<Alu>());
      case InstrKind::load_const:
        if (emitter_.has(Steps::cse)) replace(instr, emitter_.number(*instr.as<LoadConst>()));
        return;
      case InstrKind::intrinsic:
        if (!emitter_.has(Steps::fold) || fold(*instr.as<Intrinsic>()))
          number(*instr.as<Intrinsic>());
        return;
      case InstrKind::tex:
        if (emitter_.has(Steps::fold)) emitter_.changed |= drop_zero_sources(*instr.as<Tex>());
        return number(instr);
      case InstrKind::deref:
      case InstrKind::undef: return number(instr);
      default: return;
    }
  }

  void number(Instr& instr) {
    if (emitter_.has(Steps::cse)) replace(instr, emitter_.values.number(instr));
  }

  void number(Intrinsic& intrinsic) {
    const bool is_derivative =
        intrinsic.op >= IntrinsicOp::ddx && intrinsic.op <= IntrinsicOp::ddy_coarse;
    if (intrinsic.can_reorder() || is_derivative) number(intrinsic.parent());
  }

  // Returns whether the intrinsic is still there.
  bool fold(Intrinsic& intrinsic) {
    for (Src& src : intrinsic.srcs()) update(src, *block_);
    emitter_.place_before(intrinsic);
    const Folded folded = fold_intrinsic(emitter_, intrinsic);
    if (folded.value) intrinsic.replace_uses(folded.value);
    if (folded.remove) remove(intrinsic);
    return !folded.remove;
  }

  bool is_settled(const Alu& alu, std::span<const Scalar> srcs) const {
    const auto untouched = [&](const Def& def) {
      return def.index < settled_ && !disturbed_.test(def.index);
    };
    if (!untouched(alu)) return false;
    for (size_t i = 0; i < srcs.size(); ++i)
      if (srcs[i].def != alu.src[i].def || !untouched(*srcs[i].def)) return false;
    return true;
  }

  void visit(Alu& alu) {
    if (alu.is_unused()) return remove(alu);
    emitter_.place_before(alu);
    const OpInfo& info = alu.info();
    const std::span<Scalar> srcs(srcs_.data(), alu.num_srcs);
    const std::span<Scalar> results(results_.data(), alu.num_components);
    if (alu.op <= Op::vec16) {
      for (uint8_t c = 0; c < alu.num_components; ++c)
        results[c] =
            resolve(alu.op == Op::mov ? alu.src[0].scalar(c) : alu.src[c].scalar(), *block_);
      const bool keeps_shape = alu.op != Op::mov || alu.num_components == 1;
      return replace(alu, emitter_.gather(results, keeps_shape ? &alu : nullptr));
    }
    if (info.output_size) {
      size_t count = 0;
      for (unsigned i = 0; i < alu.num_srcs; ++i)
        for (unsigned c = 0; c < info.input_sizes[i]; ++c)
          srcs_[count++] = resolve(alu.src[i].scalar(c), *block_);
      expand_horizontal(emitter_, alu.op, {srcs_.data(), count}, results);
    } else {
      for (unsigned c = 0; c < alu.num_components; ++c) {
        for (unsigned i = 0; i < alu.num_srcs; ++i)
          srcs[i] = resolve(alu.src[i].scalar(c), *block_);
        results[c] = results.size() == 1 ? emitter_.simplify(alu, srcs, is_settled(alu, srcs))
                                         : emitter_.emit(alu.op, srcs);
      }
    }
    if (results[0].def != &alu) replace(alu, emitter_.gather(results));
  }

  void visit(Phi& phi) {
    if (phi.num_components > 1) return scalarize(phi);
    if (!emitter_.has(Steps::phis)) return;
    if (Def* value = sole_value(phi, phi.block->index)) return replace(phi, value);
    if (Def* condition = as_condition(phi)) return replace(phi, condition);
    number(phi);
  }

  void revisit_phis(const Loop& loop, const Block& after) {
    if (!emitter_.has(Steps::phis) || !live_.test(loop.header()->index)) return;
    for (Phi& phi : loop.header()->phis()) {
      Def* value = sole_value(phi, after.index);
      if (!value) continue;
      replace(phi, value);
      wants_another_walk_ = true;
    }
  }

  // The one value that reaches a phi. Blocks from `unvisited` on may yet turn out to be live.
  Def* sole_value(Phi& phi, uint32_t unvisited) {
    Def* only = nullptr;
    bool skipped_undef = false;
    for (const Src& src : phi.srcs()) {
      if (src.def == &phi || (src.pred->index < unvisited && !live_.test(src.pred->index)))
        continue;
      if (src.def->kind == InstrKind::undef) {
        skipped_undef = true;
      } else if (only && only != src.def) {
        return nullptr;
      } else {
        only = src.def;
      }
    }
    if (!only) return emitter_.undef(1, phi.bit_size);
    const Block* home = only->parent().block;
    return !skipped_undef || (home != phi.block && home->dominates(*phi.block)) ? only : nullptr;
  }

  // A phi that is true from an if's first branch and false from its second.
  Def* as_condition(const Phi& phi) {
    const If* branch = phi.block->prev ? phi.block->prev->as<If>() : nullptr;
    if (!branch || phi.bit_size != 1 || phi.num_srcs != 2) return nullptr;
    const auto from_then = const_value(phi.src_from(branch->then_list.last_block())->def);
    const auto from_else = const_value(phi.src_from(branch->else_list.last_block())->def);
    return from_then == 1U && from_else == 0U ? branch->condition.def : nullptr;
  }

  void scalarize(Phi& phi) {
    std::array<Def*, kMaxComponents> parts{};
    const std::span<Def*> components(parts.data(), phi.num_components);
    for (uint8_t c = 0; c < phi.num_components; ++c) {
      Phi* part = function_.make_instr<Phi>(phi.num_srcs, 1, phi.bit_size);
      part->capacity = phi.num_srcs;
      part->line = phi.line;
      insert_instr(Cursor::before(phi), part);
      for (uint32_t i = 0; i < phi.num_srcs; ++i) {
        part->src[i].pred = phi.src[i].pred;
        part->src[i].set(component_at_end({phi.src[i].def, c}, *phi.src[i].pred));
      }
      components[c] = part;
    }
    replace(phi, Builder(Cursor::after_phis(*phi.block)).vec(components));
    for (Def* part : components) visit(*part->as<Phi>());
  }

  Def* component_at_end(Scalar value, Block& block) {
    value = chase_movs(value);
    if (const auto constant = const_value(value))
      return emitter_.constant(*constant, value.def->bit_size).def;
    if (value.def->kind == InstrKind::undef) return emitter_.undef(1, value.def->bit_size);
    return Builder(Cursor::before_jump(block)).channel(value);
  }

  struct ConstantIf {
    If* branch;
    bool taken;
  };

  Function& function_;
  AluEmitter emitter_;
  BitSet live_;
  uint32_t settled_;
  BitSet disturbed_;  // Settled instructions that have had an operand replaced.
  Block* block_ = nullptr;
  std::vector<Tested> tested_;
  std::vector<ConstantIf> constant_ifs_;
  std::vector<Instr*> dead_;
  std::array<Scalar, kMaxAluInputs> srcs_;
  std::array<Scalar, kMaxComponents> results_;
  bool saw_dead_code_ = false;
  bool wants_another_walk_ = false;
};

}  // namespace

bool simplify(Function& function, const OptSettings& settings, Steps steps, uint32_t settled) {
  bool progress = false;
  for (unsigned walk = 0; walk < kMaxWalks; ++walk) {
    function.require(Metadata::dominance);
    Simplifier simplifier(function, settings, steps, walk ? 0 : settled);
    progress |= simplifier.run();
    if (!simplifier.wants_another_walk()) break;
  }
  return progress;
}

}  // namespace caprock::nir
