#include <algorithm>
#include <bit>

#include "intel/visa/translate/translator.h"
#include "util/bits.h"

namespace caprock::visa {
namespace {

using intel::SamplerOp;

constexpr unsigned kMaxMessageRegisters = 11;
constexpr unsigned kSamplersInDescriptor = 16;

SamplerOp sampler_op(Op op) {
  using enum SamplerOp;
  constexpr SamplerOp kOps[] = {
      sample,     sample_b,  sample_l,    sample_c,     sample_d, sample_b_c, sample_l_c,
      sample_d_c, sample_lz, sample_c_lz, ld,           ld_lz,    ld_mcs,     ld2dms_w,
      gather4,    gather4_c, gather4_po,  gather4_po_c, lod,      resinfo,    sampleinfo};
  return kOps[static_cast<int>(op) - static_cast<int>(Op::sample_3d)];
}

// The operand that an opcode's signature marks with `letter`, if there is one.
const Operand* find_operand(const Instruction& instruction, char letter) {
  const size_t place = op_info(instruction.op).operands.find(letter);
  return place == std::string_view::npos ? nullptr : &instruction.operands[place];
}

}  // namespace

g4::Operand Translator::sampler_header(const intel::SamplerHeader& fields, const Operand* offsets,
                                       const Operand* sampler) const {
  const g4::Builder scalar = at_end().scalar();
  const auto constant = [](uint32_t value) { return g4::immediate(Type::ud, value); };
  const g4::Operand header = new_header();
  scalar.with(Lanes::unmasked(device_.min_simd_width)).mov(header, r0());
  const g4::Operand texel_offsets = offsets ? operand(*offsets) : constant(0);
  if (texel_offsets.is_immediate())
    scalar.mov(header.plus_bytes(8),
               constant(intel::encode(fields) | (texel_offsets.bits & 0xfff)));
  else
    scalar.emit(g4::Op::or_, header.plus_bytes(8),
                {texel_offsets, constant(intel::encode(fields))});

  // Samplers past the descriptor's reach move the pointer to their states, of 16 bytes each.
  const std::optional<uint32_t> index = sampler ? known_index(*sampler) : 0;
  const g4::Operand states = header.plus_bytes(12);
  scalar.emit(g4::Op::and_, states, {r0(3).scalar(), constant(~0x1fU)});
  if (!index) {
    const g4::Operand group =
        scalar.compute(g4::Op::and_, Type::ud, {operand(*sampler), constant(0xf0)});
    scalar.emit(g4::Op::add, states,
                {states, scalar.compute(g4::Op::shl, Type::ud, {group, constant(4)})});
  } else if (*index >= kSamplersInDescriptor) {
    scalar.emit(g4::Op::add, states, {states, constant((*index & 0xf0) << 4)});
  }
  return header;
}

void Translator::translate_sampler() const {
  intel::SamplerMessage message{.op = sampler_op(current_->op),
                                .simd = static_cast<uint8_t>(message_width())};
  const bool gathers = message.op >= SamplerOp::gather4 && message.op <= SamplerOp::gather4_po_c;
  if (message.op >= SamplerOp::gather4_po && gathers && !device_.has_gather4_po)
    unsupported("the instruction");
  if (current_->suffix.find('.') != std::string_view::npos)
    unsupported(fmt::format("'.{}'", current_->suffix));
  const Operand* offsets = find_operand(*current_, 'c');
  const Operand* sampler = find_operand(*current_, 'Z');
  const Operand* surface = find_operand(*current_, 'T');
  // The result follows the surface, except in a query.
  std::span<const Operand> rest(surface + 1, current_->operands.data() + current_->operands.size());
  const g4::Operand dst = operand(offsets ? rest.front() : rest.back());
  rest = offsets ? rest.subspan(1) : rest.first(rest.size() - 1);
  if (dst.is_null()) return;
  InlineVector<g4::Operand, 16> parameters;
  for (const Operand& parameter : rest) parameters.push_back(operand(parameter));

  unsigned channels = channel_mask(current_->suffix, "RGBA");
  intel::SamplerHeader fields;
  if (gathers) fields.gather_channel = std::countr_zero(std::exchange(channels, 0xf));
  if (!std::has_single_bit(channels + 1)) fields.disabled_channels = channels ^ 0xf;
  const std::optional<uint32_t> sampler_index = sampler ? known_index(*sampler) : 0;
  const std::optional<uint32_t> surface_index = known_index(*surface);
  message.header = intel::encode(fields) || parameters.empty() ||
                   (offsets && (offsets->kind != OperandKind::immediate || offsets->value)) ||
                   sampler_index.value_or(kSamplersInDescriptor) >= kSamplersInDescriptor;
  message.surface = surface_index.value_or(0);
  message.sampler = sampler_index.value_or(0) % kSamplersInDescriptor;
  message.half_parameters = !parameters.empty() && parameters[0].size() == 2;
  message.half_response = dst.size() == 2;

  const unsigned size = message.half_parameters ? 2 : 4;
  if (message_width() > 2U * device_.min_simd_width ||
      message.header + parameters.size() * parameter_registers(size) > kMaxMessageRegisters)
    unsupported(fmt::format("a message of {} parameters and {} channels", parameters.size(),
                            current_->lanes.size));
  fields.disabled_channels = channels ^ 0xf;
  const std::span<const g4::Operand> all(parameters.data(), parameters.size());
  // Two parameters are often two variables, which a split message takes as they are.
  const size_t leading = message.header ? 0 : all.size() == 2 ? 1 : all.size();
  const Payload first = message.header ? Payload{sampler_header(fields, offsets, sampler), 1}
                                       : payload(all.first(leading), size);
  g4::Inst& inst = send(intel::encode(device_, message),
                        response(dst, std::popcount(channels), message.half_response ? 2 : 4),
                        first, payload(all.subspan(leading), size));
  if (sampler_index && surface_index) return;

  const g4::Builder scalar = g4::Builder::before(kernel_, inst).scalar();
  g4::Operand bits = surface_index ? g4::immediate(Type::ud, 0) : operand(*surface);
  if (!sampler_index) {
    const g4::Operand low =
        scalar.compute(g4::Op::and_, Type::ud, {operand(*sampler), g4::immediate(Type::uw, 0xf)});
    bits = scalar.compute(
        g4::Op::or_, Type::ud,
        {scalar.compute(g4::Op::shl, Type::ud, {low, g4::immediate(Type::uw, 8)}), bits});
  }
  set_descriptor(inst, bits);
}

}  // namespace caprock::visa
