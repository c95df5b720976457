#include "nouveau/isa/launch_state.h"

#include <algorithm>
#include <bit>
#include <string>

#include <nlohmann/json.hpp>

#include "nouveau/isa/codec.h"
#include "util/diagnostic.h"
#include "util/lexer.h"

namespace caprock::nouveau {
namespace {

using nlohmann::json;

constexpr uint32_t kFormatVersion = 1;
constexpr uint32_t kMaxWorkgroupSize = 1024;

constexpr std::string_view kStageNames[] = {"vertex", "fragment", "compute"};
constexpr std::string_view kContentNames[] = {
    "literal",        "push_constants",        "constant_data",   "uniform_buffer",
    "buffer",         "constant_data_address", "handle",          "image_size",
    "workgroup_size", "workgroup_count",       "first_vertex",    "base_instance",
    "draw_index",     "stack_pointer",         "sample_positions"};

template <class Enum>
Enum named(std::span<const std::string_view> names, const json& object, const char* key) {
  const auto name = object.at(key).get<std::string>();
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) fail_bad_input("the launch state has an unknown {} '{}'", key, name);
  return static_cast<Enum>(found - names.begin());
}

json id_to_json(DescriptorId id) { return {id.set, id.binding, id.element}; }
DescriptorId id_from_json(const json& id) { return {id.at(0), id.at(1), id.at(2)}; }

json slots_to_json(const std::vector<AttributeSlot>& slots) {
  json list = json::array();
  for (const AttributeSlot& slot : slots) list.push_back({slot.address, slot.location});
  return list;
}

void read_own(Chip chip, const json& object, Program& program, LaunchState& launch) {
  if (const uint32_t version = object.at("version"); version > kFormatVersion)
    fail_bad_input("the launch state has version {}; this release reads up to {}", version,
                   kFormatVersion);
  if (const auto target = object.at("target").get<std::string>(); target != chip_name(chip))
    fail_bad_input("the launch state is for {}, not {}", target, chip_name(chip));
  program.stage = named<Stage>(kStageNames, object, "stage");
  program.constant_data = object.value("constant_data", program.constant_data);
  launch.registers = object.at("registers");
  launch.header.words = object.value("program_header", launch.header.words);
  launch.header.second_color_is_dual_source = object.value("dual_source", false);
  launch.reads_unwritten_registers = object.value("reads_unwritten_registers", false);
  launch.shades_samples = object.value("shades_samples", false);
  launch.relies_on_reconvergence = object.value("relies_on_reconvergence", false);
  for (const json& slot : object.at("inputs")) launch.inputs.push_back({slot.at(0), slot.at(1)});
  for (const json& item : object.at("constants")) {
    BankEntry& entry = launch.constants.emplace_back();
    entry.content = named<Content>(kContentNames, item, "content");
    entry.bank = item.at("bank");
    entry.offset = item.at("offset");
    entry.bytes = item.at("bytes");
    entry.value = item.value("value", 0U);
    entry.required = item.value("required", true);
    if (item.contains("descriptor")) entry.descriptor = id_from_json(item["descriptor"]);
    if (item.contains("sampler")) entry.sampler = id_from_json(item["sampler"]);
  }
}

// Mesa's dumps leave out the workgroup size, and what texture units, image units and vertex inputs
// stand for. The keys workgroup_size, texture_units, image_units and attribute_locations may
// add them; otherwise a unit is the binding, and an input the location, of its number.
// The key linear_inputs may list the locations that are interpolated without perspective, and
// dual_source says that the second colour is for blending.
class MesaReader {
 public:
  MesaReader(const json& dump, Program& program, LaunchState& launch)
      : dump_(dump), program_(program), launch_(launch) {}

  void run() {
    const auto statistics = dump_.at("statistics").get<std::string>();
    const uint32_t type = figure(statistics, "type: ");
    program_.stage = type == 0 ? Stage::vertex : type == 4 ? Stage::fragment : Stage::compute;
    program_.workgroup_size = {64, 1, 1};
    launch_.registers = figure(statistics, "gpr: ");
    launch_.header = ProgramHeader(program_.stage);
    launch_.reads_unwritten_registers = launch_.relies_on_reconvergence = true;
    driver_bank_ = program_.stage == Stage::compute ? 7 : 15;
    add_driver_state();
    add_units();
    for (const json& block : dump_.at("blocks")) add_block(block);
    if (program_.stage == Stage::vertex) read_vertex_interface();
    if (program_.stage == Stage::fragment) read_pixel_interface();
  }

