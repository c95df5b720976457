#include "vulkan/tests/scene.h"

#include <fmt/core.h>

#include "vulkan/tests/fixture.h"

namespace caprock::vk::test {
namespace {

constexpr VkImageLayout kGeneral = VK_IMAGE_LAYOUT_GENERAL;
constexpr VkFormat kDepthFormat = VK_FORMAT_D32_SFLOAT_S8_UINT;
constexpr VkClearValue kClearColor{{{0.2F, 0.4F, 0.6F, 0.8F}}};
constexpr VkClearValue kClearDepth{.depthStencil = {0.75F, 3}};
enum Attachment : uint32_t { kColor, kDepth, kFinal };

template <class Items>
uint32_t count(const Items& items) {
  return std::size(items);
}

class Renderer {
 public:
  Renderer(Client& client, const Scene& scene)
      : client_(client), scene_(scene), samples_(scene.multisample.rasterizationSamples) {}

  Picture run() {
    constexpr VkImageUsageFlags kColorUsage =
        VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT;
    images_ = {make_attachment(scene_.format, samples_, kColorUsage),
               make_attachment(kDepthFormat, samples_, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT),
               make_attachment(scene_.format, 1, kColorUsage)};
    const BoundResources bound = client_.make_resources(scene_.bindings);
    if (scene_.is_assembled_late) {
      begin_rendering();
      draw_first_pass(bound);
      EXTENDED(client_, vkCmdEndRenderingKHR)(client_.commands());
    } else {
      begin_pass();
      draw_first_pass(bound);
      if (has_second_pass()) draw_second_pass();
      vkCmdEndRenderPass(client_.commands());
    }

    const bool has_final = has_second_pass() || samples_ > 1;
    if (samples_ == 1) flat_depth_ = images_[kDepth];
    const size_t texel = sim::format_info(static_cast<sim::Format>(scene_.format)).bytes;
    const Buffer colors =
        client_.download(images_[has_final ? kFinal : kColor], VK_IMAGE_ASPECT_COLOR_BIT, texel);
    Buffer depths;
    Buffer stencils;
    if (flat_depth_.handle) {
      depths = client_.download(flat_depth_, VK_IMAGE_ASPECT_DEPTH_BIT, 4);
      stencils = client_.download(flat_depth_, VK_IMAGE_ASPECT_STENCIL_BIT, 1);
    }
    check(client_.submit());
    Picture picture{{colors.bytes.begin(), colors.bytes.end()},
                    {depths.bytes.begin(), depths.bytes.end()},
                    {stencils.bytes.begin(), stencils.bytes.end()},
                    scene_.bindings};
    bound.read_back(picture.bindings);
    return picture;
  }

 private:
  bool has_second_pass() const { return !scene_.second_pass.empty(); }

  Image make_attachment(VkFormat format, uint32_t samples, VkImageUsageFlags usage) {
    return client_.make_image({.arrayed = scene_.layers > 1,
                               .format = static_cast<sim::Format>(format),
                               .extent = {kSceneSize, kSceneSize, 1},
                               .layers = scene_.layers,
                               .samples = samples},
                              usage);
  }

