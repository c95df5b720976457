#include "compiler/spirv/source_lines.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <unordered_map>
#include <utility>

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include "compiler/spirv/binary.h"

namespace caprock::spirv {
namespace {

struct LineDirective {
  uint64_t next_line = 0;
  std::string_view file;
};

std::string_view without_indent(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

// `#line 12`, or `#line 12 "file"`.
std::optional<LineDirective> parse_line_directive(std::string_view text) {
  text = without_indent(text);
  if (!text.starts_with("#line")) return std::nullopt;
  text = without_indent(text.substr(5));
  LineDirective directive;
  if (std::from_chars(text.begin(), text.end(), directive.next_line).ec != std::errc())
    return std::nullopt;
  const size_t open = text.find('"');
  const size_t close = text.rfind('"');
  if (open < close) directive.file = text.substr(open + 1, close - open - 1);
  return directive;
}

}  // namespace

SourceLines::SourceLines(std::span<uint32_t> words) {
  using spv::Op;
  std::unordered_map<Id, std::string_view> strings;
  std::vector<std::pair<uint32_t, std::string>> sources;
  std::vector<std::string> debug_sources;
  Id debug_set = 0;
  for (const Instruction inst : Instructions(words)) {
    const Op op = inst.op();
    if (op == Op::OpString) {
      strings[inst[1]] = inst.string(2);
    } else if (op == Op::OpSource && inst.size() > 3) {
      sources.emplace_back(file_named(strings[inst[3]]), inst.size() > 4 ? inst.string(4) : "");
    } else if (op == Op::OpSourceContinued && !sources.empty()) {
      sources.back().second += inst.string(1);
    } else if (op == Op::OpLine) {
      words[inst.data() - words.data() + 2] = line_in(file_named(strings[inst[1]]), inst[2]);
    } else if (op == Op::OpExtInstImport && inst.string(2) == "NonSemantic.Shader.DebugInfo.100") {
      debug_set = inst[1];
    } else if (op == Op::OpExtInst && inst[3] == debug_set) {
      if (inst[4] == NonSemanticShaderDebugInfo100DebugSource)
        debug_sources.emplace_back(inst.size() > 6 ? strings[inst[6]] : "");
      if (inst[4] == NonSemanticShaderDebugInfo100DebugSourceContinued && !debug_sources.empty())
        debug_sources.back() += strings[inst[5]];
    }
  }
  for (const auto& [file, text] : sources) add_text(file, text);
  // DebugLine takes its numbers from shared constants, so its files cannot be told apart.
  if (texts_.empty() && debug_sources.size() == 1) add_text(0, debug_sources[0]);
}

std::string_view SourceLines::file_of(uint32_t line, std::string_view main_file) const {
  const uint32_t file = line >> kLineBits;
  return file == 0 || file >= files_.size() ? main_file : files_[file];
}

uint32_t SourceLines::file_named(std::string_view name) {
  if (const auto found = file_numbers_.find(name); found != file_numbers_.end())
    return found->second;
  file_numbers_.emplace(name, files_.size());
  files_.emplace_back(name);
  return files_.size() - 1;
}

uint32_t SourceLines::line_in(uint32_t file, uint64_t number) const {
  const bool fits = number > 0 && number >> kLineBits == 0 && file >> (32 - kLineBits) == 0;
  return fits ? file << kLineBits | number : 0;
}

void SourceLines::add_text(uint32_t file, std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  for (uint64_t number = 1; !text.empty(); ++number) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (const std::optional<LineDirective> directive = parse_line_directive(line)) {
      number = directive->next_line - 1;
      if (!directive->file.empty()) file = file_named(directive->file);
    } else if (const uint32_t id = line_in(file, number)) {
      texts_[id] = line;
    }
  }
}

}  // namespace caprock::spirv
