// One walk in program order, in which every definition but a loop's comes before its uses.

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>
#include <vector>

#include "gallium/drivers/r600/sb/passes.h"

namespace caprock::r600::sb {
namespace {

uint64_t bits_of(const Operand& operand) { return std::bit_cast<uint64_t>(operand); }

// Orders the operands of a commutative instruction, with literals last.
uint64_t rank(const Operand& operand) {
  return operand.is_literal() ? UINT64_MAX : bits_of(operand) << 24;
}

bool same_computation(const Instr& a, const Instr& b) {
  return a.kind == b.kind && (a.kind != InstrKind::phi || a.block == b.block) && a.op == b.op &&
         a.clamp == b.clamp && a.omod == b.omod && std::ranges::equal(a.srcs(), b.srcs());
}

bool is_float_zero(const Operand& operand) {
  return operand.is_literal() && !(operand.id & ~kSignBit);
}

void become(Instr& instr, AluOp op, Operand a, Operand b = {}) {
  instr.op = op;
  instr.num_srcs = source_count(op);
  instr.src[0] = a;
  instr.src[1] = b;
}

class ValueNumbering {
 public:
  explicit ValueNumbering(Shader& shader)
      : shader_(shader),
        equal_to_(shader.values.size()),
        table_(std::bit_ceil(2 * shader.values.size() + 2)) {}

  bool run() {
    for (Block* block : shader_.blocks) {
      for (Instr& phi : block->phis) visit_phi(phi);
      for (Instr& instr : block->instrs) {
        substitute(instr);
        if (is_pure(instr)) visit_alu(instr);
      }
    }
    for (Block* block : shader_.blocks)
      if (block->parent && block->parent->is_loop())
        for (Instr& phi : block->phis) substitute(phi);
    return progress_;
  }

 private:
  void substitute(Instr& instr) {
    for (Operand& source : instr.srcs()) {
      if (!source.is_value() || equal_to_[source.id].is_none()) continue;
      const Operand known = equal_to_[source.id].modified(source.abs, source.neg);
      if (!accepts_modifiers(instr, known)) continue;
      source = known;
      progress_ = true;
    }
  }

  void visit_phi(Instr& phi) {
    substitute(phi);
    Operand only;
    for (const Operand& source : phi.srcs()) {
      if (source == phi.result() || source == only) continue;
      if (!only.is_none()) return number_phi(phi);
      only = source;
    }
    equal_to_[phi.dst[0]] = only;
  }

  void number_phi(const Instr& phi) {
    if (const Instr* earlier = find_or_add(phi)) equal_to_[phi.dst[0]] = earlier->result();
  }

  void visit_alu(Instr& instr) {
    Operand* src = instr.src;
    const AluOp before = instr.op;
    if (instr.info().commutative && rank(src[0]) > rank(src[1])) std::swap(src[0], src[1]);
    if (const std::optional<uint32_t> constant = fold(instr)) {
      instr.clamp = false;
      instr.omod = 0;
      become(instr, AluOp::mov, Operand::literal(*constant));
    } else {
      simplify(instr);
    }
    progress_ |= instr.op != before;
    if (instr.is_copy()) {
      // One with modifiers stays for the users that cannot apply them.
      equal_to_[instr.dst[0]] = src[0];
    } else if (const Instr* earlier = find_or_add(instr)) {
      for (unsigned i = 0; i < instr.num_dsts; ++i)
        if (instr.dst[i] != kNoValue && earlier->dst[i] != kNoValue)
          equal_to_[instr.dst[i]] = earlier->result(i);
    }
  }

  const Instr* find_or_add(const Instr& instr) {
    uint64_t hash = static_cast<uint64_t>(instr.op);
    for (const Operand& source : instr.srcs()) hash = (hash ^ bits_of(source)) * 0x9e3779b97f4a7c15;
    const size_t mask = table_.size() - 1;
    size_t at = hash >> 40 & mask;
    while (table_[at] && !same_computation(*table_[at], instr)) at = (at + 1) & mask;
    if (table_[at] && table_[at]->block->dominates(*instr.block)) return table_[at];
    table_[at] = &instr;
    return nullptr;
  }

