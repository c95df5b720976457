#pragma once

#include <array>
#include <cstdint>

#include "intel/isa/hazard.h"

namespace caprock::intel {

// The instructions of one thread that may still be running.
class HazardTracker {
 public:
  void reset();
  void drain_pipes();

  // Does the instruction's waits, and faults if they are too few. `issue` must outlive the
  // tracker's next reset, unless it `is_temporary`.
  void issue(const DeviceInfo& device, const Issue& issue, bool is_temporary = false);

 private:
  static constexpr unsigned kRing = 16;
  static constexpr unsigned kTokens = 32;

  struct InOrderPipe {
    std::array<const Issue*, kRing> ring;
    uint32_t issued = 0;
    uint32_t running = 0;  // The newest so many.
  };

  void check(const DeviceInfo& device, const Issue& later) const;

  std::array<InOrderPipe, kPipeCount> pipes_;
  std::array<const Issue*, kTokens> holders_;
  // For each token, itself and the later ones of its unit: waiting for any of them shows that it
  // has read.
  std::array<uint32_t, kTokens> followers_;
  uint32_t tokens_reading_ = 0;
  uint32_t tokens_writing_ = 0;
  std::array<Issue, kPipeCount * kRing + kTokens> copies_;
};

}  // namespace caprock::intel
