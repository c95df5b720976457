#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "vulkan/registry.h"

// A handle points to its object: each `VkThing_T` derives from `vk::Thing`.
namespace caprock::vk {

static_assert(VK_USE_64_BIT_PTR_DEFINES, "the driver needs handles that are pointers");

// The loader replaces the first word of these objects, so they have no virtual functions.
struct Dispatchable {
  uintptr_t loader_data = 0x01CDC0DE;
};

template <class Object, class... Args>
VkResult create(Object** handle, Args&&... args) {
  *handle = new Object{{std::forward<Args>(args)...}};
  return VK_SUCCESS;
}

// The structure of this type in a pNext chain, or null.
template <class Structure>
Structure* find_chained(void* chain) {
  auto* link = static_cast<VkBaseOutStructure*>(chain);
  while (link && link->sType != kStructureType<Structure>) link = link->pNext;
  return reinterpret_cast<Structure*>(link);
}

template <class Structure>
const Structure* find_chained(const void* chain) {
  return find_chained<Structure>(const_cast<void*>(chain));
}

// Vulkan's way of returning a list: the count alone, or as many items as there is room for.
template <class Item, class Fill>
VkResult enumerate(size_t total, uint32_t* count, Item* items, Fill fill) {
  *count = items ? std::min<size_t>(*count, total) : total;
  for (uint32_t i = 0; items && i < *count; ++i) fill(items[i], i);
  return *count < total ? VK_INCOMPLETE : VK_SUCCESS;
}

template <class Items, class Item>
VkResult enumerate(const Items& all, uint32_t* count, Item* items) {
  return enumerate(std::size(all), count, items, [&](Item& item, uint32_t i) { item = all[i]; });
}

template <class Item>
std::vector<Item> copy_of(const Item* items, size_t count) {
  return items ? std::vector<Item>(items, items + count) : std::vector<Item>();
}

template <size_t Size>
void set_text(char (&field)[Size], std::string_view text) {
  field[text.copy(field, Size - 1)] = '\0';
}

}  // namespace caprock::vk
