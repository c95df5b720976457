#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "compiler/spirv/to_nir.h"
#include "vulkan/digest.h"
#include "vulkan/instance.h"

namespace caprock::vk {

// Of all that decides a shader's code on one device.
Digest cache_key(std::span<const uint32_t> words, const spirv::TranslateOptions& entry,
                 const CompileContext& context, uint32_t view);

// Its data is Vulkan's header, a digest of the rest, and the programs in CBOR.
class PipelineCache {
 public:
  // Data from another device or build, or with any damage, leaves the cache empty.
  PipelineCache(const PhysicalDevice& device, std::string_view data);

  std::optional<Program> find(const Digest& key) const;
  void add(const Digest& key, const Program& program);
  void merge(const PipelineCache& other);
  std::string data() const;

 private:
  std::string header() const;

  const PhysicalDevice& device_;
  mutable std::mutex mutex_;
  std::map<Digest, Program> programs_;
};

}  // namespace caprock::vk

struct VkPipelineCache_T : caprock::vk::PipelineCache {
  using PipelineCache::PipelineCache;
};
