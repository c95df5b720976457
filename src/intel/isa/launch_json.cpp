#include <algorithm>
#include <limits>
#include <string>
#include <type_traits>
#include <utility>

#include <nlohmann/json.hpp>

#include "intel/isa/launch_state.h"
#include "util/diagnostic.h"

namespace caprock::intel {
namespace {

using nlohmann::json;

constexpr int kFormatVersion = 1;

// Each `members` names what a struct stores, once for reading and writing.

void members(DescriptorId& id, auto&& visit) {
  visit("set", id.set);
  visit("binding", id.binding);
  visit("element", id.element);
}

void members(Surface& surface, auto&& visit) {
  visit("kind", surface.kind);
  if (surface.kind == SurfaceKind::descriptor) members(surface.descriptor, visit);
  visit("index", surface.index);
}

void members(PushRange& range, auto&& visit) {
  members(range.source, visit);
  visit("start_bytes", range.start_bytes);
  visit("length_bytes", range.length_bytes);
}

void members(Relocation& relocation, auto&& visit) {
  visit("value", relocation.value);
  visit("offset", relocation.offset);
  visit("delta", relocation.delta);
  visit("symbol", relocation.symbol);
}

void members(SetBinding& binding, auto&& visit) {
  visit("set", binding.set);
  visit("binding", binding.binding);
  visit("type", binding.type);
  visit("length", binding.count);
}

void members(VertexState& state, auto&& visit) {
  visit("attributes", state.attributes);
  visit("uses_vertex_ids", state.uses_vertex_ids);
  visit("uses_draw_id", state.uses_draw_id);
  visit("urb_slot", state.urb_slot);
  visit("outputs", state.outputs);
}

void members(FragmentState& state, auto&& visit) {
  visit("barycentrics", state.barycentrics);
  visit("uses_depth", state.uses_depth);
  visit("uses_w", state.uses_w);
  visit("uses_position_offset", state.uses_position_offset);
  visit("uses_coverage_mask", state.uses_coverage_mask);
  visit("per_sample", state.per_sample);
  visit("uses_vector_mask", state.uses_vector_mask);
  visit("kills", state.kills);
  visit("writes_depth", state.writes_depth);
  visit("writes_stencil", state.writes_stencil);
  visit("writes_sample_mask", state.writes_sample_mask);
  visit("dual_source", state.dual_source);
  visit("early_fragment_tests", state.early_fragment_tests);
  visit("setup_slot", state.setup_slot);
  visit("flat_slots", state.flat_slots);
}

void members(KernelPayload& payload, auto&& visit) {
  visit("is_used", payload.is_used);
  visit("per_thread_bytes", payload.per_thread_bytes);
  visit("cross_thread_bytes", payload.cross_thread_bytes);
  visit("inline_bytes", payload.inline_bytes);
}

void members(ComputeState& state, auto&& visit) {
  visit("local_ids", state.local_ids);
  visit("walk_order", state.walk_order);
  visit("uses_inline_data", state.uses_inline_data);
  visit("kernel_payload", state.kernel_payload);
}

void members(Program& program, LaunchState& state, auto&& visit) {
  visit("stage", program.stage);
  visit("simd", program.simd_width);
  visit("workgroup_size", program.workgroup_size);
  visit("shared_bytes", program.shared_bytes);
  visit("scratch_bytes", program.scratch_bytes);
  visit("constant_data", program.constant_data);
  visit("first_push_register", state.first_push_register);
  visit("push_ranges", state.push_ranges);
  visit("binding_table", state.binding_table);
  visit("samplers", state.samplers);
  visit("relocations", state.relocations);
  visit("set_layout", state.set_layout);
  if (program.stage != Stage::compute) visit("output_components", state.output_components);
  if (program.stage == Stage::vertex) visit("vertex", state.vertex);
  if (program.stage == Stage::fragment) visit("fragment", state.fragment);
  if (program.stage == Stage::compute) visit("compute", state.compute);
}

// Each `name_at` is empty past the last enumerator.

std::string_view name_at(Stage, unsigned i) {
  return i <= static_cast<unsigned>(Stage::compute) ? stage_name(static_cast<Stage>(i)) : "";
}

std::string_view name_at(DescriptorType, unsigned i) {
  constexpr std::string_view kNames[] = {"sampler",
                                         "combined_image_sampler",
                                         "sampled_image",
                                         "storage_image",
                                         "uniform_texel_buffer",
                                         "storage_texel_buffer",
                                         "uniform_buffer",
                                         "storage_buffer",
                                         "input_attachment",
                                         ""};
  return kNames[i];
}

std::string_view name_at(SurfaceKind, unsigned i) {
  constexpr std::string_view kNames[] = {
      "null", "descriptor", "render_target", "constant_data", "push_constants", "descriptor_set",
      ""};
  return kNames[i];
}

std::string_view name_at(Relocation::Value, unsigned i) {
  constexpr std::string_view kNames[] = {"const_data_address_low", "const_data_address_high",
                                         "descriptors_address_high", "zero", ""};
  return kNames[i];
}

template <class T>
concept List = requires(T list) {
  list.size();
};

template <class T>
json write(T& value) {
  json result;
  if constexpr (std::is_enum_v<T>) {
    result = name_at(value, static_cast<unsigned>(value));
  } else if constexpr (std::is_integral_v<T> || std::is_same_v<T, std::string>) {
    result = value;
  } else if constexpr (List<T>) {
    result = json::array();
    for (auto& item : value) result.push_back(write(item));
  } else {
    members(value, [&result](const char* name, auto& member) { result[name] = write(member); });
  }
  return result;
}

template <class T>
bool fits(const json& number) {
  if (number.is_number_unsigned()) return number.get<uint64_t>() <= std::numeric_limits<T>::max();
  if (!number.is_number_integer()) return false;
  const auto value = number.get<int64_t>();
  return std::cmp_greater_equal(value, +std::numeric_limits<T>::min()) &&
         std::cmp_less_equal(value, +std::numeric_limits<T>::max());
}

template <class T>
void read(const json& parent, const char* name, T& value);

template <class T>
void convert(const json& source, const char* name, T& value) {
  bool valid = false;
  if constexpr (std::is_enum_v<T>) {
    for (unsigned i = 0; !valid && !name_at(value, i).empty(); ++i) {
      value = static_cast<T>(i);
      valid = source.is_string() && source.get<std::string>() == name_at(value, i);
    }
  } else if constexpr (std::is_integral_v<T>) {
    valid = source.is_boolean() || fits<T>(source);
    if (valid) value = source.is_boolean() ? T(source.get<bool>()) : T(source.get<uint64_t>());
  } else if constexpr (std::is_same_v<T, std::string>) {
    valid = source.is_string();
    if (valid) value = source.get<std::string>();
  } else if constexpr (List<T>) {
    if constexpr (requires { value.resize(0); }) value.resize(source.size());
    // Mesa's slot maps have entries past ours.
    valid = source.is_array() && source.size() >= value.size();
    for (size_t i = 0; valid && i < value.size(); ++i) convert(source[i], name, value[i]);
  } else {
    members(value, [&source](const char* key, auto& member) { read(source, key, member); });
    valid = true;
  }
  if (!valid) fail_bad_input("the launch state has a bad value for \"{}\"", name);
}

const json& member(const json& parent, const char* name) {
  if (!parent.contains(name)) fail_bad_input("the launch state lacks \"{}\"", name);
  return parent[name];
}

template <class T>
void read(const json& parent, const char* name, T& value) {
  // Text may be left out.
  if (std::is_same_v<T, std::string> && !parent.contains(name)) return;
  convert(member(parent, name), name, value);
}

template <class T = uint32_t>
T get(const json& parent, const char* name) {
  T value{};
  read(parent, name, value);
  return value;
}

// Mesa numbers the descriptors of a set in order of binding.
DescriptorId mesa_descriptor(const json& entry, const LaunchState& state) {
  const uint32_t set = get(entry, "set");
  uint32_t index = get(entry, "index");
  for (const SetBinding& binding : state.set_layout) {
    if (binding.set != set) continue;
    if (index < binding.count) return {set, binding.binding, index};
    index -= binding.count;
  }
  fail_bad_input("the launch state names a descriptor that its layout lacks");
}

Surface mesa_surface(const json& entry, const LaunchState& state) {
  const json& set = member(entry, "set");
  if (!set.is_string()) {
    return {SurfaceKind::descriptor, mesa_descriptor(entry, state),
            entry.contains("set_offset") ? get(entry, "set_offset") : 0};
  }
  const uint32_t index = get(entry, "index");
  if (set == "color_attachment" && index < kMaxColorAttachments) {
    return {SurfaceKind::render_target, {}, index};
  }
  if (set == "descriptor_set_memory") return {SurfaceKind::descriptor_set, {}, index};
  return {set == "push_constants" ? SurfaceKind::push_constants : SurfaceKind::null};
}

void read_mesa_resources(const json& dump, LaunchState& state) {
  read(dump, "layout", state.set_layout);
  std::ranges::stable_sort(state.set_layout, {}, &SetBinding::binding);
  for (const json& entry : member(dump, "binding_table")) {
    state.binding_table.push_back(mesa_surface(entry, state));
  }
  for (const json& entry : member(dump, "samplers")) {
    state.samplers.push_back(mesa_descriptor(entry, state));
  }
  for (const json& entry : member(dump, "push_ranges")) {
    state.push_ranges.push_back(
        {mesa_surface(entry, state), get(entry, "start_bytes"), get(entry, "length_bytes")});
  }
  for (const json& entry : member(dump, "relocations")) {
    const bool is_mov = member(entry, "patches") == "mov_immediate";
    state.relocations.push_back({get<Relocation::Value>(entry, "value"),
                                 get(entry, "offset") + (is_mov ? 12 : 0), get(entry, "delta")});
  }
}

void read_mesa_vertex(const json& data, VertexState& state) {
  state.attributes = get<uint64_t>(data, "inputs_read") >> kVertAttribGeneric0;
  state.uses_vertex_ids = get(data, "uses_vertexid") || get(data, "uses_instanceid") ||
                          get(data, "uses_firstvertex") || get(data, "uses_baseinstance");
  state.uses_draw_id = get(data, "uses_drawid") || get(data, "uses_is_indexed_draw");
  read(data, "varying_to_slot", state.urb_slot);
  read(data, "slots_valid", state.outputs);
  state.urb_slot[kVaryingLayer] = state.urb_slot[kVaryingViewport] = 0;
}

void read_mesa_fragment(const json& data, FragmentState& state) {
  for (const char* name : {"uses_depth_w_coefficients", "uses_pc_bary_coefficients",
                           "uses_npc_bary_coefficients", "uses_sample_offsets"}) {
    if (get(data, name)) fail_unsupported("a fragment payload with {}", name);
  }
  read(data, "barycentric_interp_modes", state.barycentrics);
  read(data, "uses_src_depth", state.uses_depth);
  read(data, "uses_src_w", state.uses_w);
  read(data, "uses_pos_offset", state.uses_position_offset);
  read(data, "uses_sample_mask", state.uses_coverage_mask);
  read(data, "uses_vmask", state.uses_vector_mask);
  read(data, "uses_kill", state.kills);
  read(data, "computed_stencil", state.writes_stencil);
  read(data, "uses_omask", state.writes_sample_mask);
  read(data, "dual_src_blend", state.dual_source);
  read(data, "early_fragment_tests", state.early_fragment_tests);
  read(data, "urb_setup", state.setup_slot);
  state.flat_slots = get<uint64_t>(data, "flat_inputs");
  state.per_sample = get(data, "persample_dispatch") != 0;
  state.writes_depth = get(data, "computed_depth_mode") != 0;
}

void read_mesa(const DeviceInfo& device, const json& dump, Program& program, LaunchState& state) {
  const json& data = dump["prog_data"];
  read(dump, "simd", program.simd_width);
  read(data, "total_scratch", program.scratch_bytes);
  read(data, "total_shared", program.shared_bytes);
  read_mesa_resources(dump, state);
  if (data.contains("local_size")) {
    read(data, "local_size", program.workgroup_size);
    read(data, "generate_local_id", state.compute.local_ids);
    read(data, "walk_order", state.compute.walk_order);
    read(data, "uses_inline_data", state.compute.uses_inline_data);
    state.first_push_register =
        payload_registers(device, state, Stage::compute, program.simd_width);
    return;
  }
  read(dump, "payload_registers", state.first_push_register);
  if (data.contains("urb_setup")) {
    program.stage = Stage::fragment;
    read_mesa_fragment(data, state.fragment);
  } else {
    program.stage = Stage::vertex;
    read_mesa_vertex(data, state.vertex);
  }
}

}  // namespace

json launch_to_json(const DeviceInfo& device, const Program& program) {
  Program copy = program;
  LaunchState state = static_cast<const LaunchState&>(*program.launch);
  json result = {{"version", kFormatVersion}, {"device", device.name}};
  members(copy, state, [&result](const char* name, auto& value) { result[name] = write(value); });
  return result;
}

Program program_from_json(const DeviceInfo& device, const json& launch,
                          std::span<const uint8_t> code) {
  Program program;
  const auto state = std::make_shared<LaunchState>();
  program.code.assign(code.begin(), code.end());
  program.launch = state;
  if (launch.contains("prog_data")) {
    read_mesa(device, launch, program, *state);
  } else if (get(launch, "version") != kFormatVersion) {
    fail_bad_input("the launch state has version {}; this release reads {}", get(launch, "version"),
                   kFormatVersion);
  } else if (member(launch, "device") != device.name) {
    fail_bad_input("the launch state is for {}, not {}", launch["device"].dump(), device.name);
  } else {
    members(program, *state,
            [&launch](const char* name, auto& value) { read(launch, name, value); });
  }
  check_launch_state(device, program);
  return program;
}

}  // namespace caprock::intel
