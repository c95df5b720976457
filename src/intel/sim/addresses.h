#pragma once

// The addresses and handles that the simulated driver hands to threads. Programs find them in
// their payloads and relocations; the values are arbitrary, but far apart.

#include <cstdint>

namespace caprock::intel {

// Flat 32-bit addresses.
inline constexpr uint32_t kScratchAddress = 0x0400'0000;
inline constexpr uint32_t kPushDataAddress = 0x0800'0000;

// A flat 64-bit address, above those of sim::Memory.
inline constexpr uint64_t kConstantDataAddress = 0x7fff'0000'0000;

inline constexpr uint32_t kSamplerStateAddress = 0x0001'0000;
inline constexpr uint32_t kBarrierId = 0x0500'0000;
inline constexpr uint32_t kUrbAddress = 0x0010'0000;

}  // namespace caprock::intel
