// Barriers and atomics.

#include "compiler/spirv/translator.h"
#include "util/diagnostic.h"

namespace caprock::spirv {
namespace {

using nir::AtomicOp;
using nir::MemorySemantics;
using nir::Scope;
using nir::VarMode;
using spv::Op;

Scope scope_of(Translator& t, Id id) {
  switch (static_cast<spv::Scope>(t.constant_operand(id))) {
    case spv::Scope::Invocation: return Scope::invocation;
    case spv::Scope::Subgroup: return Scope::subgroup;
    case spv::Scope::Workgroup: return Scope::workgroup;
    case spv::Scope::QueueFamily: return Scope::queue_family;
    default: return Scope::device;
  }
}

struct Ordering {
  Scope scope = Scope::none;
  MemorySemantics semantics = MemorySemantics::none;
  VarMode modes = VarMode::none;
};

Ordering read_ordering(Translator& t, Id scope, Id semantics) {
  using Mask = spv::MemorySemanticsMask;
  const uint64_t mask = t.constant_operand(semantics);
  const auto has = [mask](Mask bit) { return (mask & static_cast<uint32_t>(bit)) != 0; };
  Ordering ordering{.scope = scope_of(t, scope)};
  const bool both = has(Mask::AcquireRelease) || has(Mask::SequentiallyConsistent);
  if (both || has(Mask::Acquire)) ordering.semantics |= MemorySemantics::acquire;
  if (both || has(Mask::Release)) ordering.semantics |= MemorySemantics::release;
  if (has(Mask::MakeAvailable)) ordering.semantics |= MemorySemantics::make_available;
  if (has(Mask::MakeVisible)) ordering.semantics |= MemorySemantics::make_visible;
  if (has(Mask::UniformMemory)) ordering.modes |= VarMode::ssbo | VarMode::global;
  if (has(Mask::CrossWorkgroupMemory)) ordering.modes |= VarMode::global;
  if (has(Mask::WorkgroupMemory) && t.stage() == Stage::compute) ordering.modes |= VarMode::shared;
  if (has(Mask::ImageMemory)) ordering.modes |= VarMode::image;
  return ordering;
}

void emit_barrier(Translator& t, Scope execution, Ordering ordering) {
  if (ordering.semantics == MemorySemantics::none || ordering.modes == VarMode::none) ordering = {};
  if (execution == Scope::none && ordering.scope <= Scope::invocation) return;
  nir::Intrinsic* barrier = t.b.intrinsic(nir::IntrinsicOp::barrier);
  barrier->set_execution_scope(execution);
  barrier->set_memory_scope(ordering.scope);
  barrier->set_memory_semantics(ordering.semantics);
  barrier->set_memory_modes(ordering.modes);
}

void control_barrier(Translator& t, Instruction inst) {
  const Scope execution = scope_of(t, inst[1]);
  Ordering ordering = read_ordering(t, inst[2], inst[3]);
  // Early glslang wrote barrier() without the shared-memory ordering that GLSL gives it.
  if (execution == Scope::workgroup && t.stage() == Stage::compute &&
      ordering.semantics == MemorySemantics::none)
    ordering = {Scope::workgroup, MemorySemantics::acquire | MemorySemantics::release,
                VarMode::shared};
  emit_barrier(t, execution, ordering);
}

std::optional<AtomicOp> atomic_op_for(Op op) {
  switch (op) {
    case Op::OpAtomicLoad:
    case Op::OpAtomicIIncrement:
    case Op::OpAtomicIDecrement:
    case Op::OpAtomicISub:
    case Op::OpAtomicIAdd: return AtomicOp::iadd;
    case Op::OpAtomicStore:
    case Op::OpAtomicExchange: return AtomicOp::xchg;
    case Op::OpAtomicCompareExchange: return AtomicOp::cmpxchg;
    case Op::OpAtomicSMin: return AtomicOp::imin;
    case Op::OpAtomicUMin: return AtomicOp::umin;
    case Op::OpAtomicSMax: return AtomicOp::imax;
    case Op::OpAtomicUMax: return AtomicOp::umax;
    case Op::OpAtomicAnd: return AtomicOp::iand;
    case Op::OpAtomicOr: return AtomicOp::ior;
    case Op::OpAtomicXor: return AtomicOp::ixor;
    case Op::OpAtomicFAddEXT: return AtomicOp::fadd;
    case Op::OpAtomicFMinEXT: return AtomicOp::fmin;
    case Op::OpAtomicFMaxEXT: return AtomicOp::fmax;
    default: return std::nullopt;
  }
}

// For a compare-exchange, the value to compare with.
Def* atomic_operand(Translator& t, Instruction inst) {
  if (inst.op() == Op::OpAtomicStore) return t.def(inst[4]);
  const unsigned bit_size = t.numeric_type(inst[1]).bit_size();
  switch (inst.op()) {
    case Op::OpAtomicLoad: return t.b.imm_int(0, bit_size);
    case Op::OpAtomicIIncrement: return t.b.imm_int(1, bit_size);
    case Op::OpAtomicIDecrement: return t.b.imm_int(-1, bit_size);
    case Op::OpAtomicISub: return t.b.ineg(t.def(inst[6]));
    case Op::OpAtomicCompareExchange: return t.def(inst[8]);
    default: return t.def(inst[6]);
  }
}

Def* atomic_access(Translator& t, Instruction inst, Id pointer_id, AtomicOp op) {
  Def* data = atomic_operand(t, inst);
  Def* new_data = op == AtomicOp::cmpxchg ? t.def(inst[7]) : nullptr;
  const Instruction source = t.module.definition(pointer_id);
  if (source.op() == Op::OpImageTexelPointer) return image_atomic(t, source, op, data, new_data);

  const Value pointer = as_logical_pointer(t, t.value(pointer_id));
  nir::Deref* deref = t.deref(pointer);
  if (!has_any(deref->mode, VarMode::ssbo | VarMode::shared | VarMode::global))
    fail_bad_input("an atomic is outside buffers, images and shared memory");
  const nir::Access access = pointer.access | nir::Access::coherent;
  if (inst.op() == Op::OpAtomicLoad) return t.b.load_deref(deref, access | nir::Access::volatile_);
  if (inst.op() == Op::OpAtomicStore)
    return t.b.store_deref(deref, data, 1, access | nir::Access::volatile_);
  nir::Intrinsic* atomic =
      new_data ? t.b.intrinsic(nir::IntrinsicOp::deref_atomic_swap, {deref, data, new_data}, 1,
                               data->bit_size)
               : t.b.intrinsic(nir::IntrinsicOp::deref_atomic, {deref, data}, 1, data->bit_size);
  atomic->set_access(pointer.access);
  atomic->set_atomic_op(op);
  return atomic;
}

// NIR's atomics are relaxed: release becomes a barrier before, and acquire one after.
void atomic(Translator& t, Instruction inst, AtomicOp op) {
  const bool has_result = inst.op() != Op::OpAtomicStore;
  const uint32_t pointer = has_result ? 3 : 1;
  const Ordering ordering = read_ordering(t, inst[pointer + 1], inst[pointer + 2]);
  const auto barrier = [&](MemorySemantics half) {
    emit_barrier(t, Scope::none, {ordering.scope, ordering.semantics & half, ordering.modes});
  };
  barrier(MemorySemantics::release | MemorySemantics::make_available);
  Def* result = atomic_access(t, inst, inst[pointer], op);
  barrier(MemorySemantics::acquire | MemorySemantics::make_visible);
  if (has_result) t.set(inst, result);
}

}  // namespace

bool translate_synchronization(Translator& t, Instruction inst) {
  if (inst.op() == Op::OpControlBarrier)
    control_barrier(t, inst);
  else if (inst.op() == Op::OpMemoryBarrier)
    emit_barrier(t, Scope::none, read_ordering(t, inst[1], inst[2]));
  else if (const std::optional<AtomicOp> op = atomic_op_for(inst.op()))
    atomic(t, inst, *op);
  else
    return false;
  return true;
}

}  // namespace caprock::spirv
