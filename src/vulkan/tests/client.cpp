#include "vulkan/tests/client.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <string_view>
#include <utility>

#include "util/diagnostic.h"

namespace caprock::vk::test {
namespace {

constexpr uint32_t kPushBytes = 128;

// Each is enabled where the device has it, with all the features of its structure, if it has one.
constexpr std::pair<const char*, VkStructureType> kExtensions[] = {
    {"VK_EXT_conditional_rendering", TYPE(PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT)},
    {"VK_EXT_custom_border_color", TYPE(PHYSICAL_DEVICE_CUSTOM_BORDER_COLOR_FEATURES_EXT)},
    {"VK_EXT_depth_clip_enable", TYPE(PHYSICAL_DEVICE_DEPTH_CLIP_ENABLE_FEATURES_EXT)},
    {"VK_EXT_graphics_pipeline_library",
     TYPE(PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT)},
    {"VK_EXT_host_query_reset", TYPE(PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES)},
    {"VK_EXT_index_type_uint8", TYPE(PHYSICAL_DEVICE_INDEX_TYPE_UINT8_FEATURES_EXT)},
    {"VK_EXT_line_rasterization", TYPE(PHYSICAL_DEVICE_LINE_RASTERIZATION_FEATURES_EXT)},
    {"VK_EXT_provoking_vertex", TYPE(PHYSICAL_DEVICE_PROVOKING_VERTEX_FEATURES_EXT)},
    {"VK_EXT_scalar_block_layout", TYPE(PHYSICAL_DEVICE_SCALAR_BLOCK_LAYOUT_FEATURES)},
    {"VK_EXT_shader_atomic_float", TYPE(PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT)},
    {"VK_EXT_shader_atomic_float2", TYPE(PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_2_FEATURES_EXT)},
    {"VK_EXT_shader_demote_to_helper_invocation",
     TYPE(PHYSICAL_DEVICE_SHADER_DEMOTE_TO_HELPER_INVOCATION_FEATURES)},
    {"VK_EXT_shader_subgroup_ballot", {}},
    {"VK_EXT_shader_subgroup_vote", {}},
    {"VK_EXT_shader_viewport_index_layer", {}},
    {"VK_EXT_transform_feedback", TYPE(PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_FEATURES_EXT)},
    {"VK_EXT_vertex_attribute_divisor",
     TYPE(PHYSICAL_DEVICE_VERTEX_ATTRIBUTE_DIVISOR_FEATURES_EXT)},
    {"VK_KHR_16bit_storage", TYPE(PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES)},
    {"VK_KHR_8bit_storage", TYPE(PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES)},
    {"VK_KHR_buffer_device_address", TYPE(PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES)},
    {"VK_KHR_create_renderpass2", {}},
    {"VK_KHR_depth_stencil_resolve", {}},
    {"VK_KHR_draw_indirect_count", {}},
    {"VK_KHR_dynamic_rendering", TYPE(PHYSICAL_DEVICE_DYNAMIC_RENDERING_FEATURES)},
    {"VK_KHR_multiview", TYPE(PHYSICAL_DEVICE_MULTIVIEW_FEATURES)},
    {"VK_KHR_pipeline_executable_properties",
     TYPE(PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR)},
    {"VK_KHR_pipeline_library", {}},
    {"VK_KHR_shader_draw_parameters", TYPE(PHYSICAL_DEVICE_SHADER_DRAW_PARAMETERS_FEATURES)},
    {"VK_KHR_shader_float16_int8", TYPE(PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES)},
    {"VK_KHR_swapchain", {}},
    {"VK_KHR_timeline_semaphore", TYPE(PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES)},
};

struct AnyFeatures {
  VkBaseOutStructure header;
  VkBool32 features[16];
};

// DescriptorType has Vulkan's order, without the dynamic buffers.
VkDescriptorType vulkan_type(DescriptorType type) { return static_cast<VkDescriptorType>(type); }

VkImageViewType view_type(const sim::ImageShape& shape) {
  if (shape.dim == sim::ImageDim::cube) return VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
  if (shape.dim == sim::ImageDim::d3) return VK_IMAGE_VIEW_TYPE_3D;
  return shape.arrayed ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D;
}

VkImageAspectFlags aspects_of(const sim::ImageShape& shape) {
  if (static_cast<VkFormat>(shape.format) == VK_FORMAT_D32_SFLOAT_S8_UINT)
    return VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT;
  return shape.format == sim::Format::d32_sfloat ? VK_IMAGE_ASPECT_DEPTH_BIT
                                                 : VK_IMAGE_ASPECT_COLOR_BIT;
}

VkBufferImageCopy whole_level(const sim::ImageShape& shape, VkImageAspectFlags aspect,
                              uint32_t level) {
  const auto size = [&](int axis) { return std::max(shape.extent[axis] >> level, 1U); };
  return {.imageSubresource = {aspect, level, 0, shape.layers},
          .imageExtent = {size(0), size(1), size(2)}};
}

size_t texels_in(const VkBufferImageCopy& copy) {
  const auto [width, height, depth] = copy.imageExtent;
  return size_t{width} * height * depth * copy.imageSubresource.layerCount;
}

}  // namespace

void check(VkResult result) {
  if (result != VK_SUCCESS) fail_finding("a Vulkan call failed with {}", static_cast<int>(result));
}

std::vector<uint32_t> Buffer::words() const {
  const auto* first = reinterpret_cast<const uint32_t*>(bytes.data());
  return {first, first + bytes.size() / 4};
}

void BoundResources::read_back(std::vector<Binding>& bindings) const {
  for (size_t i = 0; i < bindings.size(); ++i)
    std::ranges::copy(buffers[i].bytes, bindings[i].bytes.begin());
}

std::unique_ptr<Client> Client::open(const std::string& name) {
  const bool is_ours = name != "lavapipe";
  static const std::string given =
      std::getenv("VK_ICD_FILENAMES") ? std::getenv("VK_ICD_FILENAMES") : "";
  const char* drivers = is_ours ? std::getenv("CAPROCK_ICD") : given.c_str();
  if (drivers && *drivers)
    setenv("VK_ICD_FILENAMES", drivers, true);
  else
    unsetenv("VK_ICD_FILENAMES");
  setenv("CAPROCK_TARGET", name.c_str(), true);

  auto self = std::make_unique<Client>();
  const VkApplicationInfo application{.sType = TYPE(APPLICATION_INFO),
                                      .pApplicationName = "caprock tests",
                                      .apiVersion = VK_API_VERSION_1_3};
  const char* const surfaces[] = {"VK_KHR_surface", "VK_EXT_headless_surface"};
  const VkInstanceCreateInfo info{.sType = TYPE(INSTANCE_CREATE_INFO),
                                  .pApplicationInfo = &application,
                                  .enabledExtensionCount = is_ours ? 2U : 1U,
                                  .ppEnabledExtensionNames = surfaces};
  if (vkCreateInstance(&info, nullptr, &self->instance) != VK_SUCCESS) return nullptr;
  uint32_t count = 16;
  std::vector<VkPhysicalDevice> devices(count);
  if (vkEnumeratePhysicalDevices(self->instance, &count, devices.data()) < 0) return nullptr;
  for (VkPhysicalDevice device : std::span(devices).first(count)) {
    VkPhysicalDeviceProperties2 properties{TYPE(PHYSICAL_DEVICE_PROPERTIES_2), &self->subgroups};
    vkGetPhysicalDeviceProperties2(device, &properties);
    if (!std::string_view(properties.properties.deviceName)
             .starts_with(is_ours ? "Caprock " + name : "llvmpipe"))
      continue;
    self->physical = device;
    self->create_device();
    return self;
  }
  return nullptr;
}

void Client::create_device() {
  uint32_t count = 512;
  std::vector<VkExtensionProperties> present(count);
  check(vkEnumerateDeviceExtensionProperties(physical, nullptr, &count, present.data()));
  std::vector<const char*> extensions;
  std::deque<AnyFeatures> structures;
  VkPhysicalDeviceFeatures2 features{TYPE(PHYSICAL_DEVICE_FEATURES_2)};
  for (const auto& wanted : kExtensions) {
    const std::string_view name = wanted.first;
    if (std::ranges::none_of(present, [&](const auto& one) { return name == one.extensionName; }))
      continue;
    extensions.push_back(wanted.first);
    has_addresses |= name == "VK_KHR_buffer_device_address";
    if (!wanted.second) continue;
    structures.push_back({{wanted.second, static_cast<VkBaseOutStructure*>(features.pNext)}});
    features.pNext = &structures.back();
  }
  vkGetPhysicalDeviceFeatures2(physical, &features);

  const float priority = 1;
  const VkDeviceQueueCreateInfo queues{
      .sType = TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1, .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = TYPE(DEVICE_CREATE_INFO),
                                .pNext = &features,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queues,
                                .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                .ppEnabledExtensionNames = extensions.data()};
  check(vkCreateDevice(physical, &info, nullptr, &device));
  vkGetDeviceQueue(device, 0, 0, &queue);
}

Client::~Client() {
  destroy_objects();
  if (device) vkDestroyDevice(device, nullptr);
  if (instance) vkDestroyInstance(instance, nullptr);
}

void Client::destroy_objects() {
  for (; !cleanups_.empty(); cleanups_.pop_back()) cleanups_.back()();
  recording_ = nullptr;
}

// The one memory type of both drivers is visible to the host and coherent.
VkDeviceMemory Client::allocate(const VkMemoryRequirements& needs) {
  const VkMemoryAllocateFlagsInfo flags{TYPE(MEMORY_ALLOCATE_FLAGS_INFO), nullptr,
                                        VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  return make(vkAllocateMemory, vkFreeMemory,
              {TYPE(MEMORY_ALLOCATE_INFO), has_addresses ? &flags : nullptr, needs.size, 0});
}

Buffer Client::make_buffer(std::span<const uint8_t> bytes) {
  constexpr VkBufferUsageFlags kEveryUse =
      (2 * VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT - 1) |
      VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT |
      VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT;
  VkBuffer buffer =
      make(vkCreateBuffer, vkDestroyBuffer,
           {.sType = TYPE(BUFFER_CREATE_INFO),
            .size = bytes.size(),
            .usage = kEveryUse | (has_addresses * VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT)});
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device, buffer, &needs);
  VkDeviceMemory memory = allocate(needs);
  check(vkBindBufferMemory(device, buffer, memory, 0));
  void* mapped = nullptr;
  check(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &mapped));
  std::memcpy(mapped, bytes.data(), bytes.size());
  return {buffer, {static_cast<uint8_t*>(mapped), bytes.size()}};
}

