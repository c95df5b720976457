#include "intel/compiler/ir/logical.h"
#include "intel/compiler/lower/send.h"
#include "util/diagnostic.h"
#include "util/small_vector.h"

namespace caprock::brw {
namespace {

using intel::SamplerOp;

constexpr unsigned kMaxMessageRegisters = 11;
constexpr unsigned kSamplersInDescriptor = 16;
constexpr unsigned kSamplerStateBytes = 16;

using Parameters = InlineVector<Reg, 12>;

SamplerOp operation_of(const Inst& inst) {
  if (inst.opcode == Opcode::get_buffer_size) return SamplerOp::resinfo;
  const uint32_t op = inst.src[tex::kOperation].nr;
  if (op > static_cast<uint32_t>(SamplerOp::sampleinfo))
    fail_bad_input("no sampler operation is {}", op);
  return static_cast<SamplerOp>(op);
}

// Those that are left off the end count as zero.
Parameters parameters_of(const intel::DeviceInfo& device, const Inst& inst) {
  if (inst.opcode == Opcode::get_buffer_size) return {imm_ud(0)};
  Parameters parameters;
  size_t needed = 0;
  for (intel::SamplerParam parameter : sampler_parameters(device, operation_of(inst))) {
    const Reg& reg = inst.src[tex::source_of(parameter)];
    parameters.push_back(reg.exists() ? reg : imm_ud(0));
    if (reg.exists() && (reg != imm_ud(0) || !needed)) needed = parameters.size();
  }
  parameters.resize(needed);
  return parameters;
}

bool needs_header(const Inst& inst) {
  if (inst.opcode == Opcode::get_buffer_size) return false;
  const Reg& sampler = inst.src[tex::kSampler];
  return inst.src[tex::kHeader].nr || !sampler.is_imm() || sampler.nr >= kSamplersInDescriptor ||
         operation_of(inst) == SamplerOp::sampleinfo;
}

Reg make_header(const Builder& bld, const Inst& inst) {
  const Builder scalar = bld.scalar();
  const Reg header = bld.one_register().copy(Type::ud, thread_payload(0));
  // With a header, the response has every channel that it does not turn off.
  intel::SamplerHeader fields = intel::decode_sampler_header(inst.src[tex::kHeader].nr);
  fields.disabled_channels = 15 & ~low_bits(inst.size_written / (4 * inst.exec_size));
  scalar.mov(from_lane(header, 2), imm_ud(intel::encode(fields)));

  const Reg states = from_lane(header, 3);
  scalar.emit(Opcode::and_, states, {r0_dword(3), imm_ud(~31U)});
  const Reg& sampler = inst.src[tex::kSampler];
  if (!sampler.is_imm() || sampler.nr >= kSamplersInDescriptor) {
    const Reg skipped = sampler.is_imm() ? imm_ud((sampler.nr & ~15U) * kSamplerStateBytes)
                                         : scalar.shl(scalar.and_(sampler, 0xf0), 4);
    scalar.emit(Opcode::add, states, {component(header, 3), skipped});
  }
  return header;
}

Builder::Payload pack_half_parameters(const Builder& bld, std::span<const Reg> parameters) {
  const unsigned grf = bld.device().grf_bytes;
  const unsigned each = div_round_up(2 * bld.width(), grf);
  const unsigned count = each * parameters.size();
  const Reg payload = bld.registers(count);
  bld.emit(Opcode::undef, payload)->size_written = count * grf;
  for (unsigned i = 0; i < parameters.size(); ++i)
    bld.mov(byte_offset(retype(payload, Type::uw), i * each * grf),
            subscript(parameters[i], Type::uw, 0));
  return {payload, count};
}

Reg run_time_indices(const Builder& scalar, const Reg& surface, const Reg& sampler) {
  const Reg low = surface.is_imm() ? Reg() : scalar.and_(surface, 0xff);
  if (sampler.is_imm()) return low;
  const Reg high = scalar.shl(scalar.and_(sampler, 15), 8);
  return low.exists() ? scalar.alu(Opcode::or_, Type::ud, {low, high}) : high;
}

}  // namespace

unsigned max_sampler_width(const intel::DeviceInfo& device, const Inst& inst) {
  const SamplerOp op = operation_of(inst);
  const bool is_narrow =
      op == SamplerOp::sample_d || op == SamplerOp::sample_d_c ||
      2 * parameters_of(device, inst).size() + needs_header(inst) > kMaxMessageRegisters;
  return device.min_simd_width * (is_narrow ? 1 : 2);
}

void lower_sampler_send(const Builder& bld, const Inst& inst) {
  const intel::DeviceInfo& device = bld.device();
  const bool is_texture = inst.opcode == Opcode::tex_logical;
  const Reg surface = inst.src[is_texture ? tex::kSurface : 0];
  const Reg sampler = is_texture ? inst.src[tex::kSampler] : imm_ud(0);
  const SamplerOp op = operation_of(inst);
  const intel::SamplerMessage message{
      .op = op,
      .surface = static_cast<uint8_t>(surface.is_imm() ? surface.nr : 0),
      .sampler = static_cast<uint8_t>(sampler.is_imm() ? sampler.nr % kSamplersInDescriptor : 0),
      .simd = inst.exec_size,
      .header = needs_header(inst),
      .half_parameters =
          device.has_16bit_ld2dms && (op == SamplerOp::ld_mcs || op == SamplerOp::ld2dms_w)};

  Send send{encode(device, message)};
  const Parameters parameters = parameters_of(device, inst);
  if (message.header) send.first = {make_header(bld, inst), 1};
  if (message.half_parameters)
    (message.header ? send.second : send.first) = pack_half_parameters(bld, parameters);
  else if (!message.header && !parameters.empty())
    set_parameters(bld, send, parameters);
  else if (!parameters.empty())
    send.second = {bld.gather(parameters),
                   static_cast<unsigned>(parameters.size() * bld.component_registers())};
  send.desc_bits = run_time_indices(bld.scalar(), surface, sampler);
  emit_send(bld, inst, send);
}

}  // namespace caprock::brw
