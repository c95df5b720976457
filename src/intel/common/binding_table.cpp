#include "intel/common/binding_table.h"

#include <algorithm>

#include "intel/isa/messages.h"
#include "util/diagnostic.h"

namespace caprock::intel {
namespace {

constexpr size_t kMaxSamplers = 128;

}  // namespace

BindingTable::BindingTable(const nir::Shader& shader, LaunchState& launch)
    : launch_(launch), slots_(shader) {
  bases_.fill(kAbsent);
  for (unsigned t = 0; t < nir::kDescriptorTables; ++t)
    indices_[t].assign(slots_.all(static_cast<Table>(t)).size(), kAbsent);
}

uint32_t BindingTable::index_of(Table table, uint32_t slot) {
  const DescriptorId id = descriptor(table, slot);
  std::vector<uint32_t>& indices = indices_[static_cast<int>(table)];
  uint32_t& index = indices[std::min<size_t>(slot, indices.size() - 1)];
  if (index == kAbsent) index = append(table, id);
  return index;
}

uint32_t BindingTable::index_of(const Surface& surface) {
  const auto found = std::ranges::find(launch_.binding_table, surface);
  return found == launch_.binding_table.end() ? append(surface)
                                              : found - launch_.binding_table.begin();
}

uint32_t BindingTable::base_of(Table table) {
  uint32_t& base = bases_[static_cast<int>(table)];
  if (base != kAbsent) return base;
  base = table == Table::sampler ? launch_.samplers.size() : launch_.binding_table.size();
  std::ranges::transform(slots_.all(table), indices_[static_cast<int>(table)].begin(),
                         [&](const DescriptorId& id) { return append(table, id); });
  return base;
}

uint32_t BindingTable::append(Table table, const DescriptorId& descriptor) {
  if (table != Table::sampler) return append({SurfaceKind::descriptor, descriptor});
  if (launch_.samplers.size() == kMaxSamplers)
    fail_unsupported("bindless samplers: the shader reaches more than {}", kMaxSamplers);
  launch_.samplers.push_back(descriptor);
  return launch_.samplers.size() - 1;
}

uint32_t BindingTable::append(const Surface& surface) {
  if (launch_.binding_table.size() == kMaxBindingTableSize)
    fail_unsupported("bindless surfaces: the shader reaches more than {} buffers and images",
                     kMaxBindingTableSize);
  launch_.binding_table.push_back(surface);
  return launch_.binding_table.size() - 1;
}

}  // namespace caprock::intel
