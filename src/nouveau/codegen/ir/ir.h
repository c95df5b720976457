#pragma once

// nv50_ir. It stays in SSA form to the end: allocation only gives each value a register. Every
// instruction but phi, merge and split is one machine instruction.

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "compiler/backend/liveness.h"
#include "nouveau/codegen/names.h"
#include "nouveau/isa/inst.h"
#include "util/arena.h"
#include "util/flags.h"
#include "util/intrusive_list.h"
#include "util/small_vector.h"

namespace caprock::nouveau {

struct BasicBlock;
struct Instruction;

using ValueId = uint32_t;
inline constexpr ValueId kNoValue = UINT32_MAX;

enum class File : uint8_t {
  none,  // A gap among the outputs.
  gpr,
  predicate,
  flags,
  address,
  spill,  // A word of local memory, which `mov` and `phi` treat as a register.
  // Selection hands out the registers of these two.
  uniform,
  barrier,
  immediate,
  // Symbols.
  constant,
  input,
  output,
  buffer,
  global,
  shared,
  local,
  system_value,
};
constexpr bool is_register(File file) { return file > File::none && file < File::immediate; }
constexpr bool is_preassigned(File file) { return file == File::uniform || file == File::barrier; }

struct Value {
  static constexpr int32_t kUnallocated = -1;

  unsigned words() const { return (size + 3U) / 4; }

  Instruction* def = nullptr;
  uint32_t uses = 0;           // Kept current until allocation.
  ValueId join = kNoValue;     // What it was coalesced with.
  int32_t reg = kUnallocated;  // In halves for a GPR of two bytes.
  File file = File::none;
  uint8_t size = 4;  // In bytes; 1 for a predicate.
};

enum class Modifier : uint8_t { none = 0, not_ = 1, sat = 2, neg = 4, abs = 8 };
constexpr bool is_flag_enum(Modifier) { return true; }
constexpr Modifier toggled(Modifier set, Modifier bit) {
  return has_any(set, bit) ? set & ~bit : set | bit;
}

struct Operand {
  static constexpr Operand immediate(uint32_t bits) {
    return {File::immediate, Modifier::none, 0, bits, kNoValue, 0};
  }
  static constexpr Operand symbol(File file, uint32_t offset, ValueId indirect = kNoValue) {
    return {file, Modifier::none, 0, offset, indirect};
  }
  static constexpr Operand constant(uint32_t bank, uint32_t offset, ValueId indirect = kNoValue) {
    return {File::constant, Modifier::none, static_cast<uint16_t>(bank), offset, indirect};
  }
  static constexpr Operand system_value(Semantic name, uint32_t index = 0) {
    return {File::system_value, Modifier::none, static_cast<uint16_t>(name), index};
  }

  bool is_immediate() const { return file == File::immediate; }
  bool is_zero() const { return is_immediate() && bits == 0 && second == 0; }
  bool has(Modifier modifier) const { return has_any(modifiers, modifier); }
  bool operator==(const Operand&) const = default;

  File file = File::none;
  Modifier modifiers = Modifier::none;
  uint16_t index = 0;         // A bank, a buffer or a Semantic.
  uint32_t bits = 0;          // An immediate, a signed offset, or a system value's index.
  ValueId value = kNoValue;   // The register, or a symbol's indirect address.
  ValueId second = kNoValue;  // A symbol's second index; an immediate's upper half.
};
static_assert(sizeof(Operand) == 16);

enum class Trait : uint16_t {
  none = 0,
  join = 1 << 0,
  exit = 1 << 1,
  saturate = 1 << 2,
  ftz = 1 << 3,
  dnz = 1 << 4,
  per_patch = 1 << 5,
  indirect = 1 << 6,
  absolute = 1 << 7,
  // The rest print as annotations.
  uniform = 1 << 8,  // All lanes of a branch go the same way.
  coherent = 1 << 9,
  read_only = 1 << 10,  // Nothing writes the memory while the shader runs.
  bindless = 1 << 11,   // The handle is in a register.
  offset = 1 << 12,
  level_zero = 1 << 13,
};
constexpr bool is_flag_enum(Trait) { return true; }

// Sub-operations, with nv50_ir's numbers.
namespace sub_op {
inline constexpr uint16_t kMulHigh = 1;
inline constexpr uint16_t kShiftWrap = 1;
inline constexpr uint16_t kBfindShiftAmount = 1;
inline constexpr uint16_t kShfRight = 1, kShfHigh = 2, kShfWrap = 4;
inline constexpr uint16_t kAtomCas = 8, kAtomExch = 9;
inline constexpr uint16_t kMembarCta = 3, kMembarGpu = 7;
inline constexpr uint16_t kCctlInvalidateAll = 6;
inline constexpr uint16_t kPixldCoverage = 1, kPixldSample = 5;
inline constexpr uint16_t kQueryType = 1;
inline constexpr uint16_t kDotFirstSigned = 1, kDotSecondSigned = 2;
}  // namespace sub_op

struct TextureInfo {
  TexTarget target = TexTarget::d2;
  uint8_t mask = 0xf;
  uint8_t component = 0;  // That a gather reads.
  uint8_t sampler = 0;
  uint16_t resource = 0;  // The handle's word in bank 0.
};

// A function or built-in that `call` names.
struct Callee {
  std::string_view name;
  int32_t label = 0;
};

struct Instruction {
  static constexpr unsigned kInlineSources = 3;

