#pragma once

// What a driver programs into the hardware beside the bytes.

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "compiler/program/pipeline_layout.h"
#include "compiler/program/program.h"
#include "nouveau/isa/program_header.h"
#include "nouveau/isa/syntax.h"

namespace caprock::nouveau {

inline constexpr uint32_t kConstantBanks = 18;
inline constexpr uint32_t kComputeConstantBanks = 8;
inline constexpr uint32_t kBankBytes = 0x10000;
inline constexpr uint32_t kMaxSharedBytes = 228 << 10;
inline constexpr uint32_t kMaxLocalBytes = 512 << 10;

// Where CUDA puts things in bank 0. Our programs follow it, so that a cubin needs no other code.
inline constexpr uint32_t kWorkgroupSizeOffset = 0;
inline constexpr uint32_t kWorkgroupCountOffset = 0xc;
inline constexpr uint32_t kStackPointerOffset = 0x28;
constexpr uint32_t parameter_offset(Chip chip) { return chip == Chip::sm90 ? 0x210 : 0x160; }
// Hopper keeps the start of shared memory for itself.
constexpr uint32_t shared_offset(Chip chip) { return chip == Chip::sm90 ? 0x400 : 0; }

// A texture handle holds a header's index, and above it a sampler's.
inline constexpr unsigned kSamplerShift = 20;

// A buffer's entry: its address, then its size rounded down to 1, 2, 4, 8 and 16 bytes.
inline constexpr uint32_t kBufferEntryBytes = 32;
constexpr uint32_t buffer_limit_offset(unsigned access_log2) { return 8 + 4 * access_log2; }

enum class Content : uint8_t {
  literal,
  push_constants,
  constant_data,
  uniform_buffer,  // Its bytes, as a whole bank.
  buffer,          // The start of a buffer's entry.
  constant_data_address,
  handle,  // Of a texture or image, a sampler, or both.
  image_size,
  workgroup_size,
  workgroup_count,
  first_vertex,
  base_instance,
  draw_index,
  stack_pointer,     // The end of a lane's local memory.
  sample_positions,  // Two floats for each of 16 samples.
};

// Bytes of a constant bank that the driver fills.
struct BankEntry {
  Content content = Content::literal;
  uint32_t bank = 0;
  uint32_t offset = 0;
  uint32_t bytes = 4;
  uint32_t value = 0;  // Of a literal.
  std::optional<DescriptorId> descriptor;
  std::optional<DescriptorId> sampler;
  bool required = true;  // Otherwise it is zero if nothing is bound.
};

// Four components of attribute space that hold a vertex attribute.
struct AttributeSlot {
  uint32_t address = 0;
  uint32_t location = 0;
};

struct LaunchState final : caprock::LaunchState {
  uint32_t registers = 0;
  uint32_t local_bytes = 0;  // For each lane.
  std::vector<BankEntry> constants;
  std::vector<AttributeSlot> inputs;  // Those that are not at kAttrGeneric + 16 * location.
  ProgramHeader header;
  bool shades_samples = false;
  // Other compilers read registers that they never wrote, for values that are undefined.
  bool reads_unwritten_registers = false;
  // Mesa sets no convergence barriers, and relies on lanes meeting again where they can.
  bool relies_on_reconvergence = false;
};

const LaunchState& launch_state(const Program& program);

nlohmann::json launch_to_json(Chip chip, const Program& program);
// Takes our JSON, or that of a Mesa dump.
Program program_from_json(Chip chip, const nlohmann::json& json, std::span<const uint8_t> code);

}  // namespace caprock::nouveau
