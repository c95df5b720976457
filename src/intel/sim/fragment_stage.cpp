#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "intel/sim/send.h"
#include "intel/sim/stages.h"
#include "util/bits.h"

namespace caprock::intel {
namespace {

constexpr unsigned kAbsent = ~0U;

// Runs a thread for each group of quads, and is the render target and the interpolator.
class FragmentRunner final : public StageUnits {
 public:
  FragmentRunner(const Environment& environment, const sim::FragmentBatch& batch)
      : kernel_(environment.kernel),
        device_(kernel_.device),
        state_(kernel_.launch.fragment),
        batch_(batch),
        layout_(fragment_payload(device_, state_, kernel_.program.simd_width)),
        thread_(environment),
        setup_(kernel_.launch.input_registers(device_, Stage::fragment) * device_.grf_bytes / 4) {
    for (unsigned varying = 0; varying < kMaxVaryingSlots; ++varying) {
      if (state_.setup_slot[varying] >= 0) set_up(varying);
    }
  }

  sim::Profile run() {
    sim::Profile profile;
    const uint32_t simd = kernel_.program.simd_width;
    for (first_ = 0; first_ < batch_.quads.size() * 4; first_ += simd) {
      count_ = std::min<size_t>(simd, batch_.quads.size() * 4 - first_);
      start(profile);
      thread_.run();
    }
    return profile;
  }

  bool receive(Send& send) override {
    if (send.message.sfid == Sfid::render_cache) {
      const auto message = decode_render_target(device_, send.message);
      if (message) write(send, *message);
      return message.has_value();
    }
    if (send.message.sfid != Sfid::pixel_interpolator || !device_.has_pixel_interpolator)
      return false;
    const auto message = decode_interpolator(send.message.desc);
    if (message) interpolate(send, *message);
    return message.has_value();
  }

 private:
  const sim::FragmentQuad& quad(unsigned channel) const {
    return batch_.quads[(first_ + channel) / 4];
  }
  const sim::FragmentInput& pixel(unsigned channel) const {
    return quad(channel).pixels[channel % 4];
  }

  void set_up(unsigned varying) {
    const unsigned slot = state_.setup_slot[varying];
    const unsigned in_header = header_component(varying);
    const bool is_flat = in_header || (slot < 32 && state_.flat_slots >> slot & 1);
    for (unsigned i = 0; i < (in_header ? 1 : 4); ++i) {
      const auto at = [&](int vertex) { return (*batch_.vertices[vertex])[varying][i]; };
      const auto delta = [&](int vertex) {
        const float difference = std::bit_cast<float>(at(vertex)) - std::bit_cast<float>(at(0));
        return is_flat ? 0 : std::bit_cast<uint32_t>(difference);
      };
      uint32_t* plane = &setup_[setup_offset(device_, slot, in_header + i) / 4];
      plane[device_.has_packed_setup ? 0 : 3] = at(0);
      plane[device_.has_packed_setup ? 1 : 0] = delta(1);
      plane[device_.has_packed_setup ? 2 : 1] = delta(2);
    }
  }

  // Barycentrics come as b1 then b2, for a register's worth of lanes at a time.
  unsigned barycentric_offset(unsigned lane) const {
    const unsigned width = device_.min_simd_width;
    return lane / width * width * 8 + lane % width * 4;
  }

  void load_pixel(unsigned channel) {
    // Channels without a quad hold zeros.
    const sim::FragmentInput input = channel < count_ ? pixel(channel) : sim::FragmentInput{};
    const FragmentPayload::Half& half = layout_.halves[channel / 16];
    const unsigned lane = channel % 16;
    RegisterFile& registers = thread_.registers;
    for (const unsigned mode : set_bits(state_.barycentrics & low_bits(kBarycentricCount))) {
      const unsigned address = half.barycentric[mode] + barycentric_offset(lane);
      registers.define(address, input.barycentrics[mode / 3][mode % 3].i);
      registers.define(address + device_.grf_bytes, input.barycentrics[mode / 3][mode % 3].j);
    }
    if (half.depth) registers.define(half.depth + lane * 4, input.z);
    if (half.w) registers.define(half.w + lane * 4, 1 / input.inverse_w);
    if (half.coverage_mask) registers.define(half.coverage_mask + lane * 4, input.coverage);
    if (half.position_offset) {
      const std::array<float, 2> position = sim::sample_position(batch_.samples, batch_.sample_id);
      registers.define<uint8_t>(half.position_offset + lane * 2, position[0] * 16);
      registers.define<uint8_t>(half.position_offset + lane * 2 + 1, position[1] * 16);
    }
  }

