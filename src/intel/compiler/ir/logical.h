#pragma once

// The sources of logical instructions, which say what a message does but not how it is laid out.

#include <cstdint>

#include "intel/isa/messages.h"

namespace caprock::brw {

namespace mem {
enum Src : uint8_t {
  kOperation,  // intel::LscOp
  kMode,
  kBindingType,  // intel::LscAddressType
  kBinding,      // A binding table index; absent with flat addressing.
  kAddress,      // kCoordComponents values side by side.
  kCoordComponents,
  kAlignment,
  kDataSize,  // intel::LscDataSize
  kComponents,
  kFlags,
  kData0,  // kComponents values side by side.
  kData1,
  kCount,
};
enum class Mode : uint8_t { typed, untyped, shared, scratch, constant };
enum Flag : uint8_t { kTranspose = 1, kIncludeHelpers = 2 };
}  // namespace mem

namespace tex {
enum Src : uint8_t {
  kOperation,  // intel::SamplerOp
  kSurface,
  kSampler,
  kHeader,  // The header's dword 2, or 0.
  kFirstParameter,
  kCount = kFirstParameter + static_cast<uint8_t>(intel::SamplerParam::mcs3) + 1,
};
constexpr unsigned source_of(intel::SamplerParam parameter) {
  return kFirstParameter + static_cast<unsigned>(parameter);
}
}  // namespace tex

namespace fb_write {
enum Src : uint8_t {
  kSurface,
  kTarget,
  kFlags,
  kColor0,
  kColor1 = kColor0 + 4,
  kDepth = kColor1 + 4,
  kStencil,
  kSampleMask,
  kCount,
};
enum Flag : uint8_t { kLast = 1, kNullTarget = 2, kDualSource = 4, kPerSample = 8 };
}  // namespace fb_write

// The result is the two barycentrics. Offsets are in sixteenths of a pixel.
namespace interpolate {
enum Src : uint8_t { kAt, kNoPerspective, kXOrSample, kY, kCount };
}

namespace urb_write {
enum Src : uint8_t { kHandle, kSlot, kFirstComponent };
}

enum class ReduceOp : uint8_t { add, mul, min, max, and_, or_, xor_ };

namespace send {
enum Src : uint8_t { kDesc, kExDesc, kPayload0, kPayload1 };
}

}  // namespace caprock::brw
