#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "caprock/caprock.h"

namespace caprock::api {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view kShader = R"(#version 450
layout(local_size_x = 2) in;
layout(constant_id = 1) const uint SCALE = 1;
layout(binding = 0) uniform Limits { uint trips; };
layout(binding = 1) buffer Data { uint data[]; };
layout(push_constant) uniform Push { uint step; };
void main() {
  for (uint i = 0; i < trips; ++i) data[gl_GlobalInvocationID.x] += SCALE * step + BIAS;
}
)";

CompileOptions options_for(const std::string& target) {
  return {
      .target = target, .name = "a.comp", .defines = {"BIAS=1"}, .specializations = {{1, "10"}}};
}

std::span<std::byte> bytes_of(std::span<uint32_t> words) { return std::as_writable_bytes(words); }

TEST(Api, CompilesAndRunsOnEveryTarget) {
  for (const std::string& target : targets()) {
    SCOPED_TRACE(target);
    const CompileResult compiled = compile(kShader, options_for(target));
    ASSERT_TRUE(compiled.program) << to_string(compiled.diagnostics.at(0));
    const Program& program = *compiled.program;
    EXPECT_EQ(program.stage(), Stage::compute);
    EXPECT_THAT(program.workgroup_size(), ElementsAre(2, 1, 1));
    EXPECT_EQ(program.statistics().loops, 1U);
    EXPECT_GE(program.code().size(), 8 * program.statistics().instructions);
    EXPECT_THAT(program.disassembly(), HasSubstr("0010"));
    EXPECT_THAT(program.launch_state(), HasSubstr("workgroup_size"));

    uint32_t limits[4] = {3};
    uint32_t data[] = {1, 2, 3, 4};
    uint32_t step[] = {2};
    const RunResult ran =
        run(program, {.groups = {2, 1, 1},
                      .buffers = {{0, 0, bytes_of(limits)}, {0, 1, bytes_of(data)}},
                      .push_constants = bytes_of(step)});
    ASSERT_EQ(ran.status, Status::ok) << to_string(ran.diagnostics.at(0));
    EXPECT_THAT(data, ElementsAre(64, 65, 66, 67));
    EXPECT_GT(ran.instructions, 0U);
  }
}

TEST(Api, ErrorsAreResults) {
  const CompileResult broken = compile(kShader, {.target = targets()[0], .name = "a.comp"});
  EXPECT_EQ(broken.status, Status::bad_input);
  EXPECT_FALSE(broken.program);
  EXPECT_THAT(to_string(broken.diagnostics.at(0)), HasSubstr("a.comp:8: error: 'BIAS'"));
  EXPECT_EQ(compile(kShader, options_for("z80")).status, Status::bad_input);
  EXPECT_EQ(compile(kShader, {.target = targets()[0], .name = "a.geom"}).status,
            Status::unsupported);
  const uint32_t cut_short[] = {0x07230203, 0x10000};
  EXPECT_EQ(compile(cut_short, options_for(targets()[0])).status, Status::bad_input);
}

TEST(Api, RemarksHaveTheirLine) {
  CompileOptions options = options_for(targets()[0]);
  options.remarks = true;
  const Diagnostic remark = compile(kShader, options).diagnostics.at(0);
  EXPECT_THAT(to_string(remark), HasSubstr("a.comp:8: remark: this loop"));
}

TEST(Api, RunNamesTheBindingAtFault) {
  const Program program = compile(kShader, options_for(targets()[0])).program.value();
  uint32_t words[4] = {1};
  const RunResult spare = run(program, {.buffers = {{0, 7, bytes_of(words)}}});
  EXPECT_EQ(spare.status, Status::bad_input);
  EXPECT_THAT(spare.diagnostics.at(0).message, HasSubstr("binding 0.7"));
  const RunResult missing = run(program, {.buffers = {{0, 0, bytes_of(words)}}});
  EXPECT_EQ(missing.status, Status::finding);
  EXPECT_THAT(missing.diagnostics.at(0).message, HasSubstr("binding 0.1"));
}

}  // namespace
}  // namespace caprock::api
