#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "sim/raster/state.h"

namespace caprock::sim {

// What the fragments of one primitive have in common.
struct PrimitiveFace {
  std::array<const Varyings*, 3> vertices{};
  bool front_facing = true;
  uint32_t layer = 0;
  std::array<float, 2> depth_range{0, 1};
};

using SampleDepths = std::array<float, kMaxSamples>;

struct CoveredQuad {
  FragmentQuad quad;
  std::array<SampleDepths, 4> depths{};
};

// Shades quads in batches, tests them, and writes them to the attachments.
class FragmentShading {
 public:
  explicit FragmentShading(const DrawContext& context);

  bool shades_samples() const { return shades_samples_; }

  // Between these two, no sample may come twice.
  void begin(const PrimitiveFace& face) { face_ = &face; }
  void finish();
  // `sample` is the one to shade, where each is shaded apart.
  void add(const CoveredQuad& covered, uint32_t sample);

 private:
  struct Pixel {
    uint32_t alive = 0;
    SampleDepths depths{};
  };
  struct Batch {
    std::vector<FragmentQuad> quads;
    std::vector<Pixel> pixels;
  };

  TexelCoord coord_of(const FragmentQuad& quad, unsigned pixel) const;
  void test(TexelCoord coord, Pixel& pixel, const FragmentOutput* output);
  void flush(uint32_t sample);
  void merge(TexelCoord coord, Pixel& pixel, FragmentOutput& output);

  const DrawContext& context_;
  bool tests_early_;
  bool shades_samples_;
  uint32_t colors_written_ = 0;  // A bit for each attachment.
  const PrimitiveFace* face_ = nullptr;
  std::array<Batch, kMaxSamples> batches_;
  std::vector<FragmentOutput> outputs_;
};

}  // namespace caprock::sim
