#pragma once

// The descriptors of send instructions. `encode` gives a Message, to which the caller adds the
// lengths; `decode_*` is its inverse, and gives nothing for a descriptor that it does not know.
// In payloads, a "parameter" is one value for each lane, padded to whole registers.

#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "intel/dev/device_info.h"
#include "intel/isa/inst.h"

namespace caprock::intel {

struct Message {
  Sfid sfid = Sfid::null;
  uint32_t desc = 0;
  uint32_t ex_desc = 0;

  // In the device's registers: at most 15, 15 (31 on Xe2) and 31. A header counts as payload.
  constexpr Message with_lengths(unsigned src0, unsigned src1, unsigned response) const {
    return {sfid, desc | src0 << 25 | response << 20, ex_desc | src1 << 6};
  }
};

constexpr unsigned message_length(uint32_t desc) { return desc >> 25 & 0xf; }
constexpr unsigned response_length(uint32_t desc) { return desc >> 20 & 0x1f; }
constexpr unsigned extended_length(uint32_t ex_desc) { return ex_desc >> 6 & 0x1f; }

// What the message does, in a few words.
std::string describe(const DeviceInfo& device, const Message& message);

// Binding table indices with a meaning of their own. An index chosen at run time is ORed into
// bits 7:0 of the descriptor (a sampler's into 11:8), or for LSC into 31:24 of the extended one.
inline constexpr uint8_t kMaxBindingTableSize = 240;
inline constexpr uint8_t kBtiBindless = 252;
inline constexpr uint8_t kBtiStatelessNonCoherent = 253;
inline constexpr uint8_t kBtiSlm = 254;
inline constexpr uint8_t kBtiStateless = 255;

// ---- Sampler

// clang-format off
enum class SamplerOp : uint8_t {
  sample, sample_b, sample_l, sample_c, sample_d, sample_b_c, sample_l_c, sample_d_c,
  sample_lz, sample_c_lz, sample_mlod, sample_c_mlod,  // The last two are Xe2's.
  ld, ld_lz, ld_mcs, ld2dms_w,
  gather4, gather4_c, gather4_po, gather4_po_c,
  lod,         // Returns the clamped level, then the unclamped one.
  resinfo,     // Width, height, depth or layers, levels. Of a buffer surface: its elements.
  sampleinfo,  // Samples.
};

enum class SamplerParam : uint8_t {
  u, v, r, ai,  // The coordinates in order, so an array's layer follows the last one.
  ref, mlod,
  // With `has_packed_lod_and_layer`, the low 9 bits of these two are a cube array's layer.
  bias, lod,
  dudx, dudy, dvdx, dvdy, drdx, drdy, offu, offv, si, mcs0, mcs1, mcs2, mcs3,
};
// clang-format on

// The payload is an optional header register, then these. Those left off the end are zero. The
// message is at most 11 registers long. The response has a parameter for each enabled channel.
// Cube coordinates are divided by their largest magnitude first.
std::span<const SamplerParam> sampler_parameters(const DeviceInfo& device, SamplerOp op);

struct SamplerMessage {
  SamplerOp op = SamplerOp::sample;
  uint8_t surface = 0;
  uint8_t sampler = 0;  // 0 to 15; the header reaches the others.
  uint8_t simd = 8;     // The device's least width, or twice that.
  bool header = false;
  bool half_parameters = false;
  bool half_response = false;
};
Message encode(const DeviceInfo& device, const SamplerMessage& message);
std::optional<SamplerMessage> decode_sampler(const DeviceInfo& device, uint32_t desc);

// Dword 2 of the header. Dword 3 is r0.3 without its low 5 bits, plus 256 for every 16 samplers
// to skip. Without a header, a short response length drops the last channels.
struct SamplerHeader {
  int8_t offset_u = 0;  // -8 to 7.
  int8_t offset_v = 0;
  int8_t offset_r = 0;
  uint8_t disabled_channels = 0;
  uint8_t gather_channel = 0;
};
uint32_t encode(const SamplerHeader& header);
SamplerHeader decode_sampler_header(uint32_t dword);

// ---- Memory

// LSC's operations, by its numbers. The older data port's atomics use these names too.
// clang-format off
enum class LscOp : uint8_t {
  load = 0, load_cmask = 2, store = 4, store_cmask = 6,
  atomic_inc = 8, atomic_dec, atomic_load, atomic_store, atomic_add, atomic_sub, atomic_min,
  atomic_max, atomic_umin, atomic_umax, atomic_cmpxchg, atomic_fadd, atomic_fsub, atomic_fmin,
  atomic_fmax, atomic_fcmpxchg, atomic_and, atomic_or, atomic_xor,
  fence = 31,
};
// clang-format on

constexpr bool is_atomic(LscOp op) { return op >= LscOp::atomic_inc && op <= LscOp::atomic_xor; }
constexpr bool is_store(LscOp op) { return op == LscOp::store || op == LscOp::store_cmask; }
constexpr bool has_cmask(LscOp op) { return op == LscOp::load_cmask || op == LscOp::store_cmask; }

// A compare and exchange takes the value to compare with first.
constexpr unsigned atomic_operand_count(LscOp op) {
  if (op == LscOp::atomic_cmpxchg || op == LscOp::atomic_fcmpxchg) return 2;
  return op <= LscOp::atomic_load ? 0 : 1;
}

// How many parameters of data an operation sends, given a bit for each component.
constexpr unsigned data_parameters(LscOp op, unsigned components) {
  if (is_atomic(op)) return atomic_operand_count(op);
  return is_store(op) ? std::popcount(components) : 0;
}

// The data port before LSC. The payload is an optional header register, the address parameters
// and the data parameters; it may be split between the two sources at any register. Data takes
// 32 bits a lane (64 for a 64-bit atomic). A header's dword 7 masks the lanes of untyped and typed
// messages; without one, helper lanes write too, so predicate the send.
enum class DataPortOp : uint8_t {
  untyped_read,  // Byte offsets, multiples of 4; `channel_mask` picks from four dwords.
  untyped_write,
  untyped_atomic,
  untyped_atomic_float,
  typed_read,  // SIMD8. Parameters u, v, r and level; those left off are zero.
  typed_write,
  typed_atomic,
  byte_scattered_read,  // `data_bytes` at any byte offset.
  byte_scattered_write,
  dword_scattered_read,  // Offsets in dwords. Stateless: from the base in header dword 5.
  dword_scattered_write,
  oword_block_read,   // The header's dword 2 is the offset, in 16-byte units; ignores masks.
  oword_block_write,  // Writes dword N if channel N % 16 is on.
  unaligned_oword_block_read,  // The offset is in bytes, a multiple of 4.
  scratch_read,                // Whole registers; the header is r0.
  scratch_write,               // Writes dword N if channel N % exec_size is on.
  a64_untyped_read,            // 64-bit addresses and no header.
  a64_untyped_write,
  a64_atomic,  // SIMD8.
  a64_atomic_float,
  a64_byte_scattered_read,
  a64_byte_scattered_write,
  a64_oword_block_read,  // The header's first 8 bytes are the address.
  a64_oword_block_write,
  fence,  // The header is r0; with `returns` it writes one register when done.
};

constexpr bool always_has_header(DataPortOp op) {
  return (op >= DataPortOp::oword_block_read && op <= DataPortOp::scratch_write) ||
         op >= DataPortOp::a64_oword_block_read;
}

struct DataPortMessage {
  DataPortOp op = DataPortOp::untyped_read;
  uint8_t surface = 0;  // A64 messages want kBtiStatelessNonCoherent.
  uint8_t simd = 8;     // 8 or 16.
  uint8_t channel_mask = 1;
  uint8_t data_bytes = 4;
  // A64 scattered: with 4 or 8, `data_bytes` is a run of such elements, a parameter for each.
  uint8_t element_bytes = 1;
  LscOp atomic = LscOp::atomic_add;
  bool returns = false;  // Atomics and fences.
  bool header = false;
  bool high_slots = false;      // Typed: lanes 8 to 15 of the header's mask.
  bool constant_cache = false;  // Block and scattered reads may go through it.
  bool unaligned = false;       // A64 block reads: to 4 bytes, not 16.
  uint16_t block_bytes = 32;    // Blocks: 16 to 128. Scratch: 32 to 256.
  uint32_t scratch_offset = 0;  // In bytes: a multiple of 32 below 128 KB.
};
// A load, a store or the message's atomic.
LscOp operation_of(const DataPortMessage& message);
Message encode(const DataPortMessage& message);
std::optional<DataPortMessage> decode_data_port(Sfid sfid, uint32_t desc);

enum class LscAddressType : uint8_t { flat, bss, ss, bti };
enum class LscDataSize : uint8_t { d8, d16, d32, d64, d8u32, d16u32 };
enum class LscFenceScope : uint8_t { group, local, tile, gpu, all_gpus, release, acquire };
enum class LscFlush : uint8_t { none, evict, invalidate, discard, clean, l3, none6 };

// Sfid::ugm (buffers), slm (flat), tgm (images: cmask and atomics, SIMD8 before Xe2, with
// parameters u, v, r and level) and, on Xe2, urb (flat). The width is the send's own. The first
// source holds the addresses, the second the data, a parameter for each component.
// A transposed access is SIMD1, with its components packed.
// Scratch is `ss` with r0.5 & ~0x3ff, shifted right by 4 on Xe2, as the extended descriptor in a0.
struct LscMessage {
  Sfid sfid = Sfid::ugm;
  LscOp op = LscOp::load;
  LscAddressType address_type = LscAddressType::bti;
  uint8_t address_bytes = 4;
  LscDataSize data_size = LscDataSize::d32;
  uint8_t components = 1;  // 1 to 4; transposed, also 8, 16, 32 and 64.
  uint8_t channel_mask = 0;
  bool transpose = false;
  uint8_t cache = 0;  // 0 is the surface's own policy.
  uint8_t surface = 0;
  int32_t offset = 0;  // Xe2 adds it to each address: 12 bits with `bti`, 20 with `flat`.
  LscFenceScope scope = LscFenceScope::group;
  LscFlush flush = LscFlush::none;
  bool route_to_lsc = false;  // Fences.
};
Message encode(const DeviceInfo& device, const LscMessage& message);
std::optional<LscMessage> decode_lsc(const DeviceInfo& device, const Message& message);

// Bytes that a component takes in memory, and in a register.
constexpr unsigned memory_bytes(LscDataSize size) {
  return 1U << (static_cast<unsigned>(size) & 3);
}
constexpr unsigned register_bytes(LscDataSize size) {
  return size >= LscDataSize::d8u32 ? 4 : memory_bytes(size);
}

// ---- Vertex and fragment stages

// Before Xe2. SIMD8: the handles (r1), optional offsets, optional masks (bits 23:16 of each
// lane), then up to 8 dwords of data. Xe2 stores through LSC, at r1 plus a byte offset.
struct UrbWriteMessage {
  uint16_t slot = 0;  // In 16-byte slots, like the lanes' offsets.
  bool per_lane_offsets = false;
  bool channel_masks = false;
};
Message encode(const UrbWriteMessage& message);
std::optional<UrbWriteMessage> decode_urb_write(uint32_t desc);

// Sent with `sendc`. The payload, in order: a header of r0 and r1 (Gfx9), source 0 alpha, the
// sample mask (one register of 16-bit lanes, placed by channel number), red, green, blue, alpha,
// the second source's four, depth, stencil (one register of bytes).
// The pixels written are the send's channels that are lit, so a kill predicates the send. With a
// header it is the low word of header dword 15 that masks them, dword 2 is `target`, and bit 11 of
// dword 0 is `source0_alpha`. Before Xe2, the launch state says whether mask, depth and stencil are
// there.
struct RenderTargetMessage {
  uint8_t surface = 0;
  uint8_t target = 0;  // Selects the blend state.
  uint8_t simd = 8;    // Dual source only at the least width.
  uint8_t channel_offset = 0;
  bool dual_source = false;
  bool replicated = false;  // Before Xe2: SIMD16, one colour in dwords 0 to 3 for all pixels.
  bool last = false;
  bool per_sample = false;
  bool header = false;
  bool null_target = false;
  bool source0_alpha = false;
  bool sample_mask = false;
  bool depth = false;
  bool stencil = false;
};
Message encode(const DeviceInfo& device, const RenderTargetMessage& message);
std::optional<RenderTargetMessage> decode_render_target(const DeviceInfo& device,
                                                        const Message& message);

enum class InterpolateAt : uint8_t { shared_offset, sample, centroid, per_lane_offset };

// Before Xe2. Offsets are signed sixteenths of a pixel, -8 to 7. Per-lane offsets are two
// parameters; the other modes send any one register. The response is laid out like the payload's
// barycentrics.
struct InterpolatorMessage {
  InterpolateAt at = InterpolateAt::centroid;
  uint8_t simd = 8;         // 8 or 16.
  bool high_slots = false;  // Channels 16 and up.
  bool noperspective = false;
  int8_t offset_x = 0;
  int8_t offset_y = 0;
  uint8_t sample = 0;  // Bits 7:4 of the descriptor.
};
Message encode(const InterpolatorMessage& message);
std::optional<InterpolatorMessage> decode_interpolator(uint32_t desc);

// ---- Compute threads

// Signals the barrier; `sync.bar` (Gfx9: `wait n0`) then waits. The payload is zero except for
// dword 2: r0.2 & barrier_id_mask or, with `has_compute_walker`, byte 11 of r0 in bytes 10 and 11.
constexpr Message barrier_message() { return Message{Sfid::gateway, 4}.with_lengths(1, 0, 0); }
constexpr uint32_t barrier_id_mask(const DeviceInfo& device) {
  return device.ver() == 9 ? 0x8f000000 : 0x7f000000;
}

// Sent with EOT and NoMask; the payload is a copy of r0.
constexpr Message end_of_compute_message(const DeviceInfo& device) {
  const uint32_t keep_urb_handle = device.ver() < 11 ? 0x10 : 0;
  return Message{device.has_compute_walker ? Sfid::gateway : Sfid::thread_spawner, keep_urb_handle}
      .with_lengths(1, 0, 0);
}

}  // namespace caprock::intel
