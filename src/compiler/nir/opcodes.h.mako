// Generated from opcodes.py.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "compiler/nir/alu_type.h"

namespace caprock::nir {

enum class Op : uint16_t {
% for op in opcodes:
  ${op.name},
% endfor
};

inline constexpr unsigned kNumOps = ${len(opcodes)};
inline constexpr unsigned kMaxAluInputs = 16;

struct OpInfo {
  std::string_view name;
  uint8_t num_inputs;
  uint8_t output_size;  // 0: the opcode works on each component on its own.
  AluType output_type;
  bool commutative;  // In its first two inputs.
  bool associative;
  bool is_conversion;
  bool may_be_undefined;
  int8_t first_unsized_input;  // Its width is the evaluation's `bit_size`; -1 if all are sized.
  std::array<uint8_t, kMaxAluInputs> input_sizes;  // 0: as many components as the result.
  std::array<AluType, kMaxAluInputs> input_types;
};

extern const std::array<OpInfo, kNumOps> kOpInfos;

inline const OpInfo& op_info(Op op) { return kOpInfos[static_cast<unsigned>(op)]; }

std::optional<Op> op_from_name(std::string_view name);

constexpr bool is_vec(Op op) { return op >= Op::vec2 && op <= Op::vec16; }

// mov for one component, else vecN. The count is 1 to 5, 8 or 16.
constexpr Op vec_op(unsigned components) {
  if (components <= 5) return static_cast<Op>(static_cast<unsigned>(Op::mov) + components - 1);
  return components == 8 ? Op::vec8 : Op::vec16;
}

// The opcode that converts to `to`, which is sized and not bool; mov if the types have the same bits.
Op conversion_op(AluType from, AluType to);

}  // namespace caprock::nir
