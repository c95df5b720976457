#pragma once

// What the code that isaspec generates stands on. See docs/isaspec.md.

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

namespace caprock::isaspec {

// An instruction of up to 128 bits; bit 0 is the lowest bit of `[0]`.
using Bits = std::array<uint64_t, 2>;

// Null for success; otherwise the name of the field whose value has no encoding or no meaning.
using Failure = const char*;

inline constexpr uint32_t kInvalid = 0xffffffff;

// A partial map between small numbers. Where a key is listed twice, the first entry counts.
template <size_t Size>
class CodeMap {
 public:
  struct Entry {
    uint32_t from;
    uint32_t to;
  };

  constexpr CodeMap(std::initializer_list<Entry> entries) {
    for (const Entry& entry : entries) {
      if (successors_[entry.from] == 0) successors_[entry.from] = entry.to + 1;
    }
  }

  // kInvalid where there is no entry.
  constexpr uint32_t operator()(uint64_t from) const {
    return from < Size ? successors_[from] - 1 : kInvalid;
  }

 private:
  std::array<uint32_t, Size> successors_{};
};

// `width` bits of a value, from its bit `shift`, that lie at bit `low` of the instruction.
struct Piece {
  uint8_t low;
  uint8_t width;
  uint8_t shift;
};

struct FieldInfo {
  std::string_view name;
  std::span<const Piece> pieces;
  std::string_view condition;  // Empty for a field that is always there.

  uint64_t extract(const Bits& bits) const;
};

// `name=0x1f ...` for those of the fields that are not zero.
std::string describe_fields(std::span<const FieldInfo> fields, const Bits& bits);

}  // namespace caprock::isaspec
