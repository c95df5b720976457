#pragma once

#include <array>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "sim/raster/state.h"
#include "vulkan/device.h"
#include "vulkan/device_limits.h"

namespace caprock::vk {

struct DescriptorSet;
struct Pipeline;
struct Query;
struct RenderPass;
struct Subpass;

struct BoundSet {
  const DescriptorSet* set = nullptr;
  std::vector<uint32_t> dynamic_offsets;
};

// What is bound for graphics, or for compute.
struct BindPoint {
  const Pipeline* pipeline = nullptr;
  std::array<BoundSet, kMaxDescriptorSets> sets;
  std::array<uint8_t, kMaxPushConstantBytes> push_constants{};
};

struct RenderPassInstance {
  const RenderPass* pass = nullptr;
  const Subpass* subpass = nullptr;
  std::vector<VkImageView> attachments;
  std::vector<VkClearValue> clear_values;
  std::vector<uint32_t> views_loaded;  // For each attachment.
  sim::RenderTargets targets;
};

struct Counters : sim::DrawCounters {
  uint64_t compute_invocations = 0;
};

// The state of one run of a primary command buffer, which its commands change in turn.
struct Execution {
  explicit Execution(Device& owner) : device(owner), memory(owner.addresses.snapshot()) {}

  BindPoint& at(VkPipelineBindPoint point) {
    return point == VK_PIPELINE_BIND_POINT_COMPUTE ? compute : graphics;
  }
  // The descriptors and push constants that the bound pipeline reaches, in one view.
  sim::Resources resources(const BindPoint& bound, uint32_t view) const;
  // 0 outside a subpass with several views.
  uint32_t view_mask() const;

  Device& device;
  std::shared_ptr<const sim::Memory> memory;
  BindPoint graphics;
  BindPoint compute;
  sim::DynamicState dynamic;
  std::array<std::span<const uint8_t>, sim::kMaxVertexBindings> vertex_buffers;
  std::span<const uint8_t> indices;
  uint8_t index_bytes = 0;
  std::array<sim::CaptureBuffer, sim::kMaxCaptureBuffers> capture_buffers;
  bool captures = false;
  bool skips_work = false;  // Conditional rendering.
  RenderPassInstance render_pass;
  Counters counters;
  std::map<const Query*, Counters> counters_at_begin;
};

}  // namespace caprock::vk
