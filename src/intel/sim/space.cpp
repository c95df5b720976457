#include "intel/sim/space.h"

#include <span>

#include "intel/isa/messages.h"
#include "intel/sim/addresses.h"
#include "sim/fault.h"

namespace caprock::intel {
namespace {

using sim::FaultKind;

// Callers never write through the result unless the bytes are writable.
uint8_t* inside(std::span<const uint8_t> bytes, uint64_t offset, unsigned size) {
  if (offset > bytes.size() || size > bytes.size() - offset) return nullptr;
  return const_cast<uint8_t*>(bytes.data()) + offset;
}

bool is_scratch(uint64_t address) { return address < kPushDataAddress; }

}  // namespace

Space Space::of_surface(Thread& thread, unsigned index) {
  if (index == kBtiSlm) return shared(thread);
  if (index == kBtiStateless || index == kBtiStatelessNonCoherent) return flat32(thread);
  if (index == kBtiBindless) fail_unsupported("bindless surfaces");
  const sim::Descriptor* buffer = thread.environment.surfaces.descriptor(index);
  if (buffer && !is_buffer(*buffer)) {
    sim::fault(FaultKind::unmapped, "{} is not a buffer", sim::describe(buffer->id));
  }
  return {thread, Kind::buffer, buffer};
}

Space::Bytes Space::locate_in_buffer(uint64_t address, unsigned size, Use use) const {
  static constexpr uint8_t kZeros[8] = {};
  if (!buffer_) return {use == Use::write ? nullptr : inside(kZeros, 0, size)};
  if (use == Use::write && buffer_->type != DescriptorType::storage_buffer) {
    sim::fault(FaultKind::unmapped, "it writes a read-only buffer");
  }
  return {buffer_->access(address, size, thread_.strict && use != Use::speculate)};
}

Space::Bytes Space::locate_flat32(uint64_t address, unsigned size, Use use) const {
  if (is_scratch(address)) {
    const uint64_t offset = address - kScratchAddress;
    if (uint8_t* data = inside(thread_.scratch, offset, size)) {
      return {data, &thread_.scratch_poison[offset]};
    }
    if (thread_.strict && use != Use::speculate) {
      sim::fault(FaultKind::out_of_bounds, "offset {} is outside the thread's {} bytes of scratch",
                 static_cast<int64_t>(offset), thread_.scratch.size());
    }
    return {};
  }
  uint8_t* data = inside(thread_.environment.surfaces.pushed(), address - kPushDataAddress, size);
  if (use == Use::write || (!data && use == Use::read)) {
    sim::fault(FaultKind::unmapped, "nothing is mapped at the 32-bit address {:#x}", address);
  }
  return {data};
}

Space::Bytes Space::locate_flat64(uint64_t address, unsigned size, Use use) const {
  const Surfaces& surfaces = thread_.environment.surfaces;
  if (use != Use::write) {
    uint8_t* data = inside(surfaces.constant_data(), address - kConstantDataAddress, size);
    if (data) return {data};
  }
  if (use != Use::speculate) return {surfaces.resources.global(address, size)};
  return {surfaces.resources.memory ? surfaces.resources.memory->find(address, size) : nullptr};
}

Space::Bytes Space::locate(uint64_t address, unsigned size, Use use) const {
  switch (kind_) {
    case Kind::buffer: return locate_in_buffer(address, size, use);
    case Kind::flat32: return locate_flat32(address, size, use);
    case Kind::flat64: return locate_flat64(address, size, use);
    case Kind::shared: break;
  }
  // IGC marks its pointers to shared memory in the upper byte, which hardware ignores.
  uint8_t* data = inside(thread_.shared_memory, address & 0xffffff, size);
  if (!data && thread_.strict && use != Use::speculate) {
    sim::fault(FaultKind::out_of_bounds, "offset {} is outside the {} bytes of shared memory",
               address, thread_.shared_memory.size());
  }
  return {data};
}

void Space::count(unsigned lanes, bool is_write, bool is_atomic, uint64_t address) const {
  sim::Profile& profile = *thread_.profile;
  if (kind_ == Kind::shared) {
    profile.shared_accesses += lanes;
  } else if (kind_ == Kind::flat32 && is_scratch(address)) {
    profile.scratch_accesses += lanes;
  } else if (is_atomic) {
    profile.atomics += lanes;
  } else {
    (is_write ? profile.stores : profile.loads) += lanes;
  }
}

}  // namespace caprock::intel
