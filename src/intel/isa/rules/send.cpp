#include <algorithm>
#include <bit>

#include "intel/isa/messages.h"
#include "intel/isa/rules/rules.h"
#include "util/bits.h"

namespace caprock::intel::rules {
namespace {

// In registers.
struct Lengths {
  unsigned first = 0;
  unsigned second = 0;
  unsigned response = 0;

  unsigned payload() const { return first + second; }
};

unsigned registers_for(const Check& check, unsigned bytes) {
  return div_round_up(bytes, check.device.grf_bytes);
}

void expect_lengths(const Check& check, const Lengths& actual, unsigned payload,
                    unsigned response) {
  check.require(actual.payload() == payload, "the message takes {} registers, but {} are sent",
                payload, actual.payload());
  // With no destination, a load is a prefetch and an atomic returns nothing.
  check.require(actual.response == response || (actual.response == 0 && check.inst.dst.is_null()),
                "the message returns {} registers, but the response length is {}", response,
                actual.response);
}

void expect_width(const Check& check, unsigned simd) {
  check.require(check.inst.exec_size <= simd, "the message has only {} lanes", simd);
}

void check_registers(const Check& check, const Lengths& lengths) {
  const Inst& inst = check.inst;
  const DeviceInfo& device = check.device;
  const auto fits = [&device](const Operand& operand, unsigned count) {
    return count == 0 ? operand.is_grf() || operand.is_null()
                      : operand.is_grf() && operand.nr + count <= device.grf_count;
  };
  const auto overlap = [](const Operand& a, unsigned a_count, const Operand& b, unsigned b_count) {
    return a_count && b_count && a.nr < b.nr + b_count && b.nr < a.nr + a_count;
  };
  check.require(lengths.first > 0, "it has no payload");
  check.require(fits(inst.src[0], lengths.first) && fits(inst.src[1], lengths.second),
                "its payload lies outside the general registers");
  check.require(inst.dst.is_null() || fits(inst.dst, lengths.response),
                "its response lies outside the general registers");
  check.require(!overlap(inst.src[0], lengths.first, inst.src[1], lengths.second),
                "its two payloads overlap");
  if (device.has_align16 && inst.opcode < Opcode::sends && inst.dst.is_grf()) {
    check.require(inst.dst.nr + lengths.response < device.grf_count ||
                      !overlap(inst.dst, lengths.response, inst.src[0], lengths.first),
                  "a response that overlaps its payload cannot use the last register");
  }
  if (!inst.eot) return;
  check.require(lengths.response == 0, "a thread's last message has no response");
  check.require(inst.src[0].nr >= device.first_eot_register &&
                    (lengths.second == 0 || inst.src[1].nr >= device.first_eot_register),
                "a thread's last message is sent from r{} or above", device.first_eot_register);
}

void check_sampler(const Check& check, const Lengths& lengths) {
  const auto message = decode_sampler(check.device, check.inst.desc);
  if (!check.require(message.has_value(), "the sampler has no such message")) return;
  expect_width(check, message->simd);
  const unsigned parameter =
      registers_for(check, message->simd * (message->half_parameters ? 2 : 4));
  const unsigned channel = registers_for(check, message->simd * (message->half_response ? 2 : 4));
  check.require(lengths.payload() <= 11, "a sampler message has at most 11 registers");
  check.require((lengths.payload() - message->header) % parameter == 0,
                "its payload is not whole parameters of {} registers", parameter);
  // One more register may say which texels were resident.
  check.require(lengths.response <= 4 * channel + message->header,
                "the sampler returns at most {} registers", 4 * channel);
}

void check_data_port(const Check& check, const Lengths& lengths, const DataPortMessage& message) {
  using enum DataPortOp;
  const LscOp op = operation_of(message);
  check.require(message.header || !always_has_header(message.op), "the message needs a header");
  check.require(!message.constant_cache || op == LscOp::load, "the constant cache is read-only");
  if (message.op == fence) return expect_lengths(check, lengths, 1, message.returns);
  if (always_has_header(message.op)) {
    const unsigned block = registers_for(check, message.block_bytes);
    return expect_lengths(check, lengths, 1 + (is_store(op) ? block : 0), is_store(op) ? 0 : block);
  }

  // With 64-byte registers, the narrow form of a message has 16 lanes.
  const unsigned simd = std::max(message.simd, check.device.min_simd_width);
  expect_width(check, simd);
  const unsigned lane_bytes = std::max<unsigned>(message.data_bytes, 4);
  const unsigned parameter = registers_for(check, simd * lane_bytes);
  const unsigned data = parameter * data_parameters(op, message.channel_mask);
  const unsigned components = is_atomic(op) ? message.returns : std::popcount(message.channel_mask);
  unsigned addresses = registers_for(check, simd * (message.op >= a64_untyped_read ? 8 : 4));
  if (message.op >= typed_read && message.op <= typed_atomic) {
    addresses = lengths.payload() - message.header - data;
    check.require(addresses >= 1 && addresses <= 4, "an image takes 1 to 4 coordinates");
  }
  expect_lengths(check, lengths, message.header + addresses + data,
                 is_store(op) ? 0 : components * parameter);
}

void check_lsc(const Check& check, const Lengths& lengths, const LscMessage& message) {
  const unsigned simd = check.inst.exec_size;
  if (message.op == LscOp::fence) return;
  expect_width(check, check.device.min_simd_width * 4);
  if (message.sfid == Sfid::tgm && check.device.min_simd_width == 8) expect_width(check, 8);
  check.require(message.sfid != Sfid::slm || message.address_type == LscAddressType::flat,
                "shared memory has flat addresses");
  check.require(message.transpose ? simd == 1 : message.components <= 8,
                "only SIMD1 messages are transposed, and only they have over 8 components");
  const unsigned bytes = register_bytes(message.data_size);
  check.require(bytes >= 4 && (!message.transpose || bytes == memory_bytes(message.data_size)),
                "data takes 32 or 64 bits a lane");
  check.require(!is_atomic(message.op) || (message.components == 1 && !message.transpose),
                "an atomic has one component");

  const unsigned mask = has_cmask(message.op) ? message.channel_mask : low_bits(message.components);
  const unsigned count = has_cmask(message.op) ? std::popcount(mask) : message.components;
  const unsigned parameter = registers_for(check, simd * bytes);
  const unsigned all = message.transpose ? registers_for(check, count * bytes) : count * parameter;
  const unsigned data = is_store(message.op) ? all : data_parameters(message.op, mask) * parameter;
  unsigned addresses = registers_for(check, simd * message.address_bytes);
  // IGC sends the registers of the native width even for fewer lanes.
  const unsigned native = registers_for(check, check.device.min_simd_width * message.address_bytes);
  if (lengths.first == native) addresses = std::max(addresses, native);
  if (message.sfid == Sfid::tgm)
    addresses = std::clamp(lengths.payload() - data, addresses, 4 * addresses);
  check.require(data == 0 || lengths.first == addresses,
                "the first payload is not just the addresses");
  expect_lengths(check, lengths, addresses + data, is_store(message.op) ? 0 : all);
}

void check_urb(const Check& check, const Lengths& lengths) {
  const auto message = decode_urb_write(check.inst.desc);
  check.require(check.inst.desc >> 19 & 1, "a URB message needs its header of handles");
  if (!message) return;
  expect_width(check, 8);
  const unsigned data = lengths.payload() - 1 - message->per_lane_offsets - message->channel_masks;
  check.require(data >= 1 && data <= 8 && lengths.response == 0,
                "a URB write has 1 to 8 registers of data, and no response");
}

void check_render_target(const Check& check, const Lengths& lengths,
                         const RenderTargetMessage& message) {
  const Inst& inst = check.inst;
  expect_width(check, message.simd);
  check.require(inst.channel_offset / 16 == message.channel_offset / 16,
                "its slot group is not that of its channels");
  check.require(!inst.eot || message.last, "it ends the thread, but is not marked last");
  const unsigned colors = message.dual_source ? 8 : 4;
  const unsigned least = 2 * message.header +
                         (message.replicated ? 1 : colors * registers_for(check, message.simd * 4));
  check.require(lengths.payload() >= least && lengths.response == 0,
                "the write takes at least {} registers, and has no response", least);
}

void check_message(const Check& check, const Lengths& lengths) {
  const DeviceInfo& device = check.device;
  const Inst& inst = check.inst;
  const Message message{inst.sfid, inst.desc, inst.ex_desc};
  if (inst.sfid == Sfid::sampler) {
    check_sampler(check, lengths);
  } else if (const auto lsc = decode_lsc(device, message)) {
    check_lsc(check, lengths, *lsc);
  } else if (const auto port = decode_data_port(inst.sfid, inst.desc)) {
    check_data_port(check, lengths, *port);
  } else if (inst.sfid == Sfid::urb && !device.has_lsc_urb) {
    check_urb(check, lengths);
  } else if (inst.sfid == Sfid::render_cache) {
    const auto write = decode_render_target(device, message);
    if (write) check_render_target(check, lengths, *write);
  } else if (inst.sfid == Sfid::pixel_interpolator) {
    check.require(device.has_pixel_interpolator, "{} has no pixel interpolator", device.name);
    const InterpolatorMessage at = decode_interpolator(inst.desc).value_or(InterpolatorMessage{});
    const unsigned pair = 2 * registers_for(check, at.simd * 4);
    expect_lengths(check, lengths, at.at == InterpolateAt::per_lane_offset ? pair : 1, pair);
  } else {
    check.require(inst.sfid != Sfid::null, "it goes to no shared function");
  }
}

}  // namespace

void check_send(const Check& check) {
  const Inst& inst = check.inst;
  // Of a length in a0, only the least is known.
  const bool knows_second = has_immediate_length(check.device.encoding, inst);
  const Lengths lengths{inst.desc_in_a0 ? 1 : message_length(inst.desc),
                        knows_second ? extended_length(inst.ex_desc) : inst.src[1].is_grf(),
                        response_length(inst.desc)};
  check_registers(check, lengths);
  if (!inst.desc_in_a0 && (knows_second || inst.src[1].is_null())) check_message(check, lengths);
}

}  // namespace caprock::intel::rules
