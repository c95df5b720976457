#pragma once

// IGC's description of OpenCL kernels, `.ze_info`.

#include <array>
#include <cstdint>
#include <map>

#include <string>
#include <string_view>
#include <vector>

namespace caprock::visa {

struct PayloadArgument {
  std::string type;  // "arg_bypointer", "local_size", ...
  std::string address_mode;
  std::string address_space;
  uint32_t offset = 0;
  uint32_t size = 0;
  uint32_t index = 0;  // Of the kernel's argument.
  uint32_t source_offset = 0;
};

struct KernelInterface {
  uint32_t simd_width = 0;
  uint32_t shared_bytes = 0;
  uint32_t scratch_bytes = 0;
  uint32_t private_bytes = 0;  // For each invocation.
  std::array<uint32_t, 3> required_size{};
  uint32_t inline_bytes = 0;
  uint32_t per_thread_bytes = 0;
  std::vector<PayloadArgument> arguments;
  std::map<uint32_t, uint32_t> surfaces;  // From binding table index to argument.
};

// By kernel name.
std::map<std::string, KernelInterface> read_zeinfo(std::string_view text);

}  // namespace caprock::visa
