#include "nouveau/isa/mnemonic.h"

#include <bit>
#include <cctype>

#include <fmt/core.h>

namespace caprock::nouveau {
namespace {

class Mnemonic {
 public:
  Mnemonic(Chip chip, const Inst& inst) : chip_(chip), inst_(inst), text_(inst.info().name) {
    if (chip == Chip::sm90 && inst.op == Opcode::red) text_ = "redg";
    if (inst.op == Opcode::errbar && inst.form == Form::rri) text_ = "cgaerrbar";
    for (Suffix suffix : inst.info().suffixes) {
      add_arithmetic(suffix);
      add_conversion(suffix);
      add_memory(suffix);
      add_graphics(suffix);
    }
  }

  const std::string& text() const { return text_; }

 private:
  void add(std::string_view word) {
    if (word.empty()) return;
    text_ += '.';
    text_ += word;
  }
  void add_if(bool condition, std::string_view word) {
    if (condition) add(word);
  }
  void pick(unsigned index, std::initializer_list<std::string_view> words) {
    add(index < words.size() ? words.begin()[index] : "invalid");
  }

  void add_arithmetic(Suffix suffix) {
    switch (suffix) {
      case Suffix::flush: add_if(inst_.fmz, "fmz"); return add_if(inst_.ftz, "ftz");
      case Suffix::scale:
        return pick(inst_.scale + 4, {"invalid0", "d8", "d4", "d2", "", "m2", "m4", "m8"});
      case Suffix::round: return add_if(inst_.round != Round::rn, round_info(inst_.round).name);
      case Suffix::sat: return add_if(inst_.sat, "sat");
      case Suffix::compare:
        if (inst_.layout() == Layout::compare && inst_.compare == Compare::num) return add("t");
        return add(compare_info(inst_.compare).name);
      case Suffix::unsigned_: return add_if(!inst_.is_signed, "u32");
      case Suffix::combine: return add(combine_info(inst_.combine).name);
      case Suffix::x: return add_if(inst_.extended, "x");
      case Suffix::ex: return add_if(inst_.extended, "ex");
      case Suffix::hi: return add_if(inst_.high, "hi");
      case Suffix::sx32: return add_if(inst_.is_signed, "sx32");
      case Suffix::w: return add_if(inst_.wrap, "w");
      case Suffix::sh: return add_if(inst_.high, "sh");
      case Suffix::multiply_alias: return add(multiply_alias());
      case Suffix::shift_direction: return add(inst_.right ? "r" : "l");
      case Suffix::shift_type: return add(shift_type_info(inst_.shift_type).name);
      case Suffix::mode: return add_mode();
      case Suffix::f32_result: return add_if(inst_.high, "f32");
      case Suffix::dot_types:
        add(inst_.is_signed ? "s8" : "u8");
        return add(inst_.b_is_signed ? "s8" : "u8");
      default: return;
    }
  }

  // nvdisasm names the multiplies that only move, add or shift.
  std::string_view multiply_alias() const {
    if (inst_.extended || inst_.reads_uniform) return "";
    const bool by_immediate = inst_.form == Form::rir;
    const bool b_is_register = !by_immediate && inst_.form != Form::rcr;
    const bool b_is_zero =
        by_immediate ? !inst_.imm : b_is_register && inst_.b.reg == kZeroRegister;
    if (inst_.a.reg == kZeroRegister || b_is_zero) return "mov";
    if (!by_immediate) return "";
    const bool adds = inst_.c.reg != kZeroRegister;
    if (inst_.imm == 1) return adds ? "iadd" : "mov";
    const bool shifts =
        std::has_single_bit(inst_.imm) && inst_.imm != 0x10000 && inst_.imm >> 31 == 0;
    return shifts && !adds ? "shl" : "";
  }

  void add_mode() {
    switch (inst_.runs_as()) {
      case Opcode::mufu: return add(math_function_info(inst_.function).name);
      case Opcode::vote: return add(vote_mode_info(inst_.vote).name);
      case Opcode::shfl: return add(shuffle_mode_info(inst_.shuffle).name);
      case Opcode::pixld: return add(pixel_value_info(inst_.pixel).name);
      case Opcode::cctl: return add(cache_op_info(inst_.cache).name);
      case Opcode::bra: return pick(inst_.branch_mode, {"", "u", "div", "conv"});
      default: return;
    }
  }

  void add_float_type(unsigned log2, bool always) {
    add_if(always || log2 != 2, fmt::format("f{}", 8 << log2));
  }
  void add_int_type(unsigned log2, bool always) {
    add_if(always || log2 != 2 || !inst_.is_signed,
           fmt::format("{}{}", inst_.is_signed ? 's' : 'u', 8 << log2));
  }

