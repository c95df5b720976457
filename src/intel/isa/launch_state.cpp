#include "intel/isa/launch_state.h"

#include <algorithm>
#include <bit>

#include "intel/isa/messages.h"
#include "util/bits.h"
#include "util/diagnostic.h"

namespace caprock::intel {

uint32_t LaunchState::first_input_register(const DeviceInfo& device) const {
  uint32_t bytes = 0;
  for (const PushRange& range : push_ranges) bytes += range.length_bytes;
  return first_push_register + div_round_up(bytes, device.grf_bytes);
}

uint32_t LaunchState::input_registers(const DeviceInfo& device, Stage stage) const {
  if (stage == Stage::vertex) {
    return 4 * (std::popcount(vertex.attributes) + vertex.uses_vertex_ids + vertex.uses_draw_id);
  }
  const int8_t last_slot = std::ranges::max(fragment.setup_slot);
  if (stage != Stage::fragment || last_slot < 0) return 0;
  return setup_offset(device, last_slot, 3) / device.grf_bytes + 1;
}

FragmentPayload fragment_payload(const DeviceInfo& device, const FragmentState& state,
                                 unsigned simd) {
  const unsigned lanes = std::min(simd, 16U);
  const unsigned halves = simd / lanes;
  const bool has_wide_registers = device.grf_bytes == 64;
  FragmentPayload payload;
  unsigned size = 0;
  const auto take = [&size](bool enabled, unsigned bytes) -> uint16_t {
    if (!enabled) return 0;
    size += bytes;
    return size - bytes;
  };

  for (unsigned i = 0; i < halves; ++i) {
    take(i == 0 || has_wide_registers, 32);
    payload.halves[i].coordinates = take(true, 32);
  }
  for (unsigned i = 0; i < halves; ++i) {
    FragmentPayload::Half& half = payload.halves[i];
    for (const unsigned mode : set_bits(state.barycentrics & low_bits(kBarycentricCount))) {
      half.barycentric[mode] = take(true, lanes * 8);
    }
    half.depth = take(state.uses_depth, lanes * 4);
    half.w = take(state.uses_w, lanes * 4);
    if (!has_wide_registers) half.position_offset = take(state.uses_position_offset, 32);
    half.coverage_mask = take(state.uses_coverage_mask, lanes * 4);
    // One wide register holds the offsets of all 32 lanes.
    if (has_wide_registers && i == 0 && state.uses_position_offset) {
      half.position_offset = take(true, 32);
      payload.halves[1].position_offset = take(true, 32);
    }
  }

  payload.facing = device.has_swsb() ? 36 : 0;
  payload.layer = payload.facing + (has_wide_registers ? 0 : 2);
  payload.back_face_bit = has_wide_registers ? 11 : 15;
  payload.registers = size / device.grf_bytes;
  return payload;
}

uint32_t payload_registers(const DeviceInfo& device, const LaunchState& state, Stage stage,
                           unsigned simd) {
  if (stage == Stage::vertex) return 2;
  if (stage == Stage::fragment) return fragment_payload(device, state.fragment, simd).registers;
  if (!device.has_compute_walker) return 1;
  return 1 + std::popcount(state.compute.local_ids) * div_round_up(simd * 2, device.grf_bytes) +
         state.compute.uses_inline_data;
}

void check_launch_state(const DeviceInfo& device, const Program& program) {
  const auto& state = static_cast<const LaunchState&>(*program.launch);
  const auto require = [&device](bool holds, std::string_view what) {
    if (!holds) fail_bad_input("{} cannot launch a program with {}", device.name, what);
  };
  const uint32_t simd = program.simd_width;
  const uint32_t widest = program.stage == Stage::vertex ? device.min_simd_width : 32;
  require(std::has_single_bit(simd) && simd >= device.min_simd_width && simd <= widest,
          "this SIMD width");

  uint64_t invocations = 1;
  for (const uint32_t size : program.workgroup_size) invocations *= std::min(size, 1U << 16);
  require(invocations > 0 && invocations <= simd * device.max_workgroup_threads,
          "this workgroup size");
  require(state.compute.local_ids < 8 && state.compute.walk_order < 6, "these local ids");
  const KernelPayload& payload = state.compute.kernel_payload;
  require(
      payload.per_thread_bytes + payload.cross_thread_bytes < 127 * device.grf_bytes &&
          payload.inline_bytes <= std::min<unsigned>(payload.cross_thread_bytes, device.grf_bytes),
      "this kernel payload");
  require(program.shared_bytes <= 128 << 10, "over 128 KB of shared memory");
  require(program.scratch_bytes <= 2 << 20, "over 2 MB of scratch for each thread");
  require(state.binding_table.size() <= kMaxBindingTableSize, "so long a binding table");
  for (const Surface& surface : state.binding_table) {
    require(surface.kind != SurfaceKind::render_target || surface.index < kMaxColorAttachments,
            "this render target");
  }
  for (const Relocation& relocation : state.relocations) {
    require(uint64_t{relocation.offset} + 4 <= program.code.size(),
            "a relocation outside its code");
  }

  uint64_t pushed = 0;
  for (const PushRange& range : state.push_ranges) pushed += range.length_bytes;
  require(pushed <= 2048, "over 2048 pushed bytes");
  require(state.first_push_register >= payload_registers(device, state, program.stage, simd),
          "pushed data inside its payload");
  require(state.first_push_register <= device.grf_count &&
              state.first_input_register(device) + state.input_registers(device, program.stage) <=
                  device.grf_count,
          "more inputs than registers");
}

}  // namespace caprock::intel
