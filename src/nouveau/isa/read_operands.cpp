#include "nouveau/isa/read_operands.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <optional>

#include "compiler/isaspec/listing.h"
#include "nouveau/isa/listing.h"
#include "nouveau/isa/mnemonic.h"
#include "nouveau/isa/operands.h"
#include "util/half.h"

namespace caprock::nouveau {
namespace {

// A file whose last register has a letter for a name.
struct RegisterFile {
  std::optional<uint8_t> find(std::string_view name) const {
    if (!name.starts_with(prefix)) return std::nullopt;
    name.remove_prefix(prefix.size());
    if (name == last_name) return last;
    const std::optional<uint64_t> number = parse_unsigned(name);
    if (!number || *number >= last) return std::nullopt;
    return *number;
  }

  uint8_t read(Lexer& lexer) const {
    const std::optional<uint8_t> index = find(lexer.peek().text);
    if (!index)
      lexer.fail_expected(fmt::format("{0}0 to {0}{1} or {0}{2}", prefix, last - 1, last_name));
    lexer.next();
    return *index;
  }

  std::string_view prefix;
  uint8_t last;
  std::string_view last_name;
};

constexpr RegisterFile kRegisters = {"R", kZeroRegister, "Z"};
constexpr RegisterFile kUniforms = {"UR", kZeroUniform, "Z"};
constexpr RegisterFile kPredicates = {"P", kTruePredicate, "T"};
constexpr RegisterFile kUniformPredicates = {"UP", kTruePredicate, "T"};

// Where CUDA keeps the descriptor of global memory, which only Hopper's listings show.
constexpr uint8_t kUsualDescriptor = 4;

class OperandReader {
 public:
  OperandReader(Chip chip, Lexer& lexer, Inst& inst, Token& target)
      : chip_(chip), lexer_(lexer), inst_(inst), target_(target) {}

  void run() {
    bool is_first = true;
    for (Slot slot : inst_.info().slots) {
      Lexer ahead = lexer_;
      if (!is_first) ahead.accept(",");
      if (!is_shown(slot, ahead)) continue;
      // nvdisasm has no comma after the register of a computed jump.
      if (!is_first && slot != Slot::displacement &&
          !(inst_.op == Opcode::ret && slot == Slot::target))
        lexer_.expect(",");
      is_first = false;
      read(slot);
    }
  }

 private:
  static bool is_in(const RegisterFile& file, const Lexer& lexer) {
    return file.find(lexer.peek().text).has_value();
  }

  bool is_shown(Slot slot, const Lexer& ahead) const {
    switch (slot) {
      case Slot::none: return false;
      case Slot::d_if: return is_in(kRegisters, ahead) || is_in(kUniforms, ahead);
      case Slot::pd0_if:
      case Slot::pd1_if:
      case Slot::ps0_if:
        return ahead.at("!") || is_in(kPredicates, ahead) || is_in(kUniformPredicates, ahead);
      case Slot::b_if:
        if (inst_.op == Opcode::warpsync) return chip_ != Chip::sm90 || inst_.form != Form::rir;
        return is_in(kRegisters, ahead);
      case Slot::c_if:
      case Slot::carry0:
      case Slot::carry1: return kind_in(slot) != OperandKind::none;
      case Slot::address: return inst_.op != Opcode::cctl || inst_.cache != CacheOp::ivall;
      case Slot::texture_mask: return ahead.at(TokenKind::number);
      default: return true;
    }
  }

  OperandKind kind_in(Slot slot) const { return operand_in(inst_, slot).kind; }

