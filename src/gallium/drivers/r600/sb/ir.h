#pragma once

// sb's IR: scalar SSA in a tree of regions. A region is left by departing it and, if it is a loop,
// run again by repeating it. docs/r600.md shows the text form.

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "compiler/program/stage.h"
#include "gallium/drivers/r600/isa/alu_eval.h"
#include "gallium/drivers/r600/isa/instruction.h"
#include "util/arena.h"
#include "util/intrusive_list.h"
#include "util/small_vector.h"

namespace caprock::r600::sb {

struct Block;
struct Instr;

using ValueId = uint32_t;
inline constexpr ValueId kNoValue = UINT32_MAX;
inline constexpr uint16_t kNoGpr = UINT16_MAX;
inline constexpr uint8_t kNoChannel = UINT8_MAX;
inline constexpr uint8_t kNoSlot = UINT8_MAX;

enum class File : uint8_t { gpr, scratch, lds_queue };

struct Value {
  Instr* def = nullptr;  // Null for an input, whose register is fixed.
  uint32_t uses = 0;     // As count_uses or eliminate_dead_code left it.

  // Set by the coalescer. The values of a web share one channel of one register; the webs of a
  // bundle share a register. Each is named by one of its values.
  ValueId web = kNoValue;
  ValueId bundle = kNoValue;

  uint16_t gpr = kNoGpr;  // Or a scratch slot. A result that is only forwarded has none.
  uint8_t chan = kNoChannel;
  uint8_t preferred_chan = kNoChannel;
  File file = File::gpr;
};

// One channel of consecutive registers. Its elements are memory, not SSA values.
struct Array {
  uint16_t size = 0;
  uint16_t gpr = kNoGpr;
  uint8_t chan = 0;
  bool initialized = false;  // Its elements count as written when the shader starts.
};

enum class OperandKind : uint8_t { none, value, literal, kcache, parameter, special, element };

// Where a scheduled ALU instruction finds a value, if not in its register.
enum class Forward : uint8_t {
  pv_x,  // The slots of the previous group.
  pv_y,
  pv_z,
  pv_w,
  ps,
  dot,  // The addend of a multiply-add, from another slot of this group.
  none,
};

struct Operand {
  static constexpr Operand value(ValueId id) { return {id, OperandKind::value}; }
  static constexpr Operand literal(uint32_t bits) { return {bits, OperandKind::literal}; }
  static constexpr Operand real(float number) { return literal(std::bit_cast<uint32_t>(number)); }
  static constexpr Operand kcache(unsigned bank, unsigned dword) {
    return {bank << 14 | dword, OperandKind::kcache};
  }
  static constexpr Operand parameter(unsigned number, unsigned chan) {
    return {number * kChannels + chan, OperandKind::parameter};
  }
  static constexpr Operand special(uint16_t selected) { return {selected, OperandKind::special}; }
  static constexpr Operand element(unsigned array, unsigned index) {
    return {array << 16 | index, OperandKind::element};
  }

  bool operator==(const Operand&) const = default;
  bool is_none() const { return kind == OperandKind::none; }
  bool is_value() const { return kind == OperandKind::value; }
  bool is_literal() const { return kind == OperandKind::literal; }
  bool is_literal(uint32_t bits) const { return is_literal() && id == bits; }
  bool is_kcache() const { return kind == OperandKind::kcache; }
  bool is_element() const { return kind == OperandKind::element; }
  bool has_modifiers() const { return neg || abs; }
  bool reads_register() const { return is_value() && forward == Forward::none; }

  unsigned bank() const { return id >> 14; }
  unsigned constant() const { return id % (1U << 14) / kChannels; }  // In its bank.
  unsigned chan() const { return id % kChannels; }                   // Of a constant or parameter.
  unsigned array() const { return id >> 16; }
  unsigned array_index() const { return id & 0xffff; }

  // This operand as one with the given modifiers would read it. Literals absorb theirs.
  Operand modified(bool with_abs, bool with_neg) const {
    if (is_literal()) return literal(apply_source_modifiers(id, with_abs, with_neg));
    return {id, kind, with_abs ? with_neg : neg != with_neg, abs || with_abs};
  }
  Operand operator-() const { return modified(false, true); }

