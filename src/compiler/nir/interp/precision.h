#pragma once

#include <span>

#include "compiler/nir/interp/wave.h"

namespace caprock::nir::interp {

// Whether an opcode reads or makes floats.
bool involves_floats(const OpInfo& info);

// Sets the uncertainty of `lanes` of such an opcode's result, which starts at register `dst`.
// `sources` are listed as a LaneFunction takes them.
void bound_float_result(Wave& wave, const Step& step, Reg dst, std::span<const Reg> sources,
                        LaneMask lanes);

}  // namespace caprock::nir::interp
