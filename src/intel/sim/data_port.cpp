#include <atomic>

#include "intel/sim/memory_access.h"
#include "util/bits.h"

namespace caprock::intel {
namespace {

using enum DataPortOp;

class DataPort {
 public:
  DataPort(Send& send, const DataPortMessage& message)
      : send_(send), message_(message), op_(operation_of(message)) {
    if (always_has_header(message.op) && !message.header) send.refuse("it needs a header");
    if (message.constant_cache && op_ != LscOp::load)
      send.refuse("the constant cache is read-only");
    if (message.header) send.take(32);
  }

  void run() {
    if (message_.op == fence) {
      std::atomic_thread_fence(std::memory_order_seq_cst);
      send_.acknowledge();
    } else if (always_has_header(message_.op)) {
      run_block();
    } else if (message_.op >= typed_read && message_.op <= typed_atomic) {
      mask_by_header(message_.high_slots ? 8 : 0);
      access_image(send_, message_.surface, op_, 8, message_.channel_mask);
    } else {
      run_lanes();
    }
  }

 private:
  bool is_a64() const { return message_.op >= a64_untyped_read; }
  bool is_scratch() const { return message_.op == scratch_read || message_.op == scratch_write; }

  Space space() const {
    if (is_a64()) return Space::flat64(send_.thread);
    return Space::of_surface(send_.thread, is_scratch() ? kBtiStateless : message_.surface);
  }

  uint32_t header(unsigned dword) const { return send_.require(dword * 4, 4, "the header"); }

  uint32_t stateless_base() const {
    const bool is_stateless = is_scratch() || message_.surface == kBtiStateless ||
                              message_.surface == kBtiStatelessNonCoherent;
    return message_.header && is_stateless && !is_a64() ? header(5) & ~0x3ff : 0;
  }

  void mask_by_header(unsigned first_slot) {
    if (message_.header) send_.lanes &= send_.require(28, 2, "the header's mask") >> first_slot;
  }

  void run_lanes() {
    LaneAccess access{op_, message_.simd, message_.channel_mask, message_.data_bytes};
    access.register_bytes = message_.data_bytes == 8 ? 8 : 4;
    access.simd = std::max(message_.simd, send_.thread.device.min_simd_width);
    if (message_.element_bytes > 1) {
      access.components = low_bits(message_.data_bytes / message_.element_bytes);
      access.memory_bytes = access.register_bytes = message_.element_bytes;
    }
    access.address_bytes = is_a64() ? 8 : 4;
    access.base = stateless_base();
    switch (message_.op) {
      case dword_scattered_read:
      case dword_scattered_write: access.address_scale = 4; [[fallthrough]];
      case byte_scattered_read:
      case byte_scattered_write:
        if (message_.header) access.base += header(2) * access.address_scale;
        break;
      case a64_byte_scattered_read:
      case a64_byte_scattered_write: break;
      default: access.alignment = message_.data_bytes; mask_by_header(0);
    }
    access_lanes(send_, space(), access);
  }

  uint64_t block_address() const {
    if (is_a64()) return send_.require(0, 8, "the address");
    if (is_scratch()) return stateless_base() + message_.scratch_offset;
    return stateless_base() +
           uint64_t{header(2)} * (message_.op == unaligned_oword_block_read ? 1 : 16);
  }

  void run_block() {
    const bool offset_is_poisoned =
        !is_scratch() && send_.poison(is_a64() ? 0 : 8, is_a64() ? 8 : 4);
    if (op_ == LscOp::load && offset_is_poisoned) {
      for (unsigned i = 0; i < message_.block_bytes; i += 8) send_.respond(i, 0, 8, 0xff);
      return;
    }
    const unsigned alignment =
        message_.op == unaligned_oword_block_read || message_.unaligned ? 4 : 16;
    const uint64_t address = aligned(send_, block_address(), alignment);
    if (op_ == LscOp::load) return read_block(send_, space(), address, message_.block_bytes);
    uint32_t dwords = send_.lanes;
    for (unsigned width = send_.inst.exec_size; width < 32; width *= 2) dwords |= dwords << width;
    write_block(send_, space(), address, message_.block_bytes, dwords);
  }

  Send& send_;
  const DataPortMessage& message_;
  LscOp op_;
};

}  // namespace

bool receive_data_port(Send& send) {
  const auto message = decode_data_port(send.message.sfid, send.message.desc);
  if (message) DataPort(send, *message).run();
  return message.has_value();
}

}  // namespace caprock::intel
