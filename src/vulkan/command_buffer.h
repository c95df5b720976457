#pragma once

#include <functional>
#include <memory>
#include <unordered_map>
#include <vector>

#include "vulkan/execution.h"

namespace caprock::vk {

// A command keeps copies of its arguments, and does its work when the queue reaches it.
using Command = std::function<void(Execution&)>;

struct CommandBuffer : Dispatchable {
  void record(Command command);
  void execute(Execution& run) const;
  void reset();

  std::vector<Command> commands;
  bool ran_out_of_memory = false;
};

}  // namespace caprock::vk

struct VkCommandBuffer_T : caprock::vk::CommandBuffer {};
struct VkCommandPool_T {
  std::unordered_map<VkCommandBuffer, std::unique_ptr<VkCommandBuffer_T>> buffers;
};
