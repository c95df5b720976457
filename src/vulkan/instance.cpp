#include "vulkan/instance.h"

#include <dlfcn.h>
#include <sys/stat.h>

#include "compiler/nir/compiler_options.h"
#include "compiler/nir/pass_runner.h"
#include "targets/registry.h"
#include "util/debug_flags.h"
#include "vulkan/digest.h"
#include "vulkan/log.h"

namespace caprock::vk {
namespace {

Uuid uuid_of(std::string_view text) {
  Uuid uuid;
  std::copy_n(digest_of(text).begin(), uuid.size(), uuid.begin());
  return uuid;
}

// Code that another build compiled must not be taken from a cache.
std::string build_identity() {
  Dl_info library{};
  struct stat file {};
  if (dladdr(reinterpret_cast<void*>(&build_identity), &library)) stat(library.dli_fname, &file);
  return fmt::format("caprock {} {}.{}", file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
}

}  // namespace

PhysicalDevice::PhysicalDevice(const Options& instance_options, const Target* device_target)
    : options(instance_options),
      target(device_target),
      traits(target ? *target->device_traits() : DeviceTraits{}),
      device_uuid(uuid_of(fmt::format("caprock {}", name()))),
      driver_uuid(uuid_of(build_identity())),
      cache_uuid(uuid_of(fmt::format("{} {}", build_identity(), name()))) {}

bool PhysicalDevice::has_doubles() const { return !target || target->nir_options().has_float64; }

Instance::Instance(const VkInstanceCreateInfo& info)
    : options(read_options(info.pApplicationInfo)) {
  caprock_debug();
  nir::read_debug_variables();
  std::string known;
  for (const Target* target : targets()) {
    if (!target->device_traits()) continue;
    known += fmt::format("{}, ", target->name());
    if (!options.target.empty() && options.target != target->name()) continue;
    target->read_debug_variables();
    devices.emplace_back(new VkPhysicalDevice_T{{options, target}});
  }
  if (options.target == "nir") devices.emplace_back(new VkPhysicalDevice_T{{options, nullptr}});
  if (devices.empty())
    report("error: there is no device '{}'; the devices are {}and nir", options.target, known);
}

VkResult CreateInstance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks*,
                        VkInstance* instance) {
  for (const std::string_view name :
       std::span(info->ppEnabledExtensionNames, info->enabledExtensionCount)) {
    const auto is_it = [&](const Extension& ours) { return name == ours.properties.extensionName; };
    if (std::ranges::none_of(instance_extensions(), is_it)) return VK_ERROR_EXTENSION_NOT_PRESENT;
  }
  try {
    *instance = new VkInstance_T(*info);
  } catch (const Error& error) {
    report("error: {}", error.message);
    return VK_ERROR_INITIALIZATION_FAILED;
  }
  return VK_SUCCESS;
}

void DestroyInstance(VkInstance instance, const VkAllocationCallbacks*) { delete instance; }

VkResult EnumerateInstanceVersion(uint32_t* version) {
  *version = kApiVersion;
  return VK_SUCCESS;
}

VkResult EnumerateInstanceExtensionProperties(const char* layer, uint32_t* count,
                                              VkExtensionProperties* properties) {
  if (layer) return VK_ERROR_LAYER_NOT_PRESENT;
  const std::span<const Extension> all = instance_extensions();
  return enumerate(all.size(), count, properties,
                   [&](VkExtensionProperties& item, uint32_t i) { item = all[i].properties; });
}

VkResult EnumerateDeviceExtensionProperties(VkPhysicalDevice device, const char* layer,
                                            uint32_t* count, VkExtensionProperties* properties) {
  if (layer) return VK_ERROR_LAYER_NOT_PRESENT;
  std::vector<VkExtensionProperties> supported;
  for (const Extension& extension : device_extensions())
    if (device->supports(extension)) supported.push_back(extension.properties);
  return enumerate(supported, count, properties);
}

VkResult EnumerateInstanceLayerProperties(uint32_t* count, VkLayerProperties*) {
  *count = 0;
  return VK_SUCCESS;
}

VkResult EnumerateDeviceLayerProperties(VkPhysicalDevice, uint32_t* count, VkLayerProperties*) {
  *count = 0;
  return VK_SUCCESS;
}

VkResult EnumeratePhysicalDevices(VkInstance instance, uint32_t* count, VkPhysicalDevice* devices) {
  return enumerate(instance->devices.size(), count, devices,
                   [&](VkPhysicalDevice& item, uint32_t i) { item = instance->devices[i].get(); });
}

VkResult EnumeratePhysicalDeviceGroups(VkInstance instance, uint32_t* count,
                                       VkPhysicalDeviceGroupProperties* groups) {
  return enumerate(instance->devices.size(), count, groups,
                   [&](VkPhysicalDeviceGroupProperties& group, uint32_t i) {
                     group.physicalDeviceCount = 1;
                     group.physicalDevices[0] = instance->devices[i].get();
                     group.subsetAllocation = false;
                   });
}

}  // namespace caprock::vk
