#pragma once

#include <cstdint>
#include <vector>

#include "compiler/nir/nir.h"
#include "intel/isa/launch_state.h"

namespace caprock::brw {

// What must be known before the first instruction, because it shapes the thread's payload.
struct Survey {
  static constexpr uint32_t kPushConstants = UINT32_MAX;
  static constexpr uint32_t kChunkBytes = 32;

  // A read of uniform data at a constant address.
  struct UniformRead {
    uint32_t buffer;  // A uniform buffer's slot, or kPushConstants.
    uint32_t chunk;

    // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the hidden 0 for a pointer.
    auto operator<=>(const UniformRead&) const = default;
  };

  std::vector<UniformRead> uniform_reads;
  intel::VertexState vertex;
  intel::FragmentState fragment;

  bool multisampled = false;
  bool tracks_dead_pixels = false;  // It kills, stores, or asks which lanes are helpers.
  uint32_t end_of_last_loop = 0;    // A block index.
};

Survey survey_shader(const nir::Shader& shader, const StageKey& key,
                     const intel::DeviceInfo& device);

// The payload's barycentrics that serve a load_barycentric_pixel, _centroid or _sample.
intel::Barycentric barycentric_of(const nir::Intrinsic& load, const Survey& survey);

}  // namespace caprock::brw
