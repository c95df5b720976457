#include <bit>
#include <cmath>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "compiler/nir/tests/fixture.h"
#include "compiler/spirv/tests/shader_files.h"
#include "compiler/spirv/tests/workgroup_run.h"
#include "compiler/spirv/to_nir.h"

namespace caprock::spirv::test {
namespace {

using nir::test::count;
using testing::HasSubstr;

const std::string kResults =
    "layout(local_size_x = 64) in; layout(binding = 1) buffer Out { uint results[]; };\n";

// A compute shader whose `body` starts after %id is loaded, and defines %result.
std::vector<uint32_t> from_assembly(const std::string& body, const std::string& modes = "") {
  return load_source(R"(OpCapability Shader
    OpCapability DenormFlushToZero
    OpCapability VariablePointersStorageBuffer
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %index %out
    OpExecutionMode %main LocalSize 64 1 1
    )" + modes + R"(
    OpDecorate %index BuiltIn LocalInvocationIndex
    OpDecorate %words ArrayStride 4
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %out DescriptorSet 0
    OpDecorate %out Binding 1
    %void = OpTypeVoid
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %words = OpTypeRuntimeArray %uint
    %block = OpTypeStruct %words
    %input_word = OpTypePointer Input %uint
    %buffer_block = OpTypePointer StorageBuffer %block
    %buffer_word = OpTypePointer StorageBuffer %uint
    %type = OpTypeFunction %void
    %c0 = OpConstant %uint 0
    %c10 = OpConstant %uint 10
    %c20 = OpConstant %uint 20
    %c100 = OpConstant %uint 100
    %index = OpVariable %input_word Input
    %out = OpVariable %buffer_block StorageBuffer
    %main = OpFunction %void None %type
    %start = OpLabel
    %id = OpLoad %uint %index
    )" + body + R"(
    %cell = OpAccessChain %buffer_word %out %c0 %id
    OpStore %cell %result
    OpReturn
    OpFunctionEnd)",
                     {"a.spvasm"});
}

// lavapipe 22.3 refuses this shape and 25.0 gets it wrong, so it is not among the shaders.
TEST(Translate, SidesOfASelectionMayMeetBeforeItsMerge) {
  const Binding results = interpret(*compiled(from_assembly(R"(
    %low = OpULessThan %bool %id %c20
    OpSelectionMerge %merge None
    OpBranchConditional %low %left %joined
    %left = OpLabel
    %lowest = OpULessThan %bool %id %c10
    OpBranchConditional %lowest %merge %rest
    %rest = OpLabel
    OpBranch %joined
    %joined = OpLabel
    %term = OpPhi %uint %c20 %rest %c10 %start
    %sum = OpIAdd %uint %term %id
    OpBranch %merge
    %merge = OpLabel
    %result = OpPhi %uint %c0 %left %sum %joined)")),
                                    32)[1];
  for (uint32_t id = 0; id < 64; ++id)
    EXPECT_EQ(word_at(results, id), id < 10 ? 0 : id < 20 ? id + 20 : id + 10);
}

TEST(Translate, PointersMayBeSelected) {
  const Binding results = interpret(*compiled(from_assembly(R"(
    %own = OpAccessChain %buffer_word %out %c0 %id
    %wide = OpIMul %uint %id %c10
    %far_index = OpIAdd %uint %wide %c100
    %far = OpAccessChain %buffer_word %out %c0 %far_index
    OpStore %own %c10
    %low = OpULessThan %bool %id %c20
    %either = OpSelect %buffer_word %low %own %far
    OpStore %either %id
    %through = OpLoad %uint %either
    %direct = OpLoad %uint %own
    %result = OpIAdd %uint %through %direct)")),
                                    32)[1];
  for (uint32_t id = 0; id < 64; ++id) EXPECT_EQ(word_at(results, id), id < 20 ? 2 * id : id + 10);
}

TEST(Translate, EntryPointsAreChosenByNameAndStage) {
  const std::vector<uint32_t> module = load_source(R"(OpCapability Shader
    OpCapability Geometry
    OpMemoryModel Logical GLSL450
    OpEntryPoint Geometry %g "grow"
    OpEntryPoint Vertex %v "main"
    OpEntryPoint Fragment %f "main"
    OpExecutionMode %g InputPoints
    OpExecutionMode %g OutputPoints
    OpExecutionMode %f OriginUpperLeft
    %void = OpTypeVoid
    %type = OpTypeFunction %void
    %g = OpFunction %void None %type  %1 = OpLabel  OpReturn  OpFunctionEnd
    %v = OpFunction %void None %type  %2 = OpLabel  OpReturn  OpFunctionEnd
    %f = OpFunction %void None %type  %3 = OpLabel  OpKill  OpFunctionEnd)",
                                                   {"a.spvasm"});
  EXPECT_EQ(to_nir(module)->info.stage, Stage::vertex);
  EXPECT_EQ(count(*to_nir(module, {"main", Stage::fragment}), "terminate"), 1U);
  EXPECT_EQ(outcome_of([&] { to_nir(module, {"grow"}); }),
            "3: input: error: the Geometry stage is not supported");
  EXPECT_THAT(outcome_of([&] { to_nir(module, {"absent"}); }),
              HasSubstr("no entry point 'absent'; it has 'grow' (Geometry), 'main' (Vertex)"));
}

TEST(Translate, WhatWeLackIsNamed) {
  EXPECT_EQ(outcome_of([] {
              to_nir(from_glsl("#extension GL_ARB_shader_clock : require\n" + kResults +
                               "void main() { results[0] = clock2x32ARB().x; }"));
            }),
            "3: input: error: the SPIR-V capability ShaderClockKHR is not supported");
  EXPECT_THAT(outcome_of([] { compiled(load_shader("compute/doubles.comp")); }),
              HasSubstr("3: input: error: 64-bit floats"));
}

TEST(Translate, SpecialisationReachesSizesAndBranches) {
  const std::vector<uint32_t> module = from_glsl(kResults + R"(
    layout(local_size_y_id = 1) in;
    layout(constant_id = 2) const bool fast = false;
    layout(constant_id = 3) const int half_length = 1;
    shared uint cells[half_length * 2];
    void main() { if (fast) results[0] = cells.length(); else barrier(); })");
  const auto shader = to_nir(module, {.specializations = {{1, 2}, {2, 7}, {3, 21}, {99, 1}}});
  EXPECT_EQ(shader->info.workgroup_size[1], 2U);
  EXPECT_EQ(count(*shader, "barrier"), 0U);
  EXPECT_EQ(word_at(interpret(*shader, 32)[1], 0), 42U);
  EXPECT_THAT(outcome_of([&] {
                to_nir(module, {.specializations = {{1, 0}}});
              }),
              HasSubstr("64x0x1 is empty"));
}

TEST(Translate, LoopsKeepTheirLineIdFunctionAndControl) {
  const auto shader = to_nir(from_glsl("#extension GL_EXT_control_flow_attributes : require\n" +
                                       kResults + R"(void fill(uint n) {
      [[dont_unroll]] for (uint i = 0; i < n; ++i) {
        if (results[i] == 3) continue;
        results[i] = n;
      }
    }
    void main() { fill(4); })"));
  const nir::Loop& loop = *shader->functions[1]->start_block()->next->as<nir::Loop>();
  EXPECT_EQ(loop.line, 5U);
  EXPECT_NE(loop.id, 0U);
  EXPECT_EQ(loop.source_function, "fill");
  EXPECT_EQ(loop.control, nir::LoopControl::dont_unroll);
  EXPECT_EQ(count(*shader, "continue"), 0U);
  EXPECT_EQ(count(*shader, "if"), 2U);
}

TEST(Translate, PreciseAndInvariantStopFusing) {
  const auto fused = [](const std::string& declaration, const std::string& qualifier) {
    return count(
        *compiled(from_glsl(declaration + "layout(location = 0) in vec4 p; void main() {" +
                                qualifier + " float x = p.x * p.y + p.z; gl_Position = vec4(x); }",
                            "a.vert")),
        "ffma");
  };
  EXPECT_EQ(fused("", ""), 1U);
  EXPECT_EQ(fused("", "precise"), 0U);
  EXPECT_EQ(fused("invariant gl_Position;", ""), 0U);
}

TEST(Translate, FloatControlsAreRecorded) {
  const auto shader = to_nir(from_assembly("%result = OpCopyObject %uint %id",
                                           "OpExecutionMode %main DenormFlushToZero 32"));
  EXPECT_EQ(shader->info.float_controls, nir::FloatControls{.denorm_flush_to_zero = 32});
}

TEST(Translate, SharedMemoryMayStartAsZero) {
  const Binding results = interpret(
      *compiled(from_glsl("#extension GL_EXT_null_initializer : require\n" + kResults + R"(
    shared uint cells[100] = {};
    void main() { results[gl_LocalInvocationIndex] = cells[99 - gl_LocalInvocationIndex] + 1; })")),
      32)[1];
  for (uint32_t id = 0; id < 64; ++id) EXPECT_EQ(word_at(results, id), 1U);
}

TEST(Translate, InliningThatDoublesAtEachLevelIsRefused) {
  std::string text = kResults + "void f0() { ++results[0]; }\n";
  for (int i = 1; i < 70; ++i) text += fmt::format("void f{0}() {{ f{1}(); f{1}(); }}\n", i, i - 1);
  EXPECT_THAT(outcome_of([&] { compiled(from_glsl(text + "void main() { f69(); }")); }),
              HasSubstr("2: input: error: inlining grows"));
}

// Vulkan allows these 4096 units in the last place.
TEST(Translate, InverseTrigonometryIsPrecise) {
  const Binding results = interpret(*compiled(from_glsl(kResults + R"(void main() {
    for (uint i = gl_LocalInvocationIndex; i < 1024; i += 64) {
      float x = (float(i) - 511.5) / 512.0, cube = x * x * x;
      uvec4 r = floatBitsToUint(vec4(asin(cube), acos(x), atan(cube * 50.0), atan(cube, x * x - 0.25)));
      for (uint k = 0; k < 4; ++k) results[4 * i + k] = r[k];
    }
  })")),
                                    32)[1];
  for (uint32_t i = 0; i < 1024; ++i) {
    const double x = (i - 511.5) / 512;
    const double cube = x * x * x;
    const double expected[] = {std::asin(cube), std::acos(x), std::atan(cube * 50),
                               std::atan2(cube, x * x - 0.25)};
    for (uint32_t k = 0; k < 4; ++k)
      ASSERT_NEAR(std::bit_cast<float>(word_at(results, 4 * i + k)) / expected[k], 1, 2e-5)
          << k << " at " << x;
  }
}

}  // namespace
}  // namespace caprock::spirv::test
