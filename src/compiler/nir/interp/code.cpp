#include "compiler/nir/interp/code.h"

#include <algorithm>

#include "sim/fault.h"
#include "util/bits.h"

namespace caprock::nir::interp {

const Variable& Code::variable(DescriptorRef ref) const {
  if (ref >> kElementBits >= shader->variables.size())
    sim::fault(sim::FaultKind::out_of_bounds, "a descriptor's index is outside its array");
  return *shader->variables[ref >> kElementBits];
}

DescriptorId Code::descriptor_id(DescriptorRef ref) const {
  const Variable& declared = variable(ref);
  return {declared.descriptor_set, declared.binding,
          static_cast<uint32_t>(ref & low_bits(kElementBits))};
}

DescriptorRef Code::descriptor_in_slot(SlotTable table, uint64_t slot) const {
  const std::vector<SlotRange>& ranges = slot_tables[static_cast<int>(table)];
  const auto after = std::ranges::upper_bound(ranges, slot, {}, &SlotRange::first_slot);
  if (after == ranges.begin() || (slot - (after - 1)->first_slot) >> kElementBits)
    sim::fault(sim::FaultKind::unmapped, "no variable declares descriptor slot {}", slot);
  return (after - 1)->variable << kElementBits | (slot - (after - 1)->first_slot);
}

}  // namespace caprock::nir::interp
