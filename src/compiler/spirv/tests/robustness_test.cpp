// Damaged modules compile or are refused; they never crash or break a rule of NIR.

#include <random>

#include <gtest/gtest.h>
#include <spirv-tools/libspirv.hpp>

#include "compiler/spirv/reflect.h"
#include "compiler/spirv/tests/shader_files.h"
#include "compiler/spirv/tests/workgroup_run.h"

namespace caprock::spirv::test {
namespace {

const char* const kShaders[] = {"compute/handwritten.comp.spvasm", "graphics/interpolation.frag",
                                "graphics/sampling.frag", "graphics/outputs.vert"};

class Damage : public testing::TestWithParam<const char*> {
 protected:
  // --gtest_repeat with --gtest_shuffle tries further seeds.
  Damage()
      : random_(GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 1) {}

  size_t below(size_t limit) { return random_() % limit; }

  void try_out(const std::string& bytes, const std::string& name) {
    const std::string outcome = outcome_of([&] {
      const std::vector<uint32_t> words = load_source(bytes, {name});
      reflect(words);
      compiled(words, sparest_options(16));
    });
    EXPECT_NE(outcome[0], '1') << outcome;
    ++(outcome == "ok" ? accepted_ : refused_);
  }

  std::string bytes() const {
    return {reinterpret_cast<const char*>(module_.data()), 4 * module_.size()};
  }

  std::mt19937 random_;
  const std::vector<uint32_t> module_ = load_shader(GetParam());
  unsigned accepted_ = 0;
  unsigned refused_ = 0;
};

TEST_P(Damage, CutModulesAreRefused) {
  for (int i = 0; i < 30; ++i) try_out(bytes().substr(0, 4 * below(module_.size())), "a.spv");
  EXPECT_EQ(accepted_, 0U);
}

TEST_P(Damage, FlippedBitsDoNoHarm) {
  for (int i = 0; i < 80; ++i) {
    std::string damaged = bytes();
    // Most high bits only give ids that do not exist.
    damaged[4 * below(module_.size()) + (i % 4 ? 0 : below(4))] ^= static_cast<char>(1 << below(8));
    try_out(damaged, "a.spv");
  }
  EXPECT_GT(accepted_, 0U);
  EXPECT_GT(refused_, 0U);
}

TEST_P(Damage, MangledTextDoesNoHarm) {
  std::string text;
  ASSERT_TRUE(spvtools::SpirvTools(SPV_ENV_VULKAN_1_3).Disassemble(module_, &text, 0));
  const auto piece_at = [&](size_t at, const char* ends) {
    const size_t start = text.find_last_of(ends, at) + 1;
    return std::pair(start, text.find_first_of(ends, start) - start);
  };
  for (int i = 0; i < 40; ++i) {
    const char* ends = i % 2 ? "\n" : " \n";
    const auto [start, length] = piece_at(below(text.size() - 1), ends);
    const auto [other, other_length] = piece_at(below(text.size() - 1), ends);
    try_out(std::string(text).replace(start, length, text, other, i % 5 ? other_length : 0),
            "a.spvasm");
  }
  EXPECT_GT(refused_, 0U);
}

TEST_P(Damage, ModulesWithoutTheirZeroBytesAreRefused) {
  std::string damaged = bytes();
  std::erase(damaged, '\0');
  try_out(damaged, "a.spv");
  EXPECT_EQ(refused_, 1U);
}

INSTANTIATE_TEST_SUITE_P(All, Damage, testing::ValuesIn(kShaders),
                         [](const auto& info) { return test_name(info.param); });

}  // namespace
}  // namespace caprock::spirv::test
