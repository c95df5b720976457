#include <array>
#include <cstring>

#include "compiler/nir/opt/alu_emitter.h"
#include "util/bits.h"

namespace caprock::nir {
namespace {

bool is_zero(const Def* value) {
  const auto* constant = value ? value->as<LoadConst>() : nullptr;
  for (unsigned c = 0; constant && c < constant->num_components; ++c)
    if (constant->value[c]) return false;
  return constant != nullptr;
}

Folded fold_kill(AluEmitter& emitter, Intrinsic& kill, IntrinsicOp unconditional) {
  const auto condition = const_value(kill.src[0].def);
  if (condition == 1U) {
    kill.src[0].set(nullptr);
    kill.num_srcs = 0;
    kill.op = unconditional;
    emitter.changed = true;
  }
  return {condition == 0U};
}

Folded fold_constant_load(AluEmitter& emitter, const Intrinsic& load) {
  const auto offset = const_value(load.src[0].def);
  const std::vector<uint8_t>& data = load.block->function->shader->constant_data;
  const size_t bytes = load.bit_size / 8;
  const size_t start = offset.value_or(0) + load.base();
  if (!offset || !bytes || start + bytes * load.num_components > data.size()) return {};
  std::array<Scalar, kMaxComponents> components;
  for (unsigned c = 0; c < load.num_components; ++c) {
    uint64_t value = 0;
    std::memcpy(&value, &data[start + c * bytes], bytes);
    components[c] = emitter.constant(value, load.bit_size);
  }
  return {true, emitter.gather({components.data(), load.num_components})};
}

Folded skip_undefined_components(AluEmitter& emitter, Intrinsic& store) {
  uint32_t mask = store.write_mask();
  for (const unsigned c : set_bits(mask))
    if (chase_movs({store.src[0].def, static_cast<uint8_t>(c)}).def->kind == InstrKind::undef)
      mask &= ~(1U << c);
  if (mask && mask != store.write_mask()) {
    store.set_write_mask(mask);
    emitter.changed = true;
  }
  return {mask == 0};
}

}  // namespace

Folded fold_intrinsic(AluEmitter& emitter, Intrinsic& intrinsic) {
  using enum IntrinsicOp;
  switch (intrinsic.op) {
    case terminate_if: return fold_kill(emitter, intrinsic, terminate);
    case demote_if: return fold_kill(emitter, intrinsic, demote);
    case load_constant: return fold_constant_load(emitter, intrinsic);
    case store_output: return skip_undefined_components(emitter, intrinsic);
    case vote_any:
    case vote_all:
    case read_invocation:
    case read_first_invocation:
    case shuffle:
      if (intrinsic.src[0].def->kind != InstrKind::load_const) return {};
      return {true, intrinsic.src[0].def};
    default: return {};
  }
}

bool drop_zero_sources(Tex& tex) {
  Arena& arena = tex.block->function->arena();
  const bool drops_offset = is_zero(tex.find_src(TexSrc::offset));
  const bool drops_bias = tex.op == TexOp::txb && is_zero(tex.find_src(TexSrc::bias));
  if (drops_offset) tex.set_src(arena, TexSrc::offset, nullptr);
  if (drops_bias) {
    tex.set_src(arena, TexSrc::bias, nullptr);
    tex.op = TexOp::tex;
  }
  return drops_offset || drops_bias;
}

}  // namespace caprock::nir
