// Turns logical messages into sends. The files send_*.cpp lay out each unit's payloads.
#include <algorithm>

#include "intel/compiler/ir/logical.h"
#include "intel/compiler/lower/send.h"
#include "intel/compiler/passes.h"
#include "util/diagnostic.h"

namespace caprock::brw {
namespace {

Reg descriptor_in_address(const Builder& bld, unsigned dword, const Reg& bits, uint32_t fixed) {
  const Reg address = bld.address(dword);
  bld.scalar().emit(Opcode::or_, with_stride(address, 1), {bits, imm_ud(fixed)});
  return address;
}

bool uses_scratch(const Inst* inst) {
  return is_memory(inst->opcode) && inst->src[mem::kMode] == imm_enum(mem::Mode::scratch);
}

// r0 gives the base and size of the thread's scratch space, but has no zero for an offset.
Reg make_scratch_header(Shader& shader) {
  if (shader.device.has_lsc || std::ranges::none_of(shader.insts, uses_scratch)) return {};
  std::vector<Inst*> list;
  const Builder bld(shader, list);
  const Reg header = bld.one_register().copy(Type::ud, thread_payload(0));
  bld.scalar().mov(from_lane(header, 2), imm_ud(0));
  list.insert(list.end(), shader.insts.begin(), shader.insts.end());
  shader.replace_insts(std::move(list));
  return header;
}

}  // namespace

Inst* emit_send(const Builder& bld, const Inst& logical, const Send& send) {
  const unsigned response = div_round_up<unsigned>(logical.size_written, bld.device().grf_bytes);
  const intel::Message sized =
      send.message.with_lengths(send.first.registers, send.second.registers, response);
  Reg desc = imm_ud(sized.desc);
  Reg ex_desc = imm_ud(sized.ex_desc);
  if (send.desc_bits.exists()) desc = descriptor_in_address(bld, 0, send.desc_bits, sized.desc);
  if (send.ex_desc_bits.file == File::address) {
    ex_desc = send.ex_desc_bits;
  } else if (send.ex_desc_bits.exists()) {
    ex_desc = descriptor_in_address(bld, 1, send.ex_desc_bits,
                                    sized.ex_desc | static_cast<uint32_t>(sized.sfid));
  }

  Inst* inst = bld.send(send.message, logical.dst, response, send.first, send.second);
  inst->src[send::kDesc] = desc;
  inst->src[send::kExDesc] = ex_desc;
  inst->predicate = logical.predicate;
  inst->predicate_inverse = logical.predicate_inverse;
  inst->flag = logical.flag;
  inst->eot = logical.eot;
  inst->has_side_effects = logical.has_side_effects;
  inst->memory = logical.memory;
  return inst;
}

void set_parameters(const Builder& bld, Send& send, std::span<const Reg> parameters) {
  const size_t count = parameters.size();
  size_t prefix = count;
  while (prefix > 1 && !bld.is_contiguous(parameters.first(prefix))) --prefix;
  size_t suffix = count - 1;
  while (suffix > 1 && !bld.is_contiguous(parameters.last(suffix))) --suffix;
  const size_t split = prefix >= suffix ? prefix : count - suffix;

  const unsigned registers = bld.component_registers();
  send.first = {bld.gather(parameters.first(split)), static_cast<unsigned>(split * registers)};
  if (split == count) return;
  send.second = {bld.gather(parameters.subspan(split)),
                 static_cast<unsigned>((count - split) * registers)};
}

Reg scratch_surface(const Builder& bld, unsigned dword, unsigned data_registers) {
  const Builder scalar = bld.scalar();
  const Reg surface = scalar.and_(r0_dword(5), ~0x3ffU);
  if (bld.device().ver() < 20)
    return descriptor_in_address(bld, dword, surface,
                                 data_registers << 6 | static_cast<uint32_t>(intel::Sfid::ugm));
  const Reg address = bld.address(dword);
  scalar.emit(Opcode::shr, with_stride(address, 1), {surface, imm_ud(4)});
  return address;
}

bool lower_logical_sends(Shader& shader) {
  const Reg scratch_header = make_scratch_header(shader);
  return rewrite(
      shader, [](const Inst& inst) { return is_logical(inst.opcode); },
      [&](const Builder& bld, const Inst& inst) {
        if (is_memory(inst.opcode)) return lower_memory_send(bld, inst, scratch_header);
        switch (inst.opcode) {
          case Opcode::tex_logical:
          case Opcode::get_buffer_size: return lower_sampler_send(bld, inst);
          case Opcode::fb_write_logical: return lower_fb_write(bld, inst);
          case Opcode::urb_write_logical: return lower_urb_write(bld, inst);
          case Opcode::interpolate_at_logical: return lower_interpolator_send(bld, inst);
          default: fail_unsupported("lowering {}", info_of(inst.opcode).name);
        }
      });
}

}  // namespace caprock::brw
