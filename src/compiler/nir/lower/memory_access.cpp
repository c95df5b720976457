#include "compiler/nir/lower/memory_access.h"

#include <array>

#include "util/bits.h"
#include "util/small_vector.h"

namespace caprock::nir {
namespace {

class AccessEmitter {
 public:
  AccessEmitter(Builder& b, const MemoryAddress& address, unsigned offset_bits)
      : b_(b), address_(address), offset_bits_(offset_bits) {}

  // `skip` bytes past the address. A store's value comes first among the sources, and an atomic's
  // operands last.
  Intrinsic* emit(IntrinsicOp op, uint32_t skip, unsigned components, unsigned bit_size,
                  Def* stored = nullptr, std::span<const Src> operands = {}) {
    const bool has_base = intrinsic_info(op).index_slots[static_cast<int>(Index::base)] != 0;
    ByteOffset offset = address_.offset;
    offset.constant += skip + address_.base;
    const uint32_t place = offset.constant;
    // An index that is out of range must not make the base negative.
    const uint32_t base = !has_base ? 0 : place < kLargestBase ? place : address_.base;
    offset.constant -= base;

    InlineVector<Def*, kMaxIntrinsicSrcs> srcs;
    if (stored) srcs.push_back(stored);
    if (address_.slot) srcs.push_back(address_.slot);
    srcs.push_back(offset.total(b_, offset_bits_));
    for (const Src& operand : operands) srcs.push_back(operand.def);
    Intrinsic* access = b_.intrinsic(op, srcs, components, bit_size);
    if (has_base) access->set_base(base);
    if (access->has(Index::access)) access->set_access(address_.access);
    if (access->has(Index::align_mul)) {
      access->set_align_mul(offset.align_mul);
      access->set_align_offset(place % offset.align_mul);
    }
    if (access->has(Index::range)) {
      const uint32_t end = address_.base + address_.size;
      const uint32_t bytes = components * bit_size / 8;
      access->set_range(offset.variable && end > base + bytes ? end - base : bytes);
    }
    return access;
  }

  Def* load(IntrinsicOp op, unsigned components, unsigned bit_size) {
    if (bit_size == 1) return b_.ine_imm(load(op, components, 32), 0);
    if (!address_.component_stride) return emit(op, 0, components, bit_size);
    std::array<Def*, kMaxComponents> parts;
    for (unsigned i = 0; i < components; ++i)
      parts[i] = emit(op, i * address_.component_stride, 1, bit_size);
    return b_.vec({parts.data(), components});
  }

  void store(IntrinsicOp op, Def* value, uint32_t write_mask) {
    if (value->bit_size == 1) value = b_.b2i32(value);
    if (!address_.component_stride) return emit(op, 0, 0, 0, value)->set_write_mask(write_mask);
    for (const unsigned i : set_bits(write_mask))
      emit(op, i * address_.component_stride, 0, 0, b_.channel(value, i))->set_write_mask(1);
  }

 private:
  static constexpr uint32_t kLargestBase = 1 << 24;

  Builder& b_;
  const MemoryAddress& address_;
  unsigned offset_bits_;
};

}  // namespace

void replace_deref_access(Intrinsic& access, const MemorySpace& space,
                          const MemoryAddress& address) {
  Builder b(access);
  AccessEmitter emitter(b, address, deref_source(access).bit_size);
  if (access.op == IntrinsicOp::load_deref) {
    access.replace_uses(emitter.load(space.load, access.num_components, access.bit_size));
  } else if (access.op == IntrinsicOp::store_deref) {
    emitter.store(space.store, access.src[1].def, access.write_mask());
  } else {
    const IntrinsicOp op =
        access.op == IntrinsicOp::deref_atomic ? space.atomic : space.atomic_swap;
    Intrinsic* atomic = emitter.emit(op, 0, 1, access.bit_size, nullptr, access.srcs().subspan(1));
    atomic->set_atomic_op(access.atomic_op());
    access.replace_uses(atomic);
  }
  remove_access(access);
}

}  // namespace caprock::nir
