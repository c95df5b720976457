#pragma once

// What the hardware is told about a program, and so where a thread finds its inputs.
//
// A thread starts with the payload, then the push ranges in order, then vertex attributes or
// fragment setup data; each of the three starts on a register. Other registers are undefined.
//
// r0, every stage:  .3 sampler state pointer (31:5); .5 scratch pointer or surface (31:10).
// r0, compute:      .1 .6 .7 workgroup x, y, z; .2 barrier id (30:24). With `has_compute_walker`:
//                   .2 subgroup number (7:0) and thread count (31:24), and the push ranges are
//                   not in registers, but at the flat 32-bit address r0.0 & ~63.
// r1, vertex:       the URB handles.

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "compiler/program/pipeline_layout.h"
#include "compiler/program/program.h"
#include "intel/dev/device_info.h"

namespace caprock::intel {

enum class SurfaceKind : uint8_t {
  null,
  descriptor,      // For Mesa, `index` is its byte offset in the set's descriptor memory.
  render_target,   // `index` is the colour attachment.
  constant_data,   // A buffer of Program::constant_data.
  push_constants,  // A buffer of the whole push constant block.
  descriptor_set,  // Mesa's descriptor memory for set `index`.
};

// A binding table entry, or what a push range reads.
struct Surface {
  SurfaceKind kind = SurfaceKind::null;
  DescriptorId descriptor;
  uint32_t index = 0;

  bool operator==(const Surface&) const = default;
};

// The push constant block is the application's bytes, then the driver's, as in Mesa's ANV.
inline constexpr uint32_t kPushApplicationBytes = 256;
inline constexpr uint32_t kPushBaseWorkgroup = 448;   // x, y, z: add to r0's workgroup.
inline constexpr uint32_t kPushWorkgroupCount = 460;  // x, y, z.
inline constexpr uint32_t kPushSubgroupId = 472;      // Per thread; not with `has_compute_walker`.
inline constexpr uint32_t kPushBlockBytes = 512;

// Hardware takes four ranges, of 64 units of 32 bytes in all. Bytes past a buffer's end are zero.
struct PushRange {
  Surface source;  // `push_constants`, or a uniform buffer.
  uint32_t start_bytes = 0;
  uint32_t length_bytes = 0;

  bool operator==(const PushRange&) const = default;
};

// A dword of the code that the driver fills in.
struct Relocation {
  enum class Value : uint8_t { constant_data_low, constant_data_high, descriptors_high, zero };
  Value value = Value::zero;
  uint32_t offset = 0;  // Of the dword, in the code.
  uint32_t delta = 0;
  std::string symbol;  // A variable in the constant data, until `delta` says where it is.

  bool operator==(const Relocation&) const = default;
};

// For each varying slot (stage.h), its place in the URB entry or the setup data; -1 if absent.
using SlotMap = std::array<int8_t, kMaxVaryingSlots>;
constexpr SlotMap empty_slot_map() {
  SlotMap map{};
  map.fill(-1);
  return map;
}

// The component of the URB header that holds a varying; 0 for those with slots of their own.
constexpr unsigned header_component(unsigned varying) {
  if (varying == kVaryingLayer) return 1;
  if (varying == kVaryingViewport) return 2;
  return varying == kVaryingPointSize ? 3 : 0;
}

// Each attribute takes four registers, x to w, in order of location. Then come, where used,
// (first vertex, base instance, vertex id from zero, instance id from zero) and
// (draw id, is indexed draw).
// URB slot 0 is the header: (0, layer, viewport, point size). Position follows in slot 1.
struct VertexState {
  uint32_t attributes = 0;  // A bit for each location.
  bool uses_vertex_ids = false;
  bool uses_draw_id = false;
  SlotMap urb_slot = empty_slot_map();  // Layer, viewport and point size map to 0.
  uint64_t outputs = 0;                 // The varying slots that the shader writes.

  bool operator==(const VertexState&) const = default;
};

// clang-format off
enum class Barycentric : uint8_t {
  perspective_pixel, perspective_centroid, perspective_sample,
  linear_pixel, linear_centroid, linear_sample,
};
// clang-format on
inline constexpr unsigned kBarycentricCount = 6;

// Setup data gives each component of each slot as a plane, whose value is a0 + b1 * d1 + b2 * d2
// for barycentrics b1 and b2. It is the floats (d1, d2, unused, a0), two registers a slot; with
// `has_packed_setup` it is (a0, d1, d2), five components a register. Flat inputs are in a0.
// Layer and viewport are read from a slot laid out like the URB header.
struct FragmentState {
  uint8_t barycentrics = 0;  // A bit for each Barycentric.
  bool uses_depth = false;
  bool uses_w = false;  // Clip-space w: FragCoord.w is its reciprocal.
  bool uses_position_offset = false;
  bool uses_coverage_mask = false;
  bool per_sample = false;
  bool uses_vector_mask = true;  // Helper lanes start enabled; otherwise only lit pixels do.
  bool kills = false;
  bool writes_depth = false;
  bool writes_stencil = false;
  bool writes_sample_mask = false;
  bool dual_source = false;
  bool early_fragment_tests = false;
  SlotMap setup_slot = empty_slot_map();
  uint32_t flat_slots = 0;  // A bit for each setup slot.

