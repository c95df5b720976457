#include <array>
#include <bit>
#include <cstring>
#include <span>

#include "intel/sim/addresses.h"
#include "intel/sim/send.h"
#include "sim/fault.h"
#include "sim/sampler.h"
#include "util/bits.h"
#include "util/half.h"

namespace caprock::intel {
namespace {

using enum SamplerParam;
using sim::FaultKind;
using sim::Texel;

constexpr unsigned kParamCount = static_cast<unsigned>(mcs3) + 1;
constexpr unsigned kAbsent = ~0U;

constexpr SamplerParam next(SamplerParam param, unsigned steps) {
  return static_cast<SamplerParam>(static_cast<unsigned>(param) + steps);
}

bool is_gather(SamplerOp op) { return op >= SamplerOp::gather4 && op <= SamplerOp::gather4_po_c; }
bool is_fetch(SamplerOp op) { return op >= SamplerOp::ld && op <= SamplerOp::ld2dms_w; }
bool is_query(SamplerOp op) { return op >= SamplerOp::resinfo; }

bool has_implicit_gradients(SamplerOp op) {
  using enum SamplerOp;
  return op == sample || op == sample_b || op == sample_c || op == sample_b_c ||
         op == sample_mlod || op == sample_c_mlod || op == SamplerOp::lod;
}

class SamplerUnit {
 public:
  SamplerUnit(Send& send, const SamplerMessage& message)
      : send_(send), message_(message), lane_bytes_(message.half_parameters ? 2 : 4) {
    const DeviceInfo& device = send.thread.device;
    if (message.header) {
      send.take(device.grf_bytes);
      header_ = decode_sampler_header(send.require(8, 4, "the header"));
    }
    offsets_.fill(kAbsent);
    const std::span<const SamplerParam> parameters = sampler_parameters(device, message.op);
    for (const SamplerParam param : parameters) {
      compares_ |= param == ref;
      const unsigned stride = send.stride(message.simd, lane_bytes_);
      if (send.remaining() > 0) offsets_[static_cast<unsigned>(param)] = send.take(stride);
    }
    descriptor_ = send.thread.environment.surfaces.descriptor(message.surface);
  }

  void run() {
    for (unsigned first = 0; first < message_.simd; first += 4) {
      const uint32_t lanes = send_.lanes & 0xfU << first;
      if (lanes == 0) continue;
      const bool samples = descriptor_ && !is_fetch(message_.op) && !is_query(message_.op);
      if (samples) prepare_quad(first);
      for (const unsigned lane : set_bits(lanes)) {
        respond(lane, samples ? filter(quad_[lane % 4]) : look_up(lane));
        if (!is_query(message_.op)) ++send_.thread.profile->image_accesses;
      }
    }
  }

 private:
  bool has(SamplerParam param) const { return offsets_[static_cast<unsigned>(param)] != kAbsent; }

  uint32_t bits(SamplerParam param, unsigned lane) const {
    if (!has(param)) return 0;
    return send_.read(offsets_[static_cast<unsigned>(param)] + lane * lane_bytes_, lane_bytes_);
  }
  int32_t integer(SamplerParam param, unsigned lane) const {
    return sign_extend(bits(param, lane), lane_bytes_ * 8);
  }
  float real(SamplerParam param, unsigned lane) const {
    const uint32_t value = bits(param, lane);
    return message_.half_parameters ? half_to_float(value) : std::bit_cast<float>(value);
  }

  const sim::ImageView& view() const {
    if (!descriptor_->image.format) {
      sim::fault(FaultKind::unmapped, "{} is not an image", sim::describe(descriptor_->id));
    }
    return descriptor_->image;
  }

  const sim::Sampler& sampler() const {
    const uint32_t pointer =
        message_.header ? send_.require(12, 4, "the sampler state pointer") : kSamplerStateAddress;
    if (pointer & 1) fail_unsupported("bindless samplers");
    const uint32_t skipped = ((pointer & ~31U) - kSamplerStateAddress) / 16;
    return send_.thread.environment.surfaces.sampler(skipped + message_.sampler);
  }

  // Parameters that the image has no use for may be left unwritten.
  bool is_poisoned(unsigned lane) const {
    if (!descriptor_) return false;
    const sim::ImageView& image = descriptor_->image;
    const unsigned axes = image.dim == sim::ImageDim::cube ? 3 : image.axes();
    const unsigned coordinates = is_buffer(*descriptor_) ? 1 : axes + image.arrayed;
    for (unsigned i = 0; i < static_cast<unsigned>(mcs0); ++i) {
      const auto param = static_cast<SamplerParam>(i);
      const bool is_gradient = param >= dudx && param <= drdy;
      if (!has(param) || (param <= ai && i >= coordinates) ||
          (is_gradient && param >= next(dudx, 2 * axes))) {
        continue;
      }
      if (send_.poison(offsets_[i] + lane * lane_bytes_, lane_bytes_)) return true;
    }
    return false;
  }

