#include "intel/sim/surfaces.h"

#include <algorithm>
#include <cstring>

#include "sim/fault.h"
#include "util/bits.h"

namespace caprock::intel {

using sim::FaultKind;

Surfaces::Surfaces(const Kernel& kernel, const sim::Resources& bound, const sim::Dispatch& dispatch)
    : resources(bound), kernel_(kernel) {
  resources.read_push_constants(0, push_block_.data(), kPushApplicationBytes);
  // The walker starts at the dispatch's base, so the base that code adds stays 0.
  std::memcpy(&push_block_[kPushWorkgroupCount], dispatch.groups.data(), 12);

  // As uniform buffers, these two are never written.
  const std::vector<uint8_t>& constants = kernel.program.constant_data;
  push_block_surface_.type = constant_data_surface_.type = DescriptorType::uniform_buffer;
  push_block_surface_.buffer.bytes = push_block_;
  constant_data_surface_.buffer.bytes = {const_cast<uint8_t*>(constants.data()), constants.size()};

  for (const Surface& surface : kernel.launch.binding_table) {
    table_.push_back(surface.kind == SurfaceKind::descriptor_set ? describe_set(surface.index)
                                                                 : resolve(surface));
  }
  for (const PushRange& range : kernel.launch.push_ranges) push(range);
  if (kernel.launch.compute.kernel_payload.is_used)
    push_kernel_payload(kernel.launch.compute.kernel_payload);
}

// The cross-thread data, then each thread's local ids.
void Surfaces::push_kernel_payload(const KernelPayload& payload) {
  const Program& program = kernel_.program;
  const auto& size = program.workgroup_size;
  const uint32_t invocations = align_up(size[0] * size[1] * size[2], program.simd_width);
  const uint32_t axis_bytes = align_up(2 * program.simd_width, kernel_.device.grf_bytes);
  const uint32_t bytes =
      payload.cross_thread_bytes + invocations / program.simd_width * payload.per_thread_bytes;
  pushed_.assign(align_up(bytes, 64) + payload.inline_bytes, 0);
  resources.read_push_constants(0, pushed_.data(), payload.cross_thread_bytes);
  for (uint32_t index = 0; index < invocations; ++index) {
    const uint32_t start =
        payload.cross_thread_bytes + index / program.simd_width * payload.per_thread_bytes;
    for (unsigned axis = 0; axis < std::min(payload.per_thread_bytes / axis_bytes, 3U); ++axis) {
      const auto id = static_cast<uint16_t>(sim::local_id(index, size)[axis]);
      std::memcpy(&pushed_[start + axis * axis_bytes + 2 * (index % program.simd_width)], &id,
                  sizeof id);
    }
  }
  inline_bytes_ = payload.inline_bytes;
}

const sim::Descriptor* Surfaces::resolve(const Surface& surface) const {
  switch (surface.kind) {
    case SurfaceKind::descriptor: return resources.find(surface.descriptor);
    case SurfaceKind::constant_data: return &constant_data_surface_;
    case SurfaceKind::push_constants: return &push_block_surface_;
    default: return nullptr;
  }
}

// Mesa finds a buffer's size and address in its set's memory: in a surface state where the chip has
// LSC, and otherwise in a record of the two.
const sim::Descriptor* Surfaces::describe_set(uint32_t set) {
  constexpr uint32_t kMaxOffset = 1 << 20;
  SetMemory& memory = set_memories_.emplace_back();
  for (const Surface& surface : kernel_.launch.binding_table) {
    const sim::Descriptor* buffer =
        surface.kind == SurfaceKind::descriptor ? resolve(surface) : nullptr;
    if (!buffer || !is_buffer(*buffer) || buffer->id.set != set || surface.index > kMaxOffset)
      continue;
    const auto size = static_cast<uint32_t>(buffer->buffer.bytes.size());
    const auto low = static_cast<uint32_t>(buffer->buffer.address);
    const auto high = static_cast<uint32_t>(buffer->buffer.address >> 32);
    const uint32_t last = size - 1;
    std::array<uint32_t, 16> record{low, high, size};
    if (kernel_.device.has_lsc) {
      record = {4U << 29, 0, (last & 0x7f) | (last >> 7 & 0x3fff) << 16, last >> 21 << 21};
      record[8] = low;
      record[9] = high;
      record[11] = size;
    }
    memory.bytes.resize(std::max<size_t>(memory.bytes.size(), surface.index + 64));
    std::memcpy(&memory.bytes[surface.index], record.data(), kernel_.device.has_lsc ? 64 : 16);
  }
  memory.surface.type = DescriptorType::uniform_buffer;
  memory.surface.buffer.bytes = memory.bytes;
  return &memory.surface;
}

void Surfaces::push(const PushRange& range) {
  const size_t start = pushed_.size();
  pushed_.resize(start + range.length_bytes);
  const sim::Descriptor* source = range.source.kind == SurfaceKind::descriptor
                                      ? &resources.at(range.source.descriptor)
                                      : resolve(range.source);
  if (!source || range.start_bytes >= source->buffer.bytes.size()) return;
  const std::span<const uint8_t> bytes = source->buffer.bytes.subspan(range.start_bytes);
  std::copy_n(bytes.begin(), std::min<size_t>(bytes.size(), range.length_bytes),
              pushed_.begin() + start);
  if (source == &push_block_surface_ && range.start_bytes <= kPushSubgroupId &&
      range.start_bytes + range.length_bytes >= kPushSubgroupId + 4) {
    subgroup_id_offsets_.push_back(start + kPushSubgroupId - range.start_bytes);
  }
}

const Surface& Surfaces::entry(unsigned index) const {
  if (index >= table_.size()) {
    sim::fault(FaultKind::unmapped, "the binding table has no entry {}", index);
  }
  return kernel_.launch.binding_table[index];
}

const sim::Descriptor* Surfaces::descriptor(unsigned index) const {
  const Surface& surface = entry(index);
  if (table_[index] || surface.kind == SurfaceKind::null) return table_[index];
  if (surface.kind == SurfaceKind::descriptor) return &resources.at(surface.descriptor);
  sim::fault(FaultKind::unmapped, "binding table entry {} is a render target", index);
}

const sim::Sampler& Surfaces::sampler(unsigned index) const {
  if (index >= kernel_.launch.samplers.size()) {
    sim::fault(FaultKind::unmapped, "the sampler table has no entry {}", index);
  }
  return resources.at(kernel_.launch.samplers[index]).sampler;
}

bool is_buffer(const sim::Descriptor& descriptor) {
  return descriptor.type == DescriptorType::uniform_buffer ||
         descriptor.type == DescriptorType::storage_buffer;
}

}  // namespace caprock::intel
