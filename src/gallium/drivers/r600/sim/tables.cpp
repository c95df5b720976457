#include "gallium/drivers/r600/sim/tables.h"

#include <algorithm>
#include <bit>

#include "sim/fault.h"

namespace caprock::r600 {
namespace {

bool is_texture(DescriptorType type) {
  return type == DescriptorType::combined_image_sampler || type == DescriptorType::sampled_image ||
         type == DescriptorType::uniform_texel_buffer;
}

bool is_storage_image(DescriptorType type) {
  return type == DescriptorType::storage_image || type == DescriptorType::storage_texel_buffer;
}

const sim::Descriptor* find_descriptor(const sim::Resources& bound, const TableSlot& slot) {
  if (slot.source == SlotSource::descriptor) return bound.find(slot.descriptor);
  if (slot.source != SlotSource::nth_texture && slot.source != SlotSource::nth_image)
    return nullptr;
  const auto counts = slot.source == SlotSource::nth_texture ? is_texture : is_storage_image;
  uint32_t seen = 0;
  for (const sim::Descriptor& descriptor : bound.descriptors())
    if (counts(descriptor.type) && seen++ == slot.index) return &descriptor;
  return nullptr;
}

}  // namespace

const sim::Descriptor& TableEntry::bound() const {
  if (!descriptor)
    sim::fault(sim::FaultKind::unmapped, "table entry {} is no descriptor", slot->slot);
  return *descriptor;
}

const uint8_t* TableEntry::read(uint64_t offset, uint64_t size, bool strict) const {
  if (descriptor) return descriptor->access(offset, size, strict);
  return offset + size <= bytes.size() ? bytes.data() + offset : nullptr;
}

const TableEntry& Table::at(uint32_t slot) const {
  if (slot >= entries_.size() || !entries_[slot].slot)
    sim::fault(sim::FaultKind::unmapped, "the launch state has no {} {}", name_, slot);
  const TableEntry& entry = entries_[slot];
  const SlotSource source = entry.slot->source;
  if (entry.descriptor) return entry;
  if (source == SlotSource::descriptor)
    sim::fault(sim::FaultKind::unmapped, "nothing is bound to {}",
               sim::describe(entry.slot->descriptor));
  if (source == SlotSource::nth_texture || source == SlotSource::nth_image)
    sim::fault(sim::FaultKind::unmapped, "nothing is bound to {} unit {}",
               source == SlotSource::nth_texture ? "texture" : "image", entry.slot->index);
  return entry;
}

Tables::Tables(const Program& program, const sim::Resources& bound, const Work& work)
    : program_(program), bound_(bound), work_(work) {
  const LaunchState& launch = launch_state(program);
  fill(resources, launch.resources);
  fill(constant_buffers, launch.constant_buffers);
  fill(samplers, launch.samplers);
  fill(rats, launch.rats);
}

void Tables::fill(Table& table, std::span<const TableSlot> slots) {
  for (const TableSlot& slot : slots) {
    if (slot.slot >= table.entries_.size()) table.entries_.resize(slot.slot + 1);
    TableEntry& entry = table.entries_[slot.slot];
    entry = {&slot, find_descriptor(bound_, slot), {}};
    if (entry.descriptor) entry.bytes = entry.descriptor->buffer.bytes;
    if (slot.source == SlotSource::push_constants) entry.bytes = bound_.push_constants;
    if (slot.source == SlotSource::constant_data) entry.bytes = program_.constant_data;
    if (slot.source == SlotSource::driver_buffer) entry.bytes = make_driver_buffer(slot.index);
  }
}

std::span<const uint8_t> Tables::make_driver_buffer(uint32_t buffer) {
  std::vector<uint32_t>& words = driver_buffers_.emplace_back();
  for (const DriverConstant& constant : launch_state(program_).driver_constants) {
    if (constant.buffer != buffer) continue;
    words.resize(std::max<size_t>(words.size(), align_up(constant.dword + 1, 4)));
    words[constant.dword] = driver_value(constant);
  }
  return {reinterpret_cast<const uint8_t*>(words.data()), 4 * words.size()};
}

uint32_t Tables::driver_value(const DriverConstant& constant) const {
  const uint32_t axis = constant.index % 3;
  const uint32_t groups = work_.dispatch ? work_.dispatch->groups[axis] : 1;
  const sim::VertexBatch draw = work_.vertices ? *work_.vertices : sim::VertexBatch{};
  switch (constant.value) {
    case DriverValue::literal: return constant.index;
    case DriverValue::push_constant: {
      uint32_t word = 0;
      bound_.read_push_constants(uint64_t{4} * constant.index, &word, 4);
      return word;
    }
    case DriverValue::num_workgroups: return groups;
    case DriverValue::global_size: return groups * program_.workgroup_size[axis];
    case DriverValue::workgroup_size: return program_.workgroup_size[axis];
    case DriverValue::first_vertex: return draw.base_vertex;
    case DriverValue::base_instance: return draw.base_instance;
    case DriverValue::draw_id: return draw.draw_index;
    case DriverValue::sample_position: {
      const uint32_t samples = work_.fragments ? work_.fragments->samples : 1;
      return std::bit_cast<uint32_t>(
          sim::sample_position(samples, constant.index / 2)[constant.index % 2]);
    }
    case DriverValue::cube_layers:
      for (const TableSlot& slot : launch_state(program_).resources) {
        if (slot.slot != constant.index) continue;
        if (const sim::Descriptor* cubes = find_descriptor(bound_, slot))
          return cubes->image.layers / 6;
      }
  }
  return 0;
}

}  // namespace caprock::r600
