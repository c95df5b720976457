#include "intel/sim/kernel.h"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "intel/isa/codec.h"
#include "intel/sim/addresses.h"
#include "util/bits.h"
#include "util/diagnostic.h"

namespace caprock::intel {
namespace {

// Sign, 3 bits of exponent biased by 3, and 4 of mantissa.
uint32_t restricted_float_bits(unsigned byte) {
  const uint32_t sign = (byte & 0x80) << 24;
  return byte & 0x7f ? sign | ((byte & 0x7f) + (124 << 4)) << 19 : sign;
}

Place constant_place(const Inst& inst, const Operand& operand) {
  Place place;
  place.is_constant = true;
  place.type = operand.type;
  if (!is_vector_imm(operand.type)) {
    const uint64_t value = uint64_t{inst.imm_high} << 32 | operand.imm;
    std::memcpy(place.constant.data(), &value, sizeof value);
    place.is_scalar = true;
    return place;
  }
  const unsigned size = type_bytes(operand.type);
  place.type = operand.type == Type::vf ? Type::f : operand.type == Type::v ? Type::w : Type::uw;
  for (unsigned i = 0; i < 16 / size; ++i) {
    uint32_t value = operand.imm >> (i * size * 2) & low_bits(size * 2);
    if (operand.type == Type::vf) value = restricted_float_bits(value);
    if (operand.type == Type::v) value = sign_extend(value, 4);
    std::memcpy(&place.constant[i * size], &value, size);
  }
  for (unsigned lane = 0; lane < kMaxLanes; ++lane) place.at[lane] = lane * size % 16;
  return place;
}

// An indirect operand's addresses are added when it runs.
template <class Offset>
Place register_place(const DeviceInfo& device, const Inst& inst, const Operand& operand,
                     Offset offset_of) {
  Place place;
  place.type = operand.type;
  place.negate = operand.negate;
  place.abs = operand.abs;
  place.is_packed = place.is_scalar = !operand.indirect;
  const unsigned base = operand.indirect ? 0 : address_of(device, operand);
  const unsigned size = type_bytes(operand.type);
  for (unsigned lane = 0; lane < inst.exec_size; ++lane) {
    place.at[lane] = base + (operand.is_null() ? 0 : offset_of(lane));
    place.footprint.add(place.at[lane], size);
    place.is_packed &= place.at[lane] == place.at[0] + lane * size;
    place.is_scalar &= place.at[lane] == place.at[0];
  }
  return place;
}

Place source_place(const DeviceInfo& device, const Inst& inst, unsigned index) {
  const Operand& source = inst.src[index];
  if (source.is_imm()) return constant_place(inst, source);
  if (inst.opcode == Opcode::pln && index == 1) {
    return register_place(device, inst, source,
                          [](unsigned lane) { return lane / 8 * 64 + lane % 8 * 4; });
  }
  return register_place(device, inst, source,
                        [&](unsigned lane) { return source_offset(inst, index, lane); });
}

// Such an instruction keeps every bit of a float, a NaN's and a denormal's too.
bool only_copies(const Op& op) {
  const Inst& inst = op.inst;
  if (inst.opcode != Opcode::mov && inst.opcode != Opcode::movi && inst.opcode != Opcode::sel) {
    return false;
  }
  return !inst.saturate && inst.cond_mod == CondMod::none &&
         std::all_of(op.src.begin(), op.src.begin() + op.source_count, [&op](const Place& source) {
           return source.type == op.dst.type && !source.negate && !source.abs;
         });
}

Unit choose_unit(Op& op) {
  if (only_copies(op)) {
    op.dst.type = op.src[0].type = op.src[1].type = unsigned_type(type_bytes(op.dst.type));
  }
  Unit unit = Unit::integer;
  for (unsigned i = 0; i < op.source_count; ++i) {
    const Type type = op.src[i].type;
    if (is_float(type)) unit = std::max(unit, type == Type::df ? Unit::wide : Unit::single);
  }
  // Half floats are worked out in doubles, so that a multiply-add rounds once.
  return unit == Unit::single && op.dst.type == Type::hf ? Unit::wide : unit;
}

void prepare_alu(const DeviceInfo& device, Op& op) {
  const Inst& inst = op.inst;
  op.dst = register_place(device, inst, inst.dst,
                          [&inst](unsigned lane) { return destination_offset(inst, lane); });
  op.has_destination = !inst.dst.is_null();
  op.has_indirect = inst.dst.indirect;
  op.source_count = source_count(inst);
  for (unsigned i = 0; i < op.source_count; ++i) {
    op.src[i] = source_place(device, inst, i);
    op.has_indirect |= inst.src[i].indirect;
    op.reads_channel_enable |= inst.src[i].is(Arf::channel_enable);
  }
  if (reads_accumulator_implicitly(inst)) op.src[op.source_count++] = implicit_accumulator(inst);
  op.writes_accumulator = writes_accumulator_implicitly(device, inst);
  op.writes_flags =
      inst.cond_mod != CondMod::none && inst.opcode != Opcode::sel && inst.opcode != Opcode::csel;
  op.lanes &= inst.write_mask * 0x11111111U;
  op.unit = is_math_macro(inst) ? Unit::math_macro : choose_unit(op);
}

Op prepare(const DeviceInfo& device, const Inst& inst, uint32_t offset) {
  Op op;
  op.inst = inst;
  // From Gfx11, a mach that leaves the accumulator alone gives the low half. IGC relies on it.
  const bool can_be_macl = device.ver() >= 11 && device.has_acc_write_control;
  if (inst.opcode == Opcode::mach && !inst.acc_write && can_be_macl) op.inst.opcode = Opcode::macl;
  op.issue.offset = offset;
  op.lanes = low_bits(inst.exec_size);
  if (!find_illegality(device, inst).empty()) {
    op.unit = Unit::illegal;
    return op;
  }
  op.issue = issue_of(device, inst, offset);
  if (is_dpas(inst.opcode) || inst.opcode == Opcode::ret) {
    op.unit = inst.opcode == Opcode::ret ? Unit::flow : Unit::systolic;
    return op;
  }
  switch (form_of(inst.opcode)) {
    case Form::bare: break;
    case Form::sync: op.unit = Unit::sync; break;
    case Form::send: op.unit = Unit::send; break;
    case Form::jump:
    case Form::jump_uip: op.unit = Unit::flow; break;
    default: prepare_alu(device, op);
  }
  return op;
}

void relocate(std::vector<uint8_t>& code, const Relocation& relocation) {
  if (!relocation.symbol.empty())
    fail_bad_input("the code takes the address of '{}', which only its program's zebin holds",
                   relocation.symbol);
  uint32_t value = relocation.delta;
  if (relocation.value == Relocation::Value::constant_data_high)
    value += kConstantDataAddress >> 32;
  std::memcpy(&code[relocation.offset], &value, sizeof value);
}

}  // namespace

std::string find_illegality(const DeviceInfo& device, const Inst& inst) {
  if (inst.channel_offset + inst.exec_size > kMaxLanes) return "it has channels beyond 31";
  if (lacks_token(device, inst)) return "it runs out of order, but sets no token";
  if (is_jump(inst.opcode)) {
    return inst.jip < 0 || inst.uip < 0 ? "its target is not an instruction" : "";
  }
  const Form form = form_of(inst.opcode);
  if (form == Form::bare || form == Form::sync || form == Form::send) return "";
  const auto inside = [&device](const Operand& operand, const Footprint& footprint) {
    return operand.is_imm() || operand.indirect || operand.is_null() ||
           footprint.end <= limit_of(device, operand);
  };
  bool fits = inside(inst.dst, destination_footprint(device, inst));
  for (unsigned i = 0; i < source_count(inst); ++i) {
    fits &= inside(inst.src[i], source_footprint(device, inst, i));
  }
  return fits ? "" : "an operand lies outside its register file";
}

Place implicit_accumulator(const Inst& inst) {
  Place place;
  place.type = inst.dst.type;
  for (unsigned lane = 0; lane < inst.exec_size; ++lane) {
    const unsigned offset =
        (inst.dst.indirect ? 0 : inst.dst.subnr) + destination_offset(inst, lane);
    place.at[lane] = kAccumulatorBase + offset % (kAccumulatorBytes - 8);
    place.footprint.add(place.at[lane], type_bytes(place.type));
  }
  return place;
}

Kernel::Kernel(const DeviceInfo& target, const Program& source)
    : device(target), program(source), launch(static_cast<const LaunchState&>(*source.launch)) {
  check_launch_state(device, program);
  for (const Relocation& relocation : launch.relocations) relocate(program.code, relocation);
  DecodedProgram decoded = decode(device, program.code);
  offsets = std::move(decoded.offsets);
  ops.reserve(decoded.insts.size());
  for (const Inst& inst : decoded.insts) ops.push_back(prepare(device, inst, offsets[ops.size()]));
}

std::string Kernel::describe(const Op& op) const {
  return fmt::format("{:#06x} ({})", op.issue.offset, to_string(device, op.inst, offsets));
}

}  // namespace caprock::intel