  void make_pass() {
    std::vector<VkAttachmentDescription> attachments;
    for (const Image& image : images_)
      attachments.push_back({0, static_cast<VkFormat>(image.shape.format),
                             static_cast<VkSampleCountFlagBits>(image.shape.samples),
                             VK_ATTACHMENT_LOAD_OP_CLEAR, VK_ATTACHMENT_STORE_OP_STORE,
                             VK_ATTACHMENT_LOAD_OP_CLEAR, VK_ATTACHMENT_STORE_OP_STORE, kGeneral,
                             kGeneral});
    const VkAttachmentReference uses[] = {
        {kColor, kGeneral}, {kDepth, kGeneral}, {kFinal, kGeneral}};
    const VkSubpassDescription subpasses[] = {
        {.colorAttachmentCount = 1,
         .pColorAttachments = &uses[kColor],
         .pResolveAttachments = samples_ > 1 && !has_second_pass() ? &uses[kFinal] : nullptr,
         .pDepthStencilAttachment = &uses[kDepth]},
        {.inputAttachmentCount = 1,
         .pInputAttachments = &uses[kColor],
         .colorAttachmentCount = 1,
         .pColorAttachments = &uses[kFinal]}};
    const VkSubpassDependency dependency{0,
                                         1,
                                         VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
                                         VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
                                         VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
                                         VK_ACCESS_INPUT_ATTACHMENT_READ_BIT};
    const uint32_t subpass_count = 1 + has_second_pass();
    const uint32_t masks[] = {scene_.view_mask, scene_.view_mask};
    const VkRenderPassMultiviewCreateInfo views{TYPE(RENDER_PASS_MULTIVIEW_CREATE_INFO), nullptr,
                                                subpass_count, masks};
    pass_ = client_.make(
        vkCreateRenderPass, vkDestroyRenderPass,
        {TYPE(RENDER_PASS_CREATE_INFO), &views, 0, count(attachments), attachments.data(),
         subpass_count, subpasses, subpass_count - 1, &dependency});
  }

  void begin_pass() {
    make_pass();
    const VkImageView views[] = {images_[0].view, images_[1].view, images_[2].view};
    VkFramebuffer framebuffer =
        client_.make(vkCreateFramebuffer, vkDestroyFramebuffer,
                     {TYPE(FRAMEBUFFER_CREATE_INFO), nullptr, 0, pass_, count(views), views,
                      kSceneSize, kSceneSize, scene_.view_mask ? 1 : scene_.layers});
    const VkClearValue clears[] = {kClearColor, kClearDepth, kClearColor};
    const VkRenderPassBeginInfo begin{
        TYPE(RENDER_PASS_BEGIN_INFO),       nullptr,       pass_, framebuffer,
        {{0, 0}, {kSceneSize, kSceneSize}}, count(clears), clears};
    vkCmdBeginRenderPass(client_.commands(), &begin, VK_SUBPASS_CONTENTS_INLINE);
  }

