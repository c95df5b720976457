// Loads, stores and atomics of buffers, shared memory and scratch.
#include <algorithm>
#include <bit>

#include "intel/compiler/select/access.h"
#include "util/diagnostic.h"
#include "util/small_vector.h"

namespace caprock::brw {
namespace {

using intel::LscDataSize;
using intel::LscOp;
using nir::IntrinsicOp;
using Table = BindingTable::Table;

Memory memory_of(mem::Mode mode) {
  if (mode == mem::Mode::shared) return Memory::shared;
  return mode == mem::Mode::scratch ? Memory::scratch : Memory::global;
}

LscOp atomic_operation(nir::AtomicOp op) {
  constexpr LscOp kOperations[] = {LscOp::atomic_add,     LscOp::atomic_min,  LscOp::atomic_umin,
                                   LscOp::atomic_max,     LscOp::atomic_umax, LscOp::atomic_and,
                                   LscOp::atomic_or,      LscOp::atomic_xor,  LscOp::atomic_store,
                                   LscOp::atomic_cmpxchg, LscOp::atomic_fadd, LscOp::atomic_fmin,
                                   LscOp::atomic_fmax};
  return kOperations[static_cast<int>(op)];
}

// A load, store or atomic of up to four aligned dwords, or of one narrower value.
class AccessSelector {
 public:
  AccessSelector(Selection& s, const nir::Intrinsic& instr, mem::Mode mode, const Reg& binding,
                 nir::Def* address)
      : s_(s), instr_(instr), address_(address) {
    access_.mode = mode;
    access_.binding = binding;
    access_.reorderable = instr.can_reorder();
  }

  bool select() {
    if (instr_.has(nir::Index::atomic_op)) {
      access_.address = address_at(0);
      select_atomic(s_, instr_, access_);
      return true;
    }
    const nir::Def& value =
        *(instr_.has_def() ? &instr_ : static_cast<const nir::Def*>(instr_.src[0].def));
    if (value.bit_size > 32 || (value.bit_size < 32 && value.num_components > 1) ||
        value.num_components > 4)
      fail_unsupported("a memory access that was not lowered to dwords");
    access_.op = instr_.has_def() ? LscOp::load : LscOp::store;
    access_.alignment = instr_.alignment();
    if (value.bit_size < 32)
      access_.data_size = value.bit_size == 8 ? LscDataSize::d8u32 : LscDataSize::d16u32;
    access_.components = access_.mode == mem::Mode::scratch ? 1 : value.num_components;
    for (unsigned first = 0; first < value.num_components; first += access_.components)
      transfer(first);
    return true;
  }

 private:
  // Lanes are interleaved dword by dword, so that one access touches few cache lines.
  Reg scratch_address(unsigned offset) {
    const Builder& bld = s_.bld;
    const Reg lanes = s_.cached(Selection::Cached::scratch_lanes, 0,
                                [&] { return bld.shl(s_.channel_numbers(), 2); });
    const Reg index = s_.dword({address_, 0});
    const auto spread = [&](uint32_t at) { return (at & ~3U) * bld.width() + (at & 3); };
    if (index.is_imm()) return bld.add(lanes, spread(index.nr + offset));
    const unsigned shift = std::countr_zero(bld.width());
    if (instr_.alignment() >= 4 && instr_.base() % 4 == 0) {
      if (!scaled_index_.exists())
        scaled_index_ = bld.alu(Opcode::add, Type::ud, {bld.shl(index, shift), lanes});
      return bld.add(scaled_index_, spread(offset));
    }
    const Reg at = bld.add(index, offset);
    const Reg row = bld.alu(Opcode::add, Type::ud, {bld.shl(bld.and_(at, ~3U), shift), lanes});
    return bld.alu(Opcode::or_, Type::ud, {row, bld.and_(at, 3)});
  }

  Reg address_at(unsigned offset) {
    if (instr_.has(nir::Index::base)) offset += instr_.base();
    if (address_->bit_size == 64) {
      const Reg whole = s_.bld.vgrf(Type::uq);
      for (unsigned half : {0, 1})
        s_.bld.mov(subscript(whole, Type::ud, half), s_.dword({address_, 0}, half));
      return whole;
    }
    if (access_.mode == mem::Mode::scratch) return scratch_address(offset);
    const Reg address = s_.bld.add(s_.dword({address_, 0}), offset);
    return s_.bld.gather({&address, 1});
  }

  void transfer(unsigned first) {
    access_.address = address_at(4 * first);
    if (access_.op == LscOp::load) {
      const Reg loaded = emit_access(s_, access_);
      for (unsigned i = 0; i < access_.components; ++i)
        s_.define(instr_, first + i, s_.bld.offset(loaded, i));
      return;
    }
    InlineVector<Reg, 4> data;
    for (unsigned i = 0; i < access_.components; ++i)
      data.push_back(s_.dword({instr_.src[0].def, static_cast<uint8_t>(first + i)}));
    access_.data0 = s_.bld.gather(data);
    emit_access(s_, access_, false);
  }

