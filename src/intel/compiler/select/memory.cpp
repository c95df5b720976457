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

// One NIR access, as the messages that its width, alignment and write mask allow.
class Splitter {
 public:
  Splitter(Selection& s, const nir::Intrinsic& instr, mem::Mode mode, const Reg& binding,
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
    } else if (instr_.has_def()) {
      transfer(instr_, 0, instr_.num_components);
    } else {
      access_.op = LscOp::store;
      for (uint32_t mask = instr_.write_mask(); mask;) {
        const unsigned first = std::countr_zero(mask);
        const unsigned count = std::countr_one(mask >> first);
        transfer(*instr_.src[0].def, first, count);
        mask &= ~low_bits(first + count);
      }
    }
    return true;
  }

 private:
  unsigned alignment_at(unsigned offset) const {
    const unsigned rest = (instr_.align_offset() + offset) % instr_.align_mul();
    return rest ? rest & -rest : instr_.align_mul();
  }

  Reg global_address(unsigned offset) {
    const Builder& bld = s_.bld;
    Reg low = s_.dword({address_, 0}, 0);
    Reg high = s_.dword({address_, 0}, 1);
    if (offset) {
      low = bld.add(s_.in_register(low), offset);
      const Reg carry =
          bld.cmp(bld.vgrf(Type::ud), low, imm_ud(offset), CondMod::l, s_.scratch_flag())->dst;
      high = bld.alu(Opcode::add, Type::d, {negate(retype(carry, Type::d)), retype(high, Type::d)});
    }
    const Reg whole = bld.vgrf(Type::uq);
    bld.mov(subscript(whole, Type::ud, 0), low);
    bld.mov(subscript(whole, Type::ud, 1), high);
    return whole;
  }

  // Lanes are interleaved dword by dword, so that one access touches few cache lines.
  Reg scratch_address(unsigned offset) {
    const Builder& bld = s_.bld;
    const Reg lanes = s_.cached(Selection::Cached::scratch_lanes, 0,
                                [&] { return bld.shl(s_.channel_numbers(), 2); });
    const Reg index = s_.dword({address_, 0});
    const auto spread = [&](uint32_t at) { return (at & ~3U) * bld.width() + (at & 3); };
    if (index.is_imm()) return bld.add(lanes, spread(index.nr + offset));
    const unsigned shift = std::countr_zero(bld.width());
    if (alignment_at(0) >= 4 && instr_.base() % 4 == 0) {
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
    if (address_->bit_size == 64) return global_address(offset);
    if (access_.mode == mem::Mode::scratch) return scratch_address(offset);
    const Reg address = s_.bld.add(s_.dword({address_, 0}), offset);
    return s_.bld.gather({&address, 1});
  }

  Reg dword_of(nir::Def& value, unsigned byte) {
    const unsigned bytes = value.bit_size / 8;
    const auto comp = static_cast<uint8_t>(byte / bytes);
    if (bytes >= 4) return s_.dword({&value, comp}, byte % bytes / 4);
    const Type part = unsigned_type(bytes);
    const Reg whole = s_.bld.copy(Type::ud, s_.typed({&value, comp}, part));
    for (uint8_t i = 1; i < 4 / bytes; ++i)
      s_.bld.mov(subscript(whole, part, i),
                 s_.typed({&value, static_cast<uint8_t>(comp + i)}, part));
    return whole;
  }

  void transfer(const nir::Def& value, unsigned first, unsigned count) {
    const unsigned bytes = value.bit_size / 8;
    for (unsigned at = first * bytes, end = at + count * bytes; at < end;) {
      const unsigned alignment = alignment_at(at);
      const bool whole_dwords = alignment >= 4 && end - at >= 4;
      const unsigned limit = access_.mode == mem::Mode::scratch ? 4 : 16;
      const unsigned size = whole_dwords ? std::min((end - at) & ~3U, limit) : std::min(bytes, 4U);
      const Reg loaded = transfer_piece(at, size, alignment);
      if (loaded.exists() && size < bytes) {
        s_.define(value, at / 8, loaded, at % 8 / 4);
      } else if (loaded.exists()) {
        define_from_dwords(s_, value, at / bytes, size / bytes, 0,
                           [&](unsigned i) { return s_.bld.offset(loaded, i); });
      }
      at += size;
    }
  }

  Reg transfer_piece(unsigned at, unsigned size, unsigned alignment) {
    Access access = access_;
    access.address = address_at(at);
    access.alignment = alignment;
    access.components = div_round_up(size, 4);
    if (size < 4) access.data_size = size == 1 ? LscDataSize::d8u32 : LscDataSize::d16u32;
    if (access.op == LscOp::load) return emit_access(s_, access);

    nir::Def& value = *instr_.src[0].def;
    InlineVector<Reg, 4> data;
    if (size < 4) data.push_back(s_.dword({&value, static_cast<uint8_t>(at / size)}));
    for (unsigned i = 0; i < size / 4; ++i) data.push_back(dword_of(value, at + 4 * i));
    access.data0 = s_.bld.gather(data);
    return emit_access(s_, access, false);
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
    return Splitter(s, instr, mode, {}, instr.src[first].def).select();
  };
  const auto in_table = [&](Table table) {
    const Reg binding = s.table_index(table, instr.src[first].def);
    return Splitter(s, instr, mem::Mode::untyped, binding, instr.src[first + 1].def).select();
  };
  const auto in_surface = [&](intel::SurfaceKind kind) {
    const Reg binding = imm_ud(s.bindings.index_of({kind}));
    return Splitter(s, instr, mem::Mode::untyped, binding, instr.src[0].def).select();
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
