// Pointers, and the accesses through them, before lowering.

#include <algorithm>
#include <bit>

#include "compiler/nir/interp/handlers.h"
#include "compiler/nir/interp/io.h"
#include "compiler/nir/interp/layout.h"

namespace caprock::nir::interp {
namespace {

const Deref& deref_source(const Step& step, unsigned i) {
  return *step.instr->src[i].def->as<Deref>();
}

bool is_in_registers(VarMode mode) {
  return has_any(mode, VarMode::function_temp | VarMode::shader_temp | VarMode::shader_out);
}

Space space_of(VarMode mode) {
  switch (mode) {
    case VarMode::ubo: return Space::ubo;
    case VarMode::ssbo: return Space::ssbo;
    case VarMode::push_const: return Space::push_constant;
    case VarMode::shared: return Space::shared;
    default: return Space::global;
  }
}

Pointers pointers_in(Wave& wave, Reg reg, const Layout& layout, const Type& type) {
  Pointers pointers;
  pointers.status = wave.status(reg);
  if (type.is_vector_or_scalar()) pointers.component_stride = layout.child_offset(type, 1);
  std::copy_n(wave.values(reg), wave.width, pointers.lanes.begin());
  return pointers;
}

// Calls `visit(pointer, lanes)` for each distinct pointer among the active lanes.
template <class Visit>
void for_each_target(Wave& wave, const Pointers& pointers, Visit visit) {
  for (LaneMask left = wave.active; left;) {
    const uint64_t pointer = pointers.lanes[std::countr_zero(left)];
    LaneMask lanes = 0;
    for (const unsigned lane : set_bits(left))
      lanes |= LaneMask{pointers.lanes[lane] == pointer} << lane;
    visit(pointer, lanes);
    left &= ~lanes;
  }
}

bool is_register_span(const Wave& wave, uint64_t pointer, uint64_t count) {
  return pointer < wave.code.registers && count <= wave.code.registers - pointer;
}

void load_registers(Wave& wave, VarMode mode, const Pointers& from, Vector dst) {
  if (wave.watch && from.status.unknown & wave.active)
    tolerates_bad_load(wave, from.status.origins);
  std::fill_n(&wave.status(dst.first), dst.components, Status{});
  for_each_target(wave, from, [&](uint64_t pointer, LaneMask lanes) {
    const bool inside = is_register_span(wave, pointer, dst.components * from.component_stride);
    if (!inside && !tolerates_bad_load(wave, from.status.origins))
      sim::fault(sim::FaultKind::out_of_bounds, "an index is outside its array");
    for (unsigned c = 0; c < dst.components; ++c) {
      const Reg source = pointer + c * from.component_stride;
      if (!inside) {
        for (const unsigned lane : set_bits(lanes)) wave.values(dst.first + c)[lane] = 0;
        wave.status(dst.first + c).unknown |= lanes;
      } else if (mode == VarMode::shader_out) {
        load_output(wave, dst.first + c, source, dst.bit_size, lanes);
      } else {
        // Inactive lanes come along, as they would in a register: derivatives may read them.
        wave.copy_lanes(dst.first + c, source, lanes == wave.active ? wave.present : lanes);
      }
    }
  });
  for (unsigned c = 0; c < dst.components; ++c) wave.status(dst.first + c).depend_on(from.status);
}

void store_registers(Wave& wave, VarMode mode, const Pointers& to, Vector src,
                     uint32_t write_mask) {
  if (wave.watch && to.status.unknown & wave.active) {
    wave.watch->may_fault = true;
    wave.lose(to.status.unknown & wave.active, to.status.origins,
              "an index could be any of several");
  }
  wave.suspect(to.status.origins);
  for_each_target(wave, to, [&](uint64_t pointer, LaneMask lanes) {
    if (!is_register_span(wave, pointer, src.components * to.component_stride)) {
      if (wave.launch.settings.strict)
        sim::fault(sim::FaultKind::out_of_bounds, "an index is outside its array");
      return;
    }
    for (const unsigned c : set_bits(write_mask & low_bits(src.components))) {
      const Reg destination = pointer + c * to.component_stride;
      if (mode == VarMode::shader_out)
        store_output(wave, destination, src.first + c, src.bit_size, lanes);
      else
        wave.copy_lanes(destination, src.first + c, lanes);
    }
  });
}

// `where` is a load_barycentric_* intrinsic, or load_deref to follow the variable's decorations.
void load_input_variable(Wave& wave, const Pointers& from, IntrinsicOp where, Reg operand,
                         Vector dst) {
  const Variable* variable = nullptr;
  for (const unsigned lane : set_bits(wave.active))
    if (from.lanes[lane] != kBadPointer)
      variable = wave.code.shader->variables[from.lanes[lane] >> 32];
  if (!wave.launch.fragments || !variable || variable->interpolation == InterpMode::flat)
    return load_input(wave, from, nullptr, dst);
  if (where == IntrinsicOp::load_deref)
    where = variable->sample     ? IntrinsicOp::load_barycentric_sample
            : variable->centroid ? IntrinsicOp::load_barycentric_centroid
                                 : IntrinsicOp::load_barycentric_pixel;
  const Barycentrics at = barycentrics(wave, where, variable->interpolation, operand);
  load_input(wave, from, &at, dst);
}

void load(Wave& wave, VarMode mode, const Pointers& from, Vector dst) {
  if (is_in_registers(mode))
    load_registers(wave, mode, from, dst);
  else if (mode == VarMode::shader_in)
    load_input_variable(wave, from, IntrinsicOp::load_deref, 0, dst);
  else
    load_memory(wave, space_of(mode), from, dst);
}

void store(Wave& wave, VarMode mode, const Pointers& to, Vector src, uint32_t write_mask) {
  if (is_in_registers(mode))
    store_registers(wave, mode, to, src, write_mask);
  else
    store_memory(wave, space_of(mode), to, src, write_mask);
}

Pointers source_pointers(Wave& wave, const Step& step, unsigned i) {
  const Deref& deref = deref_source(step, i);
  return pointers_in(wave, wave.operand(step, i), {deref.mode, false}, *deref.type);
}

Vector result_of(const Step& step) {
  return {step.dst, step.instr->num_components, step.instr->bit_size};
}

void load_deref(Wave& wave, const Step& step) {
  load(wave, deref_source(step, 0).mode, source_pointers(wave, step, 0), result_of(step));
}

void store_deref(Wave& wave, const Step& step) {
  const Def& value = *step.instr->src[1].def;
  store(wave, deref_source(step, 0).mode, source_pointers(wave, step, 0),
        {wave.operand(step, 1), value.num_components, value.bit_size},
        step.intrinsic().write_mask());
}

// One side of a copy, on the way down its type.
struct CopySide {
  Reg base;
  Layout layout;
  const Type* type;
  uint64_t offset = 0;

