// What becomes of a fragment: kills, and render target writes.
#include <algorithm>
#include <array>

#include "intel/compiler/ir/logical.h"
#include "intel/compiler/select/selection.h"

namespace caprock::brw {
namespace {

using nir::IntrinsicOp;

// A dead pixel runs on as a helper, so that its neighbours keep their derivatives. That must not
// take it into a loop that it would never have reached.
void kill(Selection& s, const nir::Intrinsic& instr, bool terminates) {
  const Builder& bld = s.bld;
  const bool conditional = instr.num_srcs != 0;
  if (conditional) {
    s.update_flag({kDeadPixelFlag, true}, {instr.src[0].def, 0});
  } else {
    const Reg any = r0_dword(0);
    bld.cmp(null_of(Type::ud), any, any, CondMod::z, kDeadPixelFlag);
  }
  if (terminates && instr.block->index < s.survey.end_of_last_loop) {
    const Condition condition =
        conditional ? s.condition({instr.src[0].def, 0}) : Condition{kDeadPixelFlag};
    predicated(bld.emit(Opcode::halt), condition);
  } else if (s.device().has_group_predicates) {
    predicated(bld.emit(Opcode::halt), {kDeadPixelFlag})->predicate = Predicate::all4h;
  } else {
    return;
  }
  s.has_halt = true;
  s.begin_basic_block();
}

bool is_written(const std::array<Reg, 4>& output) {
  return std::ranges::any_of(output, &Reg::exists);
}

void write_target(Selection& s, unsigned target, unsigned flags) {
  const intel::FragmentState& fragment = s.survey.fragment;
  const auto kind =
      flags & fb_write::kNullTarget ? intel::SurfaceKind::null : intel::SurfaceKind::render_target;
  std::array<Reg, fb_write::kCount> srcs;
  srcs[fb_write::kSurface] = imm_ud(s.bindings.index_of({kind, {}, target}));
  srcs[fb_write::kTarget] = imm_ud(target);
  srcs[fb_write::kFlags] = imm_ud(flags | (fragment.dual_source ? fb_write::kDualSource : 0) |
                                  (fragment.per_sample ? fb_write::kPerSample : 0));
  std::ranges::copy(s.outputs[kFragResultData0 + target], &srcs[fb_write::kColor0]);
  std::ranges::copy(s.outputs[kFragResultDualSource], &srcs[fb_write::kColor1]);
  srcs[fb_write::kDepth] = s.outputs[kFragResultDepth][0];
  srcs[fb_write::kStencil] = s.outputs[kFragResultStencil][0];
  srcs[fb_write::kSampleMask] = s.outputs[kFragResultSampleMask][0];

  Inst* inst = s.bld.emit(Opcode::fb_write_logical, {}, srcs);
  inst->has_side_effects = true;
  inst->memory = Memory::output;
  inst->eot = flags & fb_write::kLast;
  if (fragment.kills) predicated(inst, {kDeadPixelFlag, true});
}

}  // namespace

void begin_fragment(Selection& s) {
  if (!s.survey.tracks_dead_pixels) return;
  for (unsigned i = 0; i < div_round_up(s.bld.width(), 16); ++i) {
    const unsigned lit = s.fragment_payload.halves[i].coordinates + 28;
    s.bld.scalar().emit(Opcode::not_, with_stride(flag_reg(kDeadPixelFlag + i, Type::uw), 1),
                        {component(thread_payload(lit, Type::uw), 0)});
  }
}

bool select_kill(Selection& s, const nir::Intrinsic& instr) {
  switch (instr.op) {
    case IntrinsicOp::terminate:
    case IntrinsicOp::terminate_if: kill(s, instr, true); return true;
    case IntrinsicOp::demote:
    case IntrinsicOp::demote_if: kill(s, instr, false); return true;
    case IntrinsicOp::load_helper_invocation:
    case IntrinsicOp::is_helper_invocation: {
      Inst* inst =
          s.bld.emit(Opcode::sel, s.bld.vgrf(Type::ud), {s.in_register(imm_ud(~0U)), imm_ud(0)});
      s.define(instr, 0, predicated(inst, {kDeadPixelFlag})->dst);
      return true;
    }
    default: return false;
  }
}

void end_fragment(Selection& s) {
  if (s.has_halt) s.bld.emit(Opcode::halt_target);
  uint32_t targets = s.survey.fragment.dual_source;
  for (unsigned target = 0; target < kMaxColorAttachments; ++target)
    targets |= is_written(s.outputs[kFragResultData0 + target]) << target;
  if (!targets) return write_target(s, 0, fb_write::kLast | fb_write::kNullTarget);
  for (unsigned target : set_bits(targets))
    write_target(s, target, targets >> target == 1 ? fb_write::kLast : 0);
}

}  // namespace caprock::brw
