#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "compiler/nir/nir.h"
#include "intel/isa/launch_state.h"

namespace caprock::brw {

// Gives surfaces and samplers their hardware indices as the program first needs them.
class BindingTable {
 public:
  enum class Table : uint8_t { ubo, ssbo, texture, image, sampler };

  BindingTable(const nir::Shader& shader, intel::LaunchState& launch);

  DescriptorId descriptor(Table table, uint32_t slot) const;
  uint32_t index_of(Table table, uint32_t slot);
  uint32_t index_of(const intel::Surface& surface);
  // For a slot that is chosen at run time: the index of slot 0, with all the others after it.
  uint32_t base_of(Table table);

 private:
  static constexpr uint32_t kAbsent = UINT32_MAX;
  struct Slot {
    DescriptorId descriptor;
    uint32_t index = kAbsent;
  };

  void declare(Table table, uint32_t first_slot, const nir::Variable& variable);
  uint32_t append(Table table, const DescriptorId& descriptor);
  uint32_t append(const intel::Surface& surface);
  std::vector<Slot>& slots(Table table) { return slots_[static_cast<int>(table)]; }

  intel::LaunchState& launch_;
  std::array<std::vector<Slot>, 5> slots_;
  std::array<uint32_t, 5> bases_{kAbsent, kAbsent, kAbsent, kAbsent, kAbsent};
};

}  // namespace caprock::brw
