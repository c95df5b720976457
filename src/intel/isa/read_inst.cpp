// One instruction in the syntax of Intel's assembler, with the names of values.xml.

#include <algorithm>
#include <bit>

#include "compiler/isaspec/listing.h"
#include "intel/isa/codec.h"
#include "intel/isa/derived_fields.h"
#include "intel/isa/eu_isa.h"
#include "intel/isa/listing.h"
#include "util/bits.h"
#include "util/half.h"

namespace caprock::intel {
namespace {

constexpr std::string_view kChannels = "xyzw";

// The number in `name`, after `prefix`.
std::optional<uint8_t> number_after(std::string_view prefix, std::string_view name, unsigned most) {
  if (!name.starts_with(prefix)) return std::nullopt;
  const std::optional<uint64_t> number = parse_unsigned(name.substr(prefix.size()));
  if (!number || *number > most) return std::nullopt;
  return *number;
}

std::optional<Operand> find_register(std::string_view name) {
  if (const auto number = number_after("r", name, UINT8_MAX))
    return Operand{RegFile::grf, Type::ud, *number};
  std::optional<uint8_t> number = number_after("arf", name, UINT8_MAX);
  for (const ArfName& arf : kArfNames) {
    const auto first = static_cast<uint8_t>(arf.kind);
    if (!arf.is_numbered && name == arf.name) number = first;
    if (const auto index = number_after(arf.name, name, 15); index && arf.is_numbered)
      number = first + *index;
  }
  if (!number) return std::nullopt;
  return Operand{RegFile::arf, Type::ud, *number};
}

class InstReader {
 public:
  InstReader(Encoding encoding, Lexer& lexer, std::array<Token, 2>& targets)
      : encoding_(encoding), lexer_(lexer), targets_(targets) {}

  Inst run() {
    if (lexer_.accept("(")) predicate();
    mnemonic();
    operands();
    if (lexer_.accept("{")) {
      do option();
      while (lexer_.accept(","));
      lexer_.expect("}");
    }
    return inst_;
  }

 private:
  template <class Info>
  decltype(Info::value) named(std::span<const Info> values, std::string_view what) {
    const Info* info = isaspec::find_named(values, lexer_.peek().text);
    if (!info || lexer_.at_line_end()) lexer_.fail_expected(what);
    lexer_.next();
    return info->value;
  }

  uint8_t byte(std::string_view what) { return lexer_.expect_unsigned(what, UINT8_MAX); }

  uint8_t prefixed(std::string_view prefix, unsigned most, std::string_view what) {
    const std::optional<uint8_t> number = number_after(prefix, lexer_.peek().text, most);
    if (!number) lexer_.fail_expected(what);
    lexer_.next();
    return *number;
  }

  uint8_t flag() {
    const uint8_t number = prefixed("f", 3, "a flag register");
    lexer_.expect(".");
    return 2 * number + lexer_.expect_unsigned("a sub-register", 1);
  }

  void predicate() {
    inst_.no_mask = lexer_.accept("W");
    if (!inst_.no_mask || lexer_.accept("&")) {
      inst_.predicate_inverse = lexer_.accept("~");
      inst_.flag = flag();
      inst_.predicate = lexer_.accept(".") ? named(eu::predicate_values(), "a group of channels")
                                           : Predicate::normal;
    }
    lexer_.expect(")");
  }

  void mnemonic() {
    inst_.opcode = named(eu::opcode_values(), "an instruction");
    form_ = form_of(inst_.opcode);
    function();
    if (form_ == Form::bare || form_ == Form::sync || inst_.opcode == Opcode::jmpi) return;
    lexer_.expect("(");
    inst_.exec_size = byte("an execution size");
    if (lexer_.accept("|")) inst_.channel_offset = prefixed("M", 31, "a first channel, such as M0");
    lexer_.expect(")");
  }

  void function() {
    const Opcode opcode = inst_.opcode;
    if (is_jump(opcode) && lexer_.accept(".")) {
      lexer_.expect("b");
      inst_.branch_control = true;
    }
    const bool has_sfid = is_send(opcode) && encoding_ != Encoding::gfx9;
    if (!has_sfid && !is_dpas(opcode) && opcode != Opcode::math && opcode != Opcode::sync &&
        opcode != Opcode::bfn)
      return;
    lexer_.expect(".");
    if (has_sfid) inst_.sfid = named(eu::sfid_values(), "a shared function");
    if (opcode == Opcode::math) inst_.math = named(eu::math_values(), "a math function");
    if (opcode == Opcode::sync) inst_.sync = named(eu::sync_values(), "a sync function");
    if (opcode == Opcode::bfn) inst_.bfn_table = byte("a table");
    if (!is_dpas(opcode)) return;
    inst_.systolic.depth = lexer_.expect_digits("a depth", 8);
    inst_.systolic.repeat = prefixed("x", 8, "a repeat count, such as x8");
  }

