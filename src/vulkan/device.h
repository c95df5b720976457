#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "sim/memory.h"
#include "vulkan/instance.h"

namespace caprock::vk {

// One lock and one condition for all that the host and the queue tell each other: fences,
// semaphores, events, queries, and the loss of the device.
class Monitor {
 public:
  template <class Change>
  void change(Change apply) {
    const std::lock_guard lock(mutex_);
    apply();
    changed_.notify_all();
  }

  // VK_SUCCESS once `is_ready()`, which runs under the lock; or a timeout, or the device's loss.
  template <class Predicate>
  VkResult wait(uint64_t timeout_ns, Predicate is_ready) {
    constexpr uint64_t kForever = uint64_t{1} << 60;
    std::unique_lock lock(mutex_);
    const bool ended =
        changed_.wait_for(lock, std::chrono::nanoseconds(std::min(timeout_ns, kForever)),
                          [&] { return lost_ || is_ready(); });
    if (lost_) return VK_ERROR_DEVICE_LOST;
    return ended ? VK_SUCCESS : VK_TIMEOUT;
  }

  void lose() {
    change([&] { lost_ = true; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool lost_ = false;
};

// Allocations change while the queue runs, so it works on a snapshot.
class AddressSpace {
 public:
  sim::BufferView map(std::span<uint8_t> bytes);
  void unmap(uint64_t address);
  std::shared_ptr<const sim::Memory> snapshot();

 private:
  std::mutex mutex_;
  sim::Memory memory_;
  std::shared_ptr<const sim::Memory> snapshot_;
};

struct Device : Dispatchable {
  Device(const PhysicalDevice& physical_device, const VkDeviceCreateInfo& info);
  ~Device();

  bool has_enabled(std::string_view extension) const;

  const PhysicalDevice& physical;
  std::vector<std::string> extensions;
  bool robust_buffer_access = false;
  std::atomic<uint32_t> shaders_compiled = 0;
  Monitor monitor;
  AddressSpace addresses;
  std::unique_ptr<VkQueue_T> queue;
};

}  // namespace caprock::vk

struct VkDevice_T : caprock::vk::Device {
  using Device::Device;
};
