// Machine code to a Bytecode. Every way in which bytes can fail to be a program ends here.

#include <algorithm>
#include <cstring>

#include "gallium/drivers/r600/isa/bytecode.h"
#include "gallium/drivers/r600/isa/listing.h"
#include "util/diagnostic.h"

namespace caprock::r600 {
namespace {

constexpr size_t kMaxProgramBytes = size_t{kWordBytes}
                                    << 22;  // What an ALU clause's address reaches.
constexpr uint64_t kLdsIndexOp = 17;

template <class... Args>
[[noreturn]] void fail_at(uint32_t address, fmt::format_string<Args...> format, Args&&... args) {
  fail_bad_input("offset {:#x}: {}", size_t{address} * kWordBytes,
                 fmt::format(format, std::forward<Args>(args)...));
}

class Decoder {
 public:
  Decoder(Chip chip, std::span<const uint8_t> code) : code_(code) {
    if (code.size() > kMaxProgramBytes)
      fail_bad_input("the bytecode is larger than the {} bytes a program can have",
                     kMaxProgramBytes);
    program_.chip = chip;
    program_.words = code.size() / kWordBytes;
    if (code.empty()) fail_at(0, "there is no instruction");
    if (code.size() % kWordBytes)
      fail_at(program_.words, "the bytecode ends inside an instruction");
    owned_.resize(program_.words);
  }

  Bytecode run() {
    decode_control_flow();
    for (uint32_t address = 0; address < program_.cf.size(); ++address) decode_target(address);
    for (uint32_t address = program_.cf.size(); address < program_.words; ++address)
      if (!owned_[address] && word(address)) fail_at(address, "these bytes belong to no clause");
    return std::move(program_);
  }

 private:
  uint64_t word(uint32_t address) const {
    uint64_t bits = 0;
    std::memcpy(&bits, code_.data() + size_t{address} * kWordBytes, kWordBytes);
    return bits;
  }

  void require_decoded(isaspec::Failure failure, uint32_t address, std::string_view kind) const {
    if (!failure) return;
    const std::string_view field = failure;
    fail_at(address, "{:016x} is no {} instruction of {}: bad {}", word(address), kind,
            chip_name(program_.chip), field == "op" ? "opcode" : field);
  }

  // They run up to the first clause.
  void decode_control_flow() {
    uint32_t end = program_.words;
    bool ends = false;
    for (uint32_t address = 0; address < end; ++address) {
      CfInst& inst = program_.cf.emplace_back().inst;
      require_decoded(decode_inst(program_.chip, {word(address), 0}, inst), address,
                      "control flow");
      const CfKind kind = inst.info().kind;
      if (kind == CfKind::alu || kind == CfKind::fetch) {
        if (inst.addr <= address)
          fail_at(address, "the clause starts among control flow instructions");
        end = std::min(end, inst.addr);
      }
      ends |= program_.ends_program(inst);
    }
    if (!ends) fail_at(end, "no instruction before this offset ends the program");
  }

  void decode_target(uint32_t address) {
    CfEntry& entry = program_.cf[address];
    const CfInst& inst = entry.inst;
    if (inst.info().jumps && inst.addr > program_.cf.size())
      fail_at(address, "{} leads to offset {:#x}, which is no control flow instruction",
              inst.info().name, size_t{inst.addr} * kWordBytes);
    if (inst.op == CfOp::alu_ext && (address + 1 == program_.cf.size() ||
                                     program_.cf[address + 1].inst.info().kind != CfKind::alu))
      fail_at(address, "no ALU clause follows ALU_EXT");
    if (inst.info().kind == CfKind::alu) decode_alu_clause(entry, claim(address, 1));
    if (inst.info().kind == CfKind::fetch) decode_fetch_clause(entry, claim(address, kFetchWords));
  }

  // Returns the clause's end.
  uint32_t claim(uint32_t address, unsigned words_each) {
    const CfInst& inst = program_.cf[address].inst;
    const uint32_t end = inst.addr + (inst.count + 1) * words_each;
    if (end > program_.words)
      fail_at(address, "the clause runs to offset {:#x}, but the bytecode ends at {:#x}",
              size_t{end} * kWordBytes, code_.size());
    if (inst.addr % words_each) fail_at(address, "the fetch clause is not aligned to 16 bytes");
    for (uint32_t at = inst.addr; at < end; ++at) {
      if (owned_[at]) fail_at(address, "the clause overlaps another");
      owned_[at] = true;
    }
    return end;
  }

