#include "sim/raster/fragment_stage.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "sim/raster/blend.h"
#include "sim/raster/depth_stencil.h"
#include "util/bits.h"

namespace caprock::sim {
namespace {

constexpr size_t kBatchQuads = 128;
constexpr unsigned kAlpha = 3;

uint32_t coverage_of_alpha(const Slot& color, uint32_t samples) {
  const auto alpha = std::bit_cast<float>(color[kAlpha]);
  return alpha > 0 ? low_bits(std::lround(std::min(alpha, 1.0F) * samples)) : 0;
}

}  // namespace

FragmentShading::FragmentShading(const DrawContext& context)
    : context_(context),
      tests_early_(context.fragment.early_tests || !context.fragment.executor),
      shades_samples_(context.fragment.shades_samples && context.fixed.multisample.samples > 1) {
  for (uint32_t i = 0; i < kMaxColorAttachments; ++i)
    if (context.targets.colors[i] && context.fixed.blend.attachments[i].write_mask &&
        context.fragment.slots_written >> (kFragResultData0 + i) & 1)
      colors_written_ |= 1U << i;
}

TexelCoord FragmentShading::coord_of(const FragmentQuad& quad, unsigned pixel) const {
  return {.position = {static_cast<int32_t>(quad.x + (pixel & 1)),
                       static_cast<int32_t>(quad.y + (pixel >> 1))},
          .layer = static_cast<int32_t>(face_->layer)};
}

void FragmentShading::test(TexelCoord coord, Pixel& pixel, const FragmentOutput* output) {
  if (!context_.targets.depth && !context_.targets.stencil) return;
  SampleUnderTest sample{.face = !face_->front_facing};
  sample.reference = output && output->wrote_stencil
                         ? output->stencil
                         : context_.dynamic.stencil_reference[sample.face];
  for (const unsigned index : set_bits(pixel.alive)) {
    coord.sample = static_cast<int32_t>(index);
    const float depth = output && output->wrote_depth ? output->depth : pixel.depths[index];
    const auto [low, high] = face_->depth_range;
    sample.depth = depth > low ? std::min(depth, high) : low;
    if (!test_depth_and_stencil(context_, coord, sample)) pixel.alive &= ~(1U << index);
  }
}

void FragmentShading::add(const CoveredQuad& covered, uint32_t sample) {
  std::array<Pixel, 4> pixels;
  uint32_t any_alive = 0;
  for (unsigned i = 0; i < 4; ++i) {
    pixels[i] = {covered.quad.pixels[i].coverage & context_.fixed.multisample.mask,
                 covered.depths[i]};
    if (tests_early_) test(coord_of(covered.quad, i), pixels[i], nullptr);
    any_alive |= pixels[i].alive;
    if (!context_.fragment.executor)
      context_.counters.samples_passed += std::popcount(pixels[i].alive);
  }
  if (!any_alive || !context_.fragment.executor) return;

  Batch& batch = batches_[sample];
  FragmentQuad& quad = batch.quads.emplace_back(covered.quad);
  for (unsigned i = 0; i < 4; ++i) {
    quad.pixels[i].coverage &= pixels[i].alive ? context_.fixed.multisample.mask : 0;
    batch.pixels.push_back(pixels[i]);
  }
  if (batch.quads.size() == kBatchQuads) flush(sample);
}

void FragmentShading::finish() {
  for (uint32_t sample = 0; sample < kMaxSamples; ++sample)
    if (!batches_[sample].quads.empty()) flush(sample);
}

void FragmentShading::flush(uint32_t sample) {
  Batch& batch = batches_[sample];
  outputs_.resize(std::max(outputs_.size(), batch.pixels.size()));
  context_.fragment.executor->run_fragments({.vertices = face_->vertices,
                                             .front_facing = face_->front_facing,
                                             .samples = context_.fixed.multisample.samples,
                                             .sample_id = sample,
                                             .quads = batch.quads,
                                             .outputs = {outputs_.data(), batch.pixels.size()}},
                                            context_.resources, context_.settings);
  for (size_t i = 0; i < batch.pixels.size(); ++i) {
    if (!batch.pixels[i].alive) continue;
    ++context_.counters.fragment_invocations;
    if (!outputs_[i].discarded)
      merge(coord_of(batch.quads[i / 4], i % 4), batch.pixels[i], outputs_[i]);
  }
  batch.quads.clear();
  batch.pixels.clear();
}

void FragmentShading::merge(TexelCoord coord, Pixel& pixel, FragmentOutput& output) {
  const MultisampleState& multisample = context_.fixed.multisample;
  if (output.wrote_sample_mask) pixel.alive &= output.sample_mask;
  if (multisample.alpha_to_coverage && context_.fragment.slots_written >> kFragResultData0 & 1)
    pixel.alive &= coverage_of_alpha(output.colors[0], multisample.samples);
  if (!tests_early_) test(coord, pixel, &output);
  context_.counters.samples_passed += std::popcount(pixel.alive);

  for (const unsigned index : set_bits(colors_written_)) {
    const ImageView& view = *context_.targets.colors[index];
    if (multisample.alpha_to_one && !view.format->is_integer())
      output.colors[index][kAlpha] = output.dual_source[kAlpha] = std::bit_cast<uint32_t>(1.0F);
    for (const unsigned sample : set_bits(pixel.alive)) {
      coord.sample = static_cast<int32_t>(sample);
      if (uint8_t* texel = view.texel_at(coord)) write_color(context_, index, output, texel);
    }
  }
}

}  // namespace caprock::sim
