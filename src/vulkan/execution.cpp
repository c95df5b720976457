#include "vulkan/execution.h"

#include "vulkan/descriptors.h"
#include "vulkan/pipeline.h"
#include "vulkan/render_pass.h"

namespace caprock::vk {
namespace {

// What is not bound or not written is left out, and is a fault if the shader comes to use it.
void add_binding(sim::Resources& resources, const BoundSet& bound, DescriptorId id, uint32_t view) {
  const SetBinding* binding = bound.set ? bound.set->contents->find(id.binding) : nullptr;
  for (; binding && id.element < binding->declared.count; ++id.element) {
    const auto& written = bound.set->descriptors[binding->first_descriptor + id.element];
    if (!written) continue;
    sim::Descriptor descriptor = *written;
    descriptor.id = id;
    if (binding->declared.dynamic_offset) {
      const uint32_t offset = bound.dynamic_offsets[binding->first_dynamic_offset + id.element];
      sim::BufferView& buffer = descriptor.buffer;
      buffer = {{buffer.bytes.data() + offset, buffer.bytes.size()}, buffer.address + offset};
    }
    // The shader reads a 2D image, which is the view's layer.
    if (descriptor.type == DescriptorType::input_attachment) {
      sim::ImageView& image = descriptor.image;
      if (view < image.layers) image.levels[0].data += view * image.levels[0].slice_pitch;
      image.arrayed = false;
      image.layers = 1;
    }
    resources.bind(descriptor);
  }
}

}  // namespace

sim::Resources Execution::resources(const BindPoint& bound, uint32_t view) const {
  sim::Resources result;
  result.memory = memory.get();
  result.push_constants.assign(bound.push_constants.begin(), bound.push_constants.end());
  for (const Shader* shader : bound.pipeline->shaders())
    for (const DescriptorId id : shader->interface.bindings)
      if (id.set < bound.sets.size()) add_binding(result, bound.sets[id.set], id, view);
  return result;
}

uint32_t Execution::view_mask() const {
  return render_pass.subpass ? render_pass.subpass->view_mask : 0;
}

}  // namespace caprock::vk