  void read(Slot slot) {
    switch (slot) {
      case Slot::d:
      case Slot::d_if: inst_.rd = file_of(kind_in(slot)).read(lexer_); return;
      case Slot::d2: inst_.c.reg = kRegisters.read(lexer_); return;
      case Slot::pd0:
      case Slot::pd0_if: inst_.pd[0] = file_of(kind_in(slot)).read(lexer_); return;
      case Slot::pd1:
      case Slot::pd1_if: inst_.pd[1] = file_of(kind_in(slot)).read(lexer_); return;
      case Slot::a: return source(slot, inst_.a, kind_in(slot));
      case Slot::b:
      case Slot::b_if:
      case Slot::b_or_c:
      case Slot::c:
      case Slot::c_if: return varying_source(slot);
      case Slot::ps0:
      case Slot::ps0_if:
      case Slot::carry0: return predicate(slot, inst_.ps[0]);
      case Slot::ps1:
      case Slot::carry1: return predicate(slot, inst_.ps[1]);
      case Slot::ps2:
        inst_.reads_uniform = has_uniform_guard(inst_) || next_is_uniform_predicate();
        return predicate(slot, inst_.ps[2]);
      case Slot::all_predicates_in:
      case Slot::all_predicates_out: return lexer_.expect(has_uniform_guard(inst_) ? "UPR" : "PR");
      case Slot::address: return address();
      case Slot::indexed_constant: return constant(true);
      case Slot::coordinates:
        lexer_.expect("[");
        inst_.a.reg = kRegisters.read(lexer_);
        return lexer_.expect("]");
      default: return field(slot);
    }
  }

  void field(Slot slot) {
    switch (slot) {
      case Slot::lut: inst_.lut = byte("a table"); return;
      case Slot::second_lut: inst_.second_lut = byte("a table"); return;
      case Slot::shift: inst_.shift = byte("a shift"); return;
      case Slot::shuffle_lane: return shuffle_lane();
      case Slot::shuffle_bounds: return shuffle_bounds();
      case Slot::special: inst_.special = named(special_values(), "", "a special register"); return;
      case Slot::attribute:
        lexer_.expect("a");
        lexer_.expect("[");
        inst_.offset = offset();
        return lexer_.expect("]");
      case Slot::target: target_ = isaspec::JumpTargets::read_target(lexer_); return;
      case Slot::displacement: inst_.offset = offset(); return;
      case Slot::barrier: inst_.barrier = numbered("B", kConvergenceBarriers); return;
      case Slot::barrier_id: return barrier_id();
      case Slot::quad_operations: return quad_operations();
      case Slot::texture_handle:
        inst_.bank = byte("a bank");
        lexer_.expect(",");
        inst_.offset = 4 * offset();
        return;
      case Slot::texture_dim: inst_.dim = named(texture_dim_values(), "", "a dimension"); return;
      case Slot::texture_mask: inst_.mask = byte("a mask"); return;
      case Slot::texture_query:
        inst_.query = named(texture_query_values(), "TEX_HEADER_", "a query");
        return;
      default:
        inst_.barrier = numbered("SB", kScoreboards);
        lexer_.expect(",");
        inst_.imm = byte("a count");
    }
  }

  static const RegisterFile& file_of(OperandKind kind) {
    if (kind == OperandKind::predicate) return kPredicates;
    if (kind == OperandKind::uniform_predicate) return kUniformPredicates;
    return kind == OperandKind::uniform ? kUniforms : kRegisters;
  }

  uint8_t byte(std::string_view what) { return lexer_.expect_unsigned(what, UINT8_MAX); }
  int64_t offset() { return lexer_.expect_signed("an offset", INT32_MIN, INT32_MAX); }

  uint8_t numbered(std::string_view prefix, uint8_t count) {
    const std::optional<uint8_t> index = RegisterFile{prefix, count, "?"}.find(lexer_.peek().text);
    if (!index) lexer_.fail_expected(fmt::format("{0}0 to {0}{1}", prefix, count - 1));
    lexer_.next();
    return *index;
  }

  template <class Info>
  decltype(Info::value) named(std::span<const Info> values, std::string_view prefix,
                              std::string_view what) {
    const Lexer start = lexer_;
    const std::string word = upper_case(lexer_.expect_word(what, ",;/"));
    for (const Info& info : values)
      if (word == std::string(prefix) + upper_case(info.name)) return info.value;
    start.fail_expected(what);
  }

  bool next_is_uniform_predicate() const {
    Lexer ahead = lexer_;
    ahead.accept("!");
    return is_in(kUniformPredicates, ahead);
  }

  void predicate(Slot slot, Predicate& read) {
    read = read_predicate(lexer_, kind_in(slot) == OperandKind::uniform_predicate);
  }

