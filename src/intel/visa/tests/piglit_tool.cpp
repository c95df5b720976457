// Runs piglit's OpenCL tests on the simulator, with IGC's machine code and with ours:
//   visa_piglit_tool DEVICE OPTIONS PROGRAM_FOLDER...
// Prints `KERNEL<tab>IGC's outcome<tab>ours` for each kernel that has tests.

#include <cstdio>
#include <filesystem>

#include "intel/isa/launch_state.h"
#include "intel/sim/executor.h"
#include "intel/visa/finalizer.h"
#include "intel/visa/tests/piglit.h"
#include "intel/visa/zeinfo.h"
#include "util/bits.h"
#include "util/file.h"

namespace caprock::visa {
namespace {

constexpr size_t kPrivateMemoryBytes = 1 << 20;

bool is_shared(const KernelInterface& interface, uint32_t index) {
  return std::ranges::any_of(interface.arguments, [index](const PayloadArgument& argument) {
    return argument.index == index && argument.address_mode == "slm";
  });
}

void run_test(const intel::DeviceInfo& device, const KernelInterface& interface, Program program,
              const piglit::Test& test) {
  if (test.needs_images) fail_unsupported("images");
  std::map<uint32_t, piglit::Argument> arguments = test.inputs;
  for (const auto& [index, output] : test.outputs) {
    piglit::Argument& argument = arguments[index];
    argument.is_buffer = true;
    // What the kernel leaves unwritten must not pass for a zero.
    argument.bytes.resize(std::max(argument.bytes.size(), output.bytes.size()), 0xa5);
  }

  sim::Memory memory;
  sim::Resources resources;
  resources.memory = &memory;
  std::vector<uint8_t> private_memory(kPrivateMemoryBytes);
  KernelLaunch launch{
      {}, test.local_size, test.global_offset, test.dimensions, memory.map(private_memory).address};
  for (unsigned axis = 0; axis < 3; ++axis)
    launch.groups[axis] = test.global_size[axis] / test.local_size[axis];
  for (auto& [index, argument] : arguments) {
    launch.arguments[index].value = argument.bytes;
    if (is_shared(interface, index)) {
      launch.arguments[index].address = align_up(program.shared_bytes, 128);
      program.shared_bytes = launch.arguments[index].address + argument.bytes.size();
    } else if (argument.is_buffer) {
      const sim::BufferView view = memory.map(argument.bytes);
      launch.arguments[index].address = view.address;
      resources.bind({.id = {0, index}, .buffer = view});
    }
  }
  resources.push_constants = cross_thread_data(interface, launch);
  program.workgroup_size = test.local_size;
  intel::make_executor(device, program)
      ->run_compute({launch.groups}, resources, {.strict = false, .step_limit = 500'000});
  for (const auto& [index, output] : test.outputs) {
    const std::string difference = piglit::compare(output, arguments[index].bytes);
    if (!difference.empty()) fail_finding("argument {}: {}", index, difference);
  }
}

// Our code, launched as IGC's is.
Program finalize_file(const intel::DeviceInfo& device, const KernelInterface& interface,
                      const std::string& path, Options options) {
  const std::string text = read_file(path);
  Kernel kernel(device.grf_bytes);
  read_kernel(text, kernel);
  options.inline_data = interface.inline_bytes != 0;
  CompileContext context;
  const Program ours = finalize(kernel, device, options, context).program;
  Program program = adapt_kernel(device, interface, ours.code);
  program.scratch_bytes = ours.scratch_bytes;
  return program;
}

template <class Work>
std::string outcome_of(Work work) {
  try {
    work();
    return "pass";
  } catch (const Error& error) {
    std::string message = error.message;
    std::ranges::replace(message, '\n', ' ');
    return message;
  }
}

void run_program(const intel::DeviceInfo& device, const Options& options,
                 const std::string& folder) {
  if (!std::filesystem::exists(folder + "/zeinfo.yaml")) return;
  const std::vector<piglit::Test> tests = piglit::read_tests(read_file(folder + "/test.txt"));
  for (const auto& entry : read_zeinfo(read_file(folder + "/zeinfo.yaml"))) {
    const std::string stem = folder + "/" + entry.first;
    const KernelInterface& interface = entry.second;
    const auto is_wanted = [&](const piglit::Test& test) {
      return test.kernel == entry.first && !test.outputs.empty();
    };
    if (std::ranges::none_of(tests, is_wanted) || !std::filesystem::exists(stem + ".dat")) continue;
    const auto run_all = [&](const Program& program) {
      for (const piglit::Test& test : tests)
        if (is_wanted(test)) run_test(device, interface, program, test);
    };
    const std::string theirs = outcome_of(
        [&] { run_all(adapt_kernel(device, interface, as_bytes(read_file(stem + ".dat")))); });
    const std::string ours =
        outcome_of([&] { run_all(finalize_file(device, interface, stem + ".visaasm", options)); });
    fmt::print("{}\t{}\t{}\n", stem, theirs, ours);
  }
}

}  // namespace
}  // namespace caprock::visa

int main(int argc, char** argv) try {
  const auto* device = argc > 3 ? caprock::intel::find_device(argv[1]) : nullptr;
  if (!device) caprock::fail_bad_input("usage: visa_piglit_tool DEVICE OPTIONS PROGRAM_FOLDER...");
  caprock::visa::Options options;
  caprock::visa::parse_options(argv[2], options);
  for (int i = 3; i < argc; ++i) caprock::visa::run_program(*device, options, argv[i]);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
