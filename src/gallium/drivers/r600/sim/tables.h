#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <span>
#include <string_view>
#include <vector>

#include "gallium/drivers/r600/isa/launch_state.h"
#include "sim/dispatch.h"
#include "sim/fragment.h"
#include "sim/resources.h"
#include "sim/vertex.h"

namespace caprock::r600 {

// The draw or dispatch that a run belongs to. One member is set.
struct Work {
  const sim::Dispatch* dispatch = nullptr;
  const sim::VertexBatch* vertices = nullptr;
  const sim::FragmentBatch* fragments = nullptr;
};

struct TableEntry {
  bool is_image() const { return descriptor && descriptor->image.format; }
  // Faults unless it is a descriptor.
  const sim::Descriptor& bound() const;
  // Null outside the buffer, where a strict access to a descriptor faults instead.
  const uint8_t* read(uint64_t offset, uint64_t size, bool strict) const;

  const TableSlot* slot = nullptr;
  const sim::Descriptor* descriptor = nullptr;
  std::span<const uint8_t> bytes;
};

// One of the hardware's tables, filled as a driver would.
class Table {
 public:
  explicit Table(std::string_view name) : name_(name) {}

  // Faults, naming the binding, if the entry has nothing behind it.
  const TableEntry& at(uint32_t slot) const;

 private:
  friend class Tables;

  std::string_view name_;
  std::vector<TableEntry> entries_;
};

class Tables {
 public:
  Tables(const Program& program, const sim::Resources& bound, const Work& work);

  Table constant_buffers{"constant buffer"};
  Table resources{"resource"};
  Table samplers{"sampler"};
  Table rats{"RAT"};

 private:
  void fill(Table& table, std::span<const TableSlot> slots);
  std::span<const uint8_t> make_driver_buffer(uint32_t buffer);
  uint32_t driver_value(const DriverConstant& constant) const;

  const Program& program_;
  const sim::Resources& bound_;
  Work work_;
  std::deque<std::vector<uint32_t>> driver_buffers_;
};

}  // namespace caprock::r600
