#include "sim/raster/scan.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "util/bits.h"
#include "util/small_vector.h"

namespace caprock::sim {
namespace {

constexpr int64_t kOne = 1 << kSubPixelBits;

int64_t to_fixed(double coordinate) { return std::llround(coordinate * kOne); }

// Not negative on the inner side.
struct Edge {
  int64_t at(int64_t x, int64_t y) const { return a * x + b * y + c; }
  int64_t a = 0;
  int64_t b = 0;
  int64_t c = 0;
};

class Scanner {
 public:
  Scanner(const Planes& planes, const ScanOptions& options, FragmentShading& stage)
      : planes_(planes), options_(options), stage_(stage) {
    for (uint32_t sample = 0; sample < options.samples; ++sample)
      positions_[sample] = sample_position(options.samples, sample);
  }

  void scan(std::span<const WindowVertex> corners) {
    const bool clockwise = doubled_area(corners[0], corners[1], corners[2]) > 0;
    double top = corners[0].y;
    double bottom = top;
    for (size_t i = 0; i < corners.size(); ++i) {
      const WindowVertex& next = corners[(i + 1) % corners.size()];
      add_edge(clockwise ? corners[i] : next, clockwise ? next : corners[i]);
      top = std::min(top, next.y);
      bottom = std::max(bottom, next.y);
    }
    const auto first = static_cast<int64_t>(std::max<double>(options_.bounds.top, top));
    const auto end = static_cast<int64_t>(std::min<double>(options_.bounds.bottom, bottom + 1));
    for (int64_t y = first & ~1; y < end; y += 2) scan_row(y);
  }

 private:
  void add_edge(const WindowVertex& from, const WindowVertex& to) {
    Edge edge{.a = to_fixed(from.y) - to_fixed(to.y), .b = to_fixed(to.x) - to_fixed(from.x)};
    const bool owns_its_samples = edge.a > 0 || (edge.a == 0 && edge.b > 0);
    edge.c = -edge.a * to_fixed(from.x) - edge.b * to_fixed(from.y) - !owns_its_samples;
    edges_.push_back(edge);
  }

  // Narrows the two rows to where each edge admits any point of them.
  void scan_row(int64_t y) {
    int64_t left = options_.bounds.left;
    int64_t right = options_.bounds.right;
    for (const Edge& edge : edges_) {
      const int64_t best = edge.at(0, (edge.b > 0 ? y + 2 : y) * kOne);
      if (edge.a > 0) left = std::max(left, -best / (edge.a * kOne) - 1);
      if (edge.a < 0) right = std::min(right, -best / (edge.a * kOne) + 1);
    }
    for (int64_t x = left & ~1; x < right; x += 2) {
      std::array<uint32_t, 4> coverage{};
      for (unsigned pixel = 0; pixel < 4; ++pixel)
        coverage[pixel] = coverage_of(x + (pixel & 1), y + (pixel >> 1));
      if (coverage[0] | coverage[1] | coverage[2] | coverage[3]) emit(x, y, coverage);
    }
  }

  bool covers(int64_t x, int64_t y) const {
    int64_t signs = 0;
    for (const Edge& edge : edges_) signs |= edge.at(x, y);
    return signs >= 0;
  }

  bool is_stippled_out(int64_t x, int64_t y) const {
    const double counter = planes_.at(kStipple, x + 0.5, y + 0.5);
    const auto step = static_cast<uint64_t>(std::max(counter, 0.0)) / options_.stipple->factor;
    return !(options_.stipple->pattern >> step % 16 & 1);
  }

  uint32_t coverage_of(int64_t x, int64_t y) const {
    const Rect& bounds = options_.bounds;
    if (x < bounds.left || x >= bounds.right || y < bounds.top || y >= bounds.bottom) return 0;
    if (options_.stipple && is_stippled_out(x, y)) return 0;
    if (options_.samples == 1 || options_.ignores_samples)
      return covers(x * kOne + kOne / 2, y * kOne + kOne / 2) ? low_bits(options_.samples) : 0;
    uint32_t coverage = 0;
    for (uint32_t sample = 0; sample < options_.samples; ++sample) {
      const auto [dx, dy] = positions_[sample];
      coverage |= covers(x * kOne + static_cast<int64_t>(dx * kOne),
                         y * kOne + static_cast<int64_t>(dy * kOne))
                  << sample;
    }
    return coverage;
  }

