#include "sim/atomic.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>

#include "sim/fault.h"
#include "util/bits.h"
#include "util/half.h"

namespace caprock::sim {
namespace {

double to_double(uint64_t value, unsigned bits) {
  if (bits == 16) return half_to_float(value);
  if (bits == 32) return std::bit_cast<float>(static_cast<uint32_t>(value));
  return std::bit_cast<double>(value);
}

uint64_t from_double(double value, unsigned bits) {
  if (bits == 16) return to_half(value);
  if (bits == 32) return std::bit_cast<uint32_t>(static_cast<float>(value));
  return std::bit_cast<uint64_t>(value);
}

uint64_t combine(AtomicOp op, unsigned bits, uint64_t old, uint64_t operand, uint64_t compare) {
  const auto real = [bits](uint64_t value) { return to_double(value, bits); };
  switch (op) {
    case AtomicOp::iadd: return old + operand;
    case AtomicOp::imin: return std::min(sign_extend(old, bits), sign_extend(operand, bits));
    case AtomicOp::umin: return std::min(old, operand);
    case AtomicOp::imax: return std::max(sign_extend(old, bits), sign_extend(operand, bits));
    case AtomicOp::umax: return std::max(old, operand);
    case AtomicOp::iand: return old & operand;
    case AtomicOp::ior: return old | operand;
    case AtomicOp::ixor: return old ^ operand;
    case AtomicOp::xchg: return operand;
    case AtomicOp::cmpxchg: return old == compare ? operand : old;
    case AtomicOp::fadd: return from_double(real(old) + real(operand), bits);
    case AtomicOp::fmin: return from_double(std::fmin(real(old), real(operand)), bits);
    case AtomicOp::fmax: return from_double(std::fmax(real(old), real(operand)), bits);
    case AtomicOp::fcmpxchg: return real(old) == real(compare) ? operand : old;
    case AtomicOp::inc_wrap: return old >= operand ? 0 : old + 1;
    case AtomicOp::dec_wrap: return old == 0 || old > operand ? operand : old - 1;
  }
  return old;
}

template <class T>
T update(AtomicOp op, uint8_t* location, T operand, T compare) {
  if (reinterpret_cast<uintptr_t>(location) % sizeof(T) != 0)
    fault(FaultKind::unmapped, "a {}-byte atomic is not aligned to its size", sizeof(T));
  const std::atomic_ref<T> cell(*reinterpret_cast<T*>(location));
  T old = cell.load();
  while (!cell.compare_exchange_weak(old, combine(op, sizeof(T) * 8, old, operand, compare))) {
  }
  return old;
}

}  // namespace

uint64_t apply_atomic(AtomicOp op, unsigned bits, uint8_t* location, uint64_t operand,
                      uint64_t compare) {
  if (bits == 16) return update<uint16_t>(op, location, operand, compare);
  if (bits == 32) return update<uint32_t>(op, location, operand, compare);
  return update<uint64_t>(op, location, operand, compare);
}

}  // namespace caprock::sim
