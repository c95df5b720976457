#pragma once

#include <cstdint>
#include <string_view>

#include "util/bits.h"

namespace caprock::r600 {

// Cypress is Evergreen, with four vector slots and a transcendental one. Cayman has only the four.
enum class Chip : uint8_t { cypress, cayman };

constexpr std::string_view chip_name(Chip chip) {
  return chip == Chip::cypress ? "cypress" : "cayman";
}

inline constexpr unsigned kLanes = 64;
inline constexpr unsigned kChannels = 4;
inline constexpr std::string_view kChannelNames = "xyzw";

// The last four register numbers are temporaries that live for one ALU clause.
inline constexpr unsigned kNumGprs = 128;
inline constexpr unsigned kFirstClauseTemp = 124;

inline constexpr unsigned kTransSlot = 4;
inline constexpr unsigned kMaxSlots = 5;
inline constexpr std::string_view kSlotNames = "xyzwt";
constexpr unsigned slot_count(Chip chip) { return chip == Chip::cypress ? 5 : 4; }

inline constexpr unsigned kMaxLiterals = 4;          // In a group.
inline constexpr unsigned kMaxAluClauseWords = 128;  // Instructions and pairs of literals.
inline constexpr unsigned kMaxFetchClause = 16;
inline constexpr unsigned kMaxBurst = 16;

// An ALU clause locks up to four sets, each one or two adjacent lines of one constant buffer.
inline constexpr unsigned kKcacheSets = 4;
inline constexpr unsigned kKcacheLine = 16;  // Constants of four dwords.
inline constexpr unsigned kConstantsPerBuffer = 4096;

inline constexpr unsigned kNumConstantBuffers = 16;
inline constexpr unsigned kNumResources = 176;
inline constexpr unsigned kNumSamplers = 18;
inline constexpr unsigned kNumRats = 12;
inline constexpr unsigned kNumParameters = 32;
inline constexpr unsigned kMaxLdsBytes = 32 << 10;
inline constexpr unsigned kMaxScratchSlots = 4096;  // Of four dwords, for each lane.
inline constexpr unsigned kMaxWorkgroupSize = 1024;
inline constexpr unsigned kMaxStackEntries = 255;

// Export destinations.
inline constexpr unsigned kExportPosition = 60;
inline constexpr unsigned kExportMisc = 61;   // Point size, edge flag, layer, viewport.
inline constexpr unsigned kExportClip = 62;   // And 63.
inline constexpr unsigned kExportDepth = 61;  // Depth, stencil, sample mask.

// The stack entries that nested loops and pushed masks take. An entry has four elements: a loop
// takes four and a push one, and each chip keeps some for itself.
constexpr unsigned stack_entries(Chip chip, unsigned loops, unsigned pushes) {
  const unsigned elements = 4 * loops + pushes;
  if (elements == 0) return 0;
  const unsigned reserved = chip == Chip::cayman ? 2 : pushes != 0;
  return div_round_up(elements + reserved, 4);
}

}  // namespace caprock::r600
