#include "check/trial.h"

#include <algorithm>
#include <cassert>
#include <cstddef>

namespace caprock::check {
namespace {

template <class T>
std::span<T> as_array(std::span<uint8_t> bytes) {
  return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}

char component_name(uint32_t offset) { return "xyzw"[offset / sizeof(uint32_t) % 4]; }

std::string describe_vertex_output(uint32_t offset) {
  const uint32_t slot = offset % sizeof(sim::Varyings) / sizeof(sim::Slot);
  const std::string name = slot >= kVaryingVar0  ? fmt::format("location {}", slot - kVaryingVar0)
                           : slot == kVaryingPos ? "position"
                           : slot == kVaryingPointSize ? "point size"
                                                       : fmt::format("slot {}", slot);
  return fmt::format("vertex {}, {}.{}", offset / sizeof(sim::Varyings), name,
                     component_name(offset));
}

std::string describe_fragment_output(uint32_t offset) {
  using Output = sim::FragmentOutput;
  const uint32_t lane = offset / sizeof(Output);
  const uint32_t member = offset % sizeof(Output);
  const uint32_t in_colours = member - offsetof(Output, colors);
  const std::string name =
      member == offsetof(Output, discarded)     ? "discard"
      : member == offsetof(Output, depth)       ? "depth"
      : member == offsetof(Output, stencil)     ? "stencil"
      : member == offsetof(Output, sample_mask) ? "sample mask"
      : member >= offsetof(Output, dual_source)
          ? fmt::format("second source colour.{}", component_name(in_colours))
          : fmt::format("colour {}.{}", in_colours / sizeof(sim::Slot), component_name(in_colours));
  return fmt::format("fragment {}, {}", lane, name);
}

}  // namespace

std::string describe(const Inputs& inputs, Position position) {
  const Region& region = inputs.regions[position.region];
  if (region.kind == Region::stage_outputs)
    return inputs.interface->stage == Stage::vertex ? describe_vertex_output(position.offset)
                                                    : describe_fragment_output(position.offset);
  if (region.kind == Region::heap)
    return fmt::format("address {:#x}", kHeapAddress + position.offset);
  if (!region.binding) return fmt::format("input byte {}", position.offset);
  return fmt::format("{}, byte {}",
                     sim::describe({region.binding->set, region.binding->binding, region.element}),
                     position.offset);
}

Trial::Trial(const Inputs& inputs) : inputs_(inputs) {
  resources_.memory = &addresses_;
  storage_.reserve(inputs.regions.size());
  for (const Region& region : inputs.regions) {
    std::vector<uint8_t>& copy =
        region.kind == Region::push_constants ? resources_.push_constants : storage_.emplace_back();
    copy = region.bytes;
    memory_.emplace_back(copy);
    if (region.kind == Region::descriptor) bind(region, copy);
    if (region.kind != Region::heap) continue;
    [[maybe_unused]] const uint64_t address = addresses_.map(copy).address;
    assert(address == kHeapAddress);
  }
}

void Trial::bind(const Region& region, std::span<uint8_t> bytes) {
  const Binding& binding = *region.binding;
  sim::Descriptor descriptor{
      .id = {binding.set, binding.binding}, .type = binding.type, .sampler = region.sampler};
  if (binding.is_buffer())
    descriptor.buffer = addresses_.map(bytes);
  else if (binding.type != DescriptorType::sampler)
    descriptor.image = sim::view_of(region.shape, bytes.data());
  for (uint32_t element = region.element; element < descriptor_count(binding);
       element += kDistinctDescriptors) {
    descriptor.id.element = element;
    resources_.bind(descriptor);
  }
}

sim::Profile Trial::run(const sim::Executor& executor, const sim::RunSettings& settings) {
  for (size_t region = 0; used_ && region < memory_.size(); ++region)
    std::ranges::copy(inputs_.regions[region].bytes, memory_[region].begin());
  used_ = true;
  const Stage stage = inputs_.interface->stage;
  if (stage == Stage::compute) return executor.run_compute(inputs_.dispatch, resources_, settings);

  const std::span<uint8_t> stage_inputs = memory_[memory_.size() - 2];
  const std::span<uint8_t> stage_outputs = memory_.back();
  if (stage == Stage::vertex)
    return executor.run_vertices({.instance_index = inputs_.instance_index,
                                  .inputs = as_array<sim::VertexInput>(stage_inputs),
                                  .outputs = as_array<sim::Varyings>(stage_outputs)},
                                 resources_, settings);
  const auto vertices = as_array<sim::Varyings>(stage_inputs);
  return executor.run_fragments(
      {.vertices = {&vertices[0], &vertices[1], &vertices[2]},
       .front_facing = inputs_.front_facing,
       .quads = inputs_.quads,
       .outputs = as_array<sim::FragmentOutput>(stage_outputs).first(4 * inputs_.quads.size())},
      resources_, settings);
}

std::optional<Position> Trial::position_of(const uint8_t* address) const {
  for (uint32_t region = 0; region < memory_.size(); ++region) {
    const uintptr_t offset =
        reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(memory_[region].data());
    if (offset < memory_[region].size()) return Position{region, static_cast<uint32_t>(offset)};
  }
  return std::nullopt;
}

}  // namespace caprock::check
