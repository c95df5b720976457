#include "compiler/spirv/tests/lavapipe.h"

#include <cstring>
#include <string_view>

#include "util/diagnostic.h"

#define TYPE(name) VK_STRUCTURE_TYPE_##name

namespace caprock::spirv::test {
namespace {

void check(VkResult result) {
  if (result != VK_SUCCESS) fail_finding("a Vulkan call failed with {}", static_cast<int>(result));
}

// DescriptorType has Vulkan's order, without the dynamic buffers.
VkDescriptorType vulkan_type(DescriptorType type) { return static_cast<VkDescriptorType>(type); }

VkImageViewType view_type(const sim::ImageShape& shape) {
  if (shape.dim == sim::ImageDim::cube) return VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
  if (shape.dim == sim::ImageDim::d3) return VK_IMAGE_VIEW_TYPE_3D;
  return shape.arrayed ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D;
}

void wait_for_all(VkCommandBuffer commands, const VkImageMemoryBarrier* image = nullptr) {
  const VkMemoryBarrier memory{TYPE(MEMORY_BARRIER), nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                               VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &memory, 0, nullptr, image ? 1 : 0,
                       image);
}

}  // namespace

std::unique_ptr<Lavapipe> Lavapipe::open() {
  auto self = std::make_unique<Lavapipe>();
  const VkApplicationInfo application{.sType = TYPE(APPLICATION_INFO),
                                      .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo info{.sType = TYPE(INSTANCE_CREATE_INFO),
                                  .pApplicationInfo = &application};
  if (vkCreateInstance(&info, nullptr, &self->instance_) != VK_SUCCESS) return nullptr;
  uint32_t count = 16;
  std::vector<VkPhysicalDevice> devices(count);
  if (vkEnumeratePhysicalDevices(self->instance_, &count, devices.data()) < 0) return nullptr;
  for (VkPhysicalDevice device : std::span(devices).first(count)) {
    self->subgroups_ = {TYPE(PHYSICAL_DEVICE_SUBGROUP_PROPERTIES)};
    VkPhysicalDeviceProperties2 properties{TYPE(PHYSICAL_DEVICE_PROPERTIES_2), &self->subgroups_};
    vkGetPhysicalDeviceProperties2(device, &properties);
    if (!std::string_view(properties.properties.deviceName).starts_with("llvmpipe")) continue;
    self->create_device(device);
    return self;
  }
  return nullptr;
}

// With every feature that the driver has.
void Lavapipe::create_device(VkPhysicalDevice physical) {
  VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT float2{
      TYPE(PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_2_FEATURES_EXT)};
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT float1{
      TYPE(PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT), &float2};
  VkPhysicalDeviceVulkan13Features core3{TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES), &float1};
  VkPhysicalDeviceVulkan12Features core2{TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES), &core3};
  VkPhysicalDeviceVulkan11Features core1{TYPE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES), &core2};
  VkPhysicalDeviceFeatures2 features{TYPE(PHYSICAL_DEVICE_FEATURES_2), &core1};
  vkGetPhysicalDeviceFeatures2(physical, &features);

  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{
      .sType = TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1, .pQueuePriorities = &priority};
  const char* const extensions[] = {"VK_EXT_shader_atomic_float", "VK_EXT_shader_atomic_float2",
                                    "VK_EXT_shader_subgroup_ballot", "VK_EXT_shader_subgroup_vote"};
  const VkDeviceCreateInfo info{.sType = TYPE(DEVICE_CREATE_INFO),
                                .pNext = &features,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = std::size(extensions),
                                .ppEnabledExtensionNames = extensions};
  check(vkCreateDevice(physical, &info, nullptr, &device_));
}

Lavapipe::~Lavapipe() {
  for (; !cleanups_.empty(); cleanups_.pop_back()) cleanups_.back()();
  if (device_) vkDestroyDevice(device_, nullptr);
  if (instance_) vkDestroyInstance(instance_, nullptr);
}

template <class Handle, class Info, class Create, class Destroy>
Handle Lavapipe::make(Create create, Destroy destroy, const Info& info) {
  Handle handle{};
  check(create(device_, &info, nullptr, &handle));
  cleanups_.emplace_back([this, destroy, handle] { destroy(device_, handle, nullptr); });
  return handle;
}

