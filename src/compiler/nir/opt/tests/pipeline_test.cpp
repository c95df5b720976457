#include "compiler/nir/pipeline.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>
#include <vector>

#include <gtest/gtest.h>

#include "compiler/nir/interp/interpreter.h"
#include "compiler/nir/opt/tests/edge_values.h"
#include "compiler/nir/opt/tests/random_shader.h"
#include "compiler/nir/tests/fixture.h"

namespace caprock::nir {
namespace {

std::vector<uint32_t> run(const Shader& shader, uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<uint32_t> words(size_t{kRandomLanes} * kRandomLaneWords);
  for (size_t i = 0; i < words.size(); ++i)
    words[i] = i % kRandomLaneWords % 3 == 1 ? edge_float(random, 32) : edge_value(random, 32);
  sim::Memory memory;
  sim::Resources resources;
  resources.memory = &memory;
  resources.bind(
      {.buffer = memory.map({reinterpret_cast<uint8_t*>(words.data()), words.size() * 4})});
  Interpreter(shader).run_compute({}, resources, {});
  for (size_t i = 0; i < words.size(); ++i)
    if (i % kRandomLaneWords >= kRandomFirstFloatWord && std::isnan(std::bit_cast<float>(words[i])))
      words[i] = 0x7fc00000;
  return words;
}

CompilerOptions with_every_opcode() {
  CompilerOptions options;
  for (unsigned op = 0; op < kNumOps; ++op) options.alu_ops.add({static_cast<Op>(op)});
  return options;
}

void expect_only_target_opcodes(const Shader& shader, const CompilerOptions& options) {
  for (const Block& block : shader.entry->blocks()) {
    for (const Instr& instr : block.instrs) {
      const auto* alu = instr.as<Alu>();
      if (alu &&
          (!options.alu_ops.has(alu->op, 32) || (alu->num_components > 1 && !is_vec(alu->op))))
        ADD_FAILURE() << alu->info().name << " is left";
    }
  }
}

void check_seeds(uint64_t first, uint64_t count) {
  for (uint64_t seed = first; seed < first + count && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    const std::unique_ptr<Shader> shader = random_shader(seed);
    const std::vector<uint32_t> expected = run(*shader, seed);
    CompilerOptions options = seed % 2 ? CompilerOptions{} : with_every_opcode();
    options.has_int16 = options.has_float16 = true;
    CompileContext context;
    context.options.exact = true;
    std::string before;
    context.after_nir_pass = [&](std::string_view pass, Shader& changed) {
      if (testing::Test::HasFailure()) return;
      const std::vector<uint32_t> actual = run(changed, seed);
      const auto [wanted, found] = std::ranges::mismatch(expected, actual);
      if (wanted != expected.end())
        ADD_FAILURE() << fmt::format("{} changed word {} from {:#x} to {:#x}\n{}\n{}", pass,
                                     (wanted - expected.begin()) % kRandomLaneWords, *wanted,
                                     *found, before, test::canonical_text(changed));
      before = test::canonical_text(changed);
    };
    PassRunner runner(*shader, context);
    lower_and_optimize(runner, options);
    expect_only_target_opcodes(*shader, options);
  }
}

TEST(Pipeline, KeepsEveryBitOfRandomShaders) { check_seeds(0, 60); }

TEST(PipelineLong, KeepsEveryBitOfManyRandomShaders) { check_seeds(60, 3000); }

}  // namespace
}  // namespace caprock::nir
