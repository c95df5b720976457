#include "intel/visa/kernel/kernel.h"

#include <utility>

namespace caprock::visa {

Kernel::Kernel(unsigned register_bytes) : grf_bytes(register_bytes) {
  const auto dwords = [](std::string_view variable_name, uint32_t count) {
    return Variable{.name = variable_name, .elements = count};
  };
  const auto in_r0 = [](std::string_view variable_name, uint32_t dword) {
    return Variable{.name = variable_name, .alias = kR0, .alias_offset = 4 * dword};
  };
  variables = {
      dwords("%null", 1),
      dwords("%r0", grf_bytes / 4),
      in_r0("%group_id_x", 1),
      in_r0("%group_id_y", 6),
      in_r0("%group_id_z", 7),
      dwords("%tsc", 5),
      dwords("%hw_id", 1),
      dwords("%sr0", 4),
      dwords("%cr0", 3),
      dwords("%ce0", 1),
      {"%slm", VariableKind::surface},
      {"%scratch", VariableKind::surface},
  };
}

void throw_at(const Instruction& instruction, Status status, std::string message) {
  throw Error(status, std::move(message), {"", instruction.line, instruction.column});
}

}  // namespace caprock::visa
