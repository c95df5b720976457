#include <algorithm>
#include <optional>
#include <vector>

#include "intel/compiler/ir/text.h"

namespace caprock::brw {
namespace {

constexpr uint32_t kMaxVgrfs = 1 << 22;
constexpr uint32_t kMaxVgrfBytes = 8192;
constexpr uint32_t kMaxScratchBytes = 2 << 20;
constexpr size_t kMaxSources = 64;

template <class Enum, class Name>
std::optional<Enum> find_by_name(std::string_view text, Enum last, Name name_of) {
  for (unsigned i = 0; i <= static_cast<unsigned>(last); ++i)
    if (!text.empty() && name_of(static_cast<Enum>(i)) == text) return static_cast<Enum>(i);
  return std::nullopt;
}

template <class Enum>
std::optional<Enum> find_in_isa(std::string_view text, Enum last) {
  return find_by_name(text, last, [](Enum value) { return intel::name_of(value); });
}

// The number in a word such as `v12`.
std::optional<uint64_t> number_after(std::string_view prefix, std::string_view word) {
  if (prefix.empty() || !word.starts_with(prefix)) return std::nullopt;
  return parse_unsigned(word.substr(prefix.size()));
}

class Parser {
 public:
  explicit Parser(std::string_view text) : lexer_(text, kTextFormat) {}

  std::unique_ptr<Shader> parse(const intel::DeviceInfo& device) {
    lexer_.skip_newlines();
    parse_heading(device);
    for (lexer_.skip_newlines(); !lexer_.at_end(); lexer_.skip_newlines()) {
      if (lexer_.accept("vgrf"))
        parse_declaration();
      else if (lexer_.accept("scratch"))
        shader_->scratch_bytes = lexer_.expect_unsigned("a size in bytes", kMaxScratchBytes);
      else
        parse_instruction();
      lexer_.expect_line_end();
    }
    return std::move(shader_);
  }

 private:
  template <class T>
  T require(std::optional<T> found, std::string_view what) {
    if (!found) lexer_.fail_expected(what);
    lexer_.next();
    return *found;
  }

  uint32_t numbered(std::string_view prefix, uint64_t limit, std::string_view what) {
    const auto number = number_after(prefix, lexer_.peek().text);
    return require(number && *number < limit ? number : std::nullopt, what);
  }

  unsigned power_of_two(std::string_view what, unsigned max, bool may_be_zero) {
    const Token token = lexer_.peek();
    const unsigned value = lexer_.expect_unsigned(what, max);
    if (!std::has_single_bit(value) && (value || !may_be_zero))
      Lexer::fail_at(token, "{} must be a power of two", what);
    return value;
  }

  void parse_heading(const intel::DeviceInfo& fallback) {
    lexer_.expect("shader");
    const intel::DeviceInfo* named = intel::find_device(lexer_.peek().text);
    if (named) lexer_.next();
    const intel::DeviceInfo& device = named ? *named : fallback;
    const Stage stage = require(find_by_name(lexer_.peek().text, Stage::compute, stage_name),
                                "a device or a stage");
    const Token token = lexer_.peek();
    const unsigned width = numbered("simd", 33, "simd8, simd16 or simd32");
    if (width < device.min_simd_width || !std::has_single_bit(width))
      Lexer::fail_at(token, "{} has no SIMD{}", device.name, width);
    shader_ = std::make_unique<Shader>(device, stage, width);
    shader_->phase =
        require(find_by_name(lexer_.peek().text, Phase::after_regalloc, phase_name), "a phase");
    lexer_.expect_line_end();
  }

  void parse_declaration() {
    const Token token = lexer_.peek();
    const uint32_t nr = numbered("v", kMaxVgrfs, "a virtual register");
    if (nr >= shader_->vgrfs.size()) shader_->vgrfs.resize(nr + 1);
    Vgrf& vgrf = shader_->vgrfs[nr];
    if (vgrf.bytes) Lexer::fail_at(token, "v{} is declared twice", nr);
    vgrf.bytes = lexer_.expect_signed("a size in bytes", 1, kMaxVgrfBytes);
    if (!lexer_.accept("at")) return;
    vgrf.fixed_register = numbered("g", shader_->device.grf_count, "a register");
    if (vgrf.fixed_register + shader_->units_of(vgrf) > shader_->device.grf_count)
      Lexer::fail_at(token, "v{} runs past the last register", nr);
  }

