// Loads, stores and atomics on memory that is addressed in bytes.

#include "compiler/nir/interp/memory.h"

#include <bit>
#include <cstring>
#include <utility>

#include "compiler/nir/interp/handlers.h"
#include "compiler/nir/interp/layout.h"

namespace caprock::nir::interp {
namespace {

struct Place {
  uint8_t* bytes = nullptr;
  uint64_t key = 0;  // 0 in memory that nothing writes.
};

class Locator {
 public:
  Locator(Wave& wave, Space space, unsigned size) : wave_(wave), space_(space), size_(size) {}

  Place find(uint64_t pointer, uint64_t offset, unsigned lane) {
    if (pointer == kBadPointer && space_ != Space::global) return {};
    const uint64_t start = static_cast<uint32_t>(pointer) + offset;
    Launch& launch = wave_.launch;
    switch (space_) {
      case Space::ubo: return {descriptor(pointer).buffer.at(start, size_)};
      case Space::ssbo: return in_host_memory(descriptor(pointer).buffer.at(start, size_));
      case Space::push_constant: return {within(launch.resources.push_constants, start)};
      case Space::constant: return {within(wave_.code.shader->constant_data, start)};
      case Space::shared: return {within(launch.shared, start), ShadowMemory::kPrivateKey | start};
      case Space::scratch: {
        const size_t bytes = wave_.code.shader->info.scratch_size;
        return {within(std::span(wave_.scratch).subspan(lane * bytes, bytes), start),
                ShadowMemory::kPrivateKey | uint64_t{wave_.first + lane + 1} << 32 | start};
      }
      case Space::global:
        if (launch.settings.strict && (pointer + offset) % size_)
          sim::fault(sim::FaultKind::unmapped, "address {:#x} is not a multiple of {}",
                     pointer + offset, size_);
        return in_host_memory(launch.resources.global(pointer + offset, size_));
    }
    return {};
  }

  [[noreturn]] void fault_outside(uint64_t pointer, uint64_t offset) {
    if (pointer == kBadPointer)
      sim::fault(sim::FaultKind::out_of_bounds, "an index is outside its array");
    const uint64_t start = static_cast<uint32_t>(pointer) + offset;
    if (space_ <= Space::ssbo) descriptor(pointer).fault_out_of_bounds(start, size_);
    constexpr std::string_view kNames[] = {"the push constants", "the constant data",
                                           "shared memory", "scratch memory"};
    sim::fault(sim::FaultKind::out_of_bounds, "{} bytes at offset {} are outside {}", size_, start,
               kNames[static_cast<int>(space_) - static_cast<int>(Space::push_constant)]);
  }

 private:
  static Place in_host_memory(uint8_t* bytes) {
    return {bytes, reinterpret_cast<uintptr_t>(bytes)};
  }

  uint8_t* within(std::span<const uint8_t> bytes, uint64_t start) const {
    return start + size_ <= bytes.size() ? const_cast<uint8_t*>(&bytes[start]) : nullptr;
  }

  const sim::Descriptor& descriptor(uint64_t pointer) {
    if (!descriptor_ || ref_ != pointer >> 32) {
      ref_ = pointer >> 32;
      descriptor_ = &wave_.launch.resources.at(wave_.code.descriptor_id(ref_));
    }
    return *descriptor_;
  }

