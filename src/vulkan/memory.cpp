#include "vulkan/memory.h"

#include <sys/mman.h>

#include <new>

#include "util/bits.h"
#include "vulkan/device_limits.h"
#include "vulkan/image.h"

namespace caprock::vk {
namespace {

VkMemoryRequirements requirements_for(VkDeviceSize bytes) {
  return {align_up(bytes, kMemoryAlignment), kMemoryAlignment, 1};
}

void prefer_no_dedication(VkMemoryRequirements2& requirements) {
  if (auto* dedicated = find_chained<VkMemoryDedicatedRequirements>(requirements.pNext))
    dedicated->prefersDedicatedAllocation = dedicated->requiresDedicatedAllocation = false;
}

}  // namespace

DeviceMemory::DeviceMemory(Device& device, size_t bytes) : device_(device) {
  // Pages cost nothing until they are touched.
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  view_ = device.addresses.map({static_cast<uint8_t*>(pages), bytes});
}

DeviceMemory::~DeviceMemory() {
  device_.addresses.unmap(view_.address);
  munmap(view_.bytes.data(), view_.bytes.size());
}

sim::BufferView Buffer::range(VkDeviceSize offset, VkDeviceSize bytes) const {
  offset = std::min(offset, bound.bytes.size());
  return {bound.bytes.subspan(offset, std::min(bytes, bound.bytes.size() - offset)),
          bound.address + offset};
}

VkResult AllocateMemory(VkDevice device, const VkMemoryAllocateInfo* info,
                        const VkAllocationCallbacks*, VkDeviceMemory* memory) {
  if (info->allocationSize > kMaxAllocationBytes) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  *memory = new VkDeviceMemory_T(*device, std::max<size_t>(info->allocationSize, 1));
  return VK_SUCCESS;
}

void FreeMemory(VkDevice, VkDeviceMemory memory, const VkAllocationCallbacks*) { delete memory; }

VkResult MapMemory(VkDevice, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize,
                   VkMemoryMapFlags, void** data) {
  *data = memory->view().bytes.data() + offset;
  return VK_SUCCESS;
}

// All memory is always mapped, and coherent.
void UnmapMemory(VkDevice, VkDeviceMemory) {}

VkResult FlushMappedMemoryRanges(VkDevice, uint32_t, const VkMappedMemoryRange*) {
  return VK_SUCCESS;
}

VkResult InvalidateMappedMemoryRanges(VkDevice, uint32_t, const VkMappedMemoryRange*) {
  return VK_SUCCESS;
}

void GetDeviceMemoryCommitment(VkDevice, VkDeviceMemory memory, VkDeviceSize* bytes) {
  *bytes = memory->view().bytes.size();
}

VkResult CreateBuffer(VkDevice, const VkBufferCreateInfo* info, const VkAllocationCallbacks*,
                      VkBuffer* buffer) {
  if (info->size > kMaxAllocationBytes) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  return create(buffer, info->size);
}

void DestroyBuffer(VkDevice, VkBuffer buffer, const VkAllocationCallbacks*) { delete buffer; }

void GetBufferMemoryRequirements(VkDevice, VkBuffer buffer, VkMemoryRequirements* requirements) {
  *requirements = requirements_for(buffer->size);
}

void GetBufferMemoryRequirements2(VkDevice, const VkBufferMemoryRequirementsInfo2* info,
                                  VkMemoryRequirements2* requirements) {
  requirements->memoryRequirements = requirements_for(info->buffer->size);
  prefer_no_dedication(*requirements);
}

void GetImageMemoryRequirements(VkDevice, VkImage image, VkMemoryRequirements* requirements) {
  *requirements = requirements_for(image->bytes());
}

void GetImageMemoryRequirements2(VkDevice, const VkImageMemoryRequirementsInfo2* info,
                                 VkMemoryRequirements2* requirements) {
  requirements->memoryRequirements = requirements_for(info->image->bytes());
  prefer_no_dedication(*requirements);
}

VkResult BindBufferMemory(VkDevice, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset) {
  buffer->bound = Buffer{.bound = memory->view()}.range(offset, buffer->size);
  return VK_SUCCESS;
}

VkResult BindBufferMemory2(VkDevice device, uint32_t count, const VkBindBufferMemoryInfo* infos) {
  for (const VkBindBufferMemoryInfo& info : std::span(infos, count))
    BindBufferMemory(device, info.buffer, info.memory, info.memoryOffset);
  return VK_SUCCESS;
}

VkDeviceAddress GetBufferDeviceAddress(VkDevice, const VkBufferDeviceAddressInfo* info) {
  return info->buffer->bound.address;
}

VkResult CreateBufferView(VkDevice, const VkBufferViewCreateInfo* info,
                          const VkAllocationCallbacks*, VkBufferView* view) {
  const sim::FormatInfo* format = sim::find_format(static_cast<sim::Format>(info->format));
  if (!format) return VK_ERROR_FORMAT_NOT_SUPPORTED;
  const sim::BufferView bytes = info->buffer->range(info->offset, info->range);
  sim::ImageView texels{.dim = sim::ImageDim::buffer, .format = format};
  const auto count = static_cast<uint32_t>(bytes.bytes.size() / format->bytes);
  texels.levels.push_back({.data = bytes.bytes.data(), .extent = {count, 1, 1}});
  return create(view, bytes, texels);
}

void DestroyBufferView(VkDevice, VkBufferView view, const VkAllocationCallbacks*) { delete view; }

}  // namespace caprock::vk
