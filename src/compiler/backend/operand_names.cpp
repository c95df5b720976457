#include "compiler/backend/operand_names.h"

#ifndef NDEBUG

#include <unordered_map>

#include <fmt/core.h>

namespace caprock::backend {

uint64_t OperandNames::name_of(std::initializer_list<uint64_t> parts) {
  uint64_t name = 0;
  for (const uint64_t part : parts) {
    name = (name + part + 1) * 0x9e3779b97f4a7c15;
    name ^= name >> 29;
  }
  return name;
}

std::vector<OperandNames::Change> OperandNames::changes_in(const OperandNames& later) const {
  std::unordered_map<const void*, size_t> starts;
  for (size_t i = 0; i < later.operands_.size(); ++i)
    starts.try_emplace(later.operands_[i].instruction, i);

  std::vector<Change> changes;
  size_t operand = 0;
  for (size_t i = 0; i < operands_.size(); ++i) {
    const void* instruction = operands_[i].instruction;
    operand = i && operands_[i - 1].instruction == instruction ? operand + 1 : 0;
    if (!changes.empty() && changes.back().instruction == instruction) continue;
    const auto start = starts.find(instruction);
    if (start == starts.end()) {
      changes.push_back({instruction, "allocation has lost this instruction"});
    } else if (const size_t at = start->second + operand;
               at >= later.operands_.size() || later.operands_[at].name != operands_[i].name) {
      changes.push_back(
          {instruction, fmt::format("operand {} is not what it was before allocation", operand)});
    }
  }
  return changes;
}

}  // namespace caprock::backend

#endif
