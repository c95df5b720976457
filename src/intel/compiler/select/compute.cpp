// Where a compute thread is in its dispatch, and barriers.
#include <bit>

#include "intel/compiler/select/selection.h"
#include "util/diagnostic.h"
#include "util/small_vector.h"

namespace caprock::brw {
namespace {

using nir::IntrinsicOp;
using nir::VarMode;

unsigned thread_count(const Selection& s) {
  const auto& size = s.nir.info.workgroup_size;
  return div_round_up(size[0] * size[1] * size[2], s.bld.width());
}

Reg driver_constant(Selection& s, uint32_t offset) {
  const std::optional<Reg> pushed = s.pushed_dword(Survey::kPushConstants, offset);
  if (!pushed) fail_finding("the driver's push constant at {} was not pushed", offset);
  return *pushed;
}

Reg subgroup_id(Selection& s) {
  if (thread_count(s) == 1) return imm_ud(0);
  if (s.device().has_compute_walker) return s.bld.scalar().and_(r0_dword(2), 0xff);
  return driver_constant(s, intel::kPushSubgroupId);
}

Reg invocation_index(Selection& s) {
  return s.cached(Selection::Cached::invocation_index, 0, [&] {
    const Reg lanes = s.channel_numbers();
    const Reg subgroup = subgroup_id(s);
    if (subgroup.is_imm()) return s.bld.copy(Type::ud, lanes);
    const Reg first = s.bld.scalar().shl(subgroup, std::countr_zero(s.bld.width()));
    return s.bld.alu(Opcode::add, Type::ud, {first, lanes});
  });
}

void load_local_id(Selection& s, const nir::Intrinsic& instr) {
  const auto& size = s.nir.info.workgroup_size;
  const Builder& bld = s.bld;
  Reg rest = invocation_index(s);
  uint32_t remaining = size[0] * size[1] * size[2];
  for (unsigned axis = 0; axis < 3; ++axis) {
    remaining /= size[axis];
    if (size[axis] == 1 || remaining == 1) {
      s.define(instr, axis, size[axis] == 1 ? imm_ud(0) : rest);
      continue;
    }
    const Reg quotient = divide_small(s, rest, size[axis]);
    if (std::has_single_bit(size[axis])) {
      s.define(instr, axis, bld.and_(rest, size[axis] - 1));
    } else {
      const Reg taken =
          bld.alu(Opcode::mul, Type::d, {retype(quotient, Type::d), imm_of(Type::w, -size[axis])});
      s.define(instr, axis, bld.alu(Opcode::add, Type::d, {retype(rest, Type::d), taken}));
    }
    rest = quotient;
  }
}

// A fence is done when its response arrives.
void emit_fences(Selection& s, VarMode modes, bool beyond_workgroup) {
  const intel::DeviceInfo& device = s.device();
  InlineVector<intel::Message, 3> fences;
  const auto add = [&](VarMode covered, intel::Sfid sfid, uint8_t surface) {
    if (!has_any(modes, covered)) return;
    modes &= ~covered;
    const bool wide = beyond_workgroup && sfid != intel::Sfid::slm;
    fences.push_back(
        device.has_lsc
            ? encode(device,
                     intel::LscMessage{
                         .sfid = sfid,
                         .op = intel::LscOp::fence,
                         .address_type = intel::LscAddressType::flat,
                         .scope = wide ? intel::LscFenceScope::tile : intel::LscFenceScope::group,
                         .flush = wide ? intel::LscFlush::evict : intel::LscFlush::none})
            : encode(intel::DataPortMessage{.op = intel::DataPortOp::fence,
                                            .surface = surface,
                                            .returns = true,
                                            .header = true}));
  };
  const VarMode buffers = VarMode::ssbo | VarMode::global;
  add(device.has_lsc ? buffers : buffers | VarMode::image, intel::Sfid::ugm, 0);
  add(VarMode::image, intel::Sfid::tgm, 0);
  add(VarMode::shared, intel::Sfid::slm, device.ver() >= 11 ? intel::kBtiSlm : 0);

  const Builder scalar = s.bld.scalar();
  InlineVector<Reg, 3> responses;
  for (const intel::Message& fence : fences) {
    Inst* inst = scalar.send(fence, scalar.registers(1), 1, {thread_payload(0), 1});
    inst->has_side_effects = true;
    inst->memory = Memory::all;
    responses.push_back(component(inst->dst, 0));
  }
  Inst* wait = scalar.emit(Opcode::scheduling_fence, {}, responses);
  wait->has_side_effects = true;
  wait->memory = Memory::all;
}

void wait_for_workgroup(Selection& s) {
  const Builder scalar = s.bld.scalar();
  const Reg payload = s.bld.one_register().copy(Type::ud, imm_ud(0));
  if (s.device().has_compute_walker) {
    s.bld.exec_all(2).mov(from_lane(retype(payload, Type::ub), 10),
                          component(thread_payload(0, Type::ub), 11));
  } else {
    scalar.emit(Opcode::and_, from_lane(payload, 2),
                {r0_dword(2), imm_ud(intel::barrier_id_mask(s.device()))});
  }
  // Xe2 counts only the threads that are still running.
  if (s.device().ver() >= 20)
    scalar.emit(Opcode::or_, from_lane(payload, 2), {component(payload, 2), imm_ud(1 << 8)});
  for (Inst* inst : {s.bld.one_register().send(intel::barrier_message(), {}, 0, {payload, 1}),
                     scalar.emit(Opcode::barrier_wait)}) {
    inst->has_side_effects = true;
    inst->memory = Memory::all;
  }
}

}  // namespace

Reg divide_small(Selection& s, const Reg& value, uint32_t divisor) {
  if (std::has_single_bit(divisor)) return s.bld.shr(value, std::countr_zero(divisor));
  constexpr unsigned kBits = 21;
  const Reg reciprocal = s.in_register(imm_ud(div_round_up(1U << kBits, divisor)));
  return s.bld.shr(s.bld.alu(Opcode::mul, Type::ud, {reciprocal, subscript(value, Type::uw, 0)}),
                   kBits);
}

bool select_compute(Selection& s, const nir::Intrinsic& instr) {
  switch (instr.op) {
    case IntrinsicOp::load_workgroup_id:
      for (unsigned axis = 0; axis < 3; ++axis)
        s.define(instr, axis, r0_dword(axis ? 5 + axis : 1));
      break;
    case IntrinsicOp::load_num_workgroups:
      for (unsigned axis = 0; axis < 3; ++axis)
        s.define(instr, axis, driver_constant(s, intel::kPushWorkgroupCount + 4 * axis));
      break;
    case IntrinsicOp::load_local_invocation_id: load_local_id(s, instr); break;
    case IntrinsicOp::load_local_invocation_index: s.define(instr, 0, invocation_index(s)); break;
    case IntrinsicOp::load_subgroup_id: s.define(instr, 0, subgroup_id(s)); break;
    case IntrinsicOp::load_num_subgroups: s.define(instr, 0, imm_ud(thread_count(s))); break;
    default: return false;
  }
  return true;
}

// One thread's messages to a unit arrive in order, so a workgroup of one thread needs little.
void select_barrier(Selection& s, const nir::Intrinsic& instr) {
  const bool several_threads = s.shader.stage == Stage::compute && thread_count(s) > 1;
  const bool beyond_workgroup = instr.memory_scope() > nir::Scope::workgroup;
  VarMode modes =
      instr.memory_scope() > nir::Scope::subgroup ? instr.memory_modes() : VarMode::none;
  if (!several_threads || !s.nir.info.shared_size) modes &= ~VarMode::shared;
  emit_fences(s, modes, beyond_workgroup);
  if (several_threads && instr.execution_scope() >= nir::Scope::workgroup) wait_for_workgroup(s);
}

void end_compute(Selection& s) {
  const Builder bld = s.bld.one_register();
  Inst* inst = bld.send(intel::end_of_compute_message(s.device()), {}, 0,
                        {bld.copy(Type::ud, thread_payload(0)), 1});
  inst->has_side_effects = true;
  inst->eot = true;
}

}  // namespace caprock::brw
