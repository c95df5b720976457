#pragma once

#include <cstdint>

#include "sim/raster/state.h"

namespace caprock::sim {

// Blending, the logic operation and the write mask, for one sample of a colour attachment.
void write_color(const DrawContext& context, uint32_t attachment, const FragmentOutput& output,
                 uint8_t* texel);

}  // namespace caprock::sim
