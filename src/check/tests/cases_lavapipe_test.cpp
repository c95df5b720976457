// An outside witness for the cases' expected words.

#include <cstring>

#include <gtest/gtest.h>

#include "check/tests/cases.h"
#include "vulkan/tests/client.h"

namespace caprock::check::test {
namespace {

TEST(Cases, AgreeWithLavapipe) {
  const auto lavapipe = vk::test::Client::open("lavapipe");
  if (!lavapipe) GTEST_SKIP() << "lavapipe (mesa-vulkan-drivers) is not installed";
  for (const std::string& name : case_names()) {
    // Lavapipe 22.3.6 gets this one wrong; 25.0.7 agrees with it.
    if (name == "div_loop_exit_value") continue;
    std::vector<vk::test::Binding> bindings;
    for (const Words& words : case_buffers()) {
      bindings.push_back({static_cast<uint32_t>(bindings.size()),
                          DescriptorType::storage_buffer,
                          {},
                          vk::test::bytes_of(words)});
    }
    const Case known(name);
    lavapipe->run_workgroup(known.modules[0], bindings, std::vector<uint8_t>(16));
    EXPECT_EQ(
        std::memcmp(bindings[1].bytes.data(), known.expected.data(), bindings[1].bytes.size()), 0)
        << name;
  }
}

}  // namespace
}  // namespace caprock::check::test
