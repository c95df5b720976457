// Loads, stores and atomics: through LSC where the device has it, else through the data port.

#include <algorithm>
#include <bit>

#include "intel/visa/from_nir/selector.h"
#include "util/bits.h"

namespace caprock::visa {
namespace {

constexpr Operand kNullOperand{.kind = OperandKind::raw, .variable = kNull};

struct AtomicNames {
  Op lsc;
  std::string_view data_port;
};

AtomicNames names_of(nir::AtomicOp op) {
  constexpr AtomicNames kNames[] = {
      {Op::lsc_atomic_iadd, "add"},   {Op::lsc_atomic_smin, "minsint"},
      {Op::lsc_atomic_umin, "min"},   {Op::lsc_atomic_smax, "maxsint"},
      {Op::lsc_atomic_umax, "max"},   {Op::lsc_atomic_and, "and"},
      {Op::lsc_atomic_or, "or"},      {Op::lsc_atomic_xor, "xor"},
      {Op::lsc_atomic_store, "xchg"}, {Op::lsc_atomic_icas, "cmpxchg"},
      {Op::lsc_atomic_fadd, "fadd"},  {Op::lsc_atomic_fmin, "fmin"},
      {Op::lsc_atomic_fmax, "fmax"}};
  return kNames[static_cast<int>(op)];
}

}  // namespace

Operand Selector::table_index(Table table, nir::Def* slot, uint32_t base) {
  const Operand index = slot ? value({slot, 0}) : dword(0);
  if (index.kind == OperandKind::immediate)
    return dword(bindings_.index_of(table, base + index.value));
  return add(uniform(index), bindings_.base_of(table) + base);
}

Operand Selector::state_variable(VariableKind kind, const Operand& index) {
  const Operand state = out_.special(kind, 1);
  Operand element = state;
  element.kind = OperandKind::region;
  out_.emit(Op::movs, Lanes::scalar(), {element, index});
  return state;
}

// These channels of each parameter, as dwords or qwords in registers of their own.
Operand Selector::gather(Lanes lanes, std::span<const Operand> parameters) {
  const Type type = unsigned_type(std::max(type_bytes(parameters[0].type), 4U));
  const unsigned stride = std::max(lanes.size, device_.min_simd_width);
  const Operand payload = out_.variable(type, (parameters.size() - 1) * stride + lanes.size);
  for (size_t i = 0; i < parameters.size(); ++i) {
    const Operand& parameter = parameters[i];
    out_.emit(Op::mov, lanes,
              {from_channel(payload, i * stride),
               from_channel(out_.view(parameter, unsigned_type(type_bytes(parameter.type))),
                            lanes.offset)});
  }
  return as_raw(payload);
}

// The response to a part of the channels is copied into whole values.
void Selector::take_results(Lanes lanes, const Operand& response, unsigned count,
                            Operands& results) {
  const bool is_whole = lanes.size == 1 || lanes == out_.all();
  for (unsigned i = 0; i < count; ++i) {
    const Operand part = from_channel(response, i * std::max(lanes.size, device_.min_simd_width));
    if (lanes.offset == 0)
      results.push_back(!is_whole         ? out_.temporary(out_.all(), Type::ud)
                        : lanes.size == 1 ? as_scalar(part)
                                          : part);
    if (!is_whole) out_.emit(Op::mov, lanes, {from_channel(results[i], lanes.offset), part});
  }
}

void Selector::emit_lsc(const Access& access, Lanes lanes, const Operand& response) {
  const bool is_image = access.space == Space::image;
  const bool stores = !access.atomic && !access.data.empty();
  const unsigned count = stores ? access.data.size() : access.results;
  auto* lsc = kernel_.arena.make<LscAccess>();
  lsc->address_bytes = access.space == Space::global ? 8 : 4;
  if (access.space != Space::global && access.space != Space::shared)
    lsc->model = access.space == Space::scratch ? "ss" : "bti";
  lsc->surface = access.surface;
  constexpr std::string_view kVectors[] = {"d32", "d32", "d32x2", "d32x3", "d32x4"};
  constexpr std::string_view kChannels[] = {"d32", "d32.x", "d32.xy", "d32.xyz", "d32.xyzw"};
  lsc->shape = access.bytes == 1   ? "d8c32"
               : access.bytes == 2 ? "d16c32"
                                   : (is_image && !access.atomic ? kChannels : kVectors)[count];

  Operands operands{response, kNullOperand, kNullOperand};
  if (stores) operands[1] = gather(lanes, access.data);
  for (size_t i = 0; access.atomic && i < access.data.size(); ++i)
    operands[1 + i] = gather(lanes, {&access.data[i], 1});
  for (const Operand& address : access.address) operands.push_back(gather(lanes, {&address, 1}));
  const Op plain = stores     ? (is_image ? Op::lsc_store_quad : Op::lsc_store)
                   : is_image ? Op::lsc_load_quad
                              : Op::lsc_load;
  out_.emit(access.atomic ? names_of(*access.atomic).lsc : plain, lanes, operands,
            is_image                        ? "tgm"
            : access.space == Space::shared ? "slm"
                                            : "ugm")
      .lsc = lsc;
}

void Selector::emit_data_port(const Access& access, Lanes lanes, const Operand& response) {
  const bool stores = !access.atomic && !access.data.empty();
  const bool is_image = access.space == Space::image;
  const bool is_global = access.space == Space::global;
  const bool is_narrow = access.bytes < 4;
  Operands operands;
  if (access.space == Space::shared || access.space == Space::scratch)
    operands.push_back(
        {.kind = OperandKind::variable,
         .variable = access.space == Space::shared ? kSharedSurface : kStatelessSurface});
  else if (!is_global)
    operands.push_back(state_variable(VariableKind::surface, access.surface));
  if (!access.atomic && !is_image && !(is_global && is_narrow))
    operands.push_back(immediate(is_global ? Type::uq : Type::ud, 0));
  for (size_t i = 0; i < (is_image ? 4 : 1); ++i)
    operands.push_back(i < access.address.size() ? gather(lanes, {&access.address[i], 1})
                                                 : kNullOperand);

  if (access.atomic) {
    if (is_global) operands.push_back(response);
    // A compare and exchange takes the new value first.
    operands.push_back(gather(lanes, {access.data.end() - 1, 1}));
    operands.push_back(access.data.size() == 2 ? gather(lanes, {access.data.begin(), 1})
                                               : kNullOperand);
    if (!is_global) operands.push_back(response);
    out_.emit(is_image    ? Op::typed_atomic
              : is_global ? Op::svm_atomic
                          : Op::dword_atomic,
              lanes, operands, names_of(*access.atomic).data_port);
    return;
  }
  operands.push_back(stores ? gather(lanes, access.data) : response);
  const Op read = is_image    ? Op::gather4_typed
                  : is_global ? (is_narrow ? Op::svm_gather : Op::svm_gather4scaled)
                  : is_narrow ? Op::gather_scaled
                              : Op::gather4_scaled;
  const std::string_view bytes =
      std::string_view(access.bytes == 1 ? "1.1" : "1.2").substr(is_global ? 0 : 2);
  // Each write follows its read.
  out_.emit(static_cast<Op>(static_cast<int>(read) + stores), lanes, operands,
            is_narrow
                ? bytes
                : std::string_view("RGBA").substr(0, stores ? access.data.size() : access.results));
}

Selector::Operands Selector::emit_access(const Access& access) {
  const Lanes all = access.is_uniform ? Lanes::scalar() : out_.all();
  const bool is_narrow = access.space == Space::image ||
                         (access.space == Space::global && access.atomic && !device_.has_lsc);
  const unsigned step = std::min<unsigned>(all.size, device_.min_simd_width * (is_narrow ? 1 : 2));
  Operands results;
  for (unsigned first = 0; first < all.size; first += step) {
    const Lanes lanes = all.part(first, step);
    const Operand response =
        access.results ? out_.variable(Type::ud, access.results * std::max<unsigned>(
                                                                      step, device_.min_simd_width))
                       : kNullOperand;
    if (device_.has_lsc)
      emit_lsc(access, lanes, as_raw(response));
    else
      emit_data_port(access, lanes, as_raw(response));
    take_results(lanes, response, access.results, results);
  }
  return results;
}

void Selector::select_atomic(const nir::Intrinsic& instr, Access access) {
  if (instr.bit_size != 32) fail_unsupported("{}-bit atomics through vISA", instr.bit_size);
  access.atomic = instr.atomic_op();
  const unsigned count = access.atomic == nir::AtomicOp::cmpxchg ? 2 : 1;
  for (unsigned i = instr.num_srcs - count; i < instr.num_srcs; ++i)
    access.data.push_back(source(instr, i));
  access.results = !instr.is_unused();
  const Operands old = emit_access(access);
  if (access.results) define(instr, 0, old[0]);
}

// Channels are interleaved dword by dword, so that one access touches few cache lines.
Operand Selector::scratch_address(const Operand& offset, bool is_aligned) {
  const Operand whole =
      is_aligned ? offset : out_.compute(Op::and_, Type::ud, {offset, dword(~3U)});
  const Operand row =
      out_.compute(Op::shl, Type::ud, {whole, dword(std::countr_zero(out_.all().size))});
  Operand address = out_.compute(Op::add, Type::ud,
                                 {out_.compute(Op::shl, Type::ud, {channels_, dword(2)}), row});
  if (!is_aligned)
    address = out_.compute(Op::or_, Type::ud,
                           {address, out_.compute(Op::and_, Type::ud, {offset, dword(3)})});
  return device_.has_lsc
             ? address
             : out_.compute(Op::add, Type::ud,
                            {address, out_.compute(Op::and_, Type::ud, {r0(5), dword(~0x3ffU)})});
}

void Selector::select_access(const nir::Intrinsic& instr, Space space, const Operand& surface,
                             const Operand& address) {
  Operand start = instr.has(nir::Index::base) ? add(address, instr.base()) : address;
  if (space == Space::scratch) start = scratch_address(start, instr.alignment() >= 4);
  Access access{space, surface, {start}};
  if (instr.has(nir::Index::atomic_op)) return select_atomic(instr, access);

  const nir::Def& data = instr.has_def() ? static_cast<const nir::Def&>(instr) : *instr.src[0].def;
  if (data.bit_size > 32 || data.bit_size == 1 ||
      data.num_components > (data.bit_size < 32 ? 1 : 4))
    fail_unsupported("a memory access that was not lowered to dwords");
  access.bytes = data.bit_size / 8;
  access.is_uniform = instr.has_def() && instr.can_reorder() && is_scalar(start);
  const unsigned step = space == Space::scratch ? 1 : data.num_components;
  for (unsigned first = 0; first < data.num_components; first += step) {
    if (first) access.address[0] = add(start, 4 * first * out_.all().size);
    access.data.clear();
    access.results = instr.has_def() ? step : 0;
    for (unsigned i = 0; !instr.has_def() && i < step; ++i)
      access.data.push_back(source(instr, 0, first + i));
    const Operands loaded = emit_access(access);
    for (unsigned i = 0; i < loaded.size(); ++i) define(instr, first + i, loaded[i]);
  }
}

bool Selector::select_memory(const nir::Intrinsic& instr) {
  using enum nir::IntrinsicOp;
  const unsigned first = instr.has(nir::Index::write_mask);  // A store's value comes before.
  const auto in_table = [&](Table table) {
    select_access(instr, Space::buffer, table_index(table, instr.src[first].def),
                  source(instr, first + 1));
  };
  const auto in_surface = [&](intel::SurfaceKind kind) {
    select_access(instr, Space::buffer, dword(bindings_.index_of({kind})), source(instr, 0));
  };
  switch (instr.op) {
    case load_ubo: in_table(Table::ubo); break;
    case load_push_constant: in_surface(intel::SurfaceKind::push_constants); break;
    case load_constant: in_surface(intel::SurfaceKind::constant_data); break;
    case load_ssbo:
    case store_ssbo:
    case ssbo_atomic:
    case ssbo_atomic_swap: in_table(Table::ssbo); break;
    case load_global:
    case store_global:
    case global_atomic:
    case global_atomic_swap: select_access(instr, Space::global, {}, source(instr, first)); break;
    case load_shared:
    case store_shared:
    case shared_atomic:
    case shared_atomic_swap: select_access(instr, Space::shared, {}, source(instr, first)); break;
    case load_scratch:
    case store_scratch:
      select_access(instr, Space::scratch, out_.compute(Op::shr, Type::ud, {r0(5), dword(4)}),
                    source(instr, first));
      break;
    case get_ssbo_size:
      define(instr, 0, query_size(table_index(Table::ssbo, instr.src[0].def), dword(0))[0]);
      break;
    default: return false;
  }
  return true;
}

}  // namespace caprock::visa