  void operands() {
    if (inst_.opcode == Opcode::call || inst_.opcode == Opcode::ret) return call_or_return();
    if (is_dpas(inst_.opcode)) return systolic();
    switch (form_) {
      case Form::bare: break;
      case Form::sync: sync(); break;
      case Form::send: return send();
      case Form::jump:
      case Form::jump_uip:
        targets_[0] = label();
        if (form_ == Form::jump_uip) targets_[1] = label();
        break;
      default: return alu();
    }
    tidy(encoding_, inst_, form_);
  }

  Token label() {
    if (!lexer_.at(TokenKind::identifier)) lexer_.fail_expected("a label");
    return lexer_.next();
  }

  Operand whole_register() {
    const std::optional<Operand> operand = find_register(lexer_.peek().text);
    if (!operand) lexer_.fail_expected("a register");
    lexer_.next();
    return *operand;
  }

  // `subnr` counts elements until `type` has read their size.
  Operand location() {
    if (lexer_.accept("r")) return indirect();
    Operand operand = whole_register();
    if (!lexer_.accept(".")) return operand;
    if (lexer_.accept("nomme"))
      operand.mme = kNoMme;
    else if (lexer_.at(TokenKind::identifier))
      operand.mme = 1 + prefixed("mme", 7, "a sub-register");
    else
      operand.subnr = lexer_.expect_unsigned("a sub-register", 63);
    return operand;
  }

  Operand indirect() {
    Operand operand{RegFile::grf};
    operand.indirect = true;
    for (const char* part : {"[", "a0", "."}) lexer_.expect(part);
    operand.subnr = lexer_.expect_unsigned("a sub-register", 15);
    if (lexer_.accept(","))
      operand.address_offset = static_cast<int16_t>(lexer_.expect_signed("an offset", -512, 511));
    lexer_.expect("]");
    return operand;
  }

  void to_bytes(Operand& operand, unsigned unit) const {
    if (operand.subnr * unit >= 64) lexer_.fail("the sub-register lies outside its register");
    operand.subnr *= unit;
  }

  void type(Operand& operand) {
    lexer_.expect(":");
    Lexer ahead = lexer_;
    operand.type = named(eu::register_type_values(), "a type");
    std::swap(ahead, lexer_);
    if (!operand.indirect) to_bytes(operand, subregister_unit(operand));
    lexer_ = ahead;
  }

  void alu() {
    if (source_count(inst_) == 1) inst_.src[1] = blank_operand(encoding_);
    inst_.align16 = form_ == Form::ternary && encoding_ == Encoding::gfx9;
    while (lexer_.accept("(")) result_modifier();
    inst_.dst = location();
    inst_.dst.hstride = 1;
    if (lexer_.accept("<")) {
      inst_.dst.hstride = byte("a stride");
      lexer_.expect(">");
    }
    if (lexer_.accept(".")) {
      inst_.write_mask = 0;
      inst_.align16 = true;
      for (size_t i = 0; i < lexer_.peek().text.size(); ++i) inst_.write_mask |= 1 << channel(i);
      lexer_.next();
    }
    type(inst_.dst);
    for (unsigned i = 0; i < source_count(inst_); ++i) source(i);
  }

  void result_modifier() {
    const bool saturates = lexer_.accept("sat");
    if (saturates)
      inst_.saturate = true;
    else if (!is_math_macro(inst_) || !lexer_.accept("eo"))
      inst_.cond_mod = named(eu::cond_mod_values(), "a condition or 'sat'");
    lexer_.expect(")");
    if (saturates) return;
    const Token start = lexer_.peek();
    const uint8_t written = flag();
    if (inst_.predicate != Predicate::none && written != inst_.flag)
      Lexer::fail_at(start, "the predicate and the condition must use one flag");
    inst_.flag = written;
  }

  // Of a letter in the next token.
  unsigned channel(size_t letter) const {
    const std::string_view letters = lexer_.peek().text;
    const size_t found = kChannels.find(letter < letters.size() ? letters[letter] : '?');
    if (found == std::string_view::npos || letters.size() > 4)
      lexer_.fail_expected("channels, from xyzw");
    return found;
  }

