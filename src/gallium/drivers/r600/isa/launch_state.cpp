// The launch state as JSON.

#include "gallium/drivers/r600/isa/launch_state.h"

#include <algorithm>
#include <string>

#include <nlohmann/json.hpp>

#include "gallium/drivers/r600/isa/mesa_launch.h"
#include "util/diagnostic.h"

namespace caprock::r600 {
namespace {

using nlohmann::json;

constexpr uint32_t kFormatVersion = 1;

constexpr std::string_view kStages[] = {"vertex", "fragment", "compute"};
constexpr std::string_view kInputKinds[] = {
    "attribute", "vertex_id", "instance_id", "barycentric", "position",
    "face",      "coverage",  "sample_id",   "local_id",    "workgroup_id"};
constexpr std::string_view kSlotSources[] = {"descriptor",    "push_constants", "constant_data",
                                             "driver_buffer", "rat_return",     "nth_texture",
                                             "nth_image"};
constexpr std::string_view kDriverValues[] = {
    "literal",      "push_constant", "num_workgroups", "global_size",     "workgroup_size",
    "first_vertex", "base_instance", "draw_id",        "sample_position", "cube_layers"};

template <class Enum>
std::string name_of(std::span<const std::string_view> names, Enum value) {
  return std::string(names[static_cast<size_t>(value)]);
}

template <class Enum>
Enum named(std::span<const std::string_view> names, const json& object, const char* key) {
  const auto name = object.at(key).get<std::string>();
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) fail_bad_input("the launch state has an unknown {} '{}'", key, name);
  return static_cast<Enum>(found - names.begin());
}

json table_to_json(const std::vector<TableSlot>& table) {
  json slots = json::array();
  for (const TableSlot& slot : table) {
    json& entry = slots.emplace_back();
    entry["slot"] = slot.slot;
    entry["source"] = name_of(kSlotSources, slot.source);
    entry["stride"] = slot.stride;
    if (slot.source == SlotSource::descriptor) {
      entry["set"] = slot.descriptor.set;
      entry["binding"] = slot.descriptor.binding;
      entry["element"] = slot.descriptor.element;
    } else {
      entry["index"] = slot.index;
    }
  }
  return slots;
}

json list_at(const json& object, const char* key) { return object.value(key, json::array()); }

std::vector<TableSlot> table_from_json(const json& object, const char* key) {
  std::vector<TableSlot> table;
  for (const json& entry : list_at(object, key))
    table.push_back(
        {entry.at("slot"),
         named<SlotSource>(kSlotSources, entry, "source"),
         {entry.value("set", 0U), entry.value("binding", 0U), entry.value("element", 0U)},
         entry.value("index", 0U),
         entry.value("stride", 1U)});
  return table;
}

void read_own_launch(const json& object, Program& program, LaunchState& launch) {
  if (object.value("version", kFormatVersion) > kFormatVersion)
    fail_bad_input("the launch state is from a later release");
  if (const auto target = object.at("target").get<std::string>(); target != chip_name(launch.chip))
    fail_bad_input("the launch state is for {}, not {}", target, chip_name(launch.chip));
  program.stage = named<Stage>(kStages, object, "stage");
  program.workgroup_size = object.value("workgroup_size", program.workgroup_size);
  program.shared_bytes = object.value("shared_bytes", 0U);
  program.constant_data = object.value("constant_data", program.constant_data);
  launch.gpr_count = object.at("gprs");
  launch.stack_entries = object.value("stack_entries", 0U);
  launch.scratch_slots = object.value("scratch_slots", 0U);
  launch.dual_source = object.value("dual_source", false);
  launch.parameters = object.value("parameters", launch.parameters);
  for (const json& input : list_at(object, "inputs"))
    launch.inputs.push_back({named<InputKind>(kInputKinds, input, "kind"), input.value("index", 0U),
                             input.at("gpr"), input.value("channel", 0U)});
  launch.constant_buffers = table_from_json(object, "constant_buffers");
  launch.resources = table_from_json(object, "resources");
  launch.samplers = table_from_json(object, "samplers");
  launch.rats = table_from_json(object, "rats");
  for (const json& constant : list_at(object, "driver_constants"))
    launch.driver_constants.push_back({constant.at("buffer"), constant.at("dword"),
                                       named<DriverValue>(kDriverValues, constant, "value"),
                                       constant.value("index", 0U)});
  for (const json& array : list_at(object, "arrays"))
    launch.arrays.push_back({array.at("gpr"), array.at("channel"), array.at("size")});
}

void require_at_most(uint64_t value, uint64_t limit, std::string_view what) {
  if (value > limit)
    fail_bad_input("the launch state's {} is {}; the most is {}", what, value, limit);
}

void check_limits(const Program& program, const LaunchState& launch) {
  uint64_t invocations = 1;
  for (uint32_t size : program.workgroup_size) {
    if (size == 0) fail_bad_input("the launch state's workgroup is empty");
    require_at_most(invocations *= size, kMaxWorkgroupSize, "workgroup size");
  }
  require_at_most(program.shared_bytes, kMaxLdsBytes, "shared memory");
  require_at_most(launch.gpr_count, kNumGprs, "register count");
  require_at_most(launch.stack_entries, kMaxStackEntries, "stack size");
  require_at_most(launch.scratch_slots, kMaxScratchSlots, "scratch size");
  require_at_most(launch.parameters.size(), kNumParameters, "parameter count");
  for (uint32_t slot : launch.parameters)
    require_at_most(slot, kMaxVaryingSlots - 1, "varying slot");
  for (const InputRegister& input : launch.inputs) {
    require_at_most(input.gpr, kFirstClauseTemp - 1, "input register");
    require_at_most(input.channel, kChannels - input_channels(input.kind), "input channel");
    require_at_most(input.index,
                    input.kind == InputKind::barycentric ? 5 : kMaxVertexAttributes - 1,
                    "input index");
  }
  for (const TableSlot& slot : launch.constant_buffers)
    require_at_most(slot.slot, kNumConstantBuffers - 1, "constant buffer");
  for (const TableSlot& slot : launch.resources)
    require_at_most(slot.slot, kNumResources - 1, "resource");
  for (const TableSlot& slot : launch.samplers)
    require_at_most(slot.slot, kNumSamplers - 1, "sampler");
  for (const TableSlot& slot : launch.rats) require_at_most(slot.slot, kNumRats - 1, "RAT");
  for (const DriverConstant& constant : launch.driver_constants)
    require_at_most(constant.dword, kChannels * kConstantsPerBuffer - 1, "driver constant");
  for (const RegisterArray& array : launch.arrays) {
    require_at_most(uint64_t{array.gpr} + array.size, launch.gpr_count, "last array register");
    require_at_most(array.channel, kChannels - 1, "array channel");
  }
}

}  // namespace

