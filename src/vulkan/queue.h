#pragma once

#include <deque>
#include <thread>
#include <vector>

#include "vulkan/device.h"
#include "vulkan/sync.h"

namespace caprock::vk {

struct SemaphoreValue {
  Semaphore* semaphore;
  uint64_t value = 1;
};

struct Submission {
  std::vector<SemaphoreValue> waits;
  std::vector<VkCommandBuffer> command_buffers;
  std::vector<SemaphoreValue> signals;
  Fence* fence = nullptr;
};

// Runs submissions in order on a thread of its own, since one may wait for the host.
class Queue : public Dispatchable {
 public:
  explicit Queue(Device& device) : device_(device), thread_([this] { serve(); }) {}

  VkResult submit(Submission submission);
  VkResult wait_idle();

 private:
  void serve();
  bool run(const Submission& submission);

  Device& device_;
  std::deque<Submission> pending_;  // The first is running. The device's Monitor guards them.
  std::jthread thread_;
};

}  // namespace caprock::vk

struct VkQueue_T : caprock::vk::Queue {
  using Queue::Queue;
};
