#pragma once

#include <memory>

#include "compiler/nir/compiler_options.h"
#include "compiler/program/program.h"
#include "intel/compiler/ir/shader.h"
#include "intel/compiler/select/survey.h"

namespace caprock::brw {

// The NIR that select_instructions takes on this device.
nir::CompilerOptions nir_options_for(const intel::DeviceInfo& device);

// Also fills in the program's launch state and constant data. Leaves `nir` as it is.
std::unique_ptr<Shader> select_instructions(const nir::Shader& nir, const Survey& survey,
                                            const StageKey& key, const intel::DeviceInfo& device,
                                            unsigned width, Program& program);

}  // namespace caprock::brw
