#pragma once

#include <optional>

#include "sim/image.h"
#include "vulkan/object.h"

// Where a swapchain's images go.
struct VkSurfaceKHR_T {
  static constexpr VkExtent2D kAnySize = {UINT32_MAX, UINT32_MAX};

  virtual ~VkSurfaceKHR_T() = default;

  virtual bool is_supported() const = 0;
  // Empty once the window is gone.
  virtual std::optional<VkExtent2D> size() const = 0;
  // Takes blue, green, red and alpha bytes.
  virtual void show(const caprock::sim::ImageLevel& picture) const = 0;
};
