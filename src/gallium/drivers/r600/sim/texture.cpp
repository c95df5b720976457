// Texture instructions: from the hardware's operand layout to the shared sampler.

#include <algorithm>
#include <bit>
#include <cmath>

#include "gallium/drivers/r600/sim/wave.h"
#include "sim/sampler.h"

namespace caprock::r600 {
namespace {

constexpr LaneMask kQuad = 0xf;
// Each sample is stored in the plane of its own number.
constexpr uint32_t kIdentitySampleMap = 0x76543210;

float real(const Lanes& value, unsigned lane) { return std::bit_cast<float>(value.bits[lane]); }

void take_gradients(const FetchInst& inst, const Vector& source, Vector& result) {
  const unsigned step = inst.op == FetchOp::get_gradients_h ? 1 : 2;
  const unsigned kept = inst.inst_mod & 1 ? 3 - step : 0;  // Fine: the lane's own row or column.
  for (unsigned c = 0; c < kChannels; ++c) {
    result[c].poison = source[c].poison;
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      const unsigned first = (lane & ~3U) | (lane & kept);
      result[c].bits[lane] =
          std::bit_cast<uint32_t>(real(source[c], first + step) - real(source[c], first));
    }
  }
}

class TextureRun {
 public:
  TextureRun(Wave& wave, const FetchInst& inst, const Vector& source, Vector& result)
      : wave_(wave), inst_(inst), info_(inst.info()), source_(source), result_(result) {
    const TableEntry& entry =
        wave.machine.tables.resources.at(wave.indexed(inst.resource, inst.resource_index));
    if (!entry.is_image())
      sim::fault(sim::FaultKind::unmapped, "resource {} is not an image", entry.slot->slot);
    view_ = &entry.descriptor->image;
  }

  void run(LaneMask lanes) {
    wave_.profile->image_accesses += std::popcount(lanes);
    if (info_.level == FetchLevel::none) {
      for (unsigned lane : set_bits(lanes)) store(lane, read_unfiltered(lane));
    } else {
      for (unsigned first = 0; first < kLanes; first += 4)
        if (lanes >> first & kQuad) filter_quad(first, lanes >> first & kQuad);
    }
    const LaneMask poison = operand_poison();
    for (Lanes& component : result_) component.poison |= poison;
  }

 private:
  bool is_cube() const { return view_->dim == sim::ImageDim::cube; }

  void store(unsigned lane, const sim::Texel& texel) {
    for (unsigned c = 0; c < kChannels; ++c) result_[c].set(lane, texel[c]);
  }

  // An explicit level or bias takes w, and moves the reference from there to z.
  bool level_in_w() const {
    return info_.level == FetchLevel::explicit_ || info_.level == FetchLevel::bias ||
           inst_.op == FetchOp::ld;
  }

  LaneMask operand_poison() const {
    if (inst_.op == FetchOp::get_number_of_samples) return 0;
    if (inst_.op == FetchOp::get_texture_resinfo) return source_[0].poison;
    LaneMask poison = 0;
    for (unsigned axis = 0; axis < view_->axes(); ++axis) {
      poison |= source_[axis].poison;
      if (info_.level == FetchLevel::gradients)
        poison |= wave_.gradients[0][axis].poison | wave_.gradients[1][axis].poison;
    }
    const bool layered = view_->arrayed && inst_.op != FetchOp::get_lod;
    if (layered || is_cube() || (info_.compares && level_in_w())) poison |= source_[2].poison;
    if (info_.compares || level_in_w()) poison |= source_[3].poison;
    return poison;
  }

  sim::Texel read_unfiltered(unsigned lane) const {
    if (inst_.op == FetchOp::get_number_of_samples) return {0, 0, 0, view_->samples};
    if (inst_.op == FetchOp::get_texture_resinfo) {
      auto [x, y, z] = view_->size(static_cast<int32_t>(source_[0].bits[lane]));
      return {x, y, is_cube() ? 0 : z, static_cast<uint32_t>(view_->levels.size())};
    }
    if (inst_.op != FetchOp::ld) fail_unsimulated(info_.name);
    if (inst_.inst_mod == 1) return {kIdentitySampleMap, 0, 0, 0};
    sim::TexelCoord coord = texel_coord(*view_, source_, lane);
    for (unsigned axis = 0; axis < view_->axes(); ++axis)
      coord.position[axis] = static_cast<int32_t>(static_cast<uint32_t>(coord.position[axis]) +
                                                  inst_.texel_offset[axis] / 2);
    (view_->samples > 1 ? coord.sample : coord.level) = static_cast<int32_t>(source_[3].bits[lane]);
    return sim::load_texel(*view_, coord);
  }

