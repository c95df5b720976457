#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace caprock::backend {

// One step of carrying out copies that all read before any writes.
struct CopyStep {
  enum class Kind : uint8_t {
    copy,     // Do copy `index`.
    save,     // Put the source of copy `index` in a temporary.
    restore,  // Write the destination of copy `index` from that temporary.
  };
  Kind kind;
  uint32_t index;
};

inline constexpr uint32_t kReadsNoDestination = UINT32_MAX;

// `reads[i]` is the copy whose destination copy `i` reads. Destinations are all different. One
// temporary is enough: each save is restored before the next.
std::vector<CopyStep> sequence_parallel_copies(std::span<const uint32_t> reads);

}  // namespace caprock::backend
