#pragma once

#include <cstdint>
#include <string_view>

namespace caprock {

enum class Stage : uint8_t { vertex, fragment, compute };

constexpr std::string_view stage_name(Stage stage) {
  constexpr std::string_view kNames[] = {"vertex", "fragment", "compute"};
  return kNames[static_cast<int>(stage)];
}

// Stage inputs and outputs are slots of four 32-bit components, numbered as in Mesa.

// Vertex inputs: `kVertAttribGeneric0 + location`.
inline constexpr uint32_t kVertAttribGeneric0 = 15;
inline constexpr uint32_t kMaxVertexAttributes = 32;

// Vertex outputs and fragment inputs.
inline constexpr uint32_t kVaryingPos = 0;
inline constexpr uint32_t kVaryingPointSize = 12;
inline constexpr uint32_t kVaryingClipDist0 = 17;  // Clip, then cull distances, over two slots.
inline constexpr uint32_t kVaryingClipDist1 = 18;
inline constexpr uint32_t kVaryingPrimitiveId = 21;
inline constexpr uint32_t kVaryingLayer = 22;
inline constexpr uint32_t kVaryingViewport = 23;
inline constexpr uint32_t kVaryingPointCoord = 25;
inline constexpr uint32_t kVaryingVar0 = 32;  // Plus the location.
inline constexpr uint32_t kMaxVaryingSlots = 64;

// Fragment outputs.
inline constexpr uint32_t kFragResultDepth = 0;
inline constexpr uint32_t kFragResultStencil = 1;
inline constexpr uint32_t kFragResultSampleMask = 3;
inline constexpr uint32_t kFragResultData0 = 4;  // Plus the location.
inline constexpr uint32_t kMaxColorAttachments = 8;
inline constexpr uint32_t kFragResultDualSource = 12;  // Location 0, index 1.

// Pipeline state that changes a stage's code. The defaults suit a shader on its own.
struct StageKey {
  bool robust_buffer_access = false;
  uint8_t required_subgroup_size = 0;  // 0 leaves the SIMD width to the target.
  uint8_t rasterization_samples = 1;
  bool sample_shading = false;
};

}  // namespace caprock