  Selection& s_;
  const nir::Intrinsic& instr_;
  nir::Def* address_;
  Access access_;
  Reg scaled_index_;
};

}  // namespace

Reg emit_access(Selection& s, const Access& access, bool has_result) {
  const bool is_load = access.op == LscOp::load || access.op == LscOp::load_cmask;
  const bool is_scratch = access.mode == mem::Mode::scratch;
  const bool includes_helpers = !access.transpose && (is_load || is_scratch);
  const auto binding_type = access.binding.exists() ? intel::LscAddressType::bti
                            : is_scratch            ? intel::LscAddressType::ss
                                                    : intel::LscAddressType::flat;
  const unsigned flags =
      (access.transpose ? mem::kTranspose : 0) | (includes_helpers ? mem::kIncludeHelpers : 0);
  const Opcode opcode = is_load                ? Opcode::memory_load_logical
                        : is_atomic(access.op) ? Opcode::memory_atomic_logical
                                               : Opcode::memory_store_logical;
  const Builder bld = access.transpose ? s.bld.scalar() : s.bld;
  Inst* inst =
      bld.emit(opcode, has_result ? bld.vgrf(Type::ud, access.components) : null_of(Type::ud),
               {imm_enum(access.op), imm_enum(access.mode), imm_enum(binding_type), access.binding,
                access.address, imm_ud(access.coordinates), imm_ud(access.alignment),
                imm_enum(access.data_size), imm_ud(access.components), imm_ud(flags), access.data0,
                access.data1});
  inst->size_written *= access.components;
  inst->has_side_effects = !is_load;
  if (!access.reorderable) inst->memory = memory_of(access.mode);
  if (!is_load && !is_scratch && s.shader.stage == Stage::fragment)
    predicated(inst, {kDeadPixelFlag, true});
  return has_result ? inst->dst : Reg();
}

void select_atomic(Selection& s, const nir::Intrinsic& instr, Access access) {
  if (instr.bit_size != 32)
    fail_unsupported("{}-bit atomics on {}", instr.bit_size, s.device().name);
  access.op = atomic_operation(instr.atomic_op());
  if (access.op == LscOp::atomic_fadd && !s.device().has_lsc)
    fail_unsupported("atomic float addition on {}", s.device().name);
  const unsigned count = intel::atomic_operand_count(access.op);
  const Reg first = s.dword({instr.src[instr.num_srcs - count].def, 0});
  const Reg last = s.dword({instr.src[instr.num_srcs - 1].def, 0});
  if (access.op == LscOp::atomic_add && (first == imm_ud(1) || first == imm_ud(~0U))) {
    access.op = first.nr == 1 ? LscOp::atomic_inc : LscOp::atomic_dec;
  } else {
    access.data0 = s.bld.gather({&first, 1});
    if (count == 2) access.data1 = s.bld.gather({&last, 1});
  }
  const Reg old = emit_access(s, access, !instr.is_unused());
  if (old.exists()) s.define(instr, 0, old);
}

bool select_memory(Selection& s, const nir::Intrinsic& instr) {
  const unsigned first = instr.has(nir::Index::write_mask);  // A store's value comes before.
  const auto unbound = [&](mem::Mode mode) {
    return AccessSelector(s, instr, mode, {}, instr.src[first].def).select();
  };
  const auto in_table = [&](Table table) {
    const Reg binding = s.table_index(table, instr.src[first].def);
    return AccessSelector(s, instr, mem::Mode::untyped, binding, instr.src[first + 1].def).select();
  };
  const auto in_surface = [&](intel::SurfaceKind kind) {
    const Reg binding = imm_ud(s.bindings.index_of({kind}));
    return AccessSelector(s, instr, mem::Mode::untyped, binding, instr.src[0].def).select();
  };
  switch (instr.op) {
    case IntrinsicOp::load_ubo: return in_table(Table::ubo);
    case IntrinsicOp::load_push_constant: return in_surface(intel::SurfaceKind::push_constants);
    case IntrinsicOp::load_constant: return in_surface(intel::SurfaceKind::constant_data);
    case IntrinsicOp::load_ssbo:
    case IntrinsicOp::store_ssbo:
    case IntrinsicOp::ssbo_atomic:
    case IntrinsicOp::ssbo_atomic_swap: return in_table(Table::ssbo);
    case IntrinsicOp::load_global:
    case IntrinsicOp::store_global:
    case IntrinsicOp::global_atomic:
    case IntrinsicOp::global_atomic_swap: return unbound(mem::Mode::untyped);
    case IntrinsicOp::load_shared:
    case IntrinsicOp::store_shared:
    case IntrinsicOp::shared_atomic:
    case IntrinsicOp::shared_atomic_swap: return unbound(mem::Mode::shared);
    case IntrinsicOp::load_scratch:
    case IntrinsicOp::store_scratch: return unbound(mem::Mode::scratch);
    case IntrinsicOp::get_ssbo_size: {
      const Reg surface = s.table_index(Table::ssbo, instr.src[0].def);
      s.define(instr, 0, s.bld.alu(Opcode::get_buffer_size, Type::ud, {surface}));
      return true;
    }
    default: return false;
  }
}

}  // namespace caprock::brw
