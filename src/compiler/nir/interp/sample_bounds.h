#pragma once

#include <array>
#include <functional>

#include "compiler/nir/interp/uncertainty.h"
#include "sim/sampler.h"

namespace caprock::nir::interp {

// How far, either way, the floats of a SampleRequest may be from a device's.
struct RequestSlack {
  std::array<float, 3> coord{};
  std::array<float, 3> ddx{};
  std::array<float, 3> ddy{};
  float layer = 0;
  float lod = 0;
  float min_lod = 0;
  float reference = 0;
};

using Lookup = std::function<sim::Texel(const sim::SampleRequest&)>;

// Every simulator has the interpreter's sampler, so a result is only as uncertain as its request.
// This finds out how much by repeating the lookup at the ends of each operand's range.
std::array<Uncertainty, 4> bound_sample(const sim::ImageView& view, const Lookup& lookup,
                                        const sim::SampleRequest& request,
                                        const RequestSlack& slack, const sim::Texel& result);

}  // namespace caprock::nir::interp
