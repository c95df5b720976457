#include "sim/resources.h"

#include <algorithm>
#include <cstring>
#include <tuple>

#include "sim/fault.h"

namespace caprock::sim {
namespace {

bool precedes(const Descriptor& descriptor, DescriptorId id) {
  return std::tie(descriptor.id.set, descriptor.id.binding, descriptor.id.element) <
         std::tie(id.set, id.binding, id.element);
}

}  // namespace

std::string describe(DescriptorId id) {
  if (id.element == 0) return fmt::format("binding {}.{}", id.set, id.binding);
  return fmt::format("binding {}.{}[{}]", id.set, id.binding, id.element);
}

void Descriptor::fault_out_of_bounds(uint64_t offset, uint64_t size) const {
  fault(FaultKind::out_of_bounds, "{} bytes at offset {} are outside {}, which has {} bytes", size,
        offset, describe(id), buffer.bytes.size());
}

void Resources::bind(const Descriptor& descriptor) {
  const auto place =
      std::lower_bound(descriptors_.begin(), descriptors_.end(), descriptor.id, precedes);
  if (place != descriptors_.end() && place->id == descriptor.id)
    *place = descriptor;
  else
    descriptors_.insert(place, descriptor);
}

const Descriptor* Resources::find(DescriptorId id) const {
  const auto place = std::lower_bound(descriptors_.begin(), descriptors_.end(), id, precedes);
  return place != descriptors_.end() && place->id == id ? &*place : nullptr;
}

const Descriptor& Resources::at(DescriptorId id) const {
  const Descriptor* descriptor = find(id);
  if (!descriptor) fault(FaultKind::unmapped, "nothing is bound to {}", describe(id));
  return *descriptor;
}

void Resources::read_push_constants(uint64_t offset, void* destination, uint64_t size) const {
  std::memset(destination, 0, size);
  if (offset >= push_constants.size()) return;
  std::memcpy(destination, &push_constants[offset], std::min(size, push_constants.size() - offset));
}

uint8_t* Resources::global(uint64_t address, uint64_t size) const {
  return memory ? memory->at(address, size) : Memory().at(address, size);
}

}  // namespace caprock::sim