  void load_headers(uint32_t lit) {
    RegisterFile& registers = thread_.registers;
    for (unsigned first = 0; first < kernel_.program.simd_width; first += 16) {
      std::array<uint32_t, 8> header{state_.per_sample ? batch_.sample_id * 0x1111 : 0};
      for (unsigned channel = first; channel < std::min(first + 16, count_); channel += 4) {
        header[2 + channel % 16 / 4] = quad(channel).y << 16 | quad(channel).x;
      }
      header[7] = (lit >> first & 0xffff) * 0x10001;
      const unsigned base = layout_.halves[first / 16].coordinates;
      registers.define(base, header);

      const uint16_t layer = (*batch_.vertices[0])[kVaryingLayer][0] & 0x7ff;
      const uint16_t back_face = !batch_.front_facing << layout_.back_face_bit;
      if (device_.grf_bytes == 64) {
        // Each half repeats r0, and has these for each of two polygons.
        if (first) registers.define_bytes(base - 32, registers.data(), 32);
        registers.define<uint32_t>(base + 4, (layer | back_face) * 0x10001);
      } else {
        // The low bits are the topology: a triangle list.
        registers.define<uint16_t>(layout_.facing, back_face | 4);
        registers.define(layout_.layer, layer);
      }
    }
  }

  void start(sim::Profile& profile) {
    uint32_t lit = 0;
    uint32_t with_helpers = 0;
    for (unsigned channel = 0; channel < count_; ++channel) {
      if (!pixel(channel).coverage) continue;
      lit |= 1U << channel;
      with_helpers |= 0xfU << (channel & ~3);
      sim::FragmentOutput& output = batch_.outputs[first_ + channel];
      output.discarded = true;
      output.wrote_depth = output.wrote_stencil = output.wrote_sample_mask = false;
    }
    thread_.start(*this, profile, state_.uses_vector_mask ? with_helpers : lit, lit);
    load_headers(lit);
    for (unsigned channel = 0; channel < kernel_.program.simd_width; ++channel) load_pixel(channel);
    thread_.load_push_ranges(thread_.environment.surfaces.pushed());
    if (!setup_.empty()) {
      thread_.registers.define_bytes(
          kernel_.launch.first_input_register(device_) * device_.grf_bytes, setup_.data(),
          setup_.size() * 4);
    }
    thread_.choose_traced_channel(first_, count_);
  }

  // Where each part of a render target write lies in its payload.
  struct WriteLayout {
    unsigned stride = 0;
    unsigned lane_bytes = 4;
    unsigned sample_mask = kAbsent;
    unsigned color = 0;
    unsigned second_color = kAbsent;
    unsigned depth = kAbsent;
    unsigned stencil = kAbsent;
  };

  WriteLayout take_parts(Send& send, RenderTargetMessage message) const {
    if (message.header) {
      send.take(64);
      message.source0_alpha |= (send.require(0, 4, "the header") >> 11 & 1) != 0;
      send.lanes &= send.require(60, 2, "the pixel mask") >> message.channel_offset % 16;
    }
    if (device_.grf_bytes == 32) {
      message.sample_mask = state_.writes_sample_mask;
      message.depth = state_.writes_depth;
      message.stencil = state_.writes_stencil;
    }
    WriteLayout parts{send.stride(message.simd)};
    if (message.source0_alpha) send.take(parts.stride);
    if (message.sample_mask) parts.sample_mask = send.take(device_.grf_bytes);
    parts.color = send.take(message.replicated ? 32 : 4 * parts.stride);
    if (message.dual_source) parts.second_color = send.take(4 * parts.stride);
    if (message.depth) parts.depth = send.take(parts.stride);
    if (message.stencil) parts.stencil = send.take(device_.grf_bytes);
    if (send.remaining() != 0) send.refuse("its payload is too long");
    if (message.replicated) {
      parts.stride = 4;
      parts.lane_bytes = 0;
    }
    return parts;
  }

  void read_color(const Send& send, unsigned result, unsigned offset, unsigned stride,
                  sim::Slot& color) const {
    for (unsigned i = 0; i < 4; ++i, offset += stride) {
      const bool is_result = kernel_.launch.output_components[result] >> i & 1;
      color[i] = is_result ? send.require(offset, 4, "the colour") : send.read(offset);
    }
  }

