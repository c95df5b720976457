#include "sim/raster/blend.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "util/bits.h"

namespace caprock::sim {
namespace {

using Color = std::array<float, 4>;
constexpr unsigned kAlpha = 3;

bool is_float(const FormatInfo& format) {
  return format.numeric == Numeric::sfloat || format.numeric == Numeric::ufloat;
}

// Fixed-point attachments clamp all that goes into blending.
class Blender {
 public:
  Blender(const FormatInfo& format, const Slot& source, const Slot& second_source,
          const Color& constant, const uint8_t* texel)
      : format_(format),
        source_(clamped(std::bit_cast<Color>(source))),
        second_source_(clamped(std::bit_cast<Color>(second_source))),
        constant_(clamped(constant)),
        destination_(std::bit_cast<Color>(unpack_texel(format, texel))) {}

  float blend(const BlendEquation& equation, unsigned c) const {
    const float source = source_[c] * clamped(factor(equation.source, c));
    const float destination = destination_[c] * clamped(factor(equation.destination, c));
    switch (equation.op) {
      case BlendOp::add: return source + destination;
      case BlendOp::subtract: return source - destination;
      case BlendOp::reverse_subtract: return destination - source;
      case BlendOp::min: return std::fmin(source_[c], destination_[c]);
      case BlendOp::max: return std::fmax(source_[c], destination_[c]);
    }
    return 0;
  }

 private:
  float clamped(float value) const {
    if (is_float(format_)) return value;
    if (std::isnan(value)) return 0;
    return std::clamp(value, format_.numeric == Numeric::snorm ? -1.0F : 0.0F, 1.0F);
  }

  Color clamped(Color color) const {
    for (float& value : color) value = clamped(value);
    return color;
  }

  float factor(BlendFactor which, unsigned c) const {
    using enum BlendFactor;
    switch (which) {
      case zero: return 0;
      case one: return 1;
      case src_color: return source_[c];
      case one_minus_src_color: return 1 - source_[c];
      case dst_color: return destination_[c];
      case one_minus_dst_color: return 1 - destination_[c];
      case src_alpha: return source_[kAlpha];
      case one_minus_src_alpha: return 1 - source_[kAlpha];
      case dst_alpha: return destination_[kAlpha];
      case one_minus_dst_alpha: return 1 - destination_[kAlpha];
      case constant_color: return constant_[c];
      case one_minus_constant_color: return 1 - constant_[c];
      case constant_alpha: return constant_[kAlpha];
      case one_minus_constant_alpha: return 1 - constant_[kAlpha];
      case src_alpha_saturate:
        return c == kAlpha ? 1 : std::min(source_[kAlpha], 1 - destination_[kAlpha]);
      case src1_color: return second_source_[c];
      case one_minus_src1_color: return 1 - second_source_[c];
      case src1_alpha: return second_source_[kAlpha];
      case one_minus_src1_alpha: return 1 - second_source_[kAlpha];
    }
    return 0;
  }

  const FormatInfo& format_;
  Color source_;
  Color second_source_;
  Color constant_;
  Color destination_;
};

uint32_t apply_logic_op(uint8_t table, uint32_t source, uint32_t destination) {
  const uint32_t terms[] = {source & destination, source & ~destination, ~source & destination,
                            ~source & ~destination};
  uint32_t result = 0;
  for (const unsigned term : set_bits(table)) result |= terms[term];
  return result;
}

}  // namespace

void write_color(const DrawContext& context, uint32_t attachment, const FragmentOutput& output,
                 uint8_t* texel) {
  const FormatInfo& format = *context.targets.colors[attachment]->format;
  const std::optional<uint8_t>& logic_op = context.fixed.blend.logic_op;
  const AttachmentBlend& state = context.fixed.blend.attachments[attachment];

  Texel color = output.colors[attachment];
  if (state.blends && !logic_op && !format.is_integer()) {
    const Blender blender(format, color, output.dual_source, context.dynamic.blend_constants,
                          texel);
    for (unsigned c = 0; c < 4; ++c)
      color[c] = std::bit_cast<uint32_t>(blender.blend(c == kAlpha ? state.alpha : state.color, c));
  }
  if (!logic_op && state.write_mask == 0xf) return pack_texel(format, color, texel);

  Texel stored{};
  Texel packed{};
  std::memcpy(stored.data(), texel, format.bytes);
  pack_texel(format, color, reinterpret_cast<uint8_t*>(packed.data()));
  if (logic_op && !is_float(format) && format.numeric != Numeric::srgb)
    for (unsigned word = 0; word < 4; ++word)
      packed[word] = apply_logic_op(*logic_op, packed[word], stored[word]);
  for (const unsigned c : set_bits(state.write_mask)) {
    const auto [offset, bits] = format.channels[c];
    const uint32_t mask = low_bits(bits) << offset % 32;
    stored[offset / 32] = (stored[offset / 32] & ~mask) | (packed[offset / 32] & mask);
  }
  std::memcpy(texel, stored.data(), format.bytes);
}

}  // namespace caprock::sim
