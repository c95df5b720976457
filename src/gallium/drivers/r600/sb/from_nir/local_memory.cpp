// Shared memory, which is the LDS, and indexed local arrays, which are registers or scratch.

#include <algorithm>
#include <bit>
#include <utility>

#include "gallium/drivers/r600/sb/from_nir/selector.h"
#include "util/diagnostic.h"

namespace caprock::r600::sb {
namespace {

using enum nir::IntrinsicOp;

constexpr uint32_t kMaxArrayRegisters = 48;

AluOp lds_op(nir::AtomicOp op, bool with_result) {
  using enum AluOp;
  constexpr AluOp kPlain[] = {lds_add, lds_min_int, lds_min_uint, lds_max_int, lds_max_uint,
                              lds_and, lds_or,      lds_xor,      lds_write,   lds_cmp_store};
  constexpr AluOp kReturning[] = {
      lds_add_ret, lds_min_int_ret, lds_min_uint_ret, lds_max_int_ret, lds_max_uint_ret,
      lds_and_ret, lds_or_ret,      lds_xor_ret,      lds_xchg_ret,    lds_cmp_xchg_ret};
  if (op > nir::AtomicOp::cmpxchg) fail_unsupported("r600 has no floating-point atomics");
  return (with_result ? kReturning : kPlain)[static_cast<size_t>(op)];
}

const nir::Src& offset_of(const nir::Intrinsic& access) { return access.src[access.num_srcs - 1]; }

}  // namespace

bool Selector::select_local_memory(const nir::Intrinsic& intrinsic) {
  const auto address = [&](unsigned component) {
    return b_.add_constant(get(offset_of(intrinsic)), intrinsic.base() + 4 * component);
  };
  const bool stores = intrinsic.op == store_shared || intrinsic.op == store_scratch;
  if (stores && intrinsic.src[0].def->bit_size != 32)
    fail_unsupported("r600 has no 8-bit or 16-bit stores");
  switch (intrinsic.op) {
    case load_shared: {
      unsigned component = 0;
      for (Operand& result : define(intrinsic))
        result = b_.alu(AluOp::lds_read_ret, address(component++));
      break;
    }
    case store_shared:
      for (unsigned c = 0, count = intrinsic.src[0].def->num_components; c < count; c += 2) {
        const Operand first = get(intrinsic.src[0], c);
        if (c + 1 < count)
          b_.alu_instr(AluOp::lds_write_rel, address(c), first, get(intrinsic.src[0], c + 1));
        else
          b_.alu_instr(AluOp::lds_write, address(c), first);
      }
      break;
    case shared_atomic:
    case shared_atomic_swap: lds_atomic(intrinsic); break;
    case load_scratch:
    case store_scratch: access_scratch(intrinsic); break;
    default: return false;
  }
  return true;
}

void Selector::lds_atomic(const nir::Intrinsic& atomic) {
  const Instr& instr =
      b_.alu_instr(lds_op(atomic.atomic_op(), !atomic.is_unused()),
                   b_.add_constant(get(atomic.src[0]), atomic.base()), get(atomic.src[1]),
                   atomic.num_srcs > 2 ? get(atomic.src[2]) : Operand{});
  if (instr.num_dsts) define_results(atomic, instr);
}

// An index picks a row, never a channel, so a row holds only what all indices step by.
void Selector::lay_out_scratch() {
  scratch_stride_ = kScratchSlotBytes;
  for (nir::Block& block : source_.entry->blocks())
    for (const nir::Instr& instr : block.instrs)
      if (const auto* access = instr.as<nir::Intrinsic>();
          access && (access->op == load_scratch || access->op == store_scratch) &&
          offset_of(*access).def->kind != nir::InstrKind::load_const)
        scratch_stride_ = std::clamp(access->align_mul(), 4U, scratch_stride_);

  const uint32_t rows = div_round_up(source_.info.scratch_size, scratch_stride_);
  const uint32_t limit = context_.options.register_limit;
  if (rows <= (limit ? std::min(limit / 2, kMaxArrayRegisters) : kMaxArrayRegisters)) {
    scratch_in_registers_ = true;
    for (uint8_t channel = 0; channel < scratch_stride_ / 4; ++channel)
      shader_.arrays.push_back({.size = static_cast<uint16_t>(rows),
                                .chan = static_cast<uint8_t>(kChannels - 1 - channel),
                                .initialized = true});
  } else if ((shader_.scratch_slots = rows) > kMaxScratchSlots) {
    fail_unsupported("local arrays that take {} scratch slots; r600 has {}", rows,
                     kMaxScratchSlots);
  }
}

void Selector::access_scratch(const nir::Intrinsic& access) {
  const bool stores = access.op == store_scratch;
  const unsigned count = stores ? access.src[0].def->num_components : access.num_components;
  const unsigned shift = std::countr_zero(scratch_stride_);
  const unsigned columns = scratch_stride_ / 4;
  const uint32_t rows = div_round_up(source_.info.scratch_size, scratch_stride_);

  // The first dword is in `first_column` of row `index + first_row`.
  const Operand offset = get(offset_of(access));
  const uint32_t low =
      (offset.is_literal() ? offset.id + access.base() : access.align_offset()) % scratch_stride_;
  const unsigned first_column = low / 4;
  Operand index;
  uint32_t first_row = (offset.id + access.base()) >> shift;
  if (!offset.is_literal()) {
    index = b_.alu(AluOp::ashr_int, offset, Operand::literal(shift));
    first_row = static_cast<int32_t>(access.base() - low + scratch_stride_ - 1) >> shift;
  }

  Components values;
  for (unsigned first = 0, step = 0; first < count; ++step) {
    const unsigned column = (first_column + first) % columns;
    const unsigned length = std::min(columns - column, count - first);
    uint32_t row = first_row + step;
    Operand row_index = index;
    // Scratch takes an index or a base, not both.
    const bool clamps = context_.key.robust_buffer_access && scratch_in_registers_;
    if (!index.is_none() && (!scratch_in_registers_ || row >= rows || clamps))
      row_index = b_.add_constant(index, std::exchange(row, 0));
    if (!index.is_none() && clamps)
      row_index = b_.alu(AluOp::min_uint, row_index, Operand::literal(rows - 1));
    row = std::min(row, rows - 1);

    std::array<Operand, 2 * kChannels> sources;
    for (unsigned c = 0; stores && c < length; ++c)
      sources[column + c] = get(access.src[0], first + c);
    if (scratch_in_registers_) {
      for (unsigned c = 0; c < length; ++c) {
        const Operand element = Operand::element(column + c, row);
        if (stores)
          b_.write_element(element, row_index, sources[column + c]);
        else
          values[first + c] = b_.read_element(element, row_index);
      }
    } else if (stores) {
      CfInst write = scratch_write();
      write.type |= index.is_none() ? 0 : kWriteIndexed;
      write.array_base = row;
      write.comp_mask = low_bits(length) << column;
      sources[kChannels] = row_index;
      b_.write(write, sources);
    } else {
      FetchInst read = scratch_read();
      read.indexed = !index.is_none();
      read.array_base = row;
      const Instr& fetch = b_.fetch(read, {&row_index, 1});
      for (unsigned c = 0; c < length; ++c) values[first + c] = fetch.result(column + c);
    }
    first += length;
  }
  if (!stores) define(access, values);
}

}  // namespace caprock::r600::sb
