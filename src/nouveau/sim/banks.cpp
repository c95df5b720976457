#include "nouveau/sim/banks.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace caprock::nouveau {
namespace {

// Far above anything that sim::Memory maps.
constexpr uint64_t kConstantDataAddress = uint64_t{1} << 62;

std::array<uint32_t, 8> buffer_entry(uint64_t address, uint64_t bytes) {
  const auto size = static_cast<uint32_t>(std::min<uint64_t>(bytes, UINT32_MAX));
  return {static_cast<uint32_t>(address),
          static_cast<uint32_t>(address >> 32),
          size,
          size & ~1U,
          size & ~3U,
          size & ~7U,
          size & ~15U};
}

std::array<uint32_t, 32> sample_positions(uint32_t samples) {
  std::array<uint32_t, 32> words{};
  for (uint32_t i = 0; i < words.size(); ++i)
    words[i] = std::bit_cast<uint32_t>(sim::sample_position(samples, i / 2)[i % 2]);
  return words;
}

}  // namespace

Banks::Banks(const Program& program, const sim::Resources& resources, const Work& work)
    : program_(program), resources_(resources) {
  for (const BankEntry& entry : launch_state(program).constants) fill(entry, work);
  for (Bank& bank : banks_) bank.bytes = bank.buffer ? bank.buffer->buffer.bytes : bank.filled;
}

void Banks::put(const BankEntry& entry, std::span<const uint8_t> bytes) {
  std::vector<uint8_t>& bank = banks_[entry.bank].filled;
  const size_t size = std::min<size_t>(bytes.size(), entry.bytes);
  bank.resize(std::max(bank.size(), entry.offset + size));
  std::copy_n(bytes.begin(), size, bank.begin() + entry.offset);
}

void Banks::put_words(const BankEntry& entry, std::span<const uint32_t> words) {
  put(entry, {reinterpret_cast<const uint8_t*>(words.data()), words.size_bytes()});
}

const sim::Descriptor* Banks::bound(const BankEntry& entry, DescriptorId id) const {
  return entry.required ? &resources_.at(id) : resources_.find(id);
}

// Index 0 of the heap stays empty.
uint32_t Banks::heap_index(const BankEntry& entry, const std::optional<DescriptorId>& id) const {
  const sim::Descriptor* descriptor = id ? bound(entry, *id) : nullptr;
  return descriptor ? descriptor - resources_.descriptors().data() + 1 : 0;
}

void Banks::fill(const BankEntry& entry, const Work& work) {
  const auto put_word = [&](uint32_t word) { put_words(entry, {&word, 1}); };
  const sim::VertexBatch draw = work.vertices ? *work.vertices : sim::VertexBatch{};
  switch (entry.content) {
    case Content::literal: return put_word(entry.value);
    case Content::push_constants: return put(entry, resources_.push_constants);
    case Content::constant_data: return put(entry, program_.constant_data);
    case Content::uniform_buffer:
      banks_[entry.bank].buffer = bound(entry, *entry.descriptor);
      return;
    case Content::buffer:
      if (const sim::Descriptor* descriptor = bound(entry, *entry.descriptor))
        put_words(entry, buffer_entry(descriptor->buffer.address, descriptor->buffer.bytes.size()));
      return;
    case Content::constant_data_address:
      constant_data_ = program_.constant_data;
      return put_words(entry, buffer_entry(kConstantDataAddress, constant_data_.size()));
    case Content::handle:
      return put_word(heap_index(entry, entry.descriptor) | heap_index(entry, entry.sampler)
                                                                << kSamplerShift);
    case Content::image_size:
      if (const sim::Descriptor* descriptor = bound(entry, *entry.descriptor))
        put_words(entry, descriptor->image.size(0));
      return;
    case Content::workgroup_size: return put_words(entry, program_.workgroup_size);
    case Content::workgroup_count:
      if (work.dispatch) put_words(entry, work.dispatch->groups);
      return;
    case Content::stack_pointer: return put_word(launch_state(program_).local_bytes);
    case Content::first_vertex: return put_word(draw.base_vertex);
    case Content::base_instance: return put_word(draw.base_instance);
    case Content::draw_index: return put_word(draw.draw_index);
    case Content::sample_positions:
      return put_words(entry, sample_positions(work.fragments ? work.fragments->samples : 1));
  }
}

bool Banks::read(uint32_t bank, uint64_t offset, void* destination, uint32_t size) const {
  const std::span<const uint8_t> bytes = banks_[bank].bytes;
  if (offset + size <= std::min<size_t>(bytes.size(), kBankBytes)) {
    std::memcpy(destination, &bytes[offset], size);
    return true;
  }
  std::memset(destination, 0, size);
  if (offset < std::min<size_t>(bytes.size(), kBankBytes))
    std::memcpy(destination, &bytes[offset], std::min<size_t>(bytes.size(), kBankBytes) - offset);
  return !banks_[bank].buffer;
}

void Banks::fault_outside(uint32_t bank, uint64_t offset) const {
  banks_[bank].buffer->fault_out_of_bounds(offset, 4);
}

const sim::ImageView& Banks::image(uint32_t handle) const {
  const size_t index = (handle & ((1U << kSamplerShift) - 1)) - size_t{1};
  if (index >= resources_.descriptors().size() || !resources_.descriptors()[index].image.format)
    sim::fault(sim::FaultKind::unmapped, "handle {:#x} names no image", handle);
  return resources_.descriptors()[index].image;
}

const sim::Sampler& Banks::sampler(uint32_t handle) const {
  const size_t index = (handle >> kSamplerShift) - size_t{1};
  if (index >= resources_.descriptors().size())
    sim::fault(sim::FaultKind::unmapped, "handle {:#x} names no sampler", handle);
  return resources_.descriptors()[index].sampler;
}

uint8_t* Banks::global(uint64_t address, uint32_t size) const {
  if (uint8_t* bytes = resources_.memory ? resources_.memory->find(address, size) : nullptr)
    return bytes;
  if (uint8_t* bytes = sim::BufferView{constant_data_}.at(address - kConstantDataAddress, size))
    return bytes;
  const sim::Descriptor* nearest = nullptr;
  for (const sim::Descriptor& descriptor : resources_.descriptors()) {
    const uint64_t start = descriptor.buffer.address;
    if (start && address - start <= UINT32_MAX && (!nearest || start > nearest->buffer.address))
      nearest = &descriptor;
  }
  if (nearest) nearest->fault_out_of_bounds(address - nearest->buffer.address, size);
  return resources_.global(address, size);
}

}  // namespace caprock::nouveau
