// Random programs get waits that the independent checker accepts.
#include "intel/isa/scoreboard.h"

#include <random>

#include <gtest/gtest.h>

#include "intel/compiler/generate.h"
#include "intel/compiler/ir/text.h"
#include "intel/isa/codec.h"
#include "intel/isa/validate.h"

namespace caprock::brw {
namespace {

class RandomProgram {
 public:
  RandomProgram(const intel::DeviceInfo& device, unsigned seed) : device_(device), random_(seed) {}

  std::string text() {
    return fmt::format("shader compute simd16 AFTER_REGALLOC\n{}", statements(3, false));
  }

 private:
  unsigned reg() { return 2 + 2 * (random_() % 6); }

  std::string statement(unsigned depth, bool in_loop) {
    const unsigned dst = reg();
    const unsigned src = reg();
    const unsigned registers = 64 / device_.grf_bytes;
    switch (random_() % (depth ? 8 : 5)) {
      case 0: return fmt::format("add(16) g{}:f, g{}:f, 1:f\n", dst, src);
      case 1: return fmt::format("add(16) g{}:d, g{}:d, 1:d\n", dst, src);
      case 2: return fmt::format("math.inv(16) g{}:f, g{}:f\n", dst, src);
      case 3:
        return fmt::format("send.{}(16) g{}:ud, {}:ud, 0:ud, g{}:ud, _ {{payload0=64}}\n",
                           name_of(intel::Sfid::sampler), dst, registers << 25 | registers << 20,
                           src);
      case 4: return in_loop ? (dst % 4 ? "(+f0.0) break(16)\n" : "(+f0.0) continue(16)\n") : "";
      case 5: return "do(16)\n" + statements(depth - 1, true) + "(+f0.0) while(16)\n";
      default: {
        const std::string then_side = statements(depth - 1, in_loop);
        return "(+f0.0) if(16)\n" + then_side + "else(16)\n" + statements(depth - 1, in_loop) +
               "endif(16)\n";
      }
    }
  }

  std::string statements(unsigned depth, bool in_loop) {
    std::string text = "mov(16) g20:d, 0:d\n";
    for (unsigned count = random_() % 7; count; --count) text += statement(depth, in_loop);
    return text + "mov(16) g22:d, 0:d\n";
  }

  const intel::DeviceInfo& device_;
  std::mt19937 random_;
};

size_t hazards(const intel::DeviceInfo& device, const std::vector<intel::Inst>& code) {
  const Findings findings = intel::validate_code(device, intel::assemble(device, code));
  return std::ranges::count(findings, "eu.scoreboard", &Finding::rule);
}

TEST(Scoreboard, CoversEveryHazardOfRandomControlFlow) {
  for (const char* name : {"tgl", "dg2", "lnl"}) {
    const intel::DeviceInfo& device = *intel::find_device(name);
    size_t without_waits = 0;
    for (unsigned seed = 0; seed < 100; ++seed) {
      const std::string text = RandomProgram(device, seed).text();
      const std::vector<intel::Inst> code = generate(*parse(text, device));
      without_waits += hazards(device, code);
      ASSERT_EQ(hazards(device, intel::insert_scoreboard(device, code, seed % 10 == 0)), 0U)
          << name << "\n"
          << text;
    }
    EXPECT_GT(without_waits, 100U);
  }
}

}  // namespace
}  // namespace caprock::brw
