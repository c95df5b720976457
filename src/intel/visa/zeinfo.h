#pragma once

// The adapter from IGC's description of an OpenCL kernel, `.ze_info`, to a launch.

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/program/program.h"
#include "intel/dev/device_info.h"

namespace caprock::visa {

struct PayloadArgument {
  std::string type;  // "arg_bypointer", "local_size", ...
  std::string address_mode;
  uint32_t offset = 0;
  uint32_t size = 0;
  uint32_t index = 0;  // Of the kernel's argument.
  uint32_t source_offset = 0;
};

struct KernelInterface {
  uint32_t simd_width = 0;
  uint32_t shared_bytes = 0;
  uint32_t scratch_bytes = 0;
  uint32_t inline_bytes = 0;
  uint32_t per_thread_bytes = 0;
  std::vector<PayloadArgument> arguments;
  std::map<uint32_t, uint32_t> surfaces;  // From binding table index to argument.
};

// By kernel name.
std::map<std::string, KernelInterface> read_zeinfo(std::string_view text);

// IGC's machine code as a program, in which argument N's surface is binding 0.N.
Program adapt_kernel(const intel::DeviceInfo& device, const KernelInterface& interface,
                     std::span<const uint8_t> code);

struct KernelArgument {
  std::span<const uint8_t> value;  // Passed by value.
  uint64_t address = 0;            // Of a buffer, or in shared memory.
};

struct KernelLaunch {
  std::array<uint32_t, 3> groups{1, 1, 1};
  std::array<uint32_t, 3> local_size{1, 1, 1};
  std::array<uint32_t, 3> global_offset{};
  uint32_t dimensions = 1;
  uint64_t private_memory = 0;  // Its address.
  std::map<uint32_t, KernelArgument> arguments;
};

// What the launcher gives as push constants. Images and samplers are unsupported.
std::vector<uint8_t> cross_thread_data(const KernelInterface& interface,
                                       const KernelLaunch& launch);

}  // namespace caprock::visa
