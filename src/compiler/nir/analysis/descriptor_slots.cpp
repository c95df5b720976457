#include "compiler/nir/analysis/descriptor_slots.h"

#include <algorithm>

#include "util/diagnostic.h"

namespace caprock::nir {
namespace {

constexpr uint64_t kMaxSlots = 1 << 20;

}  // namespace

DescriptorSlots::DescriptorSlots(const Shader& shader) {
  for (const Variable* variable : shader.variables) {
    declare(DescriptorTable::sampler, variable->sampler_location, *variable);
    switch (variable->mode) {
      case VarMode::ubo: declare(DescriptorTable::ubo, variable->driver_location, *variable); break;
      case VarMode::ssbo:
        declare(DescriptorTable::ssbo, variable->driver_location, *variable);
        break;
      case VarMode::image:
        declare(DescriptorTable::image, variable->driver_location, *variable);
        break;
      case VarMode::uniform:
        declare(DescriptorTable::texture, variable->driver_location, *variable);
        break;
      default: break;
    }
  }
}

void DescriptorSlots::declare(DescriptorTable table, uint32_t first_slot,
                              const Variable& variable) {
  if (first_slot == Variable::kNoSlot) return;
  uint64_t count = 1;
  for (const Type* type = variable.type; type->kind == TypeKind::array; type = type->element)
    count = std::min(count * type->length, kMaxSlots);
  if (first_slot + count >= kMaxSlots) fail_unsupported("more than {} descriptors", kMaxSlots);
  std::vector<DescriptorId>& slots = tables_[static_cast<int>(table)];
  slots.resize(std::max<size_t>(slots.size(), first_slot + count));
  for (uint32_t element = 0; element < count; ++element)
    slots[first_slot + element] = {variable.descriptor_set, variable.binding, element};
}

DescriptorId DescriptorSlots::at(DescriptorTable table, uint32_t slot) const {
  const std::span<const DescriptorId> slots = all(table);
  if (slots.empty()) fail_bad_input("the shader uses a descriptor that no variable declares");
  return slots[std::min<size_t>(slot, slots.size() - 1)];
}

}  // namespace caprock::nir
