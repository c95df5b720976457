#include "intel/compiler/ir/logical.h"
#include "intel/compiler/lower/send.h"
#include "util/diagnostic.h"

namespace caprock::brw {
namespace {

using intel::DataPortOp;
using intel::LscOp;

class MemorySend {
 public:
  MemorySend(const Builder& bld, const Inst& inst)
      : bld_(bld),
        inst_(inst),
        op_(field<LscOp>(mem::kOperation)),
        mode_(field<mem::Mode>(mem::kMode)),
        data_size_(field<intel::LscDataSize>(mem::kDataSize)),
        components_(field<uint8_t>(mem::kComponents)),
        transposed_(inst.src[mem::kFlags].nr & mem::kTranspose),
        address_(inst.src[mem::kAddress]),
        binding_(inst.src[mem::kBinding]),
        is_a64_(type_bytes(address_.type) == 8) {}

  void lower_for_lsc() {
    const intel::LscMessage message{.sfid = mode_ == mem::Mode::typed    ? intel::Sfid::tgm
                                            : mode_ == mem::Mode::shared ? intel::Sfid::slm
                                                                         : intel::Sfid::ugm,
                                    .op = op_,
                                    .address_type = field<intel::LscAddressType>(mem::kBindingType),
                                    .address_bytes = static_cast<uint8_t>(is_a64_ ? 8 : 4),
                                    .data_size = data_size_,
                                    .components = components_,
                                    .channel_mask = has_cmask(op_) ? channel_mask() : uint8_t{0},
                                    .transpose = transposed_,
                                    .surface = fixed_surface()};
    Send send{encode(bld_.device(), message), transposed_ ? in_register(address_) : addresses(),
              data()};
    if (mode_ == mem::Mode::scratch)
      send.ex_desc_bits = scratch_surface(bld_, 1, send.second.registers);
    else if (binding_.is_register())
      send.ex_desc_bits = bld_.scalar().shl(binding_, 24);
    emit_send(bld_, inst_, send);
  }

  void lower_for_data_port(const Reg& scratch_header) {
    intel::DataPortMessage message{
        .op = data_port_operation(),
        .surface = fixed_surface(),
        .simd = inst_.exec_size,
        .channel_mask = channel_mask(),
        .data_bytes = static_cast<uint8_t>(memory_bytes(data_size_)),
        .atomic = is_atomic(op_) ? op_ : LscOp::atomic_add,
        .returns = inst_.size_written != 0,
        .high_slots = mode_ == mem::Mode::typed && inst_.group % 16 != 0};
    if (mode_ == mem::Mode::shared)
      message.surface = intel::kBtiSlm;
    else if (!binding_.exists())
      message.surface = intel::kBtiStatelessNonCoherent;

    Send send;
    if (transposed_) {
      message.header = message.constant_cache = true;
      message.block_bytes = 4 * components_;
      // Only dword 2 of this header counts.
      send.first =
          in_register(address_.is_imm() ? imm_ud(address_.nr / 16) : bld_.shr(address_, 4));
    } else if (mode_ == mem::Mode::scratch) {
      message.header = true;
      send.first = {scratch_header, 1};
      send.second = addresses();
      if (is_store(op_))
        send.second = {bld_.gather({{address_, inst_.src[mem::kData0]}}),
                       2 * bld_.component_registers()};
    } else {
      send.first = addresses();
      send.second = data();
    }
    send.message = encode(message);
    if (binding_.is_register()) send.desc_bits = bld_.scalar().and_(binding_, 0xff);
    // The data port has no messages of one channel.
    emit_send(transposed_ ? bld_.exec_all(16) : bld_, inst_, send);
  }

 private:
  template <class T>
  T field(mem::Src which) const {
    return static_cast<T>(inst_.src[which].nr);
  }
  uint8_t channel_mask() const { return low_bits(components_) & 15; }
  uint8_t fixed_surface() const { return binding_.is_imm() ? binding_.nr : 0; }

  Builder::Payload in_register(const Reg& scalar) const {
    return {bld_.one_register().copy(Type::ud, scalar), 1};
  }

  Builder::Payload addresses() const {
    const unsigned values = is_a64_ ? 2 : field<unsigned>(mem::kCoordComponents);
    return {retype(address_, Type::ud), values * bld_.component_registers()};
  }

  Builder::Payload data() const {
    const Reg& first = inst_.src[mem::kData0];
    const Reg& second = inst_.src[mem::kData1];
    if (second.exists()) return {bld_.gather({{first, second}}), 2 * bld_.component_registers()};
    return {first, first.exists() ? components_ * bld_.component_registers() : 0};
  }

  DataPortOp data_port_operation() const {
    const bool stores = is_store(op_);
    if (transposed_) {
      if (stores || !binding_.exists()) fail_unsupported("block access other than a buffer load");
      return DataPortOp::oword_block_read;
    }
    if (mode_ == mem::Mode::typed) {
      if (is_atomic(op_)) return DataPortOp::typed_atomic;
      return stores ? DataPortOp::typed_write : DataPortOp::typed_read;
    }
    if (op_ >= LscOp::atomic_fadd && op_ <= LscOp::atomic_fcmpxchg)
      return is_a64_ ? DataPortOp::a64_atomic_float : DataPortOp::untyped_atomic_float;
    if (is_atomic(op_)) return is_a64_ ? DataPortOp::a64_atomic : DataPortOp::untyped_atomic;

    const bool scattered = data_size_ != intel::LscDataSize::d32 ||
                           field<unsigned>(mem::kAlignment) < 4 || mode_ == mem::Mode::scratch;
    const DataPortOp read =
        scattered
            ? (is_a64_ ? DataPortOp::a64_byte_scattered_read : DataPortOp::byte_scattered_read)
            : (is_a64_ ? DataPortOp::a64_untyped_read : DataPortOp::untyped_read);
    // Each write follows its read.
    return static_cast<DataPortOp>(static_cast<int>(read) + stores);
  }

  const Builder& bld_;
  const Inst& inst_;
  LscOp op_;
  mem::Mode mode_;
  intel::LscDataSize data_size_;
  uint8_t components_;
  bool transposed_;
  Reg address_;
  Reg binding_;
  bool is_a64_;
};

}  // namespace

void lower_memory_send(const Builder& bld, const Inst& inst, const Reg& scratch_header) {
  MemorySend send(bld, inst);
  if (bld.device().has_lsc)
    send.lower_for_lsc();
  else
    send.lower_for_data_port(scratch_header);
}

}  // namespace caprock::brw
