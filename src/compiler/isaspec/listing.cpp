#include "compiler/isaspec/listing.h"

#include <algorithm>

#include "util/bits.h"

namespace caprock::isaspec {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr std::string_view kBlank = " \t\xef\xbb\xbf";  // With the bytes of a byte-order mark.
constexpr std::string_view kHexDigits = "0123456789abcdefABCDEF";

std::string_view skip(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

// `edit` gets each line and its offset.
template <class Edit>
void for_each_line(std::string_view text, Edit edit) {
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find_first_of("\r\n", start), text.size());
    edit(text.substr(start, end - start), start);
    start = end + 1;
  }
}

bool has_instruction(std::string_view code) {
  code = skip(code, kBlank);
  if (const size_t end = code.find("*/"); code.starts_with("/*") && end != kNowhere)
    code = skip(code.substr(end + 2), kBlank);
  return !code.empty();
}

bool is_annotation(std::string_view comment) {
  comment = skip(comment, kBlank);
  if (!comment.starts_with("stall ")) return comment.starts_with("bits[");
  return skip(comment.substr(5), kBlank).find_first_of("0123456789") == 0;
}

bool bit(const Bits& bits, unsigned index) { return bits[index / 64] >> index % 64 & 1; }

}  // namespace

std::string open_annotations(std::string_view text) {
  std::string opened(text);
  for_each_line(text, [&](std::string_view line, size_t start) {
    const size_t first = line.find("//");
    if (first == kNowhere || !has_instruction(line.substr(0, first))) return;
    size_t comment = first;
    while (comment != kNowhere && !is_annotation(line.substr(comment + 2)))
      comment = line.find("//", comment + 2);
    if (comment != kNowhere) std::fill_n(&opened[start + first], comment + 2 - first, ' ');
  });
  return opened;
}

std::string open_addresses(std::string text) {
  for_each_line(text, [&](std::string_view line, size_t) {
    const std::string_view comment = skip(line, kBlank);
    if (!comment.starts_with("/*")) return;
    const std::string_view digits = skip(comment.substr(2), " ");
    const std::string_view after = skip(digits, kHexDigits);
    const std::string_view rest = skip(after, " ");
    if (!rest.starts_with("*/") || digits.size() - after.size() < 4) return;
    text.replace(comment.data() - text.data(), 2, " #");
    text.replace(rest.data() - text.data(), 2, "  ");
  });
  return text;
}

void JumpTargets::read_labels(Lexer& lexer, uint32_t index) {
  for (Lexer ahead = lexer; ahead.at(TokenKind::identifier); lexer = ahead) {
    const Token name = ahead.next();
    if (!ahead.accept(":")) return;
    if (!labels_.emplace(name.text, index).second)
      Lexer::fail_at(name, "the label '{}' is defined twice", name.text);
  }
}

void JumpTargets::read_line_start(Lexer& lexer, uint32_t index) {
  read_labels(lexer, index);
  if (!lexer.accept("#")) return;
  const Token start = lexer.peek();
  const auto address = parse_unsigned(fmt::format("0x{}", lexer.expect_word("an address", "")));
  if (!address) Lexer::fail_at(start, "expected an address; comments start with //");
  add_address(*address, index);
  read_labels(lexer, index);
}

std::optional<uint32_t> JumpTargets::line_at(uint64_t address) const {
  const auto found = addresses_.find(address);
  if (found == addresses_.end() || found->second.are_apart) return std::nullopt;
  return found->second.first;
}

void JumpTargets::add_address(uint64_t address, uint32_t index) {
  Lines& lines = addresses_.try_emplace(address, Lines{index, index, false}).first->second;
  lines.are_apart |= index > lines.last + 1;
  lines.last = index;
}

Token JumpTargets::read_target(Lexer& lexer) {
  if (!lexer.at(TokenKind::identifier) && !parse_unsigned(lexer.peek().text))
    lexer.fail_expected("a jump target");
  return lexer.next();
}

uint32_t JumpTargets::find_label(const Token& target) const {
  const auto found = labels_.find(target.text);
  if (found == labels_.end()) Lexer::fail_at(target, "there is no label '{}'", target.text);
  return found->second;
}

uint32_t JumpTargets::find(const Token& target, uint32_t unit, uint32_t count) const {
  const std::optional<uint64_t> address = parse_unsigned(target.text);
  if (!address) return find_label(target);
  if (*address % unit || (addresses_.empty() && *address / unit > count))
    Lexer::fail_at(target, "no instruction has the address {}", target.text);
  if (addresses_.empty()) return *address / unit;
  const auto found = addresses_.lower_bound(*address);
  if (found == addresses_.end()) return count;
  if (found->second.are_apart)
    Lexer::fail_at(target, "several lines have the address {:#x}; jump to a label", found->first);
  return found->second.first;
}

HiddenBits HiddenBits::read(Lexer& lexer, unsigned instruction_bits) {
  HiddenBits hidden;
  while (lexer.accept("bits")) {
    lexer.expect("[");
    const unsigned high = lexer.expect_unsigned("a bit number", instruction_bits - 1);
    const unsigned low = lexer.accept(":") ? lexer.expect_unsigned("a bit number", high) : high;
    lexer.expect("]");
    lexer.expect("=");
    uint64_t value = lexer.expect_unsigned("a value", low_bits(high - low + 1));
    for (unsigned i = low; i <= high; ++i, value >>= 1) {
      hidden.mask[i / 64] |= uint64_t{1} << i % 64;
      hidden.value[i / 64] |= (value & 1) << i % 64;
    }
  }
  return hidden;
}

std::string HiddenBits::describe(const Bits& from_text, const Bits& actual) {
  const Bits differing = {from_text[0] ^ actual[0], from_text[1] ^ actual[1]};
  std::string text;
  for (unsigned low = 0; low < 128; ++low) {
    if (!bit(differing, low)) continue;
    unsigned high = low;
    while (high % 64 != 63 && bit(differing, high + 1)) ++high;
    text += fmt::format("{}bits[{}{}]={:#x}", text.empty() ? "" : " ", high,
                        high == low ? "" : fmt::format(":{}", low),
                        actual[low / 64] >> low % 64 & low_bits(high - low + 1));
    low = high;
  }
  return text;
}

void HiddenBits::apply(Bits& bits) const {
  for (size_t word = 0; word < bits.size(); ++word)
    bits[word] = (bits[word] & ~mask[word]) | value[word];
}

}  // namespace caprock::isaspec
