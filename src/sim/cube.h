#pragma once

#include <array>
#include <cstdint>

namespace caprock::sim {

// A vector in a face's own frame, as Vulkan's face selection table gives it.
struct FaceVector {
  float sc;
  float tc;
  float major;  // Positive towards the face.
};

FaceVector to_face(unsigned face, const std::array<float, 3>& vector);

struct CubeTexel {
  unsigned face;
  int32_t x;
  int32_t y;
};

// The texel on the neighbouring face, for one that is off a single edge of its own.
CubeTexel across_edge(const CubeTexel& texel, int32_t size);

}  // namespace caprock::sim
