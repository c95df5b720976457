// Generated from vk.xml by registry_gen.py.
#pragma once

#include <span>
#include <string_view>

#include "compiler/backend/device_traits.h"
#include "vulkan/wsi/platforms.h"

namespace caprock::vk {

inline constexpr uint32_t kApiVersion =
    VK_MAKE_API_VERSION(0, ${api_version[0]}, ${api_version[1]}, VK_HEADER_VERSION);

struct Extension {
  VkExtensionProperties properties;
  bool DeviceTraits::*needs;
};

std::span<const Extension> instance_extensions();
std::span<const Extension> device_extensions();

// What a command's first parameter is, or belongs to.
enum class Level : uint8_t { global, instance, physical_device, device };

struct EntryPoint {
  std::string_view name;
  PFN_vkVoidFunction function;
  Level level;
  std::string_view extension;  // Empty in the core.
};

std::span<const EntryPoint> entry_points();

// The VkBool32 members of a structure of features, or 0 for any other structure.
uint32_t feature_count(VkStructureType type);

template <class Structure>
extern const VkStructureType kStructureType;
% for name, value in structure_types.items():
template <>
inline constexpr VkStructureType kStructureType<${name}> = ${value};
% endfor

// The driver defines each of these, or it does not link. They may throw std::bad_alloc.
% for command in commands:
${command.result} ${command.name}(${command.parameters});
% endfor

// vkEndCommandBuffer reports it.
void note_out_of_memory(VkCommandBuffer commands);

}  // namespace caprock::vk
