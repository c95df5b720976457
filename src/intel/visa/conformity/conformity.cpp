#include "intel/visa/conformity/conformity.h"

#include <utility>

#include "intel/visa/conformity/fixes.h"
#include "intel/visa/g4/text.h"
#include "util/diagnostic.h"

namespace caprock::visa::g4 {
namespace {

// One instruction can become a few for each of its channels, and each of those a few more.
constexpr unsigned kMaxFixes = 4096;

bool fix_channel_offset(Kernel& kernel, Inst& inst) {
  if (inst.lanes.offset % (kernel.platform.device->has_nibble_control ? 4 : 8) == 0) return false;
  if (!inst.lanes.no_mask || inst.has(kPredicate) || inst.has(kCondMod))
    fail_to_conform(kernel, inst, "this first channel");
  inst.lanes.offset = 0;
  return true;
}

bool fix(Kernel& kernel, Inst& inst) {
  if (fix_channel_offset(kernel, inst)) return true;
  if (inst.op == Op::send || is_dpas(inst.op)) return fix_whole_registers(kernel, inst);
  if (!is_alu(inst.op)) return false;
  return (inst.op == Op::mov ? fix_move(kernel, inst) : fix_types(kernel, inst)) ||
         fix_multiply(kernel, inst) || fix_sources(kernel, inst) || fix_layout(kernel, inst) ||
         fix_size(kernel, inst) || expand_through_accumulator(kernel, inst);
}

void conform(Kernel& kernel, Inst& original) {
  Block& block = *original.block;
  const Inst* end = original.next;
  unsigned fixes = 0;
  for (Inst* inst = &original; inst != end;) {
    Inst* before = inst->prev;
    if (!fix(kernel, *inst)) {
      inst = inst->next;
      continue;
    }
    if (++fixes > kMaxFixes)
      fail_finding("hardware conformity does not settle on {}", to_string(kernel, *inst));
    inst = before ? before->next : block.insts.first();
  }
}

}  // namespace

void conform_to_hardware(Kernel& kernel) {
  kernel.has_chains = false;
  for (Block* block : kernel.blocks)
    for (Inst& inst : block->insts) conform(kernel, inst);
}

bool load_source(Kernel& kernel, Inst& inst, unsigned index, Type type, Layout layout) {
  const Operand source = inst.src(index);
  const bool keeps_modifier = has_trait(inst.op, Trait::modifiers | Trait::logic);
  Builder builder = Builder::before(kernel, inst);
  if (source.is_scalar()) builder = builder.scalar();
  Operand copy = source.is_scalar() ? builder.temporary(type)
                                    : builder.temporary(type, layout.stride, layout.offset);
  builder.mov(copy, keeps_modifier ? source.modified(Modifier::none) : source);
  if (source.is_scalar()) copy = copy.scalar();
  kernel.set(inst, source_slot(index), keeps_modifier ? copy.modified(source.modifier) : copy);
  return true;
}

bool redirect_destination(Kernel& kernel, Inst& inst, Type type, Layout layout) {
  const Operand dst = inst.dst();
  if (dst.is_null() && !inst.has(kAccDst)) {
    kernel.set(inst, kDst, null_operand(type).with_region(Region::linear(layout.stride)));
    return true;
  }
  const Builder builder = Builder::after(kernel, inst);
  const Operand result = builder.temporary(type, layout.stride, layout.offset);
  kernel.set(inst, kDst, result);
  if (dst.is_null()) return true;
  Inst& move = builder.mov(dst, result);
  if (inst.writes_conditionally()) {
    copy_predicate(kernel, inst, move);
    if (!inst.has(kCondMod)) {
      inst.operands[kPredicate] = nullptr;
      inst.predicate_inverse = false;
    }
  }
  // Saturating a float to an integer clamps to the integer's range, not to 1.
  if (type != dst.type) move.saturate = inst.saturate;
  if (is_float(type) != is_float(dst.type)) inst.saturate = false;
  return true;
}

void swap_sources(Inst& inst, unsigned a, unsigned b) {
  std::swap(inst.operands[a], inst.operands[b]);
}

bool is_ternary(const Inst& inst) { return inst.has(kSrc2); }

bool is_dword_multiply(const Inst& inst) {
  return inst.op == Op::mulh || inst.op == Op::mach || inst.op == Op::macl ||
         (inst.op == Op::mul && !is_float(inst.src(0).type) && inst.src(0).size() == 4 &&
          inst.src(1).size() == 4);
}

void fail_to_conform(const Kernel& kernel, const Inst& inst, std::string_view what) {
  throw Error(Status::unsupported,
              fmt::format("{} is not supported on {}: {}", what, kernel.platform.device->name,
                          to_string(kernel, inst)),
              {"", inst.line});
}

}  // namespace caprock::visa::g4
