// How many lane-instructions a second the simulator runs, in strict mode and with hazard checks, on
// a loop of SIMD16 arithmetic.

#include <benchmark/benchmark.h>

#include "intel/sim/tests/harness.h"

namespace caprock::intel::test {
namespace {

Insts arithmetic_loop(const DeviceInfo& target) {
  using enum Opcode;
  Insts insts;
  for (unsigned nr = 10; nr < 30; nr += 2) insts.push_back(move(16, f(nr), imm_f(0.125F * nr)));
  insts.push_back(move(16, d(30), imm_d(0)));
  Build loop = jump(while_, insts.size()).when();
  loop.exec_size = 16;
  insts.insert(insts.end(),
               {alu(mad, 16, f(10), f(12), f(14), f(16, 2).scalar()),
                alu(mul, 16, f(18), f(10), imm_f(0.5F)), alu(add, 16, f(20), f(18), negated(f(12))),
                alu(sel, 16, f(22), f(20), f(14)).cond(CondMod::l),
                alu(mad, 16, f(12), f(22), f(18), f(20)).sat(), move(16, d(24), f(10)),
                alu(shl, 16, d(26), d(24), imm_ud(3)), alu(xor_, 16, d(28), d(26), d(30)),
                alu(add, 16, d(30), d(30), imm_d(1)),
                alu(cmp, 16, null_reg(Type::d), d(30), imm_d(1000)).cond(CondMod::l), loop,
                end_thread(target)});
  return insts;
}

void run_arithmetic(benchmark::State& state, const char* device_name) {
  Harness harness(device_name);
  harness.program.simd_width = 16;
  harness.program.workgroup_size[0] = 64;
  const auto executor = harness.load_program(arithmetic_loop(harness.target));
  const sim::RunSettings settings{.threads = static_cast<unsigned>(state.range(0))};
  double lanes = 0;
  while (state.KeepRunning()) {
    lanes += executor->run_compute({{16, 1, 1}}, harness.resources, settings).lane_instructions;
  }
  state.counters["lane-instructions"] = benchmark::Counter(lanes, benchmark::Counter::kIsRate);
}

BENCHMARK_CAPTURE(run_arithmetic, tgl, "tgl")->ArgName("threads")->Arg(1);
BENCHMARK_CAPTURE(run_arithmetic, dg2, "dg2")->ArgName("threads")->Arg(1);
BENCHMARK_CAPTURE(run_arithmetic, tgl, "tgl")->ArgName("threads")->Arg(2)->UseRealTime();

}  // namespace
}  // namespace caprock::intel::test

BENCHMARK_MAIN();
