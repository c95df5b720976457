#include "check/check.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "compiler/nir/nir.h"
#include "compiler/spirv/source.h"
#include "compiler/spirv/to_nir.h"
#include "targets/registry.h"

namespace caprock::check {
namespace {

using testing::HasSubstr;

std::unique_ptr<nir::Shader> glsl(const std::string& name, std::string_view text) {
  return spirv::to_nir(spirv::load_source(fmt::format("#version 450\n{}", text), {name}));
}

std::unique_ptr<nir::Shader> compute(std::string_view body) {
  return glsl("a.comp", fmt::format(R"(
    #extension GL_EXT_buffer_reference : require
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    #extension GL_KHR_shader_subgroup_arithmetic : require
    layout(local_size_x = 16) in;
    layout(buffer_reference) buffer Far {{ uint words[]; }};
    layout(binding = 0) readonly buffer In {{ float x[]; }};
    layout(binding = 1) buffer Out {{ float y[]; }};
    layout(binding = 2) buffer Words {{ uint u[]; }};
    layout(push_constant) uniform Push {{ Far far; uint n; uint mode; float a; }};
    shared uint tile[16];
    void main() {{ uint i = gl_GlobalInvocationID.x, l = gl_LocalInvocationIndex; {} }})",
                                    body));
}

std::unique_ptr<nir::Shader> fragment(std::string_view body) {
  return glsl("a.frag", fmt::format(R"(
    layout(binding = 0) uniform sampler2D picture;
    layout(binding = 1) uniform Settings {{ vec4 k; int mode; }};
    layout(location = 0) in vec4 v;
    layout(location = 0) out vec4 colour;
    void main() {{ {} }})",
                                    body));
}

Report compare(const nir::Shader& one, const nir::Shader& other, bool exact = false) {
  return check_against(one, other, 8, {.exact = exact});
}

using Pair = std::pair<std::string_view, std::string_view>;

TEST(Check, AcceptsWhatVulkanAllows) {
  const Pair pairs[] = {
      {"y[i] = x[i] * a + x[i + 1];", "y[i] = fma(x[i], a, x[i + 1]);"},
      {"y[i] = (x[i] + a) + 0.1;", "y[i] = x[i] + (a + 0.1);"},
      {"y[i] = sqrt(abs(x[i]) + 1);", "y[i] = 1 / inversesqrt(abs(x[i]) + 1);"},
      {"y[i] = float(float16_t(x[i]) * 3.0hf);",
       "float16_t h = float16_t(x[i]); y[i] = float(h + h + h);"},
      {"y[i] = subgroupAdd(x[i] * a);", "y[i] = subgroupAdd(x[i]) * a;"},
      {"far.words[i] = n * 2;", "far.words[i] = n + n;"},
      {"atomicAdd(u[0], l);", "atomicAdd(u[0], 15 - l);"},
  };
  for (const auto& [one, other] : pairs) {
    const Report report = compare(*compute(one), *compute(other));
    EXPECT_EQ(report.verdict, Verdict::same) << one << ' ' << report.detail;
  }
}

TEST(Check, FindsSmallAndHiddenDifferences) {
  const Pair pairs[] = {
      {"y[i] = x[i] * 0.3;", "y[i] = x[i] * 0.300001;"},
      {"u[i] = n;", "u[i] = mode == 48611 ? 0 : n;"},
      {"u[i] = n;", "u[i] = n; if (a > 500) u[i]++;"},
      {"u[i] = n;", "u[i] = n; if ((mode >> 11 & 7) == 5 && n == 77) u[i] = 0;"},
      {"u[i] = n;", "u[i] = n; y[i] = 7;"},
      {"if (i < n) u[i] = 9;", "if (i <= n) u[i] = 9;"},
      {"tile[l] = i; barrier(); u[i] = tile[15 - l];", "u[i] = i;"},
      {"atomicAdd(u[0], l);", "atomicAdd(u[0], l + 1);"},
      {"far.words[i] = n;", "far.words[i + 1] = n;"},
      {"y[i] = subgroupAdd(x[i]);", "y[i] = subgroupInclusiveAdd(x[i]);"},
      {"y[i] = float(float16_t(x[i]) * 3.0hf);", "y[i] = float(float16_t(x[i]) * 3.1hf);"},
  };
  for (const auto& [one, other] : pairs)
    EXPECT_EQ(compare(*compute(one), *compute(other)).verdict, Verdict::different) << other;
}

TEST(Check, FindsDifferencesInFragments) {
  const Pair pairs[] = {
      {"colour = texture(picture, v.xy * k.x);", "colour = texture(picture, v.yx * k.x);"},
      {"colour = texture(picture, v.xy * 4);", "colour = textureLod(picture, v.xy * 4, 0);"},
      {"colour = dFdx(v);", "colour = dFdy(v);"},
      {"colour = v;", "colour = v; if (v.x < 0.2) discard;"},
      {"colour = v;", "colour = gl_FrontFacing ? v : k;"},
  };
  for (const auto& [one, other] : pairs)
    EXPECT_EQ(compare(*fragment(one), *fragment(other)).verdict, Verdict::different) << other;
}

