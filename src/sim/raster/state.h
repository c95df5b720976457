#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sim/executor.h"

// The fixed-function state of a draw. Enumerations have Vulkan's values.
namespace caprock::sim {

inline constexpr uint32_t kMaxVertexBindings = 32;
inline constexpr uint32_t kMaxViewports = 16;
inline constexpr uint32_t kMaxCaptureBuffers = 4;
inline constexpr uint32_t kMaxSamples = 4;
inline constexpr uint32_t kMaxFramebufferSize = 16384;
inline constexpr int kSubPixelBits = 8;
inline constexpr float kMaxPointSize = 256;
inline constexpr float kMaxLineWidth = 256;

struct VertexBinding {
  uint32_t stride = 0;
  bool per_instance = false;
  uint32_t divisor = 1;  // 0 gives every instance the first one's value.
};

struct VertexAttribute {
  uint32_t location = 0;
  uint32_t binding = 0;
  uint32_t offset = 0;
  const FormatInfo* format = nullptr;
};

enum class Topology : uint8_t {
  point_list,
  line_list,
  line_strip,
  triangle_list,
  triangle_strip,
  triangle_fan,
};

struct InputState {
  std::array<VertexBinding, kMaxVertexBindings> bindings{};
  std::vector<VertexAttribute> attributes;
  Topology topology = Topology::triangle_list;
  bool primitive_restart = false;
  bool last_vertex_provokes = false;
};

// Consecutive components of a vertex's outputs, and where transform feedback writes them.
struct Capture {
  uint32_t first_word = 0;  // 4 * slot + component
  uint32_t words = 0;
  uint32_t buffer = 0;
  uint32_t stride = 0;
  uint32_t offset = 0;
};

struct VertexStage {
  const Executor* executor = nullptr;
  uint64_t slots_written = 0;
  uint8_t clip_distances = 0;
  uint8_t cull_distances = 0;
  std::span<const Capture> captures;
};

struct FragmentStage {
  const Executor* executor = nullptr;  // Null in a draw that writes only depth and stencil.
  uint64_t slots_written = 0;
  bool early_tests = false;  // The shader asks for them, or nothing could tell.
  bool shades_samples = false;
};

enum class PolygonMode : uint8_t { fill, line, point };

struct RasterState {
  bool discards = false;
  bool clips_depth = true;
  bool clamps_depth = false;
  PolygonMode polygon_mode = PolygonMode::fill;
  bool culls_front = false;
  bool culls_back = false;
  bool front_is_clockwise = false;
  bool biases_depth = false;
  bool rectangular_lines = false;  // Otherwise they are widened along their minor axis.
  bool lines_ignore_samples = false;
  bool stipples_lines = false;
};

struct MultisampleState {
  uint32_t samples = 1;
  uint32_t mask = ~0U;
  bool alpha_to_coverage = false;
  bool alpha_to_one = false;
};

enum class StencilOp : uint8_t {
  keep,
  zero,
  replace,
  increment_and_clamp,
  decrement_and_clamp,
  invert,
  increment_and_wrap,
  decrement_and_wrap,
};

struct StencilOps {
  StencilOp fail = StencilOp::keep;
  StencilOp pass = StencilOp::keep;
  StencilOp depth_fail = StencilOp::keep;
  CompareOp compare = CompareOp::always;
};

struct DepthStencilState {
  bool tests_depth = false;
  bool writes_depth = false;
  CompareOp depth_compare = CompareOp::always;
  bool tests_bounds = false;
  bool tests_stencil = false;
  std::array<StencilOps, 2> stencil{};  // Front, back.
};

enum class BlendFactor : uint8_t {
  zero,
  one,
  src_color,
  one_minus_src_color,
  dst_color,
  one_minus_dst_color,
  src_alpha,
  one_minus_src_alpha,
  dst_alpha,
  one_minus_dst_alpha,
  constant_color,
  one_minus_constant_color,
  constant_alpha,
  one_minus_constant_alpha,
  src_alpha_saturate,
  src1_color,
  one_minus_src1_color,
  src1_alpha,
  one_minus_src1_alpha,
};

enum class BlendOp : uint8_t { add, subtract, reverse_subtract, min, max };

struct BlendEquation {
  BlendFactor source = BlendFactor::one;
  BlendFactor destination = BlendFactor::zero;
  BlendOp op = BlendOp::add;
};

struct AttachmentBlend {
  bool blends = false;
  BlendEquation color;
  BlendEquation alpha;
  uint8_t write_mask = 0xf;
};

struct BlendState {
  // A VkLogicOp, which is a truth table: bit 0 for source and destination both set, then source
  // alone, destination alone, and neither.
  std::optional<uint8_t> logic_op;
  std::array<AttachmentBlend, kMaxColorAttachments> attachments{};
};

// What a pipeline fixes.
struct FixedState {
  InputState input;
  RasterState raster;
  MultisampleState multisample;
  DepthStencilState depth_stencil;
  BlendState blend;
};

struct Viewport {
  float x = 0;
  float y = 0;
  float width = 0;
  float height = 0;
  float min_depth = 0;
  float max_depth = 1;
};

// Pixels from (left, top) up to, not including, (right, bottom).
struct Rect {
  int32_t left = 0;
  int32_t top = 0;
  int32_t right = 0;
  int32_t bottom = 0;
};

struct DepthBias {
  float constant = 0;
  float clamp = 0;
  float slope = 0;
};

struct LineStipple {
  uint32_t factor = 1;
  uint16_t pattern = 0xffff;
};

// What commands may change between draws. Stencil values are front, back.
struct DynamicState {
  std::array<Viewport, kMaxViewports> viewports{};
  std::array<Rect, kMaxViewports> scissors{};
  float line_width = 1;
  LineStipple line_stipple;
  DepthBias depth_bias;
  std::array<float, 4> blend_constants{};
  std::array<float, 2> depth_bounds{0, 1};
  std::array<uint32_t, 2> stencil_compare_mask{};
  std::array<uint32_t, 2> stencil_write_mask{};
  std::array<uint32_t, 2> stencil_reference{};
};

// Each attachment is level 0 of a view, or null.
struct RenderTargets {
  std::array<const ImageView*, kMaxColorAttachments> colors{};
  const ImageView* depth = nullptr;
  const ImageView* stencil = nullptr;
  Rect area;
  uint32_t layers = 1;
  uint32_t first_layer = 0;  // The view's, under multiview.
};

struct CaptureBuffer {
  std::span<uint8_t> bytes;
  uint64_t offset = 0;  // Of the next vertex.
};

// Running totals; a query is the difference between two readings.
struct DrawCounters {
  uint64_t vertices = 0;
  uint64_t primitives = 0;
  uint64_t vertex_invocations = 0;
  uint64_t clipper_inputs = 0;
  uint64_t clipper_outputs = 0;
  uint64_t fragment_invocations = 0;
  uint64_t samples_passed = 0;
  uint64_t primitives_captured = 0;
  uint64_t primitives_to_capture = 0;
};

// All that a draw reads and changes, apart from its own counts.
struct DrawContext {
  const FixedState& fixed;
  const DynamicState& dynamic;
  VertexStage vertex;
  FragmentStage fragment;
  const RenderTargets& targets;
  std::span<const std::span<const uint8_t>> vertex_buffers;  // By binding.
  std::span<CaptureBuffer> capture_buffers;                  // Empty unless capture is on.
  const Resources& resources;
  const RunSettings& settings;
  DrawCounters& counters;
};

}  // namespace caprock::sim
