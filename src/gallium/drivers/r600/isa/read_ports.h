#pragma once

// A group reads its operands over three cycles. In each, every channel delivers one register; an
// instruction's bank swizzle says in which cycle each of its sources is read.

#include <array>
#include <cstdint>
#include <span>

#include "gallium/drivers/r600/isa/chip.h"
#include "util/small_vector.h"

namespace caprock::r600 {

struct PortRead {
  enum class Kind : uint8_t {
    free,      // Parameters and the LDS queue.
    gpr,       // `id` tells registers apart.
    kcache,    // `id` tells constants apart.
    constant,  // Literal or inline.
    previous,  // PV or PS.
  };

  Kind kind = Kind::free;
  uint8_t chan = 0;
  uint32_t id = 0;
};

struct SlotReads {
  InlineVector<PortRead, 3> reads;
  bool trans = false;
  bool fixed = false;  // `bank_swizzle` is not a choice.
  uint8_t bank_swizzle = 0;
};

inline constexpr uint8_t kBankSwizzle210 = 5;  // What interpolation must use.

// The constant cache delivers two halves (xy or zw) of constants to a group.
class KcachePorts {
 public:
  bool reserve(uint32_t id, unsigned chan) {
    const uint32_t half = 2 * id + chan / 2;
    for (uint32_t reserved : halves_)
      if (reserved == half) return true;
    if (halves_.full()) return false;
    halves_.push_back(half);
    return true;
  }

 private:
  InlineVector<uint32_t, 2> halves_;
};

// The register ports of one group.
class GprPorts {
 public:
  // Takes the ports that the slot needs under `bank_swizzle`. Failure may leave some taken.
  bool reserve(const SlotReads& slot, unsigned bank_swizzle);
  // Tries each bank swizzle, and keeps the first that fits. Failure changes nothing.
  bool reserve_any(SlotReads& slot);

 private:
  std::array<std::array<uint32_t, kChannels>, 3> readers_{};  // An id plus one.
};

// Searches for bank swizzles under which the whole group fits. Failure changes nothing.
bool assign_bank_swizzles(std::span<SlotReads> slots, GprPorts& ports);

}  // namespace caprock::r600
