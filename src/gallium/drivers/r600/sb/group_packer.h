#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "gallium/drivers/r600/isa/read_ports.h"
#include "gallium/drivers/r600/sb/slots.h"

namespace caprock::r600::sb {

// Gives webs their channels, and keeps the number of live values in each.
class Channels {
 public:
  explicit Channels(Shader& shader);

  // The channels that a value may still take, as a mask.
  unsigned allowed(ValueId value) const {
    const Value& web = values_[values_[value].web];
    return web.chan != kNoChannel ? 1U << web.chan : ~taken_[web.bundle] & 0xfU;
  }
  bool is_placed(ValueId value) const { return channel(value) != kNoChannel; }
  uint8_t channel(ValueId value) const { return values_[values_[value].web].chan; }
  // The preferred one of a mask's channels, or else the emptiest.
  unsigned choose(ValueId value, unsigned mask) const;
  void place(ValueId value, unsigned channel);
  void unplace(ValueId value);

  void define(ValueId value);
  void use(ValueId value);
  int live_values() const { return live_[0] + live_[1] + live_[2] + live_[3]; }

 private:
  std::vector<Value>& values_;
  std::vector<uint8_t> taken_;  // By bundle.
  std::vector<uint32_t> uses_left_;
  std::array<int, kChannels> live_{};
};

// Fills the groups of ALU clauses, one at a time, within the limits of slots, read ports, literals
// and constant cache lines.
class GroupPacker {
 public:
  GroupPacker(Shader& shader, Channels& channels);

  void begin_clause();
  // Whether that many more groups of the largest size fit the clause.
  bool has_room(unsigned groups) const {
    return words_ + groups * (kMaxSlots + kMaxLiterals / 2) <= kMaxAluClauseWords;
  }

  bool empty() const { return entries_.empty(); }
  bool has_vector_slot() const { return (occupied_ & 0xf) != 0xf; }
  bool has_trans_slot() const { return has_trans_ && !(occupied_ >> kTransSlot); }
  bool full() const { return closed_ || (!has_vector_slot() && !has_trans_slot()); }

  // Each either succeeds or changes nothing. Without `may_overflow`, the transcendental slot is
  // kept for instructions that need it.
  bool try_add(Instr& instr, bool may_overflow);
  // A product, then the multiply-adds that each take the one before as their addend.
  bool try_add_dot(std::span<Instr* const> parts);

  // Appends the group's instructions to the block, and starts the next.
  void finish_group(Block& block);

 private:
  struct Entry {
    Instr* instr;
    uint8_t first_reads;  // In `reads_`.
    uint8_t num_reads;
    bool movable;  // It chose its channel here, and may choose another.
  };
  struct Constants {
    KcachePorts ports;
    KcacheLines lines;
    InlineVector<uint32_t, kMaxLiterals> literals;
  };
  struct Placement {
    uint8_t slot;
    uint8_t chan;
    uint8_t mask;
  };
  struct Producer {
    uint32_t group = 0;
    Forward slot = Forward::none;
  };

  ValueId register_result(const Instr& instr) const;
  unsigned allowed_channels(const Instr& instr) const;
  bool find_placement(const Instr& instr, bool may_overflow, Placement& placement);
  bool find_vector_slot(const Instr& instr, Placement& placement);
  bool vacate(unsigned mask);
  bool add_constants(const Instr& instr, std::span<const Operand> sources,
                     Constants& constants) const;
  Forward forward_of(const Instr& instr, const Operand& operand) const;
  PortRead port_read(const Instr& instr, const Operand& operand) const;
  void add_reads(const Instr& instr, const Placement& placement);
  bool reserve_ports(size_t first_new);
  void enter(Instr& instr, const Placement& placement, unsigned first_reads, unsigned num_reads);

  Shader& shader_;
  Channels& channels_;
  bool has_trans_;
  std::vector<Producer> producers_;  // By value.
  uint32_t group_ = 1;
  unsigned words_ = 0;

  InlineVector<Entry, kMaxSlots> entries_;
  InlineVector<SlotReads, kMaxSlots> reads_;
  GprPorts ports_;
  Constants constants_;
  unsigned occupied_ = 0;
  bool closed_ = false;        // By a barrier, which stands alone.
  bool has_control_ = false;   // A group has at most one kill or branch.
  bool has_overflow_ = false;  // The transcendental slot is used because a vector slot is taken.
};

}  // namespace caprock::r600::sb