  uint32_t id = 0;
  OperandKind kind = OperandKind::none;
  bool neg = false;
  bool abs = false;
  Forward forward = Forward::none;
};

// The sources of each kind:
//   alu     the opcode's; INTERP_* has (J, I, parameter), and CUBE (x, y, z)
//   fetch   an index, or four coordinates and then four gradients twice or four offsets
//   write   four components, and for memory an address of four more
//   spill   a register, for a result in scratch; reload is the reverse
//   phi     one for each predecessor of its block
// The indices of a relative or indexed operand come last.
enum class InstrKind : uint8_t { alu, fetch, write, spill, reload, phi };

struct Instr {
  const AluInfo& info() const { return alu_info(op); }
  bool is(AluOp wanted) const { return kind == InstrKind::alu && op == wanted; }
  bool is(AluFamily family) const { return kind == InstrKind::alu && info().family == family; }
  bool is_copy() const {
    return is(AluOp::mov) && !clamp && !omod && !src[0].is_element() && !dst_element.is_element();
  }
  bool in_group() const { return slot != kNoSlot; }

  std::span<Operand> srcs() const { return {src, num_srcs}; }
  std::span<Operand> data_srcs() const { return {src, size_t{num_srcs} - num_indices}; }
  std::span<Operand> indices() const { return {src + num_srcs - num_indices, num_indices}; }
  // Those that nothing reads are kNoValue.
  std::span<ValueId> dsts() { return {dst.data(), num_dsts}; }
  std::span<const ValueId> dsts() const { return {dst.data(), num_dsts}; }
  Operand result(unsigned i = 0) const { return Operand::value(dst[i]); }

  Instr* prev = nullptr;
  Instr* next = nullptr;
  Block* block = nullptr;
  Operand* src = nullptr;
  // The fields that do not depend on registers.
  union {
    FetchInst* fetch = nullptr;
    CfInst* cf;
  };
  std::array<ValueId, 4> dst{kNoValue, kNoValue, kNoValue, kNoValue};
  Operand dst_element;  // Of a MOV into an array.
  uint32_t num_srcs = 0;
  uint32_t number = 0;  // For whichever pass is running.
  uint32_t line = 0;    // In the shader's source or, once parsed, in the IR's text.
  uint8_t num_indices = 0;
  uint8_t num_dsts = 0;
  InstrKind kind = InstrKind::alu;
  AluOp op = AluOp::nop;
  bool clamp = false;
  uint8_t omod = 0;
  bool ordered = false;  // A fetch of memory that the shader may write.

  // Set by the scheduler.
  bool in_clause = false;
  bool begins_clause = false;
  bool begins_group = false;
  uint8_t slot = kNoSlot;  // The first that it takes.
  std::array<uint8_t, 4> bank_swizzles{};
};

// An if region runs its first list where the PRED_SET that ends the block before it holds, and its
// second list elsewhere. A loop has one list. In a list, blocks alternate with regions, and the
// last block departs or repeats a region.
struct Region {
  bool is_loop() const { return !otherwise; }

  Region* parent = nullptr;
  Block* before = nullptr;
  Block* first = nullptr;
  Block* otherwise = nullptr;  // The first block of the second list.
  Block* after = nullptr;
  uint32_t id = 0;
};

enum class Jump : uint8_t { none, depart, repeat };

struct Block {
  bool dominates(const Block& other) const { return other.dom_first - dom_first < dom_count; }
  Block* jump_target() const { return jump == Jump::depart ? target->after : target->first; }
  // Null unless an if region follows. Once scheduled, this may be another slot of its group.
  Instr* branch() const { return opens && !opens->is_loop() ? instrs.last() : nullptr; }

  IntrusiveList<Instr>
      phis;  // The loop phis of the region it starts, or the phis of the one before.
  IntrusiveList<Instr> instrs;
  Region* parent = nullptr;
  Region* opens = nullptr;
  Region* target = nullptr;
  Jump jump = Jump::none;

  // Set by Shader::analyze_control_flow.
  uint32_t index = 0;
  uint32_t loop_depth = 0;
  uint32_t edge =
      0;  // Which source of the next block's phis it gives, if it jumps or starts a loop.
  ArenaVector<uint32_t> predecessors;
  Block* idom = nullptr;
  uint32_t dom_first = 0;
  uint32_t dom_count = 0;
};

class Shader {
 public:
  Shader(Chip for_chip, Stage for_stage) : chip(for_chip), stage(for_stage) {}

