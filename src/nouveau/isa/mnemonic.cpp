// Each suffix is described once, as a choice among words, for printing and for reading.

#include "nouveau/isa/mnemonic.h"

#include <bit>
#include <cctype>
#include <span>
#include <utility>

namespace caprock::nouveau {
namespace {

using Words = std::span<const std::string_view>;
using WordList = std::initializer_list<std::string_view>;

constexpr std::string_view kReserved = "invalid";

class Speller {
 public:
  virtual ~Speller() = default;
  // `index` is the instruction's present choice, and the result its new one.
  virtual unsigned choose(unsigned index, Words words) = 0;
};

class Printer final : public Speller {
 public:
  unsigned choose(unsigned index, Words words) override {
    const std::string_view word = index < words.size() ? words[index] : kReserved;
    if (!word.empty()) text.append(text.empty() ? "" : ".").append(word);
    return index;
  }

  std::string text;
};

class Reader final : public Speller {
 public:
  // Each word of `text` has a dot before it.
  explicit Reader(std::string_view text) : rest_(text) {}

  // The longest word that is next, which may be the empty one.
  unsigned choose(unsigned index, Words words) override {
    const std::string_view* best = nullptr;
    for (const std::string_view& word : words)
      if (is_next(word) && (!best || word.size() > best->size())) best = &word;
    failed_ |= !best;
    if (!best) return index;
    if (!best->empty()) rest_.remove_prefix(best->size() + 1);
    return best - words.data();
  }

  bool has_failed() const { return failed_; }
  bool has_read_all() const { return !failed_ && rest_.empty(); }

 private:
  bool is_next(std::string_view word) const {
    if (word.empty()) return true;
    const size_t end = word.size() + 1;
    return rest_.size() >= end && rest_.substr(1, word.size()) == word && word != kReserved &&
           (rest_.size() == end || rest_[end] == '.');
  }

  std::string_view rest_;
  bool failed_ = false;
};

class Mnemonic {
 public:
  Mnemonic(Chip chip, Inst& inst, Speller& speller) : chip_(chip), inst_(inst), speller_(speller) {}

  void spell_name() {
    if (inst_.op == Opcode::errbar)
      inst_.form = choose(inst_.form == Form::rri, {"errbar", "cgaerrbar"}) ? Form::rri : Form::rir;
    else
      fixed(chip_ == Chip::sm90 && inst_.op == Opcode::red ? "redg" : inst_.info().name);
  }

  void spell_suffixes() {
    for (Suffix suffix : inst_.info().suffixes) {
      arithmetic(suffix);
      conversion(suffix);
      memory(suffix);
      graphics(suffix);
    }
  }

 private:
  unsigned choose(unsigned index, WordList words) {
    return speller_.choose(index, {words.begin(), words.size()});
  }
  template <class T>
  void pick(T& member, WordList words) {
    member = static_cast<T>(choose(static_cast<unsigned>(member), words));
  }
  void flag(bool& member, std::string_view word) { pick(member, {"", word}); }
  void fixed(std::string_view word) { choose(0, {word}); }

  // One of the names in modifiers.xml, some of which may be spelt otherwise here.
  template <class T, class Info>
  void named(T& member, std::span<const Info> values,
             std::initializer_list<std::pair<T, std::string_view>> respelt = {}) {
    std::array<std::string_view, 16> words;
    for (size_t i = 0; i < values.size(); ++i) words[i] = values[i].name;
    for (const auto& [value, word] : respelt) words[static_cast<size_t>(value)] = word;
    member = static_cast<T>(
        speller_.choose(static_cast<unsigned>(member), Words(words).first(values.size())));
  }

  void arithmetic(Suffix suffix) {
    switch (suffix) {
      case Suffix::flush: flag(inst_.fmz, "fmz"); return flag(inst_.ftz, "ftz");
      case Suffix::scale:
        inst_.scale = static_cast<int8_t>(
            choose(inst_.scale + 4, {"invalid0", "d8", "d4", "d2", "", "m2", "m4", "m8"}) - 4);
        return;
      case Suffix::round: return named(inst_.round, round_values(), {{Round::rn, ""}});
      case Suffix::sat: return flag(inst_.sat, "sat");
      case Suffix::compare: return comparison();
      case Suffix::extreme_type: {
        const unsigned index =
            choose(2 * inst_.in_halves + inst_.is_signed, {"u32", "", "u16x2", "s16x2"});
        inst_.in_halves = index / 2;
        inst_.is_signed = index % 2;
        return;
      }
      case Suffix::unsigned_: return pick(inst_.is_signed, {"u32", ""});
      case Suffix::combine: return named(inst_.combine, combine_values());
      case Suffix::x: return flag(inst_.extended, "x");
      case Suffix::ex: return flag(inst_.extended, "ex");
      case Suffix::hi: return flag(inst_.high, "hi");
      case Suffix::sx32: return flag(inst_.is_signed, "sx32");
      case Suffix::w: return flag(inst_.wrap, "w");
      case Suffix::sh: return flag(inst_.high, "sh");
      case Suffix::multiply_alias: choose(multiply_alias(), {"", "mov", "iadd", "shl"}); return;
      case Suffix::shift_direction: return pick(inst_.right, {"l", "r"});
      case Suffix::shift_type: return named(inst_.shift_type, shift_type_values());
      case Suffix::mode: return mode();
      case Suffix::f32_result: return flag(inst_.high, "f32");
      case Suffix::dot_types:
        pick(inst_.is_signed, {"u8", "s8"});
        return pick(inst_.b_is_signed, {"u8", "s8"});
      default: return;
    }
  }

