#pragma once

// Reads bytecode straight into SSA form, by keeping the operand that each register holds.

#include <deque>
#include <string_view>
#include <vector>

#include "gallium/drivers/r600/sb/builder.h"
#include "gallium/drivers/r600/sb/from_bytecode/from_bytecode.h"

namespace caprock::r600::sb {

class BytecodeReader {
 public:
  BytecodeReader(const Bytecode& code, const LaunchState& launch, Shader& shader);

  void run();

 private:
  // By cell. None stands for a register not yet written, or an array element not yet read.
  using Registers = std::vector<Operand>;
  static constexpr unsigned kPredicateCell = kNumGprs * kChannels;
  static constexpr unsigned kIndexCell = kPredicateCell + 1;
  static constexpr unsigned kCells = kIndexCell + 2;
  static constexpr unsigned kNoArray = UINT32_MAX;

  struct OpenRegion {
    Region* region;
    bool is_loop = false;
    uint32_t start;
    uint32_t skips_to = 0;  // Where its JUMP or ELSE goes if no lane is left.
    Registers at_entry;
    std::vector<Registers> departs;
    std::vector<Registers> repeats;
  };

  // from_bytecode.cpp
  [[noreturn]] void refuse(std::string_view what) const;
  void declare_arrays();
  void declare_inputs();
  void read_cf(const CfEntry& entry);
  void read_flow(const CfInst& inst);
  void begin_if(Operand condition);
  void begin_else();
  void end_if();
  void begin_loop(const CfInst& inst);
  void end_loop(const CfInst& inst);
  void leave_list(Jump kind, OpenRegion& target);
  void merge_departs(const OpenRegion& open);
  std::vector<bool> written_in(uint32_t first, uint32_t end) const;

  bool is_element(unsigned cell) const;
  Operand read_cell(unsigned cell);
  void write_cell(unsigned cell, Operand value);
  Operand read_register(unsigned gpr, unsigned chan) { return read_cell(gpr * kChannels + chan); }
  Operand index_of(IndexMode mode) const;

  // from_bytecode_alu.cpp
  void read_alu_clause(const CfEntry& entry);
  void read_group(const AluGroup& group);
  Operand read_source(const AluGroup& group, const AluInst& inst, const AluSource& source);
  Operand compute(const AluInst& inst, unsigned slot, Operand enabled);
  Operand compute_across_slots(const AluInst& inst, unsigned slot);
  Operand compare(const AluInst& inst, unsigned slot, Operand enabled);
  Operand apply_effect(const AluInst& inst, unsigned slot, Operand enabled);
  void write_result(const AluInst& inst, Operand result, Operand enabled);
  Operand select(Operand enabled, Operand value, Operand otherwise);

  // from_bytecode_memory.cpp
  void read_fetch_clause(const CfEntry& entry);
  void read_fetch(const FetchInst& inst, std::span<Operand> sources);
  Operand read_selected(unsigned gpr, unsigned selector);
  void read_export(const CfInst& inst);
  void read_memory_write(const CfInst& inst);

  const Bytecode& code_;
  const LaunchState& launch_;
  Shader& shader_;
  Builder b_;

  uint32_t address_ = 0;
  Registers registers_;
  std::vector<unsigned> array_of_;  // By cell.
  std::vector<OpenRegion> open_;
  bool pushed_ = false;  // By a PUSH whose condition has yet to come.
  bool writes_buffers_ = false;

  // Within an ALU clause.
  std::array<KcacheLock, kKcacheSets> locks_{};
  std::array<std::array<Operand, 3>, kMaxSlots> sources_;
  std::array<Operand, kMaxSlots> results_;
  std::array<Operand, kMaxSlots> previous_;
  std::deque<Operand> lds_queue_;
  bool pops_queue_ = false;
  Operand address_register_;
  Operand next_address_register_;
  Operand branch_condition_;
};

inline Operand or_zero(Operand operand) {
  return operand.is_none() ? Operand::literal(0) : operand;
}

}  // namespace caprock::r600::sb