  void begin_rendering() {
    VkRenderingAttachmentInfo color{.sType = TYPE(RENDERING_ATTACHMENT_INFO),
                                    .imageView = images_[kColor].view,
                                    .imageLayout = kGeneral,
                                    .resolveImageLayout = kGeneral,
                                    .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                    .clearValue = kClearColor};
    VkRenderingAttachmentInfo depth = color;
    depth.imageView = images_[kDepth].view;
    depth.clearValue = kClearDepth;
    if (samples_ > 1) {
      flat_depth_ = make_attachment(kDepthFormat, 1, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
      color.resolveMode = VK_RESOLVE_MODE_AVERAGE_BIT;
      color.resolveImageView = images_[kFinal].view;
      depth.resolveMode = VK_RESOLVE_MODE_SAMPLE_ZERO_BIT;
      depth.resolveImageView = flat_depth_.view;
    }
    const VkRenderingInfo info{TYPE(RENDERING_INFO),
                               nullptr,
                               0,
                               {{0, 0}, {kSceneSize, kSceneSize}},
                               scene_.layers,
                               scene_.view_mask,
                               1,
                               &color,
                               &depth,
                               &depth};
    EXTENDED(client_, vkCmdBeginRenderingKHR)(client_.commands(), &info);
  }

  VkPipeline make_pipeline(const VkGraphicsPipelineCreateInfo& info) {
    VkPipeline pipeline = nullptr;
    check(vkCreateGraphicsPipelines(client_.device, nullptr, 1, &info, nullptr, &pipeline));
    return client_.own(pipeline, vkDestroyPipeline);
  }

  // The fragment shader's library does not know the number of samples.
  VkPipeline link_libraries(const VkGraphicsPipelineCreateInfo& whole) {
    VkPipelineRenderingCreateInfo formats{TYPE(PIPELINE_RENDERING_CREATE_INFO),
                                          nullptr,
                                          scene_.view_mask,
                                          1,
                                          &scene_.format,
                                          kDepthFormat,
                                          kDepthFormat};
    VkPipeline libraries[4];
    for (uint32_t i = 0; i < 4; ++i) {
      const VkGraphicsPipelineLibraryCreateInfoEXT part{
          TYPE(GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT), &formats, 1U << i};
      VkGraphicsPipelineCreateInfo info = whole;
      info.pNext = &part;
      info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
      info.stageCount = i == 1 || i == 2;
      info.pStages += i == 2;
      if (i < 3) info.pMultisampleState = nullptr;
      libraries[i] = make_pipeline(info);
    }
    const VkPipelineLibraryCreateInfoKHR linked{TYPE(PIPELINE_LIBRARY_CREATE_INFO_KHR), nullptr, 4,
                                                libraries};
    return make_pipeline({.sType = whole.sType, .pNext = &linked, .layout = whole.layout});
  }

  void bind_pipeline(Scene state, uint32_t subpass, VkPipelineLayout layout) {
    const std::string vertex = fmt::format(
        "{}\nlayout(location = 0) in vec4 position; layout(location = 1) in vec4 color;\n"
        "layout(location = 0) {} out vec4 result;\n"
        "void main() {{ gl_Position = position; gl_PointSize = 1; result = color; {} }}",
        state.vertex_declarations, state.interpolation, state.vertex_statements);
    const std::string fragment = fmt::format(
        "{}\nlayout(location = 0) {} in vec4 color; layout(location = 0) out vec4 result;\n"
        "void main() {{ {} }}",
        state.fragment_declarations, state.interpolation, state.fragment_statements);
    const VkPipelineShaderStageCreateInfo stages[] = {
        client_.make_stage(VK_SHADER_STAGE_VERTEX_BIT, module_of(Stage::vertex, vertex)),
        client_.make_stage(VK_SHADER_STAGE_FRAGMENT_BIT, module_of(Stage::fragment, fragment))};

    const VkVertexInputBindingDescription bindings[] = {
        {0, sizeof(Vertex)},
        {1, sizeof(Vertex),
         state.color_divisor ? VK_VERTEX_INPUT_RATE_INSTANCE : VK_VERTEX_INPUT_RATE_VERTEX}};
    const VkVertexInputAttributeDescription attributes[] = {
        {0, 0, VK_FORMAT_R32G32B32A32_SFLOAT, 0},
        {1, 1, VK_FORMAT_R32G32B32A32_SFLOAT, offsetof(Vertex, color)}};
    const VkVertexInputBindingDivisorDescriptionEXT divisor{1, state.color_divisor};
    const VkPipelineVertexInputDivisorStateCreateInfoEXT divisors{
        TYPE(PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT), nullptr, 1, &divisor};
    const VkPipelineVertexInputStateCreateInfo input{TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO),
                                                     state.color_divisor ? &divisors : nullptr,
                                                     0,
                                                     2,
                                                     bindings,
                                                     2,
                                                     attributes};
    const std::vector<VkRect2D> scissors(state.viewports.size(), state.scissor);
    const VkPipelineViewportStateCreateInfo viewports{TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO),
                                                      nullptr,
                                                      0,
                                                      count(scissors),
                                                      state.viewports.data(),
                                                      count(scissors),
                                                      scissors.data()};
    const VkPipelineDynamicStateCreateInfo dynamic{TYPE(PIPELINE_DYNAMIC_STATE_CREATE_INFO),
                                                   nullptr, 0, count(state.dynamic),
                                                   state.dynamic.data()};
    state.raster.pNext = &state.lines;
    state.lines.pNext = &state.provoking;
    state.blend.pAttachments = &state.attachment;
    const VkGraphicsPipelineCreateInfo info{TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
                                            nullptr,
                                            0,
                                            2,
                                            stages,
                                            &input,
                                            &state.assembly,
                                            nullptr,
                                            &viewports,
                                            &state.raster,
                                            &state.multisample,
                                            &state.depth_stencil,
                                            &state.blend,
                                            &dynamic,
                                            layout,
                                            pass_,
                                            subpass};
    vkCmdBindPipeline(client_.commands(), VK_PIPELINE_BIND_POINT_GRAPHICS,
                      scene_.is_assembled_late ? link_libraries(info) : make_pipeline(info));
  }

