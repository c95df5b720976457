// What the loader sees of the library, and the lookup of commands by name.

#include "vulkan/device.h"
#include "vulkan/instance.h"

namespace caprock::vk {
namespace {

// 4 brought vk_icdGetPhysicalDeviceProcAddr, and 5 leaves the check of apiVersion to the loader.
constexpr uint32_t kLoaderInterface = 5;

template <class Accept>
PFN_vkVoidFunction look_up(std::string_view name, Accept accept) {
  for (const EntryPoint& entry : entry_points())
    if (entry.name == name && accept(entry)) return entry.function;
  return nullptr;
}

}  // namespace

PFN_vkVoidFunction GetInstanceProcAddr(VkInstance instance, const char* name) {
  return look_up(name, [&](const EntryPoint& entry) {
    return instance || entry.level == Level::global || entry.name == "vkGetInstanceProcAddr";
  });
}

PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char* name) {
  return look_up(name, [&](const EntryPoint& entry) {
    return entry.level == Level::device &&
           (entry.extension.empty() || device->has_enabled(entry.extension));
  });
}

}  // namespace caprock::vk

extern "C" {

VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t* version) {
  *version = std::min(*version, caprock::vk::kLoaderInterface);
  return VK_SUCCESS;
}

PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char* name) {
  return caprock::vk::GetInstanceProcAddr(instance, name);
}

PFN_vkVoidFunction vk_icdGetPhysicalDeviceProcAddr(VkInstance /*instance*/, const char* name) {
  using namespace caprock::vk;
  return look_up(name,
                 [](const EntryPoint& entry) { return entry.level == Level::physical_device; });
}
}
