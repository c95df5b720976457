#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "nouveau/codegen/ir/builder.h"
#include "nouveau/codegen/select/bank_layout.h"
#include "nouveau/codegen/select/select.h"

namespace caprock::nouveau {

// Each 32-bit word of a NIR value becomes one operand: a register, an immediate or a constant. A
// boolean is a predicate, and a narrower value has unknown upper bits.
class Selector {
 public:
  Selector(nir::Shader& shader, const Settings& settings, Function& function, LaunchState& launch);
  void run();

 private:
  using Words = InlineVector<Operand, 8>;

  struct LoopScope {
    BasicBlock* header;
    BasicBlock* exit;
    // Convergence barriers from these up are open inside what a jump leaves.
    unsigned break_depth;
    unsigned continue_depth;
  };
  struct PendingPhi {
    const nir::Phi* phi;
    unsigned word;
    BasicBlock* block;
    Instruction* instruction;
  };
  struct Access {
    Operand symbol;
    Operand in_bounds = kTrue;
  };
  struct Offset {
    Operand variable = kZero;
    uint32_t constant = 0;
  };

  // selector.cpp
  static unsigned words_in(const nir::Def& def) {
    return def.num_components * (def.bit_size == 64 ? 2 : 1);
  }
  std::span<Operand> define(const nir::Def& def);
  void define(const nir::Def& def, Operand word) { define(def)[0] = word; }
  Operand word(const nir::Def& def, unsigned index = 0) const {
    return words_[first_word_[def.index] + index];
  }
  Operand source(const nir::Instr& instr, unsigned index, unsigned component = 0) const {
    return word(*instr.src[index].def, component);
  }
  std::span<const Operand> words_of(const nir::Def& def) const {
    return std::span(words_).subspan(first_word_[def.index], words_in(def));
  }
  void select(const nir::Instr& instr);
  void select(const nir::Intrinsic& intrinsic);
  ValueId index_register(Operand operand) {
    return operand.is_zero() ? kNoValue : b_.in_register(operand).value;
  }
  ValueId fixed_register(File file, unsigned number, unsigned bytes);
  // Adds an instruction without register sources, or with only earlier such, to the entry.
  Instruction& at_entry(Instruction& instruction);

  // control_flow.cpp
  void select_list(const nir::CfList& list, bool ends_converged);
  void select_block(const nir::Block& block);
  void select_if(const nir::If& branch, bool may_stay_apart);
  void select_predicated(const nir::If& branch);
  void select_loop(const nir::Loop& loop, bool may_stay_apart);
  void select_jump(const nir::Jump& jump);
  void begin_phi(const nir::Phi& phi);
  void finish_phis();
  void enter(BasicBlock* block);
  Instruction& branch_to(BasicBlock* target, Operand condition = kTrue);
  void on_barrier(Op op, unsigned depth, BasicBlock* target = nullptr);
  bool open_barrier(const nir::CfNode& construct, BasicBlock* join);

  // alu.cpp
  void select(const nir::Alu& alu);
  void select_moves(const nir::Alu& alu);
  std::optional<Operand> select_float(const nir::Alu& alu);
  std::optional<Operand> select_integer(const nir::Alu& alu);
  std::optional<Operand> select_bits(const nir::Alu& alu);
  std::optional<Operand> select_comparison(const nir::Alu& alu);
  std::optional<Operand> select_conversion(const nir::Alu& alu);
  Operand select_double_extreme(const nir::Alu& alu);
  Operand resize_integer(const nir::Alu& alu, bool is_signed);
  Operand input(const nir::Alu& alu, unsigned index);
  Instruction& make_float(Op op, unsigned bits, std::initializer_list<Operand> sources);
  Operand convert(DataType to, DataType from, Operand value, RoundMode round, uint16_t part = 0);
  Operand find_lowest_bit(Operand value);