  std::optional<uint32_t> fold(const Instr& instr) const {
    if (!std::ranges::all_of(instr.srcs(), [](const Operand& s) { return s.is_literal(); }))
      return std::nullopt;
    const AluFunction function = alu_function(shader_.chip, instr.op);
    if (!function) return std::nullopt;
    uint32_t result = 0;
    function(&instr.src[0].id, &instr.src[1].id, &instr.src[2].id, &result, 1);
    return instr.clamp || instr.omod ? apply_result_modifiers(result, instr.omod, instr.clamp)
                                     : result;
  }

  void simplify(Instr& instr) {
    if (instr.info().family == AluFamily::select) return simplify_select(instr);
    if (instr.info().source_type == AluType::float_) return simplify_float(instr);
    if (instr.num_srcs == 2 && instr.src[1].is_literal()) simplify_integer(instr);
  }

  void simplify_select(Instr& instr) const {
    const Operand* src = instr.src;
    if (src[1] == src[2]) return become(instr, AluOp::mov, src[1]);
    if (!src[0].is_literal()) return;
    const uint32_t sides[] = {1, 2};
    uint32_t chosen = 0;
    alu_function(shader_.chip, instr.op)(&src[0].id, &sides[0], &sides[1], &chosen, 1);
    become(instr, AluOp::mov, src[chosen]);
  }

  void simplify_float(Instr& instr) const {
    const Operand* src = instr.src;
    // Adding +0 turns -0 into +0.
    const auto adds_nothing = [&](const Operand& addend) {
      return shader_.safe_math ? addend.is_literal(kSignBit) : is_float_zero(addend);
    };
    const bool unit_factor = src[1].is_literal() && (src[1].id & ~kSignBit) == kFloatOne;
    const auto scaled = [&] { return src[1].id & kSignBit ? -src[0] : src[0]; };
    if (instr.op == AluOp::muladd_ieee) {
      if (unit_factor)
        become(instr, AluOp::add, scaled(), src[2]);
      else if (adds_nothing(src[2]))
        become(instr, AluOp::mul_ieee, src[0], src[1]);
      else if (src[0].is_literal(0) && src[1].is_literal(0) && !shader_.safe_math)
        become(instr, AluOp::mov, src[2]);
    } else if (instr.op == AluOp::mul_ieee && unit_factor) {
      become(instr, AluOp::mov, scaled());
    } else if (instr.op == AluOp::add && adds_nothing(src[1])) {
      become(instr, AluOp::mov, src[0]);
    }
  }

  void simplify_integer(Instr& instr) {
    using enum AluOp;
    Operand* src = instr.src;
    if (instr.op == sub_int) become(instr, add_int, src[0], Operand::literal(-src[1].id));
    if (const Instr* inner = shader_.def_of(src[0]);
        instr.op == add_int && inner && inner->is(add_int) && inner->src[1].is_literal()) {
      become(instr, add_int, inner->src[0], Operand::literal(inner->src[1].id + src[1].id));
      progress_ = true;
    }
    const uint32_t constant = src[1].id;
    switch (instr.op) {
      case add_int:
      case or_int:
      case xor_int:
      case lshl_int:
      case lshr_int:
      case ashr_int:
        if (constant == 0) become(instr, mov, src[0]);
        break;
      case and_int:
        if (constant == 0 || constant == ~0U) become(instr, mov, constant ? src[0] : src[1]);
        break;
      case mullo_int:
      case mullo_uint:
        if (constant <= 1)
          become(instr, mov, constant ? src[0] : src[1]);
        else if (std::has_single_bit(constant))
          become(instr, lshl_int, src[0], Operand::literal(std::countr_zero(constant)));
        break;
      default: break;
    }
  }

  Shader& shader_;
  std::vector<Operand> equal_to_;
  std::vector<const Instr*> table_;
  bool progress_ = false;
};

}  // namespace

bool number_values(Shader& shader) { return ValueNumbering(shader).run(); }

}  // namespace caprock::r600::sb
