#include <bit>
#include <cmath>

#include <fmt/core.h>

#include "nouveau/isa/codec.h"
#include "nouveau/isa/listing.h"
#include "nouveau/isa/mnemonic.h"
#include "nouveau/isa/operands.h"
#include "util/half.h"

namespace caprock::nouveau {
namespace {

std::string hex(int64_t value) { return fmt::format("{:#x}", value); }

std::string real(double value) {
  const char sign = std::signbit(value) ? '-' : '+';
  if (std::isnan(value)) return fmt::format("{}QNAN", sign);
  if (std::isinf(value)) return fmt::format("{}INF", sign);
  if (value == 0 && sign == '-') return "-0.0";
  return std::abs(value) >= 1e9 ? fmt::format("{:.20e}", value) : fmt::format("{:.20g}", value);
}

std::string numbered(std::string_view prefix, unsigned index, unsigned last, char last_name) {
  return index == last ? fmt::format("{}{}", prefix, last_name)
                       : fmt::format("{}{}", prefix, index);
}

std::string gpr(unsigned index) { return numbered("R", index, kZeroRegister, 'Z'); }
std::string uniform(unsigned index) { return numbered("UR", index, kZeroUniform, 'Z'); }

class OperandPrinter {
 public:
  OperandPrinter(Chip chip, const Inst& inst, uint32_t address)
      : chip_(chip), inst_(inst), address_(address) {}

  // Empty for a slot that does not show.
  std::string print(Slot slot) const {
    const SlotOperand operand = operand_in(inst_, slot);
    switch (slot) {
      case Slot::d_if:
        return inst_.rd == (inst_.op == Opcode::voteu ? kZeroUniform : kZeroRegister)
                   ? ""
                   : value(operand, slot);
      case Slot::pd0_if:
        if (inst_.layout() == Layout::add && inst_.pd[1] != kTruePredicate) break;
        [[fallthrough]];
      case Slot::pd1_if:
      case Slot::ps0_if:
        if (operand.index == kTruePredicate && !operand.neg) return "";
        break;
      case Slot::b_if:
        if (inst_.layout() == Layout::texture && inst_.b.reg == kZeroRegister) return "";
        if (inst_.op == Opcode::warpsync && chip_ == Chip::sm90 && inst_.form == Form::rir)
          return "";
        break;
      case Slot::all_predicates_in:
      case Slot::all_predicates_out: return has_uniform_guard(inst_) ? "UPR" : "PR";
      case Slot::address: return address();
      case Slot::indexed_constant: return constant(inst_.a.reg);
      case Slot::coordinates: return fmt::format("[{}]", gpr(inst_.a.reg));
      default: break;
    }
    return operand.kind == OperandKind::none ? field(slot) : value(operand, slot);
  }

 private:
  std::string field(Slot slot) const {
    switch (slot) {
      case Slot::lut: return hex(inst_.lut);
      case Slot::second_lut: return hex(inst_.second_lut);
      case Slot::shift:
      case Slot::shuffle_lane: return hex(inst_.shift);
      case Slot::shuffle_bounds: return hex(inst_.imm);
      case Slot::special: return std::string(special_info(inst_.special).name);
      case Slot::attribute: return fmt::format("a[{:#x}]", inst_.offset);
      case Slot::target: return hex(branch_target(inst_, address_));
      case Slot::displacement: return hex(inst_.offset);
      case Slot::barrier: return fmt::format("B{}", inst_.barrier);
      case Slot::barrier_id:
        return inst_.form == Form::rrr ? fmt::format("{0}, {0}", gpr(inst_.b.reg))
                                       : hex(inst_.barrier);
      case Slot::quad_operations: return quad_operations();
      case Slot::texture_handle: return fmt::format("{:#x}, {:#x}", inst_.bank, inst_.offset / 4);
      case Slot::texture_dim: return upper_case(texture_dim_info(inst_.dim).name);
      case Slot::texture_mask: return inst_.mask == 0xf ? "" : hex(inst_.mask);
      case Slot::texture_query:
        return "TEX_HEADER_" + upper_case(texture_query_info(inst_.query).name);
      case Slot::scoreboard: return fmt::format("SB{}, {:#x}", inst_.barrier, inst_.imm);
      default: return "";
    }
  }

  std::string quad_operations() const {
    std::string text;
    for (int shift = 6; shift >= 0; shift -= 2) text += kQuadSigns[inst_.lut >> shift & 3];
    return text;
  }

  std::string immediate() const {
    const uint32_t bits = inst_.imm;
    switch (number_of(inst_)) {
      case Number::signed_hex: return hex(static_cast<int32_t>(bits));
      case Number::f32: return real(std::bit_cast<float>(bits));
      case Number::f64: return real(std::bit_cast<double>(uint64_t{bits} << 32));
      case Number::f16x2: return real(half_to_float(bits >> 16)) + ", " + real(half_to_float(bits));
      default: return hex(bits);
    }
  }

