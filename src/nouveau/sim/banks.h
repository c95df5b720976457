#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "nouveau/isa/launch_state.h"
#include "sim/executor.h"

namespace caprock::nouveau {

// The constant banks and descriptor heap of one run, filled as a driver would.
class Banks {
 public:
  // One of the three is set.
  struct Work {
    const sim::Dispatch* dispatch = nullptr;
    const sim::VertexBatch* vertices = nullptr;
    const sim::FragmentBatch* fragments = nullptr;
  };

  Banks(const Program& program, const sim::Resources& resources, const Work& work);
  Banks(const Banks&) = delete;
  Banks& operator=(const Banks&) = delete;

  // Bytes outside a bank read as zero. Returns false if that bank is a uniform buffer.
  bool read(uint32_t bank, uint64_t offset, void* destination, uint32_t size) const;
  [[noreturn]] void fault_outside(uint32_t bank, uint64_t offset) const;

  // Both fault if the handle names nothing.
  const sim::ImageView& image(uint32_t handle) const;
  const sim::Sampler& sampler(uint32_t handle) const;

  // Faults, naming the nearest binding, if nothing is mapped there.
  uint8_t* global(uint64_t address, uint32_t size) const;

 private:
  struct Bank {
    std::vector<uint8_t> filled;
    std::span<const uint8_t> bytes;
    const sim::Descriptor* buffer = nullptr;
  };

  void fill(const BankEntry& entry, const Work& work);
  void put(const BankEntry& entry, std::span<const uint8_t> bytes);
  void put_words(const BankEntry& entry, std::span<const uint32_t> words);
  const sim::Descriptor* bound(const BankEntry& entry, DescriptorId id) const;
  uint32_t heap_index(const BankEntry& entry, const std::optional<DescriptorId>& id) const;

  const Program& program_;
  const sim::Resources& resources_;
  std::array<Bank, 32> banks_;
  mutable std::vector<uint8_t> constant_data_;
};

}  // namespace caprock::nouveau
