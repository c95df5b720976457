#include "intel/isa/swsb.h"

#include <algorithm>
#include <array>

#include "intel/isa/derived_fields.h"

namespace caprock::intel {
namespace {

using isaspec::kInvalid;

// The code of a distance alone, less the distance, by Pipe.
constexpr std::array<uint32_t, 6> pipe_codes(Encoding encoding) {
  if (encoding == Encoding::xehp) return {0, 0x10, 0x18, 0x50, kInvalid, 0x08};
  if (encoding >= Encoding::xehpc) return {0, 0x10, 0x18, 0x20, 0x28, 0x08};
  return {0, 0, 0, 0, 0, 0};
}

// The code of a token alone, less its number, by SbidMode.
constexpr std::array<uint32_t, 4> token_codes(Encoding encoding) {
  if (encoding >= Encoding::xehpc) return {kInvalid, 0xc0, 0x80, 0xa0};
  return {kInvalid, 0x40, 0x20, 0x30};
}

constexpr unsigned token_bits(Encoding encoding) { return encoding >= Encoding::xehpc ? 5 : 4; }

struct Combination {
  Pipe pipe;
  SbidMode mode;
};

// What the bits above a distance with a token mean; `selector` is 1, or on Xe2 up to 3.
Combination combination(Encoding encoding, Opcode opcode, unsigned selector) {
  if (encoding < Encoding::xehpc) {
    if (is_send(opcode)) {
      return {encoding == Encoding::xehp ? Pipe::all : Pipe::none, SbidMode::set};
    }
    return {Pipe::none, opcode == Opcode::math || is_dpas(opcode) ? SbidMode::set : SbidMode::dst};
  }
  constexpr Pipe kSendPipes[] = {Pipe::all, Pipe::float_, Pipe::int_};
  constexpr Combination kOthers[] = {
      {Pipe::none, SbidMode::dst}, {Pipe::none, SbidMode::src}, {Pipe::all, SbidMode::dst}};
  constexpr SbidMode kDpasModes[] = {SbidMode::set, SbidMode::src, SbidMode::dst};
  if (is_dpas(opcode)) return {Pipe::none, kDpasModes[selector - 1]};
  if (is_send(opcode)) return {kSendPipes[selector - 1], SbidMode::set};
  return kOthers[selector - 1];
}

bool any_source(const Inst& inst, bool (*test)(Type)) {
  return std::any_of(inst.src.begin(), inst.src.begin() + source_count(inst),
                     [test](const Operand& source) { return test(source.type); });
}

bool is_long(Type type) { return type_bytes(type) == 8; }

}  // namespace

uint32_t eu::swsb_code(Encoding encoding, Opcode opcode, Swsb swsb) {
  const unsigned bits = token_bits(encoding);
  if (swsb.distance > 7 || swsb.sbid >> bits) return kInvalid;
  if (swsb.mode == SbidMode::none) {
    return pipe_codes(encoding)[static_cast<int>(swsb.pipe)] | swsb.distance;
  }
  if (swsb.distance == 0) return token_codes(encoding)[static_cast<int>(swsb.mode)] | swsb.sbid;

  for (unsigned selector = 1; selector <= (encoding >= Encoding::xehpc ? 3 : 1); ++selector) {
    const Combination meaning = combination(encoding, opcode, selector);
    if (meaning.mode == swsb.mode && (meaning.pipe == swsb.pipe || encoding == Encoding::gfx12)) {
      return (selector << 3 | swsb.distance) << bits | swsb.sbid;
    }
  }
  return kInvalid;
}

bool eu::set_swsb(Encoding encoding, Inst& inst, uint64_t code) {
  const unsigned bits = token_bits(encoding);
  const auto token = static_cast<uint8_t>(code & ((1 << bits) - 1));
  if (const unsigned selector = code >> (bits + 3)) {
    const Combination meaning = combination(encoding, inst.opcode, selector);
    inst.swsb = {meaning.pipe, static_cast<uint8_t>(code >> bits & 7), token, meaning.mode};
    return inst.swsb.distance != 0;
  }
  for (const SbidMode mode : {SbidMode::set, SbidMode::dst, SbidMode::src}) {
    if (token_codes(encoding)[static_cast<int>(mode)] == code - token) {
      inst.swsb = {Pipe::none, 0, token, mode};
      return true;
    }
  }
  const std::array pipes = pipe_codes(encoding);
  const auto* found = std::ranges::find(pipes, code & ~7);
  inst.swsb = {static_cast<Pipe>(found - pipes.begin()), static_cast<uint8_t>(code & 7)};
  return code == 0 || (found != pipes.end() && inst.swsb.distance != 0);
}

bool is_out_of_order(const DeviceInfo& device, const Inst& inst) {
  if (is_send(inst.opcode) || is_dpas(inst.opcode)) return true;
  if (inst.opcode == Opcode::math) return !device.has_in_order_math;
  return device.has_64bit_float_via_math_pipe &&
         (inst.dst.type == Type::df || any_source(inst, [](Type t) { return t == Type::df; }));
}

Pipe execution_pipe(const DeviceInfo& device, const Inst& inst) {
  if (inst.opcode == Opcode::sync || is_out_of_order(device, inst)) return Pipe::none;
  if (!device.has_alu_pipes) return Pipe::float_;
  if (inst.opcode == Opcode::math) return Pipe::math;
  if (inst.opcode == Opcode::nop || inst.opcode == Opcode::ret || is_jump(inst.opcode))
    return Pipe::int_;
  if (device.has_in_order_math ? inst.dst.type == Type::df
                               : is_long(inst.dst.type) || any_source(inst, is_long)) {
    return Pipe::long_;
  }
  return is_float(inst.dst.type) ? Pipe::float_ : Pipe::int_;
}

Pipe implied_pipe(const DeviceInfo& device, const Inst& inst) {
  if (!device.has_alu_pipes) return Pipe::float_;
  if (is_send(inst.opcode) || is_dpas(inst.opcode)) return Pipe::all;
  if (any_source(inst, is_long)) return Pipe::long_;
  return any_source(inst, [](Type t) { return !is_float(t); }) ? Pipe::int_ : Pipe::float_;
}

bool can_encode(const DeviceInfo& device, Opcode opcode, Swsb swsb) {
  return eu::swsb_code(device.encoding, opcode, swsb) != kInvalid;
}

}  // namespace caprock::intel
