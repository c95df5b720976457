#include <algorithm>
#include <bit>
#include <cmath>

#include "compiler/nir/interp/handlers.h"
#include "compiler/nir/interp/quad.h"
#include "compiler/nir/interp/sample_bounds.h"

namespace caprock::nir::interp {
namespace {

// One execution of a texture instruction. The translator has applied its projector.
class TextureAccess {
 public:
  TextureAccess(Wave& wave, const Step& step)
      : wave_(wave), step_(step), tex_(static_cast<const Tex&>(*step.instr)) {
    for (unsigned i = 0; i < tex_.num_srcs; ++i) {
      const TexSrc which = tex_.src[i].tex_src;
      const Source source{wave.operand(step, i), tex_.src[i].def->num_components};
      sources_[static_cast<int>(which)] = source;
      for (unsigned c = 0; c < source.components; ++c) {
        const Status& known = wave.status(source.first + c);
        const LaneMask unknown = holds_floats(which) ? known.unknown : known.inexact();
        status_.unknown |= uses_quads() && which == TexSrc::coord ? whole_quads(unknown) : unknown;
        status_.origins |= known.origins;
      }
    }
    if (uses_quads()) status_.unknown |= broken_quads(wave);
    wave.suspect(status_.origins);
  }

  void run() {
    wave_.set_status(step_, status_);
    if (wave_.watch && uses_quads() && broken_quads(wave_) & wave_.active)
      wave_.watch->note_doubt(0, "derivatives are taken in divergent control flow");
    wave_.launch.profile->image_accesses += std::popcount(wave_.active);
    for (const unsigned lane : set_bits(wave_.active)) {
      const sim::ImageView& view =
          descriptor(lane, TexSrc::texture_deref, TexSrc::texture_offset, SlotTable::texture).image;
      const sim::Texel texel = view.levels.empty() ? sim::Texel{} : access(view, lane);
      for (unsigned c = 0; c < tex_.num_components; ++c)
        wave_.values(step_.dst + c)[lane] = texel[c];
    }
  }

 private:
  struct Source {
    Reg first = 0;
    unsigned components = 0;
  };

  bool filters() const {
    return tex_.op <= TexOp::txd || tex_.op == TexOp::lod || tex_.op == TexOp::tg4;
  }
  bool uses_quads() const { return tex_.has_implicit_derivatives() && wave_.launch.fragments; }
  bool holds_floats(TexSrc which) const {
    return filters() && which != TexSrc::offset && which < TexSrc::texture_deref;
  }

  const Source& source(TexSrc which) const { return sources_[static_cast<int>(which)]; }
  bool has(TexSrc which) const { return source(which).components != 0; }

  // What is absent reads as zero.
  uint64_t bits(TexSrc which, unsigned lane, unsigned c = 0) const {
    return c < source(which).components ? wave_.values(source(which).first + c)[lane] : 0;
  }
  int32_t integer(TexSrc which, unsigned lane, unsigned c = 0) const {
    return static_cast<int32_t>(bits(which, lane, c));
  }
  float real(TexSrc which, unsigned lane, unsigned c = 0) const {
    return std::bit_cast<float>(integer(which, lane, c));
  }
  float slack(TexSrc which, unsigned lane, unsigned c = 0) const {
    if (c >= source(which).components) return 0;
    if (!std::isfinite(real(which, lane, c))) return INFINITY;
    const Slack both = wave_.uncertainty(source(which).first + c, lane).slack;
    return std::max(both.below, both.above);
  }

  const sim::Descriptor& descriptor(unsigned lane, TexSrc deref, TexSrc offset,
                                    SlotTable table) const {
    const uint32_t base = table == SlotTable::texture ? tex_.texture_index : tex_.sampler_index;
    // A texture that comes with its sampler needs only one pointer.
    if (!has(deref)) deref = TexSrc::texture_deref;
    const DescriptorRef ref = has(deref)
                                  ? bits(deref, lane) >> 32
                                  : wave_.code.descriptor_in_slot(table, base + bits(offset, lane));
    return wave_.launch.resources.at(wave_.code.descriptor_id(ref));
  }

  sim::Texel access(const sim::ImageView& view, unsigned lane) {
    switch (tex_.op) {
      case TexOp::txf:
      case TexOp::txf_ms: return fetch(view, lane);
      case TexOp::txs: {
        const auto size = view.size(integer(TexSrc::lod, lane));
        if (!size[0]) lose_result(lane, "a texture has no such level");
        return {size[0], size[1], size[2]};
      }
      case TexOp::query_levels: return {static_cast<uint32_t>(view.levels.size())};
      case TexOp::texture_samples: return {view.samples};
      default: return filter(view, lane);
    }
  }

  void lose_result(unsigned lane, std::string_view why) {
    if (wave_.watch) wave_.watch->note_doubt(status_.origins, why);
    for (unsigned c = 0; c < tex_.num_components; ++c)
      wave_.set_uncertainty(step_.dst + c, lane, kUnknown);
  }

  sim::Texel fetch(const sim::ImageView& view, unsigned lane) {
    std::array<int32_t, 4> components{};
    for (unsigned c = 0; c < 4; ++c)
      components[c] =
          static_cast<int32_t>(bits(TexSrc::coord, lane, c) + bits(TexSrc::offset, lane, c));
    sim::TexelCoord coord = view.coord_from(components);
    coord.level = integer(TexSrc::lod, lane);
    coord.sample = integer(TexSrc::ms_index, lane);
    if (!view.texel_at(coord)) lose_result(lane, "a fetch is outside its texture");
    return sim::load_texel(view, coord);
  }

