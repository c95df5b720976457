#include <algorithm>
#include <bit>

#include "nouveau/codegen/select/selector.h"
#include "util/diagnostic.h"

namespace caprock::nouveau {
namespace {

using I = nir::IntrinsicOp;
using enum DataType;

// What an instruction's own offset reaches.
constexpr uint32_t kAddressReach = 1 << 23;
constexpr uint32_t kBankReach = 1 << 15;
// Uniform registers that hold a buffer's address from the start to the end. Nothing writes them
// later, so lanes that have parted ways cannot disturb one another.
constexpr unsigned kAddressRegisters = 62;

unsigned bytes_in(const nir::Def& def) { return def.num_components * def.bit_size / 8; }

}  // namespace

// `wraps` says that hardware adds the two parts in no more than 32 bits, as NIR does.
Selector::Offset Selector::split_offset(const nir::Def& offset, uint32_t base, uint32_t limit,
                                        bool wraps) const {
  const Operand whole = word(offset);
  if (whole.is_immediate() && whole.bits + base < limit) return {kZero, whole.bits + base};
  const auto* sum = offset.as<nir::Alu>();
  if (settings_.level >= 1 && sum && sum->op == nir::Op::iadd && (wraps || sum->no_unsigned_wrap)) {
    for (unsigned i = 0; i < 2; ++i) {
      const Operand term = source(*sum, i, sum->src[i].swizzle[0]);
      if (term.is_immediate() && term.bits < limit && term.bits + base < limit)
        return {source(*sum, 1 - i, sum->src[1 - i].swizzle[0]), term.bits + base};
    }
  }
  return {whole, base};
}

Operand Selector::windowed(File file, const nir::Def& offset, uint32_t base) {
  const Offset parts = split_offset(offset, base, kAddressReach, true);
  Operand symbol = Operand::symbol(file, parts.constant, index_register(parts.variable));
  if (file == File::shared) symbol.bits += shared_offset(settings_.chip);
  if (file == File::local && function_.stack_pointer != kNoValue) {
    symbol.second = function_.stack_pointer;
    symbol.bits -= function_.array_bytes;
  }
  return symbol;
}

Operand Selector::add_to_address(Operand low, Operand high, Operand offset) {
  std::array words{low, high};
  if (!offset.is_zero()) {
    Instruction& add = b_.make(Op::add, u32, {offset, low});
    words[0] = b_.add_result(add);
    const Operand carry = b_.add_result(add, File::predicate, 1);
    b_.insert(add);
    words[1] = b_.op(Op::add, u32, {kZero, high, carry});
  }
  return b_.merge(words);
}

Operand Selector::table_word(DescriptorTable table, Operand slot, uint32_t first_slot,
                             unsigned entry_log2, uint32_t within) {
  const Operand index = b_.op(Op::shl, u32, {slot, Operand::immediate(entry_log2)});
  return b_.op(
      Op::ld, u32,
      {Operand::constant(0, banks_.whole_table(table) + (first_slot << entry_log2) + within,
                         index.value)});
}

Selector::Access Selector::entry_access(uint32_t entry, Offset offset, unsigned bytes,
                                        bool is_atomic) {
  Access access;
  if (settings_.robust) {
    const Operand whole =
        offset.variable.is_zero() ? Operand::immediate(offset.constant) : offset.variable;
    access.in_bounds =
        b_.set(CondCode::lt, u32, whole,
               Operand::constant(0, entry + buffer_limit_offset(std::countr_zero(bytes))));
  }
  auto known = std::ranges::find(buffer_addresses_, entry, &std::pair<uint32_t, ValueId>::first);
  if (is_atomic ||
      (known == buffer_addresses_.end() && 2 * buffer_addresses_.size() == kAddressRegisters)) {
    access.symbol = Operand::symbol(File::global, offset.constant,
                                    add_to_address(Operand::constant(0, entry),
                                                   Operand::constant(0, entry + 4), offset.variable)
                                        .value);
    return access;
  }
  if (known == buffer_addresses_.end()) {
    Instruction& load = b_.make(Op::ld, u64, {Operand::constant(0, entry)});
    load.defs.push_back(fixed_register(File::uniform, 2 * buffer_addresses_.size(), 8));
    known = buffer_addresses_.insert(known, {entry, at_entry(load).defs[0]});
  }
  access.symbol = Operand::symbol(File::global, offset.constant, index_register(offset.variable));
  access.symbol.second = known->second;
  return access;
}

// Accesses are aligned to their size, so one comparison with a rounded size bounds them.
Selector::Access Selector::buffer_access(DescriptorTable table, const nir::Def& slot,
                                         const nir::Def& offset, unsigned bytes, bool is_atomic) {
  const bool keeps_whole = settings_.robust && !word(offset).is_immediate();
  const Offset parts =
      keeps_whole ? Offset{word(offset)} : split_offset(offset, 0, kAddressReach, false);
  if (word(slot).is_immediate())
    return entry_access(banks_.buffer(table, word(slot).bits), parts, bytes, is_atomic);
  const auto field = [&](uint32_t within) {
    return table_word(table, word(slot), 0, std::countr_zero(kBufferEntryBytes), within);
  };
  const Operand low = field(0);
  Access access{Operand::symbol(File::global, parts.constant,
                                add_to_address(low, field(4), parts.variable).value)};
  if (settings_.robust)
    access.in_bounds = b_.set(CondCode::lt, u32, word(offset),
                              field(buffer_limit_offset(std::countr_zero(bytes))));
  return access;
}

Selector::Access Selector::access_of(const nir::Intrinsic& intrinsic, unsigned first_source,
                                     unsigned bytes, bool is_atomic) {
  const nir::Def& first = *intrinsic.src[first_source].def;
  switch (intrinsic.op) {
    case I::load_shared:
    case I::store_shared:
    case I::shared_atomic:
    case I::shared_atomic_swap: return {windowed(File::shared, first, intrinsic.base())};
    case I::load_scratch:
    case I::store_scratch: return {windowed(File::local, first, intrinsic.base())};
    case I::load_global:
    case I::store_global:
    case I::global_atomic:
    case I::global_atomic_swap:
      return {Operand::symbol(File::global, 0, b_.merge(words_of(first)).value)};
    default:
      return buffer_access(DescriptorTable::ssbo, first, *intrinsic.src[first_source + 1].def,
                           bytes, is_atomic);
  }
}

void Selector::finish_access(Instruction& instruction, const nir::Intrinsic& intrinsic,
                             Operand in_bounds, bool has_result) {
  const File file = instruction.src[0].file;
  if (file != File::shared) launch_.header.set_accesses_memory();
  if (file != File::shared && file != File::local) {
    if (instruction.info().has_effect) launch_.header.set_stores_to_memory();
    if (intrinsic.has(nir::Index::access) &&
        has_any(intrinsic.access(), nir::Access::coherent | nir::Access::volatile_))
      instruction.traits |= Trait::coherent;
    else if (intrinsic.can_reorder() && instruction.op == Op::ld)
      instruction.traits |= Trait::read_only;
  }
  b_.guard(instruction, b_.both(guard_, in_bounds));
  if (!has_result) {
    b_.insert(instruction);
    return;
  }
  const Operand result = b_.add_result(instruction, File::gpr, 4 * words_in(intrinsic));
  b_.insert(instruction);
  const std::span<Operand> words = define(intrinsic);
  b_.split(result, words);
  for (Operand& word : words) word = b_.select(in_bounds, word, kZero);
}

void Selector::select_load(const nir::Intrinsic& load, const Access& access) {
  finish_access(b_.make(Op::ld, type_of_size(bytes_in(load)), {access.symbol}), load,
                access.in_bounds, true);
}

void Selector::select_store(const nir::Intrinsic& store) {
  const nir::Def& value = *store.src[0].def;
  const Access access = access_of(store, 1, bytes_in(value));
  finish_access(
      b_.make(Op::st, type_of_size(bytes_in(value)), {access.symbol, b_.merge(words_of(value))}),
      store, access.in_bounds, false);
}

void Selector::load_from_bank(const nir::Intrinsic& load, uint32_t bank, const nir::Def& offset,
                              uint32_t base) {
  const std::span<Operand> words = define(load);
  if (word(offset).is_immediate()) {
    for (unsigned i = 0; i < words.size(); ++i) {
      const uint64_t at = uint64_t{word(offset).bits} + base + 4 * uint64_t{i};
      if (at < kBankBytes) words[i] = Operand::constant(bank, at);
    }
    return;
  }
  Offset parts = split_offset(offset, base, kBankReach - 4 * words.size(), true);
  if (parts.constant + 4 * words.size() > kBankReach)
    parts = {b_.op(Op::add, u32, {parts.variable, Operand::immediate(parts.constant)})};
  const ValueId index = index_register(parts.variable);
  for (unsigned i = 0; i < words.size();) {
    const unsigned count = load.alignment() >= 8 && i + 1 < words.size() ? 2 : 1;
    b_.split(b_.op(Op::ld, type_of_size(4 * count),
                   {Operand::constant(bank, parts.constant + 4 * i, index)}),
             words.subspan(i, count));
    i += count;
  }
}

void Selector::select_uniform_load(const nir::Intrinsic& load) {
  const bool is_buffer = load.op == I::load_ubo;
  const nir::Def& offset = *load.src[is_buffer].def;
  const bool has_slot = is_buffer && source(load, 0).is_immediate();
  const std::optional<uint32_t> bank = has_slot ? banks_.uniform_buffer_bank(source(load, 0).bits)
                                       : is_buffer ? std::nullopt
                                                   : banks_.constant_data_bank();
  if (bank) return load_from_bank(load, *bank, offset, is_buffer ? 0 : load.base());

  // Word by word, since these loads promise no alignment.
  const Access first =
      is_buffer
          ? buffer_access(DescriptorTable::ubo, *load.src[0].def, offset, 4, false)
          : entry_access(banks_.driver_value(Content::constant_data_address, kBufferEntryBytes),
                         {b_.op(Op::add, u32, {word(offset), Operand::immediate(load.base())})}, 4,
                         false);
  Access access = first;
  const std::span<Operand> words = define(load);
  if (settings_.robust && is_buffer && words.size() > 1) {
    const Operand size =
        has_slot ? Operand::constant(0, banks_.buffer(DescriptorTable::ubo, source(load, 0).bits) +
                                            buffer_limit_offset(2))
                 : table_word(DescriptorTable::ubo, source(load, 0), 0,
                              std::countr_zero(kBufferEntryBytes), buffer_limit_offset(2));
    const Operand last =
        b_.op(Op::add, u32, {word(offset), Operand::immediate(4 * (words.size() - 1))});
    access.in_bounds = b_.both(first.in_bounds, b_.set(CondCode::lt, u32, last, size));
  }
  const Operand enabled = b_.both(guard_, access.in_bounds);
  for (Operand& result : words) {
    Instruction& instruction = b_.make(Op::ld, u32, {access.symbol});
    instruction.traits = Trait::read_only;
    b_.guard(instruction, enabled);
    result = b_.select(access.in_bounds, b_.finish(instruction), kZero);
    access.symbol.bits += 4;
  }
  launch_.header.set_accesses_memory();
}

void Selector::describe_atomic(Instruction& instruction, const nir::Intrinsic& atomic) {
  // By nir::AtomicOp, in the numbers of `atom`.
  constexpr uint16_t kSubOps[] = {0, 1, 1, 2, 2, 5, 6, 7, sub_op::kAtomExch, sub_op::kAtomCas, 0};
  const nir::AtomicOp op = atomic.atomic_op();
  const bool is_shared = instruction.src[0].file == File::shared;
  const bool exchanges = op == nir::AtomicOp::xchg || op == nir::AtomicOp::cmpxchg;
  if (op > nir::AtomicOp::fadd || atomic.bit_size < 32 ||
      (op == nir::AtomicOp::fadd && (is_shared || atomic.bit_size != 32)) ||
      (is_shared && atomic.bit_size == 64 && !exchanges))
    fail_unsupported("this {}-bit {} on NVIDIA targets", atomic.bit_size, atomic.info().name);
  const bool is_signed = op == nir::AtomicOp::imin || op == nir::AtomicOp::imax;
  instruction.sub_op = kSubOps[static_cast<int>(op)];
  instruction.type = instruction.source_type = op == nir::AtomicOp::fadd ? f32
                                               : atomic.bit_size == 64   ? (is_signed ? s64 : u64)
                                               : is_signed               ? s32
                                                                         : u32;
}

void Selector::select_atomic(const nir::Intrinsic& atomic, unsigned address_sources) {
  const Access access = access_of(atomic, 0, bytes_in(atomic), true);
  Words sources{access.symbol};
  for (const nir::Src& operand : atomic.srcs().subspan(address_sources))
    sources.push_back(b_.merge(words_of(*operand.def)));
  Instruction& instruction = b_.make(Op::atom, u32, sources);
  describe_atomic(instruction, atomic);
  finish_access(instruction, atomic, access.in_bounds, !atomic.is_unused());
}

void Selector::select_barrier(const nir::Intrinsic& barrier) {
  const auto emit = [&](Op op, uint16_t sub_op) {
    Instruction& instruction = b_.make(op, none);
    instruction.sub_op = sub_op;
    b_.insert(instruction);
  };
  const bool waits =
      barrier.execution_scope() >= nir::Scope::workgroup && shader_.info.stage == Stage::compute;
  const bool orders = barrier.memory_scope() > nir::Scope::invocation &&
                      barrier.memory_modes() != nir::VarMode::none;
  const bool is_wide = orders && barrier.memory_scope() > nir::Scope::workgroup &&
                       barrier.memory_modes() != nir::VarMode::shared;
  // `bar` orders the workgroup's own accesses.
  if (is_wide || (orders && !waits))
    emit(Op::membar, is_wide ? sub_op::kMembarGpu : sub_op::kMembarCta);
  if (waits) emit(Op::bar, 0);
  if (is_wide && has_any(barrier.memory_semantics(), nir::MemorySemantics::acquire))
    emit(Op::cctl, sub_op::kCctlInvalidateAll);
}

bool Selector::select_memory(const nir::Intrinsic& intrinsic) {
  switch (intrinsic.op) {
    case I::load_ubo:
    case I::load_constant: select_uniform_load(intrinsic); break;
    case I::load_push_constant: {
      const Operand offset = source(intrinsic, 0);
      const uint64_t reach =
          offset.is_immediate() ? uint64_t{offset.bits} + bytes_in(intrinsic) : intrinsic.range();
      load_from_bank(intrinsic, 0, *intrinsic.src[0].def,
                     banks_.push_constants(intrinsic.base() + reach) + intrinsic.base());
      break;
    }
    case I::load_ssbo:
    case I::load_global:
    case I::load_shared:
    case I::load_scratch:
      select_load(intrinsic, access_of(intrinsic, 0, bytes_in(intrinsic)));
      break;
    case I::store_ssbo:
    case I::store_global:
    case I::store_shared:
    case I::store_scratch: select_store(intrinsic); break;
    case I::ssbo_atomic:
    case I::ssbo_atomic_swap: select_atomic(intrinsic, 2); break;
    case I::global_atomic:
    case I::global_atomic_swap:
    case I::shared_atomic:
    case I::shared_atomic_swap: select_atomic(intrinsic, 1); break;
    case I::get_ssbo_size: {
      const Operand slot = source(intrinsic, 0);
      define(intrinsic,
             slot.is_immediate()
                 ? Operand::constant(
                       0, banks_.buffer(DescriptorTable::ssbo, slot.bits) + buffer_limit_offset(0))
                 : table_word(DescriptorTable::ssbo, slot, 0, std::countr_zero(kBufferEntryBytes),
                              buffer_limit_offset(0)));
      break;
    }
    case I::barrier: select_barrier(intrinsic); break;
    default: return false;
  }
  return true;
}

}  // namespace caprock::nouveau
