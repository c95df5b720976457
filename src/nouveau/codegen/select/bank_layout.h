#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "compiler/nir/analysis/descriptor_slots.h"
#include "nouveau/isa/launch_state.h"

namespace caprock::nouveau {

using nir::DescriptorTable;

// Gives what a shader needs from the driver a place in the constant banks, as it first asks for it.
// Offsets are in bank 0.
class BankLayout {
 public:
  // CUDA fills bank 0 alone.
  BankLayout(Chip chip, const nir::Shader& shader, bool for_cuda, LaunchState& launch);

  uint32_t driver_value(Content content, uint32_t bytes);
  uint32_t push_constants(uint64_t bytes);
  uint32_t stack_pointer();
  uint32_t buffer(DescriptorTable table, uint32_t slot);
  uint32_t handle(DescriptorTable table, uint32_t slot,
                  std::optional<uint32_t> sampler = std::nullopt);
  // Entries or handles for all of a table's slots, in order.
  uint32_t whole_table(DescriptorTable table);

  // Empty when no bank is left, and the bytes must be read by address.
  std::optional<uint32_t> uniform_buffer_bank(uint32_t slot);
  std::optional<uint32_t> constant_data_bank();

 private:
  const BankEntry* find(const BankEntry& wanted) const;
  uint32_t append(BankEntry entry);
  uint32_t place(const BankEntry& entry);
  std::optional<uint32_t> own_bank(BankEntry entry);

  const nir::Shader& shader_;
  nir::DescriptorSlots slots_;
  LaunchState& launch_;
  uint32_t end_;
  uint32_t next_bank_ = 1;
  uint32_t banks_;
  std::array<uint32_t, nir::kDescriptorTables> tables_{};
};

}  // namespace caprock::nouveau