  uint32_t parse_vgrf() {
    const Token token = lexer_.peek();
    const uint32_t nr = numbered("v", kMaxVgrfs, "an operand");
    if (nr >= shader_->vgrfs.size() || !shader_->vgrfs[nr].bytes)
      Lexer::fail_at(token, "v{} is not declared", nr);
    return nr;
  }

  uint16_t parse_offset() {
    return lexer_.accept("+") ? lexer_.expect_unsigned("a byte offset", kMaxVgrfBytes) : 0;
  }

  Type parse_type() {
    lexer_.expect(":");
    return require(find_in_isa(lexer_.peek().text, Type::vf), "a type");
  }

  Reg parse_immediate() {
    Lexer ahead = lexer_;
    ahead.accept("-");
    const bool is_hex = ahead.next().text.starts_with("0x");
    const bool is_real = !is_hex && ahead.accept(":") && ahead.at("f");
    const uint32_t bits =
        is_real
            ? std::bit_cast<uint32_t>(static_cast<float>(lexer_.expect_float("a number")))
            : static_cast<uint32_t>(lexer_.expect_signed("a 32-bit number", INT32_MIN, UINT32_MAX));
    return imm_of(parse_type(), bits);
  }

  Reg parse_register_name() {
    const std::string_view word = lexer_.peek().text;
    if (lexer_.accept("null")) return null_of(Type::ud);
    if (word.starts_with("addr")) {
      const uint32_t nr = numbered("addr", kMaxVgrfs, "an address number");
      shader_->address_numbers = std::max(shader_->address_numbers, nr);
      return make_reg(File::address, nr, Type::ud);
    }
    if (word.starts_with("g"))
      return make_reg(File::grf, numbered("g", shader_->device.grf_count, "a register"), Type::ud);
    for (unsigned kind = 1; kind < std::size(kArfNames); ++kind) {
      if (!number_after(kArfNames[kind], word)) continue;
      return arf_reg(static_cast<Arf>(kind << 4), numbered(kArfNames[kind], 4, "a register"),
                     Type::ud);
    }
    return make_reg(File::vgrf, parse_vgrf(), Type::ud);
  }

  void parse_region(Reg& reg) {
    reg.stride = power_of_two("a stride", 32, true);
    if (lexer_.accept(";")) {
      reg.vstride = reg.stride;
      reg.width = power_of_two("a width", 16, false);
      lexer_.expect(",");
      reg.stride = power_of_two("a stride", 4, true);
    }
    lexer_.expect(">");
  }

  Reg parse_operand() {
    if (lexer_.accept("_")) return {};
    Lexer ahead = lexer_;
    ahead.accept("-");
    if (ahead.at(TokenKind::number)) return parse_immediate();

    const bool negated = lexer_.accept("-");
    const bool absolute = lexer_.accept("|");
    Reg reg = parse_register_name();
    reg.negate = negated;
    reg.abs = absolute;
    reg.offset = parse_offset();
    if (reg.file == File::arf && reg.offset >= (reg.is(Arf::flag) ? 4 : 64))
      lexer_.fail("the offset is outside the register");
    if (absolute) lexer_.expect("|");
    if (lexer_.accept("<")) parse_region(reg);
    reg.type = parse_type();
    reg.is_scalar = lexer_.accept("!");
    if (lexer_.accept("=")) {
      reg.value = parse_vgrf();
      reg.value_offset = parse_offset();
    }
    return reg;
  }

  uint8_t parse_flag() {
    const unsigned number = numbered("f", shader_->device.flag_registers, "a flag register");
    lexer_.expect(".");
    return 2 * number + lexer_.expect_digits("0 or 1", 1);
  }

  void parse_predicate(Inst& inst) {
    inst.predicate_inverse = lexer_.accept("-");
    if (!inst.predicate_inverse) lexer_.expect("+");
    inst.flag = parse_flag();
    inst.predicate = lexer_.accept(".")
                         ? require(find_in_isa(lexer_.peek().text, Predicate::all), "a predicate")
                         : Predicate::normal;
    lexer_.expect(")");
  }

