#include "compiler/spirv/source.h"

#include <unistd.h>

#include <array>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "compiler/nir/nir.h"
#include "compiler/spirv/reflect.h"
#include "compiler/spirv/tests/shader_files.h"
#include "compiler/spirv/to_nir.h"

namespace caprock::spirv::test {
namespace {

using testing::HasSubstr;
using namespace std::string_literals;

const std::string kShader =
    "#version 450\nlayout(location = 0) out vec4 color;\nvoid main() {\n  color = vec4(1);\n}\n";
const std::string kText = R"(OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpSource GLSL 450
%void = OpTypeVoid
%type = OpTypeFunction %void
%main = OpFunction %void None %type
%start = OpLabel
OpReturn
OpFunctionEnd
)";

std::string bytes_of(const std::vector<uint32_t>& words) {
  return {reinterpret_cast<const char*>(words.data()), 4 * words.size()};
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

std::string outcome(const std::string& bytes, const SourceOptions& options) {
  return outcome_of([&] { load_source(bytes, options); });
}

TEST(Source, SavedFormsGiveTheSameModule) {
  const std::vector<uint32_t> clean = load_source(kShader, {"a.frag"});
  for (const char* line_end : {"\r\n", "\r"})
    EXPECT_EQ(load_source("\xef\xbb\xbf" + replaced(kShader, "\n", line_end), {"a.frag"}), clean);
  std::vector<uint32_t> swapped = clean;
  for (uint32_t& word : swapped) word = __builtin_bswap32(word);
  EXPECT_EQ(load_source(bytes_of(swapped), {"-"}), clean);
  EXPECT_EQ(load_source(replaced(kText, "\n", "\r\n"), {"-"}), load_source(kText, {"a.spvasm"}));
}

TEST(Source, BadInputNamesItsCause) {
  const std::string module = bytes_of(load_source(kText, {}));
  const std::array<std::string, 3> cases[] = {
      {"", "a.frag", "2: input: error: the file is empty"},
      {kShader, "a.glsl", "2: input: error: the stage is unknown"},
      {kShader, "a.geom", "3: input: error: the geometry stage is not supported"},
      {kShader, "a.spv", "2: input: error: not SPIR-V"},
      {replaced(kShader, "color =", "colour ="), "dir:1/a.frag",
       "2: dir:1/a.frag:4: error: 'colour' : undeclared"},
      {"\xff\xfe#\0v\0"s, "a.frag", "UTF-16"},
      {"#version 450\n\0"s, "a.frag", "byte 13 is zero"},
      {"#version 450\n#include \"absent.h\"\n", "a.frag",
       "a.frag:2: error: '#include' : not found"},
      {"float4 other() : SV_Target { return 1; }", "a.frag.hlsl", "no function named 'main'"},
      {replaced(kText, "OpLabel", "OpLable"), "a.spvasm", "2: input:9: error: invalid SPIR-V text"},
      {replaced(kText, "OpReturn\n", ""), "a.spvasm", "2: input: error: invalid SPIR-V"},
      {module.substr(0, 8), "a.spv", "cut short in its header"},
      {module.substr(0, 32), "a.spv", "cut short: OpMemoryModel"},
      {module.substr(0, 33), "a.spv", "not whole words"},
      {"!0x00020011 !6022\n" + kText, "a.spvasm",
       "capability CooperativeMatrixKHR is not supported"},
      {std::string(17 << 20, 'x'), "a.frag", "larger than the limit of 16 MiB"},
  };
  for (const auto& [bytes, name, expected] : cases)
    EXPECT_THAT(outcome(bytes, {name}), HasSubstr(expected));
}

TEST(Source, WhatKillsGlslangIsBadInput) {
  std::string sum = "#version 450\nlayout(location = 0) in float a; void main() { gl_FragDepth = a";
  for (int i = 0; i < 300'000; ++i) sum += "+a";
  EXPECT_THAT(
      outcome(sum + "; }", {"a.frag"}),
      HasSubstr("2: input: error: the input is malformed or nested too deeply for glslang"));
}

TEST(Source, DeepNestsAreRefusedBeforeValidation) {
  std::string nest;
  for (int i = 0; i < 1100; ++i) nest += "if (gl_FrontFacing) {";
  EXPECT_THAT(outcome("#version 450\nvoid main() {" + nest + std::string(1101, '}'), {"a.frag"}),
              HasSubstr("nests deeper than the limit of 1023"));
}

TEST(Source, NewerProducersAreAccepted) {
  // Slang's source language, maximal reconvergence, and debug instructions that came later.
  std::string text =
      replaced(kText, "OpSource GLSL 450", "!0x00030010 %main !6023\n!0x00030003 !11 !1");
  text = replaced(text, "OpMemoryModel",
                  "%debug = OpExtInstImport \"NonSemantic.Shader.DebugInfo.100\"\nOpMemoryModel");
  text = replaced(text, "OpReturn", "!0x0005000c %void %later %debug !107\nOpReturn");
  EXPECT_EQ(outcome_of([&] { to_nir(load_source(text, {"a.spvasm"})); }), "ok");
}

TEST(Source, IncludesAndDefinesReachTheShader) {
  const std::filesystem::path folder =
      std::filesystem::path(testing::TempDir()) / fmt::format("caprock-includes-{}", getpid());
  std::filesystem::create_directories(folder / "library");
  write_file(folder / "near.h", "\xef\xbb\xbf#include <far.h>\r\n");
  write_file(folder / "library/far.h", "layout(local_size_x = WIDTH, local_size_y = ONE) in;\n");
  write_file(folder / "self.h", "#include \"self.h\"\n");
  SourceOptions options{.name = folder / "a.comp",
                        .defines = {"WIDTH=8", "ONE"},
                        .include_folders = {folder / "library"}};
  const std::string text = "#version 450\n#include \"near.h\"\nvoid main() {}";
  EXPECT_THAT(reflect(load_source(text, options)).entry_points[0].workgroup_size,
              testing::ElementsAre(8, 1, 1));
  options.defines.clear();
  EXPECT_THAT(outcome(text, options), HasSubstr("far.h:1: error: 'WIDTH'"));
  EXPECT_THAT(outcome(replaced(text, "near", "self"), options), HasSubstr("self.h include itself"));
  std::filesystem::remove_all(folder);
}

TEST(Source, OpenGlShadersGetLocationsAndBindings) {
  const Reflection reflection = reflect(
      load_source("#version 330\nuniform mat4 m; uniform sampler2D s; in vec4 p; out vec4 c;"
                  "void main() { gl_Position = m * p * gl_VertexID; c = texture(s, p.xy); }",
                  {"a.vert"}));
  ASSERT_EQ(reflection.bindings.size(), 2U);
  EXPECT_EQ(reflection.bindings[0].bytes, 64U);
  EXPECT_NE(reflection.bindings[0].binding, reflection.bindings[1].binding);
}

TEST(Source, ClashingHlslRegistersAreSeparated) {
  std::vector<uint32_t> numbers;
  for (const ReflectedBinding& binding :
       reflect(load_shader("graphics/structured.vert.hlsl")).bindings)
    numbers.push_back(binding.binding);
  EXPECT_THAT(numbers, testing::ElementsAre(0, 100, 101));
}

TEST(Source, HlslIsRecognisedUnderAStagesName) {
  EXPECT_EQ(outcome("float4 main() : SV_Target { return 1; }", {"a.frag"}), "ok");
}

TEST(Source, FileNamesTellShadersFromOtherFiles) {
  for (const char* name : {"a.frag", "a.SPV", "x/a.comp.glsl", "a.spvasm", "a.geom"})
    EXPECT_TRUE(is_shader_file_name(name)) << name;
  for (const char* name : {"common.glsl", "a.frag/notes", "frag", "a.comp.nir"})
    EXPECT_FALSE(is_shader_file_name(name)) << name;
}

TEST(Reflect, GivesSizesAndSpecialisationConstants) {
  const Reflection reflection = reflect(load_shader("compute/buffers.comp"));
  EXPECT_EQ(reflection.push_constant_bytes, 32U);
  const ReflectedBinding& scratch = reflection.bindings.back();
  EXPECT_EQ(scratch.name, "Scratch");
  EXPECT_EQ(scratch.bytes, 64U + 64 * 24);
  EXPECT_EQ(scratch.runtime_array_stride, 16U);
  EXPECT_EQ(infer_layout(reflection).find(0, 3)->type, DescriptorType::uniform_buffer);
  EXPECT_EQ(reflection.spec_constants[0].default_value, "3");
  EXPECT_EQ(parse_spec_value(reflection, 0, "-2"), 0xfffffffeU);
  EXPECT_EQ(parse_spec_value(reflection, 2, "true"), 1U);
  for (const char* text : {"1.5", "2147483648", "", "7x"})
    EXPECT_THAT(outcome_of([&] { parse_spec_value(reflection, 0, text); }),
                HasSubstr("cannot hold"));
  EXPECT_THAT(outcome_of([&] { parse_spec_value(reflection, 9, "1"); }), HasSubstr("with id 9"));
}

}  // namespace
}  // namespace caprock::spirv::test
