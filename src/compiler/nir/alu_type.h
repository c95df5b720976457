#pragma once

#include <cstdint>

namespace caprock::nir {

enum class BaseType : uint8_t { int_, uint, float_, bool_ };

struct AluType {
  BaseType base;
  uint8_t bit_size;  // 0: any, and the same for all such operands of an instruction.

  bool operator==(const AluType&) const = default;
};

}  // namespace caprock::nir
