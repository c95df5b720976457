#include "compiler/nir/opt/memory_access.h"

#include <algorithm>

#include "compiler/nir/builder.h"
#include "util/bits.h"

namespace caprock::nir {
namespace {

constexpr unsigned kMaxAddressDepth = 6;

class AddressParser {
 public:
  // Returns false if there are too many terms.
  bool add(Scalar value, uint64_t factor, unsigned depth) {
    value = chase_movs(value);
    if (const auto known = const_value(value)) {
      constant += *known * factor;
      return true;
    }
    const auto* alu = depth && value.def->num_components == 1 ? value.def->as<Alu>() : nullptr;
    if (!alu) return add_term(value, factor);
    const Scalar first = alu->src[0].scalar();
    if (alu->op == Op::iadd)
      return add(first, factor, depth - 1) && add(alu->src[1].scalar(), factor, depth - 1);
    if (alu->op == Op::ineg) return add(first, -factor, depth - 1);
    const bool scales = alu->op == Op::imul || alu->op == Op::ishl;
    const auto scale = scales ? const_value(alu->src[1].scalar()) : std::nullopt;
    if (!scale) return add_term(value, factor);
    return add(first, alu->op == Op::imul ? factor * *scale : factor << (*scale % alu->bit_size),
               depth - 1);
  }

  AddressBase base;
  uint64_t constant = 0;

 private:
  bool add_term(Scalar value, uint64_t factor) {
    AddressBase::Term carried{value, factor & low_bits(value.def->bit_size)};
    for (AddressBase::Term& term : base.terms) {
      if (!term.value.def || term.value == carried.value) {
        term = {carried.value, term.factor + carried.factor};
        return true;
      }
      if (carried.value.def->index < term.value.def->index) std::swap(term, carried);
    }
    return false;
  }
};

Spaces space_of(IntrinsicOp op) {
  using enum IntrinsicOp;
  if (op >= load_ssbo && op <= global_atomic_swap) return Spaces::buffer;
  if (op >= load_shared && op <= shared_atomic_swap) return Spaces::shared;
  if (op == load_scratch || op == store_scratch) return Spaces::scratch;
  if (op >= image_deref_load && op <= image_atomic_swap) return Spaces::buffer;
  return op >= load_deref && op <= deref_atomic_swap ? Spaces::all : Spaces::none;
}

bool has_access(const Intrinsic& intrinsic, Access wanted) {
  return intrinsic.has(Index::access) && has_any(intrinsic.access(), wanted);
}

}  // namespace

std::optional<MemoryAccess> as_memory_access(Instr& instr) {
  auto* intrinsic = instr.as<Intrinsic>();
  if (!intrinsic || !intrinsic->has(Index::align_mul) ||
      has_access(*intrinsic, Access::volatile_ | Access::coherent))
    return std::nullopt;
  const bool is_store = !instr.has_def();
  if ((is_store ? instr.src[0].def->bit_size : instr.bit_size) < 8) return std::nullopt;

  Def* address = instr.srcs().back().def;
  AddressParser parser;
  for (unsigned depth = kMaxAddressDepth; !parser.add({address}, 1, depth); depth /= 2) parser = {};
  parser.base.bit_size = address->bit_size;
  if (instr.num_srcs - is_store == 2) {
    parser.base.constant_slot = const_value(instr.src[is_store].def);
    if (!parser.base.constant_slot) parser.base.slot = instr.src[is_store].def;
  }
  if (intrinsic->has(Index::base)) parser.constant += intrinsic->base();
  // Far-off constants stay inside the base, so that sums of offsets cannot overflow.
  const int64_t offset = sign_extend(parser.constant, address->bit_size);
  if (offset != sign_extend(offset, 48)) return std::nullopt;
  return MemoryAccess{intrinsic, parser.base, offset,
                      intrinsic->can_reorder() ? Spaces::none : space_of(intrinsic->op), is_store};
}

bool may_overlap(const MemoryAccess& a, const MemoryAccess& b) {
  if (!has_any(a.space, b.space)) return false;
  if (a.base == b.base) return a.offset < b.end() && b.offset < a.end();
  const bool other_buffer =
      a.base.constant_slot && b.base.constant_slot && a.base.constant_slot != b.base.constant_slot;
  return !other_buffer ||
         !(has_access(*a.instr, Access::restrict_) || has_access(*b.instr, Access::restrict_));
}

Spaces spaces_written(const Instr& instr) {
  const auto* intrinsic = instr.as<Intrinsic>();
  if (!intrinsic) return instr.kind == InstrKind::call ? Spaces::all : Spaces::none;
  if (intrinsic->op == IntrinsicOp::barrier) return Spaces::buffer | Spaces::shared;
  // A demoted lane's stores are dropped.
  if (intrinsic->op == IntrinsicOp::demote || intrinsic->op == IntrinsicOp::demote_if)
    return Spaces::buffer;
  const bool writes = !intrinsic->info().can_eliminate || has_access(*intrinsic, Access::volatile_);
  return writes ? space_of(intrinsic->op) : Spaces::none;
}

Spaces spaces_observed(const Instr& instr) {
  const auto* intrinsic = instr.as<Intrinsic>();
  if (!intrinsic) return spaces_written(instr);
  if (intrinsic->op >= IntrinsicOp::terminate && intrinsic->op <= IntrinsicOp::demote_if)
    return Spaces::all;
  return intrinsic->can_reorder() ? Spaces::none : space_of(intrinsic->op) | spaces_written(instr);
}

void shift_address(Intrinsic& access, int64_t bytes) {
  Src& address = access.srcs().back();
  Builder b(access);
  const auto constant = const_value(address.def);
  if (access.has(Index::base) && !access.has(Index::range) && access.base() + bytes >= 0) {
    access.set_base(access.base() + bytes);
  } else {
    if (bytes < 0 && access.has(Index::base)) {
      // The offset from the base must not wrap, so the base moves first.
      const uint32_t lowered = std::min<int64_t>(access.base(), -bytes);
      access.set_base(access.base() - lowered);
      if (access.has(Index::range) && access.range() + lowered > lowered)
        access.set_range(access.range() + lowered);
      access.set_align_offset((access.align_offset() - lowered) & (access.align_mul() - 1));
      bytes += lowered;
    }
    address.set(constant ? b.imm_int(*constant + bytes, address.def->bit_size)
                         : b.iadd_imm(address.def, bytes));
  }
  access.set_align_offset((access.align_offset() + bytes) & (access.align_mul() - 1));
}

}  // namespace caprock::nir
