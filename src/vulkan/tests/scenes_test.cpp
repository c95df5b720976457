// The rasteriser's outside witness: every device draws what lavapipe draws.

#include <bit>
#include <cmath>
#include <cstring>
#include <map>

#include <fmt/core.h>

#include "vulkan/tests/fixture.h"
#include "vulkan/tests/scene.h"

namespace caprock::vk::test {
namespace {

using Scenes = std::map<std::string, Scene>;

Scene& with_depth(Scene& scene) {
  scene.depth_stencil.depthTestEnable = scene.depth_stencil.depthWriteEnable = true;
  scene.depth_stencil.depthCompareOp = VK_COMPARE_OP_LESS;
  return scene;
}

Scene& with_samples(Scene& scene) {
  scene.multisample.rasterizationSamples = VK_SAMPLE_COUNT_4_BIT;
  return scene;
}

Scene& with_topology(Scene& scene, VkPrimitiveTopology topology) {
  scene.assembly.topology = topology;
  return scene;
}

void add_geometry(Scenes& all) {
  all["smooth"];
  all["noperspective"].interpolation = "noperspective";
  for (const auto topology :
       {VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN}) {
    for (const auto mode :
         {VK_PROVOKING_VERTEX_MODE_FIRST_VERTEX_EXT, VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT}) {
      Scene& scene =
          with_topology(all[fmt::format("flat_{}_{}", int{topology}, int{mode})], topology);
      scene.interpolation = "flat";
      scene.provoking.provokingVertexMode = mode;
      scene.fragment_statements = "result = gl_FrontFacing ? color : color.gbra;";
    }
  }
  all["cull"].raster.cullMode = VK_CULL_MODE_BACK_BIT;
  all["flipped_viewport"].viewports = {{3, 45, 40, -41, 0.9F, 0.2F}};
  with_depth(all["flipped_viewport"]).scissor = {{7, 5}, {30, 37}};
  all["clipped"].vertex_statements = "gl_Position.xyz = gl_Position.xyz * 2.5 - vec3(0, 0, 0.5);";
  all["behind_the_eye"].vertices[6].position = {-0.3F, 0.4F, -0.9F, -0.5F};
  all["far_outside"].vertices[0].position = {-900, -2000, 0.5F, 1};
  with_depth(all["depth_clamp"] = all["clipped"]).raster.depthClampEnable = true;
  all["distances"].vertex_statements =
      "gl_ClipDistance[0] = position.x + 0.4; gl_ClipDistance[1] = color.r - 0.1; "
      "gl_CullDistance[0] = 0.5 - position.w * position.w + color.b * 0.6;";
  all["frag_coord"].fragment_statements =
      "result = vec4(gl_FragCoord.xy / 48, gl_FragCoord.z, gl_FragCoord.w / 2);";
  all["derivatives"].fragment_statements =
      "result = abs(dFdxFine(color) * 4 + dFdyFine(color) * 3);";
  all["derivatives"].interpolation = "noperspective";
}

void add_points_and_lines(Scenes& all) {
  Scene& points = with_topology(all["points"], VK_PRIMITIVE_TOPOLOGY_POINT_LIST);
  points.vertex_statements = "gl_PointSize = 3 + gl_VertexIndex;";
  points.fragment_statements = "result = vec4(gl_PointCoord, color.ba);";
  for (const auto mode :
       {VK_LINE_RASTERIZATION_MODE_RECTANGULAR_EXT, VK_LINE_RASTERIZATION_MODE_BRESENHAM_EXT}) {
    Scene& lines =
        with_topology(all[fmt::format("lines_{}", int{mode})], VK_PRIMITIVE_TOPOLOGY_LINE_STRIP);
    lines.interpolation = "flat";
    lines.lines.lineRasterizationMode = mode;
    lines.raster.lineWidth = 3;
    lines.stray_pixels = 30;
  }
  Scene& wires = all["wireframe"];
  wires.interpolation = "flat";
  wires.lines.lineRasterizationMode = VK_LINE_RASTERIZATION_MODE_BRESENHAM_EXT;
  wires.raster.polygonMode = VK_POLYGON_MODE_LINE;
  wires.stray_pixels = 16;
  Scene& dashes = with_topology(all["stipple"] = wires, VK_PRIMITIVE_TOPOLOGY_LINE_LIST);
  dashes.lines.stippledLineEnable = true;
  dashes.lines.lineStippleFactor = 3;
  dashes.lines.lineStipplePattern = 0xf0ef;
  all["corners"].raster.polygonMode = VK_POLYGON_MODE_POINT;
  all["corners"].vertex_statements = "gl_PointSize = 4;";
}

void add_draws(Scenes& all) {
  Scene& restart = with_topology(all["restart"], VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP);
  restart.assembly.primitiveRestartEnable = true;
  restart.draw = [](Client& client, const BoundResources&) {
    const std::vector<uint8_t> indices = {9, 0, 1, 2, 255, 7, 6, 5, 3};
    vkCmdBindIndexBuffer(client.commands(), client.make_buffer(indices).handle, 0,
                         VK_INDEX_TYPE_UINT8_EXT);
    vkCmdDrawIndexed(client.commands(), 8, 1, 1, 1, 0);
  };
  Scene& instances = all["instances"];
  instances.color_divisor = 2;
  instances.vertex_statements =
      "gl_Position.xy = position.xy * 0.3 + vec2(gl_InstanceIndex - 3.5, gl_BaseInstance + "
      "gl_DrawID - 2) * 0.3;"
      "result.a = (gl_BaseVertex + gl_VertexIndex) / 16.0;";
  instances.draw = [](Client& client, const BoundResources&) {
    const std::vector<VkDrawIndirectCommand> draws = {{3, 5, 0, 1}, {3, 4, 3, 2}, {3, 1, 0, 0}};
    EXTENDED(client, vkCmdDrawIndirectCountKHR)
    (client.commands(), client.make_buffer(bytes_of(draws)).handle, 0,
     client.make_buffer(bytes_of<uint32_t>({2})).handle, 0, 3, sizeof draws[0]);
  };
  all["conditional"].draw = [](Client& client, const BoundResources&) {
    VkConditionalRenderingBeginInfoEXT begin{
        TYPE(CONDITIONAL_RENDERING_BEGIN_INFO_EXT), nullptr,
        client.make_buffer(bytes_of<uint32_t>({0, 1, 0})).handle};
    for (uint32_t i = 0; i < 3; ++i, begin.offset += 4) {
      begin.flags = i == 2 ? VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT : 0;
      EXTENDED(client, vkCmdBeginConditionalRenderingEXT)(client.commands(), &begin);
      vkCmdDraw(client.commands(), 3, 1, 3 * i, 0);
      EXTENDED(client, vkCmdEndConditionalRenderingEXT)(client.commands());
    }
  };
  all["clear_attachments"].draw = [](Client& client, const BoundResources&) {
    const VkClearAttachment clears[] = {{VK_IMAGE_ASPECT_COLOR_BIT, 0, {{{1, 0, 0.5F, 1}}}},
                                        {VK_IMAGE_ASPECT_STENCIL_BIT, 0, {.depthStencil = {0, 9}}}};
    const VkClearRect rect{{{5, 9}, {20, 31}}, 0, 1};
    vkCmdClearAttachments(client.commands(), 2, clears, 1, &rect);
  };

  Scene& layers = all["layers_and_viewports"];
  layers.layers = 2;
  layers.viewports.push_back({10, 4, 30, 30, 0, 1});
  layers.vertex_declarations = "#extension GL_ARB_shader_viewport_layer_array : require";
  layers.vertex_statements =
      "gl_Layer = gl_VertexIndex / 3 & 1; gl_ViewportIndex = gl_VertexIndex / 6;";
  Scene& views = all["multiview"];
  views.layers = 2;
  views.view_mask = 3;
  views.vertex_declarations = views.fragment_declarations = "#extension GL_EXT_multiview : require";
  views.vertex_statements = "gl_Position.x += gl_ViewIndex * 0.3;";
  views.fragment_statements = "result = gl_ViewIndex == 1 ? color.bgra : color;";
  all["subpasses"].second_pass = "result = 1 - subpassLoad(first).gbra;";
}

void add_tests(Scenes& all) {
  with_depth(all["depth"]);
  with_depth(all["written_depth"]).fragment_statements = "result = color; gl_FragDepth = color.a;";
  with_depth(all["discard"]).fragment_statements = "if (color.a < 0.4) discard; result = color;";
  Scene& demote = with_depth(all["demote"]);
  demote.fragment_declarations = "#extension GL_EXT_demote_to_helper_invocation : require";
  demote.fragment_statements = "if (color.a < 0.4) demote; result = color;";
  Scene& bias = with_depth(all["depth_bias"]);
  bias.raster.depthBiasEnable = true;
  bias.dynamic = {VK_DYNAMIC_STATE_DEPTH_BIAS};
  bias.draw = [](Client& client, const BoundResources&) {
    for (uint32_t i = 0; i < 3; ++i) {
      vkCmdSetDepthBias(client.commands(), 1e5, i == 1 ? 0.02F : 0, 3);
      vkCmdDraw(client.commands(), 3, 1, 3 * i, 0);
    }
  };
  for (int op = 0; op < 8; op += 3) {
    const auto nth = [&](int n) { return static_cast<VkStencilOp>((op + n) % 8); };
    auto& state = with_depth(all[fmt::format("stencil_{}", op)]).depth_stencil;
    state.stencilTestEnable = true;
    state.front = {nth(0), nth(1), nth(2), VK_COMPARE_OP_GREATER, 0x0f, 0x3f, 0x16};
    state.back = {nth(2), nth(0), nth(1), VK_COMPARE_OP_NOT_EQUAL, 0xff, 0xff, 2};
  }
}

void add_blending(Scenes& all) {
  for (int first = 0; first < 19; first += 4) {
    const auto nth = [&](int n) { return static_cast<VkBlendFactor>((first + n) % 19); };
    Scene& scene = all[fmt::format("blend_{}", first)];
    scene.attachment = {true,
                        nth(2),
                        nth(1),
                        static_cast<VkBlendOp>(first / 4 % 3),
                        nth(0),
                        nth(3),
                        static_cast<VkBlendOp>(first / 4),
                        0xf};
    if (first < 12) continue;
    scene.fragment_declarations = "layout(location = 0, index = 1) out vec4 second;";
    scene.fragment_statements = "result = color; second = color.abgr;";
  }
  for (const VkFormat format :
       {VK_FORMAT_B8G8R8A8_SRGB, VK_FORMAT_R5G6B5_UNORM_PACK16, VK_FORMAT_R16G16B16A16_SFLOAT,
        VK_FORMAT_A2B10G10R10_UNORM_PACK32}) {
    Scene& scene = all[fmt::format("format_{}", int{format})];
    scene.format = format;
    scene.attachment = {true,
                        VK_BLEND_FACTOR_SRC_ALPHA,
                        VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
                        VK_BLEND_OP_ADD,
                        VK_BLEND_FACTOR_ONE,
                        VK_BLEND_FACTOR_ZERO,
                        VK_BLEND_OP_ADD,
                        0b0101};
  }
  for (const VkLogicOp op : {VK_LOGIC_OP_AND_REVERSE, VK_LOGIC_OP_OR_INVERTED}) {
    Scene& scene = all[fmt::format("logic_{}", int{op})];
    scene.interpolation = "flat";
    scene.fragment_statements = "result = floor(color * 200) / 255;";
    scene.blend.logicOpEnable = true;
    scene.blend.logicOp = op;
  }
}

void add_multisampling(Scenes& all) {
  with_depth(with_samples(all["samples"]));
  with_samples(all["centroid"]).interpolation = "centroid";
  all["centroid"].fragment_statements = "result = vec4(clamp(color, -0.001, 1.001) == color);";
  with_samples(all["sample_input"]).interpolation = "noperspective sample";
  // Lavapipe 22.3 does not shade each sample for the qualifier alone, and it divides by the w
  // of the pixel's centre.
  all["sample_input"].fragment_statements = "result = sin(color * 9) * 0.5 + gl_SampleID / 4.0;";
  Scene& shading = with_samples(all["sample_shading"]);
  shading.multisample.sampleShadingEnable = true;
  shading.multisample.minSampleShading = 1;
  shading.second_pass = "result = subpassLoad(first, 1) * 0.75 + subpassLoad(first, 2) * 0.25;";
  Scene& identity = with_samples(all["sample_id"]);
  identity.fragment_statements =
      "result = vec4(gl_SamplePosition, gl_SampleID / 3.0, gl_SampleMaskIn[0] / 8.0);";
  identity.second_pass = "result = subpassLoad(first, int(gl_FragCoord.x) & 3);";
  with_samples(all["sample_mask"]).fragment_statements =
      "result = vec4(gl_SampleMaskIn[0] / 15.0); gl_SampleMask[0] = int(gl_FragCoord.x);";
  with_samples(all["at_sample"]).fragment_statements =
      "result = interpolateAtSample(color, 2) * 0.5 + interpolateAtOffset(color, vec2(0.25, "
      "-0.375)) * 0.5;";
  all["at_sample"].interpolation = "noperspective";
  Scene& coverage = with_samples(all["alpha_to_coverage"]);
  coverage.multisample.alphaToCoverageEnable = true;
  coverage.fragment_statements = "result = vec4(color.rgb, int(gl_FragCoord.y) % 3 / 2.0);";
  with_samples(all["alpha_to_one"]).multisample.alphaToOneEnable = true;
}

void add_resources(Scenes& all) {
  const sim::ImageShape mipmaps{
      .format = sim::Format::r8g8b8a8_unorm, .extent = {8, 8, 1}, .levels = 4};
  Scene& texture = all["texture"];
  texture.bindings = {{0, DescriptorType::combined_image_sampler, mipmaps,
                       random_bytes(sim::image_bytes(mipmaps))}};
  texture.vertex_declarations = texture.fragment_declarations =
      "layout(binding = 0) uniform sampler2D map;";
  texture.vertex_statements = "result.b = textureLod(map, color.rg, 1.0).r;";
  texture.fragment_statements = "result = texture(map, color.rg) * color.b;";

  Scene& stores = all["stores"];
  stores.bindings = {{0, DescriptorType::storage_buffer, {}, std::vector<uint8_t>(64)}};
  stores.vertex_declarations = "layout(binding = 0) buffer Log { uint count; uint seen[9]; };";
  stores.vertex_statements = "seen[gl_VertexIndex] = gl_VertexIndex + 1;";
  stores.fragment_declarations = stores.vertex_declarations + "layout(early_fragment_tests) in;";
  stores.fragment_statements = "result = color; atomicAdd(count, 1);";
  stores.scissor = {{16, 16}, {12, 12}};
  with_depth(stores);

  Scene& capture = with_topology(all["capture"], VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP);
  capture.bindings = {{0, DescriptorType::storage_buffer, {}, std::vector<uint8_t>(400)},
                      {1, DescriptorType::storage_buffer, {}, std::vector<uint8_t>(4)}};
  capture.vertex_declarations =
      "layout(location = 1, xfb_buffer = 0, xfb_stride = 28) out Kept { layout(xfb_offset = 4) "
      "vec2 pair[2]; layout(xfb_offset = 20) int index; };";
  capture.vertex_statements = "pair[0] = color.rg; pair[1] = position.zw; index = gl_VertexIndex;";
  capture.draw = [](Client& client, const BoundResources& bound) {
    const VkDeviceSize zero = 0;
    const VkBuffer* counter = &bound.buffers[1].handle;
    EXTENDED(client, vkCmdBindTransformFeedbackBuffersEXT)
    (client.commands(), 0, 1, &bound.buffers[0].handle, &zero, nullptr);
    for (const uint32_t resumes : {0, 1}) {
      EXTENDED(client, vkCmdBeginTransformFeedbackEXT)
      (client.commands(), 0, resumes, counter, &zero);
      vkCmdDraw(client.commands(), 4 + resumes, 1, 4 * resumes, 0);
      EXTENDED(client, vkCmdEndTransformFeedbackEXT)(client.commands(), 0, 1, counter, &zero);
    }
  };
}

void add_late_twins(Scenes& all) {
  for (const std::string name : {"flat_4_1", "flipped_viewport", "depth_bias", "stencil_3",
                                 "blend_8", "multiview", "samples", "centroid"})
    (all["late_" + name] = all.at(name)).is_assembled_late = true;
}

const Scenes& scenes() {
  static const Scenes all = [] {
    Scenes made;
    for (const auto add : {add_geometry, add_points_and_lines, add_draws, add_tests, add_blending,
                           add_multisampling, add_resources, add_late_twins})
      add(made);
    return made;
  }();
  return all;
}

std::vector<std::string> scene_names() {
  std::vector<std::string> names;
  for (const auto& entry : scenes()) names.push_back(entry.first);
  return names;
}

bool same_color(const sim::FormatInfo& format, const uint8_t* a, const uint8_t* b) {
  const auto first = std::bit_cast<std::array<float, 4>>(sim::unpack_texel(format, a));
  const auto second = std::bit_cast<std::array<float, 4>>(sim::unpack_texel(format, b));
  for (int c = 0; c < 4; ++c)
    if (!(std::abs(first[c] - second[c]) <=
          std::max(0.02, std::ldexp(2.2, -std::max<int>(format.channels[c].bits, 5)))))
      return false;
  return true;
}

uint32_t pixels_that_differ(const Scene& scene, const Picture& a, const Picture& b) {
  const sim::FormatInfo& format = sim::format_info(static_cast<sim::Format>(scene.format));
  uint32_t count = 0;
  for (size_t i = 0; i * format.bytes < a.colors.size(); ++i) {
    const auto depth = [&](const Picture& picture) {
      return reinterpret_cast<const float*>(picture.depths.data())[i];
    };
    count += !same_color(format, &a.colors[i * format.bytes], &b.colors[i * format.bytes]) ||
             (!a.depths.empty() &&
              (std::abs(depth(a) - depth(b)) > 1e-3 || a.stencils[i] != b.stencils[i]));
  }
  return count;
}

// Opened once: that is most of a small scene's cost.
Client* device_named(const std::string& name) {
  static std::map<std::string, std::unique_ptr<Client>>& clients =
      *new std::map<std::string, std::unique_ptr<Client>>;
  if (!clients.contains(name)) clients[name] = Client::open(name);
  return clients[name].get();
}

using Scenery = testing::TestWithParam<std::string>;

TEST_P(Scenery, LooksAsOnLavapipe) {
  if (!device_named("lavapipe")) GTEST_SKIP() << "lavapipe (mesa-vulkan-drivers) is not installed";
  Scene scene = scenes().at(GetParam());
  const Picture expected = render(*device_named("lavapipe"), scene);
  for (const std::string& name : device_names()) {
    const Picture picture = render(*device_named(name), scene);
    EXPECT_LE(pixels_that_differ(scene, expected, picture), scene.stray_pixels) << name;
    for (size_t i = 0; i < picture.bindings.size(); ++i)
      EXPECT_EQ(picture.bindings[i].bytes, expected.bindings[i].bytes) << name << ", binding " << i;
  }

  scene.draw = [](Client&, const BoundResources&) {};
  EXPECT_GT(pixels_that_differ(scene, expected, render(*device_named("nir"), scene)),
            4 * scene.stray_pixels)
      << "the scene shows too little";
}

INSTANTIATE_TEST_SUITE_P(Draw, Scenery, testing::ValuesIn(scene_names()),
                         [](const auto& info) { return info.param; });

// Converts to floats through a blit, which reads as a sampler does.
std::vector<uint32_t> blitted(Client& client, VkFormat format, size_t bytes, VkFilter filter,
                              VkOffset3D from) {
  const Image source =
      client.make_image({.format = static_cast<sim::Format>(format), .extent = {254, 128, 1}},
                        VK_IMAGE_USAGE_SAMPLED_BIT);
  const Image floats =
      client.make_image({.format = sim::Format::r32g32b32a32_sfloat, .extent = {254, 128, 1}},
                        VK_IMAGE_USAGE_SAMPLED_BIT);
  client.upload(source, random_bytes(bytes));
  const VkImageSubresourceLayers level{VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
  const VkImageBlit blit{level, {from, {254, 128, 1}}, level, {{254, 0, 0}, {0, 128, 1}}};
  vkCmdBlitImage(client.commands(), source.handle, VK_IMAGE_LAYOUT_GENERAL, floats.handle,
                 VK_IMAGE_LAYOUT_GENERAL, 1, &blit, filter);
  const Buffer result = client.download(floats, VK_IMAGE_ASPECT_COLOR_BIT, 16);
  check(client.submit());
  std::vector<uint32_t> words = result.words();
  client.destroy_objects();
  return words;
}

void expect_same_blit(VkFormat format, size_t bytes, VkFilter filter, VkOffset3D from,
                      double tolerance) {
  const std::vector<uint32_t> expected =
      blitted(*device_named("lavapipe"), format, bytes, filter, from);
  const std::vector<uint32_t> actual = blitted(*device_named("nir"), format, bytes, filter, from);
  size_t different = 0;
  for (size_t i = 0; i < expected.size(); ++i)
    different += expected[i] != actual[i] &&
                 !(std::abs(std::bit_cast<float>(expected[i]) - std::bit_cast<float>(actual[i])) <=
                   tolerance);
  EXPECT_EQ(different, 0U) << "format " << format;
}

TEST(Transfers, ScaleAsOnLavapipe) {
  if (!device_named("lavapipe")) GTEST_SKIP() << "lavapipe (mesa-vulkan-drivers) is not installed";
  expect_same_blit(VK_FORMAT_R8G8B8A8_UNORM, 254 * 128 * 4, VK_FILTER_NEAREST, {127, 96, 0}, 1e-6);
  expect_same_blit(VK_FORMAT_R8G8B8A8_UNORM, 254 * 128 * 4, VK_FILTER_LINEAR, {200, 99, 0}, 0.015);
}

TEST(Transfers, DecodeRandomBlocksAsOnLavapipe) {
  if (!device_named("lavapipe")) GTEST_SKIP() << "lavapipe (mesa-vulkan-drivers) is not installed";
  for (int format = VK_FORMAT_BC1_RGB_UNORM_BLOCK; format <= VK_FORMAT_BC7_SRGB_BLOCK; ++format) {
    const bool is_exact =
        format >= VK_FORMAT_BC6H_UFLOAT_BLOCK && format != VK_FORMAT_BC7_SRGB_BLOCK;
    expect_same_blit(static_cast<VkFormat>(format), 64 * 32 * 16, VK_FILTER_NEAREST, {},
                     is_exact ? 1e-6 : 0.02);
  }
}

}  // namespace
}  // namespace caprock::vk::test
