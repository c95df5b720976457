// Buffers and storage images. Fetches read them, and random access targets (RATs) write them.

#include <optional>
#include <utility>

#include "gallium/drivers/r600/sb/from_nir/selector.h"
#include "util/diagnostic.h"

namespace caprock::r600::sb {
namespace {

using enum nir::IntrinsicOp;

constexpr uint32_t kMaxFetchOffset = 0xffff;
constexpr uint32_t kWavesPerEngine = 256;

RatOp rat_op(nir::AtomicOp op, bool with_result) {
  using enum RatOp;
  constexpr RatOp kPlain[] = {add,  min_int, min_uint, max_int,  max_uint,
                              and_, or_,     xor_,     xchg_rtn, cmpxchg_int};
  constexpr RatOp kReturning[] = {add_rtn, min_int_rtn, min_uint_rtn, max_int_rtn, max_uint_rtn,
                                  and_rtn, or_rtn,      xor_rtn,      xchg_rtn,    cmpxchg_int_rtn};
  if (op > nir::AtomicOp::cmpxchg) fail_unsupported("r600 has no floating-point atomics");
  return (with_result ? kReturning : kPlain)[static_cast<size_t>(op)];
}

Operand unless_literal(Operand slot) { return slot.is_literal() ? Operand{} : slot; }

FetchInst buffer_fetch(Chip chip, const TableIndex& resource, unsigned dwords) {
  const bool mega_fetch = chip == Chip::cypress;
  return {.op = FetchOp::vfetch,
          .resource = static_cast<uint8_t>(resource.entry),
          .resource_index = resource.mode(),
          .fetch_type = kFetchNoIndexOffset,
          .data_format = kDwordFormats[dwords - 1],
          .num_format = NumFormat::integer,
          .mega_fetch = mega_fetch,
          .mega_fetch_count = static_cast<uint8_t>(mega_fetch ? 4 * dwords - 1 : 0)};
}

}  // namespace

// Which array a computed slot lies in is no longer known.
SlotRange Selector::slots_at(Space space, Operand slot) const {
  return slot.is_literal() ? SlotRange{space, slot.id} : bindings_.whole_table(space);
}

TableIndex Selector::resource_at(Space space, Operand slot) {
  return {bindings_.resource(slots_at(space, slot)), unless_literal(slot)};
}

TableIndex Selector::rat_at(Space space, Operand slot) {
  return {bindings_.rat(slots_at(space, slot)), unless_literal(slot)};
}

bool Selector::select_memory(nir::Intrinsic& intrinsic) {
  const auto src = [&](unsigned i) { return get(intrinsic.src[i]); };
  const Operand zero = Operand::literal(0);
  switch (intrinsic.op) {
    case load_ubo: load_uniform(intrinsic, Space::ubo, src(0), src(1), 0); break;
    case load_push_constant:
      load_uniform(intrinsic, Space::push_constants, zero, src(0), intrinsic.base());
      break;
    case load_constant:
      load_uniform(intrinsic, Space::constant_data, zero, src(0), intrinsic.base());
      break;
    case load_ssbo: load_buffer(intrinsic, resource_at(Space::ssbo, src(0)), src(1), 0); break;
    case store_ssbo: store_buffer(intrinsic); break;
    case ssbo_atomic:
    case ssbo_atomic_swap:
      rat_atomic(intrinsic, Space::ssbo, {b_.alu(AluOp::lshr_int, src(1), Operand::literal(2))}, 2);
      break;
    case get_ssbo_size:
      define_size(intrinsic, nir::ImageDim::buffer, false, resource_at(Space::ssbo, src(0)), {});
      break;
    case barrier: select_barrier(intrinsic); break;
    default: return false;
  }
  return true;
}

// At a constant address it takes no instruction: ALU operands read the constant cache.
void Selector::load_uniform(const nir::Intrinsic& load, Space space, Operand slot, Operand offset,
                            uint32_t base) {
  uint32_t dword = (offset.id + base) / 4;
  if (slot.is_literal() && offset.is_literal() &&
      dword + load.num_components <= kChannels * kConstantsPerBuffer) {
    if (const std::optional<uint32_t> bank = bindings_.constant_buffer(space, slot.id)) {
      for (Operand& result : define(load)) result = Operand::kcache(*bank, dword++);
      return;
    }
  }
  load_buffer(load, resource_at(space, slot), offset, base);
}

Instr& Selector::fetch_dwords(const TableIndex& resource, Operand index, unsigned count,
                              uint32_t offset) {
  FetchInst fetch = buffer_fetch(shader_.chip, resource, count);
  fetch.offset = offset;
  return b_.fetch(fetch, {&index, 1}, {resource.offset});
}

// Resources have a stride of one byte. Hardware may check the index against the buffer's size
// before it adds the offset, so only an index that is not negative leaves a part to the offset.
void Selector::load_buffer(const nir::Intrinsic& load, const TableIndex& resource, Operand offset,
                           uint32_t base) {
  nir::Scalar variable = {load.src[load.num_srcs - 1].def, 0};
  const auto* sum = variable.def->as<nir::Alu>();
  if (offset.is_literal()) {
    base += std::exchange(offset.id, 0);
  } else if (sum && sum->op == nir::Op::iadd &&
             sum->src[1].def->kind == nir::InstrKind::load_const) {
    variable = sum->src[0].scalar();
    base += *nir::const_value(sum->src[1].scalar());
    offset = get(*variable.def, variable.comp);
  }
  if (base > kMaxFetchOffset ||
      (base && !offset.is_literal() && ranges_.int_range(variable).most > UINT32_MAX - base))
    offset = b_.add_constant(offset, std::exchange(base, 0));
  Instr& fetch = fetch_dwords(resource, offset, load.num_components, base);
  fetch.ordered = !load.can_reorder();
  define_results(load, fetch);
}

void Selector::store_buffer(const nir::Intrinsic& store) {
  if (store.src[0].def->bit_size != 32) fail_unsupported("r600 has no 8-bit or 16-bit stores");
  Components data;
  for (unsigned c : set_bits(store.write_mask())) data[c] = get(store.src[0], c);
  write_rat(RatOp::store_raw, rat_at(Space::ssbo, get(store.src[1])), data,
            {b_.alu(AluOp::lshr_int, get(store.src[2]), Operand::literal(2))});
}

void Selector::write_rat(RatOp op, const TableIndex& rat, const Components& data,
                         const Components& address) {
  std::array<Operand, 2 * kChannels> sources;
  uint8_t mask = op == RatOp::store_raw ? 0 : 0xf;
  for (unsigned c = 0; c < kChannels; ++c) {
    sources[c] = data[c];
    sources[kChannels + c] = address[c];
    mask |= !data[c].is_none() << c;
  }
  b_.write({.op = op == RatOp::store_raw ? CfOp::mem_rat_cacheless : CfOp::mem_rat,
            .valid_pixel_mode = shader_.stage == Stage::fragment && op != RatOp::nop_rtn,
            .type = kWriteIndexed | kWriteAcknowledged,
            .comp_mask = mask,
            .mark = true,
            .rat_id = static_cast<uint8_t>(rat.entry),
            .rat_index = rat.mode(),
            .rat_op = op},
           sources, rat.offset);
}

// The result arrives in a buffer of the RAT's own, at a place that no other lane on the chip has.
Instr& Selector::exchange_with_rat(RatOp op, Space space, Operand slot, Components data,
                                   const Components& address) {
  const Operand lane = b_.alu(AluOp::mbcnt_32lo_accum_prev_int, Operand::literal(~0U));
  const Operand wave = b_.alu(AluOp::muladd_uint24, Operand::special(sel::kShaderEngineId),
                              Operand::literal(kWavesPerEngine), Operand::special(sel::kWaveId));
  data[1] = b_.alu(AluOp::muladd_uint24, wave, Operand::literal(kLanes), lane);
  const TableIndex rat = rat_at(space, slot);
  write_rat(op, rat, data, address);
  const SlotRange results = {Space::rat_return, rat.entry, slots_at(space, slot).count};
  Instr& fetch = fetch_dwords({bindings_.resource(results), rat.offset}, data[1], 1);
  fetch.fetch->use_const_fields = op == RatOp::nop_rtn;
  fetch.ordered = true;
  return fetch;
}

void Selector::rat_atomic(const nir::Intrinsic& atomic, Space space, const Components& address,
                          unsigned first_data) {
  Components data = {get(atomic.src[atomic.num_srcs - 1])};
  if (first_data + 1 < atomic.num_srcs)
    data[rat_compare_channel(shader_.chip)] = get(atomic.src[first_data]);
  const Operand slot = get(atomic.src[0]);
  const RatOp op = rat_op(atomic.atomic_op(), !atomic.is_unused());
  if (returns(op))
    define_results(atomic, exchange_with_rat(op, space, slot, data, address));
  else
    write_rat(op, rat_at(space, slot), data, address);
}

bool Selector::select_image(const nir::Intrinsic& intrinsic) {
  if (intrinsic.op < image_load || intrinsic.op > image_samples) return false;
  const Operand slot = get(intrinsic.src[0]);
  const nir::ImageDim dim = intrinsic.image_dim();
  if (dim == nir::ImageDim::ms) fail_unsupported("r600 has no multisampled storage images");
  if (intrinsic.op == image_size) {
    define_size(intrinsic, dim, intrinsic.image_array(), resource_at(Space::image, slot),
                get(intrinsic.src[1]));
    return true;
  }
  const bool is_line = dim == nir::ImageDim::d1 || dim == nir::ImageDim::buffer;
  const Operand zero = Operand::literal(0);
  Components address = {get(intrinsic.src[1], 0), is_line ? zero : get(intrinsic.src[1], 1), zero};
  if (dim == nir::ImageDim::d3 || dim == nir::ImageDim::cube || intrinsic.image_array())
    address[2] = get(intrinsic.src[1], is_line ? 1 : 2);

  if (intrinsic.op == image_store) {
    Components data = {zero, zero, zero, zero};
    for (unsigned c = 0; c < intrinsic.src[3].def->num_components; ++c)
      data[c] = get(intrinsic.src[3], c);
    write_rat(RatOp::store_typed, rat_at(Space::image, slot), data, address);
  } else if (intrinsic.op != image_load) {
    rat_atomic(intrinsic, Space::image, address, 3);
  } else if (!intrinsic.can_reorder()) {
    // The texture cache does not see what a RAT has written.
    define_results(intrinsic, exchange_with_rat(RatOp::nop_rtn, Space::image, slot, {}, address));
  } else if (const TableIndex resource = resource_at(Space::image, slot);
             dim == nir::ImageDim::buffer) {
    Instr& fetch = fetch_dwords(resource, address[0], kChannels);
    fetch.fetch->use_const_fields = true;
    define_results(intrinsic, fetch);
  } else {
    address[3] = zero;
    define_results(intrinsic,
                   b_.fetch(texture_fetch(FetchOp::ld, resource), address, {resource.offset}));
  }
  return true;
}

// LDS operations complete in order, so only writes to memory need waiting for.
void Selector::select_barrier(const nir::Intrinsic& barrier) {
  using nir::VarMode;
  if (has_any(barrier.memory_modes(), VarMode::ssbo | VarMode::image | VarMode::global))
    b_.write({.op = CfOp::wait_ack}, {});
  const auto& size = source_.info.workgroup_size;
  if (barrier.execution_scope() >= nir::Scope::workgroup && size[0] * size[1] * size[2] > kLanes)
    b_.alu_instr(AluOp::group_barrier);
}

}  // namespace caprock::r600::sb
