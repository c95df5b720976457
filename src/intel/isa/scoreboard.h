#pragma once

#include <vector>

#include "intel/dev/device_info.h"
#include "intel/isa/inst.h"

namespace caprock::intel {

// The program with tokens and waits for every hazard of swsb.h, on `sync.nop`s where they do not
// fit an instruction, and with its jump targets renumbered. Control flow need not be structured.
// A send whose descriptor is in a0 must still have its lengths in `desc` and `ex_desc`.
// Devices with a hardware scoreboard get no annotations.
//
// With `stall`, each instruction waits for all before it, to rule the scoreboard out as a cause.
std::vector<Inst> insert_scoreboard(const DeviceInfo& device, std::vector<Inst> program,
                                    bool stall = false);

}  // namespace caprock::intel
