// Draws, dispatches and transform feedback.

#include "sim/raster/draw.h"
#include "util/bits.h"
#include "vulkan/command_buffer.h"
#include "vulkan/memory.h"
#include "vulkan/pipeline.h"

namespace caprock::vk {
namespace {

// Stands for a shader's executor, and names the shader in its faults.
class NamedExecutor final : public sim::Executor {
 public:
  explicit NamedExecutor(const Executable& executable) : executable_(executable) {}

  sim::Profile run_compute(const sim::Dispatch& dispatch, const sim::Resources& resources,
                           const sim::RunSettings& settings) const override {
    return run(&Executor::run_compute, dispatch, resources, settings);
  }
  sim::Profile run_vertices(const sim::VertexBatch& batch, const sim::Resources& resources,
                            const sim::RunSettings& settings) const override {
    return run(&Executor::run_vertices, batch, resources, settings);
  }
  sim::Profile run_fragments(const sim::FragmentBatch& batch, const sim::Resources& resources,
                             const sim::RunSettings& settings) const override {
    return run(&Executor::run_fragments, batch, resources, settings);
  }

 private:
  template <class Function, class... Args>
  sim::Profile run(Function function, const Args&... args) const try {
    return (executable_.executor().*function)(args...);
  } catch (Error& error) {
    constexpr std::string_view kOption = "--step-limit";
    if (const size_t at = error.message.rfind(kOption); at != std::string::npos)
      error.message.replace(at, kOption.size(), "CAPROCK_STEP_LIMIT");
    error.message.insert(
        0, fmt::format("{}-{}: ", stage_name(executable_.program.stage), executable_.number));
    throw;
  }

  const Executable& executable_;
};

void draw_view(Execution& run, const sim::Draw& draw, uint32_t view) {
  const Pipeline& pipeline = *run.graphics.pipeline;
  const sim::FixedState& fixed = pipeline.state.fixed;
  const ShaderInterface& outputs = pipeline.vertex->interface;
  const NamedExecutor vertex(pipeline.vertex->for_view(view));

  std::optional<NamedExecutor> fragment;
  sim::FragmentStage fragment_stage;
  if (pipeline.fragment) {
    const ShaderInterface& facts = pipeline.fragment->interface;
    fragment_stage = {
        .executor = &fragment.emplace(pipeline.fragment->for_view(view)),
        .slots_written = facts.slots_written,
        .early_tests = facts.asks_for_early_tests ||
                       !(facts.needs_late_tests || fixed.multisample.alpha_to_coverage),
        .shades_samples = facts.shades_samples};
  }

  run.render_pass.targets.first_layer = view;
  sim::draw({.fixed = fixed,
             .dynamic = run.dynamic,
             .vertex = {&vertex, outputs.slots_written, outputs.clip_distances,
                        outputs.cull_distances, pipeline.vertex->captures},
             .fragment = fragment_stage,
             .targets = run.render_pass.targets,
             .vertex_buffers = run.vertex_buffers,
             .capture_buffers =
                 std::span(run.capture_buffers).first(run.captures ? sim::kMaxCaptureBuffers : 0),
             .resources = run.resources(run.graphics, view),
             .settings = run.device.physical.options.run,
             .counters = run.counters},
            draw);
}

void draw_views(Execution& run, const sim::Draw& draw) {
  if (run.skips_work) return;
  if (!run.graphics.pipeline) fail_bad_input("a draw has no pipeline bound");
  for (const unsigned view : set_bits(std::max(run.view_mask(), 1U))) draw_view(run, draw, view);
}

void draw(Execution& run, const VkDrawIndirectCommand& given, uint32_t index) {
  draw_views(
      run, {given.vertexCount, given.firstVertex, given.instanceCount, given.firstInstance, index});
}

void draw(Execution& run, const VkDrawIndexedIndirectCommand& given, uint32_t index) {
  draw_views(run, {given.indexCount, given.firstIndex, given.instanceCount, given.firstInstance,
                   index, run.index_bytes, run.indices, given.vertexOffset});
}

// Without a count buffer, there are `most` draws.
template <class Arguments>
void record_indirect(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                     VkBuffer count_buffer, VkDeviceSize count_offset, uint32_t most,
                     VkDeviceSize stride) {
  commands->record([=](Execution& run) {
    const uint32_t count =
        count_buffer ? std::min(most, count_buffer->read<uint32_t>(count_offset)) : most;
    for (uint32_t i = 0; i < count; ++i) draw(run, buffer->read<Arguments>(offset + i * stride), i);
  });
}

void dispatch(Execution& run, const sim::Dispatch& groups) {
  if (run.skips_work || groups.group_count() == 0) return;
  if (!run.compute.pipeline) fail_bad_input("a dispatch has no pipeline bound");
  const Shader& shader = *run.compute.pipeline->compute;
  NamedExecutor(shader.for_view(0))
      .run_compute(groups, run.resources(run.compute, 0), run.device.physical.options.run);
  run.counters.compute_invocations += groups.group_count() * shader.interface.workgroup_invocations;
}

// Records `use(capture buffer, counter buffer, offset)` for each counter buffer that is given.
template <class Use>
void record_with_counters(VkCommandBuffer commands, uint32_t first, uint32_t count,
                          const VkBuffer* buffers, const VkDeviceSize* offsets, Use use) {
  for (uint32_t i = 0; buffers && i < count; ++i)
    if (VkBuffer counter = buffers[i])
      commands->record([=, offset = offsets ? offsets[i] : 0](Execution& run) {
        use(run.capture_buffers.at(first + i), *counter, offset);
      });
}

}  // namespace

void CmdDraw(VkCommandBuffer commands, uint32_t vertices, uint32_t instances, uint32_t first_vertex,
             uint32_t first_instance) {
  const VkDrawIndirectCommand given{vertices, instances, first_vertex, first_instance};
  commands->record([=](Execution& run) { draw(run, given, 0); });
}

void CmdDrawIndexed(VkCommandBuffer commands, uint32_t indices, uint32_t instances,
                    uint32_t first_index, int32_t vertex_offset, uint32_t first_instance) {
  const VkDrawIndexedIndirectCommand given{indices, instances, first_index, vertex_offset,
                                           first_instance};
  commands->record([=](Execution& run) { draw(run, given, 0); });
}

void CmdDrawIndirect(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset, uint32_t count,
                     uint32_t stride) {
  CmdDrawIndirectCount(commands, buffer, offset, nullptr, 0, count, stride);
}

void CmdDrawIndexedIndirect(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                            uint32_t count, uint32_t stride) {
  CmdDrawIndexedIndirectCount(commands, buffer, offset, nullptr, 0, count, stride);
}

void CmdDrawIndirectCount(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                          VkBuffer count_buffer, VkDeviceSize count_offset, uint32_t most,
                          uint32_t stride) {
  record_indirect<VkDrawIndirectCommand>(commands, buffer, offset, count_buffer, count_offset, most,
                                         stride);
}

void CmdDrawIndexedIndirectCount(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                                 VkBuffer count_buffer, VkDeviceSize count_offset, uint32_t most,
                                 uint32_t stride) {
  record_indirect<VkDrawIndexedIndirectCommand>(commands, buffer, offset, count_buffer,
                                                count_offset, most, stride);
}

void CmdDrawIndirectByteCountEXT(VkCommandBuffer commands, uint32_t instances,
                                 uint32_t first_instance, VkBuffer counter, VkDeviceSize offset,
                                 uint32_t skipped_bytes, uint32_t stride) {
  commands->record([=](Execution& run) {
    const uint32_t bytes = std::max(counter->read<uint32_t>(offset), skipped_bytes) - skipped_bytes;
    draw(run, VkDrawIndirectCommand{stride ? bytes / stride : 0, instances, 0, first_instance}, 0);
  });
}

void CmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
  CmdDispatchBase(commands, 0, 0, 0, x, y, z);
}

