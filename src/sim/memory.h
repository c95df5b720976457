#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace caprock::sim {

// Bytes that someone else owns, and where the device sees them.
struct BufferView {
  std::span<uint8_t> bytes;
  uint64_t address = 0;

  // Null unless all `size` bytes are inside.
  uint8_t* at(uint64_t offset, uint64_t size) const {
    return offset <= bytes.size() && size <= bytes.size() - offset ? bytes.data() + offset
                                                                   : nullptr;
  }
};

// The device's address space. Mappings start above 4 GiB and have gaps between them, so that a
// truncated address or an overrun finds nothing. Lookups may run on many threads.
class Memory {
 public:
  BufferView map(std::span<uint8_t> bytes);
  void unmap(uint64_t address);

  // The mapping that holds `address`, or null.
  const BufferView* mapping_at(uint64_t address) const;
  // Null unless one mapping holds all `size` bytes.
  uint8_t* find(uint64_t address, uint64_t size) const;
  // Faults where `find` gives null.
  uint8_t* at(uint64_t address, uint64_t size) const;

 private:
  std::vector<BufferView> mappings_;  // By address.
  uint64_t next_address_ = uint64_t{1} << 32;
};

}  // namespace caprock::sim
