#include <algorithm>
#include <array>

#include "intel/sim/addresses.h"
#include "intel/sim/send.h"
#include "intel/sim/stages.h"
#include "util/bits.h"

namespace caprock::intel {
namespace {

using sim::FaultKind;

constexpr uint32_t kEntryDwords = 128 * 4;
constexpr uint32_t kEntryBytes = kEntryDwords * 4;

// Runs a thread for each group of vertices, and is the URB that it writes to.
class VertexRunner final : public StageUnits {
 public:
  VertexRunner(const Environment& environment, const sim::VertexBatch& batch)
      : kernel_(environment.kernel), batch_(batch), thread_(environment) {
    varying_at_.fill(-1);
    const VertexState& state = kernel_.launch.vertex;
    for (unsigned varying = 0; varying < kMaxVaryingSlots; ++varying) {
      const int slot = state.urb_slot[varying];
      if (slot < 0) continue;
      if (const unsigned component = header_component(varying)) {
        varying_at_[slot * 4 + component] = varying * 4;
      } else {
        for (unsigned i = 0; i < 4; ++i) varying_at_[slot * 4 + i] = varying * 4 + i;
      }
    }
  }

  sim::Profile run() {
    sim::Profile profile;
    const uint32_t simd = kernel_.program.simd_width;
    for (first_ = 0; first_ < batch_.inputs.size(); first_ += simd) {
      count_ = std::min<size_t>(simd, batch_.inputs.size() - first_);
      thread_.start(*this, profile, low_bits(count_), low_bits(count_));
      thread_.load_push_ranges(thread_.environment.surfaces.pushed());
      for (uint32_t lane = 0; lane < count_; ++lane) load_vertex(lane);
      thread_.choose_traced_channel(first_, count_);
      thread_.run();
    }
    return profile;
  }

  bool receive(Send& send) override {
    if (send.message.sfid != Sfid::urb) return false;
    if (kernel_.device.has_lsc_urb) {
      const auto message = decode_lsc(kernel_.device, send.message);
      if (!message || !is_store(message->op) || message->components > 8) return false;
      store(send, *message);
    } else {
      const auto message = decode_urb_write(send.message.desc);
      if (!message) return false;
      write(send, *message);
    }
    return true;
  }

 private:
  void load_vertex(uint32_t lane) {
    const DeviceInfo& device = kernel_.device;
    const VertexState& state = kernel_.launch.vertex;
    const sim::VertexInput& input = batch_.inputs[first_ + lane];
    thread_.registers.define(device.grf_bytes + lane * 4, kUrbAddress + lane * kEntryBytes);

    unsigned address = kernel_.launch.first_input_register(device) * device.grf_bytes + lane * 4;
    const auto load = [&](const sim::Slot& slot) {
      for (const uint32_t component : slot) {
        thread_.registers.define(address, component);
        address += device.grf_bytes;
      }
    };
    for (const unsigned location : set_bits(state.attributes)) load(input.attributes[location]);
    if (state.uses_vertex_ids) {
      load({batch_.base_vertex, batch_.base_instance, input.vertex_index - batch_.base_vertex,
            batch_.instance_index - batch_.base_instance});
    }
    if (state.uses_draw_id) load({batch_.draw_index, ~0U});
  }

  // `offset` is the dword's place in the payload.
  void put(const Send& send, uint64_t address, unsigned offset) {
    const uint64_t lane = (address - kUrbAddress) / kEntryBytes;
    if (lane >= count_) sim::fault(FaultKind::unmapped, "no vertex has URB address {:#x}", address);
    const int output = varying_at_[address % kEntryBytes / 4];
    if (output < 0) return;
    const bool is_result = kernel_.launch.output_components[output / 4] >> output % 4 & 1;
    batch_.outputs[first_ + lane][output / 4][output % 4] =
        is_result ? send.require(offset, 4, "the output") : send.read(offset);
  }

  void write(Send& send, const UrbWriteMessage& message) {
    const unsigned handles = send.take(32);
    const unsigned offsets = send.take(message.per_lane_offsets ? 32 : 0);
    const unsigned masks = send.take(message.channel_masks ? 32 : 0);
    const unsigned dwords = send.remaining() / 32;
    if (dwords > 8) send.refuse("it has more than 8 dwords");
    const unsigned data = send.take(dwords * 32);
    for (const unsigned lane : set_bits(send.lanes & 0xff)) {
      uint64_t address = send.require(handles + lane * 4, 4, "the URB handle") + message.slot * 16;
      if (message.per_lane_offsets)
        address += send.require(offsets + lane * 4, 4, "the offset") * 16;
      const uint32_t mask =
          message.channel_masks ? send.require(masks + lane * 4 + 2, 1, "the mask") : 0xff;
      for (const unsigned i : set_bits(mask & low_bits(dwords))) {
        put(send, address + i * 4, data + i * 32 + lane * 4);
      }
    }
  }

  void store(Send& send, const LscMessage& message) {
    const unsigned stride = send.stride(send.inst.exec_size);
    const unsigned addresses = send.take(stride);
    const uint32_t mask =
        has_cmask(message.op) ? message.channel_mask : low_bits(message.components);
    for (const unsigned i : set_bits(mask)) {
      const unsigned data = send.take(stride);
      for (const unsigned lane : set_bits(send.lanes)) {
        const uint64_t address = send.require(addresses + lane * 4, 4, "the URB address");
        put(send, address + message.offset + i * 4, data + lane * 4);
      }
    }
  }

  const Kernel& kernel_;
  const sim::VertexBatch& batch_;
  Thread thread_;
  // For each dword of a URB entry, `4 * varying + component`, or -1.
  std::array<int16_t, kEntryDwords> varying_at_{};
  size_t first_ = 0;
  uint32_t count_ = 0;
};

}  // namespace

sim::Profile run_vertex_stage(const Kernel& kernel, const sim::VertexBatch& batch,
                              const sim::Resources& resources, const sim::RunSettings& settings) {
  const Surfaces surfaces(kernel, resources);
  const Environment environment{kernel, surfaces, settings};
  return VertexRunner(environment, batch).run();
}

}  // namespace caprock::intel
