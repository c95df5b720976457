// What the oracle suites need of the codec, over many files in one process:
//   eu_code_tool disasm|round-trip|validate|time DEVICE FILE...
//   eu_code_tool sample DEVICE FILE   writes a program with every form of instruction

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

#include "intel/isa/codec.h"
#include "intel/isa/tests/sample_program.h"
#include "intel/isa/validate.h"
#include "util/diagnostic.h"
#include "util/file.h"

namespace caprock::intel {
namespace {

void round_trip(const DeviceInfo& device, std::span<const uint8_t> code) {
  const DecodedProgram program = decode(device, code);
  std::vector<uint8_t> again = assemble(device, program.insts, Compaction::as_marked);
  again.resize(code.size());
  const size_t offset = std::ranges::mismatch(code, again).in1 - code.begin();
  if (offset == code.size()) return;
  const size_t index = std::ranges::upper_bound(program.offsets, offset) - program.offsets.begin();
  fail_finding("byte {:#x} changes: {}", offset, to_string(device, program.insts[index - 1]));
}

void print_time(const DeviceInfo& device, std::span<const uint8_t> code) {
  using Clock = std::chrono::steady_clock;
  const std::vector<Inst> insts = decode(device, code).insts;
  auto best = Clock::duration::max();
  size_t size = 0;
  for (int i = 0; i < 200; ++i) {
    const auto start = Clock::now();
    size = assemble(device, insts).size();
    best = std::min(best, Clock::now() - start);
  }
  fmt::print("{:.1f} ns for each of {} instructions; {} bytes, from {}\n",
             std::chrono::duration<double, std::nano>(best).count() / insts.size(), insts.size(),
             size, code.size());
}

void run(std::string_view command, const DeviceInfo& device, std::span<const uint8_t> code) {
  if (command == "disasm") {
    fmt::print("{}", disassemble(device, code));
  } else if (command == "round-trip") {
    round_trip(device, code);
  } else if (command == "validate") {
    if (Findings findings = validate_code(device, code); !findings.empty()) {
      throw ValidationError(std::move(findings));
    }
  } else if (command == "time") {
    print_time(device, code);
  } else {
    fail_bad_input("unknown command {}", command);
  }
}

}  // namespace
}  // namespace caprock::intel

int main(int argc, char** argv) try {
  const auto* device = argc > 3 ? caprock::intel::find_device(argv[2]) : nullptr;
  if (!device) caprock::fail_bad_input("usage: eu_code_tool COMMAND DEVICE FILE...");
  if (std::string_view(argv[1]) == "sample") {
    const auto code = assemble(*device, caprock::intel::test::sample_program(*device));
    caprock::write_file(argv[3], std::string(code.begin(), code.end()));
    return 0;
  }
  int failures = 0;
  for (int i = 3; i < argc; ++i) {
    try {
      const std::string bytes = caprock::read_file(argv[i]);
      caprock::intel::run(argv[1], *device, std::vector<uint8_t>(bytes.begin(), bytes.end()));
    } catch (const caprock::Error& error) {
      fmt::print(stderr, "{}\n", error.describe(argv[i]));
      ++failures;
    }
  }
  return failures != 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
