#include "intel/isa/messages.h"

#include <fmt/core.h>

#include "intel/isa/descriptors.h"
#include "util/diagnostic.h"

namespace caprock::intel {
namespace {

// For the descriptors that every generation shares.
constexpr Encoding kAnyEncoding = Encoding::gfx12;

// The devices without machine code have their neighbours' messages.
Encoding encoding_of(const DeviceInfo& device) {
  if (device.encoding != Encoding::none) return device.encoding;
  return device.has_lsc ? Encoding::xe2 : Encoding::gfx12;
}

template <class T>
Message pack(isaspec::Failure (*encoder)(Encoding, const T&, isaspec::Bits&), Encoding encoding,
             Sfid sfid, const T& fields) {
  isaspec::Bits bits{};
  if (const isaspec::Failure failure = encoder(encoding, fields, bits)) {
    fail_finding("no descriptor for this `{}` in a message to {}", failure, name_of(sfid));
  }
  return {sfid, static_cast<uint32_t>(bits[0]), static_cast<uint32_t>(bits[0] >> 32)};
}

template <class T>
std::optional<T> unpack(isaspec::Failure (*decoder)(Encoding, const isaspec::Bits&, T&),
                        Encoding encoding, uint32_t desc, uint32_t ex_desc = 0) {
  T fields;
  if (decoder(encoding, {uint64_t{ex_desc} << 32 | desc, 0}, fields)) return std::nullopt;
  return fields;
}

enum RenderTargetKind : uint8_t {
  kSimd16 = 0,
  kReplicatedOrSimd32 = 1,
  kDualSourceLow = 2,
  kDualSourceHigh = 3,
  kSimd8 = 4,
};

RenderTargetKind kind_of(const DeviceInfo& device, const RenderTargetMessage& message) {
  if (message.dual_source) {
    const bool high = device.min_simd_width == 8 && message.channel_offset % 16 != 0;
    return high ? kDualSourceHigh : kDualSourceLow;
  }
  if (message.replicated || message.simd == 32) return kReplicatedOrSimd32;
  return message.simd == 8 ? kSimd8 : kSimd16;
}

std::string describe_lsc(const LscMessage& message) {
  const std::string_view op = descriptors::lsc_op_info(message.op).name;
  if (message.op == LscOp::fence) return std::string(op);
  constexpr std::string_view kSpaces[] = {"flat", "bindless", "surface state", "surface"};
  std::string text = fmt::format(
      "{} {}{}{}, {}", op, descriptors::lsc_data_size_info(message.data_size).name,
      has_cmask(message.op) ? fmt::format(" mask {:#x}", message.channel_mask)
                            : fmt::format("x{}", message.components),
      message.transpose ? " transposed" : "", kSpaces[static_cast<int>(message.address_type)]);
  if (message.address_type == LscAddressType::bti) text += fmt::format(" {}", message.surface);
  return text;
}

std::string describe_function(const DeviceInfo& device, const Message& message) {
  if (const auto lsc = decode_lsc(device, message)) return describe_lsc(*lsc);
  if (const auto port = decode_data_port(message.sfid, message.desc)) {
    return fmt::format("{}, surface {}", descriptors::data_port_op_info(port->op).name,
                       port->surface);
  }
  if (message.sfid == Sfid::sampler) {
    if (const auto sampler = decode_sampler(device, message.desc)) {
      return fmt::format("{}, surface {}, sampler {}",
                         descriptors::sampler_op_info(sampler->op).name, sampler->surface,
                         sampler->sampler);
    }
  } else if (message.sfid == Sfid::urb) {
    if (const auto urb = decode_urb_write(message.desc)) {
      return fmt::format("write slot {}", urb->slot);
    }
  } else if (message.sfid == Sfid::render_cache) {
    if (const auto write = decode_render_target(device, message)) {
      return fmt::format("write surface {}{}", write->surface, write->last ? ", last" : "");
    }
  }
  return std::string(name_of(message.sfid));
}

}  // namespace

std::string describe(const DeviceInfo& device, const Message& message) {
  return fmt::format("{}; {}+{} -> {}", describe_function(device, message),
                     message_length(message.desc), extended_length(message.ex_desc),
                     response_length(message.desc));
}

Message encode(const DeviceInfo& device, const SamplerMessage& message) {
  return pack(descriptors::encode_sampler, encoding_of(device), Sfid::sampler, message);
}

std::optional<SamplerMessage> decode_sampler(const DeviceInfo& device, uint32_t desc) {
  return unpack(descriptors::decode_sampler, encoding_of(device), desc);
}

uint32_t encode(const SamplerHeader& header) {
  return pack(descriptors::encode_sampler_header, kAnyEncoding, Sfid::sampler, header).desc;
}

SamplerHeader decode_sampler_header(uint32_t dword) {
  return unpack(descriptors::decode_sampler_header, kAnyEncoding, dword).value_or(SamplerHeader{});
}

LscOp operation_of(const DataPortMessage& message) {
  using enum DataPortOp;
  switch (message.op) {
    case untyped_write:
    case typed_write:
    case byte_scattered_write:
    case dword_scattered_write:
    case oword_block_write:
    case scratch_write:
    case a64_untyped_write:
    case a64_byte_scattered_write:
    case a64_oword_block_write: return LscOp::store;
    case untyped_atomic:
    case untyped_atomic_float:
    case typed_atomic:
    case a64_atomic:
    case a64_atomic_float: return message.atomic;
    default: return LscOp::load;
  }
}

Message encode(const DataPortMessage& message) {
  DataPortMessage fields = message;
  fields.header |= always_has_header(message.op);
  const Message packed =
      pack(descriptors::encode_data_port, kAnyEncoding, Sfid::data_cache, fields);
  if (packed.ex_desc) return {Sfid::data_cache1, packed.desc};
  return {message.constant_cache ? Sfid::constant_cache : Sfid::data_cache, packed.desc};
}

std::optional<DataPortMessage> decode_data_port(Sfid sfid, uint32_t desc) {
  if (sfid != Sfid::data_cache && sfid != Sfid::data_cache1 && sfid != Sfid::constant_cache) {
    return std::nullopt;
  }
  auto message =
      unpack(descriptors::decode_data_port, kAnyEncoding, desc, sfid == Sfid::data_cache1);
  if (message) message->constant_cache = sfid == Sfid::constant_cache;
  return message;
}

Message encode(const DeviceInfo& device, const LscMessage& message) {
  return pack(descriptors::encode_lsc, encoding_of(device), message.sfid, message);
}

std::optional<LscMessage> decode_lsc(const DeviceInfo& device, const Message& message) {
  if (message.sfid == Sfid::urb ? !device.has_lsc_urb
                                : !device.has_lsc || message.sfid < Sfid::tgm) {
    return std::nullopt;
  }
  auto fields = unpack(descriptors::decode_lsc, encoding_of(device), message.desc, message.ex_desc);
  if (fields) fields->sfid = message.sfid;
  return fields;
}

Message encode(const UrbWriteMessage& message) {
  return pack(descriptors::encode_urb_write, kAnyEncoding, Sfid::urb, message);
}

std::optional<UrbWriteMessage> decode_urb_write(uint32_t desc) {
  return unpack(descriptors::decode_urb_write, kAnyEncoding, desc);
}

Message encode(const DeviceInfo& device, const RenderTargetMessage& message) {
  Message packed =
      pack(descriptors::encode_render_target, encoding_of(device), Sfid::render_cache, message);
  packed.desc |= kind_of(device, message) << 8;
  return packed;
}

std::optional<RenderTargetMessage> decode_render_target(const DeviceInfo& device,
                                                        const Message& message) {
  auto fields =
      unpack(descriptors::decode_render_target, encoding_of(device), message.desc, message.ex_desc);
  const unsigned kind = message.desc >> 8 & 7;
  const bool has_simd8 = device.min_simd_width == 8;
  if (!fields || kind > (has_simd8 ? kSimd8 : kDualSourceLow)) return std::nullopt;

  fields->dual_source = kind == kDualSourceLow || kind == kDualSourceHigh;
  fields->replicated = kind == kReplicatedOrSimd32 && has_simd8;
  fields->simd = kind >= kDualSourceLow ? device.min_simd_width : 16;
  if (kind == kReplicatedOrSimd32 && !has_simd8) fields->simd = 32;
  if (kind == kDualSourceHigh) fields->channel_offset += 8;
  return fields;
}

Message encode(const InterpolatorMessage& message) {
  return pack(descriptors::encode_interpolator, kAnyEncoding, Sfid::pixel_interpolator, message);
}

std::optional<InterpolatorMessage> decode_interpolator(uint32_t desc) {
  return unpack(descriptors::decode_interpolator, kAnyEncoding, desc);
}

}  // namespace caprock::intel
