#pragma once

#include "compiler/program/compile_context.h"
#include "compiler/program/program.h"
#include "intel/dev/device_info.h"

namespace caprock::brw {

// Takes NIR that was lowered and optimised under nir_options_for(device), and may change it.
Program compile(nir::Shader& nir, const intel::DeviceInfo& device, CompileContext& context);

}  // namespace caprock::brw
