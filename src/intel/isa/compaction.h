#pragma once

#include <cstdint>

#include "compiler/isaspec/runtime.h"
#include "intel/dev/device_info.h"
#include "intel/isa/inst.h"

namespace caprock::intel {

inline constexpr uint64_t kCompactBit = uint64_t{1} << 29;

// `bits` is the full encoding of `inst`.
isaspec::Failure compact(Encoding encoding, const Inst& inst, Form form, isaspec::Bits bits,
                         uint64_t& word);
isaspec::Failure expand(Encoding encoding, Form form, uint64_t word, isaspec::Bits& bits);

}  // namespace caprock::intel
