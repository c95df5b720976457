#pragma once

#include "compiler/backend/kernel_loader.h"
#include "intel/dev/device_info.h"
#include "intel/visa/options.h"

namespace caprock::visa {

// The container is a zebin or its `.ze_info`. `options` finalize the source, which is vISA.
LoadedKernel load_kernel(const intel::DeviceInfo& device, const KernelFiles& files,
                         const KernelGrid& grid, Options options, CompileContext& context);

}  // namespace caprock::visa