  const OpInfo& info() const { return op_info(op); }
  bool has(Trait trait) const { return has_any(traits, trait); }
  bool is_guarded() const { return guard != kNoValue; }
  std::span<Operand> sources() const { return {src, num_sources}; }
  // For at most kInlineSources.
  void set_sources(std::initializer_list<Operand> operands) {
    num_sources = std::ranges::copy(operands, src).out - src;
  }

  // `visit` takes a ValueId&.
  template <class Visit>
  void for_each_use(Visit visit) {
    if (guard != kNoValue) visit(guard);
    for (Operand& source : sources()) {
      if (source.value != kNoValue) visit(source.value);
      if (source.file > File::immediate && source.second != kNoValue) visit(source.second);
    }
  }

  Instruction* prev = nullptr;
  Instruction* next = nullptr;
  Operand* src = nullptr;
  union {
    BasicBlock* target = nullptr;
    const Callee* callee;  // Of `call`.
  };
  InlineVector<ValueId, 4> defs;
  uint32_t num_sources = 0;
  ValueId guard = kNoValue;
  uint32_t line = 0;  // In the shader's source or, once parsed, in the IR's text.
  Op op = Op::nop;
  DataType type = DataType::none;
  DataType source_type = DataType::none;
  CondCode guard_condition = CondCode::ne;  // On a predicate, `eq` is "not".
  CondCode condition = CondCode::always;
  RoundMode round = RoundMode::nearest;
  InterpMode interp = InterpMode::pass;
  InterpPlace place = InterpPlace::center;
  uint16_t sub_op = 0;
  Trait traits = Trait::none;
  TextureInfo texture;
  Control control;  // From Phase::scheduled on.
  int8_t post_factor = 0;
};

struct Edge {
  BasicBlock* to = nullptr;
  EdgeType type = EdgeType::tree;

  bool operator==(const Edge&) const = default;
};

// A block falls through to the next unless it ends in an unguarded `bra` or `exit`.
struct BasicBlock {
  // Null if its last instruction is no branch.
  Instruction* branch() const {
    return !code.empty() && code.last()->op == Op::bra ? code.last() : nullptr;
  }
  bool falls_through() const;
  // The first instruction that is no phi, or null.
  Instruction* after_phis() const;

  IntrusiveList<Instruction> code;
  uint32_t id = 0;     // As printed.
  uint32_t index = 0;  // In Function::blocks.
  uint32_t line = 0;
  ArenaVector<Edge> successors;
  ArenaVector<BasicBlock*> predecessors;  // In the order of the blocks, as are a phi's sources.
  BasicBlock* idom = nullptr;
  ArenaVector<BasicBlock*> frontier;
};

enum class Phase : uint8_t { ssa, allocated, scheduled };

struct LiveInterval {
  ValueId value;
  std::vector<backend::Interval> ranges;
};

class Function {
 public:
  ValueId add_value(File file, unsigned size = 4) {
    values.push_back({.file = file, .size = static_cast<uint8_t>(size)});
    return values.size() - 1;
  }
  Operand operand(ValueId id) const { return {values[id].file, Modifier::none, 0, 0, id}; }

  // Neither is part of the function yet.
  BasicBlock* make_block();
  Instruction* make_instruction(Op op, DataType type, unsigned num_sources);

  // Records the instruction as its results' definition and its sources' user.
  void note(Instruction& instruction) {
    for (ValueId def : instruction.defs) values[def].def = &instruction;
    instruction.for_each_use([this](ValueId id) { ++values[id].uses; });
  }
  void forget_uses(Instruction& instruction) {
    instruction.for_each_use([this](ValueId id) { --values[id].uses; });
  }

  // Derives edges, dominators and frontiers from the blocks' order and their branches.
  void update_cfg();

  Arena arena;
  std::string_view name = "MAIN";
  int32_t label = -1;
  std::vector<ValueId> outs;
  std::vector<ValueId> ins;
  std::vector<BasicBlock*> blocks;
  std::vector<Value> values;
  Phase phase = Phase::ssa;
  // Spill slots follow the arrays in local memory, or with a stack pointer lie below them.
  uint32_t array_bytes = 0;
  uint32_t spill_slots = 0;
  ValueId stack_pointer = kNoValue;
  uint32_t line = 0;                         // That new instructions get.
  std::vector<uint32_t> spilled_lines;       // Where the values in spill slots are written.
  std::vector<LiveInterval> live_intervals;  // Only for printing.

 private:
  uint32_t next_block_id_ = 0;
};

constexpr bool is_float(DataType type) { return type >= DataType::f16 && type <= DataType::f64; }
constexpr bool is_signed(DataType type) {
  return type == DataType::s8 || type == DataType::s16 || type == DataType::s32 ||
         type == DataType::s64;
}
inline unsigned size_of(DataType type) { return data_type_info(type).bytes; }
DataType type_of_size(unsigned bytes);

// Whether it reads other lanes, or waits for them.
bool needs_convergence(const Instruction& instruction);
// Whether it must keep its place among others of which this holds.
bool is_ordered(const Instruction& instruction);

}  // namespace caprock::nouveau