  std::string constant(uint8_t index) const {
    if (index == kZeroRegister) {
      const bool shows_zero = inst_.op == Opcode::ldc && inst_.offset == 0;
      return fmt::format("c[{:#x}][{}]", inst_.bank, shows_zero ? "RZ" : hex(inst_.offset));
    }
    return fmt::format("c[{:#x}][{}{}]", inst_.bank,
                       inst_.op == Opcode::uldc_indexed ? uniform(index) : gpr(index),
                       inst_.offset ? "+" + hex(inst_.offset) : "");
  }

  std::string address() const {
    if (inst_.op == Opcode::cctl && inst_.cache == CacheOp::ivall) return "";
    const bool is_global = is_global_access(inst_);
    std::string terms;
    const auto add = [&](const std::string& term) { terms += (terms.empty() ? "" : "+") + term; };
    if (inst_.a.reg != kZeroRegister || (is_global && inst_.reads_uniform && chip_ == Chip::sm90)) {
      add(gpr(inst_.a.reg));
      if (is_global && inst_.reads_uniform) terms += inst_.has_wide_register ? ".64" : ".U32";
      if (!is_global && inst_.shift) terms += fmt::format(".X{}", 2 << inst_.shift);
    }
    if (inst_.reads_uniform && !inst_.has_descriptor) add(uniform(inst_.ur));
    if (inst_.offset) add(hex(terms.empty() ? inst_.offset & 0xffffff : inst_.offset));
    const bool shows_descriptor = inst_.has_descriptor && chip_ == Chip::sm90;
    return fmt::format("{}[{}]", shows_descriptor ? "desc[" + uniform(inst_.ur) + "]" : "",
                       terms.empty() ? "RZ" : terms);
  }

  // Only ordinary arithmetic shows operand reuse, and only if the warp keeps issuing.
  bool is_reused(Slot slot) const {
    if (!inst_.control.keeps_issuing || !has_source_forms(inst_.layout())) return false;
    return !is_result(slot) && inst_.control.reuse >> reuse_bit(inst_, slot) & 1;
  }

  std::string value(const SlotOperand& operand, Slot slot) const {
    std::string text;
    switch (operand.kind) {
      case OperandKind::immediate: return immediate();
      case OperandKind::predicate:
      case OperandKind::uniform_predicate:
        return (operand.neg ? "!" : "") +
               numbered(operand.kind == OperandKind::predicate ? "P" : "UP", operand.index,
                        kTruePredicate, 'T');
      case OperandKind::constant: text = constant(kZeroRegister); break;
      case OperandKind::uniform: text = uniform(operand.index); break;
      default: text = gpr(operand.index); break;
    }
    if (operand.abs) text = "|" + text + "|";
    if (operand.neg) text.insert(0, 1, negation_sign(inst_));
    if (operand.kind == OperandKind::gpr && is_reused(slot)) text += ".reuse";
    if (operand.select) text.append(".").append(selectors_of(inst_)[operand.select]);
    return text;
  }

  Chip chip_;
  const Inst& inst_;
  uint32_t address_;
};

}  // namespace

std::string describe(const Control& control) {
  std::string text = fmt::format("stall {}", control.stall);
  if (control.write_barrier != kNoScoreboard)
    text += fmt::format(", write {}", control.write_barrier);
  if (control.read_barrier != kNoScoreboard) text += fmt::format(", read {}", control.read_barrier);
  if (control.wait_mask) text += ", wait";
  for (unsigned barrier = 0; barrier < kScoreboards; ++barrier)
    if (control.wait_mask >> barrier & 1) text += fmt::format(" {}", barrier);
  if (control.keeps_issuing != usually_keeps_issuing(control))
    text += control.keeps_issuing ? ", hold" : ", yield";
  return text;
}

std::string disassemble(Chip chip, const Inst& inst, uint32_t address) {
  std::string text;
  if (!inst.guard.is_true()) {
    text = fmt::format(
        "@{}{} ", inst.guard.negate ? "!" : "",
        numbered(has_uniform_guard(inst) ? "UP" : "P", inst.guard.index, kTruePredicate, 'T'));
  }
  text += mnemonic(chip, inst);
  const OperandPrinter printer(chip, inst, address);
  std::string_view separator = " ";
  for (Slot slot : inst.info().slots) {
    const std::string operand = printer.print(slot);
    if (operand.empty()) continue;
    text += separator;
    text += operand;
    separator = inst.runs_as() == Opcode::ret && slot == Slot::a ? " " : ", ";
  }
  return text;
}

std::string disassemble(Chip chip, std::span<const uint8_t> code) {
  std::string listing;
  uint32_t address = 0;
  for (const Inst& inst : decode_program(chip, code)) {
    const std::string hidden = hidden_bits(chip, inst);
    listing += fmt::format("/*{:04x}*/  {:<60} // {}{}{}\n", address,
                           disassemble(chip, inst, address) + " ;", describe(inst.control),
                           hidden.empty() ? "" : ", ", hidden);
    address += kInstBytes;
  }
  return listing;
}

}  // namespace caprock::nouveau
