#pragma once

// What the assemblers share: jump targets, and the bits that a vendor's syntax has no words for.

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "compiler/isaspec/runtime.h"
#include "util/diagnostic.h"
#include "util/lexer.h"

namespace caprock::isaspec {

inline constexpr TextFormat kListingFormat = {"listing", 1};

// Vendors' tools must still read a listing, so what only our assembler needs stands in comments:
// `// stall 1` and `// bits[7]=0x1` after an instruction. This makes them visible to the lexer, and
// keeps every line and column.
std::string open_annotations(std::string_view text);

// The same for `/*0010*/` at the start of a line, which becomes `#0010`.
std::string open_addresses(std::string text);

// The row of an enum's table that prints so, or null.
template <class Info>
const Info* find_named(std::span<const Info> values, std::string_view name) {
  for (const Info& info : values)
    if (info.name == name) return &info;
  return nullptr;
}

// Gives a jump the instruction that it named before lines were added or deleted.
class JumpTargets {
 public:
  // Reads each `name:` that is next, as a label of instruction `index`.
  void read_labels(Lexer& lexer, uint32_t index);
  // The address that the line had when it was printed.
  void add_address(uint64_t address, uint32_t index);
  // Both, in text that open_addresses has seen.
  void read_line_start(Lexer& lexer, uint32_t index);
  std::optional<uint32_t> line_at(uint64_t address) const;

  // A label or an address, to be looked up when all lines are read.
  static Token read_target(Lexer& lexer);
  uint32_t find_label(const Token& target) const;
  // An address whose line is gone stands for the next. If no line has one, addresses count `unit`
  // bytes for each of the `count` instructions.
  uint32_t find(const Token& target, uint32_t unit, uint32_t count) const;

 private:
  struct Lines {
    uint32_t first;
    uint32_t last;
    bool are_apart;
  };

  std::map<std::string_view, uint32_t> labels_;
  std::map<uint64_t, Lines> addresses_;
};

// `bits[71:64]=0xff bits[91]=0x1`: where an instruction differs from what its text alone gives.
struct HiddenBits {
  static HiddenBits read(Lexer& lexer, unsigned instruction_bits);
  static std::string describe(const Bits& from_text, const Bits& actual);
  void apply(Bits& bits) const;

  Bits mask{};
  Bits value{};
};

// A Syntax has `Inst read(Lexer&)` and `print`, `encode` and `decode` for one kind of instruction.

// What the bits of `written` decode to. Fails if the encoding would lose any part of the text.
template <class Syntax, class Inst>
Inst as_encoded(const Syntax& syntax, const Token& start, const Inst& written,
                const HiddenBits& hidden) {
  Bits bits{};
  Inst decoded{};
  if (const Failure field = syntax.encode(written, bits))
    Lexer::fail_at(start, "the target cannot encode this instruction ({})", field);
  hidden.apply(bits);
  if (const Failure field = syntax.decode(bits, decoded))
    Lexer::fail_at(start, "the target has no such instruction ({})", field);
  if (const std::string text = syntax.print(decoded); text != syntax.print(written))
    Lexer::fail_at(start, "the target cannot encode all of this; it would be '{}'", text);
  return decoded;
}

// What a listing must add to the text of a decoded instruction.
template <class Syntax, class Inst>
std::string hidden_bits_of(Syntax& syntax, const Inst& actual) {
  const std::string text = syntax.print(actual);
  Bits from_text{};
  Bits bits{};
  try {
    Lexer lexer(text, kListingFormat);
    if (syntax.encode(syntax.read(lexer), from_text) || syntax.encode(actual, bits)) return "";
  } catch (const Error&) {
    return "";  // Reserved values can still be listed; the assembler names them.
  }
  return HiddenBits::describe(from_text, bits);
}

}  // namespace caprock::isaspec
