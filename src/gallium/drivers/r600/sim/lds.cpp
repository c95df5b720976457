// The local data share: a workgroup's shared memory, reached from ALU slots.

#include <cstring>

#include "gallium/drivers/r600/sim/wave.h"
#include "sim/atomic.h"

namespace caprock::r600 {
namespace {

std::optional<sim::AtomicOp> atomic_of(AluOp op) {
  using enum AluOp;
  using Atomic = sim::AtomicOp;
  switch (op) {
    case lds_add:
    case lds_add_ret:
    case lds_sub:
    case lds_sub_ret: return Atomic::iadd;
    case lds_inc:
    case lds_inc_ret: return Atomic::inc_wrap;
    case lds_dec:
    case lds_dec_ret: return Atomic::dec_wrap;
    case lds_min_int:
    case lds_min_int_ret: return Atomic::imin;
    case lds_max_int:
    case lds_max_int_ret: return Atomic::imax;
    case lds_min_uint:
    case lds_min_uint_ret: return Atomic::umin;
    case lds_max_uint:
    case lds_max_uint_ret: return Atomic::umax;
    case lds_and:
    case lds_and_ret: return Atomic::iand;
    case lds_or:
    case lds_or_ret: return Atomic::ior;
    case lds_xor:
    case lds_xor_ret: return Atomic::ixor;
    case lds_xchg_ret: return Atomic::xchg;
    case lds_cmp_store:
    case lds_cmp_xchg_ret: return Atomic::cmpxchg;
    default: return std::nullopt;
  }
}

class LaneAccess {
 public:
  LaneAccess(Wave& wave, unsigned lane) : wave_(wave), lane_(lane) {}

  uint32_t load(uint32_t address, unsigned size) const {
    uint32_t value = 0;
    if (const uint8_t* bytes = at(address, size)) std::memcpy(&value, bytes, size);
    return value;
  }

  uint32_t store(uint32_t address, uint32_t value, unsigned size) const {
    if (uint8_t* bytes = at(address, size)) std::memcpy(bytes, &value, size);
    return 0;
  }

  uint32_t run(const AluInst& inst, uint32_t address, uint32_t a, uint32_t b) const {
    using enum AluOp;
    switch (inst.op) {
      case lds_read_ret: return load(address, 4);
      case lds_ubyte_read_ret: return load(address, 1);
      case lds_ushort_read_ret: return load(address, 2);
      case lds_byte_read_ret: return sign_extend(load(address, 1), 8);
      case lds_short_read_ret: return sign_extend(load(address, 2), 16);
      case lds_write: return store(address, a, 4);
      case lds_byte_write: return store(address, a, 1);
      case lds_short_write: return store(address, a, 2);
      case lds_write_rel: store(address, a, 4); return store(address + 4 * inst.lds_offset, b, 4);
      default: break;
    }
    const std::optional<sim::AtomicOp> op = atomic_of(inst.op);
    if (!op) fail_unsimulated(inst.info().name);
    uint8_t* bytes = at(address, 4);
    if (!bytes) return 0;
    if (op == sim::AtomicOp::cmpxchg) return sim::apply_atomic(*op, 32, bytes, b, a);
    return sim::apply_atomic(*op, 32, bytes, inst.op == lds_sub || inst.op == lds_sub_ret ? -a : a);
  }

 private:
  uint8_t* at(uint32_t address, unsigned size) const {
    address -= address % size;
    if (uint64_t{address} + size <= wave_.lds.size()) return wave_.lds.data() + address;
    if (wave_.is_strict(lane_))
      sim::fault(sim::FaultKind::out_of_bounds,
                 "lane {} reaches byte {} of shared memory, which has {}", lane_, address,
                 wave_.lds.size());
    return nullptr;
  }

  Wave& wave_;
  unsigned lane_;
};

}  // namespace

void run_lds_instruction(Wave& wave, const AluInst& inst, std::span<const Lanes* const> sources,
                         LaneMask lanes) {
  const Lanes& address = *sources[0];
  wave.require_written(address.poison, lanes, "an address in shared memory");
  for (unsigned i = 1; i < inst.info().sources; ++i)
    wave.require_written(sources[i]->poison, lanes, "a value stored to shared memory");
  Lanes result;
  for (unsigned lane : set_bits(lanes)) {
    result.set(lane,
               LaneAccess(wave, lane)
                   .run(inst, address.bits[lane], sources[1]->bits[lane], sources[2]->bits[lane]));
    ++wave.profile->shared_accesses;
  }
  if (inst.info().family == AluFamily::lds_return) wave.lds_queue.push_back(result);
}

}  // namespace caprock::r600