  sim::SampleRequest request_of(unsigned lane) const {
    sim::SampleRequest request;
    request.set_coord(view(), {real(u, lane), real(v, lane), real(r, lane), real(ai, lane)});
    request.offset = {header_.offset_u + static_cast<int32_t>(sign_extend(bits(offu, lane), 6)),
                      header_.offset_v + static_cast<int32_t>(sign_extend(bits(offv, lane), 6)),
                      header_.offset_r};
    const SamplerParam level = has(bias) ? bias : lod;
    request.lod = real(level, lane);
    if (send_.thread.device.has_packed_lod_and_layer && has(level) && !message_.half_parameters &&
        view().dim == sim::ImageDim::cube && view().arrayed) {
      request.layer = bits(level, lane) & 0x1ff;
      request.lod = std::bit_cast<float>(bits(level, lane) & ~0x1ffU);
    }
    if (has(mlod)) request.min_lod = real(mlod, lane);
    request.compare = compares_;
    request.reference = real(ref, lane);
    request.has_gradients =
        message_.op == SamplerOp::sample_d || message_.op == SamplerOp::sample_d_c;
    for (unsigned axis = 0; request.has_gradients && axis < 3; ++axis) {
      request.ddx[axis] = real(next(dudx, 2 * axis), lane);
      request.ddy[axis] = real(next(dudy, 2 * axis), lane);
    }
    return request;
  }

  // Gradients come from all four lanes, enabled or not.
  void prepare_quad(unsigned first) {
    for (unsigned i = 0; i < 4; ++i) quad_[i] = request_of(first + i);
    if (has_implicit_gradients(message_.op)) sim::set_quad_gradients(view(), quad_);
    if (!sampler_) sampler_ = &sampler();
  }

  Texel filter(const sim::SampleRequest& request) const {
    if (is_gather(message_.op))
      return sim::gather(view(), *sampler_, request, header_.gather_channel);
    if (message_.op != SamplerOp::lod) return sim::sample(view(), *sampler_, request);
    const std::array<float, 2> levels = sim::query_lod(view(), *sampler_, request);
    return {std::bit_cast<uint32_t>(levels[0]), std::bit_cast<uint32_t>(levels[1])};
  }

  // A buffer is a surface of bytes, which `ld` reads as four dwords.
  Texel look_up_buffer(unsigned lane) const {
    const sim::BufferView& buffer = descriptor_->buffer;
    Texel texel{};
    if (message_.op == SamplerOp::resinfo) texel[0] = buffer.bytes.size();
    for (unsigned i = 0; is_fetch(message_.op) && i < 4; ++i) {
      const uint8_t* bytes = buffer.at(uint64_t{bits(u, lane)} + 4 * i, 4);
      if (bytes) std::memcpy(&texel[i], bytes, 4);
    }
    return texel;
  }

  Texel image_size(unsigned lane) const {
    const sim::ImageView& image = view();
    const std::array<uint32_t, 3> size = image.size(integer(lod, lane));
    // A storage image's surface state describes a cube as an array of faces.
    const bool shows_faces =
        image.dim == sim::ImageDim::cube && descriptor_->type == DescriptorType::storage_image;
    return {size[0], size[1], shows_faces ? image.layers : size[2],
            static_cast<uint32_t>(image.levels.size())};
  }

  Texel look_up(unsigned lane) const {
    // Images here are never compressed, so their multisample control data is zero.
    if (!descriptor_ || message_.op == SamplerOp::ld_mcs) return {};
    if (is_buffer(*descriptor_)) return look_up_buffer(lane);
    if (message_.op == SamplerOp::resinfo) return image_size(lane);
    if (message_.op == SamplerOp::sampleinfo) return {view().samples};
    sim::TexelCoord coord =
        view().coord_from({integer(u, lane), integer(v, lane), integer(r, lane)});
    const std::array<uint32_t, 3> offset{static_cast<uint32_t>(header_.offset_u),
                                         static_cast<uint32_t>(header_.offset_v),
                                         static_cast<uint32_t>(header_.offset_r)};
    for (unsigned axis = 0; axis < 3; ++axis) coord.position[axis] += offset[axis];
    coord.level = integer(lod, lane);
    coord.sample = integer(si, lane);
    return sim::load_texel(view(), coord);
  }

  void respond(unsigned lane, const Texel& texel) {
    const unsigned size = message_.half_response ? 2 : 4;
    const bool to_halves = message_.half_response && descriptor_ && !is_query(message_.op) &&
                           !view().format->is_integer();
    const uint8_t poison = send_.thread.strict && is_poisoned(lane) ? 0xff : 0;
    unsigned offset = lane * size;
    for (const unsigned channel : set_bits(~header_.disabled_channels & 0xf)) {
      if (offset >= send_.response_bytes()) break;
      const uint32_t value = texel[channel];
      send_.respond(offset, to_halves ? to_half(std::bit_cast<float>(value)) : value, size, poison);
      offset += send_.stride(message_.simd, size);
    }
  }

  Send& send_;
  const SamplerMessage& message_;
  unsigned lane_bytes_;
  SamplerHeader header_;
  std::array<unsigned, kParamCount> offsets_{};
  bool compares_ = false;
  const sim::Descriptor* descriptor_ = nullptr;
  const sim::Sampler* sampler_ = nullptr;
  std::array<sim::SampleRequest, 4> quad_;
};

}  // namespace

bool receive_sampler(Send& send) {
  if (send.message.sfid != Sfid::sampler) return false;
  const auto message = decode_sampler(send.thread.device, send.message.desc);
  if (message) SamplerUnit(send, *message).run();
  return message.has_value();
}

}  // namespace caprock::intel
