#pragma once

// Whole programs to machine code and back. Addresses count 64-bit words.

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "compiler/program/program.h"
#include "gallium/drivers/r600/isa/instruction.h"
#include "util/small_vector.h"

namespace caprock::r600 {

inline constexpr unsigned kWordBytes = 8;
inline constexpr unsigned kFetchWords = 2;

// ALU instructions that issue together, and the literals that follow them.
struct AluGroup {
  unsigned words() const { return insts.size() + div_round_up(literals.size(), 2); }

  uint32_t address = 0;
  InlineVector<AluInst, kMaxSlots> insts;
  std::array<uint8_t, kMaxSlots> slots{};  // The unit that each instruction goes to.
  InlineVector<uint32_t, kMaxLiterals> literals;
};

// A control flow instruction, with its clause if it starts one.
struct CfEntry {
  CfInst inst;
  uint32_t first = 0;  // In Bytecode::groups or Bytecode::fetches.
  uint32_t size = 0;
};

struct Bytecode {
  std::span<const AluGroup> groups_of(const CfEntry& entry) const {
    if (entry.inst.info().kind != CfKind::alu) return {};
    return {groups.data() + entry.first, entry.size};
  }
  std::span<const FetchInst> fetches_of(const CfEntry& entry) const {
    if (entry.inst.info().kind != CfKind::fetch) return {};
    return {fetches.data() + entry.first, entry.size};
  }
  // The four sets of the ALU clause that `cf[address]` starts, with those of its ALU_EXT.
  std::array<KcacheLock, kKcacheSets> kcache_of(uint32_t address) const;
  bool ends_program(const CfInst& inst) const {
    return chip == Chip::cayman ? inst.op == CfOp::cf_end : inst.end_of_program;
  }

  Chip chip = Chip::cypress;
  std::vector<CfEntry> cf;  // By address.
  std::vector<AluGroup> groups;
  std::vector<FetchInst> fetches;
  uint32_t words = 0;  // With any padding.
};

// Bytes that are no program are bad input, reported with their offset.
Bytecode decode(Chip chip, std::span<const uint8_t> code);

// Gives each clause its address and count, behind the control flow instructions.
void lay_out_clauses(Bytecode& program);
std::vector<uint8_t> encode(const Bytecode& program);

// Instructions, loops, and ALU groups as cycles.
Statistics count_instructions(const Bytecode& program);

std::string disassemble(const Bytecode& program);
std::string to_string(const CfInst& inst);
std::string to_string(const AluInst& inst, std::span<const uint32_t> literals);
std::string to_string(const FetchInst& inst);

}  // namespace caprock::r600