  void source(unsigned index) {
    Operand& operand = inst_.src[index];
    Lexer ahead = lexer_;
    ahead.accept("-");
    if (ahead.at(TokenKind::number)) return immediate(operand);
    const bool is_logic = inst_.opcode >= Opcode::not_ && inst_.opcode <= Opcode::xor_;
    const bool negate = lexer_.accept(is_logic ? "~" : "-");
    const bool abs = lexer_.accept("(");
    if (abs) lexer_.expect("abs");
    if (abs) lexer_.expect(")");
    operand = location();
    operand.negate = negate;
    operand.abs = abs;
    if (operand.mme)
      operand =
          form_ == Form::ternary && index == 2 ? operand.region(2, 2, 1) : operand.region(1, 1, 0);
    else
      region(operand, index);
    type(operand);
  }

  void region(Operand& operand, unsigned index) {
    lexer_.expect("<");
    const uint8_t first = byte("a stride");
    if (form_ == Form::ternary || lexer_.at(">")) return short_region(operand, index, first);
    const bool has_vertical = lexer_.accept(";");
    operand.vstride = has_vertical ? first : kVxH;
    operand.width = has_vertical ? byte("a width") : first;
    lexer_.expect(",");
    operand.hstride = byte("a stride");
    lexer_.expect(">");
  }

  // `<8;1>` or `<1>` in three-source instructions, and `<4>.xyzw` in Gfx9's align16 mode.
  void short_region(Operand& operand, unsigned index, uint8_t first) {
    const bool has_second = index < 2 && lexer_.accept(";");
    const uint8_t horizontal = has_second ? byte("a stride") : first;
    lexer_.expect(">");
    if (!has_second && (index < 2 || lexer_.at("."))) {
      lexer_.expect(".");
      inst_.align16 = true;
      operand = operand.region(first, 4, 1);
      operand.swizzle = channel(0) | channel(1) << 2 | channel(2) << 4 | channel(3) << 6;
      lexer_.next();
    } else if (inst_.align16 && horizontal == 1) {
      operand = operand.region(4, 4, 1);
    } else {
      operand = operand.region(has_second ? first : 2 * horizontal, 1, horizontal);
      operand.width = eu::ternary_width(operand);
    }
  }

  // A float is given by its bits in hexadecimal, or by its value.
  void immediate(Operand& operand) {
    Lexer number = lexer_;
    lexer_.accept("-");
    const bool is_hex = lexer_.next().text.starts_with("0x");
    lexer_.expect(":");
    const Type type = named(eu::register_type_values(), "a type");
    const unsigned bits = is_vector_imm(type) ? 32 : 8 * type_bytes(type);
    uint64_t value = 0;
    if (is_float(type) && (!is_hex || number.at("-")))
      value = float_bits(number, type);
    else if (number.at("-"))
      value = number.expect_signed("a number", sign_extend(uint64_t{1} << (bits - 1), bits), 0);
    else
      value = number.expect_unsigned("a number", low_bits(bits));
    operand = imm(type, value);
    if (bits == 64) inst_.imm_high = value >> 32;
  }

  static uint64_t float_bits(Lexer& number, Type type) {
    if (type == Type::vf || type == Type::bf) number.fail_expected("the bits, in hexadecimal");
    const double value = number.expect_float("a number");
    if (type == Type::df) return std::bit_cast<uint64_t>(value);
    return type == Type::hf ? to_half(value) : std::bit_cast<uint32_t>(static_cast<float>(value));
  }

  void sync() {
    if (inst_.opcode == Opcode::wait) return source(0);
    if (lexer_.at(TokenKind::number)) {
      inst_.src[0] = imm(Type::ud, lexer_.expect_unsigned("a mask", UINT32_MAX));
    } else if (lexer_.accept("(")) {
      inst_.src[0] = imm(Type::ud, 0);
      for (; lexer_.accept("$"); lexer_.accept(","))
        inst_.src[0].imm |= 1U << lexer_.expect_unsigned("a token", 31);
      lexer_.expect(")");
    } else if (!lexer_.accept("null")) {
      source(0);
    }
  }

  void call_or_return() {
    Operand address = location().region(2, 2, 1);
    to_bytes(address, 4);
    address.type = Type::d;
    inst_.dst = inst_.src[1] = blank_operand(encoding_);
    if (inst_.opcode == Opcode::ret) {
      inst_.dst.hstride = 1;
      inst_.src[0] = address;
      return;
    }
    inst_.dst = address;
    inst_.src[0] = imm(Type::uv, 0);
    targets_[0] = label();
  }

