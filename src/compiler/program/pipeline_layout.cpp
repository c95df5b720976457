#include "compiler/program/pipeline_layout.h"

namespace caprock {

std::string_view descriptor_type_name(DescriptorType type) {
  constexpr std::string_view kNames[] = {
      "sampler",        "combined image sampler", "sampled image",
      "storage image",  "uniform texel buffer",   "storage texel buffer",
      "uniform buffer", "storage buffer",         "input attachment",
  };
  return kNames[static_cast<int>(type)];
}

const LayoutBinding* PipelineLayout::find(uint32_t set, uint32_t binding) const {
  for (const LayoutBinding& entry : bindings)
    if (entry.set == set && entry.binding == binding) return &entry;
  return nullptr;
}

}  // namespace caprock
