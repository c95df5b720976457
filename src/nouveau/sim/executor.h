#pragma once

#include <memory>

#include "nouveau/isa/launch_state.h"
#include "sim/executor.h"

namespace caprock::nouveau {

// Decodes the program's bytes, and looks for hazards in them, once.
std::unique_ptr<sim::Executor> make_executor(Chip chip, const Program& program);

}  // namespace caprock::nouveau
