#pragma once

#include "compiler/nir/interp/wave.h"

namespace caprock::nir::interp {

// All four lanes of every quad that has one of `lanes`.
constexpr LaneMask whole_quads(LaneMask lanes) {
  lanes |= lanes >> 1;
  lanes |= lanes >> 2;
  return (lanes & 0x1111111111111111) * 15;
}

// Derivatives are undefined in a quad whose lanes are not all here, or need not be on a device.
inline LaneMask broken_quads(const Wave& wave) { return whole_quads(~wave.active | wave.lost); }

}  // namespace caprock::nir::interp
