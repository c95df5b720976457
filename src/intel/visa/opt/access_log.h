#pragma once

#include <vector>

#include "intel/visa/g4/footprint.h"

namespace caprock::visa::g4 {

// Walks a kernel, and knows what the instructions behind the current one read and wrote.
class AccessLog {
 public:
  explicit AccessLog(Kernel& kernel) : kernel_(kernel), map_(kernel), newest_(map_.count()) {}

  // `visit(inst)` returns whether it changed anything. It may remove `inst` or earlier ones.
  template <class Visit>
  bool walk(Visit&& visit) {
    bool progress = false;
    uint32_t position = 0;
    for (Block* block : kernel_.blocks) {
      for (Inst& inst : block->insts) {
        inst.position = ++position;
        progress |= visit(inst);
        record(inst);
      }
    }
    return progress;
  }

  // Both look strictly after `inst`, and say yes when in doubt.
  bool is_written_after(const Operand& operand, const Inst& inst) const;
  bool is_touched_after(const Operand& operand, const Inst& inst) const;

 private:
  struct Access {
    uint64_t mask;
    uint32_t position;
    uint32_t older;
  };
  struct Newest {
    uint32_t read = 0;
    uint32_t write = 0;
  };

  void record(const Inst& inst);
  bool finds(const Operand& operand, uint32_t Newest::*list, uint32_t after) const;

  Kernel& kernel_;
  UnitMap map_;
  std::vector<Newest> newest_;
  std::vector<Access> accesses_{Access{}};
};

}  // namespace caprock::visa::g4
