#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "compiler/program/pipeline_layout.h"
#include "sim/image.h"
#include "sim/memory.h"
#include "sim/sampler.h"

namespace caprock::sim {

// `binding 0.2`, or `binding 0.2[1]` for a later element of an array.
std::string describe(DescriptorId id);

// The members that `type` calls for are filled. Texel buffers are images.
struct Descriptor {
  DescriptorId id;
  DescriptorType type = DescriptorType::storage_buffer;
  BufferView buffer;
  ImageView image;
  Sampler sampler;

  // A bounded buffer access. Outside the buffer it faults if `strict`, naming the binding, and
  // otherwise gives null: the load reads zero and the store is dropped.
  uint8_t* access(uint64_t offset, uint64_t size, bool strict) const {
    uint8_t* bytes = buffer.at(offset, size);
    if (!bytes && strict) fault_out_of_bounds(offset, size);
    return bytes;
  }

  [[noreturn]] void fault_out_of_bounds(uint64_t offset, uint64_t size) const;
};

// All that a shader can reach. It refers to bytes that the launcher owns, and is not changed while
// a shader runs.
class Resources {
 public:
  // Replaces what was bound to the same id. Earlier references to descriptors become invalid.
  void bind(const Descriptor& descriptor);

  const Descriptor* find(DescriptorId id) const;
  // Faults, naming the binding, if nothing is bound.
  const Descriptor& at(DescriptorId id) const;
  const std::vector<Descriptor>& descriptors() const { return descriptors_; }

  // Copies out push constants; bytes beyond those given read as zero.
  void read_push_constants(uint64_t offset, void* destination, uint64_t size) const;

  // An access by device address. Faults if nothing is mapped there.
  uint8_t* global(uint64_t address, uint64_t size) const;

  std::vector<uint8_t> push_constants;
  const Memory* memory = nullptr;  // Holds every bound buffer, at its `address`.

 private:
  std::vector<Descriptor> descriptors_;  // By id.
};

}  // namespace caprock::sim
