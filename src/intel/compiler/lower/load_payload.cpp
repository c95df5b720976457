#include "intel/compiler/ir/builder.h"
#include "intel/compiler/passes.h"

namespace caprock::brw {

bool lower_load_payload(Shader& shader) {
  return rewrite(
      shader, [](const Inst& inst) { return inst.opcode == Opcode::load_payload; },
      [](const Builder& bld, const Inst& inst) {
        Reg place = inst.dst;
        for (unsigned i = 0; i < inst.num_srcs; ++i) {
          const Builder part = i < inst.header_size ? bld.one_register() : bld;
          const Reg& source = inst.src[i];
          if (!source.exists())
            part.emit(Opcode::undef, place);
          else if (source.has_modifier())
            part.mov(retype(place, source.type), source);
          else
            part.mov(place, retype(source, unsigned_type(type_bytes(source.type))));
          place = byte_offset(place, part.component_registers() * bld.device().grf_bytes);
        }
      });
}

}  // namespace caprock::brw