 private:
  static constexpr uint32_t kTextureUnits = 32;
  static constexpr uint32_t kImageUnits = 8;

  static uint32_t figure(std::string_view line, std::string_view label) {
    const size_t start = line.find(label);
    const std::string_view rest =
        start == std::string_view::npos ? "" : line.substr(start + label.size());
    const std::optional<uint64_t> number = parse_unsigned(rest.substr(0, rest.find(',')));
    if (!number) fail_bad_input("Mesa's statistics lack '{}'", label);
    return *number;
  }

  BankEntry& add(Content content, uint32_t bank, uint32_t offset, uint32_t bytes) {
    BankEntry& entry = launch_.constants.emplace_back();
    entry.content = content;
    entry.bank = bank;
    entry.offset = offset;
    entry.bytes = bytes;
    return entry;
  }

  void add_driver_state() {
    // A window that is not flipped.
    for (uint32_t i = 0; i < 4; ++i)
      add(Content::literal, 0, 4 * i, 4).value = i % 2 ? 0 : std::bit_cast<uint32_t>(1.0F);
    add(Content::workgroup_size, driver_bank_, 0x100, 12);
    add(Content::workgroup_count, driver_bank_, 0x10c, 12);
    add(Content::first_vertex, driver_bank_, 0x1a0, 4);
    add(Content::base_instance, driver_bank_, 0x1a4, 4);
    add(Content::draw_index, driver_bank_, 0x1a8, 4);
  }

  uint32_t renumbered(const char* key, uint32_t number) const {
    const auto list = dump_.find(key);
    return list != dump_.end() && number < list->size() ? list->at(number).get<uint32_t>() : number;
  }

  DescriptorId behind(const char* key, uint32_t unit) const {
    const auto list = dump_.find(key);
    return list != dump_.end() && unit < list->size() ? id_from_json(list->at(unit))
                                                      : DescriptorId{0, unit};
  }

  void add_units() {
    const auto add_unit = [&](Content content, uint32_t offset, uint32_t bytes, DescriptorId id) {
      BankEntry& entry = add(content, driver_bank_, offset, bytes);
      entry.descriptor = id;
      entry.required = false;
      if (content == Content::handle) entry.sampler = entry.descriptor;
    };
    for (uint32_t unit = 0; unit < kTextureUnits; ++unit)
      add_unit(Content::handle, 0x20 + 4 * unit, 4, behind("texture_units", unit));
    for (uint32_t unit = 0; unit < kImageUnits; ++unit) {
      add_unit(Content::handle, 0x20 + 4 * (kTextureUnits + unit), 4, behind("image_units", unit));
      // Stores are skipped where this, the address of the image, is zero.
      add(Content::literal, driver_bank_, 0x4a0 + 0x40 * unit, 4).value = 1;
      add_unit(Content::image_size, 0x4a0 + 0x40 * unit + 0x20, 12, behind("image_units", unit));
    }
  }

  void add_block(const json& block) {
    const uint32_t slot = block.at("slot");
    if (block.at("set").is_string()) {
      add(Content::push_constants, slot, 0, kBankBytes);
      return;
    }
    BankEntry& entry = block.at("kind") == "storage_block"
                           ? add(Content::buffer, driver_bank_, 0x2a0 + 16 * slot, 12)
                           : add(Content::uniform_buffer, slot, 0, kBankBytes);
    entry.descriptor = DescriptorId{block.at("set"), block.at("binding"), block.at("element")};
    entry.required = false;  // The dump lists blocks that the code never uses.
  }

  static uint32_t address_of(const json& variable) {
    return variable.at("slots").at(0).get<uint32_t>() * 4 % kAttrEnd & ~15U;
  }

  // The dump does not hold the header, so every attribute counts as declared.
  void read_vertex_interface() {
    for (uint32_t address = 0; address <= kAttrVertexId; address += 4) {
      launch_.header.add_vertex_input(address);
      launch_.header.add_vertex_output(address);
    }
    for (const json& input : dump_.at("inputs"))
      launch_.inputs.push_back(
          {address_of(input), renumbered("attribute_locations", input.at("index"))});
  }