  void locate(FragmentInput& input, SampleLocation where, double x, double y) const {
    const double inverse_w = planes_.at(kInverseW, x, y);
    const double w = 1 / inverse_w;
    const auto location = static_cast<int>(where);
    input.barycentrics[0][location] = {static_cast<float>(planes_.at(kPerspectiveI, x, y) * w),
                                       static_cast<float>(planes_.at(kPerspectiveJ, x, y) * w)};
    input.barycentrics[1][location] = {static_cast<float>(planes_.at(kLinearI, x, y)),
                                       static_cast<float>(planes_.at(kLinearJ, x, y))};
    if (where == SampleLocation::centroid) return;
    input.z = static_cast<float>(planes_.at(kDepth, x, y));
    input.inverse_w = static_cast<float>(inverse_w);
  }

  void locate_sample(FragmentInput& input, SampleLocation where, int64_t x, int64_t y,
                     unsigned sample) const {
    locate(input, where, x + double{positions_[sample][0]}, y + double{positions_[sample][1]});
  }

  void emit(int64_t x, int64_t y, const std::array<uint32_t, 4>& coverage) {
    CoveredQuad covered{.quad = {static_cast<uint32_t>(x), static_cast<uint32_t>(y)}};
    for (unsigned pixel = 0; pixel < 4; ++pixel) {
      const int64_t column = x + (pixel & 1);
      const int64_t row = y + (pixel >> 1);
      FragmentInput& input = covered.quad.pixels[pixel];
      input.coverage = coverage[pixel];
      locate(input, SampleLocation::center, column + 0.5, row + 0.5);
      for (auto& mode : input.barycentrics) mode[1] = mode[2] = mode[0];
      covered.depths[pixel][0] = input.z;
      if (options_.samples == 1) continue;
      for (uint32_t sample = 0; sample < options_.samples; ++sample)
        covered.depths[pixel][sample] = static_cast<float>(planes_.at(
            kDepth, column + double{positions_[sample][0]}, row + double{positions_[sample][1]}));
      if (input.coverage && input.coverage != low_bits(options_.samples))
        locate_sample(input, SampleLocation::centroid, column, row,
                      std::countr_zero(input.coverage));
    }
    if (stage_.shades_samples())
      emit_each_sample(covered);
    else
      stage_.add(covered, 0);
  }

  void emit_each_sample(const CoveredQuad& whole) {
    for (uint32_t sample = 0; sample < options_.samples; ++sample) {
      CoveredQuad covered = whole;
      for (unsigned pixel = 0; pixel < 4; ++pixel) {
        FragmentInput& input = covered.quad.pixels[pixel];
        input.coverage &= 1U << sample;
        locate_sample(input, SampleLocation::sample, whole.quad.x + (pixel & 1),
                      whole.quad.y + (pixel >> 1), sample);
        for (auto& mode : input.barycentrics) mode[1] = mode[2];
      }
      stage_.add(covered, sample);
    }
  }

  const Planes& planes_;
  const ScanOptions& options_;
  FragmentShading& stage_;
  InlineVector<Edge, 4> edges_;
  std::array<std::array<float, 2>, kMaxSamples> positions_{};
};

}  // namespace

double snap_to_sub_pixel(double coordinate) {
  // Only a vertex that rounding has pushed out of the guard band meets the limit.
  constexpr double kLimit = 1 << 20;
  return std::nearbyint(std::clamp(coordinate, -kLimit, kLimit) * kOne) / kOne;
}

double doubled_area(const WindowVertex& a, const WindowVertex& b, const WindowVertex& c) {
  return (b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y);
}

Planes::Planes(const WindowVertex& a, const WindowVertex& b, const WindowVertex& c) : origin(a) {
  const double scale = 1 / doubled_area(a, b, c);
  for (unsigned i = 0; i < kInterpolants; ++i) {
    const double to_b = b.values[i] - a.values[i];
    const double to_c = c.values[i] - a.values[i];
    dx[i] = (to_b * (c.y - a.y) - to_c * (b.y - a.y)) * scale;
    dy[i] = (to_c * (b.x - a.x) - to_b * (c.x - a.x)) * scale;
  }
}

void scan_polygon(std::span<const WindowVertex> corners, const Planes& planes,
                  const ScanOptions& options, FragmentShading& stage) {
  Scanner(planes, options, stage).scan(corners);
}

}  // namespace caprock::sim
