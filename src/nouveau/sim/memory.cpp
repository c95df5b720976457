#include <bit>
#include <cstring>

#include "nouveau/sim/warp.h"
#include "sim/atomic.h"

namespace caprock::nouveau {
namespace {

using Words = std::array<uint32_t, 4>;

bool is_local(const Step& step) { return step.action == Opcode::ldl || step.action == Opcode::stl; }
bool is_shared(const Step& step) { return step.info().unit == Unit::shared; }

void extend(AccessSize size, uint32_t& word) {
  if (size == AccessSize::s8 || size == AccessSize::s16)
    word = sign_extend(word, 8 * access_bytes(size));
}

void require_aligned(uint64_t address, uint32_t size) {
  if (address % size)
    sim::fault(sim::FaultKind::unmapped, "address {:#x} is not aligned to {} bytes", address, size);
}

sim::AtomicOp operation_of(const Step& step) {
  using enum sim::AtomicOp;
  if (step.action == Opcode::atomg_cas || step.action == Opcode::atoms_cas ||
      step.action == Opcode::suatom_cas)
    return cmpxchg;
  const bool is_signed = step.atomic_type == AtomicType::s32 || step.atomic_type == AtomicType::s64;
  const bool is_float = step.atomic_type == AtomicType::f32 || step.atomic_type == AtomicType::f64;
  const sim::AtomicOp operations[] = {is_float ? fadd : iadd,
                                      is_signed ? imin : umin,
                                      is_signed ? imax : umax,
                                      inc_wrap,
                                      dec_wrap,
                                      iand,
                                      ior,
                                      ixor,
                                      xchg,
                                      iadd};
  return operations[static_cast<int>(step.atomic)];
}

}  // namespace

WideLanes Warp::addresses(const Step& step) {
  WideLanes address = read_wide(step.first);
  uint64_t base = step.offset;
  if (step.reads_uniform && !step.has_descriptor) {
    const WideLanes uniform =
        read_wide({OperandKind::uniform, step.ur, static_cast<uint8_t>(step.is_64bit ? 2 : 1)});
    base += uniform[0];
    address.known &= uniform.known;
  }
  const unsigned scale = step.shift ? step.shift + 1 : 0;
  for (uint64_t& word : address.words)
    word = ((word << scale) + base) & (step.is_64bit ? ~uint64_t{0} : low_bits(24));
  require_known(address.known, writers(), "the address");
  return address;
}

// Null where a load gives zero and a store is dropped.
uint8_t* Warp::locate(const Step& step, unsigned lane, uint64_t address, uint32_t size) {
  // Helper lanes may compute any address, and it harms nobody.
  const bool is_helper = helpers_ >> lane & 1;
  if (!is_local(step) && !is_shared(step)) {
    if (is_helper) {
      try {
        return machine_.banks.global(address, size);
      } catch (const sim::Fault&) {
        return nullptr;
      }
    }
    require_aligned(address, size);
    return machine_.banks.global(address, size);
  }
  require_aligned(address, size);
  const size_t lane_bytes = local_.size() / kWarpSize;
  const std::span<uint8_t> memory =
      is_local(step) ? std::span(local_).subspan(lane * lane_bytes, lane_bytes) : shared_;
  ++(is_local(step) ? profile_->scratch_accesses : profile_->shared_accesses);
  uint8_t* bytes = sim::BufferView{memory}.at(address, size);
  if (!bytes && machine_.settings.strict && !is_helper) {
    sim::fault(sim::FaultKind::out_of_bounds, "lane {} accesses bytes {} to {} of {} in {} memory",
               lane, address, address + size - 1, memory.size(),
               is_local(step) ? "local" : "shared");
  }
  return bytes;
}

void Warp::run_constant_load(const Step& step) {
  const Lanes index = read(step.first);
  const bool indexed = step.a.reg != kZeroRegister;
  std::array<Lanes, 4> result{};
  LaneMask known = index.known;
  for (unsigned lane : set_bits(enabled_)) {
    Words words{};
    const auto offset =
        static_cast<uint32_t>(indexed ? index[lane] + step.offset : step.offset & 0xffff);
    if (!read_constant(step.bank, offset & -access_bytes(step.size), words.data(),
                       access_bytes(step.size)))
      known &= ~(1U << lane);
    extend(step.size, words[0]);
    for (unsigned word = 0; word < step.d.count; ++word) result[word][lane] = words[word];
  }
  for (unsigned word = 0; word < step.d.count; ++word)
    write(step.d, {result[word].words, known}, word);
}

void Warp::run_load(const Step& step) {
  const WideLanes address = addresses(step);
  const uint32_t size = access_bytes(step.size);
  std::array<Lanes, 4> result{};
  for (unsigned lane : set_bits(enabled_)) {
    Words words{};
    const uint8_t* bytes = locate(step, lane, address[lane], size);
    if (bytes) std::memcpy(words.data(), bytes, size);
    extend(step.size, words[0]);
    for (unsigned word = 0; word < step.d.count; ++word) {
      result[word][lane] = words[word];
      result[word].known |=
          (bytes && is_local(step) ? local_known_[address[lane] / 4 + word] : kAllLanes) &
          1U << lane;
    }
  }
  if (!is_local(step) && !is_shared(step)) profile_->loads += std::popcount(enabled_);
  for (unsigned word = 0; word < step.d.count; ++word) write(step.d, result[word], word);
}

void Warp::run_store(const Step& step) {
  const WideLanes address = addresses(step);
  const uint32_t size = access_bytes(step.size);
  const LaneMask lanes = is_local(step) ? enabled_ : writers();
  std::array<Lanes, 4> data{};
  for (unsigned word = 0; word < step.second.count; ++word) {
    data[word] = read(step.second, word);
    if (!is_local(step)) require_known(data[word].known, lanes, "the stored value");
  }
  for (unsigned lane : set_bits(lanes)) {
    uint8_t* bytes = locate(step, lane, address[lane], size);
    if (!bytes) continue;
    const Words words{data[0][lane], data[1][lane], data[2][lane], data[3][lane]};
    std::memcpy(bytes, words.data(), size);
    for (unsigned word = 0; word < step.second.count && is_local(step); ++word) {
      LaneMask& known = local_known_[address[lane] / 4 + word];
      known = (known & ~(1U << lane)) | (data[word].known & 1U << lane);
    }
  }
  if (!is_local(step) && !is_shared(step)) profile_->stores += std::popcount(lanes);
}

// An exchange compares with `first` and stores `second`.
uint64_t Warp::apply_atomic(const Step& step, uint8_t* location, uint64_t first, uint64_t second) {
  const sim::AtomicOp operation = operation_of(step);
  const unsigned bits = 32 * (step.action == Opcode::red ? step.second : step.d).count;
  ++profile_->atomics;
  return sim::apply_atomic(operation, bits, location,
                           operation == sim::AtomicOp::cmpxchg ? second : first, first);
}

void Warp::run_atomic(const Step& step) {
  const WideLanes address = addresses(step);
  const WideLanes first = read_wide(step.second);
  const WideLanes second = read_wide(step.third);
  require_known(first.known & second.known, writers(), "an atomic's operand");
  WideLanes old{{}, kAllLanes};
  // ATOMS.CAST says only whether it stored.
  const bool gives_success = step.op == Opcode::atoms_cas && step.atomic != AtomicOp::add;
  for (unsigned lane : set_bits(writers())) {
    uint8_t* bytes = locate(step, lane, address[lane], 4 * step.second.count);
    if (!bytes) continue;
    old[lane] =
        apply_atomic(step, bytes, step.atomic == AtomicOp::count ? 1 : first[lane], second[lane]);
    if (gives_success) old[lane] = old[lane] == first[lane];
  }
  if (step.action != Opcode::red) write(step.d, old);
}

}  // namespace caprock::nouveau
