// Lane-instructions a second on ALU-heavy code, for the interpreter and each simulator, in strict
// mode, on one host thread and on all.

#include <thread>

#include <benchmark/benchmark.h>

#include "compiler/nir/interp/interpreter.h"
#include "compiler/nir/nir.h"
#include "compiler/spirv/source.h"
#include "targets/compile.h"
#include "targets/registry.h"

namespace caprock {
namespace {

constexpr uint32_t kGroups = 32;
constexpr uint32_t kInvocations = 64 * kGroups;

constexpr std::string_view kShader = R"(#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Out { uint results[]; };
void main() {
  uint id = gl_GlobalInvocationID.x;
  vec4 v = vec4(id, 1, 2, 3) / 2048;
  uvec4 u = uvec4(id, 5, 7, 11);
  for (int i = 0; i < 200; ++i) {
    v = min(v * v.yzwx + 0.25, 1.5) - v.wxyz * 0.5;
    u = (u ^ u.yzwx >> 3) + (u.wxyz & 0x5555u);
  }
  results[id] = u.x + u.y + u.z + u.w + floatBitsToUint(v.x + v.y + v.z + v.w);
})";

std::unique_ptr<sim::Executor> make_executor(const Target* target) {
  const auto shader = spirv::to_nir(spirv::load_source(kShader, {"alu.comp"}));
  if (!target) return std::make_unique<nir::Interpreter>(*shader);
  CompileContext context;
  if (target->backend() == "brw") context.key.required_subgroup_size = 16;
  return target->make_executor(compile(*shader, *target, context));
}

void simulate(benchmark::State& state, const Target* target) {
  const std::unique_ptr<sim::Executor> executor = make_executor(target);
  std::vector<uint8_t> results(sizeof(uint32_t) * kInvocations);
  sim::Memory memory;
  sim::Resources resources;
  resources.memory = &memory;
  resources.bind({.buffer = memory.map(results)});
  const auto run = [&](unsigned threads) {
    std::fill(results.begin(), results.end(), 0);
    return executor->run_compute({{kGroups, 1, 1}}, resources, {.threads = threads});
  };
  run(1);
  const std::vector<uint8_t> on_one_thread = results;

  uint64_t lane_instructions = 0;
  while (state.KeepRunning()) lane_instructions += run(state.range(0)).lane_instructions;
  if (results != on_one_thread) state.SkipWithError("the result depends on the number of threads");
  state.counters["lane_instructions"] = {static_cast<double>(lane_instructions),
                                         benchmark::Counter::kIsRate};
}

void add(const std::string& name, const Target* target) {
  auto* added = benchmark::RegisterBenchmark(name.c_str(), simulate, target);
  added->ArgName("threads")->Arg(1)->UseRealTime()->MeasureProcessCPUTime()->Unit(
      benchmark::kMillisecond);
  if (const unsigned cores = std::thread::hardware_concurrency(); cores > 1) added->Arg(cores);
}

}  // namespace
}  // namespace caprock

int main(int argc, char** argv) {
  caprock::add("nir", nullptr);
  for (const caprock::Target* target : caprock::targets())
    caprock::add(std::string(target->name()), target);
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