VkDeviceAddress Client::address_of(const Buffer& buffer) const {
  const VkBufferDeviceAddressInfo info{TYPE(BUFFER_DEVICE_ADDRESS_INFO), nullptr, buffer.handle};
  return EXTENDED(*this, vkGetBufferDeviceAddressKHR)(device, &info);
}

Image Client::make_image(const sim::ImageShape& shape, VkImageUsageFlags usage) {
  const auto format = static_cast<VkFormat>(shape.format);
  const bool is_cube = shape.dim == sim::ImageDim::cube;
  VkImage image =
      make(vkCreateImage, vkDestroyImage,
           {.sType = TYPE(IMAGE_CREATE_INFO),
            .flags = is_cube * VkImageCreateFlags{VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT},
            .imageType = shape.dim == sim::ImageDim::d3 ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D,
            .format = format,
            .extent = {shape.extent[0], shape.extent[1], shape.extent[2]},
            .mipLevels = shape.levels,
            .arrayLayers = shape.layers,
            .samples = static_cast<VkSampleCountFlagBits>(shape.samples),
            .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT});
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(device, image, &needs);
  check(vkBindImageMemory(device, image, allocate(needs), 0));

  const VkImageSubresourceRange whole{aspects_of(shape), 0, shape.levels, 0, shape.layers};
  const VkImageMemoryBarrier to_general{.sType = TYPE(IMAGE_MEMORY_BARRIER),
                                        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                        .image = image,
                                        .subresourceRange = whole};
  barrier(&to_general);
  return {image,
          make(vkCreateImageView, vkDestroyImageView,
               {.sType = TYPE(IMAGE_VIEW_CREATE_INFO),
                .image = image,
                .viewType = view_type(shape),
                .format = format,
                .subresourceRange = whole}),
          shape};
}

