#include "check/inputs.h"

#include <algorithm>
#include <bit>

#include "util/bits.h"
#include "util/diagnostic.h"

namespace caprock::check {
namespace {

constexpr uint32_t kArrayBytes = 1 << 18;
constexpr uint32_t kMaxFixedBytes = 1 << 24;
constexpr uint32_t kPushConstantBytes = 256;
// Neither fills its last hardware thread, at any width.
constexpr uint32_t kVertices = 19;
constexpr uint32_t kQuads = 9;
constexpr uint32_t kSmallestExtent = 16;

const BlockLayout& heap_layout(bool floats) {
  static const BlockLayout kLayouts[] = {{.element = {{0, 4, FieldKind::integer}}, .stride = 4},
                                         {.element = {{0, 4, FieldKind::real}}, .stride = 4}};
  return kLayouts[floats];
}

class Generator {
 public:
  Generator(const Interface& interface, unsigned round, Random& random)
      : interface_(interface), round_(round), random_(random) {}

  Region block(Region::Kind kind, const BlockLayout& layout, size_t size) {
    Region region{kind, std::vector<uint8_t>(size), &layout};
    fill_fixed(layout, region.bytes, style(), random_);
    Style data = style();
    // Arrays of integers are more often packed data than indices.
    if (kind == Region::descriptor && random_.one_in(2)) data.integers = IntegerStyle::any;
    if (kind == Region::heap && round_ % 2 == 1) data.integers = IntegerStyle::offsets;
    if (kind == Region::descriptor && round_ % 8 == 7) data.reals = RealStyle::zero;
    fill_array(layout, region.bytes, data, random_);
    return region;
  }

  Region descriptor(const Binding& binding, uint32_t element) {
    if (binding.layout.fixed_bytes > kMaxFixedBytes)
      fail_unsupported("checking a block of more than {} bytes, as binding {}.{} is",
                       kMaxFixedBytes, binding.set, binding.binding);
    // Hardware reads uniform buffers in whole cache lines.
    const size_t size =
        align_up(binding.layout.fixed_bytes + (binding.layout.stride ? kArrayBytes : 0), 64);
    Region region =
        binding.is_buffer() ? block(Region::descriptor, binding.layout, size) : image(binding);
    region.binding = &binding;
    region.element = element;
    return region;
  }

 private:
  // Round numbers and flat colours keep arithmetic exact, and take the branches that test for them.
  bool is_plain() const { return round_ % 4 == 3; }

  // Scales of 1 and black pictures suit any filter.
  bool is_plainest() const { return round_ % 8 == (interface_.stage == Stage::compute ? 3 : 7); }

  Style style() {
    constexpr Style kFirst[] = {{IntegerStyle::counts, RealStyle::unit},
                                {IntegerStyle::tiny, RealStyle::signed_},
                                {IntegerStyle::small, RealStyle::full_precision}};
    Style chosen = round_ < std::size(kFirst) ? kFirst[round_] : Style::random(random_);

    if (is_plain()) chosen.reals = is_plainest() ? RealStyle::one : RealStyle::round_numbers;
    chosen.addresses = interface_.uses_addresses;
    return chosen;
  }

  sim::ImageShape shape_of(const Binding& binding) {
    sim::ImageShape shape = binding.shape;
    const auto extent = [&] {
      return round_ % 4 == 2 ? 64 : random_.pick({kSmallestExtent, 20U, 32U});
    };
    switch (shape.dim) {
      case sim::ImageDim::buffer: shape.extent = {1024, 1, 1}; break;
      case sim::ImageDim::d1: shape.extent = {2 * extent(), 1, 1}; break;
      case sim::ImageDim::d2: shape.extent = {extent(), extent(), 1}; break;
      case sim::ImageDim::d3: shape.extent = {kSmallestExtent, 8, 4}; break;
      case sim::ImageDim::cube: shape.extent = {8, 8, 1}; break;
    }
    shape.layers = (shape.arrayed ? 3 : 1) * (shape.dim == sim::ImageDim::cube ? 6 : 1);
    const bool sampled = binding.type == DescriptorType::combined_image_sampler ||
                         binding.type == DescriptorType::sampled_image;
    if (sampled && shape.samples == 1)
      shape.levels = std::bit_width(std::ranges::max(shape.extent));
    return shape;
  }

  sim::Sampler sampler() {
    using enum sim::Wrap;
    const auto filter = [&] {
      return random_.one_in(4) ? sim::Filter::nearest : sim::Filter::linear;
    };
    sim::Sampler result{filter(), filter(), filter()};
    for (sim::Wrap& wrap : result.wrap)
      wrap = random_.pick({repeat, repeat, mirrored_repeat, clamp_to_edge});
    result.compare_op = random_.pick({sim::CompareOp::less_or_equal, sim::CompareOp::greater});
    return result;
  }