  // memory.cpp
  bool select_memory(const nir::Intrinsic& intrinsic);
  Offset split_offset(const nir::Def& offset, uint32_t base, uint32_t limit, bool wraps) const;
  Operand windowed(File file, const nir::Def& offset, uint32_t base);
  Access buffer_access(DescriptorTable table, const nir::Def& slot, const nir::Def& offset,
                       unsigned bytes, bool is_atomic);
  Access entry_access(uint32_t entry, Offset offset, unsigned bytes, bool is_atomic);
  Access access_of(const nir::Intrinsic& intrinsic, unsigned first_source, unsigned bytes,
                   bool is_atomic = false);
  Operand add_to_address(Operand low, Operand high, Operand offset);
  void load_from_bank(const nir::Intrinsic& load, uint32_t bank, const nir::Def& offset,
                      uint32_t base);
  void select_uniform_load(const nir::Intrinsic& load);
  void select_load(const nir::Intrinsic& load, const Access& access);
  void select_store(const nir::Intrinsic& store);
  void select_atomic(const nir::Intrinsic& atomic, unsigned address_sources);
  void select_barrier(const nir::Intrinsic& barrier);
  void finish_access(Instruction& instruction, const nir::Intrinsic& intrinsic, Operand in_bounds,
                     bool has_result);
  static void describe_atomic(Instruction& instruction, const nir::Intrinsic& atomic);
  Operand table_word(DescriptorTable table, Operand slot, uint32_t first_slot, unsigned entry_log2,
                     uint32_t within = 0);

  // texture.cpp
  void select(const nir::Tex& tex);
  bool select_image(const nir::Intrinsic& intrinsic);
  std::optional<Operand> texture_handle(const nir::Tex& tex, TextureInfo& info);
  Operand image_handle(const nir::Intrinsic& intrinsic);
  Operand packed_offsets(const nir::Tex& tex);
  Operand array_layer(const nir::Tex& tex);
  void gather_operands(const nir::Tex& tex, Instruction& instruction, Words& first, Words& second);
  std::array<Operand, 4> finish_texture(Instruction& instruction, const Words& first,
                                        const Words& second);

  // io.cpp
  bool select_io(const nir::Intrinsic& intrinsic);
  bool select_system_value(const nir::Intrinsic& intrinsic);
  void fetch_attributes(uint32_t address, std::span<Operand> words);
  Instruction& make_interpolation(uint32_t address, PixelInput mode, InterpPlace place,
                                  Operand offset);
  Operand flat_input(uint32_t address);
  Operand pixel_w(InterpPlace place, Operand offset);
  void select_interpolation(const nir::Intrinsic& load);
  Operand sample_offset(const nir::Intrinsic& barycentric);
  Operand sample_position(Operand sample, unsigned axis);
  Operand special(Semantic name, unsigned index = 0);
  void select_kill(Operand condition, bool terminates);
  void export_vertex();
  void export_pixel(std::vector<Operand>& registers);

  // lanes.cpp
  bool select_lanes(const nir::Intrinsic& intrinsic);
  Operand shuffle(ShuffleMode mode, Operand value, Operand lane, uint32_t bounds);
  Operand ballot(Operand predicate);
  Operand derivative(Operand value, unsigned bits, unsigned step, bool fine);

  nir::Shader& shader_;
  const Settings& settings_;
  Function& function_;
  LaunchState& launch_;
  BankLayout banks_;
  Builder b_;

  std::vector<uint32_t> first_word_;
  std::vector<Operand> words_;
  Operand guard_ = kTrue;  // Of the branch that is being predicated.
  Instruction* prologue_end_ = nullptr;

  std::vector<const nir::Block*> ends_with_;  // By block id.
  std::vector<bool> is_targeted_;
  std::vector<PendingPhi> phis_;
  std::vector<LoopScope> loops_;
  unsigned barrier_depth_ = 0;
  std::vector<ValueId> barriers_;
  bool deepest_needs_lanes_ = false;  // What holds the last barrier has derivatives or the like.

  std::vector<std::pair<uint32_t, ValueId>> buffer_addresses_;  // By entry.
  std::array<Operand, 2> pixel_w_;                              // At the centre and the centroid.
  std::vector<std::pair<uint32_t, Operand>> outputs_;           // By 4 * slot + component.
  std::optional<bool> helpers_are_harmless_;
};

}  // namespace caprock::nouveau
