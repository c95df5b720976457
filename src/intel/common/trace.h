#pragma once

#include <cstdint>
#include <span>

#include "compiler/program/program.h"
#include "compiler/program/trace.h"
#include "intel/dev/device_info.h"
#include "intel/isa/inst.h"
#include "intel/isa/messages.h"

namespace caprock::intel {

enum class ScratchUse : uint8_t { none, load, store };
ScratchUse scratch_use(const DeviceInfo& device, const Message& message);

// `code` is what `program` was assembled from. `lines` has a source line for each of its
// instructions but the scoreboard's `sync.nop`s.
void trace_program(const DeviceInfo& device, const Program& program, std::span<const Inst> code,
                   std::span<const uint32_t> lines, CompileTrace& trace);

}  // namespace caprock::intel
