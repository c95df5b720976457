// Where NIR's values live, and the forms in which instructions can read them.
#include <algorithm>

#include "intel/compiler/select/selection.h"

namespace caprock::brw {
namespace {

using nir::IntrinsicOp;
using nir::Op;

// Each fold looks through at most this many instructions.
constexpr unsigned kMaxFolded = 4;

bool names_descriptor(const nir::Src& use) {
  const nir::Instr& user = *use.parent_instr();
  if (user.kind == nir::InstrKind::tex) return use.tex_src >= nir::TexSrc::texture_offset;
  const auto* intrinsic = user.as<nir::Intrinsic>();
  if (!intrinsic) return false;
  if (intrinsic->op == IntrinsicOp::store_ssbo) return &use == &user.src[1];
  const bool takes_slot = intrinsic->op == IntrinsicOp::load_ubo ||
                          intrinsic->op == IntrinsicOp::load_ssbo ||
                          intrinsic->has(nir::Index::image_dim);
  return takes_slot && &use == user.src;
}

// Payloads and phis hold a value in each lane.
bool wants_all_lanes(const nir::Src& use) {
  if (use.is_if()) return false;
  const auto* alu = use.parent_instr()->as<nir::Alu>();
  return alu ? nir::is_vec(alu->op) : !names_descriptor(use);
}

}  // namespace

Type type_of(nir::BaseType base, unsigned bit_size) {
  if (bit_size == 1) return Type::d;
  const unsigned size = std::countr_zero(bit_size / 8);
  if (base == nir::BaseType::float_)
    return static_cast<Type>(static_cast<int>(Type::hf) + size - 1);
  return static_cast<Type>(static_cast<int>(base == nir::BaseType::int_ ? Type::b : Type::ub) +
                           size);
}

Selection::Selection(const nir::Shader& nir, const Survey& survey, const StageKey& key,
                     Shader& shader, intel::LaunchState& launch)
    : nir(nir),
      survey(survey),
      key(key),
      shader(shader),
      launch(launch),
      bindings(nir, launch),
      bld(shader, shader.insts),
      defs_(nir.entry->num_defs) {}

Reg& Selection::slot(const nir::Def& def, unsigned comp, unsigned half) {
  const unsigned halves = def.bit_size == 64 ? 2 : 1;
  uint32_t& first = defs_[def.index].first_slot;
  if (first == kNoSlot) {
    first = slots_.size();
    slots_.resize(first + def.num_components * halves);
  }
  return slots_[first + comp * halves + half];
}

Reg Selection::value(nir::Scalar scalar, unsigned half) {
  const nir::Def& def = *scalar.def;
  if (const auto* constant = def.as<nir::LoadConst>()) {
    const uint64_t bits = constant->value[scalar.comp];
    return imm_ud(def.bit_size == 1 ? -bits : bits >> 32 * half);
  }
  if (def.kind == nir::InstrKind::undef) return imm_ud(0);
  if (is_lazy(def)) return compute_boolean(*def.as<nir::Alu>());
  // A phi's register is first needed by the copies in its predecessors.
  if (def.kind == nir::InstrKind::phi && !slot(def, scalar.comp, half).exists())
    slot(def, scalar.comp, half) = bld.vgrf(Type::ud);
  return slot(def, scalar.comp, half);
}

Reg Selection::dword(nir::Scalar scalar, unsigned half) {
  const Reg reg = value(scalar, half);
  if (type_bytes(reg.type) == 4) return retype(reg, Type::ud);
  return bld.copy(Type::ud, retype(reg, unsigned_type(type_bytes(reg.type))));
}

Reg Selection::interleave(const Reg& low, const Reg& high) {
  const bool is_pair = low.is_vgrf() && high == byte_offset(low, 4) && low.offset % 8 == 0 &&
                       (low.stride == 0 || low.stride == 2);
  if (is_pair) return with_stride(retype(low, Type::uq), low.stride / 2);
  const Builder b = low.is_uniform() && high.is_uniform() ? bld.scalar() : bld;
  const Reg whole = b.vgrf(Type::uq);
  b.mov(subscript(whole, Type::ud, 0), low);
  b.mov(subscript(whole, Type::ud, 1), high);
  return b.value_of(whole);
}

Reg Selection::typed(nir::Scalar scalar, Type type) {
  if (type_bytes(type) == 8) {
    const Reg low = dword(scalar, 0);
    return retype(interleave(low, dword(scalar, 1)), type);
  }
  Reg reg = value(scalar);
  if (type_bytes(type) == type_bytes(reg.type)) return retype(reg, type);
  return subscript(in_register(reg), type, 0);
}

// A value that leaves a divergent loop keeps each lane's last result, which its source may not.
bool Selection::is_transparent(const nir::Alu& alu) const {
  return alu.divergent == alu.src[0].def->divergent || !alu.block->loop_depth;
}

Reg Selection::arithmetic(nir::Scalar scalar, Type type) {
  const bool real = is_float(type);
  bool negated = false;
  bool absolute = false;
  for (unsigned depth = 0; depth < kMaxFolded && (real || type == Type::d); ++depth) {
    const auto* alu = scalar.def->as<nir::Alu>();
    if (!alu || !is_transparent(*alu)) break;
    if (alu->op == (real ? Op::fneg : Op::ineg) || (!real && alu->op == Op::b2i32))
      negated ^= !absolute;
    else if (alu->op == (real ? Op::fabs : Op::iabs))
      absolute = true;
    else
      break;
    scalar = alu->src[0].scalar();
  }
  Reg reg = typed(scalar, type);
  if (absolute) {
    reg = in_register(reg);
    reg.abs = true;
  }
  return negated ? negate(reg) : reg;
}

Reg Selection::logic(nir::Scalar scalar) {
  const auto* alu = scalar.def->as<nir::Alu>();
  if (alu && alu->op == Op::inot && is_transparent(*alu))
    return complement(dword(alu->src[0].scalar()));
  return dword(scalar);
}

void Selection::define(const nir::Def& def, unsigned comp, const Reg& reg, unsigned half) {
  // Lanes that leave a loop early must not see a scalar's later values.
  const bool needs_lanes = def.divergent && def.parent().block->loop_depth && reg.is_vgrf() &&
                           reg.is_uniform() && !shader.vgrfs[reg.nr].is_pinned();
  const Reg kept =
      needs_lanes ? bld.copy(Type::ud, retype(reg, unsigned_type(type_bytes(reg.type)))) : reg;
  slot(def, comp, half) = kept;
}

void Selection::define_result(const nir::Def& def, const Builder& builder, Inst* inst) {
  const Reg result = builder.value_of(inst->dst);
  defs_[def.index].producer = {inst, static_cast<uint32_t>(shader.insts.size() - 1)};
  if (def.bit_size != 64) return define(def, 0, result);
  for (unsigned half : {0, 1}) define(def, 0, subscript(result, Type::ud, half), half);
}

Builder Selection::builder_for(const nir::Def& def, std::initializer_list<Reg> srcs) const {
  if (def.divergent || !std::ranges::all_of(srcs, &Reg::is_uniform)) return bld;
  for (const nir::Src& use : def.uses())
    if (wants_all_lanes(use)) return bld;
  return bld.scalar();
}

Reg Selection::in_register(const Reg& reg) {
  if (!reg.is_imm()) return reg;
  const std::optional<Reg> pooled = literal(reg.nr);
  const auto load = [&] { return bld.scalar().copy(Type::ud, imm_ud(reg.nr)); };
  return retype(pooled ? *pooled : cached(Cached::constant, reg.nr, load), reg.type);
}

Reg Selection::uniformize(const Reg& reg) {
  if (reg.is_uniform()) return reg;
  Inst* inst = bld.emit(Opcode::read_from_live_channel, bld.scalar().vgrf(Type::ud), {reg});
  inst->size_written = 4;
  inst->flag = scratch_flag();
  return component(inst->dst, 0);
}

Reg Selection::table_index(BindingTable::Table table, nir::Def* slot, uint32_t first_slot) {
  const Reg index = slot ? value(slot) : imm_ud(0);
  if (index.is_imm()) return imm_ud(bindings.index_of(table, first_slot + index.nr));
  return bld.scalar().add(uniformize(retype(index, Type::ud)),
                          bindings.base_of(table) + first_slot);
}

Reg Selection::channel_numbers() {
  return cached(Cached::channel_numbers, 0, [&] { return bld.channel_numbers(); });
}

void Selection::enter_scope() {
  scopes_.push_back(cache_keys_.size());
  begin_basic_block();
}

void Selection::leave_scope() {
  for (FlagState& flag : flags_)
    if (flag.scope_depth >= scopes_.size()) flag.holds = nullptr;
  for (; cache_keys_.size() > scopes_.back(); cache_keys_.pop_back())
    cache_.erase(cache_keys_.back());
  scopes_.pop_back();
  begin_basic_block();
}

}  // namespace caprock::brw