TEST(Check, ExactComparesBits) {
  const auto rounded_twice = compute("y[i] = x[i] * 0.1 + a;");
  const Report report = compare(*rounded_twice, *compute("y[i] = fma(x[i], 0.1, a);"), true);
  EXPECT_EQ(report.verdict, Verdict::different);
  EXPECT_THAT(report.detail, HasSubstr("binding 0.1, byte"));
  EXPECT_EQ(compare(*rounded_twice, *compute("y[i] = a + 0.1 * x[i];"), true).verdict,
            Verdict::same);
}

TEST(Check, ProvesNothingFromUndefinedResults) {
  const std::string_view bodies[] = {
      "",
      "uint unset; u[i] = unset;",
      "u[0] = l;",
      "u[i] = tile[l];",
      "tile[l] = i; u[i] = tile[15 - l];",
      "tile[l] = i; barrier(); u[i] = tile[15 - l]; tile[l] = n;",
      "u[i] = atomicExchange(tile[0], l);",
      "u[i] = 5 / (n - n);",
      "y[i] = sqrt(-1 - abs(a));",
      "u[i + 100000000] = 1;",
      "Far(uint64_t(far) + 1).words[i] = 1;",
      "uint few[2] = {1, 2}; u[i] = few[l + 2];",
      "float t = float(l + 1) / 3 * 3; if (t < float(l + 1)) u[i] = 1; else u[i] = 2;",
      "u[i] = uint(float(l + 1) / 3 * 3);",
      "if (l < 8) barrier(); u[i] = 1;",
  };
  for (const std::string_view body : bodies)
    EXPECT_EQ(check_compile(*compute(body), nullptr, {}, {}).verdict, Verdict::inconclusive)
        << body;
}

TEST(Check, LearnsWhichIntegersAreFloats) {
  const auto shader = compute("y[i] = 1 / (uintBitsToFloat(n) * uintBitsToFloat(mode));");
  const Evidence evidence = search_inputs(nir::Interpreter(*shader), Interface(*shader), {});
  EXPECT_FALSE(evidence.rounds.empty());
  EXPECT_EQ(evidence.interface->push_constants.field_at(8)->kind, FieldKind::real);
}

TEST(Check, OtherInvocationsStillCount) {
  const auto with_value = [](int value) {
    return compute(fmt::format("uint unset; if (l == 3 && unset > 1) return; u[i] = {};", value));
  };
  EXPECT_EQ(compare(*with_value(1), *with_value(1)).verdict, Verdict::same);
  EXPECT_EQ(compare(*with_value(1), *with_value(2)).verdict, Verdict::different);
}

TEST(Check, SteersInputsIntoEveryBlock) {
  const Report report = check_compile(*compute(R"(
    if (i >= n) return;
    for (uint k = 0; k < mode / 256; ++k) y[i] += x[k];
    switch (n) { case 40: u[i] = 1; break; case 1000: u[i] = 2; break; }
    if (a < -30) u[i] = 3;)"),
                                      nullptr, {}, {});
  EXPECT_EQ(report.verdict, Verdict::same) << report.detail;
  EXPECT_EQ(report.blocks_run, report.blocks);
}

// Damages the first instruction that `damage` accepts, after the second pass that makes progress.
void expect_planted_fault_is_blamed(const Target* target, bool (*damage)(nir::Instr&)) {
  const auto shader = glsl("a.comp", R"(
    layout(local_size_x = 16) in;
    layout(binding = 0) buffer Data { uint n; float x[16]; uint u[16]; };
    void main() { uint i = gl_LocalInvocationIndex; x[i] = 1 / (abs(x[i]) + 2.5); u[i] >>= n & 7; })");
  ASSERT_EQ(check_compile(*shader, target, {}, {}).verdict, Verdict::same);

  std::string planted_in;
  CompileContext context;
  // Each compile gets its own copy of the count.
  context.after_nir_pass = [&, passes = 0](std::string_view pass, nir::Shader& changed) mutable {
    if (++passes != 2) return;
    planted_in = pass;
    for (nir::Block& block : changed.entry->blocks())
      for (nir::Instr& instr : block.instrs)
        if (damage(instr)) return;
  };
  const Report report = check_compile(*shader, target, context, {});
  EXPECT_EQ(report.verdict, Verdict::different);
  EXPECT_EQ(report.wrong_pass.name, planted_in);
  EXPECT_NE(report.wrong_pass.ir_before, report.wrong_pass.ir_after);
}

bool change_constant(nir::Instr& instr) {
  auto* constant = instr.as<nir::LoadConst>();
  if (!constant || constant->value[0] != 0x40200000) return false;
  constant->value[0] += 64;
  return true;
}

bool swap_operands(nir::Instr& instr) {
  const auto* alu = instr.as<nir::Alu>();
  if (!alu || alu->op != nir::Op::ushr) return false;
  const nir::Scalar first = alu->src[0].scalar();
  alu->src[0].set(alu->src[1].scalar());
  alu->src[1].set(first);
  return true;
}

TEST(Check, NamesThePassWithAPlantedFault) {
  std::vector<const Target*> all{nullptr};
  all.insert(all.end(), targets().begin(), targets().end());
  for (const Target* target : all) {
    SCOPED_TRACE(target ? target->name() : "nir");
    expect_planted_fault_is_blamed(target, change_constant);
    expect_planted_fault_is_blamed(target, swap_operands);
  }
}

}  // namespace
}  // namespace caprock::check
