// Damaged modules compile or are refused; they never crash or break a rule of NIR.

#include <algorithm>
#include <random>

#include <gtest/gtest.h>
#include <spirv-tools/libspirv.hpp>

#include "compiler/spirv/binary.h"
#include "compiler/spirv/input_limits.h"
#include "compiler/spirv/reflect.h"
#include "compiler/spirv/tests/shader_files.h"
#include "compiler/spirv/tests/workgroup_run.h"
#include "compiler/spirv/validate.h"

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

// What a large module goes through: translation alone stands between a bad graph and the compiler.
TEST(Straightened, RedirectedBranchesDoNoHarm) {
  std::mt19937 random(GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed()
                                              : 1);
  for (const char* name : {"compute/handwritten.comp.spvasm", "compute/control_flow.comp"}) {
    std::vector<uint32_t> module = load_shader(name);
    std::vector<Id> labels;
    std::vector<size_t> uses;
    size_t last_end = 0;
    for (const Instruction inst : Instructions(module)) {
      if (inst.op() == spv::Op::OpLabel) labels.push_back(inst[1]);
      if (inst.op() == spv::Op::OpFunctionEnd) last_end = inst.data() - module.data();
    }
    for (const Instruction inst : Instructions(module))
      for (uint32_t i = 1;
           i < inst.size() && inst.op() >= spv::Op::OpPhi && inst.op() <= spv::Op::OpSwitch; ++i)
        if (inst.op() != spv::Op::OpLabel && std::ranges::count(labels, inst[i]))
          uses.push_back(inst.data() - module.data() + i);
    // Blocks that hold only OpUnreachable.
    for (size_t i = 0; i < kMaxValidatedBlocks; ++i)
      module.insert(module.begin() + last_end, {0x000200f8, module[3]++, 0x000100ff});
    validate_module(module);

    unsigned accepted = 0;
    for (int i = 0; i < 150; ++i) {
      std::vector<uint32_t> damaged = module;
      for (int n = i % 3; n >= 0; --n) {
        uint32_t& target = damaged[uses[random() % uses.size()]];
        target = labels[(std::ranges::find(labels, target) - labels.begin() + labels.size() +
                         random() % 13 - 6) %
                        labels.size()];
      }
      const std::string outcome = outcome_of([&] { compiled(damaged); });
      EXPECT_NE(outcome[0], '1') << outcome;
      accepted += outcome == "ok";
    }
    EXPECT_GT(accepted, 0U);
    EXPECT_LT(accepted, 150U);
  }
}

INSTANTIATE_TEST_SUITE_P(All, Damage, testing::ValuesIn(kShaders),
                         [](const auto& info) { return test_name(info.param); });

}  // namespace
}  // namespace caprock::spirv::test
