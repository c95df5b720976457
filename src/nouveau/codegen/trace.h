#pragma once

#include <cstdint>

#include "compiler/program/program.h"
#include "compiler/program/trace.h"
#include "nouveau/codegen/emit.h"

namespace caprock::nouveau {

// `registers` is how many the allocator could use.
void trace_program(const Program& program, const MachineCode& machine, uint32_t registers,
                   CompileTrace& trace);

}  // namespace caprock::nouveau
