#include "check/generator.h"

#include <gtest/gtest.h>

#include "check/check.h"
#include "compiler/nir/nir.h"
#include "compiler/spirv/source.h"
#include "compiler/spirv/to_nir.h"

namespace caprock::check {
namespace {

TEST(Generator, TheSeedDecidesTheShader) {
  EXPECT_EQ(generate_shader({7}), generate_shader({7}));
  EXPECT_NE(generate_shader({7}), generate_shader({8}));
}

TEST(Generator, ItsShadersShowAPlantedFault) {
  CompileContext faulty;
  faulty.after_nir_pass = [](std::string_view pass, nir::Shader& shader) {
    if (pass != "nir_lower_vars_to_ssa") return;
    for (nir::Block& block : shader.entry->blocks())
      for (nir::Instr& instr : block.instrs)
        if (auto* alu = instr.as<nir::Alu>(); alu && alu->op == nir::Op::ixor)
          alu->op = nir::Op::ior;
  };
  for (uint64_t seed = 1; seed <= 4; ++seed) {
    const auto shader =
        spirv::to_nir(spirv::load_source(generate_shader({seed}), {.name = "a.comp"}));
    EXPECT_EQ(check_compile(*shader, nullptr, {}, {}).verdict, Verdict::same) << seed;
    EXPECT_EQ(check_compile(*shader, nullptr, faulty, {}).wrong_pass.name, "nir_lower_vars_to_ssa")
        << seed;
  }
}

}  // namespace
}  // namespace caprock::check
