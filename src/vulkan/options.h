#pragma once

#include <cstdint>
#include <string>

#include "sim/settings.h"
#include "vulkan/object.h"

namespace caprock::vk {

struct Options {
  std::string target;  // Empty shows them all.
  sim::RunSettings run{.strict = false, .threads = 0};
  bool validate = true;
  bool exact = false;
  uint32_t register_limit = 0;
  uint32_t simd_width = 0;
};

// From driconf files, then from the environment. What is wrong with either is warned of.
Options read_options(const VkApplicationInfo* application);

}  // namespace caprock::vk
