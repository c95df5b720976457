#include "compiler/isaspec/runtime.h"

#include <fmt/core.h>

#include "util/bits.h"

namespace caprock::isaspec {

uint64_t FieldInfo::extract(const Bits& bits) const {
  uint64_t value = 0;
  for (const Piece& piece : pieces) {
    value |= (bits[piece.low / 64] >> piece.low % 64 & low_bits(piece.width)) << piece.shift;
  }
  return value;
}

std::string describe_fields(std::span<const FieldInfo> fields, const Bits& bits) {
  std::string text;
  for (const FieldInfo& field : fields) {
    if (const uint64_t value = field.extract(bits)) {
      text += fmt::format("{}{}={:#x}", text.empty() ? "" : " ", field.name, value);
    }
  }
  return text;
}

}  // namespace caprock::isaspec
