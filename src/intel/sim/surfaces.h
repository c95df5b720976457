#pragma once

#include <array>
#include <cstdint>
#include <list>
#include <span>
#include <vector>

#include "intel/sim/kernel.h"
#include "sim/dispatch.h"
#include "sim/resources.h"

namespace caprock::intel {

// The driver's part of a launch: the binding table, the sampler table and the pushed data.
// What is not bound faults when a message reaches it.
class Surfaces {
 public:
  Surfaces(const Kernel& kernel, const sim::Resources& bound, const sim::Dispatch& dispatch = {});
  Surfaces(const Surfaces&) = delete;
  Surfaces& operator=(const Surfaces&) = delete;

  const Surface& entry(unsigned index) const;
  // Null for the null surface, which reads zeros and drops writes.
  const sim::Descriptor* descriptor(unsigned index) const;
  const sim::Sampler& sampler(unsigned index) const;

  // The push ranges, one after the other.
  std::span<const uint8_t> pushed() const { return std::span(pushed_).subspan(inline_bytes_); }
  // What comes before them, and goes to r1 instead.
  std::span<const uint8_t> inline_data() const { return {pushed_.data(), inline_bytes_}; }
  // Where `pushed` has the subgroup's number, which differs for each thread.
  std::span<const uint32_t> subgroup_id_offsets() const { return subgroup_id_offsets_; }

  std::span<const uint8_t> constant_data() const { return kernel_.program.constant_data; }

  const sim::Resources& resources;

 private:
  struct SetMemory {
    std::vector<uint8_t> bytes;
    sim::Descriptor surface;
  };

  const sim::Descriptor* describe_set(uint32_t set);

  void push_kernel_payload(const KernelPayload& payload);
  void push(const PushRange& range);
  const sim::Descriptor* resolve(const Surface& surface) const;

  const Kernel& kernel_;
  std::array<uint8_t, kPushBlockBytes> push_block_{};
  sim::Descriptor push_block_surface_;
  sim::Descriptor constant_data_surface_;
  std::list<SetMemory> set_memories_;
  std::vector<const sim::Descriptor*> table_;
  std::vector<uint8_t> pushed_;
  size_t inline_bytes_ = 0;
  std::vector<uint32_t> subgroup_id_offsets_;
};

bool is_buffer(const sim::Descriptor& descriptor);

}  // namespace caprock::intel
