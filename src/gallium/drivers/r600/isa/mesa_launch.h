#pragma once

#include <nlohmann/json_fwd.hpp>

#include "compiler/program/program.h"
#include "gallium/drivers/r600/isa/launch_state.h"

namespace caprock::r600 {

// The launch state that Mesa's driver would set up, from the description beside one of its dumps.
void read_mesa_launch(const nlohmann::json& dump, Program& program, LaunchState& launch);

}  // namespace caprock::r600
