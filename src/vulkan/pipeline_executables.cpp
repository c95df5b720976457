// VK_KHR_pipeline_executable_properties.

#include <cstring>

#include "vulkan/pipeline.h"

namespace caprock::vk {
namespace {

std::vector<const Executable*> executables_of(const Pipeline& pipeline) {
  std::vector<const Executable*> all;
  for (const Shader* shader : pipeline.shaders())
    for (const std::unique_ptr<Executable>& executable : shader->executables)
      all.push_back(executable.get());
  return all;
}

const Executable& executable_at(const VkPipelineExecutableInfoKHR& info) {
  return *executables_of(*info.pipeline)[info.executableIndex];
}

struct Statistic {
  const char* name;
  const char* description;
  uint64_t value;
};

std::vector<Statistic> statistics_of(const Executable& executable) {
  if (!executable.target) return {};
  const Program& program = executable.program;
  const Statistics& counts = program.statistics;
  return {
      {"Instructions", "Machine instructions", counts.instructions},
      {"Registers", "General registers that a thread uses", counts.registers},
      {"Spills", "Instructions that move values to or from scratch memory", counts.spills},
      {"Pressure spills", "Values moved to memory for lack of registers", counts.pressure_spills},
      {"Loops", "Loops that remain", counts.loops},
      {"Cycles", "The compiler's estimate for one thread", counts.cycles},
      {"Code size", "Bytes of machine code", program.code.size()},
      {"Scratch size", "Bytes of scratch memory for each thread", program.scratch_bytes},
      {"Shared size", "Bytes of shared memory for each workgroup", program.shared_bytes}};
}

struct Representation {
  std::string name;
  const char* description;
  std::string text;
};

std::vector<Representation> representations_of(const Executable& executable) {
  std::vector<Representation> all;
  if (!executable.nir_text.empty())
    all.push_back({"NIR", "The shader as the back end takes it", executable.nir_text});
  if (!executable.ir_text.empty())
    all.push_back({fmt::format("{} IR", executable.target->backend()),
                   "The back end's IR after register allocation", executable.ir_text});
  if (executable.target)
    all.push_back({"Disassembly", "The machine code that the simulator runs",
                   executable.target->disassemble(executable.program.code)});
  return all;
}

}  // namespace

VkResult GetPipelineExecutablePropertiesKHR(VkDevice device, const VkPipelineInfoKHR* info,
                                            uint32_t* count,
                                            VkPipelineExecutablePropertiesKHR* properties) {
  constexpr VkShaderStageFlags kStages[] = {
      VK_SHADER_STAGE_VERTEX_BIT, VK_SHADER_STAGE_FRAGMENT_BIT, VK_SHADER_STAGE_COMPUTE_BIT};
  const std::vector<const Executable*> all = executables_of(*info->pipeline);
  return enumerate(all.size(), count, properties, [&](auto& item, uint32_t i) {
    const Program& program = all[i]->program;
    item.stages = kStages[static_cast<int>(program.stage)];
    item.subgroupSize = program.simd_width;
    set_text(item.name, fmt::format("{} shader{}", stage_name(program.stage),
                                    all[i]->view ? fmt::format(", view {}", all[i]->view) : ""));
    set_text(item.description,
             fmt::format("Shader {} of the {} device", all[i]->number, device->physical.name()));
  });
}

VkResult GetPipelineExecutableStatisticsKHR(VkDevice, const VkPipelineExecutableInfoKHR* info,
                                            uint32_t* count,
                                            VkPipelineExecutableStatisticKHR* statistics) {
  const std::vector<Statistic> all = statistics_of(executable_at(*info));
  return enumerate(all.size(), count, statistics, [&](auto& item, uint32_t i) {
    set_text(item.name, all[i].name);
    set_text(item.description, all[i].description);
    item.format = VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR;
    item.value.u64 = all[i].value;
  });
}

VkResult GetPipelineExecutableInternalRepresentationsKHR(
    VkDevice, const VkPipelineExecutableInfoKHR* info, uint32_t* count,
    VkPipelineExecutableInternalRepresentationKHR* representations) {
  const std::vector<Representation> all = representations_of(executable_at(*info));
  bool cut = false;
  const VkResult result =
      enumerate(all.size(), count, representations, [&](auto& item, uint32_t i) {
        set_text(item.name, all[i].name);
        set_text(item.description, all[i].description);
        item.isText = true;
        const size_t whole = all[i].text.size() + 1;
        item.dataSize = item.pData ? std::min(item.dataSize, whole) : whole;
        cut |= item.dataSize < whole;
        if (auto* text = static_cast<char*>(item.pData); text && item.dataSize)
          text[all[i].text.copy(text, item.dataSize - 1)] = '\0';
      });
  return cut ? VK_INCOMPLETE : result;
}

}  // namespace caprock::vk