  void parse_mnemonic(Inst& inst) {
    inst.opcode = require(opcode_from_name(lexer_.peek().text), "an opcode");
    if (inst.opcode == Opcode::math) {
      lexer_.expect(".");
      inst.math = require(find_in_isa(lexer_.peek().text, intel::MathFunction::int_remainder),
                          "a math function");
    } else if (is_send(inst.opcode)) {
      lexer_.expect(".");
      inst.sfid = require(find_in_isa(lexer_.peek().text, intel::Sfid::ugm), "a shared function");
    }
    while (lexer_.accept(".")) {
      if (lexer_.accept("sat"))
        inst.saturate = true;
      else
        inst.cond_mod = require(find_in_isa(lexer_.peek().text, CondMod::u), "sat or a condition");
    }
    lexer_.expect("(");
    inst.exec_size = power_of_two("an execution size", 32, false);
    if (lexer_.accept("|")) inst.group = lexer_.expect_unsigned("a channel", 32 - inst.exec_size);
    lexer_.expect(")");
  }

  bool accept_number(std::string_view name, uint32_t max, auto& field) {
    if (!lexer_.accept(name)) return false;
    lexer_.expect("=");
    field = lexer_.expect_unsigned("a number", max);
    return true;
  }

  void parse_option(Inst& inst) {
    if (accept_number("header", inst.num_srcs, inst.header_size) ||
        accept_number("payload0", kMaxVgrfBytes, inst.payload_bytes[0]) ||
        accept_number("payload1", kMaxVgrfBytes, inst.payload_bytes[1]) ||
        accept_number("writes", kMaxVgrfBytes, inst.size_written) ||
        accept_number("slot", kMaxScratchBytes, inst.spill_slot))
      return;
    const Token token = lexer_.peek();
    if (number_after("f", token.text)) {
      inst.flag = parse_flag();
      return;
    }
    const std::string_view word = lexer_.expect_identifier("an option");
    const auto* memory = std::ranges::find(kMemoryNames, word);
    if (memory != std::end(kMemoryNames))
      inst.memory |= static_cast<Memory>(1 << (memory - kMemoryNames));
    else if (word == "NoMask")
      inst.no_mask = true;
    else if (word == "AccWr")
      inst.acc_write = true;
    else if (word == "EOT")
      inst.eot = true;
    else if (word == "conditional")
      inst.waits_for_pixels = true;
    else if (word == "effects")
      inst.has_side_effects = true;
    else
      Lexer::fail_at(token, "unknown option '{}'", word);
  }

  // A mov with other than one source is left for brw.mov-sources to report.
  static void check_source_count(const Inst& inst, const Token& start) {
    const OpcodeInfo& info = info_of(inst.opcode);
    unsigned least = info.num_srcs;
    unsigned most = info.num_srcs;
    if (info.num_srcs == OpcodeInfo::kVariable || inst.opcode == Opcode::mov) {
      const bool two =
          inst.opcode == Opcode::send_gather || inst.opcode == Opcode::urb_write_logical;
      least = two ? 2 : inst.opcode == Opcode::math;
      most = inst.opcode == Opcode::math ? 2 : kMaxSources;
    }
    if (inst.num_srcs < least || inst.num_srcs > most)
      Lexer::fail_at(start, "{} cannot have {} sources", info.name, inst.num_srcs);
  }

  void parse_instruction() {
    const Token start = lexer_.peek();
    Inst& inst = *shader_->arena.make<Inst>();
    inst.line = start.line;
    if (lexer_.accept("(")) parse_predicate(inst);
    parse_mnemonic(inst);

    std::vector<Reg> srcs;
    if (!lexer_.at_line_end() && !lexer_.at("{")) inst.dst = parse_operand();
    while (srcs.size() < kMaxSources && lexer_.accept(",")) srcs.push_back(parse_operand());
    inst.num_srcs = srcs.size();
    inst.src = shader_->arena.copy<Reg>(srcs).data();
    check_source_count(inst, start);
    if (inst.dst.is_imm()) Lexer::fail_at(start, "the destination is an immediate");
    if (inst.dst.exists() && !inst.dst.is_null())
      inst.size_written = span_of(inst.dst, inst.exec_size);

    if (lexer_.accept("{")) {
      do parse_option(inst);
      while (lexer_.accept(","));
      lexer_.expect("}");
    }
    shader_->insts.push_back(&inst);
  }

  Lexer lexer_;
  std::unique_ptr<Shader> shader_;
};

}  // namespace

std::unique_ptr<Shader> parse(std::string_view text, const intel::DeviceInfo& device) {
  return Parser(text).parse(device);
}

}  // namespace caprock::brw
