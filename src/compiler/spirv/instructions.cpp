// Hands each instruction of a block to its family.

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include "compiler/spirv/names.h"
#include "compiler/spirv/translator.h"
#include "util/diagnostic.h"

namespace caprock::spirv {
namespace {

using nir::IntrinsicOp;
using spv::Op;

void extended_instruction(Translator& t, Instruction inst) {
  const std::string_view set = t.module.definition(inst[3]).string(2);
  if (set == "GLSL.std.450")
    translate_glsl450(t, inst);
  else if (const std::optional<uint32_t> line = source_line(t, inst))
    t.b.line = *line;
  else if (!set.starts_with("NonSemantic.") && !set.ends_with("DebugInfo.100") &&
           set != "DebugInfo")
    fail_unsupported("the extended instruction set {} is not supported", set);
}

bool translate_other(Translator& t, Instruction inst) {
  switch (inst.op()) {
    case Op::OpNop: break;
    case Op::OpLine: t.b.line = inst[2]; break;
    case Op::OpNoLine: t.b.line = 0; break;
    case Op::OpExtInst: extended_instruction(t, inst); break;
    case Op::OpFunctionCall: translate_call(t, inst); break;
    case Op::OpUndef: declare_constant(t, inst, {}); break;
    case Op::OpDemoteToHelperInvocation: stage_intrinsic(t, IntrinsicOp::demote); break;
    case Op::OpIsHelperInvocationEXT:
      t.set(inst, stage_intrinsic(t, IntrinsicOp::is_helper_invocation));
      break;
    default: return inst.op() == kOpExtInstWithForwardRefs;
  }
  return true;
}

}  // namespace

nir::Intrinsic* stage_intrinsic(Translator& t, IntrinsicOp op, std::initializer_list<Def*> srcs,
                                unsigned components, unsigned bit_size) {
  const nir::IntrinsicInfo& info = nir::intrinsic_info(op);
  if (!(info.stages >> static_cast<unsigned>(t.stage()) & 1))
    fail_bad_input("a {} shader cannot use {}", stage_name(t.stage()), info.name);
  return t.b.intrinsic(op, srcs, components, bit_size);
}

std::optional<uint32_t> source_line(Translator& t, Instruction inst) {
  if (inst.op() == Op::OpLine) return inst[2];
  // Debug information is not validated, so a line that cannot be read is passed over.
  if (inst.op() != Op::OpExtInst || inst[4] != NonSemanticShaderDebugInfo100DebugLine ||
      inst.size() < 7 || inst[6] >= t.module.id_count() ||
      t.module.definition(inst[3]).string(2) != "NonSemantic.Shader.DebugInfo.100")
    return std::nullopt;
  return t.constant_bits(t.slot(inst[6]));
}

void translate_instruction(Translator& t, Instruction inst) {
  if (translate_memory(t, inst) || translate_composite(t, inst)) return t.check_size();
  t.b.exact = result_word(inst.op()) == 2 &&
              t.module.decoration(inst[2], spv::Decoration::NoContraction).has_value();
  if (!translate_alu(t, inst) && !translate_other(t, inst) && !translate_matrix(t, inst) &&
      !translate_image(t, inst) && !translate_synchronization(t, inst) &&
      !translate_subgroup(t, inst) && !translate_integer_dot(t, inst))
    fail_unsupported_instruction(inst);
  t.b.exact = false;
  t.check_size();
}

}  // namespace caprock::spirv