  CopySide child(uint32_t index) const {
    return {base, layout, type->child(index), offset + layout.child_offset(*type, index)};
  }
  Pointers pointers(Wave& wave) const {
    Pointers result = pointers_in(wave, base, layout, *type);
    for (const unsigned lane : set_bits(wave.active))
      if (result.lanes[lane] != kBadPointer) result.lanes[lane] += offset;
    return result;
  }
};

void copy_between(Wave& wave, const CopySide& to, const CopySide& from) {
  if (!from.type->is_vector_or_scalar()) {
    for (uint32_t i = 0; i < from.type->length; ++i) copy_between(wave, to.child(i), from.child(i));
    return;
  }
  const Vector staged{kStagingReg, from.type->length, from.type->bit_size};
  load(wave, from.layout.mode, from.pointers(wave), staged);
  store(wave, to.layout.mode, to.pointers(wave), staged, ~0U);
}

void copy_deref(Wave& wave, const Step& step) {
  const auto side = [&](unsigned i) {
    const Deref& deref = deref_source(step, i);
    return CopySide{wave.operand(step, i), Layout::of(deref), deref.type};
  };
  copy_between(wave, side(0), side(1));
}

void deref_atomic(Wave& wave, const Step& step) {
  atomic_memory(wave, step, space_of(deref_source(step, 0).mode), source_pointers(wave, step, 0));
}

// Of the array that ends a buffer.
uint64_t elements_from(const Wave& wave, uint64_t pointer, uint64_t stride) {
  const uint64_t size =
      wave.launch.resources.at(wave.code.descriptor_id(pointer >> 32)).buffer.bytes.size();
  return (size - std::min(size, pointer & low_bits(32))) / std::max<uint64_t>(stride, 1);
}

void array_length(Wave& wave, const Step& step) {
  for (const unsigned lane : set_bits(wave.active))
    wave.values(step.dst)[lane] = elements_from(wave, wave.values(wave.operand(step, 0))[lane],
                                                deref_source(step, 0).type->stride);
  wave.set_status(step, wave.depends_on_sources(step));
}

template <IntrinsicOp kWhere>
void interpolate_deref(Wave& wave, const Step& step) {
  Pointers from = source_pointers(wave, step, 0);
  from.status = wave.depends_on_sources(step);
  load_input_variable(wave, from, kWhere, wave.operand(step, step.instr->num_srcs - 1),
                      result_of(step));
}

// Tells the watch of an index that comes from the inputs.
void watch_index(Wave& wave, const Step& step, const Deref& deref) {
  const Reg parent = wave.operand(step, 0);
  const Reg index = wave.operand(step, 1);
  const bool ends_buffer = !step.target && deref.mode == VarMode::ssbo && step.amount >> 32 == 0;
  if (!wave.status(index).origins ||
      (!step.target && (!ends_buffer || wave.status(parent).unknown & wave.active)))
    return;
  const uint64_t length =
      step.target
          ? step.target
          : elements_from(wave, wave.values(parent)[std::countr_zero(wave.active)], step.amount);
  if (wave.follows()) wave.follow_index(index, deref.array_index()->bit_size, length);
  for (const unsigned lane : set_bits(wave.active & ~wave.status(index).unknown))
    if (!wave.watch->strayed && wave.values(index)[lane] >= length)
      wave.watch->strayed = wave.accessor(lane).invocation;
}

void index_array(Wave& wave, const Step& step, const Deref& deref) {
  const uint64_t* parents = wave.values(wave.operand(step, 0));
  const uint64_t* indices = wave.values(wave.operand(step, 1));
  const unsigned index_bits = deref.array_index()->bit_size;
  // In a buffer, an index past its array still names bytes, though Vulkan promises nothing of them.
  const bool in_bytes = Layout{deref.mode, false}.is_explicit() && step.amount >> 32 == 0;
  const uint64_t wrapping = in_bytes && deref.mode != VarMode::global ? low_bits(32) : ~uint64_t{0};
  const uint64_t length = step.target         ? step.target
                          : step.amount >> 32 ? low_bits(kElementBits)
                                              : wrapping / std::max<uint64_t>(step.amount, 1);
  const bool bounded = step.target || deref.mode != VarMode::global;
  Status status = wave.depends_on_sources(step);
  uint64_t* results = wave.values(step.dst);
  for (const unsigned lane : set_bits(wave.active)) {
    const uint64_t index = sign_extend(indices[lane], index_bits);
    const bool outside = bounded && index >= length;
    if (outside) status.unknown |= lane_bit(lane);
    results[lane] =
        parents[lane] == kBadPointer || (outside && !in_bytes)
            ? kBadPointer
            : (parents[lane] & ~wrapping) | ((parents[lane] + index * step.amount) & wrapping);
  }
  wave.status(step.dst) = status;
  if (wave.watch) watch_index(wave, step, deref);
}

}  // namespace

void run_deref(Wave& wave, const Step& step) {
  const auto& deref = static_cast<const Deref&>(*step.instr);
  if (deref.deref_kind == DerefKind::var) return wave.fill(step.dst, step.amount);
  if (deref.num_srcs == 2) return index_array(wave, step, deref);
  const uint64_t* parents = wave.values(wave.operand(step, 0));
  uint64_t* results = wave.values(step.dst);
  for (unsigned lane = 0; lane < wave.width; ++lane)
    results[lane] = parents[lane] == kBadPointer ? kBadPointer : parents[lane] + step.amount;
  wave.status(step.dst) = wave.depends_on_sources(step);
  // A pointer that breaks its promise of alignment leads anywhere.
  if (deref.mode != VarMode::global || !deref.align_mul) return;
  for (const unsigned lane : set_bits(wave.active))
    if (results[lane] % deref.align_mul) wave.status(step.dst).unknown |= lane_bit(lane);
}

// Fills `amount` registers with zeros that count as undefined.
void initialize_variable(Wave& wave, const Step& step) {
  std::fill_n(wave.values(step.dst), step.amount * wave.width, 0);
  std::fill_n(&wave.status(step.dst), step.amount, Status{.unknown = wave.present});
}

void initialize_scalar(Wave& wave, const Step& step) {
  if (step.dst >= kOutputRegs) return wave.fill(step.dst, step.amount);
  wave.fill(kStagingReg, step.amount);
  store_output(wave, step.dst, kStagingReg, step.bit_size, wave.active);
}

Handler variable_handler(IntrinsicOp op) {
  switch (op) {
    case IntrinsicOp::load_deref: return load_deref;
    case IntrinsicOp::store_deref: return store_deref;
    case IntrinsicOp::copy_deref: return copy_deref;
    case IntrinsicOp::deref_atomic:
    case IntrinsicOp::deref_atomic_swap: return deref_atomic;
    case IntrinsicOp::deref_buffer_array_length: return array_length;
    case IntrinsicOp::interp_deref_at_centroid:
      return interpolate_deref<IntrinsicOp::load_barycentric_centroid>;
    case IntrinsicOp::interp_deref_at_sample:
      return interpolate_deref<IntrinsicOp::load_barycentric_at_sample>;
    case IntrinsicOp::interp_deref_at_offset:
      return interpolate_deref<IntrinsicOp::load_barycentric_at_offset>;
    default: return nullptr;
  }
}

}  // namespace caprock::nir::interp
