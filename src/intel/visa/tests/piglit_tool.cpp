// Runs piglit's OpenCL tests on the simulator, with IGC's machine code and with ours:
//   visa_piglit_tool DEVICE OPTIONS PROGRAM_FOLDER...
// Prints `KERNEL<tab>IGC's outcome<tab>ours` for each kernel that has tests.

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "intel/visa/opencl/launch.h"
#include "intel/visa/opencl/zebin.h"
#include "intel/visa/opencl/zeinfo.h"
#include "intel/visa/tests/piglit.h"
#include "util/diagnostic.h"
#include "util/file.h"

namespace caprock::visa {
namespace {

void run_test(const intel::DeviceInfo& device, const KernelFiles& files, const Options& options,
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
  for (auto& [index, argument] : arguments)
    resources.bind({.id = {0, index}, .buffer = memory.map(argument.bytes)});
  sim::Dispatch dispatch;
  for (unsigned axis = 0; axis < 3; ++axis)
    dispatch.groups[axis] = test.global_size[axis] / test.local_size[axis];
  // The corpus's `finalize` verifies each kernel once; here it is finalized for each of its tests.
  CompileContext context{.options = {.validate = false}};
  load_kernel(device, files, {test.local_size, test.global_offset, test.dimensions}, options,
              context)
      .executor->run_compute(dispatch, resources, {.strict = false, .step_limit = 500'000});
  for (const auto& [index, output] : test.outputs) {
    const std::string difference = piglit::compare(output, arguments[index].bytes);
    if (!difference.empty()) fail_finding("argument {}: {}", index, difference);
  }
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
  if (!std::filesystem::exists(folder + "/program.zebin")) return;
  const std::vector<piglit::Test> tests = piglit::read_tests(read_file(folder + "/test.txt"));
  const std::string zebin = read_file(folder + "/program.zebin");
  for (const auto& entry : read_zeinfo(Zebin(zebin).zeinfo())) {
    const std::string stem = folder + "/" + entry.first;
    const auto is_wanted = [&](const piglit::Test& test) {
      return test.kernel == entry.first && !test.outputs.empty();
    };
    if (std::ranges::none_of(tests, is_wanted) || !std::filesystem::exists(stem + ".dat")) continue;
    const auto outcome_with = [&](std::string_view source) {
      return outcome_of([&] {
        for (const piglit::Test& test : tests)
          if (is_wanted(test)) run_test(device, {zebin, entry.first, {}, source}, options, test);
      });
    };
    const std::string theirs = outcome_with({});
    const std::string ours = outcome_with(read_file(stem + ".visaasm"));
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
