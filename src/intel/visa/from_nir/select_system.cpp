// Where a thread is in its dispatch, subgroup operations and barriers.

#include <bit>

#include "intel/visa/from_nir/selector.h"
#include "util/bits.h"

namespace caprock::visa {

using nir::IntrinsicOp;

Operand Selector::r0(unsigned index) const {
  return as_scalar({.kind = OperandKind::region, .variable = kR0, .offset = 4 * index});
}

Operand Selector::add(const Operand& operand, uint32_t constant) {
  if (operand.kind == OperandKind::immediate) return dword(operand.value + constant);
  return constant ? out_.compute(Op::add, Type::ud, {operand, dword(constant)}) : operand;
}

// Exact for the numbers of invocations and of faces, which are below 2^11.
Operand Selector::divide(const Operand& small, uint32_t divisor) {
  if (std::has_single_bit(divisor))
    return out_.compute(Op::shr, Type::ud, {small, dword(std::countr_zero(divisor))});
  constexpr unsigned kBits = 21;
  const Operand scaled =
      out_.compute(Op::mul, Type::ud, {small, dword(div_round_up(1U << kBits, divisor))});
  return out_.compute(Op::shr, Type::ud, {scaled, dword(kBits)});
}

// The finalizer drops whatever of this the shader does not use.
void Selector::prepare_thread() {
  const unsigned width = out_.all().size;
  const auto& size = shader_.info.workgroup_size;
  threads_ = div_round_up(size[0] * size[1] * size[2], width);
  launch_.first_push_register = 1;

  const Operand numbers = out_.variable(Type::uw, width);
  out_.emit(Op::mov, Lanes::unmasked(8), {numbers, immediate(Type::uv, 0x76543210)});
  for (unsigned done = 8; done < width; done *= 2)
    out_.emit(Op::add, Lanes::unmasked(done),
              {from_channel(numbers, done), numbers, immediate(Type::uw, done)});
  channels_ = out_.compute(Op::mov, Type::ud, {numbers});

  if (threads_ == 1) {
    thread_ = dword(0);
  } else if (device_.has_compute_walker) {
    thread_ = out_.compute(Op::and_, Type::ud, {r0(2), dword(0xff)});
  } else {
    launch_.push_ranges.push_back(
        {{intel::SurfaceKind::push_constants}, intel::kPushBaseWorkgroup, device_.grf_bytes});
    const Operand pushed = out_.variable(Type::ud, 8);
    kernel_.inputs.push_back({pushed.variable, device_.grf_bytes, device_.grf_bytes});
    thread_ =
        as_scalar(from_channel(pushed, (intel::kPushSubgroupId - intel::kPushBaseWorkgroup) / 4));
  }
  invocation_ =
      threads_ == 1
          ? channels_
          : out_.compute(Op::add, Type::ud,
                         {channels_, out_.compute(Op::shl, Type::ud,
                                                  {thread_, dword(std::countr_zero(width))})});
}

void Selector::select_local_id(const nir::Intrinsic& instr) {
  const auto& size = shader_.info.workgroup_size;
  Operand rest = invocation_;
  uint32_t remaining = size[0] * size[1] * size[2];
  for (unsigned axis = 0; axis < 3; ++axis) {
    remaining /= size[axis];
    if (size[axis] == 1 || remaining == 1) {
      define(instr, axis, size[axis] == 1 ? dword(0) : rest);
      continue;
    }
    const Operand quotient = divide(rest, size[axis]);
    define(instr, axis,
           std::has_single_bit(size[axis])
               ? out_.compute(Op::and_, Type::ud, {rest, dword(size[axis] - 1)})
               : out_.compute(
                     Op::mad, Type::d,
                     {out_.view(quotient, Type::d), immediate(Type::d, 0 - uint64_t{size[axis]}),
                      out_.view(rest, Type::d)}));
    rest = quotient;
  }
}

// The channels that are off leave their zeros.
Operand Selector::ballot(const Operand& boolean) {
  const unsigned width = std::max<unsigned>(out_.all().size, 16);
  const Operand predicate = out_.special(VariableKind::predicate, width);
  out_.emit(Op::setp, Lanes::unmasked(width), {predicate, dword(0)});
  out_.emit(Op::cmp, out_.all(), {predicate, boolean, dword(0)}, "ne");
  const Operand bits = out_.temporary(Lanes::scalar(), Type::ud);
  out_.emit(Op::mov, Lanes::scalar(), {bits, predicate});
  return bits;
}

Operand Selector::read_channel(const Operand& vector, const Operand& channel) {
  if (is_scalar(vector)) return vector;
  const Operand copy = out_.compute(Op::mov, Type::ud, {vector});
  const Operand inside = out_.compute(Op::and_, Type::ud, {channel, dword(out_.all().size - 1)});
  const Operand bytes =
      out_.compute(Op::shl, Type::uw, {out_.view(inside, Type::uw), immediate(Type::uw, 2)});
  const Lanes lanes = is_scalar(bytes) ? Lanes::scalar() : out_.all();
  const Operand result = out_.temporary(lanes, Type::ud);
  const unsigned step = std::min<unsigned>(lanes.size, 16);
  for (unsigned first = 0; first < lanes.size; first += step) {
    Operand address = out_.special(VariableKind::address, step);
    address.kind = OperandKind::region;
    const Operand start =
        as_scalar({.kind = OperandKind::address_of, .type = Type::uw, .variable = copy.variable});
    out_.emit(Op::addr_add, lanes.part(first, step), {address, start, from_channel(bytes, first)});
    const Operand element{.kind = OperandKind::indirect,
                          .region = step == 1 ? Region::linear(0) : Region{intel::kVxH, 1, 0},
                          .variable = address.variable};
    out_.emit(Op::mov, lanes.part(first, step), {from_channel(result, first), element});
  }
  return result;
}

// What the first channel that is on holds.
Operand Selector::uniform(const Operand& operand) {
  if (is_scalar(operand)) return operand;
  return read_channel(operand, out_.compute(Op::fbl, Type::ud, {ballot(dword(1))}));
}

bool Selector::select_subgroup(const nir::Intrinsic& instr) {
  const auto equals_zero = [&](const Operand& bits, std::string_view relation) {
    const Operand result = out_.compute(Op::cmp, Type::ud, {bits, dword(0)});
    out_.last().suffix = relation;
    return result;
  };
  switch (instr.op) {
    case IntrinsicOp::load_subgroup_invocation: define(instr, 0, channels_); break;
    case IntrinsicOp::load_subgroup_size: define(instr, 0, dword(out_.all().size)); break;
    case IntrinsicOp::ballot: define(instr, 0, ballot(source(instr, 0))); break;
    case IntrinsicOp::vote_any:
      define(instr, 0, equals_zero(ballot(source(instr, 0)), "ne"));
      break;
    case IntrinsicOp::vote_all:
      define(instr, 0,
             equals_zero(ballot(out_.compute(Op::not_, Type::ud, {source(instr, 0)})), "eq"));
      break;
    case IntrinsicOp::read_first_invocation: define(instr, 0, uniform(source(instr, 0))); break;
    case IntrinsicOp::read_invocation:
    case IntrinsicOp::shuffle:
      define(instr, 0, read_channel(source(instr, 0), source(instr, 1)));
      break;
    default: return false;
  }
  return true;
}

void Selector::select_barrier(const nir::Intrinsic& instr) {
  using nir::VarMode;
  const VarMode modes =
      instr.memory_scope() > nir::Scope::subgroup ? instr.memory_modes() : VarMode::none;
  const bool is_wide = instr.memory_scope() > nir::Scope::workgroup;
  const auto fence = [&](Op op, std::string_view suffix) {
    out_.emit(op, Lanes::scalar(), {}, suffix);
  };
  const bool has_buffers = has_any(modes, VarMode::ssbo | VarMode::global);
  const bool has_images = has_any(modes, VarMode::image);
  if (!device_.has_lsc && (has_buffers || has_images)) fence(Op::fence_global, "E");
  if (device_.has_lsc && has_buffers)
    fence(Op::lsc_fence, is_wide ? "ugm.evict.gpu" : "ugm.none.group");
  if (device_.has_lsc && has_images)
    fence(Op::lsc_fence, is_wide ? "tgm.evict.gpu" : "tgm.none.group");
  if (threads_ == 1) return;
  if (has_any(modes, VarMode::shared) && shader_.info.shared_size)
    fence(device_.has_lsc ? Op::lsc_fence : Op::fence_local,
          device_.has_lsc ? "slm.none.group" : "E");
  if (instr.execution_scope() >= nir::Scope::workgroup) fence(Op::barrier, "");
}

void Selector::select_intrinsic(const nir::Intrinsic& instr) {
  if (select_memory(instr) || select_image(instr) || select_subgroup(instr)) return;
  switch (instr.op) {
    case IntrinsicOp::load_workgroup_id:
    case IntrinsicOp::load_num_workgroups: {
      const bool is_count = instr.op == IntrinsicOp::load_num_workgroups;
      const Operands pushed = emit_access(
          {.surface = dword(bindings_.index_of({intel::SurfaceKind::push_constants})),
           .address = {dword(is_count ? intel::kPushWorkgroupCount : intel::kPushBaseWorkgroup)},
           .results = 3,
           .is_uniform = true});
      for (unsigned axis = 0; axis < 3; ++axis)
        define(instr, axis,
               is_count ? pushed[axis]
                        : out_.compute(Op::add, Type::ud, {r0(axis ? 5 + axis : 1), pushed[axis]}));
      return;
    }
    case IntrinsicOp::load_local_invocation_id: return select_local_id(instr);
    case IntrinsicOp::load_local_invocation_index: return define(instr, 0, invocation_);
    case IntrinsicOp::load_subgroup_id: return define(instr, 0, thread_);
    case IntrinsicOp::load_num_subgroups: return define(instr, 0, dword(threads_));
    case IntrinsicOp::barrier: return select_barrier(instr);
    default: fail_unsupported("{} through vISA", instr.info().name);
  }
}

}  // namespace caprock::visa
