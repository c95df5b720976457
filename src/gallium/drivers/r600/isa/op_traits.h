#pragma once

// The vocabulary in which opcodes.xml describes each opcode.

#include <cstdint>

#include "gallium/drivers/r600/isa/chip.h"

namespace caprock::r600 {

struct AluInst;
struct CfInst;
struct FetchInst;

// Which slots of a group an ALU instruction takes.
enum class Unit : uint8_t {
  any,     // Its destination's channel, or the transcendental slot.
  vector,  // Its destination's channel.
  trans,   // The transcendental slot. Cayman runs it in x, y and z together, and w if it writes w.
  pair,    // x and y, or z and w.
  quad,    // All four vector slots.
};

enum class AluFamily : uint8_t {
  plain,
  set,        // A comparison that gives all ones or zero.
  set_float,  // One that gives 1.0 or 0.0.
  select,     // The second source if the first compares so with zero, else the third.
  pred,
  kill,
  lds,
  lds_return,  // Leaves a result in the LDS queue.
  state,       // Barriers, and loads of the address and index registers.
};

enum class Condition : uint8_t { none, e, ne, gt, ge };
enum class AluType : uint8_t { float_, int_, uint };

enum class CfKind : uint8_t { flow, alu, alu_ext, fetch, export_, memory, rat };
enum class FetchKind : uint8_t { buffer, scratch, texture };
// Where a filtering instruction's level of detail comes from.
enum class FetchLevel : uint8_t { none, implicit, explicit_, bias, zero, gradients, gather };

}  // namespace caprock::r600