  void filter_quad(unsigned first, LaneMask lanes) {
    const sim::Sampler& sampler =
        wave_.machine.tables.samplers.at(wave_.indexed(inst_.sampler, inst_.sampler_index))
            .bound()
            .sampler;
    std::array<sim::SampleRequest, 4> quad;
    for (unsigned pixel = 0; pixel < 4; ++pixel) quad[pixel] = make_request(first + pixel);
    const bool implicit = info_.level == FetchLevel::implicit || info_.level == FetchLevel::bias;
    if (implicit && wave_.machine.work.fragments) sim::set_quad_gradients(*view_, quad);
    for (unsigned pixel : set_bits(lanes)) store(first + pixel, filter(sampler, quad[pixel]));
  }

  sim::Texel filter(const sim::Sampler& sampler, const sim::SampleRequest& request) const {
    if (inst_.op == FetchOp::get_lod) {
      const auto [level, unclamped] = sim::query_lod(*view_, sampler, request);
      return {std::bit_cast<uint32_t>(unclamped), std::bit_cast<uint32_t>(level), 0, 0};
    }
    if (info_.level == FetchLevel::gather) {
      const sim::Texel t = sim::gather(*view_, sampler, request, inst_.inst_mod);
      return wave_.machine.launch.chip == Chip::cayman ? t : sim::Texel{t[2], t[0], t[1], t[3]};
    }
    sim::Texel texel = sim::sample(*view_, sampler, request);
    if (info_.compares) texel.fill(texel[0]);
    return texel;
  }

  sim::SampleRequest make_request(unsigned lane) const {
    sim::SampleRequest request;
    if (is_cube())
      set_cube_coord(request, lane);
    else
      set_coord(request, lane);
    if (level_in_w()) request.lod = real(source_[3], lane);
    if (inst_.lod_bias) request.lod += static_cast<float>(inst_.lod_bias) / 16;
    request.has_gradients = info_.level == FetchLevel::gradients;
    request.compare = info_.compares;
    request.reference = real(source_[level_in_w() ? 2 : 3], lane);
    return request;
  }

  void set_coord(sim::SampleRequest& request, unsigned lane) const {
    const bool variable_offsets =
        inst_.op == FetchOp::gather4_o || inst_.op == FetchOp::gather4_c_o;
    for (unsigned axis = 0; axis < view_->axes(); ++axis) {
      request.coord[axis] = real(source_[axis], lane);
      if (!inst_.normalized[axis])
        request.coord[axis] /= static_cast<float>(view_->levels[0].extent[axis]);
      request.offset[axis] = variable_offsets
                                 ? static_cast<int32_t>(wave_.texel_offsets[axis].bits[lane])
                                 : inst_.texel_offset[axis] / 2;
      request.ddx[axis] = real(wave_.gradients[0][axis], lane);
      request.ddy[axis] = real(wave_.gradients[1][axis], lane);
    }
    if (view_->arrayed) request.layer = std::floor(real(source_[2], lane));
  }

  // The shader has chosen the face: x and y lie in [1, 2], and z is eight times the cube plus the
  // face. Gradients lie in that face.
  void set_cube_coord(sim::SampleRequest& request, unsigned lane) const {
    const float z = real(source_[2], lane);
    const unsigned place = z >= 0 ? static_cast<unsigned>(std::min(z, 0x1p24F)) : 0;
    const unsigned face = place % 8;
    request.coord =
        sim::cube_direction({face, real(source_[0], lane) - 1, real(source_[1], lane) - 1});
    request.layer = static_cast<float>(place >> 3);
    if (info_.level != FetchLevel::gradients) return;
    const auto centre = sim::cube_direction({face, 0.5F, 0.5F});
    const auto along_s = sim::cube_direction({face, 0.75F, 0.5F});
    const auto along_t = sim::cube_direction({face, 0.5F, 0.75F});
    for (unsigned axis = 0; axis < 3; ++axis) {
      const auto in_space = [&](const Vector& gradient) {
        return 4 * ((along_s[axis] - centre[axis]) * real(gradient[0], lane) +
                    (along_t[axis] - centre[axis]) * real(gradient[1], lane));
      };
      request.ddx[axis] = in_space(wave_.gradients[0]);
      request.ddy[axis] = in_space(wave_.gradients[1]);
    }
  }

  Wave& wave_;
  const FetchInst& inst_;
  const FetchInfo& info_;
  const Vector& source_;
  Vector& result_;
  const sim::ImageView* view_ = nullptr;
};

}  // namespace

void run_texture_instruction(Wave& wave, const FetchInst& inst, const Vector& source,
                             LaneMask lanes, Vector& result) {
  switch (inst.op) {
    case FetchOp::get_gradients_h:
    case FetchOp::get_gradients_v: take_gradients(inst, source, result); break;
    case FetchOp::set_gradients_h: wave.gradients[0] = source; break;
    case FetchOp::set_gradients_v: wave.gradients[1] = source; break;
    case FetchOp::set_texture_offsets: wave.texel_offsets = source; break;
    default: TextureRun(wave, inst, source, result).run(lanes);
  }
}

}  // namespace caprock::r600
