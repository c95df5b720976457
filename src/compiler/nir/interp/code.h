#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "compiler/nir/nir.h"
#include "compiler/program/pipeline_layout.h"

// A shader as a flat list of steps over registers. A register holds one component for each lane of
// a wave; every value and every scalar of a private variable has its own, since nothing recurses.
namespace caprock::nir::interp {

class Wave;
struct Step;

using Reg = uint32_t;
using Handler = void (*)(Wave&, const Step&);

// The first registers are the output slots' components. Some for handlers' own use follow.
inline constexpr Reg kOutputRegs = 4 * kMaxVaryingSlots;
inline constexpr Reg kStagingReg = kOutputRegs;
inline constexpr Reg kFirstFreeReg = kStagingReg + kMaxComponents;

// A step may write its result for all lanes, active or not. Where that would lose a value (after
// a loop that lanes leave at different times), the translator adds a masked copy.
struct Step {
  Handler run = nullptr;
  const Instr* instr = nullptr;  // Null in control steps and copies.
  Reg dst = 0;
  uint32_t first_operand = 0;
  uint32_t skip = 0;    // Where to go while no lane is active.
  uint32_t slot = 0;    // A control step's first word in Wave::masks, or a comparison's decision.
  uint32_t target = 0;  // A step to jump to; a branch's decision; an indexed array's length.
  // A deref's offset or stride; a count of registers; a block's number, or the first of each side
  // of an if.
  uint64_t amount = 0;
  Op op = Op::mov;       // ALU steps have this and the next two.
  uint8_t bit_size = 0;  // Of the unsized inputs.
  uint8_t components = 0;
  bool resumes = false;  // It runs even with no lane active, and may bring some back.

  const Intrinsic& intrinsic() const { return static_cast<const Intrinsic&>(*instr); }
};

// A descriptor, as the variable that declares it and an element of its array. It is the high half
// of a pointer into a buffer.
using DescriptorRef = uint32_t;
inline constexpr unsigned kElementBits = 16;

enum class SlotTable : uint8_t { ubo, ssbo, texture, sampler, image };

struct Code {
  struct SlotRange {
    uint32_t first_slot;
    uint32_t variable;
  };

  const Variable& variable(DescriptorRef ref) const;
  DescriptorId descriptor_id(DescriptorRef ref) const;
  DescriptorRef descriptor_in_slot(SlotTable table, uint64_t slot) const;

  std::unique_ptr<Shader> shader;
  std::vector<Step> steps;  // The entry point comes last, and ends with the list.
  std::vector<Reg> operands;
  uint32_t entry_step = 0;
  uint32_t registers = kFirstFreeReg;
  uint32_t masks = 0;
  uint32_t blocks = 0;
  uint32_t decisions = 0;
  uint32_t shared_bytes = 0;
  std::vector<std::pair<uint32_t, uint32_t>> zeroed_shared;  // Byte ranges with an initializer.
  bool has_barriers = false;
  bool sees_subgroups = false;
  bool can_discard = false;
  std::array<std::vector<SlotRange>, 5> slot_tables;  // By SlotTable, each sorted by slot.
};

std::unique_ptr<Code> translate(const Shader& shader);

}  // namespace caprock::nir::interp
