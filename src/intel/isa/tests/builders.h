#pragma once

// Short ways to write machine instructions in tests.

#include <cstdint>
#include <string_view>
#include <vector>

#include "intel/dev/device_info.h"
#include "intel/isa/inst.h"
#include "intel/isa/messages.h"

namespace caprock::intel::test {

using Insts = std::vector<Inst>;

inline const DeviceInfo& device(std::string_view name) { return *find_device(name); }

constexpr Operand f(unsigned nr, unsigned element = 0) { return grf(nr, Type::f, element * 4); }
constexpr Operand d(unsigned nr, unsigned element = 0) { return grf(nr, Type::d, element * 4); }
constexpr Operand ud(unsigned nr, unsigned element = 0) { return grf(nr, Type::ud, element * 4); }
constexpr Operand imm_d(int32_t value) { return imm(Type::d, value); }
constexpr Operand imm_ud(uint32_t value) { return imm(Type::ud, value); }

// As a source, or a destination.
constexpr Operand strided(Operand operand, uint8_t stride) {
  return operand.region(4 * stride, 4, stride);
}

constexpr Operand negated(Operand operand) {
  operand.negate = true;
  return operand;
}

constexpr Operand indirect(Type type, int16_t offset, uint8_t vstride) {
  Operand operand = grf(0, type).region(vstride, 1, 0);
  operand.indirect = true;
  operand.address_offset = offset;
  return operand;
}

// An Inst with setters that chain.
struct Build : Inst {
  Build& cond(CondMod condition) {
    cond_mod = condition;
    return *this;
  }
  Build& when(Predicate kind = Predicate::normal) {
    predicate = kind;
    return *this;
  }
  Build& unless() {
    predicate_inverse = true;
    return when();
  }
  Build& on_flag(uint8_t number) {
    flag = number;
    return *this;
  }
  Build& at_channel(uint8_t first) {
    channel_offset = first;
    return *this;
  }
  Build& sat() {
    saturate = true;
    return *this;
  }
  Build& unmasked() {
    no_mask = true;
    return *this;
  }
  Build& to_accumulator() {
    acc_write = true;
    return *this;
  }
  Build& last() {
    eot = true;
    return *this;
  }
  Build& after(uint8_t distance, Pipe pipe = Pipe::none) {
    swsb.distance = distance;
    swsb.pipe = pipe;
    return *this;
  }
  Build& token(uint8_t sbid, SbidMode mode = SbidMode::set) {
    swsb.sbid = sbid;
    swsb.mode = mode;
    return *this;
  }
};

inline Build alu(Opcode opcode, uint8_t exec_size, Operand dst = {}, Operand src0 = {},
                 Operand src1 = {}, Operand src2 = {}) {
  Build inst;
  inst.opcode = opcode;
  inst.exec_size = exec_size;
  inst.dst = dst;
  inst.src = {src0, src1, src2};
  return inst;
}

inline Build move(uint8_t exec_size, Operand dst, Operand source) {
  return alu(Opcode::mov, exec_size, dst, source);
}

inline Build math_inst(MathFunction function, uint8_t exec_size, Operand dst, Operand src0,
                       Operand src1 = {}) {
  Build inst = alu(Opcode::math, exec_size, dst, src0, src1);
  inst.math = function;
  return inst;
}

inline Build sync_inst(SyncFunction function) {
  Build inst = alu(Opcode::sync, 1).unmasked();
  inst.sync = function;
  return inst;
}

inline Build jump(Opcode opcode, int32_t jip, int32_t uip = 0) {
  Build inst = alu(opcode, opcode == Opcode::jmpi ? 1 : 8);
  inst.no_mask = opcode == Opcode::jmpi;
  inst.jip = jip;
  inst.uip = uip;
  return inst;
}

inline Build send_inst(uint8_t exec_size, const Message& message, Operand dst, Operand src0,
                       Operand src1 = {}) {
  Build inst = alu(Opcode::send, exec_size, dst, src0, src1);
  inst.sfid = message.sfid;
  inst.desc = message.desc;
  inst.ex_desc = message.ex_desc;
  return inst;
}

// A dword for each of the device's least number of lanes, at the offsets in `address`.
inline Build load(const DeviceInfo& target, uint8_t surface, Operand dst, Operand address) {
  const Message message = target.has_lsc ? encode(target, LscMessage{.surface = surface})
                                         : encode(DataPortMessage{.surface = surface});
  return send_inst(target.min_simd_width, message.with_lengths(1, 0, 1), dst, address);
}

inline Build store(const DeviceInfo& target, uint8_t surface, Operand address, Operand data) {
  const Message message = target.has_lsc
                              ? encode(target, LscMessage{.op = LscOp::store, .surface = surface})
                              : encode(DataPortMessage{DataPortOp::untyped_write, surface});
  return send_inst(target.min_simd_width, message.with_lengths(1, 1, 0), {}, address, data);
}

inline Build end_thread(const DeviceInfo& target) {
  return send_inst(target.min_simd_width, end_of_compute_message(target), {}, ud(127))
      .unmasked()
      .last();
}

}  // namespace caprock::intel::test
