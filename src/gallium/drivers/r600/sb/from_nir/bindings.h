#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/nir/analysis/descriptor_slots.h"
#include "compiler/nir/nir.h"
#include "gallium/drivers/r600/isa/launch_state.h"
#include "gallium/drivers/r600/sb/ir.h"

namespace caprock::r600::sb {

// What a table entry can stand for. The first five are NIR's tables of descriptors.
enum class Space : uint8_t {
  ubo,
  ssbo,
  texture,
  sampler,
  image,
  push_constants,
  constant_data,
  driver_buffer,
  rat_return,
};

// Consecutive slots of a space.
struct SlotRange {
  Space space;
  uint32_t first = 0;
  uint32_t count = 1;

  bool operator==(const SlotRange&) const = default;
};

// Gives out entries of the hardware's tables as the shader uses them. Each function returns the
// first of consecutive entries.
class Bindings {
 public:
  Bindings(const nir::Shader& shader, LaunchState& launch)
      : shader_(shader), descriptors_(shader), launch_(launch) {}

  // From `first` to the end of the array that holds it.
  SlotRange rest_of_array(Space space, uint32_t first) const;
  SlotRange whole_table(Space space) const;

  // Nothing if the banks are used up.
  std::optional<uint32_t> constant_buffer(Space space, uint32_t slot);
  uint32_t resource(const SlotRange& range);
  uint32_t sampler(const SlotRange& range);
  uint32_t rat(const SlotRange& range);

  Operand driver_constant(DriverValue value, uint32_t index);
  // Eight bytes for each sample.
  uint32_t sample_positions();

 private:
  struct Mapped {
    const std::vector<TableSlot>* table;
    SlotRange range;
    uint32_t entry;
  };

  std::optional<uint32_t> map(std::vector<TableSlot>& table, uint32_t capacity,
                              const SlotRange& range);
  TableSlot describe(Space space, uint32_t slot) const;
  uint32_t colour_buffers() const;

  const nir::Shader& shader_;
  nir::DescriptorSlots descriptors_;
  LaunchState& launch_;
  std::vector<Mapped> mapped_;
  uint32_t first_rat_ = 0;
  bool has_driver_bank_ = false;
};

}  // namespace caprock::r600::sb
