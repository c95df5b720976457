#include <cmath>
#include <string>
#include <vector>

#include "intel/compiler/ir/text.h"

namespace caprock::brw {
namespace {

using intel::name_of;

std::string immediate_text(const Reg& reg) {
  const auto real = std::bit_cast<float>(reg.nr);
  if (reg.type == Type::f && (std::isnormal(real) || reg.nr == 0)) return fmt::format("{}", real);
  if (reg.type == Type::d) return fmt::format("{}", static_cast<int32_t>(reg.nr));
  const bool is_small_integer = reg.type <= Type::q && reg.nr < 1024;
  return is_small_integer ? fmt::format("{}", reg.nr) : fmt::format("{:#x}", reg.nr);
}

std::string with_offset(const std::string& name, unsigned offset) {
  return offset ? fmt::format("{}+{}", name, offset) : name;
}

std::string register_name(const Reg& reg) {
  if (reg.is_null()) return "null";
  if (reg.file == File::arf) return fmt::format("{}{}", kArfNames[reg.nr >> 4], reg.nr & 15);
  return fmt::format("{}{}", reg.is_vgrf() ? "v" : reg.file == File::grf ? "g" : "addr", reg.nr);
}

std::string flag_name(unsigned flag) { return fmt::format("f{}.{}", flag / 2, flag % 2); }

std::string mnemonic(const Inst& inst) {
  std::string text(info_of(inst.opcode).name);
  if (inst.math != intel::MathFunction::none) text += fmt::format(".{}", name_of(inst.math));
  if (is_send(inst.opcode)) text += fmt::format(".{}", name_of(inst.sfid));
  if (inst.saturate) text += ".sat";
  if (inst.cond_mod != CondMod::none) text += fmt::format(".{}", name_of(inst.cond_mod));
  if (inst.group) return text + fmt::format("({}|{})", inst.exec_size, inst.group);
  return text + fmt::format("({})", inst.exec_size);
}

std::string options_text(const Inst& inst) {
  std::string text;
  const auto add = [&](bool present, std::string_view option) {
    if (present) text += fmt::format("{}{}", text.empty() ? " {" : ", ", option);
  };
  add(inst.predicate == Predicate::none && (inst.flag || inst.writes_flag()), flag_name(inst.flag));
  add(inst.no_mask, "NoMask");
  add(inst.acc_write, "AccWr");
  add(inst.eot, "EOT");
  add(inst.waits_for_pixels, "conditional");
  add(inst.has_side_effects, "effects");
  for (unsigned bit : set_bits(static_cast<unsigned>(inst.memory))) add(true, kMemoryNames[bit]);
  add(inst.header_size, fmt::format("header={}", inst.header_size));
  add(inst.payload_bytes[0], fmt::format("payload0={}", inst.payload_bytes[0]));
  add(inst.payload_bytes[1], fmt::format("payload1={}", inst.payload_bytes[1]));
  const bool writes = inst.dst.exists() && !inst.dst.is_null();
  add(inst.size_written != (writes ? span_of(inst.dst, inst.exec_size) : 0),
      fmt::format("writes={}", inst.size_written));
  add(inst.spill_slot != Inst::kNoSlot, fmt::format("slot={}", inst.spill_slot));
  return text.empty() ? text : text + "}";
}

// Registers that nothing mentions are left out.
std::string declarations(const Shader& shader) {
  std::vector<bool> used(shader.vgrfs.size());
  const auto mark = [&](const Reg& reg) {
    if (reg.is_vgrf()) used[reg.nr] = true;
    if (reg.value != Reg::kNoValue) used[reg.value] = true;
  };
  for (const Inst* inst : shader.insts) {
    mark(inst->dst);
    for (const Reg& reg : inst->srcs()) mark(reg);
  }
  std::string text;
  for (uint32_t nr = 0; nr < shader.vgrfs.size(); ++nr) {
    const Vgrf& vgrf = shader.vgrfs[nr];
    if (vgrf.is_pinned())
      text += fmt::format("vgrf v{} {} at g{}\n", nr, vgrf.bytes, vgrf.fixed_register);
    else if (used[nr])
      text += fmt::format("vgrf v{} {}\n", nr, vgrf.bytes);
  }
  return text;
}

}  // namespace

std::string print(const Reg& reg) {
  if (!reg.exists()) return "_";
  if (reg.is_imm()) return fmt::format("{}:{}", immediate_text(reg), name_of(reg.type));
  std::string text = with_offset(register_name(reg), reg.offset);
  if (reg.abs) text = "|" + text + "|";
  if (reg.negate) text = "-" + text;
  if (reg.width)
    text += fmt::format("<{};{},{}>", reg.vstride, reg.width, reg.stride);
  else if (reg.stride != 1)
    text += fmt::format("<{}>", reg.stride);
  text += fmt::format(":{}", name_of(reg.type));
  if (reg.is_scalar) text += "!";
  if (reg.value != Reg::kNoValue)
    text += with_offset(fmt::format("=v{}", reg.value), reg.value_offset);
  return text;
}

std::string print(const Inst& inst) {
  std::string text;
  if (inst.predicate != Predicate::none) {
    text = fmt::format("({}{}", inst.predicate_inverse ? '-' : '+', flag_name(inst.flag));
    if (inst.predicate != Predicate::normal) text += fmt::format(".{}", name_of(inst.predicate));
    text += ") ";
  }
  text += mnemonic(inst);
  if (inst.dst.exists() || inst.num_srcs) text += " " + print(inst.dst);
  for (const Reg& reg : inst.srcs()) text += ", " + print(reg);
  return text + options_text(inst);
}

std::string print(const Shader& shader) {
  std::string text = kTextFormat.header();
  text += fmt::format("shader {} {} simd{} {}\n", shader.device.name, stage_name(shader.stage),
                      shader.dispatch_width, phase_name(shader.phase));
  if (shader.scratch_bytes) text += fmt::format("scratch {}\n", shader.scratch_bytes);
  text += declarations(shader);
  unsigned depth = 0;
  for (const Inst* inst : shader.insts) {
    const Opcode op = inst->opcode;
    if (depth && (op == Opcode::else_ || op == Opcode::endif || op == Opcode::while_)) --depth;
    text.append(2 * std::min(depth, 20U), ' ');
    text += print(*inst) + "\n";
    if (op == Opcode::if_ || op == Opcode::else_ || op == Opcode::do_) ++depth;
  }
  return text;
}

}  // namespace caprock::brw
