#include <bit>
#include <string>

#include <fmt/core.h>

#include "intel/isa/codec.h"
#include "intel/isa/listing.h"
#include "intel/isa/messages.h"
#include "util/bits.h"
#include "util/half.h"

namespace caprock::intel {
namespace {

// Floats show their bits, so that the text reads back exactly.
std::string immediate_text(const Inst& inst, const Operand& operand) {
  const unsigned bits = is_vector_imm(operand.type) ? 32 : type_bytes(operand.type) * 8;
  const uint64_t value = (uint64_t{inst.imm_high} << 32 | operand.imm) & low_bits(bits);
  if (is_signed_int(operand.type) && operand.type != Type::v) {
    return fmt::format("{}:{}", sign_extend(value, bits), name_of(operand.type));
  }
  return fmt::format("0x{:X}:{}", value, name_of(operand.type));
}

std::string register_name(const Operand& operand) {
  if (operand.is_grf()) return fmt::format("r{}", operand.nr);
  const ArfName* arf = arf_name(operand);
  if (!arf) return fmt::format("arf{:#x}", operand.nr);
  return arf->is_numbered ? fmt::format("{}{}", arf->name, operand.nr & 0xf)
                          : std::string(arf->name);
}

std::string location_text(const Operand& operand) {
  if (operand.mme == kNoMme) return register_name(operand) + ".nomme";
  if (operand.mme) return fmt::format("{}.mme{}", register_name(operand), operand.mme - 1);
  if (operand.indirect) {
    if (operand.address_offset == 0) return fmt::format("r[a0.{}]", operand.subnr);
    return fmt::format("r[a0.{},{}]", operand.subnr, operand.address_offset);
  }
  const ArfName* arf = arf_name(operand);
  if (arf && !arf->is_numbered && operand.subnr == 0) return register_name(operand);
  return fmt::format("{}.{}", register_name(operand), operand.subnr / subregister_unit(operand));
}

std::string channel_letters(unsigned mask) {
  std::string text;
  for (const unsigned channel : set_bits(mask)) text += "xyzw"[channel];
  return text;
}

std::string swizzle_letters(unsigned swizzle) {
  std::string text;
  for (unsigned i = 0; i < 4; ++i) text += "xyzw"[swizzle >> (2 * i) & 3];
  return text;
}

std::string region_text(const Inst& inst, unsigned index) {
  const Operand& source = inst.src[index];
  if (source.mme) return "";
  const bool is_ternary = form_of(inst.opcode) == Form::ternary;
  if (inst.align16 && !(is_ternary && (source.is_scalar() || source.swizzle == kSwizzleXyzw))) {
    return fmt::format("<{}>.{}", source.vstride, swizzle_letters(source.swizzle));
  }
  if (is_ternary) {
    if (index == 2) return fmt::format("<{}>", source.width == 1 ? source.vstride : source.hstride);
    // Intel's assembler writes align16's packed region so.
    if (inst.align16 && !source.is_scalar()) return "<2;1>";
    return fmt::format("<{};{}>", source.vstride, source.hstride);
  }
  if (source.vstride == kVxH) return fmt::format("<{},{}>", source.width, source.hstride);
  return fmt::format("<{};{},{}>", source.vstride, source.width, source.hstride);
}

std::string source_text(const Inst& inst, unsigned index) {
  const Operand& source = inst.src[index];
  if (source.is_imm()) return immediate_text(inst, source);
  const bool is_logic = inst.opcode >= Opcode::not_ && inst.opcode <= Opcode::xor_;
  const char* sign = is_logic ? "~" : "-";
  return fmt::format("{}{}{}{}:{}", source.negate ? sign : "", source.abs ? "(abs)" : "",
                     location_text(source), region_text(inst, index), name_of(source.type));
}

std::string flag_text(const Inst& inst) {
  return fmt::format("f{}.{}", inst.flag / 2, inst.flag % 2);
}

std::string alu_operands(const Inst& inst) {
  std::string text;
  if (inst.cond_mod != CondMod::none) {
    text = fmt::format("({}){} ", name_of(inst.cond_mod), flag_text(inst));
  }
  if (is_math_macro(inst) && inst.opcode == Opcode::math) text = "(eo)" + flag_text(inst) + " ";
  text += (inst.saturate ? "(sat)" : "") + location_text(inst.dst);
  if (!inst.dst.mme) text += fmt::format("<{}>", inst.dst.hstride);
  if (inst.write_mask != 0xf) text += "." + channel_letters(inst.write_mask);
  text += fmt::format(":{}", name_of(inst.dst.type));
  for (unsigned i = 0; i < source_count(inst); ++i) text += "  " + source_text(inst, i);
  return text;
}

std::string sync_operand(const Inst& inst) {
  const Operand& source = inst.src[0];
  if (!source.is_imm()) return source.is_null() ? "null" : source_text(inst, 0);
  if (inst.sync != SyncFunction::allrd && inst.sync != SyncFunction::allwr)
    return fmt::format("0x{:X}", source.imm);
  std::string tokens;
  for (const unsigned token : set_bits(source.imm))
    tokens += fmt::format("{}${}", tokens.empty() ? "" : ",", token);
  return "(" + tokens + ")";
}

std::string dpas_operands(const Inst& inst) {
  const auto whole = [](const Operand& operand) {
    return fmt::format("{}:{}", operand.subnr ? location_text(operand) : register_name(operand),
                       name_of(operand.type));
  };
  const Systolic& systolic = inst.systolic;
  const unsigned unit = div_round_up(precision_bits(systolic.activations), 8);
  return fmt::format("{}  {}  {}:{}  {}.{}:{}", whole(inst.dst), whole(inst.src[0]),
                     register_name(inst.src[1]), name_of(systolic.weights),
                     register_name(inst.src[2]), inst.src[2].subnr / unit,
                     name_of(systolic.activations));
}

std::string send_operands(Encoding encoding, const Inst& inst) {
  const bool is_gfx9 = encoding == Encoding::gfx9;
  std::string text = register_name(inst.dst);
  if (is_gfx9) text += fmt::format(":{}", name_of(inst.dst.type));
  text += "  " + register_name(inst.src[0]);
  if (!is_gfx9 || inst.opcode >= Opcode::sends) text += "  " + register_name(inst.src[1]);

  uint32_t ex_desc = inst.ex_desc;
  if (is_gfx9) ex_desc |= static_cast<uint32_t>(inst.sfid) | inst.eot << 5;
  if (encoding >= Encoding::xehp && has_immediate_length(encoding, inst)) {
    text += fmt::format(":{}", extended_length(ex_desc));
    ex_desc &= ~0x7c0;
  }
  text += inst.ex_desc_in_a0 ? fmt::format("  a0.{}", inst.ex_desc_subnr)
                             : fmt::format("  0x{:X}", ex_desc);
  return text + (inst.desc_in_a0 ? "  a0.0" : fmt::format("  0x{:08X}", inst.desc));
}

std::string label_text(int32_t target, std::span<const uint32_t> offsets) {
  if (target == kBadJumpTarget) return "<no instruction>";
  if (static_cast<size_t>(target) >= offsets.size()) return fmt::format("#{}", target);
  return fmt::format("L{}", offsets[target]);
}

std::string operands_text(const DeviceInfo& device, const Inst& inst,
                          std::span<const uint32_t> offsets) {
  const auto return_address = [](const Operand& operand) {
    return fmt::format("{}.{}", register_name(operand), operand.subnr / 4);
  };
  if (inst.opcode == Opcode::ret) return return_address(inst.src[0]);
  if (inst.opcode == Opcode::call)
    return return_address(inst.dst) + "  " + label_text(inst.jip, offsets);
  if (is_dpas(inst.opcode)) return dpas_operands(inst);
  switch (form_of(inst.opcode)) {
    case Form::bare: return "";
    case Form::sync: return sync_operand(inst);
    case Form::send: return send_operands(device.encoding, inst);
    case Form::jump: return label_text(inst.jip, offsets);
    case Form::jump_uip:
      return label_text(inst.jip, offsets) + "  " + label_text(inst.uip, offsets);
    default: return alu_operands(inst);
  }
}

std::string predicate_text(const Inst& inst) {
  if (inst.predicate == Predicate::none) return inst.no_mask ? "(W)" : "";
  const std::string_view group = name_of(inst.predicate);
  return fmt::format("({}{}{}{}{})", inst.no_mask ? "W&" : "", inst.predicate_inverse ? "~" : "",
                     flag_text(inst), group.empty() ? "" : ".", group);
}

std::string mnemonic_text(Encoding encoding, const Inst& inst) {
  std::string text(name_of(inst.opcode));
  if (inst.opcode == Opcode::math) text += fmt::format(".{}", name_of(inst.math));
  if (inst.opcode == Opcode::sync) text += fmt::format(".{}", name_of(inst.sync));
  if (inst.opcode == Opcode::bfn) text += fmt::format(".0x{:02X}", inst.bfn_table);
  if (is_dpas(inst.opcode))
    text += fmt::format(".{}x{}", inst.systolic.depth, inst.systolic.repeat);
  if (inst.branch_control) text += ".b";
  if (is_send(inst.opcode) && encoding != Encoding::gfx9) {
    text += fmt::format(".{}", name_of(inst.sfid));
  }
  const Form form = form_of(inst.opcode);
  if (form == Form::bare || form == Form::sync || inst.opcode == Opcode::jmpi) return text;
  return text + fmt::format(" ({}|M{})", inst.exec_size, inst.channel_offset);
}

std::string options_text(const Inst& inst) {
  std::string text;
  const auto add = [&text](bool present, std::string_view option) {
    if (present) text.append(text.empty() ? "{" : ",").append(option);
  };
  add(inst.acc_write, "AccWrEn");
  add(inst.atomic, "Atomic");
  add(inst.breakpoint, "Breakpoint");
  add(inst.compacted, "Compacted");
  add(inst.eot, "EOT");
  add(inst.no_dd_check, "NoDDChk");
  add(inst.no_dd_clear, "NoDDClr");
  add(inst.thread_switch, "Switch");
  add(inst.serialize, "Serialize");
  add(inst.ex_bso, "ExBSO");

  const Swsb& swsb = inst.swsb;
  add(swsb.distance,
      fmt::format("{}@{}", kPipeLetters[static_cast<int>(swsb.pipe)], swsb.distance));
  add(swsb.mode != SbidMode::none,
      fmt::format("${}{}", swsb.sbid, kTokenModes[static_cast<int>(swsb.mode)]));
  return text.empty() ? text : text + "}";
}

std::string comment_text(const DeviceInfo& device, const Inst& inst) {
  if (is_send(inst.opcode) && !inst.desc_in_a0) {
    return describe(device, {inst.sfid, inst.desc, inst.ex_desc});
  }
  for (const Operand& source : inst.src) {
    if (!source.is_imm()) continue;
    if (source.type == Type::f) return fmt::format("{}", std::bit_cast<float>(source.imm));
    if (source.type == Type::hf) return fmt::format("{}", half_to_float(source.imm));
  }
  return "";
}

}  // namespace

std::string to_string(const DeviceInfo& device, const Inst& inst,
                      std::span<const uint32_t> offsets) {
  std::string text;
  for (const std::string& part : {predicate_text(inst), mnemonic_text(device.encoding, inst),
                                  operands_text(device, inst, offsets), options_text(inst)}) {
    if (!part.empty()) text.append(text.empty() ? "" : " ").append(part);
  }
  return text;
}

std::string disassemble(const DeviceInfo& device, std::span<const uint8_t> code) {
  const DecodedProgram program = decode(device, code);
  std::vector<bool> is_target(program.offsets.size());
  for (const Inst& inst : program.insts) {
    if (is_jump(inst.opcode) && inst.jip >= 0) is_target[inst.jip] = true;
    if (form_of(inst.opcode) == Form::jump_uip && inst.uip >= 0) is_target[inst.uip] = true;
  }

  std::string text;
  for (size_t i = 0; i < program.offsets.size(); ++i) {
    if (is_target[i]) text += fmt::format("L{}:\n", program.offsets[i]);
    if (i == program.insts.size()) break;
    const Inst& inst = program.insts[i];
    std::string line = fmt::format("/* {:04x} */ {:<10} {:<20} {}", program.offsets[i],
                                   predicate_text(inst), mnemonic_text(device.encoding, inst),
                                   operands_text(device, inst, program.offsets));
    if (const std::string options = options_text(inst); !options.empty()) line += "  " + options;
    if (const std::string note = comment_text(device, inst); !note.empty()) line += "  // " + note;
    if (const std::string bits = hidden_bits(device, inst); !bits.empty()) line += "  // " + bits;
    line.erase(line.find_last_not_of(' ') + 1);
    text += line + '\n';
  }
  return text;
}

}  // namespace caprock::intel
