#pragma once

#include <cstdint>

#include "vulkan/object.h"

// The device's Monitor guards all of these.
namespace caprock::vk {

struct Fence {
  bool signaled = false;
};

struct Semaphore {
  bool is_timeline = false;
  uint64_t value = 0;  // 1 for a binary semaphore that is signalled.
};

struct Event {
  bool set = false;
};

}  // namespace caprock::vk

struct VkFence_T : caprock::vk::Fence {};
struct VkSemaphore_T : caprock::vk::Semaphore {};
struct VkEvent_T : caprock::vk::Event {};
