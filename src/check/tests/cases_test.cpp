// Runs each shader in cases/ everywhere it can run. docs/simulation.md describes their inputs.

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include <gtest/gtest.h>
#include <spirv-tools/optimizer.hpp>

#include "check/check.h"
#include "compiler/nir/pass_runner.h"
#include "compiler/nir/pipeline.h"
#include "compiler/spirv/source.h"
#include "targets/compile.h"
#include "targets/registry.h"
#include "util/file.h"

namespace caprock::check {
namespace {

using Words = std::vector<uint32_t>;

constexpr uint32_t kWords = 256;

std::filesystem::path folder() {
  const char* root = std::getenv("CAPROCK_SOURCE_DIR");
  return std::filesystem::path(root ? root : ".") / "src/check/tests/cases";
}

std::vector<std::string> case_names() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder()))
    if (entry.path().extension() == ".comp") names.push_back(entry.path().stem());
  std::ranges::sort(names);
  return names;
}

Words optimized(const Words& module) {
  Words result;
  EXPECT_TRUE(spvtools::Optimizer(SPV_ENV_VULKAN_1_3)
                  .RegisterPerformancePasses()
                  .Run(module.data(), module.size(), &result));
  return result;
}

Words run(const sim::Executor& executor) {
  std::array<Words, 2> buffers{Words(kWords), Words(kWords)};
  for (uint32_t i = 0; i < kWords; ++i) buffers[0][i] = i * 2654435761U;
  sim::Memory memory;
  sim::Resources resources;
  resources.memory = &memory;
  for (const uint32_t binding : {0, 1})
    resources.bind(
        {.id = {0, binding},
         .buffer = memory.map({reinterpret_cast<uint8_t*>(buffers[binding].data()), 4 * kWords})});
  executor.run_compute({}, resources, {});
  return buffers[1];
}

// Only Intel's compilers have a choice.
std::vector<uint8_t> widths_of(const Target& target) {
  if (target.backend() != "brw") return {0};
  return target.name() == "lnl" ? std::vector<uint8_t>{16, 32} : std::vector<uint8_t>{8, 16, 32};
}

// Enough for any one instruction's operands, and for few values beside them.
uint32_t few_registers(const Target& target, unsigned width) {
  if (target.backend() == "brw") return std::max(24U, width + 12);
  return target.backend() == "r600" || target.backend() == "sb" ? 8 : 24;
}

class Cases : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const std::string path = folder() / GetParam();
    modules_[0] = spirv::load_source(read_file(path + ".comp"), {path + ".comp"});
    modules_[1] = optimized(modules_[0]);
    const std::string text = read_file(path + ".expected");
    for (size_t at = 0; at < text.size(); at += 9)
      expected_.push_back(std::stoul(text.substr(at, 8), nullptr, 16));
  }

  template <class MakeExecutor>
  void expect_words(const std::string& where, MakeExecutor make_executor) {
    for (const bool after_spirv_opt : {false, true}) {
      SCOPED_TRACE(where + (after_spirv_opt ? " after spirv-opt -O" : ""));
      try {
        const Words words = run(*make_executor(*spirv::to_nir(modules_[after_spirv_opt])));
        const auto wrong = std::ranges::mismatch(words, expected_);
        if (wrong.in1 != words.end())
          ADD_FAILURE() << fmt::format("word {} is {:08x}, not {:08x}", wrong.in1 - words.begin(),
                                       *wrong.in1, *wrong.in2);
      } catch (const Error& error) {
        ADD_FAILURE() << error.message;
      }
    }
  }

  std::array<Words, 2> modules_;
  Words expected_;
};

TEST_P(Cases, GiveTheExpectedWords) {
  ASSERT_EQ(expected_.size(), kWords);
  expect_words("nir",
               [](nir::Shader& shader) { return std::make_unique<nir::Interpreter>(shader); });
  expect_words("optimised nir", [](nir::Shader& shader) {
    CompileContext context;
    nir::PassRunner runner(shader, context);
    nir::lower_and_optimize(runner, {});
    return std::make_unique<nir::Interpreter>(shader);
  });
  for (const Target* target : targets())
    for (const uint8_t width : widths_of(*target))
      for (const uint32_t limit : {0U, few_registers(*target, width)})
        expect_words(
            fmt::format("-t {} --simd {} --register-limit {}", target->name(), width, limit),
            [&](nir::Shader& shader) {
              CompileContext context{.options = {.register_limit = limit},
                                     .key = {.required_subgroup_size = width}};
              return target->make_executor(compile(shader, *target, context));
            });
}

INSTANTIATE_TEST_SUITE_P(All, Cases, testing::ValuesIn(case_names()),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace caprock::check
