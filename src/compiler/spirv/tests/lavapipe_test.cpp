// The front end's outside witness: Mesa's software driver and our interpreter run the same modules.

#include <gtest/gtest.h>

#include "compiler/nir/nir.h"
#include "compiler/spirv/tests/shader_files.h"
#include "compiler/spirv/tests/workgroup_run.h"
#include "compiler/spirv/to_nir.h"

namespace caprock::spirv::test {
namespace {

using AgainstLavapipe = testing::TestWithParam<std::string>;

TEST_P(AgainstLavapipe, GivesTheSameResults) {
  const std::vector<uint32_t> module = load_shader(GetParam());
  const auto lavapipe = vk::test::Client::open("lavapipe");
  if (!lavapipe) GTEST_SKIP() << "lavapipe (mesa-vulkan-drivers) is not installed";
  if (GetParam().ends_with("clusters.comp") &&
      !(lavapipe->subgroups.supportedOperations & VK_SUBGROUP_FEATURE_CLUSTERED_BIT))
    GTEST_SKIP() << "this lavapipe has no clustered subgroup operations";

  std::vector<Binding> expected = make_bindings();
  lavapipe->run_workgroup(module, expected, make_push_constants());
  expect_same_results(expected, interpret(*to_nir(module), lavapipe->subgroups.subgroupSize));
}

INSTANTIATE_TEST_SUITE_P(Compute, AgainstLavapipe, testing::ValuesIn(shaders_in("compute")),
                         [](const auto& info) { return test_name(info.param); });

}  // namespace
}  // namespace caprock::spirv::test