void Client::upload(const Image& image, std::span<const uint8_t> bytes) {
  VkBuffer buffer = make_buffer(bytes).handle;
  VkDeviceSize offset = 0;
  for (uint32_t level = 0; level < image.shape.levels && image.shape.samples == 1; ++level) {
    VkBufferImageCopy copy = whole_level(image.shape, aspects_of(image.shape), level);
    copy.bufferOffset = offset;
    vkCmdCopyBufferToImage(commands(), buffer, image.handle, VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
    if (const auto* format = sim::find_format(image.shape.format))
      offset += texels_in(copy) * format->bytes;
  }
  barrier();
}

Buffer Client::download(const Image& image, VkImageAspectFlags aspect, size_t texel_bytes,
                        uint32_t level) {
  const VkBufferImageCopy copy = whole_level(image.shape, aspect, level);
  const Buffer buffer = make_buffer(texels_in(copy) * texel_bytes);
  barrier();
  vkCmdCopyImageToBuffer(commands(), image.handle, VK_IMAGE_LAYOUT_GENERAL, buffer.handle, 1,
                         &copy);
  return buffer;
}

VkPipelineShaderStageCreateInfo Client::make_stage(VkShaderStageFlagBits stage,
                                                   std::span<const uint32_t> module) {
  return {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
          nullptr,
          0,
          stage,
          make(vkCreateShaderModule, vkDestroyShaderModule,
               {TYPE(SHADER_MODULE_CREATE_INFO), nullptr, 0, module.size_bytes(), module.data()}),
          "main"};
}

VkPipelineLayout Client::make_layout(std::span<const VkDescriptorSetLayoutBinding> bindings,
                                     VkDescriptorSet& set) {
  std::vector<VkDescriptorPoolSize> sizes = {{VK_DESCRIPTOR_TYPE_SAMPLER, 1}};
  for (const VkDescriptorSetLayoutBinding& binding : bindings)
    sizes.push_back({binding.descriptorType, binding.descriptorCount});
  set_layout = make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                    {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), nullptr, 0,
                     static_cast<uint32_t>(bindings.size()), bindings.data()});
  VkDescriptorPool pool = make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                               {TYPE(DESCRIPTOR_POOL_CREATE_INFO), nullptr, 0, 1,
                                static_cast<uint32_t>(sizes.size()), sizes.data()});
  const VkDescriptorSetAllocateInfo info{TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), nullptr, pool, 1,
                                         &set_layout};
  check(vkAllocateDescriptorSets(device, &info, &set));
  const VkPushConstantRange range{VK_SHADER_STAGE_ALL, 0, kPushBytes};
  return make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
              {TYPE(PIPELINE_LAYOUT_CREATE_INFO), nullptr, 0, 1, &set_layout, 1, &range});
}

