// Memory accesses through the data port, which came before LSC.

#include <algorithm>
#include <bit>

#include "intel/visa/translate/translator.h"
#include "util/bits.h"
#include "util/lexer.h"

namespace caprock::visa {
namespace {

using intel::DataPortMessage;
using intel::DataPortOp;
using intel::LscOp;

std::optional<LscOp> find_atomic(std::string_view name) {
  constexpr std::pair<std::string_view, LscOp> kAtomics[] = {
      {"add", LscOp::atomic_add},     {"sub", LscOp::atomic_sub},
      {"inc", LscOp::atomic_inc},     {"dec", LscOp::atomic_dec},
      {"min", LscOp::atomic_umin},    {"max", LscOp::atomic_umax},
      {"xchg", LscOp::atomic_store},  {"cmpxchg", LscOp::atomic_cmpxchg},
      {"and", LscOp::atomic_and},     {"or", LscOp::atomic_or},
      {"xor", LscOp::atomic_xor},     {"minsint", LscOp::atomic_min},
      {"maxsint", LscOp::atomic_max}, {"fmax", LscOp::atomic_fmax},
      {"fmin", LscOp::atomic_fmin},   {"fcmpwr", LscOp::atomic_fcmpxchg}};
  for (const auto& [spelling, op] : kAtomics)
    if (spelling == name) return op;
  return std::nullopt;
}

}  // namespace

// Without a surface, addresses are 64 bits wide.
void Translator::send_data_port(DataPortMessage message, const Operand* surface,
                                const Response& result, const Payload& first,
                                const Payload& second) const {
  const bool is_narrow =
      message.op == DataPortOp::a64_atomic || message.op == DataPortOp::a64_atomic_float ||
      (message.op >= DataPortOp::typed_read && message.op <= DataPortOp::typed_atomic);
  if (message_width() > (is_narrow ? device_.min_simd_width : 16))
    unsupported(fmt::format("an execution size of {}", current_->lanes.size));
  const std::optional<uint32_t> index = surface ? known_index(*surface) : intel::kBtiStateless;
  message.surface = index.value_or(0);
  message.simd = message_width();
  message.high_slots = current_->lanes.offset % 16 == 8;
  g4::Inst& inst = send(intel::encode(message), result, first, second);
  if (!index) set_descriptor(inst, operand(*surface));
}

Translator::Payload Translator::offset_addresses(const Operand& offset, const Operand& addresses,
                                                 Type type) const {
  const Payload given = vector_payload(operand(addresses), 1, type_bytes(type));
  if (offset.kind == OperandKind::immediate && offset.value == 0) return given;
  const g4::Operand sums = at_end().registers(given.registers, type);
  at_end().emit(g4::Op::add, sums, {given.start.retyped(type), operand(offset)});
  return {sums, given.registers};
}

// A typed access's u, v, r and level, up to the last one given.
Translator::Payload Translator::coordinates() const {
  const g4::Operand parameters[] = {operand(1), operand(2), operand(3), operand(4)};
  size_t count = 4;
  while (count > 1 && parameters[count - 1].is_null()) --count;
  return payload({parameters, count}, 4);
}

// The data is the instruction's last operand.
void Translator::emit_access(DataPortMessage message, const Operand* surface,
                             const Payload& addresses, unsigned count, unsigned element_bytes,
                             bool writes) const {
  const g4::Operand data = operand(current_->operands.back());
  if (writes)
    send_data_port(message, surface, {}, addresses, vector_payload(data, count, element_bytes));
  else if (!data.is_null())
    send_data_port(message, surface, response(data, count, element_bytes), addresses, {});
}

void Translator::emit_atomic(DataPortMessage message, const Operand* surface,
                             const Payload& addresses, size_t result, size_t first_source) const {
  std::string_view suffix = current_->suffix;
  const std::string_view name = next_word(suffix);
  const std::optional<LscOp> op = find_atomic(name);
  if (suffix == "16" || name == "predec" || name == "fadd" || name == "fsub")
    unsupported(fmt::format("the atomic operation {}", current_->suffix));
  const bool is_wide = suffix == "64" && message.op == DataPortOp::a64_atomic;
  if (!op || (!suffix.empty() && !is_wide)) bad_suffix();
  if (*op >= LscOp::atomic_fadd && *op <= LscOp::atomic_fcmpxchg) {
    if (message.op == DataPortOp::typed_atomic || is_wide) bad_suffix();
    message.op = surface ? DataPortOp::untyped_atomic_float : DataPortOp::a64_atomic_float;
  }
  message.atomic = *op;
  message.data_bytes = is_wide ? 8 : 4;
  message.returns = !current_->operands[result].is_null();
  g4::Operand sources[] = {operand(first_source), operand(first_source + 1)};
  // vISA names the new value first, and the hardware the one to compare with.
  if (op == LscOp::atomic_cmpxchg) std::swap(sources[0], sources[1]);
  send_data_port(message, surface, response(operand(result), 1, message.data_bytes), addresses,
                 payload({sources, intel::atomic_operand_count(*op)}, message.data_bytes));
}

void Translator::emit_svm_scattered(bool writes) const {
  std::string_view suffix = current_->suffix;
  const uint64_t size = parse_unsigned(next_word(suffix)).value_or(0);
  const uint64_t count = parse_unsigned(suffix).value_or(0);
  if ((size != 1 && size != 4 && size != 8) || count > 8 || !std::has_single_bit(count))
    bad_suffix();
  const DataPortMessage message{
      .op = writes ? DataPortOp::a64_byte_scattered_write : DataPortOp::a64_byte_scattered_read,
      .data_bytes = static_cast<uint8_t>(size * count),
      .element_bytes = static_cast<uint8_t>(size)};
  // Bytes stay together in a dword or two for each channel.
  const bool of_bytes = size == 1;
  emit_access(message, nullptr, vector_payload(operand(0), 1, 8), of_bytes ? 1 : count,
              of_bytes ? std::max<unsigned>(count, 4) : size, writes);
}

void Translator::emit_block_access(DataPortOp op, bool writes) const {
  const bool is_a64 = op >= DataPortOp::a64_oword_block_read;
  const bool is_unaligned = current_->suffix == "unaligned" && is_a64 && !writes;
  if (!is_unaligned && !current_->suffix.empty() && current_->suffix != "mod" &&
      current_->suffix != "aligned")
    bad_suffix();
  if (current_->lanes.size > 8) unsupported("a block of more than 8 owords");
  const unsigned bytes = 16 * current_->lanes.size;
  const g4::Operand data = operand(current_->operands.back());
  if (!data.is_grf() || data.root_offset() + bytes > data.root()->size)
    invalid("the block needs {} bytes of a general variable", bytes);

  const g4::Builder builder = at_end().with(Lanes::unmasked(device_.min_simd_width));
  const g4::Operand header = new_header();
  if (is_a64) {
    builder.scalar().mov(header.retyped(Type::uq), operand(0));
  } else {
    builder.mov(header, r0());
    builder.scalar().mov(header.plus_bytes(8), operand(1));
  }
  const std::optional<uint32_t> index =
      is_a64 ? intel::kBtiStateless : known_index(current_->operands[0]);
  const intel::Message message =
      intel::encode(DataPortMessage{.op = op,
                                    .surface = static_cast<uint8_t>(index.value_or(0)),
                                    .unaligned = is_unaligned,
                                    .block_bytes = static_cast<uint16_t>(bytes)});
  const unsigned registers = div_round_up(bytes, device_.grf_bytes);
  const g4::Builder all = builder.with(Lanes::unmasked(16));
  g4::Inst& inst =
      writes ? all.send(message.with_lengths(1, registers, 0), g4::null_operand(), 0, header, data)
             : all.send(message.with_lengths(1, 0, registers), data, bytes, header);
  if (!index) set_descriptor(inst, operand(0));
}

void Translator::translate_data_port() {
  const Op op = current_->op;
  const std::span<const Operand> operands = current_->operands;
  const Operand* surface = operands.data();
  const auto emit_channels = [&](DataPortOp read, bool writes, const Operand* from,
                                 const Payload& addresses) {
    // Each write follows its read.
    const DataPortMessage message{.op = static_cast<DataPortOp>(static_cast<int>(read) + writes),
                                  .channel_mask = channel_mask(current_->suffix, "RGBA")};
    emit_access(message, from, addresses, std::popcount(message.channel_mask), 4, writes);
  };
  switch (op) {
    case Op::gather_scaled:
    case Op::scatter_scaled: {
      const uint64_t bytes = parse_unsigned(current_->suffix).value_or(0);
      if (bytes > 4 || !std::has_single_bit(bytes)) bad_suffix();
      const bool writes = op == Op::scatter_scaled;
      return emit_access(
          {.op = writes ? DataPortOp::byte_scattered_write : DataPortOp::byte_scattered_read,
           .data_bytes = static_cast<uint8_t>(bytes)},
          surface, offset_addresses(operands[1], operands[2], Type::ud), 1, 4, writes);
    }
    case Op::gather4_scaled:
    case Op::scatter4_scaled:
      return emit_channels(DataPortOp::untyped_read, op == Op::scatter4_scaled, surface,
                           offset_addresses(operands[1], operands[2], Type::ud));
    case Op::svm_gather4scaled:
    case Op::svm_scatter4scaled:
      return emit_channels(DataPortOp::a64_untyped_read, op == Op::svm_scatter4scaled, nullptr,
                           offset_addresses(operands[0], operands[1], Type::uq));
    case Op::gather4_typed:
    case Op::scatter4_typed:
      return emit_channels(DataPortOp::typed_read, op == Op::scatter4_typed, surface,
                           coordinates());
    case Op::dword_atomic:
      return emit_atomic({.op = DataPortOp::untyped_atomic}, surface,
                         vector_payload(operand(1), 1, 4), 4, 2);
    case Op::typed_atomic:
      return emit_atomic({.op = DataPortOp::typed_atomic}, surface, coordinates(), 7, 5);
    case Op::svm_atomic:
      return emit_atomic({.op = DataPortOp::a64_atomic}, nullptr, vector_payload(operand(0), 1, 8),
                         1, 2);
    case Op::svm_gather:
    case Op::svm_scatter: return emit_svm_scattered(op == Op::svm_scatter);
    case Op::oword_ld: return emit_block_access(DataPortOp::oword_block_read, false);
    case Op::oword_ld_unaligned:
      return emit_block_access(DataPortOp::unaligned_oword_block_read, false);
    case Op::oword_st: return emit_block_access(DataPortOp::oword_block_write, true);
    case Op::svm_block_ld: return emit_block_access(DataPortOp::a64_oword_block_read, false);
    default: return emit_block_access(DataPortOp::a64_oword_block_write, true);
  }
}

}  // namespace caprock::visa
