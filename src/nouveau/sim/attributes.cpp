#include <bit>

#include "nouveau/sim/warp.h"

namespace caprock::nouveau {
namespace {

[[noreturn]] void fault_undeclared(uint32_t address) {
  sim::fault(sim::FaultKind::unmapped, "the program header does not declare attribute {:#x}",
             address);
}

uint32_t vertex_attribute(const LaunchState& launch, const sim::VertexBatch& batch,
                          const sim::VertexInput& vertex, uint32_t address) {
  if (address == kAttrVertexId) return vertex.vertex_index;
  if (address == kAttrInstanceId) return batch.instance_index - batch.base_instance;
  uint32_t location = (address - kAttrGeneric) / 16;
  for (const AttributeSlot& input : launch.inputs)
    if (input.address == (address & ~15U)) location = input.location;
  return location < kMaxVertexAttributes ? vertex.attributes[location][address / 4 % 4] : 0;
}

// An offset is two signed halves, in 4096ths of a pixel, of which the top four fraction bits count.
float pixel_offset(uint32_t half) { return static_cast<float>(sign_extend(half, 16) >> 8) / 16; }

}  // namespace

void Warp::require_stage(Stage stage) const {
  if (machine_.program.stage != stage)
    sim::fault(sim::FaultKind::bad_instruction, "only a {} shader can run this", stage_name(stage));
}

void Warp::run_load_attribute(const Step& step) {
  require_stage(Stage::vertex);
  const sim::VertexBatch& batch = *machine_.work.vertices;
  for (unsigned word = 0; word < step.components; ++word) {
    const uint32_t address = step.offset + 4 * word;
    if (address > kAttrVertexId || !machine_.launch.header.has_vertex_input(address))
      fault_undeclared(address);
    Lanes value{{}, kAllLanes};
    for (unsigned lane : set_bits(enabled_))
      value[lane] =
          vertex_attribute(machine_.launch, batch, batch.inputs[first_lane_ + lane], address);
    write(step.d, value, word);
  }
}

void Warp::run_store_attribute(const Step& step) {
  require_stage(Stage::vertex);
  for (unsigned word = 0; word < step.components; ++word) {
    const uint32_t address = step.offset + 4 * word;
    const std::optional<VaryingComponent> varying = varying_at(address);
    if (!varying || !machine_.launch.header.has_vertex_output(address)) fault_undeclared(address);
    const Lanes value = read(step.second, word);
    require_known(value.known, enabled_, "an output");
    for (unsigned lane : set_bits(enabled_))
      machine_.work.vertices->outputs[first_lane_ + lane][varying->slot][varying->component] =
          value[lane];
  }
}

// Hardware interpolates in screen space, so a perspective input comes divided by w.
void Warp::run_interpolate(const Step& step) {
  require_stage(Stage::fragment);
  const sim::FragmentBatch& batch = *machine_.work.fragments;
  const auto address = static_cast<uint32_t>(step.offset);
  const PixelInput mode = machine_.launch.header.pixel_input(address);
  const std::optional<VaryingComponent> varying = varying_at(address);
  if (address == kAttrFrontFace) return write(step.d, Lanes::splat(batch.front_facing ? ~0U : 0));
  if (!varying || mode == PixelInput::unused) fault_undeclared(address);
  if (varying->slot != kVaryingPos &&
      (mode == PixelInput::constant || step.interpolation == InterpolationMode::constant))
    return write(step.d, Lanes::splat((*batch.vertices[0])[varying->slot][varying->component]));

  // Over a point, w does not vary, so both sets of weights would do.
  const auto interpolation = mode == PixelInput::perspective || varying->slot == kVaryingPointCoord
                                 ? sim::Interpolation::perspective
                                 : sim::Interpolation::linear;
  // With sample shading, hardware takes the centroid of the one sample.
  const sim::SampleLocation location =
      step.place == SamplePlace::center ? sim::SampleLocation::center
      : machine_.launch.shades_samples  ? sim::SampleLocation::sample
                                        : sim::SampleLocation::centroid;
  const Lanes offsets = read(step.second);
  Lanes result{{}, offsets.known};
  for (unsigned lane : set_bits(enabled_)) {
    const sim::FragmentQuad& quad = quad_of(lane);
    const sim::FragmentInput& pixel = quad.pixels[lane % 4];
    float value = 0;
    if (varying->slot == kVaryingPos) {
      const std::array<float, 2> inside = location == sim::SampleLocation::sample
                                              ? sim::sample_position(batch.samples, batch.sample_id)
                                              : std::array{0.5F, 0.5F};
      const float position[] = {static_cast<float>(quad.x + (lane & 1)) + inside[0],
                                static_cast<float>(quad.y + (lane >> 1 & 1)) + inside[1], pixel.z,
                                pixel.inverse_w};
      value = position[varying->component];
    } else {
      const sim::Barycentric at =
          step.place == SamplePlace::offset
              ? sim::barycentric_at_offset(quad, lane % 4, interpolation,
                                           pixel_offset(offsets[lane]),
                                           pixel_offset(offsets[lane] >> 16))
              : pixel.barycentric(interpolation, location);
      value = sim::interpolate(batch, varying->slot, varying->component, at);
      if (mode == PixelInput::perspective) value *= pixel.inverse_w;
    }
    result[lane] = std::bit_cast<uint32_t>(value);
  }
  write(step.d, result);
}

void Warp::run_pixel(const Step& step) {
  require_stage(Stage::fragment);
  const sim::FragmentBatch& batch = *machine_.work.fragments;
  if (step.pixel == PixelValue::centroid_offset)
    sim::fault(sim::FaultKind::bad_instruction, "the simulator does not know where centroids lie");
  Lanes result = Lanes::splat(step.pixel == PixelValue::count ? batch.samples : batch.sample_id);
  if (step.pixel == PixelValue::covmask)
    for (unsigned lane : set_bits(enabled_)) result[lane] = quad_of(lane).pixels[lane % 4].coverage;
  write(step.d, result);
}

void Warp::export_pixels(LaneMask lanes) {
  const ProgramHeader& header = machine_.launch.header;
  const std::span<sim::FragmentOutput> outputs =
      machine_.work.fragments->outputs.subspan(first_lane_);
  const auto result = [&](uint32_t reg) -> const Lanes& {
    if (reg >= registers_.size())
      sim::fault(sim::FaultKind::bad_instruction, "output R{} is not among the program's registers",
                 reg);
    require_known(registers_[reg].known, lanes, "an output");
    return registers_[reg];
  };
  uint32_t next = 0;
  for (unsigned target = 0; target < kMaxColorAttachments; ++target) {
    const uint32_t mask = header.colors() >> 4 * target & 0xf;
    const bool is_dual = target == 1 && header.second_color_is_dual_source;
    for (unsigned component : set_bits(mask)) {
      const Lanes& color = result(next + component);
      for (unsigned lane : set_bits(lanes))
        (is_dual ? outputs[lane].dual_source : outputs[lane].colors[target])[component] =
            color[lane];
    }
    next += mask ? 4 : 0;
  }
  for (unsigned lane : set_bits(lanes)) {
    sim::FragmentOutput& output = outputs[lane];
    output.wrote_sample_mask = header.writes_sample_mask();
    output.wrote_depth = header.writes_depth();
    if (output.wrote_sample_mask) output.sample_mask = result(next)[lane];
    if (output.wrote_depth) output.depth = std::bit_cast<float>(result(next + 1)[lane]);
  }
}

}  // namespace caprock::nouveau
