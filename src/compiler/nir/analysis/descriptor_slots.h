#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "compiler/nir/nir.h"
#include "compiler/program/pipeline_layout.h"

namespace caprock::nir {

enum class DescriptorTable : uint8_t { ubo, ssbo, texture, sampler, image };
inline constexpr unsigned kDescriptorTables = 5;

// The descriptor behind each slot of a lowered shader.
class DescriptorSlots {
 public:
  explicit DescriptorSlots(const Shader& shader);

  std::span<const DescriptorId> all(DescriptorTable table) const {
    return tables_[static_cast<int>(table)];
  }
  // A constant index past the end of an array is undefined; it gets the last descriptor.
  DescriptorId at(DescriptorTable table, uint32_t slot) const;

 private:
  void declare(DescriptorTable table, uint32_t first_slot, const Variable& variable);

  std::array<std::vector<DescriptorId>, kDescriptorTables> tables_;
};

}  // namespace caprock::nir
