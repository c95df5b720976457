#include "vulkan/pipeline_cache.h"

#include <cstring>

#include <nlohmann/json.hpp>

#include "util/file.h"
#include "vulkan/device.h"

namespace caprock {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Statistics, instructions, registers, spills, loops, cycles,
                                   pressure_spills)

namespace vk {
namespace {

using nlohmann::json;

std::map<Digest, Program> read_programs(const Target& target, std::string_view cbor) try {
  std::map<Digest, Program> programs;
  for (const json& entry : json::from_cbor(as_bytes(cbor))) {
    Program program = target.program_from_json(entry.at("launch"), entry.at("code").get_binary());
    entry.at("statistics").get_to(program.statistics);
    programs[entry.at("key").get<Digest>()] = std::move(program);
  }
  return programs;
} catch (const std::exception&) {
  return {};
}

}  // namespace

Digest cache_key(std::span<const uint32_t> words, const spirv::TranslateOptions& entry,
                 const CompileContext& context, uint32_t view) {
  const auto [robust, width, samples, shades_samples] = context.key;
  const CompileOptions& options = context.options;
  std::string text =
      fmt::format("{} {} {} {} {} {} {} {} {} {}:{}", robust, width, samples, shades_samples,
                  options.validate, options.exact, options.register_limit, view,
                  stage_name(*entry.stage), entry.entry.size(), entry.entry);
  for (const auto& [id, bits] : entry.specializations) text += fmt::format(" {}={}", id, bits);
  for (const LayoutBinding& binding : context.layout->bindings)
    text += fmt::format(" {}.{}[{}]", binding.set, binding.binding, binding.count);
  text += fmt::format(" {};", context.layout->push_constant_bytes);
  return digest_of(text.append(reinterpret_cast<const char*>(words.data()), words.size_bytes()));
}

PipelineCache::PipelineCache(const PhysicalDevice& device, std::string_view data)
    : device_(device) {
  const std::string expected = header();
  if (!device.target || !data.starts_with(expected)) return;
  data.remove_prefix(expected.size());
  const std::string_view body = data.substr(std::min(sizeof(Digest), data.size()));
  if (data.starts_with(as_text(digest_of(body)))) programs_ = read_programs(*device.target, body);
}

std::string PipelineCache::header() const {
  VkPipelineCacheHeaderVersionOne fields{.headerSize = sizeof fields,
                                         .headerVersion = VK_PIPELINE_CACHE_HEADER_VERSION_ONE,
                                         .deviceID = device_.device_id()};
  std::ranges::copy(device_.cache_uuid, fields.pipelineCacheUUID);
  return {reinterpret_cast<const char*>(&fields), sizeof fields};
}

std::optional<Program> PipelineCache::find(const Digest& key) const {
  const std::lock_guard lock(mutex_);
  const auto found = programs_.find(key);
  return found == programs_.end() ? std::nullopt : std::optional(found->second);
}

void PipelineCache::add(const Digest& key, const Program& program) {
  const std::lock_guard lock(mutex_);
  programs_.emplace(key, program);
}

void PipelineCache::merge(const PipelineCache& other) {
  const std::scoped_lock lock(mutex_, other.mutex_);
  programs_.insert(other.programs_.begin(), other.programs_.end());
}

std::string PipelineCache::data() const {
  const std::lock_guard lock(mutex_);
  json entries = json::array();
  for (const auto& [key, program] : programs_)
    entries.push_back({{"key", key},
                       {"code", json::binary(program.code)},
                       {"launch", device_.target->launch_to_json(program)},
                       {"statistics", program.statistics}});
  const std::vector<uint8_t> body = json::to_cbor(entries);
  return header().append(as_text(digest_of(as_text(body)))).append(as_text(body));
}

VkResult CreatePipelineCache(VkDevice device, const VkPipelineCacheCreateInfo* info,
                             const VkAllocationCallbacks*, VkPipelineCache* cache) {
  *cache = new VkPipelineCache_T(
      device->physical, {static_cast<const char*>(info->pInitialData), info->initialDataSize});
  return VK_SUCCESS;
}

void DestroyPipelineCache(VkDevice, VkPipelineCache cache, const VkAllocationCallbacks*) {
  delete cache;
}

VkResult MergePipelineCaches(VkDevice, VkPipelineCache cache, uint32_t count,
                             const VkPipelineCache* sources) {
  for (VkPipelineCache source : std::span(sources, count)) cache->merge(*source);
  return VK_SUCCESS;
}

// With too little room it gives the header alone, which is a valid cache, or else nothing.
VkResult GetPipelineCacheData(VkDevice, VkPipelineCache cache, size_t* size, void* destination) {
  constexpr size_t kHeader = sizeof(VkPipelineCacheHeaderVersionOne);
  const std::string data = cache->data();
  const bool fits = !destination || *size >= data.size();
  *size = fits ? data.size() : *size >= kHeader ? kHeader : 0;
  if (destination) std::memcpy(destination, data.data(), *size);
  return fits ? VK_SUCCESS : VK_INCOMPLETE;
}

}  // namespace vk
}  // namespace caprock
