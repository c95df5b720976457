// ptxas as a witness for the decoder, the disassembler, the simulator and the hazard check.

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <map>
#include <utility>

#include <gtest/gtest.h>

#include "nouveau/isa/codec.h"
#include "nouveau/isa/cubin.h"
#include "nouveau/isa/hazards.h"
#include "nouveau/sim/executor.h"
#include "nouveau/tests/outside_tools.h"
#include "nouveau/tests/wait_purpose.h"
#include "util/file.h"

namespace caprock::nouveau::test {
namespace {

using u32 = uint32_t;
using u64 = uint64_t;
using s64 = int64_t;
using HostKernel = void (*)(const u32* in, u32* out, u32 n, u32 i);

std::map<std::string, HostKernel>& host_kernels() {
  static std::map<std::string, HostKernel> kernels;
  return kernels;
}

#define GLOBAL
#define BITS(x) std::bit_cast<u32>(static_cast<float>(x))
#define WIDE_BITS(x) std::bit_cast<u64>(static_cast<double>(x))
#define ATOMIC_ADD(p, x) std::exchange(*(p), *(p) + (x))
#define ATOMIC_XOR(p, x) std::exchange(*(p), *(p) ^ (x))
#define ATOMIC_MAX(p, x) std::exchange(*(p), std::max(*(p), (x)))
#define ATOMIC_CAS(p, old, x) std::exchange(*(p), *(p) == (old) ? (x) : *(p))
#define KERNEL(name)                                                    \
  void name(const u32* in, u32* out, u32 n, u32 i);                     \
  const bool name##_known = host_kernels().emplace(#name, name).second; \
  void name(const u32* in, u32* out, [[maybe_unused]] u32 n, u32 i)
#include "nouveau/tests/kernels.cl"

class Ptxas : public testing::TestWithParam<Chip> {
 protected:
  void SetUp() override {
    for (const char* tool : {"clang-14", "ptxas", "nvdisasm"})
      if (find_tool(tool).empty()) GTEST_SKIP() << tool << " is not installed";
  }

  static const std::vector<CubinKernel>& kernels(const std::string& file = "kernels.cl") {
    static std::map<std::pair<Chip, std::string>, std::vector<CubinKernel>> compiled;
    std::vector<CubinKernel>& found = compiled[{GetParam(), file}];
    if (!found.empty()) return found;
    const Scratch scratch;
    scratch.run({find_tool("clang-14"), "-target", "nvptx64-nvidia-cuda", "-march=sm_75", "-Xclang",
                 "-target-feature", "-Xclang", "+ptx63", "-O2", "-ffp-contract=off", "-S",
                 source_path("src/nouveau/tests/" + file), "-o", scratch.file("k.ptx")});
    scratch.run({find_tool("ptxas"), fmt::format("-arch=sm_{}", chip_name(GetParam()).substr(2)),
                 scratch.file("k.ptx"), "-o", scratch.file("k.cubin")});
    return found = read_cubin(as_bytes(read_file(scratch.file("k.cubin"))));
  }

  static std::vector<CubinKernel> all_kernels() {
    std::vector<CubinKernel> all = kernels();
    for (const char* file : {"dependencies.cl", "everyday.cl"})
      for (const CubinKernel& probe : kernels(file)) all.push_back(probe);
    return all;
  }

