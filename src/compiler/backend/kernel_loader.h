#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>

#include "compiler/program/compile_context.h"
#include "sim/executor.h"

namespace caprock {

// An OpenCL kernel as a vendor's compiler leaves it.
struct KernelFiles {
  // What describes the program's kernels. It may hold their code and data as well.
  std::string_view container;
  std::string_view name;  // May be empty if there is one kernel.
  // At most one of these, to run in place of the container's code.
  std::string_view code;
  std::string_view source;  // The back end's own input language.
};

struct KernelGrid {
  std::array<uint32_t, 3> local_size{};  // Zeros stand for the kernel's own, or for one thread.
  std::array<uint32_t, 3> global_offset{};
  uint32_t dimensions = 1;
};

struct LoadedKernel {
  // Its argument N is the buffer at binding 0.N: what a pointer points to, the bytes of a value, or
  // as many bytes as a pointer to local memory gets.
  std::unique_ptr<sim::Executor> executor;
  std::array<uint32_t, 3> local_size;
};

// A Target that can launch such kernels is one of these too.
class KernelLoader {
 public:
  virtual ~KernelLoader() = default;
  virtual LoadedKernel load_kernel(const KernelFiles& files, const KernelGrid& grid,
                                   CompileContext& context) const = 0;
};

}  // namespace caprock