  OperandKind next_kind() const {
    Lexer ahead = lexer_;
    for (const char* modifier : {"-", "+", "~", "|"}) ahead.accept(modifier);
    if (ahead.at(TokenKind::number) || ahead.at("INF") || ahead.at("QNAN"))
      return OperandKind::immediate;
    if (ahead.at("c")) return OperandKind::constant;
    return ahead.peek().text.starts_with("UR") ? OperandKind::uniform : OperandKind::gpr;
  }

  // One of `b` and `c` may be something else than a register, and that decides the form.
  void varying_source(Slot slot) {
    const OperandKind kind = next_kind();
    const OperandKind usual = has_uniform_guard(inst_) ? OperandKind::uniform : OperandKind::gpr;
    const bool is_c =
        slot == Slot::c || slot == Slot::c_if || (slot == Slot::b_or_c && kind != usual);
    const bool varies = has_source_forms(inst_.layout()) || inst_.layout() == Layout::warp_sync;
    if (kind == usual || !varies) return source(slot, is_c ? inst_.c : inst_.b, usual);
    if (inst_.form != Form::rrr) lexer_.fail("only one source can be other than a register");
    switch (kind) {
      case OperandKind::immediate: inst_.form = is_c ? Form::rri : Form::rir; return immediate();
      case OperandKind::constant: inst_.form = is_c ? Form::rrc : Form::rcr; break;
      case OperandKind::uniform:
        inst_.form = is_c ? Form::rru : Form::rur;
        inst_.reads_uniform = true;
        break;
      default: lexer_.fail_expected("a uniform register");
    }
    source(slot, is_c ? inst_.c : inst_.b, kind);
  }

  void source(Slot slot, Source& read, OperandKind kind) {
    read.neg = lexer_.accept(std::string(1, negation_sign(inst_)));
    read.abs = lexer_.accept("|");
    if (kind == OperandKind::constant)
      constant(false);
    else
      read.reg = file_of(kind).read(lexer_);
    if (read.abs) lexer_.expect("|");
    while (lexer_.accept(".")) {
      const auto& selectors = selectors_of(inst_);
      const auto* selector = std::find(selectors.begin() + 1, selectors.end(), lexer_.peek().text);
      if (lexer_.at("reuse"))
        inst_.control.reuse |= 1 << reuse_bit(inst_, slot);
      else if (selector != selectors.end())
        read.select = selector - selectors.begin();
      else
        lexer_.fail_expected("'reuse' or a part of the register");
      lexer_.next();
    }
  }

  double real() {
    const double sign = lexer_.accept("-") ? -1 : 1;
    lexer_.accept("+");
    if (lexer_.accept("INF")) return sign * std::numeric_limits<double>::infinity();
    if (lexer_.accept("QNAN")) return std::copysign(std::numeric_limits<double>::quiet_NaN(), sign);
    return sign * lexer_.expect_float("a number");
  }

  // A float may also be given by its bits.
  void immediate() {
    const Token start = lexer_.peek();
    const Number number = number_of(inst_);
    if (number == Number::hex || number == Number::signed_hex || start.text.starts_with("0x")) {
      inst_.imm = lexer_.expect_signed("a number", INT32_MIN, UINT32_MAX);
    } else if (number == Number::f32) {
      inst_.imm = std::bit_cast<uint32_t>(static_cast<float>(real()));
    } else if (number == Number::f64) {
      const auto bits = std::bit_cast<uint64_t>(real());
      if (bits & UINT32_MAX) Lexer::fail_at(start, "only the upper half of a double is encoded");
      inst_.imm = bits >> 32;
    } else {
      inst_.imm = uint32_t{to_half(real())} << 16;
      lexer_.expect(",");
      inst_.imm |= to_half(real());
    }
  }

  void constant(bool is_indexed) {
    lexer_.expect("c");
    lexer_.expect("[");
    inst_.bank = byte("a bank");
    lexer_.expect("]");
    lexer_.expect("[");
    if (inst_.op == Opcode::uldc && is_in(kUniforms, lexer_)) inst_.op = Opcode::uldc_indexed;
    const RegisterFile& file = inst_.op == Opcode::uldc_indexed ? kUniforms : kRegisters;
    const bool has_index = is_indexed && is_in(file, lexer_);
    if (is_indexed) inst_.a.reg = has_index ? file.read(lexer_) : kZeroRegister;
    if (!has_index || lexer_.accept("+") || lexer_.at("-")) inst_.offset = offset();
    lexer_.expect("]");
  }

