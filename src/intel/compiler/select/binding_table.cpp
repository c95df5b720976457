#include "intel/compiler/select/binding_table.h"

#include <algorithm>

#include "intel/isa/messages.h"
#include "util/diagnostic.h"

namespace caprock::brw {
namespace {

constexpr size_t kMaxSamplers = 128;
constexpr uint64_t kMaxSlots = 1 << 20;

}  // namespace

BindingTable::BindingTable(const nir::Shader& shader, intel::LaunchState& launch)
    : launch_(launch) {
  for (const nir::Variable* variable : shader.variables) {
    declare(Table::sampler, variable->sampler_location, *variable);
    switch (variable->mode) {
      case nir::VarMode::ubo: declare(Table::ubo, variable->driver_location, *variable); break;
      case nir::VarMode::ssbo: declare(Table::ssbo, variable->driver_location, *variable); break;
      case nir::VarMode::image: declare(Table::image, variable->driver_location, *variable); break;
      case nir::VarMode::uniform:
        declare(Table::texture, variable->driver_location, *variable);
        break;
      default: break;
    }
  }
}

void BindingTable::declare(Table table, uint32_t first_slot, const nir::Variable& variable) {
  if (first_slot == nir::Variable::kNoSlot) return;
  uint64_t count = 1;
  for (const nir::Type* type = variable.type; type->kind == nir::TypeKind::array;
       type = type->element)
    count = std::min(count * type->length, kMaxSlots);
  if (first_slot + count >= kMaxSlots) fail_unsupported("more than {} descriptors", kMaxSlots);
  std::vector<Slot>& list = slots(table);
  list.resize(std::max<size_t>(list.size(), first_slot + count));
  for (uint32_t element = 0; element < count; ++element)
    list[first_slot + element].descriptor = {variable.descriptor_set, variable.binding, element};
}

// A constant index past the end of an array is undefined; it reads the last descriptor.
DescriptorId BindingTable::descriptor(Table table, uint32_t slot) const {
  const std::vector<Slot>& list = slots_[static_cast<int>(table)];
  if (list.empty()) fail_bad_input("the shader uses a descriptor that no variable declares");
  return list[std::min<size_t>(slot, list.size() - 1)].descriptor;
}

uint32_t BindingTable::index_of(Table table, uint32_t slot) {
  const DescriptorId id = descriptor(table, slot);
  uint32_t& index = slots(table)[std::min<size_t>(slot, slots(table).size() - 1)].index;
  if (index == kAbsent) index = append(table, id);
  return index;
}

uint32_t BindingTable::index_of(const intel::Surface& surface) {
  const auto found = std::ranges::find(launch_.binding_table, surface);
  return found == launch_.binding_table.end() ? append(surface)
                                              : found - launch_.binding_table.begin();
}

uint32_t BindingTable::base_of(Table table) {
  uint32_t& base = bases_[static_cast<int>(table)];
  if (base != kAbsent) return base;
  base = table == Table::sampler ? launch_.samplers.size() : launch_.binding_table.size();
  for (Slot& slot : slots(table)) slot.index = append(table, slot.descriptor);
  return base;
}

uint32_t BindingTable::append(Table table, const DescriptorId& descriptor) {
  if (table != Table::sampler) return append({intel::SurfaceKind::descriptor, descriptor});
  if (launch_.samplers.size() == kMaxSamplers)
    fail_unsupported("bindless samplers: the shader reaches more than {}", kMaxSamplers);
  launch_.samplers.push_back(descriptor);
  return launch_.samplers.size() - 1;
}

uint32_t BindingTable::append(const intel::Surface& surface) {
  if (launch_.binding_table.size() == intel::kMaxBindingTableSize)
    fail_unsupported("bindless surfaces: the shader reaches more than {} buffers and images",
                     intel::kMaxBindingTableSize);
  launch_.binding_table.push_back(surface);
  return launch_.binding_table.size() - 1;
}

}  // namespace caprock::brw
