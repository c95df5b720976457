#include "sim/raster/vertex_stage.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace caprock::sim {
namespace {

// How far back a repeated index is recognised, as in a post-transform cache.
constexpr size_t kReuseWindow = 32;

// The slots that fixed functions read, and their values where the shader gives none.
void set_defaults(uint64_t written, Varyings& vertex) {
  const auto unless_written = [&](uint32_t slot, uint32_t bits) {
    if (!(written >> slot & 1)) vertex[slot] = {bits};
  };
  unless_written(kVaryingPos, 0);
  unless_written(kVaryingPointSize, std::bit_cast<uint32_t>(1.0F));
  unless_written(kVaryingLayer, 0);
  unless_written(kVaryingViewport, 0);
}

}  // namespace

uint32_t VertexShading::add(uint32_t vertex_index) {
  const size_t oldest = indices_.size() - std::min(indices_.size(), kReuseWindow);
  for (size_t place = indices_.size(); place-- > oldest;)
    if (indices_[place] == vertex_index) return place;
  indices_.push_back(vertex_index);
  return indices_.size() - 1;
}

void VertexShading::fetch(uint32_t instance, VertexInput& input) const {
  const InputState& state = context_.fixed.input;
  for (const VertexAttribute& attribute : state.attributes) {
    const VertexBinding& binding = state.bindings[attribute.binding];
    uint64_t element = input.vertex_index;
    if (binding.per_instance)
      element = uint64_t{draw_.first_instance} + (binding.divisor ? instance / binding.divisor : 0);
    const uint64_t offset = element * binding.stride + attribute.offset;
    const std::span<const uint8_t> buffer = context_.vertex_buffers[attribute.binding];
    static constexpr uint8_t kZeros[sizeof(Texel)] = {};
    const bool inside = offset + attribute.format->bytes <= buffer.size();
    input.attributes[attribute.location] =
        unpack_texel(*attribute.format, inside ? &buffer[offset] : kZeros);
  }
}

std::span<Varyings> VertexShading::run(uint32_t instance) {
  const size_t count = indices_.size();
  inputs_.resize(std::max(inputs_.size(), count));
  outputs_.resize(inputs_.size());
  for (size_t i = 0; i < count; ++i) {
    inputs_[i].vertex_index = indices_[i];
    fetch(instance, inputs_[i]);
  }
  indices_.clear();

  const std::span<Varyings> outputs(outputs_.data(), count);
  context_.vertex.executor->run_vertices(
      {.instance_index = draw_.first_instance + instance,
       .base_vertex = draw_.index_bytes ? static_cast<uint32_t>(draw_.vertex_offset) : draw_.first,
       .base_instance = draw_.first_instance,
       .draw_index = draw_.draw_index,
       .inputs = {inputs_.data(), count},
       .outputs = outputs},
      context_.resources, context_.settings);
  for (Varyings& vertex : outputs) set_defaults(context_.vertex.slots_written, vertex);
  context_.counters.vertex_invocations += count;
  return outputs;
}

void capture_primitive(const DrawContext& context, std::span<Varyings* const> vertices) {
  ++context.counters.primitives_to_capture;
  std::array<uint64_t, kMaxCaptureBuffers> strides{};
  for (const Capture& capture : context.vertex.captures) {
    const CaptureBuffer& buffer = context.capture_buffers[capture.buffer];
    if (!buffer.bytes.data()) continue;
    strides[capture.buffer] = capture.stride;
    const uint64_t last_vertex = buffer.offset + (vertices.size() - 1) * capture.stride;
    const uint64_t end = std::max<uint64_t>(capture.stride, capture.offset + 4 * capture.words);
    if (last_vertex + end > buffer.bytes.size()) return;
  }

  ++context.counters.primitives_captured;
  for (const Varyings* vertex : vertices) {
    for (const Capture& capture : context.vertex.captures) {
      const CaptureBuffer& buffer = context.capture_buffers[capture.buffer];
      if (!buffer.bytes.data()) continue;
      std::memcpy(&buffer.bytes[buffer.offset + capture.offset],
                  reinterpret_cast<const uint8_t*>(vertex) + 4 * capture.first_word,
                  4 * capture.words);
    }
    for (uint32_t i = 0; i < kMaxCaptureBuffers; ++i)
      context.capture_buffers[i].offset += strides[i];
  }
}

}  // namespace caprock::sim