  void bind_vertices(const std::vector<Vertex>& vertices) {
    VkBuffer buffer = client_.make_buffer(bytes_of(vertices)).handle;
    const VkBuffer buffers[] = {buffer, buffer};
    const VkDeviceSize offsets[] = {0, 0};
    vkCmdBindVertexBuffers(client_.commands(), 0, 2, buffers, offsets);
  }

  void draw_first_pass(const BoundResources& bound) {
    bind_pipeline(scene_, 0, bound.layout);
    bind_vertices(scene_.vertices);
    if (scene_.draw)
      scene_.draw(client_, bound);
    else
      vkCmdDraw(client_.commands(), count(scene_.vertices), 1, 0, 0);
  }

  void draw_second_pass() {
    const VkDescriptorSetLayoutBinding binding{0, VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, 1,
                                               VK_SHADER_STAGE_FRAGMENT_BIT};
    VkDescriptorSet set = nullptr;
    VkPipelineLayout layout = client_.make_layout({&binding, 1}, set);
    const VkDescriptorImageInfo first{nullptr, images_[kColor].view, kGeneral};
    const VkWriteDescriptorSet write{TYPE(WRITE_DESCRIPTOR_SET), nullptr, set, 0, 0, 1,
                                     binding.descriptorType,     &first};
    vkUpdateDescriptorSets(client_.device, 1, &write, 0, nullptr);

    Scene second;
    second.fragment_declarations =
        fmt::format("layout(input_attachment_index = 0, binding = 0) uniform subpassInput{} first;",
                    samples_ > 1 ? "MS" : "");
    second.fragment_statements = scene_.second_pass;
    vkCmdNextSubpass(client_.commands(), VK_SUBPASS_CONTENTS_INLINE);
    bind_pipeline(second, 1, layout);
    bind_vertices({{{-1, -1, 0, 1}}, {{3, -1, 0, 1}}, {{-1, 3, 0, 1}}});
    vkCmdBindDescriptorSets(client_.commands(), VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 0, 1, &set,
                            0, nullptr);
    vkCmdDraw(client_.commands(), 3, 1, 0, 0);
  }

  Client& client_;
  const Scene& scene_;
  uint32_t samples_;
  std::vector<Image> images_;
  Image flat_depth_;  // With one sample, or resolved.
  VkRenderPass pass_ = nullptr;
};

}  // namespace

// The second triangle faces the other way, and the third is in perspective.
Scene::Scene()
    : vertices{{{-0.91F, -0.83F, 0.1F, 1}, {1, 0, 0, 0.9F}},
               {{0.77F, -0.61F, 0.9F, 1}, {0, 1, 0, 0.1F}},
               {{-0.23F, 0.87F, 0.4F, 1}, {0, 0, 1, 0.5F}},
               {{0.93F, -0.89F, 0.2F, 1}, {1, 1, 0, 1}},
               {{-0.71F, 0.13F, 0.8F, 1}, {0, 1, 1, 0.3F}},
               {{0.59F, 0.79F, 0.3F, 1}, {1, 0, 1, 0.7F}},
               {{-2.61F, 2.03F, 1.9F, 3}, {1, 1, 1, 0}},
               {{0.03F, -0.47F, 0.1F, 0.5F}, {0, 0, 0, 1}},
               {{1.73F, 0.91F, 1, 2}, {0.5F, 0.2F, 0.9F, 0.6F}}},
      assembly{.sType = TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
               .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
      raster{.sType = TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .lineWidth = 1},
      lines{TYPE(PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_EXT)},
      provoking{TYPE(PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT)},
      multisample{.sType = TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
                  .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT},
      depth_stencil{TYPE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO)},
      attachment{.colorWriteMask = 0xf},
      blend{.sType = TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO),
            .attachmentCount = 1,
            .blendConstants = {0.9F, 0.1F, 0.5F, 0.3F}} {}

Picture render(Client& client, const Scene& scene) {
  Picture picture = Renderer(client, scene).run();
  client.destroy_objects();
  return picture;
}

}  // namespace caprock::vk::test
