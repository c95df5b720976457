#pragma once

// What INTEL_DEBUG prints on stderr.

#include <string>
#include <string_view>

#include "compiler/program/compile_context.h"
#include "compiler/program/program.h"
#include "intel/compiler/ir/shader.h"

namespace caprock::brw {

void dump_program(const Shader& shader, const Program& program, std::string_view name);
void dump_pressure(const Shader& shader);

// A remark, and under INTEL_DEBUG=perf a line on stderr.
void report_slowdown(CompileContext& context, std::string text);

}  // namespace caprock::brw
