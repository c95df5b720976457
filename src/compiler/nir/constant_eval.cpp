#include "compiler/nir/constant_eval.h"

#include <algorithm>
#include <cassert>

namespace caprock::nir {

Evaluated evaluate_alu(Op op, unsigned num_components, unsigned bit_size,
                       std::span<const ConstVector> sources, FloatControls controls) {
  const OpInfo& info = op_info(op);
  assert(sources.size() == info.num_inputs);
  Evaluated result;
  std::array<const uint64_t*, kMaxAluInputs> src{};
  std::array<uint64_t*, kMaxAluInputs> dst{};
  unsigned count = 0;
  for (unsigned i = 0; i < info.num_inputs; ++i)
    for (unsigned c = 0; c < std::max<unsigned>(info.input_sizes[i], 1); ++c)
      src[count++] = &sources[i][c];
  for (unsigned c = 0; c < std::max<unsigned>(info.output_size, 1); ++c) dst[c] = &result.value[c];
  const unsigned lanes = info.output_size ? 1 : num_components;
  result.undefined = lane_function(op)(dst.data(), src.data(), lanes, bit_size, controls) != 0;
  return result;
}

std::optional<uint64_t> evaluate_scalar(Op op, unsigned bit_size, std::span<const uint64_t> sources,
                                        FloatControls controls) {
  assert(op_info(op).output_size == 0 && sources.size() >= op_info(op).num_inputs);
  std::array<const uint64_t*, 4> src{};
  for (unsigned i = 0; i < op_info(op).num_inputs; ++i) src[i] = &sources[i];
  uint64_t result = 0;
  uint64_t* dst = &result;
  if (lane_function(op)(&dst, src.data(), 1, bit_size, controls)) return std::nullopt;
  return result;
}

}  // namespace caprock::nir
