#include "compiler/nir/float_ops.h"
#include "compiler/nir/interp/handlers.h"
#include "compiler/nir/interp/quad.h"
#include "compiler/nir/interp/range.h"

namespace caprock::nir::interp {
namespace {

// `either` is coarse here, and may be fine on a device.
enum class Fineness : uint8_t { either, coarse, fine };

// `step_lanes` is 1 for x and 2 for y.
Uncertainty bound(Wave& wave, Reg source, unsigned bit_size, unsigned start, unsigned other_start,
                  unsigned step_lanes, uint64_t result) {
  const Arithmetic math(bit_size);
  bool all_exact = true;
  const auto at = [&](unsigned lane) {
    all_exact &= wave.uncertainty(source, lane).kind == Uncertainty::exact;
    return math.range_of(wave.values(source)[lane], wave.uncertainty(source, lane));
  };
  const auto difference = [&](unsigned lane) { return math.sub(at(lane + step_lanes), at(lane)); };
  const Range range = hull(difference(start), difference(other_start));
  if (wave.watch->exact && all_exact && range.is_finite()) return {};
  return math.uncertainty_of(result, range);
}

template <unsigned kStepLanes, Fineness kFineness>
void derivative(Wave& wave, const Step& step) {
  const unsigned bit_size = step.instr->bit_size;
  const FloatFormat format = wave.code.shader->info.float_controls.format(bit_size);
  for (unsigned c = 0; c < step.instr->num_components; ++c) {
    const Reg source = wave.operand(step, 0) + c;
    const Reg dst = step.dst + c;
    wave.status(dst) = {.unknown = broken_quads(wave), .origins = wave.status(source).origins};
    for (const unsigned lane : set_bits(wave.active)) {
      const unsigned fine_start = lane & ~kStepLanes;
      const unsigned start = kFineness == Fineness::fine ? fine_start : lane & ~3U;
      const uint64_t* values = wave.values(source);
      const uint64_t result = float_ops::add(format, values[start + kStepLanes],
                                             values[start] ^ uint64_t{1} << (bit_size - 1));
      wave.values(dst)[lane] = result;
      if (wave.watch && !(wave.status(dst).unknown >> lane & 1))
        wave.set_uncertainty(
            dst, lane,
            bound(wave, source, bit_size, start, kFineness == Fineness::either ? fine_start : start,
                  kStepLanes, result));
    }
  }
}

}  // namespace

Handler derivative_handler(IntrinsicOp op) {
  switch (op) {
    case IntrinsicOp::ddx: return derivative<1, Fineness::either>;
    case IntrinsicOp::ddx_coarse: return derivative<1, Fineness::coarse>;
    case IntrinsicOp::ddx_fine: return derivative<1, Fineness::fine>;
    case IntrinsicOp::ddy: return derivative<2, Fineness::either>;
    case IntrinsicOp::ddy_coarse: return derivative<2, Fineness::coarse>;
    case IntrinsicOp::ddy_fine: return derivative<2, Fineness::fine>;
    default: return nullptr;
  }
}

}  // namespace caprock::nir::interp
