#include "reduce/tests/planted_bugs.h"

#include <any>

#include "compiler/nir/nir.h"
#include "compiler/program/pass_runner.h"

#ifdef CAPROCK_WITH_BRW
#include "intel/compiler/ir/shader.h"
#endif
#ifdef CAPROCK_WITH_VISA
#include "intel/visa/g4/ir.h"
#include "intel/visa/g4/passes.h"
#endif
#ifdef CAPROCK_WITH_NOUVEAU
#include "nouveau/codegen/ir/ir.h"
#endif
#ifdef CAPROCK_WITH_R600
#include "gallium/drivers/r600/sb/ir.h"
#endif

namespace caprock::reduce::test {
namespace {

template <class Ir>
Ir* as(const std::any& ir) {
  Ir* const* pointer = std::any_cast<Ir*>(&ir);
  return pointer ? *pointer : nullptr;
}

template <class Op>
void replace(Op& op, Op from, Op to) {
  if (op == from) op = to;
}

void damage(const std::any& ir) {
  if (const auto* shader = as<nir::Shader>(ir))
    for (nir::Block& block : shader->entry->blocks())
      for (nir::Instr& instr : block.instrs)
        if (auto* alu = instr.as<nir::Alu>()) replace(alu->op, nir::Op::ixor, nir::Op::ior);
#ifdef CAPROCK_WITH_BRW
  if (const auto* shader = as<brw::Shader>(ir))
    for (brw::Inst* inst : shader->insts)
      replace(inst->opcode, brw::Opcode::xor_, brw::Opcode::or_);
#endif
#ifdef CAPROCK_WITH_VISA
  if (const auto* kernel = as<visa::g4::Kernel>(ir))
    for (visa::g4::Block* block : kernel->blocks)
      for (visa::g4::Inst& inst : block->insts)
        replace(inst.op, visa::g4::Op::xor_, visa::g4::Op::or_);
#endif
#ifdef CAPROCK_WITH_NOUVEAU
  if (const auto* function = as<nouveau::Function>(ir))
    for (nouveau::BasicBlock* block : function->blocks)
      for (nouveau::Instruction& inst : block->code)
        replace(inst.op, nouveau::Op::xor_, nouveau::Op::or_);
#endif
#ifdef CAPROCK_WITH_R600
  if (const auto* shader = as<r600::sb::Shader>(ir))
    for (r600::sb::Block* block : shader->blocks)
      for (r600::sb::Instr& instr : block->instrs)
        if (instr.is(r600::AluOp::xor_int)) instr.op = r600::AluOp::or_int;
#endif
}

}  // namespace

std::vector<PlantedBug> planted_bugs() {
  return {
      {"nir", "nir_opt_peephole_select"},
#ifdef CAPROCK_WITH_BRW
      {"tgl", "opt_register_coalesce"},
#endif
#ifdef CAPROCK_WITH_VISA
      {"visa-tgl", visa::g4::pass_name(visa::g4::Pass::local_copy_propagation)},
#endif
#ifdef CAPROCK_WITH_NOUVEAU
      {"sm75", "nv_fold_sources"},
#endif
#ifdef CAPROCK_WITH_R600
      {"cypress", "sb_gcm"},
#endif
  };
}

CompileContext with_bug_in(std::string_view pass) {
  CompileContext context;
  context.after_pass = [pass](const PassEvent& event) {
    if (event.name == pass) damage(event.runner.ir());
  };
  return context;
}

}  // namespace caprock::reduce::test
