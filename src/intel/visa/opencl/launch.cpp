// What an OpenCL runtime does between a compiled kernel and the hardware.

#include "intel/visa/opencl/launch.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

#include "intel/isa/launch_state.h"
#include "intel/sim/executor.h"
#include "intel/visa/finalizer.h"
#include "intel/visa/opencl/zebin.h"
#include "intel/visa/opencl/zeinfo.h"
#include "util/bits.h"
#include "util/diagnostic.h"
#include "util/file.h"

namespace caprock::visa {
namespace {

// A kernel finds its private memory from its thread's place in the chip, which the simulator keeps
// below this.
constexpr size_t kThreadPlaces = 256;
constexpr size_t kLocalAlignment = 128;

uint32_t cross_thread_bytes(const KernelInterface& interface) {
  uint32_t end = 0;
  for (const PayloadArgument& argument : interface.arguments)
    end = std::max(end, argument.offset + argument.size);
  return align_up(end, 32);
}

// Argument N's surface is binding 0.N.
intel::LaunchState launch_state_of(const intel::DeviceInfo& device,
                                   const KernelInterface& interface) {
  intel::LaunchState launch;
  launch.first_push_register = 1;
  const uint32_t own = device.has_compute_walker
                           ? interface.per_thread_bytes
                           : std::max<uint32_t>(interface.per_thread_bytes, device.grf_bytes);
  launch.compute.kernel_payload = {true, static_cast<uint16_t>(align_up(own, device.grf_bytes)),
                                   static_cast<uint16_t>(cross_thread_bytes(interface)),
                                   static_cast<uint8_t>(interface.inline_bytes)};
  for (const auto& [index, argument] : interface.surfaces) {
    launch.binding_table.resize(index + 1);
    launch.binding_table[index] = {intel::SurfaceKind::descriptor, {0, argument}};
  }
  return launch;
}

// One launch's cross-thread data, and the local memory that its arguments take.
class ArgumentWriter {
 public:
  ArgumentWriter(const KernelInterface& interface, const KernelGrid& grid,
                 const sim::Dispatch& dispatch, const sim::Resources& resources,
                 uint64_t private_memory)
      : data(cross_thread_bytes(interface)),
        shared_bytes(interface.shared_bytes),
        grid_(grid),
        dispatch_(dispatch),
        resources_(resources),
        private_memory_(private_memory) {
    for (const PayloadArgument& argument : interface.arguments) write(argument);
  }

  std::vector<uint8_t> data;
  uint64_t shared_bytes;

 private:
  const sim::BufferView& given(const PayloadArgument& argument) const {
    const sim::Descriptor* descriptor = resources_.find({0, argument.index});
    if (!descriptor)
      fail_bad_input("the kernel's argument {0} is missing: it is binding 0.{0}", argument.index);
    return descriptor->buffer;
  }

  template <class T>
  void put(const PayloadArgument& argument, const T& value) {
    std::memcpy(data.data() + argument.offset, &value,
                std::min<size_t>(sizeof value, argument.size));
  }

  void write_value(const PayloadArgument& argument) {
    const std::span<const uint8_t> bytes = given(argument).bytes;
    if (bytes.size() <= argument.source_offset)
      fail_bad_input("the kernel's argument {} needs {} bytes, and has {}", argument.index,
                     argument.source_offset + argument.size, bytes.size());
    std::copy_n(&bytes[argument.source_offset],
                std::min<size_t>(argument.size, bytes.size() - argument.source_offset),
                data.data() + argument.offset);
  }

  void write(const PayloadArgument& argument) {
    const std::string& type = argument.type;
    if (argument.address_mode == "slm") {
      shared_bytes = align_up(shared_bytes, kLocalAlignment);
      put(argument, shared_bytes);
      shared_bytes += given(argument).bytes.size();
    } else if (type == "arg_byvalue") {
      write_value(argument);
    } else if (type == "arg_bypointer" || type == "buffer_address") {
      if (argument.address_space == "image" || argument.address_space == "sampler")
        fail_unsupported("a kernel argument that is an image or a sampler");
      put(argument, given(argument).address);
    } else if (type == "local_size" || type == "enqueued_local_size") {
      put(argument, grid_.local_size);
    } else if (type == "global_id_offset") {
      put(argument, grid_.global_offset);
    } else if (type == "group_count" || type == "global_size") {
      std::array<uint32_t, 3> counts = dispatch_.groups;
      for (unsigned axis = 0; type == "global_size" && axis < 3; ++axis)
        counts[axis] *= grid_.local_size[axis];
      put(argument, counts);
    } else if (type == "work_dimensions") {
      put(argument, grid_.dimensions);
    } else if (type == "private_base_stateless") {
      put(argument, private_memory_);
    } else if (type != "buffer_offset") {
      fail_unsupported("a kernel argument of the type {}", type);
    }
  }

