// From a listing to machine code.

#include "compiler/isaspec/listing.h"
#include "nouveau/isa/codec.h"
#include "nouveau/isa/listing.h"
#include "nouveau/isa/mnemonic.h"
#include "nouveau/isa/read_operands.h"

namespace caprock::nouveau {
namespace {

// What compilers put in the fields that no operand shows.
void fill_unused(Inst& inst) {
  inst.rd = inst.op == Opcode::voteu ? kZeroUniform : kZeroRegister;
  inst.reads_uniform = has_uniform_guard(inst) && inst.op != Opcode::umov;
  switch (inst.layout()) {
    case Layout::float_compare:
      if (inst.op == Opcode::fset) inst.pd = {0, 0};
      inst.rd = 0;
      break;
    case Layout::add: inst.ps = {kFalse, kFalse}; break;
    case Layout::lea:
      inst.c.reg = inst.reads_uniform ? kZeroUniform : kZeroRegister;
      [[fallthrough]];
    case Layout::multiply: inst.ps[0] = kFalse; break;

    case Layout::load_generic:
    case Layout::load_local:
    case Layout::load_shared:
    case Layout::reduce: inst.form = Form::rir; break;
    case Layout::cache: inst.a.reg = kZeroRegister; break;
    case Layout::interpolate:
    case Layout::texture: inst.b.reg = kZeroRegister; break;
    case Layout::block_barrier: inst.ps[0].index = 0; break;
    default: break;
  }
  if (inst.op == Opcode::sust) inst.rd = 0;
  if (inst.op == Opcode::sust || inst.runs_as() == Opcode::tmml) inst.pd[0] = 0;
  if (inst.runs_as() == Opcode::tmml) inst.eviction = Eviction::ef;
}

uint8_t read_scoreboard(Lexer& lexer) {
  return lexer.expect_unsigned("a dependency barrier", kScoreboards - 1);
}

void read_control(Lexer& lexer, Control& control) {
  control.stall = lexer.accept("stall") ? lexer.expect_unsigned("a stall", kMaxStall) : kMaxStall;
  control.keeps_issuing = usually_keeps_issuing(control);
  while (lexer.accept(",") && !lexer.at("bits")) {
    if (lexer.at("hold") || lexer.at("yield")) {
      control.keeps_issuing = lexer.next().text == "hold";
    } else if (lexer.accept("write")) {
      control.write_barrier = read_scoreboard(lexer);
    } else if (lexer.accept("read")) {
      control.read_barrier = read_scoreboard(lexer);
    } else if (lexer.accept("wait")) {
      while (lexer.at(TokenKind::number)) control.wait_mask |= 1 << read_scoreboard(lexer);
    } else {
      lexer.fail_expected("write, read, wait, hold or yield");
    }
  }
}

struct Syntax {
  Inst read(Lexer& lexer) {
    Lexer guard = lexer;
    if (lexer.accept("@")) {
      lexer.accept("!");
      lexer.expect_identifier("a predicate");
    }
    const Token start = lexer.peek();
    const std::string_view name = lexer.expect_word("an instruction", ";/");
    std::optional<Inst> inst = read_mnemonic(chip, name);
    if (!inst) Lexer::fail_at(start, "{} has no instruction {}", chip_name(chip), quote_text(name));
    if (guard.accept("@")) inst->guard = read_predicate(guard, has_uniform_guard(*inst));
    fill_unused(*inst);
    read_operands(chip, lexer, *inst, target);
    if (!lexer.at_line_end() && !lexer.at("stall")) lexer.expect(";");
    read_control(lexer, inst->control);
    return *inst;
  }

  std::string print(const Inst& inst) const {
    return fmt::format("{} ; {}", disassemble(chip, inst, 0), describe(inst.control));
  }
  isaspec::Failure encode(const Inst& inst, isaspec::Bits& bits) const {
    return encode_inst(chip, inst, bits);
  }
  isaspec::Failure decode(const isaspec::Bits& bits, Inst& inst) const {
    return decode_inst(chip, bits, inst);
  }

  Chip chip;
  Token target;  // Of the last instruction that had one.
};

}  // namespace

std::string hidden_bits(Chip chip, Inst inst) {
  if (has_target(inst.op) || inst.op == Opcode::ret) inst.offset = 0;
  Syntax syntax{chip};
  return isaspec::hidden_bits_of(syntax, inst);
}

std::vector<uint8_t> assemble(Chip chip, std::string_view listing) {
  const std::string text = isaspec::open_addresses(isaspec::open_annotations(listing));
  Lexer lexer(text, isaspec::kListingFormat);
  std::vector<Inst> program;
  std::vector<std::pair<uint32_t, Token>> branches;
  isaspec::JumpTargets targets;
  for (; !lexer.at_end(); lexer.expect_line_end()) {
    targets.read_line_start(lexer, program.size());
    if (lexer.at_line_end()) continue;
    const Token start = lexer.peek();
    Syntax syntax{chip};
    const Inst written = syntax.read(lexer);
    if (!syntax.target.text.empty()) branches.emplace_back(program.size(), syntax.target);
    program.push_back(
        isaspec::as_encoded(syntax, start, written, isaspec::HiddenBits::read(lexer, 128)));
  }
  if (program.empty()) lexer.fail("the listing has no instruction");
  for (const auto& [index, target] : branches) {
    // A return address counts from the start of the program, whatever is there.
    const bool is_start = program[index].op == Opcode::ret && parse_unsigned(target.text) == 0U;
    const int64_t found = is_start ? 0 : targets.find(target, kInstBytes, program.size());
    program[index].offset = (found - index - 1) * kInstBytes;
  }
  return encode_program(chip, program);
}

}  // namespace caprock::nouveau
