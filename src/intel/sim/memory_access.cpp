#include "intel/sim/memory_access.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "sim/atomic.h"
#include "sim/fault.h"
#include "util/bits.h"

namespace caprock::intel {
namespace {

using sim::AtomicOp;
using sim::FaultKind;
using Use = Space::Use;

constexpr uint8_t kAllBytes = 0xff;

// A narrow value fills its lane with zeros.
void load(Send& send, Space::Bytes bytes, unsigned size, unsigned offset, unsigned lane_bytes) {
  uint64_t value = 0;
  uint8_t poison = bytes.data ? 0 : kAllBytes;
  if (bytes.data) std::memcpy(&value, bytes.data, size);
  for (unsigned i = 0; bytes.poison && i < size; ++i) poison |= (bytes.poison[i] != 0) << i;
  send.respond(offset, value, lane_bytes, poison);
}

void store(Send& send, Space::Bytes bytes, unsigned size, unsigned offset) {
  if (!bytes.data) return;
  const uint64_t value =
      bytes.poison ? send.read(offset, size) : send.require(offset, size, "the stored value");
  std::memcpy(bytes.data, &value, size);
  for (unsigned i = 0; bytes.poison && i < size; ++i) bytes.poison[i] = send.poison(offset + i, 1);
}

struct Update {
  AtomicOp op;
  uint64_t operand;
  uint64_t compare = 0;
};

Update update_for(LscOp op, unsigned bits, uint64_t first, uint64_t second) {
  switch (op) {
    case LscOp::atomic_inc: return {AtomicOp::iadd, 1};
    case LscOp::atomic_dec: return {AtomicOp::iadd, low_bits(bits)};
    case LscOp::atomic_store: return {AtomicOp::xchg, first};
    case LscOp::atomic_add: return {AtomicOp::iadd, first};
    case LscOp::atomic_sub: return {AtomicOp::iadd, -first & low_bits(bits)};
    case LscOp::atomic_min: return {AtomicOp::imin, first};
    case LscOp::atomic_max: return {AtomicOp::imax, first};
    case LscOp::atomic_umin: return {AtomicOp::umin, first};
    case LscOp::atomic_umax: return {AtomicOp::umax, first};
    case LscOp::atomic_cmpxchg: return {AtomicOp::cmpxchg, second, first};
    case LscOp::atomic_fadd: return {AtomicOp::fadd, first};
    case LscOp::atomic_fsub: return {AtomicOp::fadd, first ^ uint64_t{1} << (bits - 1)};
    case LscOp::atomic_fmin: return {AtomicOp::fmin, first};
    case LscOp::atomic_fmax: return {AtomicOp::fmax, first};
    case LscOp::atomic_fcmpxchg: return {AtomicOp::fcmpxchg, second, first};
    case LscOp::atomic_and: return {AtomicOp::iand, first};
    case LscOp::atomic_or: return {AtomicOp::ior, first};
    case LscOp::atomic_xor: return {AtomicOp::ixor, first};
    default: return {AtomicOp::ior, 0};
  }
}

// The lane's first operand is at `offset`, and its second a `stride` later.
uint64_t run_atomic(const Send& send, LscOp op, uint8_t* location, unsigned size, unsigned offset,
                    unsigned stride) {
  if (size == 1) send.refuse("atomics have 16 bits or more");
  std::array<uint64_t, 2> operands{};
  for (unsigned i = 0; i < atomic_operand_count(op); ++i) {
    operands[i] = send.require(offset + i * stride, size, "the atomic's operand");
  }
  const Update update = update_for(op, size * 8, operands[0], operands[1]);
  return location ? sim::apply_atomic(update.op, size * 8, location, update.operand, update.compare)
                  : 0;
}

void access_lane(Send& send, const Space& space, const LaneAccess& access, unsigned lane,
                 uint64_t address, unsigned data) {
  const unsigned size = access.memory_bytes;
  const unsigned stride = send.stride(access.simd, access.register_bytes);
  unsigned offset = lane * access.register_bytes;
  if (is_atomic(access.op)) {
    uint8_t* location = space.locate(address, size, Use::write).data;
    const uint64_t old = run_atomic(send, access.op, location, size, data + offset, stride);
    if (send.response_bytes()) send.respond(offset, old, access.register_bytes);
    return;
  }
  for (const unsigned component : set_bits(access.components)) {
    const uint64_t at = address + component * size;
    if (is_store(access.op)) {
      store(send, space.locate(at, size, Use::write), size, data + offset);
    } else {
      const Use use = component > 0 || send.is_helper(lane) ? Use::speculate : Use::read;
      load(send, space.locate(at, size, use), size, offset, access.register_bytes);
    }
    offset += stride;
  }
}

void poison_lane(Send& send, unsigned lane, unsigned lane_bytes, unsigned stride, unsigned count) {
  for (unsigned i = 0; i < count; ++i) {
    send.respond(i * stride + lane * lane_bytes, 0, lane_bytes, kAllBytes);
  }
}

void access_texel(Send& send, const sim::ImageView& view, const sim::TexelCoord& coord, LscOp op,
                  unsigned components, unsigned lane, unsigned data, unsigned stride) {
  unsigned offset = lane * 4;
  if (is_atomic(op)) {
    if (view.format->bytes != 4) send.refuse("image atomics need a 32-bit format");
    const uint64_t old = run_atomic(send, op, view.texel_at(coord), 4, data + offset, stride);
    if (send.response_bytes()) send.respond(offset, old);
    return;
  }
  sim::Texel texel = is_store(op) ? sim::Texel{} : sim::load_texel(view, coord);
  for (const unsigned component : set_bits(components)) {
    if (!is_store(op)) {
      send.respond(offset, texel[component]);
    } else if (view.format->channels[component].bits) {
      texel[component] = send.require(data + offset, 4, "the stored texel");
    }
    offset += stride;
  }
  if (is_store(op)) sim::store_texel(view, coord, texel);
}

}  // namespace

uint64_t aligned(const Send& send, uint64_t address, unsigned alignment) {
  if (address % alignment != 0 && send.thread.strict) {
    sim::fault(FaultKind::bad_instruction, "the address {:#x} is not a multiple of {}", address,
               alignment);
  }
  return address - address % alignment;
}

void access_lanes(Send& send, const Space& space, const LaneAccess& access) {
  const unsigned stride = send.stride(access.simd, access.register_bytes);
  const unsigned addresses = send.take(send.stride(access.simd, access.address_bytes));
  const unsigned data = send.take(data_parameters(access.op, access.components) * stride);
  const bool is_load = !is_store(access.op) && !is_atomic(access.op);

  for (const unsigned lane : set_bits(send.lanes & low_bits(access.simd))) {
    const unsigned at = addresses + lane * access.address_bytes;
    if (is_load && send.poison(at, access.address_bytes)) {
      poison_lane(send, lane, access.register_bytes, stride, std::popcount(access.components));
      continue;
    }
    const uint64_t address =
        (send.require(at, access.address_bytes, "the address") * access.address_scale +
         access.base) &
        low_bits(access.address_bytes == 8 ? 64 : 32);
    const uint64_t start =
        send.is_helper(lane) ? address : aligned(send, address, access.alignment);
    access_lane(send, space, access, lane, start, data);
    space.count(1, !is_load, is_atomic(access.op), address);
  }
}

void read_block(Send& send, const Space& space, uint64_t address, unsigned bytes) {
  for (unsigned offset = 0; offset < bytes; offset += 4) {
    load(send, space.locate(address + offset, 4, Use::speculate), 4, offset, 4);
  }
  space.count(1, false, false, address);
}

void write_block(Send& send, const Space& space, uint64_t address, unsigned bytes,
                 uint32_t dwords) {
  const unsigned data = send.take(send.stride(1, bytes));
  for (unsigned offset = 0; offset < bytes; offset += 4) {
    if (!(dwords >> (offset / 4 % 32) & 1)) continue;
    store(send, space.locate(address + offset, 4, Use::write), 4, data + offset);
  }
  space.count(1, true, false, address);
}

void access_image(Send& send, unsigned surface, LscOp op, unsigned simd, unsigned components) {
  const unsigned stride = send.stride(simd);
  const unsigned data_bytes = data_parameters(op, components) * stride;
  const unsigned coordinates = std::min((send.remaining() - data_bytes) / stride, 4U);
  const unsigned addresses = send.take(coordinates * stride);
  const unsigned data = send.take(data_bytes);
  const sim::Descriptor* image = send.thread.environment.surfaces.descriptor(surface);
  if (!image) return send.acknowledge();
  if (!image->image.format) {
    sim::fault(FaultKind::unmapped, "{} is not an image", sim::describe(image->id));
  }
  const sim::ImageView& view = image->image;
  const unsigned used = view.axes() + (view.arrayed || view.dim == sim::ImageDim::cube);

  for (const unsigned lane : set_bits(send.lanes & low_bits(simd))) {
    std::array<int32_t, 4> position{};
    bool poisoned = false;
    for (unsigned i = 0; i < coordinates; ++i) {
      const unsigned at = addresses + i * stride + lane * 4;
      if (i >= used && i < 3) continue;
      poisoned |= send.poison(at) != 0;
      position[i] =
          is_store(op) || is_atomic(op) ? send.require(at, 4, "the coordinate") : send.read(at);
    }
    sim::TexelCoord coord = view.coord_from(position);
    coord.level = position[3];
    access_texel(send, view, coord, op, components, lane, data, stride);
    if (poisoned) poison_lane(send, lane, 4, stride, std::popcount(components));
    ++send.thread.profile->image_accesses;
  }
}

}  // namespace caprock::intel
