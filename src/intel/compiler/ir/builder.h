#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include "intel/compiler/ir/shader.h"
#include "intel/isa/messages.h"

namespace caprock::brw {

// Appends instructions to a list, for some channels. Copies are cheap, and narrow the channels.
class Builder {
 public:
  Builder(Shader& shader, std::vector<Inst*>& list)
      : shader_(&shader), list_(&list), width_(shader.dispatch_width) {}

  Shader& shader() const { return *shader_; }
  const intel::DeviceInfo& device() const { return shader_->device; }
  unsigned width() const { return width_; }
  bool is_scalar() const { return scalar_; }

  // With the channels and the line of `inst`.
  Builder like(const Inst& inst) const;
  // The `index`th run of `width` of this builder's channels.
  Builder group(unsigned width, unsigned index = 0) const;
  Builder exec_all(unsigned width) const;
  Builder one_register() const { return exec_all(device().grf_bytes / 4); }
  // For values that are alike in all lanes: one channel, whatever the mask.
  Builder scalar() const;
  // The same, for instructions that need a whole register.
  Builder wide_scalar() const;
  void set_line(uint32_t line) { line_ = line; }

  // Lanes are at least 32 bits apart, which satisfies most rules about mixed types.
  Reg vgrf(Type type, unsigned components = 1) const;
  Reg registers(unsigned count) const;
  Reg address(unsigned dword) const;
  // Component `index` of several that lie side by side.
  Reg offset(const Reg& reg, unsigned index) const;
  // How a result of this builder is read.
  Reg value_of(const Reg& dst) const { return scalar_ ? component(dst, 0) : dst; }

  Inst* append(Inst* inst) const { return list_->emplace_back(inst); }
  Inst* append_copy(const Inst& inst) const;
  Inst* emit(Opcode opcode, const Reg& dst, std::span<const Reg> srcs) const;
  Inst* emit(Opcode opcode, const Reg& dst = {}, std::initializer_list<Reg> srcs = {}) const {
    return emit(opcode, dst, std::span(srcs));
  }
  Inst* mov(const Reg& dst, const Reg& src) const { return emit(Opcode::mov, dst, {src}); }
  Inst* cmp(const Reg& dst, const Reg& a, const Reg& b, CondMod condition, unsigned flag) const;

  // These make their own destination.
  Reg alu(Opcode opcode, Type type, std::initializer_list<Reg> srcs) const;
  Reg copy(Type type, const Reg& src) const { return alu(Opcode::mov, type, {src}); }
  Reg and_(const Reg& a, uint32_t mask) const {
    return alu(Opcode::and_, Type::ud, {a, imm_ud(mask)});
  }
  Reg shl(const Reg& a, unsigned count) const {
    return alu(Opcode::shl, Type::ud, {a, imm_ud(count)});
  }
  Reg shr(const Reg& a, unsigned count) const {
    return alu(Opcode::shr, Type::ud, {a, imm_ud(count)});
  }
  Reg add(const Reg& a, uint32_t constant) const;
  Reg math(intel::MathFunction function, std::initializer_list<Reg> srcs) const;
  // Each channel's number, as packed words.
  Reg channel_numbers() const;

  // The components side by side, copied only if they are not so already. An absent one is a hole.
  Reg gather(std::span<const Reg> components) const;
  Reg load_payload(std::span<const Reg> parts, unsigned header_size = 0) const;
  bool is_contiguous(std::span<const Reg> components) const;

  struct Payload {
    Reg reg;
    unsigned registers = 0;
  };
  // Fills in the message's lengths.
  Inst* send(const intel::Message& message, const Reg& dst, unsigned response_registers,
             const Payload& first, const Payload& second) const;
  Inst* send(const intel::Message& message, const Reg& dst, unsigned response_registers,
             const Payload& only) const {
    return send(message, dst, response_registers, only, {Reg(), 0});
  }
  // Registers that one 32-bit value for each channel takes.
  unsigned component_registers() const {
    return div_round_up<unsigned>(width_ * 4, device().grf_bytes);
  }

 private:
  Shader* shader_;
  std::vector<Inst*>* list_;
  uint32_t line_ = 0;
  uint8_t width_;
  uint8_t group_ = 0;
  bool no_mask_ = false;
  bool scalar_ = false;
};

// Replaces each instruction that `matches` with what `replace(builder, inst)` emits.
template <class Matches, class Replace>
bool rewrite(Shader& shader, Matches matches, Replace replace) {
  auto it = std::ranges::find_if(shader.insts, [&](const Inst* inst) { return matches(*inst); });
  if (it == shader.insts.end()) return false;
  std::vector<Inst*> list;
  list.reserve(shader.insts.size() + shader.insts.size() / 2);
  list.assign(shader.insts.begin(), it);
  const Builder builder(shader, list);
  for (; it != shader.insts.end(); ++it) {
    if (matches(**it))
      replace(builder.like(**it), **it);
    else
      list.push_back(*it);
  }
  shader.replace_insts(std::move(list));
  return true;
}

}  // namespace caprock::brw
