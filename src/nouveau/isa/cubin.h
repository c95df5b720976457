#pragma once

// The ELF files in which CUDA keeps machine code.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "nouveau/isa/launch_state.h"

namespace caprock::nouveau {

bool is_cubin(std::span<const uint8_t> bytes);

struct CubinKernel {
  std::string name;
  std::vector<uint8_t> code;
  std::vector<uint32_t> parameter_sizes;
  uint32_t registers = 0;
  uint32_t shared_bytes = 0;
  uint32_t stack_bytes = 0;
  uint32_t literal_bank = 0;  // Where `literals` go.
  std::vector<uint8_t> literals;
};

std::vector<CubinKernel> read_cubin(std::span<const uint8_t> bytes);

// A kernel as a simulator takes it. Its first `pointers` parameters are the buffers at bindings 0,
// 1 and so on of set 0, and the rest are the push constants.
Program program_from_kernel(Chip chip, const CubinKernel& kernel, uint32_t pointers,
                            const std::array<uint32_t, 3>& workgroup_size);

// One kernel, `main`, whose one parameter is bank 0 from parameter_offset on, as the launch state
// describes it. Fails as unsupported if the program needs more than buffers and push constants.
std::vector<uint8_t> write_cubin(Chip chip, const Program& program);

}  // namespace caprock::nouveau
