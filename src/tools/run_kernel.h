#pragma once

#include <string>
#include <string_view>

#include "compiler/backend/kernel_loader.h"
#include "compiler/backend/target.h"
#include "tools/command.h"
#include "tools/input_file.h"

namespace caprock::tools {

// The options of `run` for the kernels of an OpenCL program.
struct KernelArguments {
  void declare(Arguments& arguments);

  // Whether the file is to run as such a kernel.
  bool apply_to(std::string_view path) const;
  LoadedKernel load(const InputFile& file, std::string_view bytes, std::string_view name,
                    uint32_t dimensions, const Target* target, CompileContext& context) const;

  std::string zeinfo;
  std::string local_size;
};

}  // namespace caprock::tools
