// Clause layout, encoding and counting.

#include "gallium/drivers/r600/isa/bytecode.h"

#include <cstring>

#include "gallium/drivers/r600/isa/listing.h"
#include "util/diagnostic.h"

namespace caprock::r600 {
namespace {

class Encoder {
 public:
  explicit Encoder(const Bytecode& program)
      : chip_(program.chip), code_(size_t{program.words} * kWordBytes) {}

  template <class Inst>
  void put(uint32_t address, const Inst& inst, unsigned words = 1) {
    isaspec::Bits bits;
    if (const isaspec::Failure field = encode_inst(chip_, inst, bits))
      fail_finding("{} cannot encode the {} of {}", chip_name(chip_), field, inst.info().name);
    std::memcpy(at(address), bits.data(), words * kWordBytes);
  }

  void put(const AluGroup& group) {
    uint32_t address = group.address;
    for (const AluInst& inst : group.insts) put(address++, inst);
    if (!group.literals.empty())
      std::memcpy(at(address), group.literals.data(), 4 * group.literals.size());
  }

  std::vector<uint8_t> finish() { return std::move(code_); }

 private:
  uint8_t* at(uint32_t address) { return code_.data() + size_t{address} * kWordBytes; }

  Chip chip_;
  std::vector<uint8_t> code_;
};

}  // namespace

isaspec::Failure encode_inst(Chip chip, const CfInst& inst, isaspec::Bits& bits) {
  const CfKind kind = inst.info().kind;
  return (kind == CfKind::alu || kind == CfKind::alu_ext ? encode_cf_alu : encode_cf)(chip, inst,
                                                                                      bits);
}

isaspec::Failure encode_inst(Chip chip, const AluInst& inst, isaspec::Bits& bits) {
  if (is_lds(inst.info())) return encode_alu_lds(chip, inst, bits);
  return (inst.info().sources == 3 ? encode_alu_op3 : encode_alu_op2)(chip, inst, bits);
}

isaspec::Failure encode_inst(Chip chip, const FetchInst& inst, isaspec::Bits& bits) {
  return encode_fetch(chip, inst, bits);
}

std::array<KcacheLock, kKcacheSets> Bytecode::kcache_of(uint32_t address) const {
  std::array<KcacheLock, kKcacheSets> locks = cf[address].inst.kcache;
  if (address == 0 || cf[address - 1].inst.op != CfOp::alu_ext) return locks;
  const auto& extended = cf[address - 1].inst.kcache;
  locks[0].bank_index = extended[0].bank_index;
  locks[1].bank_index = extended[1].bank_index;
  locks[2] = extended[2];
  locks[3] = extended[3];
  return locks;
}

void lay_out_clauses(Bytecode& program) {
  uint32_t address = program.cf.size();
  for (CfEntry& entry : program.cf) {
    CfInst& inst = entry.inst;
    if (inst.info().kind == CfKind::fetch) {
      inst.addr = align_up(address, kFetchWords);
      inst.count = entry.size - 1;
      address = inst.addr + kFetchWords * entry.size;
    } else if (inst.info().kind == CfKind::alu) {
      inst.addr = address;
      for (AluGroup& group : std::span(program.groups).subspan(entry.first, entry.size)) {
        group.address = address;
        address += group.words();
      }
      inst.count = address - inst.addr - 1;
    }
  }
  program.words = address;
}

std::vector<uint8_t> encode(const Bytecode& program) {
  Encoder encoder(program);
  for (uint32_t address = 0; address < program.cf.size(); ++address) {
    const CfEntry& entry = program.cf[address];
    encoder.put(address, entry.inst);
    for (const AluGroup& group : program.groups_of(entry)) encoder.put(group);
    uint32_t position = 0;
    for (const FetchInst& fetch : program.fetches_of(entry))
      encoder.put(entry.inst.addr + kFetchWords * position++, fetch, kFetchWords);
  }
  return encoder.finish();
}

Statistics count_instructions(const Bytecode& program) {
  Statistics counts;
  counts.instructions = program.fetches.size();
  counts.cycles = program.groups.size();
  for (const AluGroup& group : program.groups) counts.instructions += group.insts.size();
  for (const CfEntry& entry : program.cf) {
    counts.instructions += entry.inst.op != CfOp::alu_ext;
    counts.loops += entry.inst.op == CfOp::loop_end;
    if (program.ends_program(entry.inst)) break;
  }
  return counts;
}

}  // namespace caprock::r600
