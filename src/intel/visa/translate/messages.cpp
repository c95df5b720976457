// What all messages share, and barriers and fences.

#include <algorithm>

#include "intel/visa/translate/translator.h"
#include "util/bits.h"

namespace caprock::visa {
namespace {

using intel::LscFenceScope;
using intel::LscFlush;
using intel::LscOp;
using intel::Sfid;

// The place of `word` among the words of `list`, or -1.
int place_in(std::string_view list, std::string_view word) {
  for (int place = 0; !list.empty(); ++place)
    if (next_word(list) == word) return place;
  return -1;
}

}  // namespace

unsigned Translator::message_width() const {
  return std::max(current_->lanes.size, device_.min_simd_width);
}

unsigned Translator::parameter_registers(unsigned element_bytes) const {
  return div_round_up(message_width() * element_bytes, device_.grf_bytes);
}

// Parameters that do not already follow one another are copied. A null one is zero.
Translator::Payload Translator::payload(std::span<const g4::Operand> parameters,
                                        unsigned element_bytes) const {
  if (parameters.empty()) return {};
  const unsigned registers = parameter_registers(element_bytes);
  const unsigned stride = registers * device_.grf_bytes;
  const g4::Operand& first = parameters[0];
  bool in_place = true;
  for (size_t i = 0; i < parameters.size(); ++i) {
    const g4::Operand& parameter = parameters[i];
    if (!parameter.is_null()) vector_payload(parameter, 1, element_bytes);
    in_place = in_place && parameter.is_grf() && parameter.root() == first.root() &&
               parameter.root_offset() == first.root_offset() + i * stride;
  }
  const auto total = static_cast<unsigned>(parameters.size() * registers);
  if (in_place) return {first, total};

  const g4::Builder builder = at_end();
  const Type type = unsigned_type(element_bytes);
  const g4::Operand start = builder.registers(total, type);
  for (size_t i = 0; i < parameters.size(); ++i) {
    builder.mov(start.plus_bytes(i * stride),
                parameters[i].is_null() ? g4::immediate(type, 0) : parameters[i].retyped(type));
  }
  return {start, total};
}

Translator::Payload Translator::vector_payload(const g4::Operand& start, unsigned count,
                                               unsigned element_bytes) const {
  const unsigned registers = parameter_registers(element_bytes);
  if (!start.is_grf()) invalid("a message's operand must be a general variable");
  const unsigned bytes =
      (count - 1) * registers * device_.grf_bytes + current_->lanes.size * element_bytes;
  if (start.root_offset() + bytes > start.root()->size || start.root_offset() % element_bytes)
    invalid("the message needs {} aligned bytes of {}", bytes, start.base->name);
  return {start, count * registers};
}

Translator::Response Translator::response(const g4::Operand& start, unsigned count,
                                          unsigned element_bytes) const {
  if (start.is_null()) return {};
  const unsigned registers = vector_payload(start, count, element_bytes).registers;
  return {start, registers,
          count == 1 ? current_->lanes.size * element_bytes : registers * device_.grf_bytes};
}

g4::Operand Translator::new_header() const {
  const g4::Operand header = at_end().registers(1);
  header.base->is_header = true;
  return header;
}

std::optional<uint32_t> Translator::known_index(const Operand& state) const {
  if (state.variable == kSharedSurface) return intel::kBtiSlm;
  if (state.variable == kStatelessSurface) return intel::kBtiStateless;
  const KnownIndex& known = known_indices_[state.variable];
  return known.block == kernel_.blocks.back() ? std::optional(known.value) : std::nullopt;
}

g4::Inst& Translator::send(const intel::Message& message, const Response& result,
                           const Payload& first, const Payload& second) const {
  const unsigned longest_second = device_.grf_bytes == 64 ? 31 : 16;
  if (first.registers > 15 || second.registers > longest_second || result.registers > 31)
    invalid("the message is too long");
  return predicated(
      at_end().send(message.with_lengths(first.registers, second.registers, result.registers),
                    result.start, result.bytes, first.start, second.start));
}

// Hardware takes a descriptor from a0.0 alone.
void Translator::set_descriptor(g4::Inst& inst, const g4::Operand& bits) const {
  g4::Declare* address = kernel_.add_temporary(g4::File::address, 4);
  address->location = 0;
  address->is_fixed = true;
  const g4::Operand descriptor = g4::direct(address, Type::ud);
  g4::Builder::before(kernel_, inst)
      .scalar()
      .emit(g4::Op::or_, descriptor, {bits, g4::immediate(Type::ud, inst.message.desc)});
  kernel_.set(inst, g4::kSrc2, descriptor.scalar());
}

uint8_t Translator::channel_mask(std::string_view letters, std::string_view alphabet) const {
  unsigned mask = 0;
  for (const char letter : letters) {
    const size_t channel = alphabet.find(letter);
    if (channel == std::string_view::npos || mask >> channel) bad_suffix();
    mask |= 1U << channel;
  }
  if (!mask) bad_suffix();
  return mask;
}

void Translator::emit_barrier() const {
  const g4::Builder builder = at_end();
  const g4::Operand header = new_header();
  if (device_.has_compute_walker) {
    // The number of threads, as both producers and consumers.
    builder.mov(header.plus_bytes(8), g4::immediate(Type::ud, 0));
    builder.with(Lanes::unmasked(2))
        .mov(header.retyped(Type::ub).plus_bytes(10),
             r0().retyped(Type::ub).plus_bytes(11).scalar());
  } else {
    builder.with(Lanes::unmasked(8))
        .emit(g4::Op::and_, header,
              {r0(2).scalar(), g4::immediate(Type::ud, intel::barrier_id_mask(device_))});
  }
  builder.send(intel::barrier_message(), g4::null_operand(), 0, header);
  builder.emit(g4::Op::barrier_wait);
}

void Translator::emit_fence(const intel::Message& message) const {
  const g4::Builder builder = at_end();
  const g4::Operand done = builder.registers(1);
  builder.send(message.with_lengths(1, 0, 1), done, 0, r0());
  builder.emit(g4::Op::fence_commit, g4::null_operand(), {done.scalar()});
}

void Translator::emit_lsc_fence() const {
  if (!device_.has_lsc) unsupported("LSC");
  std::string_view suffix = current_->suffix;
  const int unit = place_in("tgm.slm.ugm", next_word(suffix));
  const int flush =
      place_in("none.evict.invalidate.discard.clean.flushl3.type6", next_word(suffix));
  const int scope = place_in("group.local.tile.gpu.gpus.sysrel.sysacq", suffix);
  if (unit < 0 || flush < 0 || scope < 0) bad_suffix();
  emit_fence(intel::encode(
      device_, intel::LscMessage{.sfid = static_cast<Sfid>(static_cast<int>(Sfid::tgm) + unit),
                                 .op = LscOp::fence,
                                 .scope = static_cast<LscFenceScope>(scope),
                                 .flush = static_cast<LscFlush>(flush)}));
}

void Translator::translate_sync() {
  if (predicate_) invalid("{} takes no predicate", op_info(current_->op).name);
  if (current_->op == Op::barrier) return emit_barrier();
  if (current_->op == Op::lsc_fence) return emit_lsc_fence();
  if (current_->op == Op::fence_sw) {
    at_end().emit(g4::Op::pseudo_fence);
    return;
  }
  if (current_->suffix.find_first_not_of("EISCRL1") != std::string_view::npos) bad_suffix();
  const bool is_local = current_->op == Op::fence_local;
  const bool flushes_l1 = !is_local && current_->suffix.ends_with("L1");
  if (!device_.has_lsc) {
    constexpr uint32_t kFlushL1 = 0x100;
    intel::Message fence =
        intel::encode(intel::DataPortMessage{.op = intel::DataPortOp::fence,
                                             .surface = is_local ? intel::kBtiSlm : uint8_t{0},
                                             .returns = true});
    if (flushes_l1) fence.desc |= kFlushL1;
    return emit_fence(fence);
  }
  intel::LscMessage fence{.sfid = Sfid::slm, .op = LscOp::fence};
  if (is_local) return emit_fence(intel::encode(device_, fence));
  fence.scope = LscFenceScope::gpu;
  fence.flush = flushes_l1 ? LscFlush::evict : LscFlush::none;
  for (const Sfid sfid : {Sfid::ugm, Sfid::tgm}) {
    fence.sfid = sfid;
    // The older messages that may come before it must be ordered too.
    fence.route_to_lsc = sfid == Sfid::ugm;
    emit_fence(intel::encode(device_, fence));
  }
}

}  // namespace caprock::visa
