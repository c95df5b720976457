#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/program/pipeline_layout.h"
#include "compiler/program/stage.h"

namespace caprock::spirv {

struct ReflectedEntryPoint {
  std::string name;
  std::string model;           // SPIR-V's name for the execution model.
  std::optional<Stage> stage;  // Empty for a stage that we do not compile.
  std::array<uint32_t, 3> workgroup_size{1, 1, 1};
};

struct ReflectedBinding {
  std::string name;
  uint32_t set = 0;
  uint32_t binding = 0;
  DescriptorType type = DescriptorType::uniform_buffer;
  uint32_t count = 1;  // 0 for an array without a size.
  // For buffers: the size without a last, run-time array, and that array's stride.
  uint32_t bytes = 0;
  uint32_t runtime_array_stride = 0;
};

struct ReflectedSpecConstant {
  std::string name;
  uint32_t id = 0;
  std::string type;  // bool, int32, uint8, float16...
  std::string default_value;
};

// What a module declares, with specialisation constants at their defaults.
struct Reflection {
  std::string version;  // "1.5"
  std::vector<std::string> capabilities;
  std::vector<std::string> extensions;
  std::vector<ReflectedEntryPoint> entry_points;
  std::vector<ReflectedBinding> bindings;  // By set, then binding.
  uint32_t push_constant_bytes = 0;
  std::vector<ReflectedSpecConstant> spec_constants;  // By id.
};

Reflection reflect(std::span<const uint32_t> words);

// The layout with exactly the module's bindings.
PipelineLayout infer_layout(const Reflection& reflection);

// The bits of a specialisation constant for `text` as a user types it: `7`, `-1`, `0x10`, `0.5` or
// `true`, read by the constant's type. An id that the module lacks is bad input.
uint64_t parse_spec_value(const Reflection& reflection, uint32_t id, const std::string& text);

}  // namespace caprock::spirv
