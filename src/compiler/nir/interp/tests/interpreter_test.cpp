#include "compiler/nir/interp/interpreter.h"

#include <bit>
#include <numeric>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "compiler/nir/text/parse.h"

namespace caprock::nir {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using Words = std::vector<uint32_t>;

// Eight invocations in subgroups of four. Each stores %result to its word, which starts as its
// global index.
Words run(std::string_view body, const sim::RunSettings& settings = {}, uint32_t groups = 1) {
  const auto shader = parse_shader(fmt::format(R"(
    shader: compute
    workgroup_size: 8, 1, 1
    shared_size: 32
    decl_type struct Words {{ uint[stride 4] words @0 }}
    decl_var ssbo INTERP_MODE_NONE none Words buffer (~0, 0, 3)
    %global = load_global_invocation_id
    %id = mov %global.x
    %at = ishl %id, 2
    {}
    store_ssbo %result, 0, %at
  )",
                                               body));
  Words words(8 * groups);
  std::iota(words.begin(), words.end(), 0);
  sim::Resources resources;
  resources.bind(
      {.id = {0, 3}, .buffer = {{reinterpret_cast<uint8_t*>(words.data()), 4 * words.size()}}});
  Interpreter(*shader, 4).run_compute({{groups, 1, 1}}, resources, settings);
  return words;
}

constexpr std::string_view kCountUpToId = R"(
  loop {
    %i = phi 0, %next
    %result = imul %i, 10
    %done = uge %i, %id
    if %done { break }
    %next = iadd %i, 1
  })";

TEST(Interpreter, RunsEachKindOfOperation) {
  const std::pair<std::string_view, Words> cases[] = {
      {kCountUpToId, {0, 10, 20, 30, 40, 50, 60, 70}},
      {R"(loop {
            %result = phi 1, %other
            %other = phi 2, %result
            %left = phi %id, %next
            %done = ieq %left, 0
            if %done { break }
            %next = isub %left, 1
          })",
       {1, 2, 1, 2, 1, 2, 1, 2}},
      {R"(store_shared %id, %at
          barrier (execution_scope=WORKGROUP)
          %mirror = isub 28, %at
          %result = load_shared %mirror)",
       {7, 6, 5, 4, 3, 2, 1, 0}},
      {R"(%old = shared_atomic 0, %id (atomic_op=iadd)
          barrier (execution_scope=WORKGROUP)
          %result = load_shared 0)",
       Words(8, 28)},
      {"%result = reduce %id (reduction_op=iadd)", {6, 6, 6, 6, 22, 22, 22, 22}},
      {"%result = reduce %id (reduction_op=umax, cluster_size=2)", {1, 1, 3, 3, 5, 5, 7, 7}},
      {"%result = exclusive_scan %id (reduction_op=iadd)", {0, 0, 1, 3, 0, 4, 9, 15}},
      {"%result = inclusive_scan %id (reduction_op=ixor)", {0, 1, 3, 0, 4, 1, 7, 0}},
      {"%result = shuffle_xor %id, 1", {1, 0, 3, 2, 5, 4, 7, 6}},
      {"%result = quad_swap_diagonal %id", {3, 2, 1, 0, 7, 6, 5, 4}},
      {R"(%high = ult 5, %id
          %result = ballot %high)",
       {0, 0, 0, 0, 12, 12, 12, 12}},
      {R"(%high = ult 1, %id
          if %high { %first = read_first_invocation %id }
          %result = phi %first, 9)",
       {9, 9, 2, 2, 4, 4, 4, 4}},
      {R"(%wide = u2u64 %id
          %shifted = ishl %wide, 31
          %result = unpack_64_2x32_split_y %shifted)",
       {0, 0, 1, 1, 2, 2, 3, 3}},
      {R"(8 %byte = load_ssbo 0, %at
          %negated = ineg %byte
          %result = u2u32 %negated)",
       {0, 255, 254, 253, 252, 251, 250, 249}},
      {"%result = get_ssbo_size 0", Words(8, 32)},
  };
  for (const auto& [body, expected] : cases) EXPECT_EQ(run(body), expected) << body;
}

TEST(Interpreter, SpreadsWorkgroupsOverThreads) {
  EXPECT_EQ(run(kCountUpToId, {.threads = 3}, 20), run(kCountUpToId, {}, 20));
}

TEST(Interpreter, FaultsNameTheInstruction) {
  const std::pair<std::string_view, const char*> cases[] = {
      {"%result = load_ssbo 0, 32", "load_ssbo"},
      {"%result = load_ssbo 0, 32", "outside binding 0.3"},
      {"%result = load_shared 32", "outside shared memory"},
      {"%result = load_global 64:64", "0x40 are not mapped"},
      {"%result = mov 0\n loop { }", "--step-limit"},
      {"%result = mov 0\n %low = ult %id, 7\n if %low { barrier (execution_scope=WORKGROUP) }",
       "not every invocation"},
  };
  for (const auto& test : cases) {
    const auto faulty = [&] { run(test.first, {.step_limit = 1000}); };
    EXPECT_THAT(faulty, ThrowsMessage<sim::Fault>(HasSubstr(test.second))) << test.first;
  }
  EXPECT_EQ(run("%result = load_ssbo 0, 32", {.strict = false}), Words(8, 0));
}

TEST(Interpreter, TracesOneLane) {
  std::string trace;
  run(kCountUpToId, {.trace_lane = 2, .trace = [&](std::string_view line) { trace += line; }});
  EXPECT_THAT(trace, HasSubstr("-> 0x00000014"));
  EXPECT_THAT(trace, testing::Not(HasSubstr("-> 0x0000001e")));
}

TEST(Interpreter, HelpersAndDemotedLanesFeedDerivatives) {
  const auto shader = parse_shader(R"(
    shader: fragment
    %weights = load_barycentric_pixel
    %x = load_interpolated_input %weights, 0 (base=32)
    %first = feq %x, 1.0
    demote_if %first
    %square = fmul %x, %x
    %fine = ddx_fine %square
    %coarse = ddx_coarse %square
    %both = vec2 %fine, %coarse
    store_output %both, 0 (base=4)
  )");
  std::array<sim::Varyings, 3> vertices{};
  vertices[1][kVaryingVar0][0] = std::bit_cast<uint32_t>(8.0F);
  sim::FragmentQuad quad;
  for (unsigned pixel = 0; pixel < 4; ++pixel) {
    quad.pixels[pixel].coverage = pixel != 3;
    quad.pixels[pixel].barycentrics[0][0].i = static_cast<float>(pixel + 1) / 8;
  }
  std::array<sim::FragmentOutput, 4> outputs;
  Interpreter(*shader).run_fragments({.vertices = {&vertices[0], &vertices[1], &vertices[2]},
                                      .quads = {&quad, 1},
                                      .outputs = outputs},
                                     {}, {});
  EXPECT_TRUE(outputs[0].discarded);
  EXPECT_FALSE(outputs[2].discarded);
  EXPECT_EQ(std::bit_cast<float>(outputs[2].colors[0][0]), 16 - 9);
  EXPECT_EQ(std::bit_cast<float>(outputs[2].colors[0][1]), 4 - 1);
  EXPECT_EQ(outputs[3].colors[0][0], 0);
}

}  // namespace
}  // namespace caprock::nir
