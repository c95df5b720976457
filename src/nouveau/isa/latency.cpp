#include "nouveau/isa/latency.h"

namespace caprock::nouveau {

const LatencyTable& latencies(Chip chip) {
  static constexpr LatencyTable kTables[3] = {
      // Columns: alu, fma, late, uniform, queue, guard.
      {{
          // sm75
          {4, 5, 5, 6, 6, 0},     // alu
          {5, 4, 4, 6, 6, 0},     // fma
          {5, 4, 4, 6, 8, 0},     // wide_low
          {5, 4, 6, 6, 6, 0},     // wide
          {6, 6, 6, 6, 6, 0},     // half
          {0, 0, 0, 0, 0, 0},     // fp64
          {4, 5, 5, 12, 12, 12},  // predicate
          {2, 2, 2, 2, 2, 0},     // uniform_load
          {6, 6, 6, 4, 9, 0},     // uniform
          {6, 6, 6, 4, 6, 11},    // uniform_predicate
      }},
      {{
          // sm86
          {4, 5, 5, 4, 4, 0},     // alu
          {5, 4, 4, 4, 4, 0},     // fma
          {5, 4, 4, 4, 5, 0},     // wide_low
          {5, 4, 6, 4, 4, 0},     // wide
          {4, 4, 4, 4, 4, 0},     // half
          {0, 0, 0, 0, 0, 0},     // fp64
          {4, 5, 5, 13, 13, 13},  // predicate
          {2, 2, 2, 2, 2, 0},     // uniform_load
          {6, 6, 6, 4, 9, 0},     // uniform
          {6, 6, 6, 4, 6, 11},    // uniform_predicate
      }},
      {{
          // sm90
          {4, 5, 3, 4, 4, 0},     // alu
          {5, 4, 4, 4, 4, 0},     // fma
          {3, 4, 3, 4, 5, 0},     // wide_low
          {5, 4, 4, 4, 4, 0},     // wide
          {5, 5, 5, 5, 5, 0},     // half
          {6, 6, 6, 6, 6, 0},     // fp64
          {4, 5, 5, 13, 13, 13},  // predicate
          {2, 2, 2, 2, 2, 0},     // uniform_load
          {6, 6, 6, 4, 9, 0},     // uniform
          {6, 6, 6, 4, 6, 11},    // uniform_predicate
      }},
  };
  return kTables[static_cast<int>(chip)];
}

Producer producer_of(Chip chip, const Inst& inst, uint16_t reg) {
  if (reg >= kFirstUniformPredicate) return Producer::uniform_predicate;
  if (reg >= kFirstPredicate) return Producer::predicate;
  switch (unit_on(chip, inst)) {
    case Unit::fma: return Producer::fma;
    case Unit::wide:
      return inst.op == Opcode::imad_wide && reg == inst.rd ? Producer::wide_low : Producer::wide;
    case Unit::half: return Producer::half;
    case Unit::fast_fp64: return Producer::fp64;
    case Unit::uniform:
      return inst.op == Opcode::uldc || inst.op == Opcode::umov || inst.op == Opcode::voteu
                 ? Producer::uniform_load
                 : Producer::uniform;
    default: return Producer::alu;
  }
}

Consumer consumer_of(Chip chip, const Inst& inst, const RegisterAccess& source, uint16_t reg) {
  if (source.role == RegisterAccess::Role::guard) return Consumer::guard;
  switch (unit_on(chip, inst)) {
    case Unit::alu: return Consumer::alu;
    case Unit::wide:
      return source.count == 2 && reg != source.first ? Consumer::late : Consumer::fma;
    case Unit::fma:
    case Unit::fast_fp64:
    case Unit::half: return Consumer::fma;
    case Unit::uniform: return reg < kFirstUniform ? Consumer::queue : Consumer::uniform;
    case Unit::flow: return source.first >= kFirstPredicate ? Consumer::guard : Consumer::queue;
    default: return Consumer::queue;
  }
}

}  // namespace caprock::nouveau
