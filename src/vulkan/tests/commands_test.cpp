// Known answers for dispatches, descriptors, transfers, queries, synchronisation and presentation.

#include <numeric>

#include <gmock/gmock.h>

#include "check/tests/cases.h"
#include "vulkan/tests/fixture.h"
#include "vulkan/tests/scene.h"

namespace caprock::vk::test {
namespace {

using testing::ElementsAre;
using Words = std::vector<uint32_t>;
constexpr VkImageLayout kGeneral = VK_IMAGE_LAYOUT_GENERAL;
constexpr VkPipelineBindPoint kCompute = VK_PIPELINE_BIND_POINT_COMPUTE;

class EachDevice : public testing::TestWithParam<std::string> {
 protected:
  void bind(const std::string& source, VkPipelineLayout layout) {
    vkCmdBindPipeline(client_->commands(), kCompute,
                      client_->make_compute_pipeline(module_of(Stage::compute, source), layout));
  }

  std::unique_ptr<Client> client_ = Client::open(GetParam());
};

INSTANTIATE_TEST_SUITE_P(Vulkan, EachDevice, testing::ValuesIn(device_names()),
                         [](const auto& info) { return info.param; });

TEST_P(EachDevice, GivesTheKnownAnswers) {
  static const auto cases = [] {
    std::vector<check::test::Case> all;
    for (const std::string& name : check::test::case_names()) all.emplace_back(name);
    return all;
  }();
  for (const check::test::Case& known : cases) {
    std::vector<Binding> bindings;
    for (const Words& words : check::test::case_buffers())
      bindings.push_back({static_cast<uint32_t>(bindings.size()),
                          DescriptorType::storage_buffer,
                          {},
                          bytes_of(words)});
    client_->run_workgroup(known.modules[0], bindings, std::vector<uint8_t>(16));
    EXPECT_EQ(bindings[1].bytes, bytes_of(known.expected))
        << check::test::case_names()[&known - cases.data()];
  }
}

TEST_P(EachDevice, DispatchesFromABaseAndFromABuffer) {
  const BoundResources bound =
      client_->make_resources({{0, DescriptorType::storage_buffer, {}, std::vector<uint8_t>(24)}});
  vkCmdBindPipeline(
      client_->commands(), kCompute,
      client_->make_compute_pipeline(module_of(Stage::compute, R"(
    layout(binding = 0) buffer Out { uint words[]; };
    layout(push_constant) uniform Push { layout(offset = 124) uint scale; };
    void main() { words[gl_WorkGroupID.x] = scale * gl_NumWorkGroups.x + gl_GlobalInvocationID.y; })"),
                                     bound.layout, nullptr, VK_PIPELINE_CREATE_DISPATCH_BASE));
  const uint32_t scale = 100;
  vkCmdPushConstants(client_->commands(), bound.layout, VK_SHADER_STAGE_ALL, 124, 4, &scale);
  vkCmdDispatchBase(client_->commands(), 4, 7, 0, 2, 1, 1);
  vkCmdDispatchIndirect(client_->commands(),
                        client_->make_buffer(bytes_of(Words{9, 3, 1, 1})).handle, 4);
  ASSERT_EQ(client_->submit(), VK_SUCCESS);
  EXPECT_THAT(bound.buffers[0].words(), ElementsAre(300, 300, 300, 0, 207, 207));
}

TEST_P(EachDevice, HasSubgroupsOfTheSizeThatItReports) {
  const BoundResources bound =
      client_->make_resources({{0, DescriptorType::storage_buffer, {}, std::vector<uint8_t>(12)}});
  bind(R"(#extension GL_KHR_shader_subgroup_basic : require
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer Out { uint size, leaders, last; };
    void main() {
      size = gl_SubgroupSize;
      subgroupBarrier();
      if (subgroupElect()) atomicAdd(leaders, 1);
      atomicMax(last, gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID);
    })",
       bound.layout);
  vkCmdDispatch(client_->commands(), 1, 1, 1);
  ASSERT_EQ(client_->submit(), VK_SUCCESS);
  const uint32_t size = client_->subgroups.subgroupSize;
  EXPECT_THAT(bound.buffers[0].words(), ElementsAre(size, 64 / size, 63));
}

// One write fills two bindings, the template an array, and the copy replaces one element.
TEST_P(EachDevice, ReadsDescriptorArraysAtDynamicOffsets) {
  constexpr auto kDynamic = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
  constexpr auto kStorage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  const VkDescriptorSetLayoutBinding bindings[] = {{7, kStorage, 3, VK_SHADER_STAGE_ALL},
                                                   {2, kDynamic, 1, VK_SHADER_STAGE_ALL},
                                                   {1, kDynamic, 2, VK_SHADER_STAGE_ALL}};
  VkDescriptorSet set = nullptr;
  VkPipelineLayout layout = client_->make_layout(bindings, set);
  Words ramp(1024);
  std::iota(ramp.begin(), ramp.end(), 0);
  VkBuffer source = client_->make_buffer(bytes_of(ramp)).handle;
  const Buffer result = client_->make_buffer(16);

  const VkDescriptorBufferInfo uniforms[] = {{source, 0, 16}, {source, 256, 16}, {source, 512, 16}};
  const VkWriteDescriptorSet write{
      TYPE(WRITE_DESCRIPTOR_SET), nullptr, set, 1, 0, 3, kDynamic, nullptr, uniforms};
  const VkDescriptorBufferInfo storage[] = {
      {result.handle, 0, VK_WHOLE_SIZE}, {source, 0, 8}, {source, 4000, VK_WHOLE_SIZE}};
  const VkDescriptorUpdateTemplateEntry entry{7, 0, 3, kStorage, 0, sizeof storage[0]};
  vkUpdateDescriptorSetWithTemplate(
      client_->device, set,
      client_->make(vkCreateDescriptorUpdateTemplate, vkDestroyDescriptorUpdateTemplate,
                    {TYPE(DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO), nullptr, 0, 1, &entry,
                     VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET, client_->set_layout}),
      storage);
  const VkCopyDescriptorSet copy{TYPE(COPY_DESCRIPTOR_SET), nullptr, set, 7, 2, set, 7, 1, 1};
  vkUpdateDescriptorSets(client_->device, 1, &write, 1, &copy);

  const uint32_t offsets[] = {256, 1024, 2048};
  vkCmdBindDescriptorSets(client_->commands(), kCompute, layout, 0, 1, &set, 3, offsets);
  bind(R"(layout(binding = 1) uniform A { uint word; } a[2];
    layout(binding = 2) uniform B { uint word; } b;
    layout(binding = 7) buffer C { uint words[]; } c[3];
    void main() {
      uint one = gl_NumWorkGroups.x;
      c[0].words[0] = a[one].word;
      c[0].words[1] = a[0].word + b.word;
      c[0].words[2] = c[one].words[1] + c[one].words.length();
      c[0].words[3] = c[0].words[one * 4] + 5;  // Outside the buffer, which is robust.
    })",
       layout);
  vkCmdDispatch(client_->commands(), 1, 1, 1);
  ASSERT_EQ(client_->submit(), VK_SUCCESS);
  EXPECT_THAT(result.words(), ElementsAre(320, 64 + 640, 1001 + 24, 5));
}