  void decode_fetch_clause(CfEntry& entry, uint32_t end) {
    entry.first = program_.fetches.size();
    for (uint32_t address = entry.inst.addr; address < end; address += kFetchWords) {
      FetchInst& inst = program_.fetches.emplace_back();
      require_decoded(decode_inst(program_.chip, {word(address), word(address + 1)}, inst), address,
                      "fetch");
      ++entry.size;
    }
  }

  void decode_alu_clause(CfEntry& entry, uint32_t end) {
    entry.first = program_.groups.size();
    for (uint32_t address = entry.inst.addr; address < end; ++entry.size) {
      AluGroup& group = program_.groups.emplace_back();
      group.address = address;
      decode_group(group, end);
      address += group.words();
    }
  }

  void decode_group(AluGroup& group, uint32_t end) const {
    uint32_t address = group.address;
    unsigned taken = 0;
    unsigned literals = 0;
    for (bool last = false; !last; ++address) {
      if (address == end) fail_at(group.address, "the clause ends inside this group");
      AluInst inst;
      require_decoded(decode_inst(program_.chip, {word(address), 0}, inst), address, "ALU");
      const unsigned slot = slot_of(program_.chip, inst, taken);
      if (taken >> slot & 1) fail_at(address, "slot {} of the group is taken", kSlotNames[slot]);
      taken |= 1U << slot;
      group.slots[group.insts.size()] = slot;
      group.insts.push_back(inst);
      for (unsigned i = 0; i < inst.info().sources; ++i)
        if (inst.src[i].is_literal()) literals = std::max(literals, inst.src[i].chan + 1U);
      last = inst.last;
    }
    for (; group.literals.size() < literals; ++address) {
      if (address == end) fail_at(group.address, "the clause ends before this group's literals");
      group.literals.push_back(word(address));
      group.literals.push_back(word(address) >> 32);
    }
  }

  std::span<const uint8_t> code_;
  Bytecode program_;
  std::vector<bool> owned_;
};

}  // namespace

isaspec::Failure decode_inst(Chip chip, const isaspec::Bits& bits, CfInst& inst) {
  const bool starts_alu_clause = bits[0] >> 61 & 1;
  if (const auto failure = (starts_alu_clause ? decode_cf_alu : decode_cf)(chip, bits, inst))
    return failure;
  IndexMode highest = inst.rat_index;
  for (const KcacheLock& lock : inst.kcache) highest = std::max(highest, lock.bank_index);
  return highest > IndexMode::index1 ? "index mode" : nullptr;
}

isaspec::Failure decode_inst(Chip chip, const isaspec::Bits& bits, AluInst& inst) {
  const uint64_t op3 = bits[0] >> 45 & 31;
  const auto decoder = op3 < 4              ? decode_alu_op2
                       : op3 == kLdsIndexOp ? decode_alu_lds
                                            : decode_alu_op3;
  if (const auto failure = decoder(chip, bits, inst)) return failure;
  return static_cast<int>(inst.pred_sel) == 1 ? "pred_sel" : nullptr;
}

isaspec::Failure decode_inst(Chip chip, const isaspec::Bits& bits, FetchInst& inst) {
  if (const auto failure = decode_fetch(chip, bits, inst)) return failure;
  return std::max(inst.resource_index, inst.sampler_index) > IndexMode::index1 ? "index mode"
                                                                               : nullptr;
}

unsigned slot_of(Chip chip, const AluInst& inst, unsigned taken) {
  if (chip == Chip::cayman) return inst.dst_chan;
  // Compilers disagree on which instructions the transcendental unit runs, so any may land there.
  return inst.info().unit == Unit::trans || (taken >> inst.dst_chan & 1) ? kTransSlot
                                                                         : inst.dst_chan;
}

Bytecode decode(Chip chip, std::span<const uint8_t> code) { return Decoder(chip, code).run(); }

}  // namespace caprock::r600
