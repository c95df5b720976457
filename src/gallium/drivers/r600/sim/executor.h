#pragma once

#include <memory>

#include "compiler/program/program.h"
#include "sim/executor.h"

namespace caprock::r600 {

// Decodes the program's bytes once, for any number of runs.
std::unique_ptr<sim::Executor> make_executor(const Program& program);

}  // namespace caprock::r600
