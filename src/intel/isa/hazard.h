#pragma once

// When one instruction must wait for another (see swsb.h). The simulator follows one path with
// this, and the eu.scoreboard rule all of them.

#include <cstdint>
#include <optional>
#include <string>

#include "intel/dev/device_info.h"
#include "intel/isa/accesses.h"
#include "intel/isa/inst.h"

namespace caprock::intel {

inline constexpr unsigned kPipeCount = 5;  // By Pipe; `none` is unused.

inline constexpr uint8_t kMathUnit = 16;

// An instruction as the scoreboard sees it.
struct Issue {
  Accesses accesses;
  uint32_t offset = 0;  // In the code.
  Pipe pipe = Pipe::none;
  bool out_of_order = false;
  uint8_t unit = 0;   // Out of order: its SFID, or kMathUnit. A unit reads its sources in order.
  int8_t token = -1;  // The one that it sets.

  // What it waits for first.
  uint8_t distance = 0;
  uint8_t distance_pipes = 0;  // A bit for each Pipe.
  uint32_t tokens_read = 0;
  uint32_t tokens_written = 0;
};

Issue issue_of(const DeviceInfo& device, const Inst& inst, uint32_t offset);

// Nothing could wait for such an instruction. The last of an atomic group has the token for all.
bool lacks_token(const DeviceInfo& device, const Inst& inst);

struct Hazard {
  enum class Kind : uint8_t { read_after_write, write_after_write, write_after_read };
  Kind kind;
  unsigned address;
};

inline bool may_conflict(const Accesses& earlier, const Accesses& later) {
  return (earlier.write_summary & (later.read_summary | later.write_summary)) |
         (earlier.read_summary & later.write_summary);
}

// `earlier` is still running; `is_reading` says whether it may yet read its sources.
std::optional<Hazard> find_hazard(const Issue& earlier, bool is_reading, const Issue& later);

// `distance` is how far back an in-order `earlier` is.
std::string describe(const DeviceInfo& device, const Hazard& hazard, const Issue& earlier,
                     unsigned distance);

}  // namespace caprock::intel
