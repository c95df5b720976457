#include <atomic>

#include "intel/sim/addresses.h"
#include "intel/sim/memory_access.h"
#include "sim/fault.h"
#include "util/bits.h"

namespace caprock::intel {
namespace {

// The only surface state that threads are given is that of their scratch memory.
bool is_scratch(const Send& send, const LscMessage& message) {
  if (message.address_type != LscAddressType::ss) return false;
  const bool is_offset = send.inst.ex_bso || send.thread.device.encoding == Encoding::xe2;
  return (send.message.ex_desc & ~0x7ff) == (is_offset ? kScratchAddress >> 4 : kScratchAddress);
}

Space space_of(const Send& send, const LscMessage& message) {
  Thread& thread = send.thread;
  if (message.sfid == Sfid::slm) return Space::shared(thread);
  if (message.address_type == LscAddressType::bti)
    return Space::of_surface(thread, message.surface);
  if (message.address_type == LscAddressType::bss) fail_unsupported("bindless surfaces");
  if (message.address_type == LscAddressType::ss && !is_scratch(send, message)) {
    sim::fault(sim::FaultKind::unmapped, "no surface state is at {:#x}", send.message.ex_desc);
  }
  return message.address_bytes == 8 ? Space::flat64(thread) : Space::flat32(thread);
}

void run_transposed(Send& send, const LscMessage& message, int64_t base) {
  const unsigned size = memory_bytes(message.data_size);
  const unsigned bytes = message.components * size;
  if (size < 4 || send.inst.exec_size != 1 || is_atomic(message.op)) {
    send.refuse("only SIMD1 loads and stores of dwords or qwords are transposed");
  }
  const unsigned at = send.take(send.stride(1));
  if (message.op == LscOp::load && send.poison(at, message.address_bytes)) {
    for (unsigned i = 0; i < bytes; i += 4) send.respond(i, 0, 4, 0xff);
    return;
  }
  const uint64_t address =
      aligned(send, send.require(at, message.address_bytes, "the address") + base, size);
  if (message.op == LscOp::load) {
    read_block(send, space_of(send, message), address, bytes);
  } else {
    write_block(send, space_of(send, message), address, bytes, ~0U);
  }
}

void run_untyped(Send& send, const LscMessage& message) {
  const int64_t base = int64_t{message.offset} + (is_scratch(send, message) ? kScratchAddress : 0);
  if (message.transpose) return run_transposed(send, message, base);
  if (message.components > 8) send.refuse("it has too many components");

  LaneAccess access{message.op, send.inst.exec_size};
  access.components = has_cmask(message.op) ? message.channel_mask : low_bits(message.components);
  access.memory_bytes = memory_bytes(message.data_size);
  access.register_bytes = register_bytes(message.data_size);
  access.address_bytes = message.address_bytes;
  access.base = base;
  // Single elements may lie anywhere.
  if (access.components != 1 || is_atomic(message.op)) access.alignment = access.memory_bytes;
  access_lanes(send, space_of(send, message), access);
}

}  // namespace

bool receive_lsc(Send& send) {
  const auto message = decode_lsc(send.thread.device, send.message);
  if (!message || message->sfid == Sfid::urb) return false;
  if (message->op == LscOp::fence) {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    send.acknowledge();
  } else if (message->sfid != Sfid::tgm) {
    run_untyped(send, *message);
  } else if (message->address_type == LscAddressType::bti) {
    access_image(send, message->surface, message->op, send.inst.exec_size, message->channel_mask);
  } else {
    fail_unsupported("bindless surfaces");
  }
  return true;
}

}  // namespace caprock::intel