void Client::write_descriptor(VkDescriptorSet set, const Binding& binding, VkBuffer buffer) {
  const VkDescriptorBufferInfo buffer_info{buffer, 0, VK_WHOLE_SIZE};
  VkDescriptorImageInfo image_info{
      make(vkCreateSampler, vkDestroySampler,
           {.sType = TYPE(SAMPLER_CREATE_INFO),
            .magFilter = VK_FILTER_LINEAR,
            .minFilter = VK_FILTER_LINEAR,
            .mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR,
            .compareEnable = binding.shape.format == sim::Format::d32_sfloat,
            .compareOp = VK_COMPARE_OP_LESS_OR_EQUAL,
            .maxLod = VK_LOD_CLAMP_NONE}),
      nullptr, VK_IMAGE_LAYOUT_GENERAL};
  VkBufferView texel_view = nullptr;
  if (binding.type == DescriptorType::uniform_texel_buffer ||
      binding.type == DescriptorType::storage_texel_buffer) {
    texel_view = make(vkCreateBufferView, vkDestroyBufferView,
                      {.sType = TYPE(BUFFER_VIEW_CREATE_INFO),
                       .buffer = buffer,
                       .format = static_cast<VkFormat>(binding.shape.format),
                       .range = VK_WHOLE_SIZE});
  } else if (binding.shape.format != sim::Format::undefined) {
    const bool is_storage = binding.type == DescriptorType::storage_image;
    const Image image = make_image(
        binding.shape, is_storage ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT);
    upload(image, binding.bytes);
    image_info.imageView = image.view;
  }
  const VkWriteDescriptorSet write{
      TYPE(WRITE_DESCRIPTOR_SET), nullptr,     set,          binding.number, 0, 1,
      vulkan_type(binding.type),  &image_info, &buffer_info, &texel_view};
  vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
}