  ValueId add_value(Instr* def, File file = File::gpr) {
    values.push_back({.def = def, .file = file});
    return values.size() - 1;
  }
  ValueId add_input(unsigned gpr, unsigned chan);
  // In no block, with sources of kind none.
  Instr* make_instr(InstrKind kind, unsigned num_srcs);
  Block* add_block(Region* parent);

  // Null unless the operand is a value that an instruction defines.
  Instr* def_of(const Operand& operand) const {
    return operand.is_value() ? values[operand.id].def : nullptr;
  }

  // Call after changing the tree.
  void analyze_control_flow();

  Arena arena;
  Chip chip;
  Stage stage;
  std::vector<Block*> blocks;  // In program order.
  std::vector<Value> values;
  std::vector<ValueId> inputs;
  std::vector<Array> arrays;
  bool calls_fetch_shader = false;
  bool safe_math = false;  // Every rewrite keeps the bits of every float.

  uint32_t reserved_gprs = 0;  // Those that the hardware loads inputs into.
  uint32_t scratch_slots = 0;
  uint32_t line = 0;                    // That new instructions get.
  std::vector<uint32_t> spilled_lines;  // Where the values in scratch are written.
  // Set by allocation.
  bool is_allocated = false;
  uint32_t gpr_count = 0;
  uint32_t stack_entries = 0;
};

// Whether it holds anything that only allocation makes.
bool is_lowered(const Shader& shader);

// The nearest block that dominates both.
Block* common_dominator(Block* a, Block* b);

// The block whose phis `block` gives a source to, or null.
inline Block* phi_successor(const Block& block) {
  if (block.jump != Jump::none) return block.jump_target();
  return block.opens && block.opens->is_loop() ? block.opens->first : nullptr;
}

// The kinds of memory that an instruction reads and writes, as masks.
struct Effects {
  static constexpr uint32_t kBuffers = 1;  // Also kills and exports, which keep their order.
  static constexpr uint32_t kLds = 2;
  static constexpr uint32_t kScratch = 4;
  static constexpr unsigned kKinds = 8;  // The rest are shared among the arrays.

  bool any() const { return reads || writes; }

  uint32_t reads = 0;
  uint32_t writes = 0;
};

Effects effects_of(const Instr& instr);

// An ALU instruction that gives the same result wherever its sources are available.
inline bool is_pure(const Instr& instr) {
  if (instr.kind != InstrKind::alu || instr.info().family > AluFamily::select) return false;
  return instr.op != AluOp::mov || !(instr.src[0].is_element() || instr.dst_element.is_element());
}

inline bool is_interpolation(AluOp op) { return op >= AluOp::interp_xy && op <= AluOp::interp_z; }

// Whether it reads its sources in the other pixels of its quad too.
inline bool takes_derivatives(const Instr& instr) {
  if (instr.kind != InstrKind::fetch) return false;
  const FetchInst& fetch = *instr.fetch;
  return fetch.op == FetchOp::get_gradients_h || fetch.op == FetchOp::get_gradients_v ||
         fetch.info().level == FetchLevel::implicit || fetch.info().level == FetchLevel::bias;
}

// Whether the IR can hold the instruction: its meaning is known, on that chip.
bool is_supported(Chip chip, AluOp op);

// How many sources and results the IR's form of an ALU instruction has.
unsigned source_count(AluOp op);
unsigned result_count(AluOp op);
// The channel that a result must be in, or kNoChannel.
uint8_t fixed_channel(const Instr& instr, unsigned result);

// Whether the instruction can apply the operand's modifiers.
bool accepts_modifiers(const Instr& instr, const Operand& operand);

// Sources that hardware reads from one register.
struct SourceVector {
  std::span<Operand> operands;
  bool in_order = false;  // Operand k is read from channel k; otherwise there is a swizzle.
  bool selects_constants = false;  // The swizzle can give 0.0 and 1.0.
};

InlineVector<SourceVector, 3> source_vectors(const Instr& instr);

}  // namespace caprock::r600::sb
