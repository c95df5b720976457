// The shaders in shaders/: what they cover, and that lowering keeps their results.

#include <algorithm>
#include <set>

#include <gtest/gtest.h>

#include "check/check.h"
#include "compiler/spirv/binary.h"
#include "compiler/spirv/names.h"
#include "compiler/spirv/tests/shader_files.h"
#include "compiler/spirv/tests/workgroup_run.h"
#include "compiler/spirv/to_nir.h"
#include "compiler/spirv/validate.h"

namespace caprock::spirv::test {
namespace {

using Names = std::set<std::string>;

using ComputeShader = testing::TestWithParam<std::string>;

TEST_P(ComputeShader, KeepsItsResultsThroughLowering) {
  const std::vector<uint32_t> module = load_shader(GetParam());
  const std::vector<Binding> expected = interpret(*to_nir(module), 16);
  for (const nir::CompilerOptions& options : {check::lenient_options(), sparest_options(16)})
    expect_same_results(expected, interpret(*compiled(module, options), 16));
}

INSTANTIATE_TEST_SUITE_P(All, ComputeShader, testing::ValuesIn(shaders_in("compute")),
                         [](const auto& info) { return test_name(info.param); });

using GraphicsShader = testing::TestWithParam<std::string>;

TEST_P(GraphicsShader, KeepsItsResultsThroughLowering) {
  const std::vector<uint32_t> module = load_shader(GetParam());
  const check::Report report =
      check::check_against(*to_nir(module), *compiled(module, sparest_options(16)), 16, {});
  EXPECT_EQ(report.verdict, check::Verdict::same) << report.detail;
}

INSTANTIATE_TEST_SUITE_P(All, GraphicsShader, testing::ValuesIn(shaders_in("graphics")),
                         [](const auto& info) { return test_name(info.param); });

Names instructions_in(const std::string& folder) {
  Names names;
  for (const std::string& name : shaders_in(folder)) {
    const std::vector<uint32_t> module = load_shader(name);
    for (const Instruction inst : Instructions(module)) {
      names.insert(name_of(inst.op()));
      if (inst.op() == spv::Op::OpExtInst) names.insert(name_of(inst.as<GLSLstd450>(4)));
    }
  }
  return names;
}

// Asks the translator itself, so that a newly accepted instruction needs a shader.
Names accepted_instructions() {
  std::vector<uint32_t> module = assemble(R"(
    OpCapability Shader
    %1 = OpExtInstImport "GLSL.std.450"
    OpMemoryModel Logical GLSL450
    OpEntryPoint Fragment %2 "main"
    %3 = OpTypeVoid
    %4 = OpTypeFunction %3
    %5 = OpTypeFloat 32
    %6 = OpConstant %5 1
    %2 = OpFunction %3 None %4
    %7 = OpLabel
    %8 = OpExtInst %5 %1 Fma %6 %6 %6
    OpReturn
    OpFunctionEnd)");
  uint32_t* const probe = &module[module.size() - 10];
  Names names;
  const auto try_out = [&](const std::string& name) {
    try {
      to_nir(module);
    } catch (const Error& error) {
      if (error.message.ends_with("instruction " + name + " is not supported")) return;
    }
    names.insert(name);
  };
  for (probe[4] = 1; probe[4] < GLSLstd450Count; ++probe[4])
    try_out(name_of(static_cast<GLSLstd450>(probe[4])));
  std::fill_n(probe + 3, 5, 0);
  for (uint32_t opcode = 0; opcode < 7000; ++opcode) {
    probe[0] = 8 << spv::WordCountShift | opcode;
    if (const std::string name = name_of(static_cast<spv::Op>(opcode)); name.starts_with("Op"))
      try_out(name);
  }
  return names;
}

TEST(Coverage, EveryAcceptedInstructionIsInAShader) {
  // These exist only in fragment shaders.
  const Names graphics = {"InterpolateAtCentroid",
                          "InterpolateAtOffset",
                          "InterpolateAtSample",
                          "OpDPdx",
                          "OpDPdxCoarse",
                          "OpDPdxFine",
                          "OpDPdy",
                          "OpDPdyCoarse",
                          "OpDPdyFine",
                          "OpFwidth",
                          "OpFwidthCoarse",
                          "OpFwidthFine",
                          "OpDemoteToHelperInvocation",
                          "OpIsHelperInvocationEXT",
                          "OpKill",
                          "OpTerminateInvocation",
                          "OpImageQueryLod",
                          "OpImageSampleImplicitLod",
                          "OpImageSampleDrefImplicitLod",
                          "OpImageSampleProjImplicitLod",
                          "OpImageSampleProjDrefImplicitLod"};
  const Names in_compute = instructions_in("compute");
  const Names in_graphics = instructions_in("graphics");
  const Names accepted = accepted_instructions();
  EXPECT_GT(accepted.size(), 280U);
  for (const std::string& name : accepted)
    EXPECT_TRUE((graphics.contains(name) ? in_graphics : in_compute).contains(name)) << name;
  for (const char* name :
       {"OpBranch", "OpBranchConditional", "OpSwitch", "OpReturnValue", "OpUnreachable",
        "OpConstantNull", "OpSpecConstantOp", "OpSpecConstantComposite", "OpGroupDecorate"})
    EXPECT_TRUE(in_compute.contains(name)) << name;
  RecordProperty("accepted", accepted.size());
}

}  // namespace
}  // namespace caprock::spirv::test
