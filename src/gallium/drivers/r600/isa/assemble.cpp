// From a listing to bytecode: groups, clauses and jump targets.

#include <algorithm>

#include "compiler/isaspec/listing.h"
#include "gallium/drivers/r600/isa/listing.h"

namespace caprock::r600 {
namespace {

constexpr unsigned kWordBits = 8 * kWordBytes;

template <class Inst>
struct Codec {
  isaspec::Failure encode(const Inst& inst, isaspec::Bits& bits) const {
    return encode_inst(chip, inst, bits);
  }
  isaspec::Failure decode(const isaspec::Bits& bits, Inst& inst) const {
    return decode_inst(chip, bits, inst);
  }

  Chip chip;
};

struct CfSyntax : Codec<CfInst> {
  CfInst read(Lexer& lexer) { return read_cf(lexer, destination); }
  static std::string print(const CfInst& inst) { return to_string(inst); }

  Destination destination;
};

struct AluSyntax : Codec<AluInst> {
  AluInst read(Lexer& lexer) { return read_alu(lexer, literals); }
  std::string print(const AluInst& inst) const {
    std::array<uint32_t, kMaxLiterals> values{};
    for (unsigned i = 0; i < kMaxLiterals; ++i) values[i] = literals[i].value_or(0);
    return to_string(inst, values);
  }

  Literals literals;
};

struct FetchSyntax : Codec<FetchInst> {
  FetchInst read(Lexer& lexer) const { return read_fetch(chip, lexer); }
  static std::string print(const FetchInst& inst) { return to_string(inst); }
};

bool starts_clause(const CfInst& inst) {
  return inst.info().kind == CfKind::alu || inst.info().kind == CfKind::fetch;
}

class Assembler {
 public:
  Assembler(Chip chip, std::string_view text)
      : lexer_(text, isaspec::kListingFormat), group_syntax_{{chip}} {
    program_.chip = chip;
  }

  std::vector<uint8_t> run() {
    for (; !lexer_.at_end(); lexer_.expect_line_end()) read_line();
    if (std::ranges::none_of(
            program_.cf, [&](const CfEntry& entry) { return program_.ends_program(entry.inst); }))
      lexer_.fail("no instruction ends the program");
    for (size_t i = 0; i < lines_.size(); ++i) finish(i);
    lay_out_clauses(program_);
    keep_written_layout();
    return encode(program_);
  }

 private:
  struct CfLine {
    Token start;
    Destination destination;
  };

  // A line starts with its address, and in an ALU clause with its group's number; both may be gone.
  void read_line() {
    const std::optional<uint64_t> address = accept_address();
    const std::string_view number = lexer_.at(TokenKind::number) ? lexer_.next().text : "";
    if (at_slot()) return read_alu_line(number);
    if (!number.empty()) lexer_.fail_expected("a slot, such as 'x:'");
    targets_.read_labels(lexer_, program_.cf.size());
    if (lexer_.at_line_end()) return;
    if (isaspec::find_named(fetch_op_values(), lexer_.peek().text)) return read_fetch_line();
    if (address) targets_.add_address(*address, program_.cf.size());
    const Token start = lexer_.peek();
    CfSyntax syntax{{program_.chip}};
    const CfInst inst = read(syntax, kWordBits);
    const size_t first =
        inst.info().kind == CfKind::alu ? program_.groups.size() : program_.fetches.size();
    program_.cf.push_back({inst, static_cast<uint32_t>(first)});
    lines_.push_back({start, syntax.destination});
  }

  std::optional<uint64_t> accept_address() {
    Lexer ahead = lexer_;
    const std::string_view word = ahead.next().text;
    if (word.size() < 4 || word.find_first_not_of("0123456789abcdef") != std::string_view::npos ||
        ahead.at(":"))
      return std::nullopt;
    lexer_ = ahead;
    return parse_unsigned(fmt::format("0x{}", word));
  }

  bool at_slot() const {
    Lexer ahead = lexer_;
    const std::string_view word = ahead.next().text;
    return word.size() == 1 && kSlotNames.find(word) != std::string_view::npos && ahead.at(":");
  }

  template <class Syntax>
  auto read(Syntax& syntax, unsigned bits) -> decltype(syntax.read(std::declval<Lexer&>())) {
    const Token start = lexer_.peek();
    const auto written = syntax.read(lexer_);
    return isaspec::as_encoded(syntax, start, written, isaspec::HiddenBits::read(lexer_, bits));
  }

  CfEntry& open_clause(CfKind kind) {
    if (program_.cf.empty() || program_.cf.back().inst.info().kind != kind)
      lexer_.fail("this instruction needs {} clause above it",
                  kind == CfKind::alu ? "an ALU" : "a TEX or VTX");
    return program_.cf.back();
  }

  void read_fetch_line() {
    ++open_clause(CfKind::fetch).size;
    FetchSyntax syntax{{program_.chip}};
    program_.fetches.push_back(read(syntax, kFetchWords * kWordBits));
  }

