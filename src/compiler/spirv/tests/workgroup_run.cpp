#include "compiler/spirv/tests/workgroup_run.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "compiler/nir/interp/interpreter.h"
#include "compiler/nir/pipeline.h"
#include "compiler/spirv/to_nir.h"

namespace caprock::spirv::test {
namespace {

using sim::Format;
using sim::ImageDim;

constexpr uint32_t kInvocations = 64;
constexpr uint32_t kResultWords = 128 * kInvocations;
constexpr uint32_t kUnwritten = 0xcdcdcdcd;
// Vulkan allows sin and cos 2^-11, and atan 4096 units in the last place.
constexpr float kTolerance = 0x1p-11F;

template <class Word>
std::vector<uint8_t> make_words(size_t count, Word word) {
  std::vector<uint8_t> bytes(4 * count);
  for (size_t i = 0; i < count; ++i) {
    const uint32_t value = word(static_cast<uint32_t>(i));
    std::memcpy(&bytes[4 * i], &value, 4);
  }
  return bytes;
}

uint32_t noise(uint32_t i) { return (i + 1) * 2654435761U; }

Binding image(uint32_t number, DescriptorType type, const sim::ImageShape& shape) {
  const auto texel = [](uint32_t i) {
    return std::bit_cast<uint32_t>((noise(i * i) >> 24) / 256.0F);
  };
  return {number, type, shape, make_words(sim::image_bytes(shape) / 4, texel)};
}

}  // namespace

uint32_t word_at(const Binding& binding, uint32_t i) {
  uint32_t word = 0;
  std::memcpy(&word, &binding.bytes[4 * i], 4);
  return word;
}

std::unique_ptr<nir::Shader> compiled(std::span<const uint32_t> module,
                                      const nir::CompilerOptions& options) {
  std::unique_ptr<nir::Shader> shader = to_nir(module);
  CompileContext context;
  nir::PassRunner runner(*shader, context);
  runner.validate_after("spirv_to_nir");
  nir::lower_and_optimize(runner, options);
  return shader;
}

std::vector<Binding> make_bindings() {
  using enum DescriptorType;
  constexpr Format kFloats = Format::r32g32b32a32_sfloat;
  const auto unwritten = make_words(kResultWords, [](uint32_t) { return kUnwritten; });
  return {
      {0, storage_buffer, {}, make_words(256, noise)},
      {1, storage_buffer, {}, unwritten},
      {2, storage_buffer, {}, unwritten},
      {3, uniform_buffer, {}, make_words(256, noise)},
      {4, storage_buffer, {}, make_words(1024, noise)},
      image(5, combined_image_sampler, {.format = kFloats, .extent = {8, 8, 1}, .levels = 4}),
      image(6, combined_image_sampler,
            {.arrayed = true, .format = kFloats, .extent = {8, 4, 1}, .layers = 3}),
      image(7, combined_image_sampler, {ImageDim::cube, true, kFloats, {8, 8, 1}, 12, 3}),
      image(8, combined_image_sampler, {ImageDim::d3, false, kFloats, {4, 8, 2}}),
      image(9, combined_image_sampler, {.format = Format::d32_sfloat, .extent = {8, 8, 1}}),
      image(10, sampled_image, {.format = kFloats, .extent = {8, 8, 1}, .levels = 2}),
      {11, sampler, {}, make_words(1, noise)},
      image(12, uniform_texel_buffer, {ImageDim::buffer, false, kFloats, {9, 1, 1}}),
      image(13, sampled_image,
            {.format = Format::r8g8b8a8_unorm, .extent = {4, 2, 1}, .samples = 4}),
      image(14, storage_image, {.format = Format::r32_uint, .extent = {8, 8, 1}}),
      image(15, storage_image, {ImageDim::d2, true, Format::r8g8b8a8_unorm, {8, 8, 1}, 2}),
  };
}

std::vector<uint8_t> make_push_constants() { return make_words(8, noise); }

std::vector<Binding> interpret(const nir::Shader& shader, unsigned subgroup_size) {
  std::vector<Binding> bindings = make_bindings();
  sim::Memory memory;
  sim::Resources resources;
  resources.memory = &memory;
  for (Binding& binding : bindings) {
    sim::Descriptor descriptor{{0, binding.number}, binding.type, memory.map(binding.bytes)};
    if (binding.shape.format != Format::undefined)
      descriptor.image = sim::view_of(binding.shape, binding.bytes.data());
    resources.bind(descriptor);
  }
  resources.push_constants = make_push_constants();
  std::memcpy(resources.push_constants.data(), &resources.at({}).buffer.address, 8);
  nir::Interpreter(shader, subgroup_size).run_compute({}, resources, {});
  return bindings;
}

void expect_same_results(const std::vector<Binding>& expected, const std::vector<Binding>& actual) {
  unsigned written = 0;
  for (const bool is_exact : {true, false}) {
    uint32_t reported = ~0U;
    for (uint32_t i = 0; i < kResultWords; ++i) {
      const uint32_t wanted = word_at(expected[is_exact ? 1 : 2], i);
      const uint32_t got = word_at(actual[is_exact ? 1 : 2], i);
      const auto x = std::bit_cast<float>(wanted);
      const auto y = std::bit_cast<float>(got);
      written += wanted != kUnwritten;
      if (wanted == got ||
          (!is_exact && std::abs(x - y) <= kTolerance * std::max(1.0F, std::abs(x))))
        continue;
      if (std::exchange(reported, i / kInvocations) != i / kInvocations)
        ADD_FAILURE() << fmt::format("{} result {} of invocation {} is {:#x} ({}), not {:#x} ({})",
                                     is_exact ? "exact" : "rounded", i / kInvocations,
                                     i % kInvocations, got, y, wanted, x);
    }
  }
  EXPECT_GE(written, kInvocations);
}

nir::CompilerOptions sparest_options(unsigned subgroup_size) {
  nir::CompilerOptions options;
  options.alu_ops.add({nir::Op::pack_half_2x16_split, nir::Op::unpack_half_2x16_split_x});
  options.has_float64 = true;
  options.alu_ops.remove(
      {nir::Op::fdiv, nir::Op::frcp, nir::Op::fsqrt, nir::Op::frsq, nir::Op::ftrunc,
       nir::Op::ffloor, nir::Op::fceil, nir::Op::ffract, nir::Op::fround_even},
      64);
  options.max_select_array_scalars = 4;
  options.align_vector_accesses = true;
  options.subgroup_size = subgroup_size;
  options.has_subgroup_scans = false;
  options.lower_txd_shadow = options.lower_txd_3d = options.normalize_cube_coords = true;
  return options;
}

}  // namespace caprock::spirv::test
