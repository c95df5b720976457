#pragma once

#include <memory>

#include "compiler/program/program.h"
#include "intel/dev/device_info.h"
#include "sim/executor.h"

namespace caprock::intel {

// The EU simulator. `program.launch` is an intel::LaunchState. Code that does not decode is bad
// input. See docs/intel-simulator.md.
std::unique_ptr<sim::Executor> make_executor(const DeviceInfo& device, const Program& program);

}  // namespace caprock::intel
