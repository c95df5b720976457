#pragma once

#include <array>
#include <cstdint>

#include "sim/raster/fragment_stage.h"

namespace caprock::sim {

// Values that are linear in window space.
enum Interpolant : unsigned {
  kDepth,
  kInverseW,
  kPerspectiveI,  // The barycentrics, divided by w.
  kPerspectiveJ,
  kLinearI,
  kLinearJ,
  kStipple,  // Pixels since the start of a line strip.
  kInterpolants,
};

struct WindowVertex {
  double x = 0;  // Multiples of the sub-pixel step.
  double y = 0;
  std::array<double, kInterpolants> values{};
};

double snap_to_sub_pixel(double coordinate);

// Positive for clockwise corners, as y grows downwards.
double doubled_area(const WindowVertex& a, const WindowVertex& b, const WindowVertex& c);

// The interpolants over the window.
struct Planes {
  // The triangle must have an area.
  Planes(const WindowVertex& a, const WindowVertex& b, const WindowVertex& c);

  double at(Interpolant value, double x, double y) const {
    return origin.values[value] + dx[value] * (x - origin.x) + dy[value] * (y - origin.y);
  }

  WindowVertex origin;
  std::array<double, kInterpolants> dx{};
  std::array<double, kInterpolants> dy{};
};

struct ScanOptions {
  Rect bounds;
  uint32_t samples = 1;
  bool ignores_samples = false;  // A pixel is covered whole if its centre is.
  const LineStipple* stipple = nullptr;
};

// Hands `stage` the quads in which a convex polygon covers a sample. Samples on an edge belong to
// it if that is a top or a left edge.
void scan_polygon(std::span<const WindowVertex> corners, const Planes& planes,
                  const ScanOptions& options, FragmentShading& stage);

}  // namespace caprock::sim