  Wave& wave_;
  Space space_;
  unsigned size_;
  DescriptorRef ref_ = 0;
  const sim::Descriptor* descriptor_ = nullptr;
};

unsigned bytes_of(unsigned bit_size) { return div_round_up(bit_size, 8); }

uint64_t read_bytes(const uint8_t* bytes, unsigned size) {
  if (size == sizeof(uint32_t)) {
    uint32_t word;
    std::memcpy(&word, bytes, sizeof word);
    return word;
  }
  uint64_t value = 0;
  std::memcpy(&value, bytes, size);
  return value;
}

void count(Wave& wave, Space space, uint64_t sim::Profile::*buffer_counter, LaneMask lanes) {
  sim::Profile& profile = *wave.launch.profile;
  (space == Space::shared    ? profile.shared_accesses
   : space == Space::scratch ? profile.scratch_accesses
                             : profile.*buffer_counter) += std::popcount(lanes);
}

// The pointers of a lowered access, whose address sources start at `first_source`.
Pointers lowered_pointers(Wave& wave, const Step& step, Space space, unsigned first_source,
                          unsigned bit_size) {
  const bool has_slot = space <= Space::ssbo;
  const Reg slot = wave.operand(step, first_source);
  const Reg offset = wave.operand(step, first_source + has_slot);
  const uint32_t base = step.intrinsic().has(Index::base) ? step.intrinsic().base() : 0;
  Pointers pointers{.component_stride = bytes_of(bit_size)};
  pointers.status.depend_on(wave.status(slot));
  pointers.status.depend_on(wave.status(offset));
  wave.suspect(pointers.status.origins);
  const SlotTable table = space == Space::ubo ? SlotTable::ubo : SlotTable::ssbo;
  for (const unsigned lane : set_bits(wave.active)) {
    uint64_t pointer = wave.values(offset)[lane];
    if (space != Space::global) pointer = static_cast<uint32_t>(pointer + base);
    if (has_slot)
      pointer |= uint64_t{wave.code.descriptor_in_slot(table, wave.values(slot)[lane])} << 32;
    pointers.lanes[lane] = pointer;
  }
  return pointers;
}

template <Space kSpace>
void load(Wave& wave, const Step& step) {
  const Vector dst{step.dst, step.instr->num_components, step.instr->bit_size};
  load_memory(wave, kSpace, lowered_pointers(wave, step, kSpace, 0, dst.bit_size), dst);
}

template <Space kSpace>
void store(Wave& wave, const Step& step) {
  const Def& value = *step.instr->src[0].def;
  store_memory(wave, kSpace, lowered_pointers(wave, step, kSpace, 1, value.bit_size),
               {wave.operand(step, 0), value.num_components, value.bit_size},
               step.intrinsic().write_mask());
}

template <Space kSpace>
void atomic(Wave& wave, const Step& step) {
  atomic_memory(wave, step, kSpace, lowered_pointers(wave, step, kSpace, 0, step.instr->bit_size));
}

void get_ssbo_size(Wave& wave, const Step& step) {
  for (const unsigned lane : set_bits(wave.active)) {
    const uint64_t slot = wave.values(wave.operand(step, 0))[lane];
    const DescriptorId id =
        wave.code.descriptor_id(wave.code.descriptor_in_slot(SlotTable::ssbo, slot));
    wave.values(step.dst)[lane] = wave.launch.resources.at(id).buffer.bytes.size();
  }
  wave.set_status(step, wave.depends_on_sources(step));
}

}  // namespace

bool tolerates_bad_load(Wave& wave, Origins origins) {
  if (!wave.watch) return !wave.launch.settings.strict;
  wave.watch->may_fault = true;
  wave.watch->note_doubt(origins, "a load is out of bounds");
  return true;
}

void require_known_address(Wave& wave, const Status& address) {
  wave.suspect(address.origins);
  if (wave.watch && address.unknown & wave.effective())
    sim::fault(sim::FaultKind::poison, "a store's address is undefined or outside its array");
}

void load_memory(Wave& wave, Space space, const Pointers& from, Vector dst) {
  const unsigned size = bytes_of(dst.bit_size);
  Locator locator(wave, space, size);
  wave.suspect(from.status.origins);
  count(wave, space, &sim::Profile::loads, wave.active);
  const LaneMask unknown = wave.watch ? from.status.unknown & wave.active : 0;
  if (unknown) tolerates_bad_load(wave, from.status.origins);
  const bool is_input = wave.watch && (space <= Space::push_constant || space == Space::global);
  for (unsigned c = 0; c < dst.components; ++c) {
    const Reg reg = dst.first + c;
    const uint64_t offset = c * from.component_stride;
    wave.fill(reg, 0);
    wave.status(reg) = {.unknown = unknown, .origins = from.status.origins};
    bool first = true;
    for (const unsigned lane : set_bits(wave.active & ~unknown)) {
      const Place place = locator.find(from.lanes[lane], offset, lane);
      if (!place.bytes) {
        // Lowering may widen a load of push constants past their end.
        const bool padding = space == Space::push_constant && !wave.watch;
        if (!padding && !tolerates_bad_load(wave, from.status.origins))
          locator.fault_outside(from.lanes[lane], offset);
        wave.status(reg).unknown |= lane_bit(lane);
        continue;
      }
      wave.values(reg)[lane] = read_bytes(place.bytes, size);
      if (is_input && std::exchange(first, false))
        wave.status(reg).read_from(wave.watch->origin_of(place.bytes, size));
      if (is_input && wave.followed >> lane & 1)
        wave.follow_input(reg, {place.bytes, size}, place.key != 0);
      if (!wave.watch || !place.key) continue;
      const Uncertainty held = wave.watch->memory.load(place.key, size, wave.accessor(lane));
      if (held.kind == Uncertainty::unknown)
        wave.watch->note_doubt(from.status.origins, "a load races, or reads what nothing wrote");
      wave.set_uncertainty(reg, lane, held);
    }
  }
}

void store_lane(Wave& wave, unsigned lane, uint8_t* bytes, uint64_t key, unsigned size,
                uint64_t value, Uncertainty uncertainty) {
  if (wave.watch)
    wave.watch->memory.store(key, size, wave.lost >> lane & 1 ? kUnknown : uncertainty,
                             read_bytes(bytes, size) == value, wave.accessor(lane));
  std::memcpy(bytes, &value, size);
}

void store_memory(Wave& wave, Space space, const Pointers& to, Vector src, uint32_t write_mask) {
  const unsigned size = bytes_of(src.bit_size);
  Locator locator(wave, space, size);
  require_known_address(wave, to.status);
  const LaneMask lanes = space == Space::scratch ? wave.active : wave.effective();
  count(wave, space, &sim::Profile::stores, lanes);
  if (wave.watch) wave.watch->store_origins |= to.status.origins;
  for (const unsigned lane : set_bits(lanes))
    for (const unsigned c : set_bits(write_mask & low_bits(src.components))) {
      const Place place = locator.find(to.lanes[lane], c * to.component_stride, lane);
      if (place.bytes)
        store_lane(wave, lane, place.bytes, place.key, size, wave.values(src.first + c)[lane],
                   wave.uncertainty(src.first + c, lane));
      else if (wave.launch.settings.strict)
        locator.fault_outside(to.lanes[lane], c * to.component_stride);
    }
}

void atomic_lane(Wave& wave, const Step& step, unsigned lane, uint8_t* bytes, uint64_t key) {
  const AtomicOp op = step.intrinsic().atomic_op();
  const unsigned last = step.instr->num_srcs - 1;
  const Reg operand = wave.operand(step, last);
  const Reg compare = wave.operand(step, op == AtomicOp::cmpxchg ? last - 1 : last);
  const unsigned bits = step.instr->bit_size;
  wave.values(step.dst)[lane] =
      sim::apply_atomic(op, bits, bytes, wave.values(operand)[lane], wave.values(compare)[lane]);
  ++wave.launch.profile->atomics;
  if (!wave.watch) return;
  wave.watch->invocations_communicate = true;
  const bool known =
      !((wave.status(operand).inexact() | wave.status(compare).inexact()) >> lane & 1);
  const uint8_t commuting_kind = op < AtomicOp::xchg ? static_cast<int>(op) + 1 : 0;
  wave.set_uncertainty(
      step.dst, lane,
      wave.watch->memory.atomic(key, bits / 8, commuting_kind, known ? Uncertainty{} : kUnknown,
                                wave.accessor(lane)));
}

void atomic_memory(Wave& wave, const Step& step, Space space, const Pointers& at) {
  Locator locator(wave, space, bytes_of(step.instr->bit_size));
  require_known_address(wave, at.status);
  wave.fill(step.dst, 0);
  wave.status(step.dst).unknown = wave.helpers;
  for (const unsigned lane : set_bits(wave.effective())) {
    const Place place = locator.find(at.lanes[lane], 0, lane);
    if (place.bytes)
      atomic_lane(wave, step, lane, place.bytes, place.key);
    else if (wave.launch.settings.strict)
      locator.fault_outside(at.lanes[lane], 0);
  }
}

Handler memory_handler(IntrinsicOp op) {
  switch (op) {
    case IntrinsicOp::load_ubo: return load<Space::ubo>;
    case IntrinsicOp::load_push_constant: return load<Space::push_constant>;
    case IntrinsicOp::load_constant: return load<Space::constant>;
    case IntrinsicOp::load_ssbo: return load<Space::ssbo>;
    case IntrinsicOp::load_global: return load<Space::global>;
    case IntrinsicOp::load_shared: return load<Space::shared>;
    case IntrinsicOp::load_scratch: return load<Space::scratch>;
    case IntrinsicOp::store_ssbo: return store<Space::ssbo>;
    case IntrinsicOp::store_global: return store<Space::global>;
    case IntrinsicOp::store_shared: return store<Space::shared>;
    case IntrinsicOp::store_scratch: return store<Space::scratch>;
    case IntrinsicOp::ssbo_atomic:
    case IntrinsicOp::ssbo_atomic_swap: return atomic<Space::ssbo>;
    case IntrinsicOp::global_atomic:
    case IntrinsicOp::global_atomic_swap: return atomic<Space::global>;
    case IntrinsicOp::shared_atomic:
    case IntrinsicOp::shared_atomic_swap: return atomic<Space::shared>;
    case IntrinsicOp::get_ssbo_size: return get_ssbo_size;
    default: return nullptr;
  }
}

}  // namespace caprock::nir::interp
