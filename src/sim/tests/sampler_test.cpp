#include "sim/sampler.h"

#include <bit>
#include <cmath>
#include <random>

#include <gtest/gtest.h>

namespace caprock::sim {
namespace {

using Floats = std::array<float, 4>;

// Each texel holds `x + 10 y + 100 (z or layer) + 1000 level`.
Image numbered(ImageShape shape) {
  shape.format = Format::r32_sfloat;
  Image image(shape);
  const ImageView view = image.view();
  for (int level = 0; level < static_cast<int>(shape.levels); ++level)
    for (int z = 0; z < static_cast<int>(shape.layers * shape.extent[2]); ++z)
      for (int y = 0; y < static_cast<int>(shape.extent[1]); ++y)
        for (int x = 0; x < static_cast<int>(shape.extent[0]); ++x) {
          const auto value = static_cast<float>(x + 10 * y + 100 * z + 1000 * level);
          store_texel(view, {{x, y, z}, z, level}, {std::bit_cast<uint32_t>(value)});
        }
  return image;
}

float red(Image& image, const Sampler& sampler, const SampleRequest& request) {
  return std::bit_cast<float>(sample(image.view(), sampler, request)[0]);
}

constexpr Sampler kNearest{Filter::nearest, Filter::nearest, Filter::nearest};

TEST(Sampler, FiltersInEachDimension) {
  Image line = numbered({.dim = ImageDim::d1, .extent = {4, 1, 1}});
  Image plane = numbered({.extent = {4, 4, 1}});
  Image volume = numbered({.dim = ImageDim::d3, .extent = {4, 4, 4}});
  const SampleRequest request{.coord = {0.4375, 0.5, 0.625}};
  EXPECT_EQ(red(line, {}, request), 1.25);
  EXPECT_EQ(red(plane, {}, request), 16.25);
  EXPECT_EQ(red(volume, {}, request), 216.25);
  EXPECT_EQ(red(volume, kNearest, request), 221);
  EXPECT_EQ(red(plane, {}, {.coord = {0.375, 0.375}, .offset = {1, -1}}), 2);
  EXPECT_EQ(red(plane, {.unnormalized = true}, {.coord = {2.5, 1.5}}), 12);
}

// A footprint of four texels by one: level 2, or four samples of level 0 along x.
TEST(Sampler, SpreadsAnisotropicSamplesAlongTheLongerAxis) {
  Image image = numbered({.extent = {8, 8, 1}, .levels = 4});
  const SampleRequest request{
      .coord = {0.5625, 0}, .has_gradients = true, .ddx = {0.5, 0}, .ddy = {0, 0.125}};
  Sampler sampler = kNearest;
  EXPECT_EQ(red(image, sampler, request), 2001);
  sampler.max_anisotropy = 16;
  EXPECT_EQ(red(image, sampler, request), (3 + 4 + 4 + 5) / 4.0);
  sampler.max_anisotropy = 2;
  EXPECT_EQ(red(image, sampler, request), 1000 + (1 + 2) / 2.0);
}

TEST(Sampler, KeepsToOneFaceOfACubeWithSeams) {
  Image cube = numbered({.dim = ImageDim::cube, .extent = {2, 2, 1}, .layers = 6});
  Sampler sampler{.wrap = {Wrap::clamp_to_edge, Wrap::clamp_to_edge}, .seamless_cubes = false};
  const SampleRequest edge{.coord = {1, 0, 1}};
  EXPECT_EQ(red(cube, sampler, edge), 406);
  sampler.seamless_cubes = true;
  EXPECT_EQ(red(cube, sampler, edge), (406 + 5) / 2.0);
}

TEST(Sampler, Wraps) {
  Image line = numbered({.dim = ImageDim::d1, .extent = {4, 1, 1}});
  const std::pair<Wrap, Floats> cases[] = {{Wrap::repeat, {2, 3, 0, 1}},
                                           {Wrap::mirrored_repeat, {2, 0, 3, 1}},
                                           {Wrap::clamp_to_edge, {0, 0, 3, 3}},
                                           {Wrap::clamp_to_border, {7, 7, 7, 7}},
                                           {Wrap::mirror_clamp_to_edge, {3, 0, 3, 3}}};
  for (const auto& [mode, expected] : cases) {
    Sampler sampler = kNearest;
    sampler.wrap[0] = mode;
    sampler.border[0] = std::bit_cast<uint32_t>(7.0F);
    const auto at = [&](float texel) {
      return red(line, sampler, {.coord = {(texel + 0.5F) / 4}});
    };
    EXPECT_EQ((Floats{at(-6), at(-1), at(4), at(9)}), expected) << static_cast<int>(mode);
  }
}

TEST(Sampler, ChoosesLevels) {
  Image image = numbered({.extent = {8, 8, 1}, .levels = 4});
  const Sampler between{Filter::nearest, Filter::nearest, Filter::linear};
  EXPECT_EQ(red(image, between, {.lod = 1.25}), 1250);
  EXPECT_EQ(red(image, kNearest, {.lod = 1.5}), 1000);
  EXPECT_EQ(red(image, kNearest, {.lod = 9}), 3000);
  EXPECT_EQ(red(image, kNearest, {.lod = 0, .min_lod = 2}), 2000);

  std::array<SampleRequest, 4> quad{{{}, {.coord = {0.25, 0}}, {.coord = {0, 0.5}}, {}}};
  set_quad_gradients(image.view(), quad);
  EXPECT_EQ(red(image, between, quad[3]), 2000);
  quad[3].lod = 2;
  EXPECT_EQ(query_lod(image.view(), between, quad[3]), (std::array<float, 2>{3, 4}));
}

TEST(Sampler, RoundsAndClampsLayers) {
  Image image = numbered({.arrayed = true, .extent = {2, 2, 1}, .layers = 4});
  const auto at = [&](float layer) { return red(image, kNearest, {.layer = layer}); };
  EXPECT_EQ((Floats{at(-1), at(1.5), at(2.5), at(8)}), (Floats{0, 200, 200, 300}));
  EXPECT_EQ(image.view().size(0), (std::array<uint32_t, 3>{2, 2, 4}));
}

TEST(Sampler, ComparesBeforeFilteringAndGathers) {
  Image image = numbered({.extent = {2, 2, 1}});
  SampleRequest request{.coord = {0.5, 0.5}};
  EXPECT_EQ(std::bit_cast<Floats>(gather(image.view(), {}, request, 0)), (Floats{10, 11, 1, 0}));
  request.compare = true;
  request.reference = 1;
  EXPECT_EQ(red(image, {}, request), 0.75);
  EXPECT_EQ(std::bit_cast<Floats>(gather(image.view(), {}, request, 0)), (Floats{1, 1, 1, 0}));
}

TEST(Sampler, CubesAreSeamless) {
  Image cube = numbered({.dim = ImageDim::cube, .extent = {2, 2, 1}, .layers = 6});
  EXPECT_EQ(red(cube, kNearest, {.coord = {2, 1, 1}}), 0);
  EXPECT_EQ(red(cube, kNearest, {.coord = {1, -2, 1}}), 301);
  // Half of +Z's top right texel, and half of +X's top left.
  EXPECT_EQ(red(cube, {}, {.coord = {1, 0.5, 1}}), 200.5);
  EXPECT_NEAR(red(cube, {}, {.coord = {1, 1, 1}}), (0 + 211 + 401) / 3.0, 1e-3);

  std::mt19937 random(1);
  std::uniform_real_distribution<float> along(-0.9, 0.9);
  for (int round = 0; round < 200; ++round) {
    const int first = round % 3;
    const int second = (first + 1) % 3;
    SampleRequest one;
    one.coord.fill(along(random));
    one.coord[first] = random() % 2 ? 1 : -1;
    one.coord[second] = random() % 2 ? 0.9999 : -0.9999;
    SampleRequest other = one;
    other.coord[second] *= 1.0002F;
    ASSERT_NEAR(red(cube, {}, one), red(cube, {}, other), 2);
  }
}

TEST(Sampler, CubePointsSurviveARoundTrip) {
  std::mt19937 random(2);
  std::uniform_real_distribution<float> any(-3, 3);
  for (int round = 0; round < 1000; ++round) {
    const float x = any(random);
    const CubePoint point = project_cube({x, round % 4 ? any(random) : -x, any(random)});
    const CubePoint again = project_cube(cube_direction(point));
    ASSERT_TRUE(again.face == point.face && again.s == point.s && again.t == point.t) << round;
  }
}

TEST(Sampler, SurvivesAnyCoordinate) {
  Image volume = numbered({.dim = ImageDim::d3, .extent = {2, 2, 2}});
  Image cube = numbered({.dim = ImageDim::cube, .extent = {2, 2, 1}, .layers = 6});
  for (Image* image : {&volume, &cube})
    for (const float value : {NAN, INFINITY, -1e30F, 0.0F})
      EXPECT_TRUE(std::isfinite(red(*image, {}, {.coord = {value, value, value}, .lod = value})));
}

TEST(Image, AddressesSamplesAndReadsZeroOutside) {
  Image image({.format = Format::r32_uint, .extent = {2, 2, 1}, .samples = 4});
  store_texel(image.view(), {.position = {1, 1}, .sample = 3}, {7});
  EXPECT_EQ(image.bytes[60], 7);
  EXPECT_EQ(load_texel(image.view(), {.position = {1, 1}, .sample = 3}), (Texel{7, 0, 0, 1}));
  EXPECT_EQ(load_texel(image.view(), {.position = {-1, 1}}), Texel{});
}

}  // namespace
}  // namespace caprock::sim