  bool operator==(const FragmentState&) const = default;
};

// How IGC's kernels take their inputs, in place of the push ranges. Each thread's own data is its
// local ids, laid out as in ComputeState; the cross-thread data is the launcher's push constants.
// Registers from r1 on hold the first, then the second. With `has_compute_walker` they are in
// memory instead, the cross-thread data first and then every thread's own.
struct KernelPayload {
  bool is_used = false;
  uint16_t per_thread_bytes = 0;
  uint16_t cross_thread_bytes = 0;
  uint8_t inline_bytes = 0;  // The start of the cross-thread data is in r1, and not in memory.

  bool operator==(const KernelPayload&) const = default;
};

// Channel N of thread T is invocation T * simd + N, with x running fastest.
struct ComputeState {
  // With `has_compute_walker`, a bit for each of x, y and z whose ids are in the payload, from r1:
  // 16 bits a lane, each padded to whole registers.
  uint8_t local_ids = 0;
  uint8_t walk_order = 0;         // Of those ids, fastest first: xyz, xzy, yxz, yzx, zxy, zyx.
  bool uses_inline_data = false;  // Mesa: one more register, with the workgroup count at byte 8.
  KernelPayload kernel_payload;

  bool operator==(const ComputeState&) const = default;
};

// A descriptor set layout's binding, for Mesa's code that reads descriptor memory.
struct SetBinding {
  uint32_t set = 0;
  uint32_t binding = 0;
  DescriptorType type = DescriptorType::uniform_buffer;
  uint32_t count = 1;

  bool operator==(const SetBinding&) const = default;
};

struct LaunchState : caprock::LaunchState {
  uint32_t first_push_register = 0;  // At least `payload_registers`.
  std::vector<PushRange> push_ranges;
  std::vector<Surface> binding_table;
  std::vector<DescriptorId> samplers;
  std::vector<Relocation> relocations;
  std::vector<SetBinding> set_layout;
  // For each varying slot or fragment result, the components that the shader gives a value. The
  // others may be sent unwritten; these are results, for the simulator's strict mode.
  std::array<uint8_t, kMaxVaryingSlots> output_components{};
  VertexState vertex;
  FragmentState fragment;
  ComputeState compute;

  // Where attributes or setup data start.
  uint32_t first_input_register(const DeviceInfo& device) const;
  // How many registers they take.
  uint32_t input_registers(const DeviceInfo& device, Stage stage) const;
};

// Byte offsets from r0, for each group of 16 channels; 0 where a field is not enabled.
struct FragmentPayload {
  struct Half {
    // 32 bytes. Dword 0: a sample number for each 2x2 quad, in nibbles. Dwords 2 to 5: the (x, y)
    // of each quad's upper left pixel, as words. Words 14 and 15: the lit pixels.
    uint16_t coordinates = 0;
    // Floats b1 then b2, for `min_simd_width` lanes at a time.
    std::array<uint16_t, kBarycentricCount> barycentric{};
    uint16_t depth = 0;
    uint16_t w = 0;
    uint16_t position_offset = 0;  // Bytes (x, y) for each lane, in sixteenths of a pixel.
    uint16_t coverage_mask = 0;    // A dword for each lane.
  };
  std::array<Half, 2> halves;
  uint16_t facing = 0;  // A word in which `back_face_bit` is set for a back face.
  uint8_t back_face_bit = 15;
  uint16_t layer = 0;  // Bits 10:0 of a word.
  uint32_t registers = 0;
};
FragmentPayload fragment_payload(const DeviceInfo& device, const FragmentState& state,
                                 unsigned simd);

// The byte offset of one component's plane in the setup data.
constexpr unsigned setup_offset(const DeviceInfo& device, unsigned slot, unsigned component) {
  const unsigned index = slot * 4 + component;
  return device.has_packed_setup ? index / 5 * 64 + index % 5 * 12 : index * 16;
}

uint32_t payload_registers(const DeviceInfo& device, const LaunchState& state, Stage stage,
                           unsigned simd);

// Fails as bad input unless the hardware can launch the program so.
void check_launch_state(const DeviceInfo& device, const Program& program);

// Everything in a Program but its code and statistics. Reading also takes the JSON that describes
// one of Mesa's binaries.
nlohmann::json launch_to_json(const DeviceInfo& device, const Program& program);
Program program_from_json(const DeviceInfo& device, const nlohmann::json& launch,
                          std::span<const uint8_t> code);

}  // namespace caprock::intel
