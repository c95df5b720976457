#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include <spirv/unified1/spirv.hpp11>

namespace caprock::spirv {

using Id = uint32_t;
using Words = std::span<const uint32_t>;

inline constexpr size_t kHeaderWords = 5;

// Registered after our SPIRV-Tools was released. Neither changes what a module computes here.
inline constexpr auto kOpExtInstWithForwardRefs = static_cast<spv::Op>(4433);
inline constexpr auto kMaximallyReconverges = static_cast<spv::ExecutionMode>(6023);

// A view of one instruction. Reading past its end is bad input, so a module that slipped through
// validation still cannot make the reader leave it.
class Instruction {
 public:
  Instruction() = default;
  explicit Instruction(const uint32_t* first_word) : words_(first_word) {}

  explicit operator bool() const { return words_ != nullptr; }
  spv::Op op() const { return static_cast<spv::Op>(words_[0] & spv::OpCodeMask); }
  uint32_t size() const { return words_[0] >> spv::WordCountShift; }
  const uint32_t* data() const { return words_; }
  Instruction next() const { return Instruction(words_ + size()); }

  // Word 0 is the opcode.
  uint32_t operator[](uint32_t word) const {
    if (word >= size()) fail_too_short();
    return words_[word];
  }
  template <class Enum>
  Enum as(uint32_t word) const {
    return static_cast<Enum>((*this)[word]);
  }
  Words from(uint32_t word) const {
    if (word > size()) fail_too_short();
    return {words_ + word, words_ + size()};
  }
  std::string_view string(uint32_t word) const;

 private:
  [[noreturn]] void fail_too_short() const;

  const uint32_t* words_ = nullptr;
};

constexpr uint32_t string_words(std::string_view text) { return text.size() / 4 + 1; }

// A module's instructions, for a range-based `for`. Checks the header and each word count.
class Instructions {
 public:
  explicit Instructions(Words module);

  Instructions begin() const { return *this; }
  std::nullptr_t end() const { return nullptr; }
  bool operator==(std::nullptr_t) const { return at_ == module_.size(); }
  void operator++() { at_ += module_[at_] >> spv::WordCountShift; }
  Instruction operator*() const {
    const Instruction instruction(&module_[at_]);
    if (instruction.size() - 1 >= module_.size() - at_) fail_word_count();
    return instruction;
  }

 private:
  [[noreturn]] void fail_word_count() const;

  Words module_;
  size_t at_ = kHeaderWords;
};

}  // namespace caprock::spirv