// Its one memory type is visible to the host and coherent.
VkDeviceMemory Lavapipe::allocate(const VkMemoryRequirements& needs) {
  const VkMemoryAllocateFlagsInfo flags{TYPE(MEMORY_ALLOCATE_FLAGS_INFO), nullptr,
                                        VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  return make<VkDeviceMemory>(
      vkAllocateMemory, vkFreeMemory,
      VkMemoryAllocateInfo{TYPE(MEMORY_ALLOCATE_INFO), &flags, needs.size, 0});
}

Lavapipe::Buffer Lavapipe::make_buffer(std::span<const uint8_t> bytes) {
  const VkBufferCreateInfo info{
      .sType = TYPE(BUFFER_CREATE_INFO),
      .size = bytes.size(),
      .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
               VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
               VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
  Buffer buffer{make<VkBuffer>(vkCreateBuffer, vkDestroyBuffer, info)};
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device_, buffer.handle, &needs);
  VkDeviceMemory memory = allocate(needs);
  check(vkBindBufferMemory(device_, buffer.handle, memory, 0));
  check(vkMapMemory(device_, memory, 0, VK_WHOLE_SIZE, 0, &buffer.bytes));
  std::memcpy(buffer.bytes, bytes.data(), bytes.size());
  return buffer;
}

VkImageView Lavapipe::make_image(const Binding& binding, VkBuffer texels,
                                 VkCommandBuffer commands) {
  const sim::ImageShape& shape = binding.shape;
  const bool is_storage = binding.type == DescriptorType::storage_image;
  const VkImageCreateInfo info{
      .sType = TYPE(IMAGE_CREATE_INFO),
      .flags = shape.dim == sim::ImageDim::cube
                   ? VkImageCreateFlags{VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT}
                   : 0,
      .imageType = shape.dim == sim::ImageDim::d3 ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D,
      .format = static_cast<VkFormat>(shape.format),
      .extent = {shape.extent[0], shape.extent[1], shape.extent[2]},
      .mipLevels = shape.levels,
      .arrayLayers = shape.layers,
      .samples = static_cast<VkSampleCountFlagBits>(shape.samples),
      .usage = VkImageUsageFlags{VK_IMAGE_USAGE_TRANSFER_DST_BIT} |
               (is_storage ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT)};
  auto* image = make<VkImage>(vkCreateImage, vkDestroyImage, info);
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(device_, image, &needs);
  check(vkBindImageMemory(device_, image, allocate(needs), 0));

  const VkImageAspectFlags aspect = shape.format == sim::Format::d32_sfloat
                                        ? VK_IMAGE_ASPECT_DEPTH_BIT
                                        : VK_IMAGE_ASPECT_COLOR_BIT;
  const VkImageSubresourceRange whole{aspect, 0, shape.levels, 0, shape.layers};
  const VkImageMemoryBarrier to_general{.sType = TYPE(IMAGE_MEMORY_BARRIER),
                                        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                        .image = image,
                                        .subresourceRange = whole};
  wait_for_all(commands, &to_general);
  std::vector<uint8_t> bytes = binding.bytes;
  const sim::ImageView view = sim::view_of(shape, bytes.data());
  for (uint32_t i = 0; i < shape.levels && shape.samples == 1; ++i) {
    const sim::ImageLevel& level = view.levels[i];
    const VkBufferImageCopy copy{
        .bufferOffset = static_cast<VkDeviceSize>(level.data - bytes.data()),
        .imageSubresource = {aspect, i, 0, shape.layers},
        .imageExtent = {level.extent[0], level.extent[1], level.extent[2]}};
    vkCmdCopyBufferToImage(commands, texels, image, VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
  }
  return make<VkImageView>(vkCreateImageView, vkDestroyImageView,
                           VkImageViewCreateInfo{.sType = TYPE(IMAGE_VIEW_CREATE_INFO),
                                                 .image = image,
                                                 .viewType = view_type(shape),
                                                 .format = info.format,
                                                 .subresourceRange = whole});
}

VkSampler Lavapipe::make_sampler(bool compares) {
  return make<VkSampler>(vkCreateSampler, vkDestroySampler,
                         VkSamplerCreateInfo{.sType = TYPE(SAMPLER_CREATE_INFO),
                                             .magFilter = VK_FILTER_LINEAR,
                                             .minFilter = VK_FILTER_LINEAR,
                                             .mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR,
                                             .compareEnable = compares,
                                             .compareOp = VK_COMPARE_OP_LESS_OR_EQUAL,
                                             .maxLod = VK_LOD_CLAMP_NONE});
}

void Lavapipe::bind(VkDescriptorSet set, const Binding& binding, VkBuffer buffer,
                    VkCommandBuffer commands) {
  const VkDescriptorBufferInfo buffer_info{buffer, 0, VK_WHOLE_SIZE};
  VkDescriptorImageInfo image_info{make_sampler(binding.shape.format == sim::Format::d32_sfloat),
                                   nullptr, VK_IMAGE_LAYOUT_GENERAL};
  VkBufferView texel_view = nullptr;
  if (binding.type == DescriptorType::uniform_texel_buffer)
    texel_view = make<VkBufferView>(
        vkCreateBufferView, vkDestroyBufferView,
        VkBufferViewCreateInfo{.sType = TYPE(BUFFER_VIEW_CREATE_INFO),
                               .buffer = buffer,
                               .format = static_cast<VkFormat>(binding.shape.format),
                               .range = VK_WHOLE_SIZE});
  else if (binding.shape.format != sim::Format::undefined)
    image_info.imageView = make_image(binding, buffer, commands);
  const VkWriteDescriptorSet write{
      TYPE(WRITE_DESCRIPTOR_SET), nullptr,     set,          binding.number, 0, 1,
      vulkan_type(binding.type),  &image_info, &buffer_info, &texel_view};
  vkUpdateDescriptorSets(device_, 1, &write, 0, nullptr);
}

VkDescriptorSet Lavapipe::make_set(const std::vector<Binding>& bindings,
                                   VkDescriptorSetLayout& layout) {
  std::vector<VkDescriptorSetLayoutBinding> entries;
  std::vector<VkDescriptorPoolSize> sizes;
  for (const Binding& binding : bindings) {
    entries.push_back({binding.number, vulkan_type(binding.type), 1, VK_SHADER_STAGE_COMPUTE_BIT});
    sizes.push_back({vulkan_type(binding.type), 1});
  }
  const auto count = static_cast<uint32_t>(bindings.size());
  layout = make<VkDescriptorSetLayout>(
      vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
      VkDescriptorSetLayoutCreateInfo{TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), nullptr, 0, count,
                                      entries.data()});
  auto* pool =
      make<VkDescriptorPool>(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                             VkDescriptorPoolCreateInfo{TYPE(DESCRIPTOR_POOL_CREATE_INFO), nullptr,
                                                        0, 1, count, sizes.data()});
  const VkDescriptorSetAllocateInfo info{TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), nullptr, pool, 1,
                                         &layout};
  VkDescriptorSet set = nullptr;
  check(vkAllocateDescriptorSets(device_, &info, &set));
  return set;
}

