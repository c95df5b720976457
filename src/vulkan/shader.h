#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "compiler/spirv/to_nir.h"
#include "sim/raster/state.h"
#include "vulkan/device.h"
#include "vulkan/shader_interface.h"

namespace caprock::vk {

class PipelineCache;

using SharedWords = std::shared_ptr<const std::vector<uint32_t>>;

struct ShaderModule {
  SharedWords words;
};

// All that a compile needs. A library keeps it, in case linking brings other multisample state.
struct ShaderRequest {
  ShaderRequest(const VkPipelineShaderStageCreateInfo& stage, const PipelineLayout* pipeline_layout,
                VkPipelineCreateFlags flags);

  SharedWords words;
  spirv::TranslateOptions entry;
  PipelineLayout layout;
  bool keeps_ir = false;
  uint32_t view_mask = 0;
  uint8_t samples = 1;
  bool shades_samples = false;
};

// One stage, compiled for one view.
class Executable {
 public:
  // Machine code is decoded when it first runs, which many pipelines never do.
  const sim::Executor& executor() const;

  uint32_t view = 0;
  uint32_t number = 0;  // Among those that the device has compiled, from 1.
  const Target* target = nullptr;
  Program program;
  std::string nir_text;
  std::string ir_text;
  std::unique_ptr<sim::Executor> interpreter;  // In place of a target and a program.

 private:
  mutable std::once_flag decoded_;
  mutable std::unique_ptr<sim::Executor> simulator_;
};

struct Shader {
  const Executable& for_view(uint32_t view) const;

  ShaderRequest request;
  ShaderInterface interface;
  std::vector<sim::Capture> captures;
  // One for each view if it reads the view's index, and otherwise one for all.
  std::vector<std::unique_ptr<Executable>> executables;
};

// The Error that it may throw names the shader as its file.
std::shared_ptr<const Shader> compile_shader(Device& device, PipelineCache* cache,
                                             ShaderRequest request);

}  // namespace caprock::vk

struct VkShaderModule_T : caprock::vk::ShaderModule {};
