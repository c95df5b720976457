#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

namespace caprock::spirv {

// Runs `work` in a child process with limits on CPU time and memory, and returns its result or
// throws its Error. glslang and SPIRV-Tools crash or run without end on some inputs (a macro that
// doubles forty times is enough); that becomes bad input, blamed on `library`. `forked` runs
// in the caller once the child exists.
std::vector<uint32_t> run_isolated(std::string_view library, uint32_t cpu_seconds,
                                   const std::function<std::vector<uint32_t>()>& work,
                                   const std::function<void()>& forked = {});

}  // namespace caprock::spirv
