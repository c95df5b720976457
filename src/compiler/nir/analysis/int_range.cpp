#include <algorithm>
#include <bit>

#include "compiler/nir/analysis/range.h"
#include "util/bits.h"

namespace caprock::nir {
namespace {

constexpr uint64_t kMaxSubgroupSize = 128;

uint64_t fill_down(uint64_t value) { return low_bits(std::bit_width(value)); }

// Each bound tightens the other.
IntRange bounded(uint64_t most, uint64_t ones) {
  ones &= fill_down(most);
  return {std::min(most, ones), ones};
}

IntRange at_most(uint64_t most) { return {most, fill_down(most)}; }
IntRange either(IntRange a, IntRange b) { return {std::max(a.most, b.most), a.ones | b.ones}; }
unsigned low_zeros(IntRange a) { return std::countr_zero(a.ones); }

IntRange sum(IntRange a, IntRange b, uint64_t all) {
  const uint64_t ones =
      a.ones & b.ones ? ~low_bits(std::min(low_zeros(a), low_zeros(b))) : a.ones | b.ones;
  return bounded(a.most > all - b.most ? all : a.most + b.most, ones);
}

IntRange product(IntRange a, IntRange b, uint64_t all) {
  const bool wraps = b.most && a.most > all / b.most;
  return bounded(wraps ? all : a.most * b.most, ~low_bits(low_zeros(a) + low_zeros(b)));
}

IntRange shifted_left(IntRange a, unsigned count, uint64_t all) {
  return bounded(a.most > all >> count ? all : a.most << count, a.ones << count);
}

IntRange truncated(FloatRange a, uint64_t all) {
  const bool fits = a.number && a.low > -1 && a.high < static_cast<float>(all >> 1);
  return at_most(fits ? static_cast<uint64_t>(std::max(a.high, 0.0F)) : all);
}

}  // namespace

IntRange RangeAnalysis::int_range(Scalar value) {
  value = chase_movs(value);
  const Def& def = *value.def;
  if (const auto constant = const_value(value)) return {*constant, *constant};
  if (const auto* intrinsic = def.as<Intrinsic>()) return int_range_of(*intrinsic, value.comp);
  IntRange range = at_most(low_bits(def.bit_size));
  if (def.num_components > 1) return range;
  if (const uint32_t slot = slots_of(def).int_range) return int_ranges_[slot - 1];
  if (depth_ == kMaxDepth) return range;

  ++depth_;
  if (const auto* alu = def.as<Alu>()) {
    range = int_range_of(*alu);
  } else if (const auto* phi = def.as<Phi>(); phi && merges_forward(*phi)) {
    range = {0, 0};
    for (const Src& src : phi->srcs()) range = either(range, int_range({src.def}));
  }
  --depth_;
  int_ranges_.push_back(range);
  slots_of(def).int_range = int_ranges_.size();
  return range;
}

IntRange RangeAnalysis::int_range_of(const Alu& alu) {
  const uint64_t all = low_bits(alu.bit_size);
  const IntRange unknown = at_most(all);
  const auto src = [&](unsigned i) { return int_range(alu.src[i].scalar()); };
  const auto is_natural = [&](unsigned i) {
    return src(i).most >> (alu.src[i].def->bit_size - 1) == 0;
  };
  const auto constant = [&](unsigned i) { return const_value(alu.src[i].scalar()); };
  const auto count = [&] { return constant(1).value_or(0) & (alu.bit_size - 1); };

  switch (alu.op) {
    case Op::iadd: return sum(src(0), src(1), all);
    case Op::imul: return product(src(0), src(1), all);
    case Op::umul_2x32_64: return product(src(0), src(1), all);
    case Op::umul_high:
      return at_most(static_cast<__uint128_t>(src(0).most) * src(1).most >> alu.bit_size);
    case Op::ineg: return bounded(all, ~low_bits(low_zeros(src(0))));
    case Op::iand: return bounded(std::min(src(0).most, src(1).most), src(0).ones & src(1).ones);
    case Op::ior:
    case Op::ixor: return bounded(sum(src(0), src(1), all).most, src(0).ones | src(1).ones);
    case Op::ishl:
      if (constant(1)) return shifted_left(src(0), count(), all);
      return bounded(all, ~low_bits(low_zeros(src(0))));
    case Op::ishr:
      if (!is_natural(0)) return unknown;
      [[fallthrough]];
    case Op::ushr:
      if (!constant(1)) return at_most(src(0).most);
      return bounded(src(0).most >> count(), src(0).ones >> count());
    case Op::udiv: return at_most(src(0).most / std::max<uint64_t>(constant(1).value_or(1), 1));
    case Op::umod: return at_most(std::min(src(0).most, src(1).most - 1));
    case Op::imod: return is_natural(1) && src(1).most ? at_most(src(1).most - 1) : unknown;
    case Op::imin:
      if (!is_natural(0) || !is_natural(1)) return either(src(0), src(1));
      [[fallthrough]];
    case Op::umin: return bounded(std::min(src(0).most, src(1).most), src(0).ones | src(1).ones);
    case Op::imax:
      if (!is_natural(0) && !is_natural(1)) return either(src(0), src(1));
      return bounded(std::min(either(src(0), src(1)).most, all / 2), src(0).ones | src(1).ones);
    case Op::umax: return either(src(0), src(1));
    case Op::bcsel: return either(src(1), src(2));
    case Op::i2i16:
    case Op::i2i32:
    case Op::i2i64:
      if (!is_natural(0)) return unknown;
      [[fallthrough]];
    case Op::u2u8:
    case Op::u2u16:
    case Op::u2u32:
    case Op::u2u64: return bounded(std::min(src(0).most, all), src(0).ones & all);
    case Op::b2i8:
    case Op::b2i16:
    case Op::b2i32:
    case Op::b2i64: return at_most(1);
    case Op::f2i32:
    case Op::f2u32: return truncated(float_range(alu.src[0].scalar()), all);
    case Op::bit_count: return at_most(std::popcount(src(0).ones));
    case Op::extract_u8: return at_most(0xff);
    case Op::extract_u16: return at_most(0xffff & all);
    case Op::ubfe: return constant(2) ? at_most(low_bits(*constant(2) & 31)) : unknown;
    default: return unknown;
  }
}

IntRange RangeAnalysis::int_range_of(const Intrinsic& intrinsic, unsigned comp) const {
  const auto& size = function_.shader->info.workgroup_size;
  const uint64_t invocations = uint64_t{size[0]} * size[1] * size[2];
  switch (intrinsic.op) {
    case IntrinsicOp::load_local_invocation_id: return at_most(size[comp] - 1);
    case IntrinsicOp::load_local_invocation_index:
    case IntrinsicOp::load_subgroup_id: return at_most(invocations - 1);
    case IntrinsicOp::load_num_subgroups: return at_most(invocations);
    case IntrinsicOp::load_subgroup_invocation: return at_most(kMaxSubgroupSize - 1);
    case IntrinsicOp::load_subgroup_size: return at_most(kMaxSubgroupSize);
    default: return at_most(low_bits(intrinsic.bit_size));
  }
}

}  // namespace caprock::nir
