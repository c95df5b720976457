// Opcodes that read or write whole vectors, as the scalar operations that opcodes.py defines.

#include "compiler/nir/opt/alu_emitter.h"
#include "util/bits.h"

namespace caprock::nir {
namespace {

Scalar reduce_pairs(AluEmitter& emitter, Op pair, Op merge, std::span<const Scalar> srcs) {
  const size_t half = srcs.size() / 2;
  Scalar total = emitter.emit(pair, {srcs[0], srcs[half]});
  for (size_t i = 1; i < half; ++i)
    total = emitter.emit(merge, {total, emitter.emit(pair, {srcs[i], srcs[half + i]})});
  return total;
}

Scalar pack_norm(AluEmitter& emitter, bool is_signed, std::span<const Scalar> srcs) {
  const unsigned width = 32 / srcs.size();
  const Scalar low = emitter.float_constant(is_signed ? -1 : 0);
  const Scalar one = emitter.float_constant(1);
  const Scalar scale = emitter.float_constant(static_cast<double>(low_bits(width - is_signed)));
  Scalar packed = emitter.constant(0);
  for (size_t i = 0; i < srcs.size(); ++i) {
    const Scalar clamped = emitter.emit(Op::fmin, {emitter.emit(Op::fmax, {srcs[i], low}), one});
    const Scalar whole = emitter.emit(Op::fround_even, {emitter.emit(Op::fmul, {clamped, scale})});
    const Scalar field = emitter.emit(
        Op::iand, {emitter.emit(Op::f2i32, {whole}), emitter.constant(low_bits(width))});
    packed = emitter.emit(Op::ior,
                          {packed, emitter.emit(Op::ishl, {field, emitter.constant(i * width)})});
  }
  return packed;
}

void unpack_norm(AluEmitter& emitter, bool is_signed, Scalar packed, std::span<Scalar> results) {
  const unsigned width = 32 / results.size();
  const Scalar scale = emitter.float_constant(static_cast<double>(low_bits(width - is_signed)));
  const Op extract = is_signed ? Op::ibitfield_extract : Op::ubitfield_extract;
  for (size_t i = 0; i < results.size(); ++i) {
    const Scalar field =
        emitter.emit(extract, {packed, emitter.constant(i * width), emitter.constant(width)});
    const Scalar value = emitter.emit(is_signed ? Op::i2f32 : Op::u2f32, {field});
    results[i] = emitter.emit(Op::fdiv, {value, scale});
    if (is_signed) results[i] = emitter.emit(Op::fmax, {results[i], emitter.float_constant(-1)});
  }
}

void unpack_pair(AluEmitter& emitter, Op low, Op high, Scalar packed, std::span<Scalar> results) {
  results[0] = emitter.emit(low, {packed});
  results[1] = emitter.emit(high, {packed});
}

Scalar expand_reduction(AluEmitter& emitter, Op op, std::span<const Scalar> srcs) {
  using enum Op;
  switch (op) {
    case ball_iequal2:
    case ball_iequal3:
    case ball_iequal4: return reduce_pairs(emitter, ieq, iand, srcs);
    case bany_inequal2:
    case bany_inequal3:
    case bany_inequal4: return reduce_pairs(emitter, ine, ior, srcs);
    case ball_fequal2:
    case ball_fequal3:
    case ball_fequal4: return reduce_pairs(emitter, feq, iand, srcs);
    case bany_fnequal2:
    case bany_fnequal3:
    case bany_fnequal4: return reduce_pairs(emitter, fneu, ior, srcs);
    case pack_32_2x16: return emitter.emit(pack_32_2x16_split, srcs);
    case pack_32_4x8: return emitter.emit(pack_32_4x8_split, srcs);
    case pack_64_2x32: return emitter.emit(pack_64_2x32_split, srcs);
    case pack_64_4x16:
      return emitter.emit(pack_64_2x32_split, {emitter.emit(pack_32_2x16_split, srcs.first(2)),
                                               emitter.emit(pack_32_2x16_split, srcs.last(2))});
    case pack_half_2x16: return emitter.emit(pack_half_2x16_split, srcs);
    case pack_snorm_2x16:
    case pack_snorm_4x8: return pack_norm(emitter, true, srcs);
    case pack_unorm_2x16:
    case pack_unorm_4x8: return pack_norm(emitter, false, srcs);
    default:
      assert(op == fdot2 || op == fdot3 || op == fdot4);
      return reduce_pairs(emitter, fmul, fadd, srcs);
  }
}

}  // namespace

void expand_horizontal(AluEmitter& emitter, Op op, std::span<const Scalar> srcs,
                       std::span<Scalar> results) {
  using enum Op;
  switch (op) {
    case unpack_32_2x16:
      return unpack_pair(emitter, unpack_32_2x16_split_x, unpack_32_2x16_split_y, srcs[0], results);
    case unpack_64_2x32:
      return unpack_pair(emitter, unpack_64_2x32_split_x, unpack_64_2x32_split_y, srcs[0], results);
    case unpack_half_2x16:
      return unpack_pair(emitter, unpack_half_2x16_split_x, unpack_half_2x16_split_y, srcs[0],
                         results);
    case unpack_64_4x16: {
      std::array<Scalar, 2> words;
      expand_horizontal(emitter, unpack_64_2x32, srcs, words);
      expand_horizontal(emitter, unpack_32_2x16, {words.data(), 1}, results.first(2));
      return expand_horizontal(emitter, unpack_32_2x16, {&words[1], 1}, results.last(2));
    }
    case unpack_32_4x8:
      for (size_t i = 0; i < results.size(); ++i)
        results[i] = emitter.emit(u2u8, {emitter.emit(ushr, {srcs[0], emitter.constant(8 * i)})});
      return;
    case unpack_snorm_2x16:
    case unpack_snorm_4x8: return unpack_norm(emitter, true, srcs[0], results);
    case unpack_unorm_2x16:
    case unpack_unorm_4x8: return unpack_norm(emitter, false, srcs[0], results);
    default: results[0] = expand_reduction(emitter, op, srcs);
  }
}

}  // namespace caprock::nir