  void add_conversion(Suffix suffix) {
    switch (suffix) {
      case Suffix::float_types:
        if (inst_.op == Opcode::f2fp)
          return add(chip_ == Chip::sm90 ? "f16.f32.pack_ab" : "pack_ab");
        add_float_type(inst_.result_log2, true);
        return add_float_type(inst_.source_log2, true);
      case Suffix::float_to_int_types:
        add_int_type(inst_.result_log2, false);
        return add_float_type(inst_.source_log2, false);
      case Suffix::int_to_float_types:
        add_float_type(inst_.result_log2, false);
        return add_int_type(inst_.source_log2, false);
      case Suffix::explicit_int_type: return add_int_type(inst_.source_log2, true);
      case Suffix::rounded_type: return add_float_type(inst_.source_log2, false);
      case Suffix::round_to_integer:
        return pick(static_cast<unsigned>(inst_.round), {"", "floor", "ceil", "trunc"});
      case Suffix::ntz: return add_if(inst_.nan_to_zero, "ntz");
      default: return;
    }
  }

  void add_order() {
    if (chip_ == Chip::sm75) {
      pick(inst_.order >> 2, {"constant", "", "strong", "mmio"});
      return pick(inst_.order & 3, {"cta", "sm", "gpu", "sys"});
    }
    pick(inst_.order,
         {"", "constant.private", "constant.cta", "constant.cta.private", "constant", "strong.sm",
          "strong.gpu.private", "strong.gpu", "mmio.gpu", "constant.sm", "strong.sys",
          "constant.sm.private", "mmio.sys", "constant.vc", "constant.vc.private", "constant.gpu"});
  }

  void add_memory(Suffix suffix) {
    const Opcode op = inst_.runs_as();
    switch (suffix) {
      case Suffix::e: return add_if(inst_.is_64bit, "e");
      case Suffix::eviction: return add(eviction_info(inst_.eviction).name);
      case Suffix::size:
        if (inst_.op == Opcode::cs2r) return add_if(!inst_.is_64bit, "32");
        return add(access_size_info(inst_.size).name);
      case Suffix::u: return add_if(inst_.is_uniform_load && chip_ == Chip::sm75, "u");
      case Suffix::order: return add_order();
      case Suffix::atomic:
        if (op == Opcode::atomg_cas || op == Opcode::atoms_cas || op == Opcode::suatom_cas)
          return add("cas");
        return add(atomic_op_info(inst_.atomic).name);
      case Suffix::atomic_type:
        if (inst_.layout() == Layout::surface && inst_.atomic_type == AtomicType::u64)
          return add("u64");
        return add(atomic_type_info(inst_.atomic_type).name);
      case Suffix::fence:
        add(inst_.all ? "all" : "sc");
        return add(fence_scope_info(inst_.scope).name);
      case Suffix::defer_blocking: return add_if(inst_.defer_blocking, "defer_blocking");
      case Suffix::clear: return add_if(inst_.clear, "clear");
      case Suffix::all_lanes: return add_if(chip_ == Chip::sm90 && inst_.form == Form::rir, "all");
      default: return;
    }
  }

  void add_graphics(Suffix suffix) {
    switch (suffix) {
      case Suffix::attribute_size: return pick(inst_.components - 1, {"", "64", "96", "128"});
      case Suffix::interpolation:
        add(interpolation_mode_info(inst_.interpolation).name);
        return add(sample_place_info(inst_.place).name);
      case Suffix::gather_component: return pick(inst_.component, {"r", "g", "b", "a"});
      case Suffix::bindless: return add_if(inst_.is_bindless(), "b");
      case Suffix::lod:
        return add(inst_.runs_as() == Opcode::tmml ? "lod" : lod_mode_info(inst_.lod).name);
      case Suffix::texture_flags:
        add_if(inst_.has_offset, "aoffi");
        add_if(inst_.has_reference, "dc");
        add_if(inst_.has_sample, "ms");
        add_if(inst_.no_divergence, "ndv");
        return add_if(inst_.no_dependency, "nodep");
      case Suffix::surface_dim: return add(surface_dim_info(inst_.surface_dim).name);
      case Suffix::surface_mask:
        return add_if(inst_.mask != 0xf, inst_.mask == 1   ? "r"
                                         : inst_.mask == 3 ? "rg"
                                                           : "invalid");
      case Suffix::surface_clamp: return pick(inst_.surface_clamp, {"ign", "", "trap"});
      default: return;
    }
  }

  Chip chip_;
  const Inst& inst_;
  std::string text_;
};

}  // namespace

std::string upper_case(std::string_view text) {
  std::string upper(text);
  for (char& letter : upper) letter = static_cast<char>(std::toupper(letter));
  return upper;
}

std::string mnemonic(Chip chip, const Inst& inst) {
  return upper_case(Mnemonic(chip, inst).text());
}

}  // namespace caprock::nouveau