  void address() {
    inst_.a.reg = kZeroRegister;
    if (lexer_.accept("desc")) {
      lexer_.expect("[");
      inst_.ur = kUniforms.read(lexer_);
      inst_.reads_uniform = inst_.has_descriptor = true;
      lexer_.expect("]");
    }
    lexer_.expect("[");
    const bool has_register = is_in(kRegisters, lexer_);
    const bool has_width = has_register && address_register();
    bool more = !has_register || lexer_.accept("+");
    const bool has_uniform = more && !inst_.has_descriptor && is_in(kUniforms, lexer_);
    if (has_uniform) {
      inst_.ur = kUniforms.read(lexer_);
      inst_.reads_uniform = true;
      more = lexer_.accept("+");
    } else if (has_width && !inst_.has_descriptor) {
      inst_.ur = kUsualDescriptor;
      inst_.reads_uniform = inst_.has_descriptor = true;
    }
    if (more || lexer_.at("-")) inst_.offset = offset();
    if (!has_register && !has_uniform && inst_.offset >> 24 == 0)
      inst_.offset = sign_extend(inst_.offset, 24);
    lexer_.expect("]");
    if (inst_.reads_uniform) inst_.form = Form::rir;
  }

  // Returns whether its width is given, as it is beside a uniform register.
  bool address_register() {
    inst_.a.reg = kRegisters.read(lexer_);
    if (!lexer_.accept(".")) return false;
    if (is_global_access(inst_)) {
      inst_.has_wide_register = lexer_.accept("64");
      if (!inst_.has_wide_register) lexer_.expect("U32");
      return true;
    }
    for (inst_.shift = 1; inst_.shift < 4; ++inst_.shift)
      if (lexer_.accept(fmt::format("X{}", 2 << inst_.shift))) return false;
    lexer_.fail_expected("X4, X8 or X16");
  }

  void shuffle_lane() {
    if (!lexer_.at(TokenKind::number)) {
      inst_.b.reg = kRegisters.read(lexer_);
      return;
    }
    inst_.form = Form::rir;
    inst_.shift = byte("a lane");
  }

  void shuffle_bounds() {
    if (!lexer_.at(TokenKind::number)) {
      inst_.c.reg = kRegisters.read(lexer_);
      return;
    }
    inst_.form = inst_.has_immediate_lane() ? Form::rru : Form::rri;
    inst_.imm = lexer_.expect_unsigned("bounds", UINT16_MAX);
  }

  void barrier_id() {
    if (lexer_.at(TokenKind::number)) {
      inst_.form = Form::rcr;
      inst_.barrier = byte("a barrier");
      return;
    }
    const std::string_view name = lexer_.peek().text;
    inst_.b.reg = kRegisters.read(lexer_);
    lexer_.expect(",");
    lexer_.expect(name);
  }

  void quad_operations() {
    const std::string_view word = lexer_.peek().text;
    for (size_t at = 0; at < 8; at += 2) {
      const auto* sign = std::find(kQuadSigns.begin(), kQuadSigns.end(),
                                   word.size() == 8 ? word.substr(at, 2) : "");
      if (sign == kQuadSigns.end()) lexer_.fail_expected("four of PP, PN, NP and ZP");
      inst_.lut = inst_.lut << 2 | (sign - kQuadSigns.begin());
    }
    lexer_.next();
  }

  Chip chip_;
  Lexer& lexer_;
  Inst& inst_;
  Token& target_;
};

}  // namespace

Predicate read_predicate(Lexer& lexer, bool uniform) {
  const bool negate = lexer.accept("!");
  return {(uniform ? kUniformPredicates : kPredicates).read(lexer), negate};
}

void read_operands(Chip chip, Lexer& lexer, Inst& inst, Token& target) {
  OperandReader(chip, lexer, inst, target).run();
}

}  // namespace caprock::nouveau