void CmdDispatchBase(VkCommandBuffer commands, uint32_t base_x, uint32_t base_y, uint32_t base_z,
                     uint32_t x, uint32_t y, uint32_t z) {
  commands->record([=](Execution& run) { dispatch(run, {{x, y, z}, {base_x, base_y, base_z}}); });
}

void CmdDispatchIndirect(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset) {
  commands->record(
      [=](Execution& run) { dispatch(run, {buffer->read<std::array<uint32_t, 3>>(offset)}); });
}

void CmdBindTransformFeedbackBuffersEXT(VkCommandBuffer commands, uint32_t first, uint32_t count,
                                        const VkBuffer* buffers, const VkDeviceSize* offsets,
                                        const VkDeviceSize* sizes) {
  for (uint32_t i = 0; i < count; ++i) {
    const sim::BufferView range = buffers[i]->range(offsets[i], sizes ? sizes[i] : VK_WHOLE_SIZE);
    commands->record([=](Execution& run) { run.capture_buffers.at(first + i) = {range.bytes}; });
  }
}

void CmdBeginTransformFeedbackEXT(VkCommandBuffer commands, uint32_t first, uint32_t count,
                                  const VkBuffer* counters, const VkDeviceSize* offsets) {
  commands->record([](Execution& run) {
    run.captures = true;
    for (sim::CaptureBuffer& buffer : run.capture_buffers) buffer.offset = 0;
  });
  record_with_counters(commands, first, count, counters, offsets,
                       [](sim::CaptureBuffer& buffer, const Buffer& counter, VkDeviceSize offset) {
                         buffer.offset = counter.read<uint32_t>(offset);
                       });
}

void CmdEndTransformFeedbackEXT(VkCommandBuffer commands, uint32_t first, uint32_t count,
                                const VkBuffer* counters, const VkDeviceSize* offsets) {
  record_with_counters(commands, first, count, counters, offsets,
                       [](sim::CaptureBuffer& buffer, const Buffer& counter, VkDeviceSize offset) {
                         counter.write(offset, static_cast<uint32_t>(buffer.offset));
                       });
  commands->record([](Execution& run) { run.captures = false; });
}

}  // namespace caprock::vk
