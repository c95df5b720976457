// Messages to the fixed-function units. A thread's last payloads must lie in the top registers, so
// they are always copies, which coalescing may then remove.
#include "intel/compiler/ir/logical.h"
#include "intel/compiler/lower/send.h"
#include "util/diagnostic.h"
#include "util/small_vector.h"

namespace caprock::brw {
namespace {

constexpr unsigned kHeaderPixelMaskWord = 14;

// One register of narrow values, placed by channel number.
Reg pack_narrow(const Builder& bld, const Reg& values, Type type, unsigned first_lane) {
  const Reg packed = bld.registers(1);
  bld.emit(Opcode::undef, packed)->size_written = bld.device().grf_bytes;
  const Reg source = values.is_imm() ? bld.copy(Type::ud, values) : values;
  bld.mov(from_lane(retype(packed, type), first_lane), subscript(source, type, 0));
  return packed;
}

// r0 and the register that describes these pixels.
std::array<Reg, 2> make_target_header(const Builder& bld, const Inst& inst) {
  const Builder whole = bld.one_register();
  const Reg first = whole.copy(Type::ud, thread_payload(0));
  const Reg second =
      whole.copy(Type::ud, thread_payload((1 + inst.group / 16) * bld.device().grf_bytes));
  bld.scalar().mov(from_lane(first, 2), inst.src[fb_write::kTarget]);
  if (inst.predicate != Predicate::none) {
    bld.scalar().emit(inst.predicate_inverse ? Opcode::not_ : Opcode::mov,
                      from_lane(retype(second, Type::uw), kHeaderPixelMaskWord),
                      {flag_reg(inst.flag + inst.group / 16, Type::uw)});
  }
  return {first, second};
}

}  // namespace

void lower_fb_write(const Builder& bld, const Inst& inst) {
  const intel::DeviceInfo& device = bld.device();
  const uint32_t flags = inst.src[fb_write::kFlags].nr;
  const Reg& depth = inst.src[fb_write::kDepth];
  const Reg& stencil = inst.src[fb_write::kStencil];
  const Reg& mask = inst.src[fb_write::kSampleMask];
  const bool dual_source = flags & fb_write::kDualSource;
  const auto target = static_cast<uint8_t>(inst.src[fb_write::kTarget].nr);
  const intel::RenderTargetMessage message{
      .surface = static_cast<uint8_t>(inst.src[fb_write::kSurface].nr),
      .target = target,
      .simd = inst.exec_size,
      .channel_offset = inst.group,
      .dual_source = dual_source,
      .last = (flags & fb_write::kLast) != 0,
      .per_sample = (flags & fb_write::kPerSample) != 0,
      .header = !device.has_render_target_ex_desc && (target != 0 || dual_source),
      .null_target = (flags & fb_write::kNullTarget) != 0,
      .sample_mask = mask.exists(),
      .depth = depth.exists(),
      .stencil = stencil.exists()};

  InlineVector<Reg, 13> parts;
  if (message.header) {
    for (const Reg& reg : make_target_header(bld, inst)) parts.push_back(reg);
  }
  if (mask.exists())
    parts.push_back(pack_narrow(bld, mask, Type::uw, inst.group % (device.grf_bytes / 2)));
  const unsigned header_size = parts.size();
  for (unsigned i = 0; i < (dual_source ? 8 : 4); ++i)
    parts.push_back(inst.src[fb_write::kColor0 + i]);
  if (depth.exists()) parts.push_back(depth);
  if (stencil.exists()) parts.push_back(pack_narrow(bld, stencil, Type::ub, 0));

  Send send{encode(device, message)};
  if (header_size || inst.eot) {
    const unsigned registers =
        header_size + (parts.size() - header_size) * bld.component_registers();
    send.first = {bld.load_payload(parts, header_size), registers};
  } else {
    set_parameters(bld, send, parts);
  }
  emit_send(bld, inst, send)->waits_for_pixels = true;
}

void lower_urb_write(const Builder& bld, const Inst& inst) {
  const intel::DeviceInfo& device = bld.device();
  const std::span<const Reg> data = inst.srcs().subspan(urb_write::kFirstComponent);
  if (data.size() != 4 && data.size() != 8)
    fail_unsupported("a URB write of other than 1 or 2 slots");
  const uint32_t slot = inst.src[urb_write::kSlot].nr;
  Reg handle = inst.src[urb_write::kHandle];
  Send send;
  if (device.has_lsc_urb) {
    constexpr uint8_t kUncached = 2;
    send.message = encode(device, intel::LscMessage{.sfid = intel::Sfid::urb,
                                                    .op = intel::LscOp::store,
                                                    .address_type = intel::LscAddressType::flat,
                                                    .components = static_cast<uint8_t>(data.size()),
                                                    .cache = kUncached});
    handle = bld.add(handle, 16 * slot);
  } else {
    send.message = encode(intel::UrbWriteMessage{static_cast<uint16_t>(slot)});
  }
  send.first = {inst.eot ? bld.copy(Type::ud, handle) : handle, 1};
  send.second = {inst.eot ? bld.load_payload(data) : bld.gather(data),
                 static_cast<unsigned>(data.size())};
  emit_send(bld, inst, send);
}

void lower_interpolator_send(const Builder& bld, const Inst& inst) {
  const Reg& x = inst.src[interpolate::kXOrSample];
  const Reg& y = inst.src[interpolate::kY];
  const intel::InterpolatorMessage message{
      .at = static_cast<intel::InterpolateAt>(inst.src[interpolate::kAt].nr & 3),
      .simd = inst.exec_size,
      .high_slots = inst.group >= 16,
      .noperspective = inst.src[interpolate::kNoPerspective].nr != 0};
  if (message.at != intel::InterpolateAt::per_lane_offset)
    fail_unsupported("interpolation other than at each lane's offset");
  emit_send(bld, inst, {encode(message), {bld.gather({{x, y}}), 2 * bld.component_registers()}});
}

}  // namespace caprock::brw
