// Runs one of Mesa's binaries for a miscompile case, and prints the 256 words that it writes:
//   run_mesa_case DEVICE DUMP   (DUMP.bin, DUMP.json and perhaps DUMP.const)

#include <array>
#include <cstdio>
#include <filesystem>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "intel/isa/launch_state.h"
#include "intel/sim/executor.h"
#include "util/file.h"

namespace caprock::intel {
namespace {

std::vector<uint8_t> read_bytes(const std::string& path) {
  const std::string bytes = read_file(path);
  return {bytes.begin(), bytes.end()};
}

void run(const DeviceInfo& device, const std::string& dump) {
  Program program = program_from_json(device, nlohmann::json::parse(read_file(dump + ".json")),
                                      read_bytes(dump + ".bin"));
  if (std::filesystem::exists(dump + ".const")) program.constant_data = read_bytes(dump + ".const");

  std::array<std::array<uint32_t, 256>, 2> words{};
  for (uint32_t i = 0; i < 256; ++i) words[0][i] = i * 2654435761U;
  sim::Memory memory;
  sim::Resources resources;
  resources.memory = &memory;
  for (uint32_t i = 0; i < 2; ++i) {
    const std::span bytes(reinterpret_cast<uint8_t*>(words[i].data()), sizeof words[i]);
    resources.bind({{0, i}, DescriptorType::storage_buffer, memory.map(bytes)});
  }
  make_executor(device, program)->run_compute({}, resources, {});
  for (const uint32_t word : words[1]) fmt::print("{:08x}\n", word);
}

}  // namespace
}  // namespace caprock::intel

int main(int argc, char** argv) try {
  const auto* device = argc == 3 ? caprock::intel::find_device(argv[1]) : nullptr;
  if (!device) caprock::fail_bad_input("usage: run_mesa_case DEVICE DUMP");
  caprock::intel::run(*device, argv[2]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