  const KernelGrid& grid_;
  const sim::Dispatch& dispatch_;
  const sim::Resources& resources_;
  uint64_t private_memory_;
};

class KernelExecutor final : public sim::Executor {
 public:
  KernelExecutor(const intel::DeviceInfo& device, KernelInterface interface, Program program,
                 const KernelGrid& grid)
      : device_(device),
        interface_(std::move(interface)),
        program_(std::move(program)),
        grid_(grid) {}

  sim::Profile run_compute(const sim::Dispatch& dispatch, const sim::Resources& given,
                           const sim::RunSettings& wanted) const override {
    sim::Memory memory = given.memory ? *given.memory : sim::Memory();
    std::vector<uint8_t> private_memory(kThreadPlaces * program_.simd_width *
                                        interface_.private_bytes);
    ArgumentWriter arguments(interface_, grid_, dispatch, given,
                             memory.map(private_memory).address);
    sim::Resources resources = given;
    resources.memory = &memory;
    resources.push_constants = std::move(arguments.data);
    Program program = program_;
    program.shared_bytes = std::min<uint64_t>(arguments.shared_bytes, UINT32_MAX);
    // Workgroups that ran side by side would share their private memory.
    sim::RunSettings settings = wanted;
    if (!private_memory.empty()) settings.threads = 1;
    return intel::make_executor(device_, program)->run_compute(dispatch, resources, settings);
  }

  sim::Profile run_vertices(const sim::VertexBatch&, const sim::Resources&,
                            const sim::RunSettings&) const override {
    fail_bad_input("a kernel is not a vertex shader");
  }
  sim::Profile run_fragments(const sim::FragmentBatch&, const sim::Resources&,
                             const sim::RunSettings&) const override {
    fail_bad_input("a kernel is not a fragment shader");
  }

 private:
  const intel::DeviceInfo& device_;
  KernelInterface interface_;
  Program program_;
  KernelGrid grid_;
};

using Interfaces = std::map<std::string, KernelInterface>;

const Interfaces::value_type& choose_kernel(const Interfaces& kernels, std::string_view name) {
  std::string known;
  for (const auto& kernel : kernels) {
    if (kernel.first == name || (name.empty() && kernels.size() == 1)) return kernel;
    known += (known.empty() ? "" : ", ") + kernel.first;
  }
  if (kernels.empty()) fail_bad_input("the program describes no kernel");
  if (name.empty()) fail_bad_input("choose a kernel with --entry: {}", known);
  fail_bad_input("the program has no kernel '{}'; it has {}", name, known);
}

void resolve(const Zebin& zebin, intel::LaunchState& launch, Program& program) {
  program.constant_data = zebin.constant_data();
  for (intel::Relocation& relocation : launch.relocations) {
    const uint32_t offset = zebin.offset_of(std::exchange(relocation.symbol, {}));
    if (relocation.value == intel::Relocation::Value::constant_data_low) relocation.delta = offset;
  }
}

}  // namespace

LoadedKernel load_kernel(const intel::DeviceInfo& device, const KernelFiles& files,
                         const KernelGrid& given_grid, Options options, CompileContext& context) {
  std::optional<Zebin> zebin;
  if (Zebin::starts(files.container)) zebin.emplace(files.container);
  Kernel source(device.grf_bytes);
  if (!files.source.empty()) read_kernel(files.source, source);
  const Interfaces kernels = read_zeinfo(zebin ? zebin->zeinfo() : files.container);
  const auto& kernel =
      choose_kernel(kernels, files.name.empty() ? std::string_view(source.name) : files.name);
  const KernelInterface& interface = kernel.second;

  KernelGrid grid = given_grid;
  if (!grid.local_size[0]) grid.local_size = interface.required_size;
  if (!grid.local_size[0]) grid.local_size = {interface.simd_width, 1, 1};
  const auto launch = std::make_shared<intel::LaunchState>(launch_state_of(device, interface));
  Program program{.simd_width = interface.simd_width,
                  .workgroup_size = grid.local_size,
                  .scratch_bytes = interface.scratch_bytes,
                  .launch = launch};
  if (!files.source.empty()) {
    options.inline_data = interface.inline_bytes != 0;
    Finalized finalized = finalize(source, device, options, context);
    program.code = std::move(finalized.program.code);
    program.scratch_bytes = finalized.program.scratch_bytes;
    launch->relocations = std::move(finalized.relocations);
  } else {
    if (files.code.empty() && !zebin) fail_bad_input("this describes kernels, but has no code");
    const auto code = files.code.empty() ? zebin->code_of(kernel.first) : as_bytes(files.code);
    program.code.assign(code.begin(), code.end());
    if (zebin) launch->relocations = zebin->relocations_of(kernel.first);
  }
  if (zebin) resolve(*zebin, *launch, program);
  return {std::make_unique<KernelExecutor>(device, interface, std::move(program), grid),
          grid.local_size};
}

}  // namespace caprock::visa
