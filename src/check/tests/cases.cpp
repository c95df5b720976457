#include "check/tests/cases.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include <gtest/gtest.h>
#include <spirv-tools/optimizer.hpp>

#include "compiler/spirv/source.h"
#include "util/file.h"

namespace caprock::check::test {
namespace {

constexpr uint32_t kWords = 256;

std::filesystem::path folder() {
  const char* root = std::getenv("CAPROCK_SOURCE_DIR");
  return std::filesystem::path(root ? root : ".") / "src/check/tests/cases";
}

Words optimized(const Words& module) {
  Words result;
  EXPECT_TRUE(spvtools::Optimizer(SPV_ENV_VULKAN_1_3)
                  .RegisterPerformancePasses()
                  .Run(module.data(), module.size(), &result));
  return result;
}

}  // namespace

std::vector<std::string> case_names() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder()))
    if (entry.path().extension() == ".comp") names.push_back(entry.path().stem());
  std::ranges::sort(names);
  return names;
}

std::array<Words, 2> case_buffers() {
  std::array<Words, 2> buffers{Words(kWords), Words(kWords)};
  for (uint32_t i = 0; i < kWords; ++i) buffers[0][i] = i * 2654435761U;
  return buffers;
}

Case::Case(const std::string& name) {
  constexpr size_t kDigits = 8;
  const std::string path = folder() / name;
  modules[0] = spirv::load_source(read_file(path + ".comp"), {path + ".comp"});
  modules[1] = optimized(modules[0]);
  const std::string text = read_file(path + ".expected");
  for (uint32_t line = 0; line < kWords; ++line)
    expected.push_back(std::stoul(text.substr(line * (kDigits + 1), kDigits), nullptr, 16));
}

}  // namespace caprock::check::test
