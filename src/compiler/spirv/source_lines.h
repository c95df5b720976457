#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace caprock::spirv {

// The source that a module was compiled from, as far as its debug information tells. The compiler
// keeps one number for a line, so here that number also says which file the line is in. Lines of
// the main file keep their own.
class SourceLines {
 public:
  SourceLines() = default;
  // Renumbers the lines of a valid module that belong to included files.
  explicit SourceLines(std::span<uint32_t> words);
  // For an input that is its own source.
  explicit SourceLines(std::string_view text) { add_text(0, text); }

  static uint32_t number_in_file(uint32_t line) { return line & ((1U << kLineBits) - 1); }
  // `main_file` is what to call that one.
  std::string_view file_of(uint32_t line, std::string_view main_file) const;

  // By line. A module may have line numbers and no text.
  const std::map<uint32_t, std::string>& texts() const { return texts_; }

 private:
  static constexpr unsigned kLineBits = 20;

  uint32_t file_named(std::string_view name);
  uint32_t line_in(uint32_t file, uint64_t number) const;
  void add_text(uint32_t file, std::string_view text);

  std::vector<std::string> files_;
  std::map<std::string, uint32_t, std::less<>> file_numbers_;
  std::map<uint32_t, std::string> texts_;
};

}  // namespace caprock::spirv
