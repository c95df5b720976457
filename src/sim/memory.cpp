#include "sim/memory.h"

#include <algorithm>

#include "sim/fault.h"
#include "util/bits.h"

namespace caprock::sim {
namespace {

constexpr uint64_t kGap = uint64_t{1} << 20;

}  // namespace

BufferView Memory::map(std::span<uint8_t> bytes) {
  mappings_.push_back({bytes, next_address_});
  next_address_ += align_up<uint64_t>(bytes.size(), kGap) + kGap;
  return mappings_.back();
}

void Memory::unmap(uint64_t address) {
  std::erase_if(mappings_, [&](const BufferView& view) { return view.address == address; });
}

const BufferView* Memory::mapping_at(uint64_t address) const {
  const auto after = std::ranges::upper_bound(mappings_, address, {}, &BufferView::address);
  if (after == mappings_.begin()) return nullptr;
  const BufferView& view = *(after - 1);
  return address - view.address < view.bytes.size() ? &view : nullptr;
}

uint8_t* Memory::find(uint64_t address, uint64_t size) const {
  const BufferView* view = mapping_at(address);
  return view ? view->at(address - view->address, size) : nullptr;
}

uint8_t* Memory::at(uint64_t address, uint64_t size) const {
  uint8_t* bytes = find(address, size);
  if (!bytes) fault(FaultKind::unmapped, "{} bytes at address {:#x} are not mapped", size, address);
  return bytes;
}

}  // namespace caprock::sim
