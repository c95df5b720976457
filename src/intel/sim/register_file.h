#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#include "intel/isa/accesses.h"

namespace caprock::intel {

// A thread's registers, at the addresses of accesses.h. Each byte is poisoned until it is given a
// value that no poisoned byte went into; flags are followed bit by bit.
class RegisterFile {
 public:
  void reset(const DeviceInfo& device);

  uint8_t* data() { return bytes_.data(); }
  const uint8_t* data() const { return bytes_.data(); }

  template <class T>
  T get(unsigned address) const {
    T value;
    std::memcpy(&value, &bytes_[address], sizeof value);
    return value;
  }
  template <class T>
  void define(unsigned address, const T& value) {
    define_bytes(address, &value, sizeof value);
  }
  void define_bytes(unsigned address, const void* source, unsigned size);

  // A bit for each of up to 8 bytes.
  uint8_t poison(unsigned address, unsigned size) const;
  void set_poison(unsigned address, unsigned size, uint8_t poison);
  void clear_poison(unsigned begin, unsigned end);
  // May say so of a footprint with gaps, or in the flags, that has none.
  bool may_be_poisoned(const Footprint& footprint) const {
    for (unsigned block = footprint.begin / 64; block * 64 < footprint.end; ++block) {
      if (poison_[block] & footprint.pattern) return true;
    }
    return false;
  }

  // The 32 flag bits from a 16-bit sub-register on.
  uint32_t flags(unsigned flag) const { return get<uint32_t>(kFlagBase + flag * 2); }
  uint32_t flag_poison(unsigned flag) const;
  void set_flags(unsigned flag, uint32_t mask, uint32_t values, uint32_t poison);

  // An integer accumulator keeps more bits than its dwords show.
  int32_t& accumulator_high(unsigned address) {
    return accumulator_high_[(address - kAccumulatorBase) / 4];
  }

 private:
  static constexpr unsigned kBlocks = kRegisterSpaceBytes / 64 + 2;

  alignas(64) std::array<uint8_t, kBlocks * 64> bytes_;
  std::array<uint64_t, kBlocks> poison_;
  std::array<uint8_t, 64> flag_poison_;
  std::array<int32_t, kAccumulatorBytes / 4> accumulator_high_;
};

}  // namespace caprock::intel
