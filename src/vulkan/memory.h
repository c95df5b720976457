#pragma once

#include "sim/image.h"
#include "vulkan/device.h"

namespace caprock::vk {

// Host memory, which is also mapped into the device's address space.
class DeviceMemory {
 public:
  DeviceMemory(Device& device, size_t bytes);
  DeviceMemory(const DeviceMemory&) = delete;
  DeviceMemory& operator=(const DeviceMemory&) = delete;
  ~DeviceMemory();

  const sim::BufferView& view() const { return view_; }

 private:
  Device& device_;
  sim::BufferView view_;
};

struct Buffer {
  // Clamped to the buffer, so VK_WHOLE_SIZE reaches its end.
  sim::BufferView range(VkDeviceSize offset, VkDeviceSize bytes = VK_WHOLE_SIZE) const;

  // Bytes outside the buffer read as zero, and are not written.
  template <class Value>
  Value read(VkDeviceSize offset) const {
    Value value{};
    std::ranges::copy(range(offset, sizeof value).bytes, reinterpret_cast<uint8_t*>(&value));
    return value;
  }
  void write(VkDeviceSize offset, uint32_t word) const {
    const std::span<uint8_t> bytes = range(offset, sizeof word).bytes;
    std::copy_n(reinterpret_cast<const uint8_t*>(&word), bytes.size(), bytes.begin());
  }

  VkDeviceSize size = 0;
  sim::BufferView bound;
};

struct BufferView {
  sim::BufferView bytes;
  sim::ImageView texels;
};

}  // namespace caprock::vk

struct VkDeviceMemory_T : caprock::vk::DeviceMemory {
  using DeviceMemory::DeviceMemory;
};
struct VkBuffer_T : caprock::vk::Buffer {};
struct VkBufferView_T : caprock::vk::BufferView {};