  void read_alu_line(std::string_view number) {
    CfEntry& clause = open_clause(CfKind::alu);
    if (!clause.size || (!number.empty() && number != group_number_)) {
      ++clause.size;
      program_.groups.emplace_back();
      group_number_ = number;
      group_syntax_.literals = {};
      taken_ = 0;
    }
    const Token letter = lexer_.next();
    lexer_.expect(":");
    AluInst inst = read(group_syntax_, kWordBits);
    const unsigned slot = slot_of(program_.chip, inst, taken_);
    const bool may_be_trans = letter.text == "t" && program_.chip == Chip::cypress;
    if (taken_ >> slot & 1 || (!may_be_trans && letter.text[0] != kSlotNames[slot]))
      Lexer::fail_at(letter, "this instruction goes to slot {}{}", kSlotNames[slot],
                     taken_ ? ", unless it has a group number of its own" : "");
    taken_ |= 1U << slot;
    AluGroup& group = program_.groups.back();
    if (!group.insts.empty()) group.insts.back().last = false;
    inst.last = true;
    group.insts.push_back(inst);
    for (unsigned i = 0; i < kMaxLiterals; ++i) {
      if (!group_syntax_.literals[i]) continue;
      group.literals.resize(std::max<size_t>(group.literals.size(), i + 1));
      group.literals[i] = *group_syntax_.literals[i];
    }
  }

  // In instructions, and for an ALU clause pairs of literals.
  uint32_t length_of(const CfEntry& entry) const {
    uint32_t length = program_.fetches_of(entry).size();
    for (const AluGroup& group : program_.groups_of(entry)) length += group.words();
    return length;
  }

  void finish(size_t index) {
    CfEntry& entry = program_.cf[index];
    const CfLine& line = lines_[index];
    const CfInfo& info = entry.inst.info();
    if (entry.inst.op == CfOp::alu_ext &&
        (index + 1 == lines_.size() || program_.cf[index + 1].inst.info().kind != CfKind::alu))
      Lexer::fail_at(line.start, "no ALU clause follows ALU_EXT");
    if (starts_clause(entry.inst)) {
      const uint32_t most = info.kind == CfKind::alu ? kMaxAluClauseWords : kMaxFetchClause;
      if (const uint32_t length = length_of(entry); length == 0 || length > most)
        Lexer::fail_at(line.start, "this clause has a length of {}, and may have 1 to {}", length,
                       most);
    } else if (info.jumps) {
      entry.inst.addr = targets_.find(line.destination.target, kWordBytes, program_.cf.size());
    }
  }

  // Other compilers order clauses otherwise. Their places stand while every clause still fits.
  void keep_written_layout() {
    std::vector<std::pair<uint64_t, size_t>> places;
    for (size_t i = 0; i < lines_.size(); ++i) {
      if (!starts_clause(program_.cf[i].inst)) continue;
      const std::optional<uint64_t> address = parse_unsigned(lines_[i].destination.target.text);
      if (!address || lines_[i].destination.length != length_of(program_.cf[i])) return;
      places.emplace_back(*address / kWordBytes, i);
    }
    std::ranges::sort(places);
    Bytecode placed = program_;
    placed.words = placed.cf.size();
    for (const auto& [address, index] : places) {
      CfEntry& entry = placed.cf[index];
      const bool fetches = entry.inst.info().kind == CfKind::fetch;
      if (address != align_up(placed.words, fetches ? kFetchWords : 1)) return;
      const uint32_t old = std::exchange(entry.inst.addr, address);
      for (uint32_t i = 0; !fetches && i < entry.size; ++i)
        placed.groups[entry.first + i].address += address - old;
      placed.words = address + length_of(entry) * (fetches ? kFetchWords : 1);
    }
    program_ = std::move(placed);
  }

  Lexer lexer_;
  Bytecode program_;
  std::vector<CfLine> lines_;  // As Bytecode::cf.
  isaspec::JumpTargets targets_;
  AluSyntax group_syntax_;
  std::string_view group_number_;
  unsigned taken_ = 0;  // The slots of the last group.
};

}  // namespace

std::vector<uint8_t> assemble(Chip chip, std::string_view listing) {
  return Assembler(chip, isaspec::open_annotations(listing)).run();
}

std::string hidden_bits(Chip chip, CfInst inst) {
  if (starts_clause(inst)) inst.count = 0;
  if (starts_clause(inst) || inst.info().jumps) inst.addr = 0;
  CfSyntax syntax{{chip}};
  return isaspec::hidden_bits_of(syntax, inst);
}

std::string hidden_bits(Chip chip, AluInst inst, std::span<const uint32_t> literals) {
  inst.last = false;
  AluSyntax syntax{{chip}};
  std::copy(literals.begin(), literals.end(), syntax.literals.begin());
  return isaspec::hidden_bits_of(syntax, inst);
}

std::string hidden_bits(Chip chip, const FetchInst& inst) {
  FetchSyntax syntax{{chip}};
  return isaspec::hidden_bits_of(syntax, inst);
}

}  // namespace caprock::r600