  void comparison() {
    if (inst_.layout() == Layout::compare)
      return named(inst_.compare, compare_values().first(8), {{Compare::num, "t"}});
    if (inst_.op != Opcode::dsetp) return named(inst_.compare, compare_values());
    named(inst_.compare, compare_values(), {{Compare::f, "min"}, {Compare::t, "max"}});
  }

  // nvdisasm names the multiplies that only move, add or shift. The operands decide.
  unsigned multiply_alias() const {
    enum { kNone, kMove, kAdd, kShift };
    if (inst_.extended || inst_.reads_uniform) return kNone;
    const bool by_immediate = inst_.form == Form::rir;
    const bool b_is_register = !by_immediate && inst_.form != Form::rcr;
    const bool b_is_zero =
        by_immediate ? !inst_.imm : b_is_register && inst_.b.reg == kZeroRegister;
    if (inst_.a.reg == kZeroRegister || b_is_zero) return kMove;
    if (!by_immediate) return kNone;
    const bool adds = inst_.c.reg != kZeroRegister;
    if (inst_.imm == 1) return adds ? kAdd : kMove;
    const bool shifts =
        std::has_single_bit(inst_.imm) && inst_.imm != 0x10000 && inst_.imm >> 31 == 0;
    return shifts && !adds ? kShift : kNone;
  }

  void mode() {
    switch (inst_.runs_as()) {
      case Opcode::mufu: return named(inst_.function, math_function_values());
      case Opcode::vote: return named(inst_.vote, vote_mode_values());
      case Opcode::shfl: return named(inst_.shuffle, shuffle_mode_values());
      case Opcode::pixld: return named(inst_.pixel, pixel_value_values());
      case Opcode::cctl: return named(inst_.cache, cache_op_values());
      case Opcode::redux:
        named(inst_.reduction, reduction_values());
        return flag(inst_.is_signed, "s32");
      case Opcode::bra: return pick(inst_.branch_mode, {"", "u", "div", "conv"});
      default: return;
    }
  }

  void float_type(uint8_t& log2, bool always) {
    pick(log2, {"f8", "f16", always ? "f32" : "", "f64"});
  }
  void int_type(uint8_t& log2, bool always) {
    const unsigned index = choose(2 * log2 + inst_.is_signed, {"u8", "s8", "u16", "s16", "u32",
                                                               always ? "s32" : "", "u64", "s64"});
    log2 = index / 2;
    inst_.is_signed = index % 2;
  }

  void conversion(Suffix suffix) {
    switch (suffix) {
      case Suffix::float_types:
        if (inst_.op == Opcode::f2fp)
          return fixed(chip_ == Chip::sm90 ? "f16.f32.pack_ab" : "pack_ab");
        float_type(inst_.result_log2, true);
        return float_type(inst_.source_log2, true);
      case Suffix::float_to_int_types:
        int_type(inst_.result_log2, false);
        return float_type(inst_.source_log2, false);
      case Suffix::int_to_float_types:
        float_type(inst_.result_log2, false);
        return int_type(inst_.source_log2, false);
      case Suffix::explicit_int_type: return int_type(inst_.source_log2, true);
      case Suffix::rounded_type:
        float_type(inst_.source_log2, false);
        inst_.result_log2 = inst_.source_log2;
        return;
      case Suffix::round_to_integer: return pick(inst_.round, {"", "floor", "ceil", "trunc"});
      case Suffix::ntz: return flag(inst_.nan_to_zero, "ntz");
      default: return;
    }
  }

  void order() {
    if (chip_ == Chip::sm75) {
      const unsigned strength = choose(inst_.order >> 2, {"constant", "", "strong", "mmio"});
      inst_.order = strength << 2 | choose(inst_.order & 3, {"cta", "sm", "gpu", "sys"});
      return;
    }
    pick(inst_.order,
         {"", "constant.private", "constant.cta", "constant.cta.private", "constant", "strong.sm",
          "strong.gpu.private", "strong.gpu", "mmio.gpu", "constant.sm", "strong.sys",
          "constant.sm.private", "mmio.sys", "constant.vc", "constant.vc.private", "constant.gpu"});
  }

