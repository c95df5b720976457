#pragma once

// Matches the IR after register allocation with the IR before it. The allocation checker shows that
// each operand finds the value that it names; this shows that it still names the same one, and that
// no instruction is gone. An instruction's address is its identity. Not built under NDEBUG.

#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

namespace caprock::backend {

class OperandNames {
 public:
  struct Change {
    const void* instruction;
    std::string message;
  };

  // One number for all that describes an operand.
  static uint64_t name_of(std::initializer_list<uint64_t> parts);
  static uint64_t name_of(const void* instruction, uint32_t result) {
    return name_of({reinterpret_cast<uintptr_t>(instruction), result});
  }

  // An instruction's operands must be added together, always in the same order.
  void add(const void* instruction, uint64_t name) { operands_.push_back({instruction, name}); }
  bool empty() const { return operands_.empty(); }

  // At most one for each instruction. Those that only `later` has are the allocator's.
  std::vector<Change> changes_in(const OperandNames& later) const;

 private:
  struct Operand {
    const void* instruction;
    uint64_t name;
  };

  std::vector<Operand> operands_;
};

}  // namespace caprock::backend
