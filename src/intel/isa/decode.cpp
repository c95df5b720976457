#include <algorithm>
#include <cstring>

#include "intel/isa/codec.h"
#include "intel/isa/compaction.h"
#include "intel/isa/eu_isa.h"
#include "intel/isa/listing.h"
#include "util/diagnostic.h"

namespace caprock::intel {
namespace {

isaspec::Failure decode_bits(Encoding encoding, isaspec::Bits bits, Inst& inst) {
  const std::optional<Opcode> opcode = eu::opcode_from_code(encoding, bits[0] & 0x7f);
  if (!opcode || opcode == Opcode::illegal) return "opcode";
  const Form form = form_of(*opcode);
  if (inst.compacted) {
    if (const isaspec::Failure failure = expand(encoding, form, bits[0], bits)) return failure;
  }
  switch (form) {
    case Form::ternary: return eu::decode_ternary(encoding, bits, inst);
    case Form::send: return eu::decode_send(encoding, bits, inst);
    case Form::jump:
    case Form::jump_uip: return eu::decode_jump(encoding, bits, inst);
    default: return eu::decode_alu(encoding, bits, inst);
  }
}

void load_mme(Inst& inst) {
  const auto load = [](Operand& operand) {
    operand.mme = std::min<unsigned>(operand.subnr / 2 + 1, kNoMme);
    operand.subnr = 0;
  };
  load(inst.dst);
  for (unsigned i = 0; i < source_count(inst); ++i) load(inst.src[i]);
}

void resolve_jumps(Encoding encoding, DecodedProgram& program) {
  for (size_t i = 0; i < program.insts.size(); ++i) {
    Inst& inst = program.insts[i];
    if (!is_jump(inst.opcode)) continue;
    const int64_t origin = program.offsets[i + jumps_from_next(encoding, inst.opcode)];
    const auto index_at = [&](int32_t distance) {
      const auto found = std::ranges::lower_bound(program.offsets, origin + distance);
      const bool hit = found != program.offsets.end() && *found == origin + distance;
      return hit ? static_cast<int32_t>(found - program.offsets.begin()) : kBadJumpTarget;
    };
    inst.jip = index_at(inst.jip);
    if (form_of(inst.opcode) == Form::jump_uip) inst.uip = index_at(inst.uip);
  }
}

}  // namespace

isaspec::Failure decode_inst(Encoding encoding, isaspec::Bits bits, Inst& inst) {
  if (const isaspec::Failure failure = decode_bits(encoding, bits, inst)) return failure;
  if (is_math_macro(inst)) load_mme(inst);
  // Gfx9's format implies an immediate here.
  if (is_jump(inst.opcode) && !inst.src[0].is_imm()) inst.src[1].file = RegFile::imm;
  return nullptr;
}

DecodedProgram decode(const DeviceInfo& device, std::span<const uint8_t> code) {
  if (device.encoding == Encoding::none) fail_unsupported("machine code for {}", device.name);
  size_t used = code.size();
  while (used > 0 && code[used - 1] == 0) --used;
  if (used == 0) fail_bad_input("the machine code has no instruction");

  DecodedProgram program;
  program.insts.reserve(used / 12);
  size_t offset = 0;
  while (offset < used) {
    isaspec::Bits bits{};
    const size_t left = code.size() - offset;
    std::memcpy(bits.data(), &code[offset], std::min(left, sizeof bits));
    Inst& inst = program.insts.emplace_back();
    inst.compacted = (bits[0] & kCompactBit) != 0;
    const size_t size = inst.compacted ? 8 : 16;
    if (left < size) fail_bad_input("offset {:#x}: the last instruction is cut short", offset);
    if (const isaspec::Failure failure = decode_inst(device.encoding, bits, inst)) {
      fail_bad_input("offset {:#x}: not a {} instruction: bad {} in {}{:016x}", offset, device.name,
                     failure, inst.compacted ? "" : fmt::format("{:016x}_", bits[1]), bits[0]);
    }

    program.offsets.push_back(offset);
    offset += size;
  }
  program.offsets.push_back(offset);
  resolve_jumps(device.encoding, program);
  return program;
}

}  // namespace caprock::intel