  void write(Send& send, const RenderTargetMessage& message) {
    if (send.inst.channel_offset / 16 != message.channel_offset / 16) {
      send.refuse("its slot group is not that of its channels");
    }
    if (send.inst.eot && !message.last) send.refuse("it ends the thread, but is not marked last");
    const WriteLayout parts = take_parts(send, message);
    const Surface surface =
        message.null_target ? Surface{} : thread_.environment.surfaces.entry(message.surface);
    const uint32_t lit = thread_.lit >> send.inst.channel_offset;

    for (const unsigned lane : set_bits(send.lanes & lit & low_bits(message.simd))) {
      const unsigned channel = send.inst.channel_offset + lane;
      sim::FragmentOutput& output = batch_.outputs[first_ + channel];
      output.discarded = false;
      if (surface.kind == SurfaceKind::render_target) {
        read_color(send, kFragResultData0 + surface.index, parts.color + lane * parts.lane_bytes,
                   parts.stride, output.colors[surface.index]);
      }
      if (parts.second_color != kAbsent) {
        read_color(send, kFragResultDualSource, parts.second_color + lane * 4, parts.stride,
                   output.dual_source);
      }
      write_tests(send, parts, lane, output);
    }
  }

  // What goes to the depth, stencil and coverage tests.
  void write_tests(const Send& send, const WriteLayout& parts, unsigned lane,
                   sim::FragmentOutput& output) const {
    const auto value = [&](unsigned result, unsigned offset, unsigned size) -> uint32_t {
      const bool is_result = kernel_.launch.output_components[result] != 0;
      return is_result ? send.require(offset, size, "the output") : send.read(offset, size);
    };
    if (parts.depth != kAbsent) {
      output.wrote_depth = true;
      output.depth = std::bit_cast<float>(value(kFragResultDepth, parts.depth + lane * 4, 4));
    }
    if (parts.stencil != kAbsent) {
      output.wrote_stencil = true;
      output.stencil = value(kFragResultStencil, parts.stencil + lane, 1);
    }
    if (parts.sample_mask != kAbsent) {
      const unsigned word = (send.inst.channel_offset + lane) % (device_.grf_bytes / 2);
      output.wrote_sample_mask = true;
      output.sample_mask = value(kFragResultSampleMask, parts.sample_mask + word * 2, 2);
    }
  }

  sim::Barycentric barycentric_at(const InterpolatorMessage& message, unsigned channel,
                                  std::array<int64_t, 2> sixteenths) const {
    const auto mode =
        message.noperspective ? sim::Interpolation::linear : sim::Interpolation::perspective;
    if (message.at == InterpolateAt::centroid) {
      return pixel(channel).barycentric(mode, sim::SampleLocation::centroid);
    }
    std::array<float, 2> offset{sixteenths[0] / 16.0F, sixteenths[1] / 16.0F};
    if (message.at == InterpolateAt::sample) {
      offset = sim::sample_position(batch_.samples, message.sample % batch_.samples);
      for (float& axis : offset) axis -= 0.5F;
    }
    return sim::barycentric_at_offset(quad(channel), channel % 4, mode, offset[0], offset[1]);
  }

  void interpolate(Send& send, const InterpolatorMessage& message) const {
    const bool per_lane = message.at == InterpolateAt::per_lane_offset;
    const unsigned stride = send.stride(message.simd);
    const unsigned offsets = send.take(per_lane ? 2 * stride : 0);
    for (const unsigned lane : set_bits(send.lanes & low_bits(message.simd))) {
      const unsigned channel = send.inst.channel_offset + lane;
      if (channel >= count_) continue;
      std::array<int64_t, 2> sixteenths{message.offset_x, message.offset_y};
      uint8_t poison = 0;
      for (unsigned axis = 0; per_lane && axis < 2; ++axis) {
        sixteenths[axis] = sign_extend(send.read(offsets + axis * stride + lane * 4), 4);
        if (send.poison(offsets + axis * stride + lane * 4, 1)) poison = 0xff;
      }
      const sim::Barycentric at = barycentric_at(message, channel, sixteenths);
      const unsigned offset = barycentric_offset(lane);
      send.respond(offset, std::bit_cast<uint32_t>(at.i), 4, poison);
      send.respond(offset + device_.grf_bytes, std::bit_cast<uint32_t>(at.j), 4, poison);
    }
  }

  const Kernel& kernel_;
  const DeviceInfo& device_;
  const FragmentState& state_;
  const sim::FragmentBatch& batch_;
  FragmentPayload layout_;
  Thread thread_;
  std::vector<uint32_t> setup_;
  size_t first_ = 0;  // The first pixel of this thread.
  uint32_t count_ = 0;
};

}  // namespace

sim::Profile run_fragment_stage(const Kernel& kernel, const sim::FragmentBatch& batch,
                                const sim::Resources& resources, const sim::RunSettings& settings) {
  const Surfaces surfaces(kernel, resources);
  const Environment environment{kernel, surfaces, settings};
  return FragmentRunner(environment, batch).run();
}

}  // namespace caprock::intel