  void read_pixel_interface() {
    launch_.header.second_color_is_dual_source = dump_.value("dual_source", false);
    for (const json& location : dump_.value("linear_inputs", json::array())) {
      const uint32_t address = kAttrGeneric + 16 * (location.get<uint32_t>() % 32);
      for (uint32_t word = 0; word < 4; ++word)
        launch_.header.add_pixel_input(address + 4 * word, PixelInput::screen_linear);
    }
    for (uint32_t address = 0; address < kAttrEnd; address += 4)
      if (varying_at(address)) launch_.header.add_pixel_input(address, PixelInput::perspective);
    for (const json& output : dump_.at("outputs")) {
      if (output.at("semantic") == "color")
        launch_.header.add_colors(
            0xfU << 4 * (output.at("index").get<uint32_t>() % kMaxColorAttachments));
      else if (output.at("semantic") == "position")
        launch_.header.set_writes_depth();
      else
        launch_.header.set_writes_sample_mask();
    }
  }

  const json& dump_;
  Program& program_;
  LaunchState& launch_;
  uint32_t driver_bank_ = 0;
};

void check_limits(const Program& program, const LaunchState& launch) {
  uint64_t lanes = 1;
  for (uint32_t size : program.workgroup_size) lanes = std::min(lanes * size, uint64_t{UINT32_MAX});
  if (lanes == 0 || lanes > kMaxWorkgroupSize)
    fail_bad_input("a workgroup has 1 to {} invocations", kMaxWorkgroupSize);
  if (launch.registers > 256 || launch.local_bytes > kMaxLocalBytes ||
      program.shared_bytes > kMaxSharedBytes)
    fail_bad_input("the launch state asks for more registers or memory than the chip has");
  for (const BankEntry& entry : launch.constants) {
    if (entry.bank >= kConstantBanks || uint64_t{entry.offset} + entry.bytes > kBankBytes)
      fail_bad_input("the launch state fills constants outside the banks");
    const bool names_one = entry.content == Content::uniform_buffer ||
                           entry.content == Content::buffer || entry.content == Content::image_size;
    if (names_one && !entry.descriptor)
      fail_bad_input("a constant of the launch state lacks its descriptor");
  }
  for (const AttributeSlot& input : launch.inputs)
    if (input.location >= kMaxVertexAttributes)
      fail_bad_input("the launch state names vertex attribute {}", input.location);
}

}  // namespace

const LaunchState& launch_state(const Program& program) {
  return static_cast<const LaunchState&>(*program.launch);
}

json launch_to_json(Chip chip, const Program& program) {
  const LaunchState& launch = launch_state(program);
  json object = json::object();
  object["version"] = kFormatVersion;
  object["target"] = chip_name(chip);
  object["stage"] = stage_name(program.stage);
  object["workgroup_size"] = program.workgroup_size;
  object["registers"] = launch.registers;
  object["local_bytes"] = launch.local_bytes;
  object["shared_bytes"] = program.shared_bytes;
  object["inputs"] = slots_to_json(launch.inputs);
  if (!program.constant_data.empty()) object["constant_data"] = program.constant_data;
  if (program.stage != Stage::compute) object["program_header"] = launch.header.words;
  if (launch.header.second_color_is_dual_source) object["dual_source"] = true;
  if (launch.reads_unwritten_registers) object["reads_unwritten_registers"] = true;
  if (launch.shades_samples) object["shades_samples"] = true;
  if (launch.relies_on_reconvergence) object["relies_on_reconvergence"] = true;
  json& constants = object["constants"] = json::array();
  for (const BankEntry& entry : launch.constants) {
    json& item = constants.emplace_back();
    item["content"] = kContentNames[static_cast<int>(entry.content)];
    item["bank"] = entry.bank;
    item["offset"] = entry.offset;
    item["bytes"] = entry.bytes;
    if (entry.content == Content::literal) item["value"] = entry.value;
    if (entry.descriptor) item["descriptor"] = id_to_json(*entry.descriptor);
    if (entry.sampler) item["sampler"] = id_to_json(*entry.sampler);
    if (!entry.required) item["required"] = false;
  }
  return object;
}

Program program_from_json(Chip chip, const json& object, std::span<const uint8_t> code) {
  Program program;
  auto launch = std::make_shared<LaunchState>();
  if (object.contains("compiler"))
    MesaReader(object, program, *launch).run();
  else
    read_own(chip, object, program, *launch);
  program.workgroup_size = object.value("workgroup_size", program.workgroup_size);
  program.shared_bytes = object.at("shared_bytes");
  launch->local_bytes = object.at("local_bytes");
  check_limits(program, *launch);
  program.simd_width = kWarpSize;
  program.scratch_bytes = launch->local_bytes * kWarpSize;
  program.code.assign(code.begin(), code.end());
  program.launch = std::move(launch);
  return program;
}

}  // namespace caprock::nouveau
