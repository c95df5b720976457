#pragma once

// The G4 IR: blocks of instructions close to the hardware's, on variables that are not in SSA form.

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "intel/dev/device_info.h"
#include "intel/isa/messages.h"
#include "intel/visa/g4/opcodes.h"
#include "intel/visa/g4/operand.h"
#include "intel/visa/g4/passes.h"
#include "util/arena.h"
#include "util/intrusive_list.h"

namespace caprock::visa::g4 {

using intel::CondMod;

struct Block;
struct Edge;

enum Slot : uint8_t {
  kSrc0,
  kSrc1,
  kSrc2,
  kSrc3,
  kPredicate,
  kAccSrc,  // The implicit accumulators.
  kDst,
  kCondMod,
  kAccDst,
  kSlotCount,
};
constexpr Slot source_slot(unsigned index) { return static_cast<Slot>(index); }
constexpr bool is_result(Slot slot) { return slot >= kDst; }
std::string_view slot_name(Slot slot);

struct Inst {
  Operand& dst() const { return *operands[kDst]; }
  Operand& src(unsigned index) const { return *operands[index]; }
  bool has(Slot slot) const { return operands[slot] != nullptr; }
  // Those of the four source slots that are filled; they come first.
  std::span<Operand* const> sources() const {
    size_t count = 0;
    while (count <= kSrc3 && operands[count]) ++count;
    return {operands.data(), count};
  }
  // A predicate on `sel` chooses a source; on anything else it keeps channels from writing.
  bool writes_conditionally() const { return has(kPredicate) && op != Op::sel; }
  // A move that keeps the bits.
  bool is_raw_move() const;

  Inst* prev = nullptr;
  Inst* next = nullptr;
  Block* block = nullptr;
  std::array<Operand*, kSlotCount> operands{};

  Op op = Op::mov;
  Lanes lanes;
  CondMod condition = CondMod::none;  // On sel and csel it writes no flag.
  intel::MathFunction math = intel::MathFunction::none;
  uint8_t bfn_table = 0;
  bool saturate = false;
  bool predicate_inverse = false;
  bool eot = false;
  intel::Systolic systolic;
  uint16_t data_bytes = 0;  // What a send's response fills, or a spill or fill moves.
  intel::Message message;   // With its lengths.
  uint32_t number = 0;  // A spill's or fill's offset; a relocation's symbol, times 2, plus half.
  Block* target = nullptr;

  uint32_t position = 0;  // Scratch space for passes.
  uint32_t line = 0;

  // Def-use chains; see def_use.h.
  Edge* first_use = nullptr;
  Edge* first_def = nullptr;
  uint32_t use_count = 0;
  bool is_live_out = false;     // Another block, or another trip of a loop, may read a result.
  bool is_overwritten = false;  // Its block writes all of `dst` again.
};

// Blocks stand in the order of the code. A branch ends its block, and a join starts one.
struct Block {
  Inst* branch() const {
    return !insts.empty() && is_branch(insts.last()->op) ? insts.last() : nullptr;
  }

  IntrusiveList<Inst> insts;
  uint32_t index = UINT32_MAX;
  bool is_divergent = false;  // Channels may be waiting at a later join.
};

// The device, and what IGC's finalizer asks of it that the device table does not say.
struct Platform {
  explicit Platform(const intel::DeviceInfo& info)
      : device(&info),
        avoids_dst_src_overlap(info.ver() >= 11),
        avoids_send_overlap(info.ver() == 11) {}

  unsigned grf_bytes() const { return device->grf_bytes; }
  // The dwords of one register.
  unsigned native_width() const { return device->min_simd_width; }
  bool has_dot_product() const { return device->ver() < 10; }
  bool restricts_accumulator_moves() const { return device->verx10 >= 125; }
  // Otherwise only moves take bytes, and only moves, shifts and additions take 64-bit integers.
  bool has_byte_alu() const { return grf_bytes() == 32; }
  bool has_narrow_dpas_result() const { return grf_bytes() == 64; }

  const intel::DeviceInfo* device;
  bool avoids_dst_src_overlap;
  bool avoids_send_overlap;
};

class Kernel {
 public:
  explicit Kernel(const Platform& target);

  Declare* add_declare(File file, uint32_t size, std::string_view declare_name = {});
  Declare* add_alias(Declare* parent, uint32_t offset, uint32_t size, std::string_view alias_name);
  Declare* add_architecture_register(intel::Arf arf, uint32_t size, std::string_view arf_name);
  Declare* add_temporary(File file, uint32_t size);

  // A block has no place until it is appended.
  Block* make_block() { return arena.make<Block>(); }
  void append(Block* block);
  // A copy of an instruction, with operands of its own, in no block and with no chains.
  Inst* clone(const Inst& inst);
  static void remove(Inst& inst) { inst.block->insts.remove(&inst); }

  // Gives `inst` a copy of the operand, and works out its bounds.
  void set(Inst& inst, Slot slot, const Operand& operand);
  // After a change to an instruction that moves its operands' bounds.
  void update_bounds(Inst& inst);

  // The blocks that one channel may run next.
  InlineVector<Block*, 2> successors(const Block& block) const;

  Arena arena;
  Platform platform;
  std::string name;
  std::vector<Declare*> declares;
  std::vector<Block*> blocks;
  std::vector<std::string_view> symbols;
  Declare* accumulator = nullptr;
  Declare* payload = nullptr;  // From r0 on: all that the thread starts with or loads first.

  uint32_t simd_width = 8;
  uint32_t per_thread_input_bytes = 0;
  uint32_t cross_thread_input_bytes = 0;
  uint32_t scratch_bytes = 0;
  std::vector<uint32_t> spilled_lines;  // Where the values in scratch are written.
  Declare* spill_address = nullptr;     // Where spills need a register for their messages.

  Pass last_pass = Pass::translate;
  bool has_chains = false;
};

// What an operand in this slot reads or writes. An indirect one's bounds are its address's.
Bounds compute_bounds(const Platform& platform, const Inst& inst, Slot slot,
                      const Operand& operand);

// The widest source type's size, in which the instruction computes. Bytes are widened to words.
unsigned execution_bytes(const Inst& inst);

}  // namespace caprock::visa::g4
