// Runs each shader in cases/ everywhere it can run.

#include <algorithm>

#include <gtest/gtest.h>

#include "check/tests/cases.h"
#include "compiler/nir/interp/interpreter.h"
#include "compiler/nir/pass_runner.h"
#include "compiler/nir/pipeline.h"
#include "targets/compile.h"
#include "targets/registry.h"

namespace caprock::check::test {
namespace {

Words run(const sim::Executor& executor) {
  std::array<Words, 2> buffers = case_buffers();
  sim::Memory memory;
  sim::Resources resources;
  resources.memory = &memory;
  for (const uint32_t binding : {0, 1})
    resources.bind({.id = {0, binding},
                    .buffer = memory.map({reinterpret_cast<uint8_t*>(buffers[binding].data()),
                                          4 * buffers[binding].size()})});
  executor.run_compute({}, resources, {});
  return buffers[1];
}

// Only Intel's compilers have a choice.
std::vector<uint8_t> widths_of(const Target& target) {
  if (target.backend() != "brw" && target.backend() != "visa") return {0};
  return target.name() == "lnl" || target.name() == "visa-pvc" ? std::vector<uint8_t>{16, 32}
                                                               : std::vector<uint8_t>{8, 16, 32};
}

// Enough for any one instruction's operands, and for few values beside them.
uint32_t few_registers(const Target& target, unsigned width) {
  if (target.backend() == "brw" || target.backend() == "visa") return std::max(24U, width + 12);
  return target.backend() == "r600" || target.backend() == "sb" ? 8 : 24;
}

class Cases : public testing::TestWithParam<std::string> {
 protected:
  template <class MakeExecutor>
  void expect_words(const std::string& where, MakeExecutor make_executor) {
    for (const bool after_spirv_opt : {false, true}) {
      SCOPED_TRACE(where + (after_spirv_opt ? " after spirv-opt -O" : ""));
      try {
        const Words words = run(*make_executor(*spirv::to_nir(case_.modules[after_spirv_opt])));
        const auto wrong = std::ranges::mismatch(words, case_.expected);
        if (wrong.in1 != words.end())
          ADD_FAILURE() << fmt::format("word {} is {:08x}, not {:08x}", wrong.in1 - words.begin(),
                                       *wrong.in1, *wrong.in2);
      } catch (const Error& error) {
        ADD_FAILURE() << error.message;
      }
    }
  }

  Case case_{GetParam()};
};

TEST_P(Cases, GiveTheExpectedWords) {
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
}  // namespace caprock::check::test