  void systolic() {
    for (Operand* operand : {&inst_.dst, &inst_.src[0]}) type(*operand = location());
    Systolic& systolic = inst_.systolic;
    for (const unsigned index : {1, 2}) {
      inst_.src[index] = index == 1 ? whole_register() : location();
      lexer_.expect(":");
      (index == 1 ? systolic.weights : systolic.activations) =
          named(eu::precision_values(), "a precision");
    }
    to_bytes(inst_.src[2], div_round_up(precision_bits(systolic.activations), 8));
  }

  void send() {
    const bool is_gfx9 = encoding_ == Encoding::gfx9;
    inst_.dst = whole_register();
    inst_.dst.hstride = 1;
    if (is_gfx9) type(inst_.dst);
    inst_.src[0] = whole_register();
    if (!is_gfx9 || inst_.opcode >= Opcode::sends) inst_.src[1] = whole_register();
    const uint32_t length = lexer_.accept(":") ? lexer_.expect_unsigned("a length", 31) : 0;
    inst_.ex_desc_in_a0 = lexer_.accept("a0");
    if (inst_.ex_desc_in_a0) {
      lexer_.expect(".");
      inst_.ex_desc_subnr = byte("a sub-register");
    } else {
      inst_.ex_desc = lexer_.expect_unsigned("an extended descriptor", UINT32_MAX);
    }
    if (is_gfx9) {
      inst_.sfid = static_cast<Sfid>(inst_.ex_desc & 0xf);
      inst_.eot = inst_.ex_desc >> 5 & 1;
      inst_.ex_desc &= ~0x2fU;
    }
    inst_.ex_desc |= length << 6;
    inst_.desc_in_a0 = lexer_.accept("a0");
    if (!inst_.desc_in_a0) {
      inst_.desc = lexer_.expect_unsigned("a descriptor", UINT32_MAX);
      return;
    }
    lexer_.expect(".");
    lexer_.expect("0");
  }

  void option() {
    if (lexer_.accept("$")) return token();
    if (lexer_.accept("AccWrEn"))
      inst_.acc_write = true;
    else if (lexer_.accept("Atomic"))
      inst_.atomic = true;
    else if (lexer_.accept("Breakpoint"))
      inst_.breakpoint = true;
    else if (lexer_.accept("Compacted"))
      inst_.compacted = true;
    else if (lexer_.accept("EOT"))
      inst_.eot = true;
    else if (lexer_.accept("NoDDChk"))
      inst_.no_dd_check = true;
    else if (lexer_.accept("NoDDClr"))
      inst_.no_dd_clear = true;
    else if (lexer_.accept("Switch"))
      inst_.thread_switch = true;
    else if (lexer_.accept("Serialize"))
      inst_.serialize = true;
    else if (lexer_.accept("ExBSO"))
      inst_.ex_bso = true;
    else
      distance();
  }

  void token() {
    if (inst_.swsb.mode != SbidMode::none) lexer_.fail("an instruction has room for one token");
    inst_.swsb.sbid = lexer_.expect_unsigned("a token", 31);
    inst_.swsb.mode = SbidMode::set;
    if (!lexer_.accept(".")) return;
    inst_.swsb.mode = lexer_.accept("dst") ? SbidMode::dst : SbidMode::src;
    if (inst_.swsb.mode == SbidMode::src) lexer_.expect("src");
  }

  void distance() {
    const auto* pipe = std::find(kPipeLetters.begin() + 1, kPipeLetters.end(), lexer_.peek().text);
    if (pipe == kPipeLetters.end() && !lexer_.at("@")) lexer_.fail_expected("an option");
    if (inst_.swsb.distance) lexer_.fail("an instruction has room for one distance");
    if (pipe != kPipeLetters.end()) {
      inst_.swsb.pipe = static_cast<Pipe>(pipe - kPipeLetters.begin());
      lexer_.next();
    }
    lexer_.expect("@");
    inst_.swsb.distance = lexer_.expect_signed("a distance", 1, 7);
  }

  Encoding encoding_;
  Lexer& lexer_;
  std::array<Token, 2>& targets_;
  Inst inst_;
  Form form_ = Form::bare;
};

}  // namespace

Inst read_inst(Encoding encoding, Lexer& lexer, std::array<Token, 2>& targets) {
  return InstReader(encoding, lexer, targets).run();
}

}  // namespace caprock::intel
