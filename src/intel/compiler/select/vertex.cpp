// Vertex attributes in, URB writes out.
#include <algorithm>
#include <bit>
#include <vector>

#include "intel/compiler/select/selection.h"

namespace caprock::brw {
namespace {

using nir::IntrinsicOp;

Reg element(const Selection& s, unsigned index, unsigned component) {
  return s.bld.offset(s.inputs, 4 * index + component);
}

}  // namespace

bool select_vertex(Selection& s, const nir::Intrinsic& instr) {
  const intel::VertexState& vertex = s.survey.vertex;
  const unsigned ids = std::popcount(vertex.attributes);
  Reg result;
  switch (instr.op) {
    case IntrinsicOp::load_input: {
      const unsigned index =
          std::popcount(vertex.attributes & low_bits(instr.base() - kVertAttribGeneric0));
      const unsigned halves = instr.bit_size == 64 ? 2 : 1;
      for (unsigned i = 0; i < instr.num_components * halves; ++i)
        s.define(instr, i / halves, element(s, index, instr.component() + i), i % halves);
      return true;
    }
    case IntrinsicOp::load_first_vertex: result = element(s, ids, 0); break;
    case IntrinsicOp::load_base_instance: result = element(s, ids, 1); break;
    case IntrinsicOp::load_vertex_id_zero_base: result = element(s, ids, 2); break;
    case IntrinsicOp::load_instance_id: result = element(s, ids, 3); break;
    case IntrinsicOp::load_draw_id: result = element(s, ids + vertex.uses_vertex_ids, 0); break;
    case IntrinsicOp::load_vertex_id:
      result = s.bld.alu(Opcode::add, Type::ud, {element(s, ids, 0), element(s, ids, 2)});
      break;
    default: return false;
  }
  s.define(instr, 0, result);
  return true;
}

// One message writes two slots.
void end_vertex(Selection& s) {
  const intel::VertexState& vertex = s.survey.vertex;
  const auto header_field = [&](unsigned slot) {
    return s.outputs[slot][0].exists() ? s.outputs[slot][0] : imm_ud(0);
  };
  std::vector<Reg> entry{imm_ud(0), header_field(kVaryingLayer), header_field(kVaryingViewport),
                         header_field(kVaryingPointSize)};
  for (unsigned slot : set_bits(vertex.outputs)) {
    const size_t first = 4 * vertex.urb_slot[slot];
    if (!first) continue;
    entry.resize(std::max(entry.size(), first + 4));
    std::ranges::copy(s.outputs[slot], entry.begin() + first);
  }
  for (size_t first = 0; first < entry.size(); first += 8) {
    const size_t end = std::min(first + 8, entry.size());
    std::vector<Reg> srcs{thread_payload(s.device().grf_bytes), imm_ud(first / 4)};
    srcs.insert(srcs.end(), entry.begin() + first, entry.begin() + end);
    Inst* inst = s.bld.emit(Opcode::urb_write_logical, {}, srcs);
    inst->has_side_effects = true;
    inst->eot = end == entry.size();
  }
}

}  // namespace caprock::brw
