#include "intel/isa/launch_state.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "intel/isa/tests/builders.h"
#include "util/diagnostic.h"

namespace caprock::intel::test {
namespace {

using nlohmann::json;

const LaunchState& state_of(const Program& program) {
  return static_cast<const LaunchState&>(*program.launch);
}

Program fragment_program() {
  const auto state = std::make_shared<LaunchState>();
  state->first_push_register = 10;
  state->push_ranges = {{{SurfaceKind::descriptor, {1, 2, 3}}, 32, 64}};
  state->binding_table = {{SurfaceKind::render_target, {}, 1}, {SurfaceKind::constant_data}};
  state->samplers = {{0, 4, 1}};
  state->fragment = {.barycentrics = 1, .uses_depth = true, .uses_w = true, .flat_slots = 2};
  state->fragment.setup_slot[kVaryingVar0 + 3] = 1;
  return {.stage = Stage::fragment, .simd_width = 16, .constant_data = {1, 255}, .launch = state};
}

TEST(LaunchState, ReadsBackFromJson) {
  const Program program = fragment_program();
  const json text = json::parse(launch_to_json(device("tgl"), program).dump());
  const Program read = program_from_json(device("tgl"), text, {});
  EXPECT_EQ(read.constant_data, program.constant_data);
  EXPECT_TRUE(state_of(read).push_ranges == state_of(program).push_ranges);
  EXPECT_TRUE(state_of(read).binding_table == state_of(program).binding_table);
  EXPECT_TRUE(state_of(read).fragment == state_of(program).fragment);
  EXPECT_EQ(launch_to_json(device("tgl"), read), text);
}

TEST(LaunchState, BadJsonNamesTheCause) {
  const std::pair<const char*, const char*> cases[] = {
      {R"({"simd": 12})", "this SIMD width"},
      {R"({"simd": "wide"})", "bad value for \"simd\""},
      {R"({"simd": -8})", "bad value for \"simd\""},
      {R"({"stage": "mesh"})", "bad value for \"stage\""},
      {R"({"samplers": null})", "lacks \"samplers\""},
      {R"({"fragment": {"barycentrics": 256}})", "bad value for \"barycentrics\""},
      {R"({"first_push_register": 3})", "pushed data inside its payload"},
      {R"({"first_push_register": 125})", "more inputs than registers"},
      {R"({"relocations": [{"value": "zero", "offset": 0, "delta": 0}]})", "outside its code"},
      {R"({"version": 2})", "version 2"},
      {R"({"device": "dg2"})", "is for \"dg2\""},
  };
  for (const auto& [patch, message] : cases) {
    json text = launch_to_json(device("tgl"), fragment_program());
    text.merge_patch(json::parse(patch));
    const auto read = [&text] { program_from_json(device("tgl"), text, {}); };
    EXPECT_THAT(read, testing::ThrowsMessage<Error>(testing::HasSubstr(message)));
  }
}

TEST(LaunchState, ReadsMesasNumberingOfDescriptors) {
  const json dump = json::parse(R"({
    "simd": 16, "samplers": [], "push_ranges": [],
    "layout": [{"set": 0, "binding": 4, "type": "storage_buffer", "length": 3},
               {"set": 0, "binding": 1, "type": "uniform_buffer", "length": 2}],
    "binding_table": [{"set": "descriptor_set_memory", "index": 0}, {"set": 0, "index": 3}],
    "relocations": [{"value": "const_data_address_high", "offset": 0, "delta": 0,
                     "patches": "mov_immediate"}],
    "prog_data": {"total_scratch": 1024, "total_shared": 0, "local_size": [8, 4, 1],
                  "generate_local_id": 3, "walk_order": 0, "uses_inline_data": true}})");
  const Program program = program_from_json(device("dg2"), dump, std::vector<uint8_t>(16));
  EXPECT_TRUE(state_of(program).binding_table[1].descriptor == (DescriptorId{0, 4, 1}));
  EXPECT_EQ(state_of(program).relocations[0].offset, 12);
  EXPECT_EQ(state_of(program).first_push_register, 4);
}

// The sizes are those that Mesa reports for such a shader.
TEST(LaunchState, FragmentPayloadGrowsWithTheWidth) {
  const FragmentState state = state_of(fragment_program()).fragment;
  EXPECT_EQ(fragment_payload(device("tgl"), state, 8).registers, 6);
  EXPECT_EQ(fragment_payload(device("tgl"), state, 16).registers, 10);
  EXPECT_EQ(fragment_payload(device("tgl"), state, 32).registers, 19);
  EXPECT_EQ(fragment_payload(device("lnl"), state, 32).registers, 10);
}

}  // namespace
}  // namespace caprock::intel::test
