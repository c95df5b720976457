#pragma once

#include <array>
#include <memory>
#include <string_view>
#include <vector>

#include "compiler/backend/target.h"
#include "vulkan/options.h"

namespace caprock::vk {

using Uuid = std::array<uint8_t, VK_UUID_SIZE>;

struct PhysicalDevice : Dispatchable {
  PhysicalDevice(const Options& instance_options, const Target* device_target);

  std::string_view name() const { return target ? target->name() : "nir"; }
  uint32_t device_id() const { return device_uuid[0] << 8 | device_uuid[1]; }
  bool has_doubles() const;
  bool supports(const Extension& extension) const {
    return !extension.needs || traits.*extension.needs;
  }

  const Options& options;
  const Target* target;  // Null for the NIR interpreter.
  DeviceTraits traits;
  Uuid device_uuid;
  Uuid driver_uuid;  // Changes with each build of the library.
  Uuid cache_uuid;
};

struct Instance : Dispatchable {
  explicit Instance(const VkInstanceCreateInfo& info);

  Options options;
  std::vector<std::unique_ptr<VkPhysicalDevice_T>> devices;
};

// Whether the device has every feature that `info` asks for.
bool has_features(const PhysicalDevice& device, const VkDeviceCreateInfo& info);

}  // namespace caprock::vk

struct VkPhysicalDevice_T : caprock::vk::PhysicalDevice {};
struct VkInstance_T : caprock::vk::Instance {
  using Instance::Instance;
};
