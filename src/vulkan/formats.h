#pragma once

#include "sim/compression/block_format.h"
#include "sim/format.h"
#include "vulkan/object.h"

namespace caprock::vk {

// How the texels of a VkFormat are kept. Depth and stencil lie apart. Compressed blocks have a
// decoded copy beside them, which each transfer renews and all reads use.
struct FormatPlanes {
  const sim::FormatInfo* texels = nullptr;  // Colour or depth.
  const sim::FormatInfo* stencil = nullptr;
  const sim::BlockFormat* blocks = nullptr;
  bool is_depth = false;

  bool exists() const { return texels || stencil; }
};

FormatPlanes planes_of(VkFormat format);

}  // namespace caprock::vk
