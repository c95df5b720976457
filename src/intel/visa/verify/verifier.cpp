#include "intel/visa/verify/verifier.h"

#include "intel/visa/g4/text.h"
#include "intel/visa/verify/check.h"

#ifndef NDEBUG

namespace caprock::visa::g4 {

using namespace validator;

namespace {

void check_inst(const Check& check) {
  const Inst& inst = check.inst;
  check_opcode(check);
  check_operands(check);
  if (keeps_chains(check.after)) check_edges(check);
  if (is_dpas(inst.op)) return check_dpas(check);
  if (inst.op == Op::send) return check_send(check);
  if (check.is_allocated() && is_alu(inst.op)) check_registers(check);
  if (check.after == Pass::hw_conformity || check.after == Pass::add_swsb_info) check_bfloat(check);
}

bool is_assigned(const Check& check) {
  const size_t before = check.findings.size();
  for (const Operand* operand : check.inst.operands) {
    if (!operand || !operand->base) continue;
    const Declare& root = *operand->root();
    const intel::DeviceInfo& device = *check.kernel.platform.device;
    const uint32_t room = root.file == File::grf    ? device.grf_count * device.grf_bytes
                          : root.file == File::flag ? 32U * device.flag_registers
                                                    : 32U;
    if (!root.is_assigned() ||
        (root.file != File::architecture && root.location + operand->bounds.right >= room))
      check.fail("g4.ra-value", fmt::format("{} has no registers", to_string(root)));
  }
  return check.findings.size() == before;
}

}  // namespace

Finding& validator::Check::fail(std::string_view rule, std::string message) const {
  return findings.emplace_back(Finding{.rule = rule,
                                       .message = std::move(message),
                                       .instruction = to_string(kernel, inst),
                                       .pass = std::string(pass_name(after)),
                                       .line = inst.line});
}

void validator::Check::require_bounds(std::string_view rule, Slot slot, Bounds expected) const {
  const Bounds actual = inst.operands[slot]->bounds;
  if (actual == expected) return;
  Finding& finding = fail(rule, fmt::format("{} has the wrong bounds", slot_name(slot)));
  finding.expected = fmt::format("[{}:{}]", expected.left, expected.right);
  finding.actual = fmt::format("[{}:{}]", actual.left, actual.right);
}

Findings verify_inst(const Kernel& kernel, const Inst& inst, Pass after) {
  Findings findings;
  const Check check{kernel, inst, after, findings};
  if (!check.is_allocated() || is_assigned(check)) check_inst(check);
  return findings;
}

Findings verify_kernel(const Kernel& kernel, Pass after) {
  Findings findings;
  bool has_registers = true;
  for (const Block* block : kernel.blocks) {
    for (const Inst& inst : block->insts) {
      const Check check{kernel, inst, after, findings};
      if (!check.is_allocated() || is_assigned(check))
        check_inst(check);
      else
        has_registers = false;
    }
  }
  if (keeps_chains(after)) check_redefinitions(kernel, after, findings);
  if (after < Pass::reg_alloc) check_lifetimes(kernel, after, findings);
  if (after == Pass::reg_alloc && has_registers) check_allocation(kernel, findings);
  return findings;
}

}  // namespace caprock::visa::g4

#endif
