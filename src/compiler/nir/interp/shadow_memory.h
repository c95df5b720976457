#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "compiler/nir/interp/uncertainty.h"

namespace caprock::nir::interp {

// Who makes an access, and what is known to come before it. Invocations are numbered through the
// whole run, and time advances at each barrier.
struct Accessor {
  uint32_t invocation = 0;
  uint32_t subgroup_first = 0;
  uint32_t subgroup_size = 0;
  uint32_t workgroup_first = 0;
  uint32_t time = 0;
  uint32_t subgroup_barrier_time = 0;
  uint32_t workgroup_barrier_time = 0;
};

// The uncertainty of each written byte, and the races on it. A byte's key is its host address, or
// has kPrivateKey set if it is shared or scratch memory, which starts out unknown.
//
// A read can lose a race to a write that the interpreter happens to run later. Such bytes are
// remembered through `restart`, so that a second run finds them unknown from the start.
class ShadowMemory {
 public:
  static constexpr uint64_t kPrivateKey = uint64_t{1} << 63;

  struct Written {
    const uint8_t* address;
    unsigned size;
    uint32_t invocation;
    Uncertainty uncertainty;
  };

  Uncertainty load(uint64_t key, unsigned size, const Accessor& who);
  // `unchanged`: the bytes held this value already, which makes a race between stores harmless.
  void store(uint64_t key, unsigned size, Uncertainty value, bool unchanged, const Accessor& who);
  // Atomics with the same nonzero `commuting_kind` give one sum in any order. Returns the
  // uncertainty of the old value.
  Uncertainty atomic(uint64_t key, unsigned size, uint8_t commuting_kind, Uncertainty operand,
                     const Accessor& who);

  void forget_private_memory();
  bool wrote_host_memory() const { return wrote_host_memory_; }
  bool found_late_races() const { return found_late_races_; }
  void restart();

  // Each value written to host memory, in no order.
  void for_each_written(const std::function<void(const Written&)>& visit) const;

 private:
  static constexpr unsigned kPageBytes = 64;

  enum class Distance : uint8_t { invocation, subgroup, workgroup, device };

  // The accesses of one kind that nothing orders yet.
  struct Accesses {
    uint32_t invocation = 0;
    uint32_t time = 0;
    Distance spread = Distance::invocation;
    bool any = false;

    Distance distance(const Accessor& who) const;
    bool races_with(const Accessor& who) const;
    void add(const Accessor& who);
  };

  struct Cell {
    Accesses writes;
    Accesses reads;
    Uncertainty value;
    uint8_t size = 0;   // Of the store that wrote this byte,
    uint8_t place = 0;  // and the byte's place in it.
    uint8_t commuting_kind = 0;
  };

  using Page = std::array<Cell, kPageBytes>;

  using ByteAndTime = std::pair<uint64_t, uint32_t>;
  struct HashByteAndTime {
    size_t operator()(const ByteAndTime& at) const {
      return at.first + (uint64_t{at.second} << 40);
    }
  };
  static constexpr uint32_t kAnyTime = ~0U;
  static constexpr uint32_t kManyWriters = ~0U;

  Cell& cell(uint64_t key);
  bool will_be_overwritten(uint64_t key, const Accessor& who) const;
  static Uncertainty held_in(const Cell& cell, uint64_t key, unsigned size, unsigned place);
  void note_write(Cell& cell, uint64_t key, const Accessor& who);

  std::unordered_map<uint64_t, std::unique_ptr<Page>> pages_;
  uint64_t cached_number_ = 0;
  Page* cached_page_ = nullptr;
  // The one invocation whose writes race with reads of a byte, or kManyWriters: between two
  // barriers of a workgroup, or, under kAnyTime, in the whole run.
  std::unordered_map<ByteAndTime, uint32_t, HashByteAndTime> racing_writers_;
  std::unordered_set<uint64_t> racy_atomics_;
  bool found_late_races_ = false;
  bool wrote_host_memory_ = false;
};

}  // namespace caprock::nir::interp
