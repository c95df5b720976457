#include "sim/raster/draw.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "sim/raster/assembly.h"
#include "sim/raster/setup.h"
#include "sim/raster/vertex_stage.h"
#include "util/bits.h"

namespace caprock::sim {
namespace {

class DrawRunner {
 public:
  DrawRunner(const DrawContext& context, const Draw& draw)
      : context_(context),
        draw_(draw),
        corners_(vertices_per_primitive(context.fixed.input.topology)),
        shading_(context, draw),
        setup_(context) {}

  void run_instance(uint32_t instance) {
    const InputState& input = context_.fixed.input;
    Assembler assembler(input);
    primitive_id_ = 0;
    for (uint32_t i = 0; i < draw_.count; ++i) {
      uint32_t vertex = draw_.first + i;
      if (draw_.index_bytes) {
        const uint32_t index = read_index(uint64_t{draw_.first} + i);
        if (input.primitive_restart && index == low_bits(8 * draw_.index_bytes)) {
          assembler.restart();
          continue;
        }
        vertex = index + draw_.vertex_offset;
      }
      ++context_.counters.vertices;
      if (const auto primitive = assembler.add(vertex)) queue(*primitive, instance);
    }
    flush(instance);
  }

 private:
  uint32_t read_index(uint64_t position) const {
    uint32_t index = 0;
    if ((position + 1) * draw_.index_bytes <= draw_.indices.size())
      std::memcpy(&index, &draw_.indices[position * draw_.index_bytes], draw_.index_bytes);
    return index;
  }

  void queue(AssembledPrimitive primitive, uint32_t instance) {
    if (shading_.size() + corners_ > VertexShading::kCapacity ||
        queued_.size() == VertexShading::kCapacity)
      flush(instance);
    for (unsigned i = 0; i < corners_; ++i)
      primitive.vertices[i] = shading_.add(primitive.vertices[i]);
    queued_.push_back(primitive);
  }

  void flush(uint32_t instance) {
    if (queued_.empty()) return;
    const std::span<Varyings> shaded = shading_.run(instance);
    context_.counters.primitives += queued_.size();
    for (const AssembledPrimitive& primitive : queued_) {
      std::array<Varyings*, 3> all{};
      for (unsigned i = 0; i < corners_; ++i) all[i] = &shaded[primitive.vertices[i]];
      const std::span<Varyings* const> vertices(all.data(), corners_);
      if (!context_.capture_buffers.empty()) capture_primitive(context_, vertices);
      ++context_.counters.clipper_inputs;
      if (!context_.fixed.raster.discards)
        setup_.rasterize(vertices, primitive_id_++, primitive.continues_strip);
    }
    queued_.clear();
  }

  const DrawContext& context_;
  const Draw& draw_;
  unsigned corners_;
  VertexShading shading_;
  Setup setup_;
  std::vector<AssembledPrimitive> queued_;  // Their vertices are places in `shading_`.
  uint32_t primitive_id_ = 0;
};

}  // namespace

void draw(const DrawContext& context, const Draw& draw) {
  DrawRunner runner(context, draw);
  for (uint32_t instance = 0; instance < draw.instances; ++instance) runner.run_instance(instance);
}

}  // namespace caprock::sim
