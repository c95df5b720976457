#pragma once

// A kernel in vISA, the virtual instruction set: what `.visaasm` text says, and what NIR becomes.

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "intel/visa/kernel/opcodes.h"
#include "intel/visa/region.h"
#include "util/arena.h"
#include "util/diagnostic.h"

namespace caprock::visa {

using VariableId = uint32_t;
inline constexpr VariableId kNoVariable = UINT32_MAX;

// Every kernel starts with these variables.
// clang-format off
enum Predefined : VariableId {
  kNull, kR0, kGroupIdX, kGroupIdY, kGroupIdZ, kTimestamp, kHardwareId, kState, kControl,
  kChannelEnable, kSharedSurface, kStatelessSurface, kPredefinedCount,
};
// clang-format on

enum class VariableKind : uint8_t { general, predicate, address, surface, sampler };

struct Variable {
  uint32_t bytes() const { return elements * type_bytes(type); }

  std::string_view name;
  VariableKind kind = VariableKind::general;
  Type type = Type::ud;
  uint16_t alignment = 0;  // In bytes; 0 is the type's.
  uint32_t elements = 1;
  VariableId alias = kNoVariable;
  uint32_t alias_offset = 0;
};

// A variable that the thread starts with, `offset` bytes from r0.
struct Input {
  VariableId variable = 0;
  uint32_t offset = 0;
  uint32_t bytes = 0;
};

enum class OperandKind : uint8_t {
  region,      // V1(0,0)<1;1,0>, T6(0), A0(0)<1>
  raw,         // V1.32
  immediate,   // 0x4:d
  indirect,    // r[A0(0),8]<1,0>:d
  address_of,  // &V1
  variable,    // P1, T6, S0
  label,       // Its number is in `value`.
};

struct Operand {
  bool is_null() const { return variable == kNull; }

  OperandKind kind = OperandKind::immediate;
  Type type = Type::ud;
  Modifier modifier = Modifier::none;
  Region region;
  int16_t address_offset = 0;
  VariableId variable = kNoVariable;
  uint32_t offset = 0;  // In bytes.
  uint64_t value = 0;
};

// What an LSC instruction spells inside its operands: `V1:d32x2 bti(3)[4*V2+16]:a32`.
struct LscAccess {
  std::string_view shape;
  std::string_view model = "flat";
  Operand surface;
  int32_t scale = 1;
  int32_t immediate = 0;
  uint8_t address_bytes = 4;
};

struct Instruction {
  Op op = Op::label;
  Lanes lanes;  // Block accesses keep their number of owords in `size`.
  bool saturate = false;
  bool predicate_inverse = false;
  PredicateControl predicate_control = PredicateControl::each;
  VariableId predicate = kNoVariable;
  std::string_view suffix;  // What follows the opcode and a dot, without `.sat`: "lt", "RGBA".
  // In the order of the text. For LSC always: destination, two data sources, then the addresses.
  std::span<Operand> operands;
  const LscAccess* lsc = nullptr;
  uint32_t line = 0;
  uint32_t column = 0;
};

struct Kernel {
  // Rows in operands, and r0, are as long as the platform's registers.
  explicit Kernel(unsigned register_bytes);

  VariableId add_variable(const Variable& variable) {
    variables.push_back(variable);
    return variables.size() - 1;
  }

  Arena arena;
  unsigned grf_bytes;
  std::string name;
  std::vector<Variable> variables;
  std::vector<Input> inputs;
  std::vector<std::string_view> labels;  // Also subroutines and `faddr`'s symbols.
  std::vector<Instruction> instructions;

  uint32_t simd_width = 0;  // 0 where the text does not say.
  uint32_t per_thread_input_bytes = 0;
  uint32_t scratch_bytes = 0;  // The kernel's own; spills follow.
  uint32_t shared_bytes = 0;
};

// Bad input, at the instruction's line and column.
[[noreturn]] void throw_at(const Instruction& instruction, Status status, std::string message);

// Errors name a line and a column. The kernel refers to `text`, which must outlive it.
void read_kernel(std::string_view text, Kernel& kernel);

std::string print_kernel(const Kernel& kernel);

}  // namespace caprock::visa
