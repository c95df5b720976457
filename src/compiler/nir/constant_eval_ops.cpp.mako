// Generated from opcodes.py.
#include <cmath>

#include "compiler/nir/constant_eval.h"
#include "compiler/nir/float_ops.h"
#include "compiler/nir/int_ops.h"

namespace caprock::nir {
namespace {

% for op in opcodes:
uint64_t evaluate_${op.name}(uint64_t* const* dst, const uint64_t* const* src, unsigned lanes,
    [[maybe_unused]] unsigned bit_size, [[maybe_unused]] FloatControls controls) {
  uint64_t undefined = 0;
  for (unsigned lane = 0; lane < lanes; ++lane) {
% for line in lane_statements(op):
    ${line}
% endfor
  }
  return undefined;
}

% endfor
}  // namespace

LaneFunction lane_function(Op op) {
  static constexpr LaneFunction kFunctions[] = {
% for op in opcodes:
      evaluate_${op.name},
% endfor
  };
  return kFunctions[static_cast<unsigned>(op)];
}

}  // namespace caprock::nir
