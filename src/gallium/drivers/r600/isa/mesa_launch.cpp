#include "gallium/drivers/r600/isa/mesa_launch.h"

#include <algorithm>
#include <string>

#include <nlohmann/json.hpp>

#include "gallium/drivers/r600/isa/alu_eval.h"
#include "util/diagnostic.h"
#include "util/lexer.h"

namespace caprock::r600 {
namespace {

using nlohmann::json;

// The driver's numbering of resources and constant buffers.
constexpr uint32_t kFirstTexture = 18;
constexpr uint32_t kFirstRatReturn = 160;
constexpr uint32_t kFirstRatResource = 168;
constexpr uint32_t kLooseUniforms = 0;
constexpr uint32_t kBufferInfo = 15;
constexpr uint32_t kMaxFields = 64;
constexpr uint32_t kAssumedScratchSlots = 1024;

// Mesa 25 names inputs and outputs by varying slot and system value, Mesa 22 by TGSI semantic.
constexpr uint32_t kVaryingFace = 24;
constexpr uint32_t kTgsiPosition = 0;
constexpr uint32_t kTgsiGeneric = 5;
constexpr uint32_t kTgsiFace = 7;
constexpr uint32_t kTgsiFirstGenericVarying = 9;
constexpr uint32_t kTgsiLinear = 1;
constexpr uint32_t kTgsiPerspective = 2;

class MesaReader {
 public:
  MesaReader(const json& dump, Program& program, LaunchState& launch)
      : dump_(dump),
        fields_(dump.at("shader")),
        program_(program),
        launch_(launch),
        by_semantic_(dump.at("compiler").get<std::string>().starts_with("mesa-sb")) {}

  void run() {
    read_statistics(dump_.at("statistics").get<std::string>());
    launch_.stack_entries = dump_.at("stack");
    // The dump does not give the size.
    launch_.scratch_slots = field("needs_scratch_space") ? kAssumedScratchSlots : 0;
    if (program_.stage == Stage::vertex) read_vertex_interface();
    if (program_.stage == Stage::fragment) read_pixel_interface();
    if (program_.stage == Stage::compute) read_compute_interface();
    read_textures();
    read_blocks();
    add_driver_buffers();
  }

 private:
  // Fields that are zero are absent.
  uint32_t field(const std::string& name) const { return fields_.value(name, 0); }
  uint32_t field(std::string_view list, unsigned index, std::string_view member) const {
    return field(fmt::format("{}[{}].{}", list, index, member));
  }
  uint32_t count(const std::string& name) const { return std::min(field(name), kMaxFields); }

  // "FS shader: 482 dw, 12 gprs, ..."
  void read_statistics(const std::string& line) {
    const size_t end = line.find(" gprs");
    const size_t start = line.rfind(' ', end - 1) + 1;
    const auto gprs = end == std::string::npos
                          ? std::nullopt
                          : parse_unsigned(std::string_view(line).substr(start, end - start));
    if (!gprs) fail_bad_input("Mesa's statistics give no register count");
    launch_.gpr_count = std::clamp<uint64_t>(*gprs, 1, kFirstClauseTemp);
    program_.stage = line.starts_with("VS")   ? Stage::vertex
                     : line.starts_with("CS") ? Stage::compute
                                              : Stage::fragment;
  }

  uint32_t varying_slot(std::string_view list, unsigned index) const {
    if (!by_semantic_) return field(list, index, "varying_slot");
    switch (field(list, index, "name")) {
      case kTgsiPosition: return kVaryingPos;
      case kTgsiFace: return kVaryingFace;
      case kTgsiGeneric: return kVaryingVar0 + field(list, index, "sid") - kTgsiFirstGenericVarying;
      default: return kVaryingClipDist0 + field(list, index, "sid");
    }
  }

  void set_parameter(uint32_t number, uint32_t slot) {
    if (number >= kNumParameters) return;
    launch_.parameters.resize(std::max<size_t>(launch_.parameters.size(), number + 1));
    launch_.parameters[number] = slot;
  }

  void read_vertex_interface() {
    launch_.inputs = {{InputKind::vertex_id, 0, 0, 0}, {InputKind::instance_id, 0, 0, 3}};
    const auto locations = dump_.value("attribute_locations", std::vector<uint32_t>{});
    for (unsigned i = 0; i < count("ninput"); ++i) {
      const uint32_t gpr = field("input", i, "gpr");
      uint32_t location = gpr - 1 < locations.size() ? locations[gpr - 1] : gpr - 1;
      if (by_semantic_) location = field("input", i, "name") - kVertAttribGeneric0;
      if (gpr > 0) launch_.inputs.push_back({InputKind::attribute, location, gpr, 0});
    }
    unsigned next = 0;
    for (unsigned i = 0; i < count("noutput"); ++i) {
      if (!field("output", i, "spi_sid")) continue;
      set_parameter(by_semantic_ ? next++ : field("output", i, "export_param"),
                    varying_slot("output", i));
    }
  }