  static std::vector<Inst> decoded(const CubinKernel& kernel) {
    return decode_program(GetParam(), kernel.code);
  }
};

TEST_P(Ptxas, BytesPassThroughAndPrintAlike) {
  std::vector<uint8_t> all;
  for (const CubinKernel& kernel : all_kernels())
    all.insert(all.end(), kernel.code.begin(), kernel.code.end());
  EXPECT_TRUE(encode_program(GetParam(), decode_program(GetParam(), all)) == all);
  EXPECT_TRUE(assemble(GetParam(), disassemble(GetParam(), all)) == all);
  EXPECT_EQ(disagreements_with_nvdisasm(GetParam(), all), "");
}

TEST_P(Ptxas, KernelsComputeWhatTheHostDoes) {
  EXPECT_GE(kernels().size(), 30U);
  for (const CubinKernel& kernel : kernels()) {
    std::vector<u32> in(1024);
    std::vector<u32> out(1024);
    std::vector<u32> expected(1024);
    for (u32 i = 0; i < in.size(); ++i) in[i] = i * 2654435761U;
    for (u32 i = 0; i < 128; ++i) host_kernels().at(kernel.name)(in.data(), expected.data(), 13, i);

    sim::Memory memory;
    sim::Resources resources;
    resources.memory = &memory;
    resources.push_constants = {13, 0, 0, 0};
    for (u32 binding = 0; binding < 2; ++binding)
      resources.bind(
          {.id = {0, binding},
           .buffer = memory.map({reinterpret_cast<uint8_t*>((binding ? out : in).data()), 4096})});
    try {
      make_executor(GetParam(), program_from_kernel(GetParam(), kernel, 2, {64, 1, 1}))
          ->run_compute({{2, 1, 1}}, resources, {});
      const size_t word = std::ranges::mismatch(out, expected).in1 - out.begin();
      if (word < out.size())
        ADD_FAILURE() << kernel.name << ": word " << word << " is " << out[word] << ", not "
                      << expected[word];
    } catch (const Error& error) {
      ADD_FAILURE() << kernel.name << ": " << error.what();
    }
  }
}

TEST_P(Ptxas, HazardCheckAcceptsAllAndIsTight) {
  constexpr uint8_t kUnseen = 255;
  LatencyTable least;
  for (auto& row : least) row.fill(kUnseen);
  for (const CubinKernel& kernel : all_kernels()) {
    find_hazards(GetParam(), decoded(kernel), 0, &least);
    for (const Finding& finding : validate_program(GetParam(), decoded(kernel)))
      ADD_FAILURE() << kernel.name << ": " << finding.describe();
  }
  for (unsigned producer = 0; producer < kProducers; ++producer) {
    std::array<uint8_t, kConsumers> row = latencies(GetParam())[producer];
    for (unsigned consumer = 0; consumer < kConsumers; ++consumer) {
      uint8_t& seen = least[producer][consumer];
      if (seen == kUnseen)
        row[consumer] = kUnseen;
      else if (has_one_latency(static_cast<Producer>(producer)))
        seen = std::ranges::min(least[producer]);
    }
    EXPECT_EQ(
        testing::PrintToString(std::vector<int>(least[producer].begin(), least[producer].end())),
        testing::PrintToString(std::vector<int>(row.begin(), row.end())))
        << "producer " << producer;
  }
}

// ptxas also waits where it need not. Each wait is dropped in turn, and judged a second way.
TEST_P(Ptxas, ExactlyTheNeededWaitsAreFlagged) {
  std::array<unsigned, 4> counts{};
  for (const CubinKernel& kernel : kernels()) {
    std::vector<Inst> code = decoded(kernel);
    for (size_t i = 0; i < code.size(); ++i) {
      for (const unsigned barrier : set_bits(code[i].control.wait_mask)) {
        code[i].control.wait_mask ^= 1 << barrier;
        const WaitVerdict verdict = judge_wait(GetParam(), code, i, barrier);
        EXPECT_EQ(!find_hazards(GetParam(), code).empty(), verdict.purpose == WaitPurpose::needed)
            << kernel.name << ", offset " << i * kInstBytes << ": " << verdict.conflict;
        ++counts[static_cast<size_t>(verdict.purpose)];

        code[i].control.wait_mask ^= 1 << barrier;
      }
    }
  }
  fmt::print(
      "waits: {} needed, {} with nothing pending, {} with nothing touched, {} in one queue\n",
      counts[3], counts[0], counts[1], counts[2]);
  EXPECT_GT(counts[3], 200U);
}

// ptxas also stalls for the sake of throughput. A stall that the next instruction plainly depends
// on must be flagged when it is too short.
TEST_P(Ptxas, ShortenedStallsAreFlagged) {
  unsigned stalls = 0;
  for (const CubinKernel& kernel : kernels()) {
    std::vector<Inst> code = decoded(kernel);
    const auto flagged_with = [&](Control& control, Control weaker) {
      std::swap(control, weaker);
      const bool flagged = !find_hazards(GetParam(), code).empty();
      control = weaker;
      return flagged;
    };
    for (size_t i = 0; i + 1 < code.size(); ++i) {
      if (!has_fixed_latency(unit_on(GetParam(), code[i]))) continue;
      for (const RegisterAccess& result : register_accesses(code[i])) {
        for (const RegisterAccess& source : register_accesses(code[i + 1])) {
          const auto producer =
              static_cast<unsigned>(producer_of(GetParam(), code[i], result.first));
          const unsigned latency = latencies(GetParam())[producer][static_cast<unsigned>(
              consumer_of(GetParam(), code[i + 1], source, source.first))];
          if (!code[i].guard.is_true() || result.role != RegisterAccess::Role::write ||
              source.role == RegisterAccess::Role::write || source.first != result.first ||
              latency < 2)
            continue;
          Control weaker = code[i].control;
          weaker.stall = latency - 1;
          EXPECT_TRUE(flagged_with(code[i].control, weaker)) << kernel.name << " instruction " << i;
          ++stalls;
        }
      }
    }
  }
  fmt::print("{} shortened stalls flagged\n", stalls);
  EXPECT_GT(stalls, 200U);
}

// The folder is what `peers/mesa -t sm75 --dump` wrote.
TEST(Mesa, BytesPassThrough) {
  const char* folder = std::getenv("CAPROCK_SM75_DUMPS");
  if (!folder) GTEST_SKIP() << "CAPROCK_SM75_DUMPS names no folder";
  unsigned binaries = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    const std::filesystem::path& path = entry.path();
    if (path.extension() != ".bin") continue;
    const std::string bytes = read_file(path);
    const std::vector<Inst> code = decode_program(Chip::sm75, as_bytes(bytes));
    EXPECT_TRUE(as_text(encode_program(Chip::sm75, code)) == bytes) << path;
    ++binaries;
  }
  fmt::print("{} binaries\n", binaries);
  EXPECT_GT(binaries, 0U);
}

INSTANTIATE_TEST_SUITE_P(Chips, Ptxas, testing::ValuesIn(kChips),
                         [](const testing::TestParamInfo<Chip>& chip) {
                           return std::string(chip_name(chip.param));
                         });

}  // namespace
}  // namespace caprock::nouveau::test