  sim::SampleRequest own_request(const sim::ImageView& view, unsigned lane) const {
    sim::SampleRequest request{.has_gradients = has(TexSrc::ddx),
                               .lod = real(has(TexSrc::bias) ? TexSrc::bias : TexSrc::lod, lane),
                               .compare = has(TexSrc::comparator),
                               .reference = real(TexSrc::comparator, lane)};
    if (has(TexSrc::min_lod)) request.min_lod = real(TexSrc::min_lod, lane);
    std::array<float, 4> components{};
    for (unsigned c = 0; c < 4; ++c) components[c] = real(TexSrc::coord, lane, c);
    request.set_coord(view, components);
    for (unsigned axis = 0; axis < 3; ++axis) {
      request.offset[axis] = integer(TexSrc::offset, lane, axis);
      request.ddx[axis] = real(TexSrc::ddx, lane, axis);
      request.ddy[axis] = real(TexSrc::ddy, lane, axis);
    }
    return request;
  }

  sim::SampleRequest request_of(const sim::ImageView& view, unsigned lane) {
    if (!uses_quads()) return own_request(view, lane);
    if (quad_view_ != &view || quad_number_ != lane / 4) {
      quad_view_ = &view;
      quad_number_ = lane / 4;
      for (unsigned pixel = 0; pixel < 4; ++pixel)
        quad_[pixel] = own_request(view, (lane & ~3U) + pixel);
      sim::set_quad_gradients(view, quad_);
    }
    return quad_[lane % 4];
  }

  float coord_slack(unsigned lane, unsigned axis) const {
    if (axis >= coordinate_components(tex_.dim)) return 0;
    if (tex_.dim != ImageDim::cube) return slack(TexSrc::coord, lane, axis);
    float longest = 0;
    float widest = 0;
    for (unsigned c = 0; c < 3; ++c) {
      longest = std::max(longest, std::abs(real(TexSrc::coord, lane, c)));
      widest = std::max(widest, slack(TexSrc::coord, lane, c));
    }
    if (longest == 0) return INFINITY;
    // A compiler may scale the direction, and implicit gradients project it onto the cube.
    if (!wave_.watch->exact) widest += longest * 0x1p-21F;
    return uses_quads() ? 2 * widest / longest : widest;
  }

  RequestSlack slack_of(unsigned lane) const {
    RequestSlack result{.layer = slack(TexSrc::coord, lane, coordinate_components(tex_.dim)),
                        .lod = slack(TexSrc::bias, lane) + slack(TexSrc::lod, lane),
                        .min_lod = slack(TexSrc::min_lod, lane),
                        .reference = slack(TexSrc::comparator, lane)};
    // A compiler may work out the level of detail in the shader.
    if (!wave_.watch->exact && (has(TexSrc::ddx) || has(TexSrc::min_lod))) result.lod += 0x1p-12F;
    const unsigned corner = lane & ~3U;
    for (unsigned axis = 0; axis < 3; ++axis) {
      result.coord[axis] = coord_slack(lane, axis);
      result.ddx[axis] = uses_quads() ? coord_slack(corner, axis) + coord_slack(corner + 1, axis)
                                      : slack(TexSrc::ddx, lane, axis);
      result.ddy[axis] = uses_quads() ? coord_slack(corner, axis) + coord_slack(corner + 2, axis)
                                      : slack(TexSrc::ddy, lane, axis);
    }
    return result;
  }

  sim::Texel filter(const sim::ImageView& view, unsigned lane) {
    const sim::Sampler& sampler =
        descriptor(lane, TexSrc::sampler_deref, TexSrc::sampler_offset, SlotTable::sampler).sampler;
    const auto lookup = [&](const sim::SampleRequest& request) -> sim::Texel {
      if (tex_.op == TexOp::tg4) return sim::gather(view, sampler, request, tex_.component);
      if (tex_.op != TexOp::lod) return sim::sample(view, sampler, request);
      const auto [level, lod] = sim::query_lod(view, sampler, request);
      return {std::bit_cast<uint32_t>(level), std::bit_cast<uint32_t>(lod)};
    };
    const sim::SampleRequest request = request_of(view, lane);
    const sim::Texel result = lookup(request);
    if (!wave_.watch || status_.unknown >> lane & 1) return result;
    auto bounds = bound_sample(view, std::ref(lookup), request, slack_of(lane), result);
    // A device may keep a level in fixed point.
    for (Uncertainty& level : bounds) {
      if (tex_.op != TexOp::lod || level.kind == Uncertainty::unknown) continue;
      constexpr float kStep = 1.0F / (1 << sim::kSubTexelBits);
      level = {Uncertainty::rounded, {level.slack.below + kStep, level.slack.above + kStep}};
    }
    for (unsigned c = 0; c < tex_.num_components; ++c)
      wave_.set_uncertainty(step_.dst + c, lane, bounds[c]);
    if (bounds[0].kind == Uncertainty::unknown)
      lose_result(lane, "a texture coordinate is too imprecise");
    return result;
  }

  Wave& wave_;
  const Step& step_;
  const Tex& tex_;
  std::array<Source, static_cast<int>(TexSrc::sampler_offset) + 1> sources_{};
  Status status_;
  std::array<sim::SampleRequest, 4> quad_;
  const sim::ImageView* quad_view_ = nullptr;
  unsigned quad_number_ = 0;
};

}  // namespace

void run_tex(Wave& wave, const Step& step) { TextureAccess(wave, step).run(); }

}  // namespace caprock::nir::interp
