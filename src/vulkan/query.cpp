// Query pools and their commands.

#include <bit>
#include <cstring>

#include "util/bits.h"
#include "vulkan/command_buffer.h"
#include "vulkan/memory.h"

namespace caprock::vk {

// The device's Monitor guards it.
struct Query {
  bool available = false;
  std::array<uint64_t, 11> values{};
};

}  // namespace caprock::vk

struct VkQueryPool_T {
  VkQueryType type;
  VkQueryPipelineStatisticFlags statistics;
  std::vector<caprock::vk::Query> queries;
};

namespace caprock::vk {
namespace {

std::vector<uint64_t> readings(const VkQueryPool_T& pool, const Counters& counters) {
  if (pool.type == VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT)
    return {counters.primitives_captured, counters.primitives_to_capture};
  if (pool.type != VK_QUERY_TYPE_PIPELINE_STATISTICS) return {counters.samples_passed};
  // In the order of the flags. The zeros are for stages that we lack.
  const uint64_t all[] = {
      counters.vertices,           counters.primitives,      counters.vertex_invocations,   0, 0,
      counters.clipper_inputs,     counters.clipper_outputs, counters.fragment_invocations, 0, 0,
      counters.compute_invocations};
  std::vector<uint64_t> chosen;
  for (const unsigned bit : set_bits(pool.statistics & low_bits(std::size(all))))
    chosen.push_back(all[bit]);
  return chosen;
}

// With several views, as many queries end; the first has the total.
void finish(Execution& run, VkQueryPool pool, uint32_t index, const Query& result) {
  run.device.monitor.change([&] {
    pool->queries.at(index) = result;
    for (int i = 1; i < std::popcount(run.view_mask()); ++i)
      pool->queries.at(index + i) = {.available = true};
  });
}

struct ResultRequest {
  VkQueryPool pool;
  uint32_t first;
  uint32_t count;
  VkDeviceSize stride;
  VkQueryResultFlags flags;
};

// Returns whether all were available.
bool write_results(const ResultRequest& request, std::span<uint8_t> destination) {
  const size_t width = request.flags & VK_QUERY_RESULT_64_BIT ? 8 : 4;
  const size_t values = readings(*request.pool, {}).size();
  bool all_available = true;
  for (uint32_t i = 0; i < request.count; ++i) {
    const auto write = [&](size_t place, uint64_t value) {
      const size_t offset = i * request.stride + place * width;
      if (offset + width <= destination.size()) std::memcpy(&destination[offset], &value, width);
    };
    const Query& query = request.pool->queries[request.first + i];
    all_available &= query.available;
    if (query.available || request.flags & VK_QUERY_RESULT_PARTIAL_BIT)
      for (size_t place = 0; place < values; ++place) write(place, query.values[place]);
    if (request.flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT) write(values, query.available);
  }
  return all_available;
}

}  // namespace

VkResult CreateQueryPool(VkDevice, const VkQueryPoolCreateInfo* info, const VkAllocationCallbacks*,
                         VkQueryPool* pool) {
  *pool = new VkQueryPool_T{info->queryType, info->pipelineStatistics,
                            std::vector<Query>(info->queryCount)};
  return VK_SUCCESS;
}

void DestroyQueryPool(VkDevice, VkQueryPool pool, const VkAllocationCallbacks*) { delete pool; }

void ResetQueryPool(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count) {
  device->monitor.change([&] { std::fill_n(pool->queries.begin() + first, count, Query{}); });
}

VkResult GetQueryPoolResults(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count,
                             size_t size, void* data, VkDeviceSize stride,
                             VkQueryResultFlags flags) {
  const VkResult result =
      device->monitor.wait(flags & VK_QUERY_RESULT_WAIT_BIT ? UINT64_MAX : 0, [&] {
        return write_results({pool, first, count, stride, flags},
                             {static_cast<uint8_t*>(data), size});
      });
  return result == VK_TIMEOUT ? VK_NOT_READY : result;
}

void CmdResetQueryPool(VkCommandBuffer commands, VkQueryPool pool, uint32_t first, uint32_t count) {
  commands->record([=](Execution& run) {
    ResetQueryPool(static_cast<VkDevice>(&run.device), pool, first, count);
  });
}

void CmdBeginQuery(VkCommandBuffer commands, VkQueryPool pool, uint32_t index,
                   VkQueryControlFlags) {
  commands->record(
      [=](Execution& run) { run.counters_at_begin[&pool->queries.at(index)] = run.counters; });
}

void CmdEndQuery(VkCommandBuffer commands, VkQueryPool pool, uint32_t index) {
  commands->record([=](Execution& run) {
    const std::vector<uint64_t> before =
        readings(*pool, run.counters_at_begin[&pool->queries.at(index)]);
    Query result{.available = true};
    std::ranges::transform(readings(*pool, run.counters), before, result.values.begin(),
                           std::minus());
    finish(run, pool, index, result);
  });
}

void CmdBeginQueryIndexedEXT(VkCommandBuffer commands, VkQueryPool pool, uint32_t index,
                             VkQueryControlFlags flags, uint32_t /*stream*/) {
  CmdBeginQuery(commands, pool, index, flags);
}

void CmdEndQueryIndexedEXT(VkCommandBuffer commands, VkQueryPool pool, uint32_t index,
                           uint32_t /*stream*/) {
  CmdEndQuery(commands, pool, index);
}

void CmdWriteTimestamp(VkCommandBuffer commands, VkPipelineStageFlagBits, VkQueryPool pool,
                       uint32_t index) {
  commands->record([=](Execution& run) {
    const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
    finish(run, pool, index, {true, {static_cast<uint64_t>(now.count())}});
  });
}

// Earlier commands have ended, so there is nothing to wait for.
void CmdCopyQueryPoolResults(VkCommandBuffer commands, VkQueryPool pool, uint32_t first,
                             uint32_t count, VkBuffer buffer, VkDeviceSize offset,
                             VkDeviceSize stride, VkQueryResultFlags flags) {
  commands->record([=](Execution& run) {
    run.device.monitor.change([&] {
      write_results({pool, first, count, stride, flags}, buffer->range(offset).bytes);
    });
  });
}

}  // namespace caprock::vk