  void read_pixel_interface() {
    // Pairs of weights fill the first registers in this order.
    constexpr uint32_t kBarycentrics[] = {2, 0, 1, 5, 3, 4};
    unsigned used = 0;
    for (unsigned i = 0; i < count("ninput"); ++i) {
      const uint32_t slot = varying_slot("input", i);
      const uint32_t gpr = field("input", i, "gpr");
      const uint32_t mode = field("input", i, "interpolate");
      if (slot == kVaryingPos) {
        launch_.inputs.push_back({InputKind::position, 0, gpr, 0});
      } else if (slot == kVaryingFace) {
        launch_.inputs.push_back({InputKind::face, 0, gpr, 0});
      } else if (slot < kMaxVaryingSlots) {
        set_parameter(field("input", i, "lds_pos"), slot);
        if (mode == kTgsiLinear || mode == kTgsiPerspective)
          used |= 1U << (3 * (mode == kTgsiLinear) + field("input", i, "interpolate_location") % 3);
      }
    }
    uint32_t place = 0;
    for (uint32_t index : kBarycentrics) {
      if (!(used >> index & 1)) continue;
      launch_.inputs.push_back({InputKind::barycentric, index, place / 2, place % 2 * 2});
      ++place;
    }
  }

  void read_compute_interface() {
    launch_.inputs = {{InputKind::local_id, 0, 0, 0}, {InputKind::workgroup_id, 0, 1, 0}};
    launch_.gpr_count = std::max(launch_.gpr_count, 2U);
    program_.workgroup_size = dump_.value("workgroup_size", std::array<uint32_t, 3>{kLanes, 1, 1});
    program_.shared_bytes = kMaxLdsBytes;
  }

  static TableSlot slot_for(const json& origin) {
    if (origin.at("set").is_string()) return {.source = SlotSource::push_constants};
    return {.descriptor = {origin.at("set"), origin.at("binding"), origin.value("element", 0U)}};
  }

  static TableSlot at(uint32_t number, TableSlot slot, uint32_t stride = 1) {
    slot.slot = number;
    slot.stride = stride;
    return slot;
  }

  // Units count the bound descriptors of their kind, unless the dump lists their bindings.
  TableSlot unit(const char* list, SlotSource source, uint32_t number) const {
    const auto found = dump_.find(list);
    if (found != dump_.end() && number < found->size()) return slot_for(found->at(number));
    return {.source = source, .index = number};
  }

  void add_rat(uint32_t number, const TableSlot& slot, uint32_t stride = 1) {
    if (number >= kFirstRatResource - kFirstRatReturn) return;
    const uint32_t rat = field("rat_base") + number;
    if (rat < kNumRats) launch_.rats.push_back(at(rat, slot, stride));
    launch_.resources.push_back(at(kFirstRatResource + number, slot, 4));
    launch_.resources.push_back(
        {.slot = kFirstRatReturn + number, .source = SlotSource::rat_return, .index = rat});
  }

  void read_textures() {
    for (uint32_t number = 0; number < kNumSamplers; ++number) {
      const TableSlot slot = unit("textures", SlotSource::nth_texture, number);
      launch_.resources.push_back(at(kFirstTexture + number, slot));
      launch_.samplers.push_back(at(number, slot));
    }
    const auto is_storage = [](const json& block) { return block.at("kind") == "storage_block"; };
    const json& blocks = dump_.at("blocks");
    images_ = dump_.contains("images")                                ? dump_.at("images").size()
              : std::any_of(blocks.begin(), blocks.end(), is_storage) ? 0
                                                                      : kNumRats;
    for (uint32_t number = 0; number < images_; ++number)
      add_rat(number, unit("images", SlotSource::nth_image, number));
  }

  void read_blocks() {
    for (const json& block : dump_.at("blocks")) {
      const uint32_t number = block.at("slot");
      if (!block.contains("set"))
        fail_bad_input("the dump does not say which set and binding block {} has", number);
      if (block.at("kind") == "storage_block") {
        add_rat(images_ + number, slot_for(block), kBufferRatStride);
      } else {
        launch_.constant_buffers.push_back(at(number, slot_for(block)));
        launch_.resources.push_back(at(number, slot_for(block), 16));
      }
    }
  }

  void add_driver_buffers() {
    for (uint32_t number : {kLooseUniforms, kBufferInfo}) {
      const TableSlot slot{.source = SlotSource::driver_buffer, .index = number};
      launch_.constant_buffers.push_back(at(number, slot));
      launch_.resources.push_back(at(number, slot, 16));
    }
    // The scale and offset of window y, for each of OpenGL's two origins. Neither flips.
    for (uint32_t dword = 0; dword < 4 && program_.stage == Stage::fragment; ++dword)
      launch_.driver_constants.push_back(
          {kLooseUniforms, dword, DriverValue::literal, dword % 2 ? 0 : kFloatOne});
    for (uint32_t axis = 0; axis < 3 && program_.stage == Stage::compute; ++axis) {
      launch_.driver_constants.push_back({kBufferInfo, axis, DriverValue::workgroup_size, axis});
      launch_.driver_constants.push_back(
          {kBufferInfo, 4 + axis, DriverValue::num_workgroups, axis});
    }
  }

  const json& dump_;
  const json& fields_;
  Program& program_;
  LaunchState& launch_;
  bool by_semantic_;
  uint32_t images_ = 0;
};

}  // namespace

void read_mesa_launch(const json& dump, Program& program, LaunchState& launch) {
  MesaReader(dump, program, launch).run();
}

}  // namespace caprock::r600