json launch_to_json(const Program& program) {
  const LaunchState& launch = launch_state(program);
  json object;
  object["version"] = kFormatVersion;
  object["target"] = std::string(chip_name(launch.chip));
  object["stage"] = name_of(kStages, program.stage);
  object["workgroup_size"] = program.workgroup_size;
  object["shared_bytes"] = program.shared_bytes;
  object["constant_data"] = program.constant_data;
  object["gprs"] = launch.gpr_count;
  object["stack_entries"] = launch.stack_entries;
  object["scratch_slots"] = launch.scratch_slots;
  object["dual_source"] = launch.dual_source;
  object["parameters"] = launch.parameters;
  object["constant_buffers"] = table_to_json(launch.constant_buffers);
  object["resources"] = table_to_json(launch.resources);
  object["samplers"] = table_to_json(launch.samplers);
  object["rats"] = table_to_json(launch.rats);
  for (const char* list : {"inputs", "driver_constants", "arrays"}) object[list] = json::array();
  for (const InputRegister& input : launch.inputs)
    object["inputs"].push_back({{"kind", name_of(kInputKinds, input.kind)},
                                {"index", input.index},
                                {"gpr", input.gpr},
                                {"channel", input.channel}});
  for (const DriverConstant& constant : launch.driver_constants)
    object["driver_constants"].push_back({{"buffer", constant.buffer},
                                          {"dword", constant.dword},
                                          {"value", name_of(kDriverValues, constant.value)},
                                          {"index", constant.index}});
  for (const RegisterArray& array : launch.arrays)
    object["arrays"].push_back(
        {{"gpr", array.gpr}, {"channel", array.channel}, {"size", array.size}});
  return object;
}

Program program_from_json(Chip chip, const json& object, std::span<const uint8_t> code) {
  Program program;
  program.simd_width = kLanes;
  program.code.assign(code.begin(), code.end());
  auto launch = std::make_shared<LaunchState>();
  launch->chip = chip;
  try {
    if (object.contains("compiler") && object.contains("shader"))
      read_mesa_launch(object, program, *launch);
    else
      read_own_launch(object, program, *launch);
  } catch (const json::exception& error) {
    fail_bad_input("this is no r600 launch state: {}", error.what());
  }
  check_limits(program, *launch);
  program.scratch_bytes = launch->scratch_slots * kScratchSlotBytes * kLanes;
  program.launch = std::move(launch);
  return program;
}

}  // namespace caprock::r600