  void memory(Suffix suffix) {
    const Opcode op = inst_.runs_as();
    switch (suffix) {
      case Suffix::e: return flag(inst_.is_64bit, "e");
      case Suffix::eviction: return named(inst_.eviction, eviction_values());
      case Suffix::size:
        if (inst_.op == Opcode::cs2r) return pick(inst_.is_64bit, {"32", ""});
        return named(inst_.size, access_size_values());
      case Suffix::u: return chip_ == Chip::sm75 ? flag(inst_.is_uniform_load, "u") : void();
      case Suffix::order: return order();
      case Suffix::atomic:
        if (op == Opcode::atoms_cas)
          return pick(inst_.atomic, {"cas", "cast", kReserved, "cast.spin"});
        if (op == Opcode::atomg_cas || op == Opcode::suatom_cas) return fixed("cas");
        return named(inst_.atomic, atomic_op_values());
      case Suffix::atomic_type:
        return named(inst_.atomic_type, atomic_type_values(),
                     {{AtomicType::u64, inst_.layout() == Layout::surface ? "u64" : "64"}});
      case Suffix::fence:
        pick(inst_.all, {"sc", "all"});
        return named(inst_.scope, fence_scope_values());
      case Suffix::defer_blocking: return flag(inst_.defer_blocking, "defer_blocking");
      case Suffix::clear: return flag(inst_.clear, "clear");
      case Suffix::all_lanes:
        if (chip_ == Chip::sm90 && choose(inst_.form == Form::rir, {"", "all"}))
          inst_.form = Form::rir;
        return;
      default: return;
    }
  }

  void graphics(Suffix suffix) {
    switch (suffix) {
      case Suffix::attribute_size:
        inst_.components = 1 + choose(inst_.components - 1, {"", "64", "96", "128"});
        return;
      case Suffix::interpolation:
        named(inst_.interpolation, interpolation_mode_values());
        return named(inst_.place, sample_place_values());
      case Suffix::gather_component: return pick(inst_.component, {"r", "g", "b", "a"});
      case Suffix::bindless: return fixed(inst_.is_bindless() ? "b" : "");
      case Suffix::lod:
        return inst_.runs_as() == Opcode::tmml ? fixed("lod") : named(inst_.lod, lod_mode_values());
      case Suffix::texture_flags:
        flag(inst_.has_offset, "aoffi");
        flag(inst_.has_reference, "dc");
        flag(inst_.has_sample, "ms");
        flag(inst_.no_divergence, "ndv");
        return flag(inst_.no_dependency, "nodep");
      case Suffix::surface_dim: return named(inst_.surface_dim, surface_dim_values());
      case Suffix::surface_mask: {
        // The masks of one, two and four components.
        const unsigned index = inst_.mask == 1 ? 0 : inst_.mask == 3 ? 1 : inst_.mask == 15 ? 2 : 3;
        inst_.mask = low_bits(1U << choose(index, {"r", "rg", ""}));
        return;
      }
      case Suffix::surface_clamp: return pick(inst_.surface_clamp, {"ign", "", "trap"});
      default: return;
    }
  }

  Chip chip_;
  Inst& inst_;
  Speller& speller_;
};

// Some opcodes share their name, and are told apart by their types.
bool suits_types(Chip chip, const Inst& inst) {
  if (inst.layout() == Layout::to_float || inst.layout() == Layout::to_int)
    return (inst.source_log2 == 3 || inst.result_log2 == 3) == (inst.info().unit == Unit::fp64);
  if (chip == Chip::sm90 && inst.runs_as() == Opcode::atomg)
    return (inst.atomic_type == AtomicType::f32) ==
           (inst.op == Opcode::atomg_float || inst.op == Opcode::atom_float);
  return true;
}

}  // namespace

std::string upper_case(std::string_view text) {
  std::string upper(text);
  for (char& letter : upper) letter = static_cast<char>(std::toupper(letter));
  return upper;
}

std::string mnemonic(Chip chip, const Inst& inst) {
  Inst copy = inst;
  Printer printer;
  Mnemonic spelling(chip, copy, printer);
  spelling.spell_name();
  spelling.spell_suffixes();
  std::string text = upper_case(printer.text);
  if (text.ends_with("16X2")) text.end()[-2] = 'x';
  return text;
}

std::optional<Inst> read_mnemonic(Chip chip, std::string_view text) {
  std::string words = ".";
  for (const unsigned char letter : text) words += static_cast<char>(std::tolower(letter));
  for (const OpcodeInfo& info : opcode_values()) {
    Inst inst{.op = info.value};
    Reader reader(words);
    Mnemonic spelling(chip, inst, reader);
    spelling.spell_name();
    if (reader.has_failed() || !opcode_code(chip, inst.op)) continue;
    spelling.spell_suffixes();
    if (reader.has_read_all() && suits_types(chip, inst)) return inst;
  }
  return std::nullopt;
}

}  // namespace caprock::nouveau
