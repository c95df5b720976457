#pragma once

// The software scoreboard: what hardware leaves to the compiler from Gfx12 on.
//
// In-order instructions. Each runs in one pipe (`execution_pipe`); sync is in none. A distance
// counts the instructions issued to that pipe, on the path taken and whether or not any channel was
// enabled. Waiting for one also waits for the older ones in its pipe, and one that is more than
// `pipe_depth` back has finished. A wait is needed before reading or overwriting what such an
// instruction writes, and before overwriting what it reads from another pipe or out of order.
// Within a pipe, writes stay in order, and accumulators need no wait. Flags and a0 never need one.
// A jump that is taken outlasts the in-order instructions before it: Intel's compiler counts on
// that, though Mesa does not.
//
// Out-of-order instructions (sends, dpas; math before XeHPC) set a token, first waiting for its
// last holder. `$n.src` waits until the sources have been read, `$n.dst` until the result is
// written too. Only a send with EOT needs no token. One shared function reads its sends' payloads
// in order.

#include "intel/dev/device_info.h"
#include "intel/isa/inst.h"

namespace caprock::intel {

bool is_out_of_order(const DeviceInfo& device, const Inst& inst);

// `none` for sync and out-of-order instructions. Gfx12 has one pipe, here called `float_`. Later
// chips go by the destination's type, and run jumps in the integer pipe.
Pipe execution_pipe(const DeviceInfo& device, const Inst& inst);

// The pipe that a distance without a pipe refers to: it goes by the sources' types.
Pipe implied_pipe(const DeviceInfo& device, const Inst& inst);

constexpr unsigned pipe_depth(Pipe pipe) { return pipe == Pipe::long_ ? 14 : 10; }

// A distance alone, or a token alone, always fits. Together they fit as follows, where "own" is
// Pipe::none; the rest goes on a `sync.nop` before the instruction.
//   Gfx12:   own + set (out of order), own + dst (in order)
//   Gfx12.5: all + set (send), own + set (math, dpas), own + dst (in order)
//   XeHPC and Xe2: own + any token (dpas);
//            all, float or int + set (send); own + dst, own + src, all + dst (others)
bool can_encode(const DeviceInfo& device, Opcode opcode, Swsb swsb);

}  // namespace caprock::intel
