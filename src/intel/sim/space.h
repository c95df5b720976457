#pragma once

#include <cstdint>

#include "intel/sim/thread.h"

namespace caprock::intel {

// What a memory message's addresses point into.
class Space {
 public:
  // A buffer, shared memory or flat 32-bit addresses, as the binding table index says.
  static Space of_surface(Thread& thread, unsigned index);
  static Space shared(Thread& thread) { return {thread, Kind::shared}; }
  static Space flat32(Thread& thread) { return {thread, Kind::flat32}; }
  static Space flat64(Thread& thread) { return {thread, Kind::flat64}; }

  enum class Use : uint8_t {
    read,
    // Hardware reads more than a program uses, and helper lanes compute stray addresses. Outside a
    // buffer such a read gives poison, where any other is a fault in strict mode.
    speculate,
    write,
  };

  struct Bytes {
    uint8_t* data = nullptr;    // Null outside a buffer.
    uint8_t* poison = nullptr;  // Only scratch memory holds poison.
  };
  Bytes locate(uint64_t address, unsigned size, Use use) const;

  // Adds to the profile's counter for such accesses.
  void count(unsigned lanes, bool is_write, bool is_atomic, uint64_t address) const;

 private:
  enum class Kind : uint8_t { buffer, shared, flat32, flat64 };

  Space(Thread& thread, Kind kind, const sim::Descriptor* buffer = nullptr)
      : thread_(thread), kind_(kind), buffer_(buffer) {}

  Bytes locate_in_buffer(uint64_t address, unsigned size, Use use) const;
  Bytes locate_flat32(uint64_t address, unsigned size, Use use) const;
  Bytes locate_flat64(uint64_t address, unsigned size, Use use) const;

  Thread& thread_;
  Kind kind_;
  const sim::Descriptor* buffer_;
};

}  // namespace caprock::intel