VkPipeline Lavapipe::make_pipeline(std::span<const uint32_t> module, VkPipelineLayout layout) {
  auto* shader =
      make<VkShaderModule>(vkCreateShaderModule, vkDestroyShaderModule,
                           VkShaderModuleCreateInfo{TYPE(SHADER_MODULE_CREATE_INFO), nullptr, 0,
                                                    module.size_bytes(), module.data()});
  const VkComputePipelineCreateInfo info{.sType = TYPE(COMPUTE_PIPELINE_CREATE_INFO),
                                         .stage = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), nullptr,
                                                   0, VK_SHADER_STAGE_COMPUTE_BIT, shader, "main"},
                                         .layout = layout};
  const auto create = [](VkDevice device, const auto* one, const VkAllocationCallbacks* allocator,
                         VkPipeline* pipeline) {
    return vkCreateComputePipelines(device, nullptr, 1, one, allocator, pipeline);
  };
  return make<VkPipeline>(create, vkDestroyPipeline, info);
}

VkCommandBuffer Lavapipe::begin_commands() {
  auto* pool = make<VkCommandPool>(vkCreateCommandPool, vkDestroyCommandPool,
                                   VkCommandPoolCreateInfo{TYPE(COMMAND_POOL_CREATE_INFO)});
  const VkCommandBufferAllocateInfo info{TYPE(COMMAND_BUFFER_ALLOCATE_INFO), nullptr, pool,
                                         VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  VkCommandBuffer commands = nullptr;
  check(vkAllocateCommandBuffers(device_, &info, &commands));
  const VkCommandBufferBeginInfo begin{TYPE(COMMAND_BUFFER_BEGIN_INFO)};
  check(vkBeginCommandBuffer(commands, &begin));
  return commands;
}

void Lavapipe::run(std::span<const uint32_t> module, std::vector<Binding>& bindings,
                   std::vector<uint8_t> push_constants) {
  VkCommandBuffer commands = begin_commands();
  VkDescriptorSetLayout set_layout = nullptr;
  VkDescriptorSet set = make_set(bindings, set_layout);
  std::vector<Buffer> buffers;
  for (const Binding& binding : bindings) {
    buffers.push_back(make_buffer(binding.bytes));
    bind(set, binding, buffers.back().handle, commands);
  }
  const VkBufferDeviceAddressInfo first{TYPE(BUFFER_DEVICE_ADDRESS_INFO), nullptr,
                                        buffers[0].handle};
  const VkDeviceAddress address = vkGetBufferDeviceAddress(device_, &first);
  std::memcpy(push_constants.data(), &address, sizeof address);

  const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                  static_cast<uint32_t>(push_constants.size())};
  auto* layout =
      make<VkPipelineLayout>(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                             VkPipelineLayoutCreateInfo{TYPE(PIPELINE_LAYOUT_CREATE_INFO), nullptr,
                                                        0, 1, &set_layout, 1, &range});
  wait_for_all(commands);
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, make_pipeline(module, layout));
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, nullptr);
  vkCmdPushConstants(commands, layout, range.stageFlags, 0, range.size, push_constants.data());
  vkCmdDispatch(commands, 1, 1, 1);
  check(vkEndCommandBuffer(commands));

  VkQueue queue = nullptr;
  vkGetDeviceQueue(device_, 0, 0, &queue);
  const VkSubmitInfo submit{
      .sType = TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &commands};
  check(vkQueueSubmit(queue, 1, &submit, nullptr));
  check(vkQueueWaitIdle(queue));
  for (size_t i = 0; i < bindings.size(); ++i)
    std::memcpy(bindings[i].bytes.data(), buffers[i].bytes, bindings[i].bytes.size());
}

}  // namespace caprock::spirv::test
