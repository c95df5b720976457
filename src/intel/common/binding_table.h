#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "compiler/nir/analysis/descriptor_slots.h"
#include "intel/isa/launch_state.h"

namespace caprock::intel {

// Gives surfaces and samplers their hardware indices as the program first needs them.
class BindingTable {
 public:
  using Table = nir::DescriptorTable;

  BindingTable(const nir::Shader& shader, LaunchState& launch);

  DescriptorId descriptor(Table table, uint32_t slot) const { return slots_.at(table, slot); }
  uint32_t index_of(Table table, uint32_t slot);
  uint32_t index_of(const Surface& surface);
  // For a slot that is chosen at run time: the index of slot 0, with all the others after it.
  uint32_t base_of(Table table);

 private:
  static constexpr uint32_t kAbsent = UINT32_MAX;

  uint32_t append(Table table, const DescriptorId& descriptor);
  uint32_t append(const Surface& surface);

  LaunchState& launch_;
  nir::DescriptorSlots slots_;
  std::array<std::vector<uint32_t>, nir::kDescriptorTables> indices_;
  std::array<uint32_t, nir::kDescriptorTables> bases_;
};

}  // namespace caprock::intel