TEST_P(EachDevice, UsesTheFormatOfTheViewForStorage) {
  std::vector<Binding> bindings = {{0,
                                    DescriptorType::storage_texel_buffer,
                                    {.format = sim::Format::r8g8b8a8_unorm},
                                    bytes_of(Words{0xff3300, 0})},
                                   {1,
                                    DescriptorType::storage_image,
                                    {.format = sim::Format::r8g8b8a8_snorm},
                                    {0x7f, 0x81, 0, 0x7f}}};
  client_->run_workgroup(
      module_of(Stage::compute, R"(#extension GL_EXT_shader_image_load_formatted : require
    layout(binding = 0) uniform imageBuffer texels;
    layout(binding = 1) uniform image2D image;
    void main() { imageStore(texels, 1, imageLoad(texels, 0) + imageLoad(image, ivec2(0)) * 0.2); })"),
      bindings, std::vector<uint8_t>(8));
  EXPECT_EQ(bindings[0].bytes, bytes_of(Words{0xff3300, 0x33ff0033}));
}

TEST(Commands, CopyBetweenLevelsLayersAndPitches) {
  const auto client = open_any_device();
  const Image array = client->make_image({.arrayed = true,
                                          .format = sim::Format::r32_uint,
                                          .extent = {4, 4, 1},
                                          .layers = 3,
                                          .levels = 2},
                                         VK_IMAGE_USAGE_SAMPLED_BIT);
  const Image volume = client->make_image(
      {.dim = sim::ImageDim::d3, .format = sim::Format::r8g8b8a8_uint, .extent = {2, 1, 3}},
      VK_IMAGE_USAGE_SAMPLED_BIT);
  const Buffer source = client->make_buffer(64);
  VkCommandBuffer secondary = client->make_commands(VK_COMMAND_BUFFER_LEVEL_SECONDARY);
  const Words update = {1, 2, 3, 4, 5, 6, 7, 8};
  vkCmdFillBuffer(secondary, source.handle, 0, VK_WHOLE_SIZE, 9);
  vkCmdUpdateBuffer(secondary, source.handle, 4, 32, update.data());
  const VkBufferCopy last{4, 40, 4};
  vkCmdCopyBuffer(secondary, source.handle, source.handle, 1, &last);
  check(vkEndCommandBuffer(secondary));
  vkCmdExecuteCommands(client->commands(), 1, &secondary);

  const VkBufferImageCopy in{4, 3, 2, {VK_IMAGE_ASPECT_COLOR_BIT, 1, 1, 2}, {0, 0, 0}, {2, 2, 1}};
  vkCmdCopyBufferToImage(client->commands(), source.handle, array.handle, kGeneral, 1, &in);
  const VkClearColorValue clear{.uint32 = {77}};
  const VkImageSubresourceRange whole{VK_IMAGE_ASPECT_COLOR_BIT, 0, VK_REMAINING_MIP_LEVELS, 0,
                                      VK_REMAINING_ARRAY_LAYERS};
  vkCmdClearColorImage(client->commands(), volume.handle, kGeneral, &clear, 1, &whole);
  const VkImageCopy across{
      in.imageSubresource, {0, 1, 0}, {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, {0, 0, 1}, {2, 1, 2}};
  vkCmdCopyImage(client->commands(), array.handle, kGeneral, volume.handle, kGeneral, 1, &across);
  const Buffer result = client->download(volume, VK_IMAGE_ASPECT_COLOR_BIT, 4);
  ASSERT_EQ(client->submit(), VK_SUCCESS);
  EXPECT_THAT(result.words(), ElementsAre(77, 77, 4, 5, 1, 9));
}

// A rectangle of 24 by 12 pixels; then, after a clear of its left third, again with depth bounds.
TEST(Commands, CountWhatADrawDoes) {
  const auto client = open_any_device();
  constexpr VkQueryPipelineStatisticFlags kStatistics = 0b11100011;
  std::vector<VkQueryPool> pools;
  for (const VkQueryType type : {VK_QUERY_TYPE_OCCLUSION, VK_QUERY_TYPE_PIPELINE_STATISTICS}) {
    const VkQueryPoolCreateInfo info{
        TYPE(QUERY_POOL_CREATE_INFO), nullptr, 0, type, 2, kStatistics};
    check(vkCreateQueryPool(client->device, &info, nullptr, &pools.emplace_back()));
    EXTENDED(*client, vkResetQueryPoolEXT)(client->device, pools.back(), 0, 2);
  }
  Scene scene;
  scene.assembly.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP;
  scene.vertices = {{{0, 0, 0, 1}}, {{1, 0, 0, 1}}, {{0, 0.5F, 0, 1}}, {{1, 0.5F, 0, 1}}};
  scene.fragment_statements = "result = color; gl_FragDepth = 0;";
  scene.depth_stencil.depthBoundsTestEnable = true;
  scene.depth_stencil.minDepthBounds = 0.5F;
  scene.depth_stencil.maxDepthBounds = 1;
  scene.draw = [&](Client& drawer, const BoundResources&) {
    const VkClearAttachment clear{VK_IMAGE_ASPECT_DEPTH_BIT};
    const VkClearRect left{{{0, 0}, {32, kSceneSize}}, 0, 1};
    vkCmdClearAttachments(drawer.commands(), 1, &clear, 1, &left);
    for (VkQueryPool pool : pools) vkCmdBeginQuery(drawer.commands(), pool, 0, 0);
    vkCmdDraw(drawer.commands(), 4, 1, 0, 0);
    for (VkQueryPool pool : pools) vkCmdEndQuery(drawer.commands(), pool, 0);
  };
  render(*client, scene);

  Words samples(4, 7);
  EXPECT_EQ(vkGetQueryPoolResults(client->device, pools[0], 0, 2, 16, samples.data(), 8,
                                  VK_QUERY_RESULT_WITH_AVAILABILITY_BIT),
            VK_NOT_READY);
  EXPECT_THAT(samples, ElementsAre(16 * 12, 1, 7, 0));
  const Buffer statistics = client->make_buffer(20);
  vkCmdCopyQueryPoolResults(client->commands(), pools[1], 0, 1, statistics.handle, 0, 20,
                            VK_QUERY_RESULT_WAIT_BIT);
  ASSERT_EQ(client->submit(), VK_SUCCESS);
  EXPECT_THAT(statistics.words(), ElementsAre(4, 2, 2, 2, 24 * 12));
  for (VkQueryPool pool : pools) vkDestroyQueryPool(client->device, pool, nullptr);
}

TEST(Commands, WaitForTheHost) {
  const auto client = open_any_device();
  const VkSemaphoreTypeCreateInfo timeline{TYPE(SEMAPHORE_TYPE_CREATE_INFO), nullptr,
                                           VK_SEMAPHORE_TYPE_TIMELINE, 1};
  VkSemaphore semaphore =
      client->make(vkCreateSemaphore, vkDestroySemaphore, {TYPE(SEMAPHORE_CREATE_INFO), &timeline});
  VkEvent event = client->make(vkCreateEvent, vkDestroyEvent, {TYPE(EVENT_CREATE_INFO)});
  VkFence fence = client->make(vkCreateFence, vkDestroyFence, {TYPE(FENCE_CREATE_INFO)});
  const Buffer buffer = client->make_buffer(4);
  vkCmdWaitEvents(client->commands(), 1, &event, VK_PIPELINE_STAGE_HOST_BIT,
                  VK_PIPELINE_STAGE_TRANSFER_BIT, 0, nullptr, 0, nullptr, 0, nullptr);
  vkCmdFillBuffer(client->commands(), buffer.handle, 0, 4, 42);
  VkCommandBuffer commands = client->end_commands();

  const uint64_t values[] = {2, 5};
  const VkTimelineSemaphoreSubmitInfo points{
      TYPE(TIMELINE_SEMAPHORE_SUBMIT_INFO), nullptr, 1, &values[0], 1, &values[1]};
  const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  const VkSubmitInfo submit{TYPE(SUBMIT_INFO), &points, 1,         &semaphore, &stage, 1,
                            &commands,         1,       &semaphore};
  check(vkQueueSubmit(client->queue, 1, &submit, fence));
  constexpr uint64_t kMoment = 5'000'000;
  EXPECT_EQ(vkWaitForFences(client->device, 1, &fence, true, kMoment), VK_TIMEOUT);
  const VkSemaphoreSignalInfo signal{TYPE(SEMAPHORE_SIGNAL_INFO), nullptr, semaphore, 2};
  check(EXTENDED(*client, vkSignalSemaphoreKHR)(client->device, &signal));
  EXPECT_EQ(vkWaitForFences(client->device, 1, &fence, true, kMoment), VK_TIMEOUT);
  check(vkSetEvent(client->device, event));
  const VkSemaphoreWaitInfo wait{TYPE(SEMAPHORE_WAIT_INFO), nullptr, 0, 1, &semaphore, &values[1]};
  EXPECT_EQ(EXTENDED(*client, vkWaitSemaphoresKHR)(client->device, &wait, UINT64_MAX), VK_SUCCESS);
  EXPECT_THAT(buffer.words(), ElementsAre(42));
  EXPECT_EQ(vkWaitForFences(client->device, 1, &fence, true, UINT64_MAX), VK_SUCCESS);
}

TEST(Presentation, CyclesThroughTheImagesOfAHeadlessSurface) {
  const auto client = open_any_device();
  const VkHeadlessSurfaceCreateInfoEXT headless{TYPE(HEADLESS_SURFACE_CREATE_INFO_EXT)};
  VkSurfaceKHR surface = nullptr;
  check(EXTENDED(*client, vkCreateHeadlessSurfaceEXT)(client->instance, &headless, nullptr,
                                                      &surface));
  VkSwapchainKHR swapchain = client->make(vkCreateSwapchainKHR, vkDestroySwapchainKHR,
                                          {.sType = TYPE(SWAPCHAIN_CREATE_INFO_KHR),
                                           .surface = surface,
                                           .minImageCount = 2,
                                           .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
                                           .imageExtent = {8, 8},
                                           .imageArrayLayers = 1,
                                           .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                                           .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
                                           .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR});
  uint32_t count = 2;
  VkImage images[2];
  check(vkGetSwapchainImagesKHR(client->device, swapchain, &count, images));
  VkSemaphore ready =
      client->make(vkCreateSemaphore, vkDestroySemaphore, {TYPE(SEMAPHORE_CREATE_INFO)});
  Words order(3);
  for (uint32_t& index : order) {
    check(vkAcquireNextImageKHR(client->device, swapchain, UINT64_MAX, ready, nullptr, &index));
    const VkImageMemoryBarrier to_present{
        .sType = TYPE(IMAGE_MEMORY_BARRIER),
        .newLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
        .image = images[index],
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    client->barrier(&to_present);
    check(client->submit());
    const VkPresentInfoKHR present{
        TYPE(PRESENT_INFO_KHR), nullptr, 1, &ready, 1, &swapchain, &index};
    check(vkQueuePresentKHR(client->queue, &present));
  }
  EXPECT_THAT(order, ElementsAre(0, 1, 0));
  check(vkQueueWaitIdle(client->queue));
  client->destroy_objects();
  vkDestroySurfaceKHR(client->instance, surface, nullptr);
}

TEST(Devices, RefuseWhatTheyDoNotAdvertise) {
  const auto client = open_any_device();
  const VkPhysicalDeviceFeatures geometry{.geometryShader = true};
  const VkPhysicalDeviceSamplerYcbcrConversionFeatures video{
      TYPE(PHYSICAL_DEVICE_SAMPLER_YCBCR_CONVERSION_FEATURES), nullptr, true};
  for (const VkDeviceCreateInfo& info :
       {VkDeviceCreateInfo{.sType = TYPE(DEVICE_CREATE_INFO), .pEnabledFeatures = &geometry},
        VkDeviceCreateInfo{TYPE(DEVICE_CREATE_INFO), &video}}) {
    VkDevice device = nullptr;
    EXPECT_EQ(vkCreateDevice(client->physical, &info, nullptr, &device),
              VK_ERROR_FEATURE_NOT_PRESENT);
  }
  EXPECT_EQ(vkGetDeviceProcAddr(client->device, "vkTrimCommandPoolKHR"), nullptr);
  EXPECT_NE(vkGetDeviceProcAddr(client->device, "vkCmdDrawIndirectCountKHR"), nullptr);
}

}  // namespace
}  // namespace caprock::vk::test
