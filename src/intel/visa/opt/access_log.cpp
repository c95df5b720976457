#include "intel/visa/opt/access_log.h"

namespace caprock::visa::g4 {

void AccessLog::record(const Inst& inst) {
  const auto add = [&](const Operand& operand, uint32_t Newest::*list) {
    map_.for_each(operand, [&](uint32_t unit, uint64_t mask) {
      accesses_.push_back({mask, inst.position, newest_[unit].*list});
      newest_[unit].*list = accesses_.size() - 1;
    });
  };
  for_each_read(inst, [&](Slot, const Operand& operand) { add(operand, &Newest::read); });
  for_each_write(inst, [&](Slot, const Operand& operand) { add(operand, &Newest::write); });
}

bool AccessLog::finds(const Operand& operand, uint32_t Newest::*list, uint32_t after) const {
  constexpr unsigned kMaxSteps = 64;
  if (!operand.has_bounds()) return false;
  if (operand.is_indirect() || operand.root()->address_taken ||
      operand.base->file == File::architecture)
    return true;
  bool found = false;
  map_.for_each(operand, [&](uint32_t unit, uint64_t mask) {
    unsigned steps = 0;
    for (uint32_t i = newest_[unit].*list; !found && accesses_[i].position > after;
         i = accesses_[i].older)
      found = (accesses_[i].mask & mask) || ++steps == kMaxSteps;
  });
  return found;
}

bool AccessLog::is_written_after(const Operand& operand, const Inst& inst) const {
  return finds(operand, &Newest::write, inst.position);
}

bool AccessLog::is_touched_after(const Operand& operand, const Inst& inst) const {
  return is_written_after(operand, inst) || finds(operand, &Newest::read, inst.position);
}

}  // namespace caprock::visa::g4
