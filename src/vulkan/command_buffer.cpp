#include "vulkan/command_buffer.h"

namespace caprock::vk {

void CommandBuffer::record(Command command) { commands.push_back(std::move(command)); }

void CommandBuffer::execute(Execution& run) const {
  for (const Command& command : commands) command(run);
}

void CommandBuffer::reset() {
  commands.clear();
  ran_out_of_memory = false;
}

void note_out_of_memory(VkCommandBuffer commands) { commands->ran_out_of_memory = true; }

VkResult CreateCommandPool(VkDevice, const VkCommandPoolCreateInfo*, const VkAllocationCallbacks*,
                           VkCommandPool* pool) {
  return create(pool);
}

void DestroyCommandPool(VkDevice, VkCommandPool pool, const VkAllocationCallbacks*) { delete pool; }

VkResult ResetCommandPool(VkDevice, VkCommandPool pool, VkCommandPoolResetFlags) {
  for (const auto& entry : pool->buffers) entry.second->reset();
  return VK_SUCCESS;
}

void TrimCommandPool(VkDevice, VkCommandPool pool, VkCommandPoolTrimFlags) {
  pool->buffers.rehash(0);
}

VkResult AllocateCommandBuffers(VkDevice, const VkCommandBufferAllocateInfo* info,
                                VkCommandBuffer* buffers) {
  for (VkCommandBuffer& handle : std::span(buffers, info->commandBufferCount)) {
    auto buffer = std::make_unique<VkCommandBuffer_T>();
    handle = buffer.get();
    info->commandPool->buffers[handle] = std::move(buffer);
  }
  return VK_SUCCESS;
}

void FreeCommandBuffers(VkDevice, VkCommandPool pool, uint32_t count,
                        const VkCommandBuffer* buffers) {
  for (VkCommandBuffer buffer : std::span(buffers, count)) pool->buffers.erase(buffer);
}

VkResult ResetCommandBuffer(VkCommandBuffer commands, VkCommandBufferResetFlags) {
  commands->reset();
  return VK_SUCCESS;
}

VkResult BeginCommandBuffer(VkCommandBuffer commands, const VkCommandBufferBeginInfo*) {
  commands->reset();
  return VK_SUCCESS;
}

VkResult EndCommandBuffer(VkCommandBuffer commands) {
  return commands->ran_out_of_memory ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_SUCCESS;
}

void CmdExecuteCommands(VkCommandBuffer commands, uint32_t count, const VkCommandBuffer* buffers) {
  for (VkCommandBuffer secondary : std::span(buffers, count))
    commands->record([=](Execution& run) { secondary->execute(run); });
}

}  // namespace caprock::vk
