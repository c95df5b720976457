#pragma once

// What the old data port and LSC have in common. Each function takes the rest of the payload:
// the addresses, if it says so, then the data.

#include <cstdint>

#include "intel/isa/messages.h"
#include "intel/sim/send.h"
#include "intel/sim/space.h"

namespace caprock::intel {

// Hardware ignores the low bits; in strict mode, any that are set are a fault.
uint64_t aligned(const Send& send, uint64_t address, unsigned alignment);

// An address for each lane.
struct LaneAccess {
  LscOp op = LscOp::load;
  unsigned simd = 8;
  unsigned components = 1;  // A bit for each of the consecutive ones in memory.
  unsigned memory_bytes = 4;
  unsigned register_bytes = 4;
  unsigned address_bytes = 4;
  unsigned address_scale = 1;
  int64_t base = 0;
  unsigned alignment = 1;
};
void access_lanes(Send& send, const Space& space, const LaneAccess& access);

// Consecutive bytes. A write takes dword N only if bit N % 32 of `dwords` is set.
void read_block(Send& send, const Space& space, uint64_t address, unsigned bytes);
void write_block(Send& send, const Space& space, uint64_t address, unsigned bytes, uint32_t dwords);

// `components` is a bit for each of red, green, blue and alpha.
void access_image(Send& send, unsigned surface, LscOp op, unsigned simd, unsigned components);

}  // namespace caprock::intel
