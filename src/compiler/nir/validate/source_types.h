#pragma once

#include <cstddef>
#include <cstdint>

#include "compiler/nir/instr.h"

// What the sources of intrinsics and texture operations are. The validator checks it, and the
// parser sizes literals by it.
namespace caprock::nir {

enum class SourceType : uint8_t {
  any,
  data,  // As wide as the result and the other data.
  deref,
  truth,
  word,     // A slot, offset or lane.
  address,  // 64 bits.
};

SourceType source_type(IntrinsicOp op, size_t source);

// 0 if the type leaves it open.
constexpr unsigned required_bits(SourceType type) {
  return type == SourceType::truth     ? 1
         : type == SourceType::word    ? 32
         : type == SourceType::address ? 64
                                       : 0;
}

unsigned source_components(const Tex& tex, TexSrc source);
bool is_float_source(const Tex& tex, TexSrc source);
unsigned result_components(const Tex& tex);

}  // namespace caprock::nir