  Region image(const Binding& binding) {
    Region region{.kind = Region::descriptor, .shape = shape_of(binding), .sampler = sampler()};
    if (binding.type == DescriptorType::sampler) return region;
    region.bytes.resize(sim::image_bytes(region.shape));
    const sim::FormatInfo& format = sim::format_info(region.shape.format);
    if (format.numeric == sim::Numeric::unorm) {
      const bool flat = is_plainest() || (is_plain() && !random_.one_in(3));
      const uint64_t colour =
          flat && !is_plainest() ? random_.pick<uint64_t>({0, ~uint64_t{0}}) : 0;
      for (size_t at = 0; at + 8 <= region.bytes.size(); at += 8)
        write_field(region.bytes, at, 8, flat ? colour : random_.bits());
      return region;
    }
    const Field component{0, 4, format.is_integer() ? FieldKind::integer : FieldKind::real};
    Style values = style();
    if (format.format == sim::Format::d32_sfloat) values.reals = RealStyle::unit;
    for (size_t at = 0; at < region.bytes.size(); at += format.bytes) {
      sim::Texel texel{};
      for (unsigned c = 0; c < 4; ++c)
        if (format.channels[c].bits) texel[c] = draw(component, values, random_);
      sim::pack_texel(format, texel, &region.bytes[at]);
    }
    return region;
  }

  const Interface& interface_;
  unsigned round_;
  Random& random_;
};

// Barycentrics are multiples of 1/64 and affine over the quad, and w is a power of two, so that no
// way of setting up or interpolating rounds.
sim::FragmentQuad random_quad(uint32_t x, uint32_t y, Random& random) {
  sim::FragmentQuad quad{x, y};
  const auto sixty_fourths = [&](int low, int high) {
    return static_cast<float>(random.between(low, high)) / 64;
  };
  const int reach = random.pick({2, 4, 12});
  for (unsigned mode = 0; mode < 2; ++mode)
    for (float sim::Barycentric::*weight : {&sim::Barycentric::i, &sim::Barycentric::j}) {
      const float corner = sixty_fourths(4, 30);
      const float across = sixty_fourths(-reach / 2, reach);
      const float down = sixty_fourths(-reach / 2, reach);
      for (unsigned pixel = 0; pixel < 4; ++pixel)
        for (sim::Barycentric& at : quad.pixels[pixel].barycentrics[mode])
          at.*weight = corner + (pixel & 1 ? across : 0) + (pixel & 2 ? down : 0);
    }
  const uint64_t covered = random.one_in(3) ? random.between(1, 15) : 15;
  for (unsigned pixel = 0; pixel < 4; ++pixel) {
    quad.pixels[pixel].coverage = covered >> pixel & 1;
    quad.pixels[pixel].z = sixty_fourths(1, 63);
    quad.pixels[pixel].inverse_w = random.pick({0.25F, 0.5F, 1.0F, 2.0F});
  }
  return quad;
}

}  // namespace

uint32_t descriptor_count(const Binding& binding) {
  constexpr uint32_t kMost = 4096;
  return binding.count ? std::min(binding.count, kMost) : kDistinctDescriptors;
}

void vary_launch(Inputs& inputs, Random& random) {
  const auto& size = inputs.interface->workgroup_size;
  const uint32_t invocations = size[0] * size[1] * size[2];
  inputs.dispatch = {};
  // Workgroups that differ only along an axis that the shader ignores would race.
  const bool along_x = !random.one_in(3);
  for (uint64_t more = random.below(invocations <= 16    ? 4
                                    : invocations <= 128 ? 2
                                                         : 1 + random.one_in(3));
       more > 0; --more)
    ++inputs.dispatch.groups[along_x ? 0 : random.below(3)];
  inputs.instance_index = random.below(4);
  inputs.front_facing = !random.one_in(3);
  if (inputs.interface->stage != Stage::fragment) return;

  // Quads do not overlap, and lie inside every texture.
  constexpr uint32_t kAcross = kSmallestExtent / 2;
  inputs.quads.clear();
  uint32_t place = random.below(kAcross * kAcross);
  for (uint32_t count = random.one_in(4) ? kQuads : 3; count > 0; --count) {
    inputs.quads.push_back(
        random_quad(2 * (place % kAcross), 2 * (place / kAcross % kAcross), random));
    place += random.between(1, 6);
  }
}

Inputs generate_inputs(const Interface& interface, unsigned round, Random& random) {
  Generator generator(interface, round, random);
  Inputs inputs{&interface};
  if (interface.uses_addresses)
    inputs.regions.push_back(
        generator.block(Region::heap, heap_layout(round % 3 == 2), kHeapBytes));
  for (const Binding& binding : interface.bindings)
    for (uint32_t element = 0; element < std::min(descriptor_count(binding), kDistinctDescriptors);
         ++element)
      inputs.regions.push_back(generator.descriptor(binding, element));
  inputs.regions.push_back(generator.block(
      Region::push_constants, interface.push_constants,
      std::clamp(interface.push_constants.fixed_bytes, kPushConstantBytes, kArrayBytes)));
  if (interface.stage != Stage::compute) {
    const bool vertex = interface.stage == Stage::vertex;
    inputs.regions.push_back(
        generator.block(Region::stage_inputs, interface.stage_inputs,
                        size_t{interface.stage_inputs.stride} * (vertex ? kVertices : 3)));
    inputs.regions.push_back(
        {Region::stage_outputs,
         std::vector<uint8_t>(vertex ? kVertices * sizeof(sim::Varyings)
                                     : 4 * kQuads * sizeof(sim::FragmentOutput))});
  }
  vary_launch(inputs, random);
  return inputs;
}

}  // namespace caprock::check