BoundResources Client::make_resources(const std::vector<Binding>& bindings) {
  std::vector<VkDescriptorSetLayoutBinding> entries;
  for (const Binding& binding : bindings)
    entries.push_back({binding.number, vulkan_type(binding.type), 1, VK_SHADER_STAGE_ALL});
  BoundResources bound;
  bound.layout = make_layout(entries, bound.set);
  for (const Binding& binding : bindings) {
    bound.buffers.push_back(make_buffer(binding.bytes));
    write_descriptor(bound.set, binding, bound.buffers.back().handle);
  }
  for (const auto point : {VK_PIPELINE_BIND_POINT_COMPUTE, VK_PIPELINE_BIND_POINT_GRAPHICS})
    vkCmdBindDescriptorSets(commands(), point, bound.layout, 0, 1, &bound.set, 0, nullptr);
  return bound;
}

VkPipeline Client::make_compute_pipeline(std::span<const uint32_t> module, VkPipelineLayout layout,
                                         VkPipelineCache cache, VkPipelineCreateFlags flags) {
  const VkComputePipelineCreateInfo info{.sType = TYPE(COMPUTE_PIPELINE_CREATE_INFO),
                                         .flags = flags,
                                         .stage = make_stage(VK_SHADER_STAGE_COMPUTE_BIT, module),
                                         .layout = layout};
  VkPipeline pipeline = nullptr;
  check(vkCreateComputePipelines(device, cache, 1, &info, nullptr, &pipeline));
  return own(pipeline, vkDestroyPipeline);
}

VkCommandBuffer Client::make_commands(VkCommandBufferLevel level) {
  const VkCommandBufferAllocateInfo info{
      TYPE(COMMAND_BUFFER_ALLOCATE_INFO), nullptr,
      make(vkCreateCommandPool, vkDestroyCommandPool, {TYPE(COMMAND_POOL_CREATE_INFO)}), level, 1};
  VkCommandBuffer buffer = nullptr;
  check(vkAllocateCommandBuffers(device, &info, &buffer));
  const VkCommandBufferInheritanceInfo nothing{TYPE(COMMAND_BUFFER_INHERITANCE_INFO)};
  const VkCommandBufferBeginInfo begin{TYPE(COMMAND_BUFFER_BEGIN_INFO), nullptr, 0, &nothing};
  check(vkBeginCommandBuffer(buffer, &begin));
  return buffer;
}

VkCommandBuffer Client::commands() {
  if (!recording_) recording_ = make_commands(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
  return recording_;
}

void Client::barrier(const VkImageMemoryBarrier* image) {
  const VkMemoryBarrier memory{TYPE(MEMORY_BARRIER), nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                               VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  vkCmdPipelineBarrier(commands(), VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &memory, 0, nullptr, image ? 1 : 0,
                       image);
}

VkCommandBuffer Client::end_commands() {
  check(vkEndCommandBuffer(commands()));
  return std::exchange(recording_, nullptr);
}

VkResult Client::submit() {
  VkCommandBuffer recorded = end_commands();
  const VkSubmitInfo info{
      .sType = TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &recorded};
  const VkResult result = vkQueueSubmit(queue, 1, &info, nullptr);
  return result == VK_SUCCESS ? vkQueueWaitIdle(queue) : result;
}

void Client::run_workgroup(std::span<const uint32_t> module, std::vector<Binding>& bindings,
                           std::vector<uint8_t> push_constants) {
  const BoundResources bound = make_resources(bindings);
  if (has_addresses) {
    const VkDeviceAddress address = address_of(bound.buffers[0]);
    std::memcpy(push_constants.data(), &address, sizeof address);
  }
  vkCmdBindPipeline(commands(), VK_PIPELINE_BIND_POINT_COMPUTE,
                    make_compute_pipeline(module, bound.layout));
  vkCmdPushConstants(commands(), bound.layout, VK_SHADER_STAGE_ALL, 0, push_constants.size(),
                     push_constants.data());
  vkCmdDispatch(commands(), 1, 1, 1);
  check(submit());
  bound.read_back(bindings);
}

}  // namespace caprock::vk::test
