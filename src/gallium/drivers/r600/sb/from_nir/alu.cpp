#include <utility>

#include "gallium/drivers/r600/sb/from_nir/selector.h"
#include "util/diagnostic.h"
#include "util/gpu_math.h"

namespace caprock::r600::sb {
namespace {

using nir::Op;

struct Direct {
  AluOp op = AluOp::nop;
  bool swaps = false;  // The hardware has only "greater".
};

// The opcodes that are one instruction.
constexpr auto kDirect = [] {
  using enum AluOp;
  constexpr std::pair<Op, AluOp> kSame[] = {
      {Op::fadd, add},
      {Op::fmul, mul_ieee},
      {Op::fmin, min_dx10},
      {Op::fmax, max_dx10},
      {Op::ffract, fract},
      {Op::ftrunc, trunc},
      {Op::fceil, ceil},
      {Op::ffloor, floor},
      {Op::fround_even, rndne},
      {Op::frcp, recip_ieee},
      {Op::frsq, recipsqrt_ieee},
      {Op::fsqrt, sqrt_ieee},
      {Op::fexp2, exp_ieee},
      {Op::flog2, log_ieee},
      {Op::i2f32, int_to_flt},
      {Op::u2f32, uint_to_flt},
      {Op::iadd, add_int},
      {Op::isub, sub_int},
      {Op::imin, min_int},
      {Op::imax, max_int},
      {Op::umin, min_uint},
      {Op::umax, max_uint},
      {Op::imul_high, mulhi_int},
      {Op::umul_high, mulhi_uint},
      {Op::umul24, mul_uint24},
      {Op::umad24, muladd_uint24},
      {Op::uadd_carry, addc_uint},
      {Op::usub_borrow, subb_uint},
      {Op::inot, not_int},
      {Op::iand, and_int},
      {Op::ior, or_int},
      {Op::ixor, xor_int},
      {Op::ishl, lshl_int},
      {Op::ishr, ashr_int},
      {Op::ushr, lshr_int},
      {Op::bit_count, bcnt_int},
      {Op::find_lsb, ffbl_int},
      {Op::ufind_msb_rev, ffbh_uint},
      {Op::ifind_msb_rev, ffbh_int},
      {Op::ubfe, bfe_uint},
      {Op::ibfe, bfe_int},
      {Op::bfm, bfm_int},
      {Op::bitfield_select, bfi_int},
      {Op::bitfield_reverse, bfrev_int},
      {Op::ieq, sete_int},
      {Op::ine, setne_int},
      {Op::ige, setge_int},
      {Op::uge, setge_uint},
      {Op::feq, sete_dx10},
      {Op::fneu, setne_dx10},
      {Op::fge, setge_dx10},
      {Op::unpack_half_2x16_split_x, flt16_to_flt32},
  };
  constexpr std::pair<Op, AluOp> kSwapped[] = {
      {Op::ilt, setgt_int}, {Op::ult, setgt_uint}, {Op::flt, setgt_dx10}};
  std::array<Direct, nir::kNumOps> table;
  table.fill({nop, false});
  for (const auto& [from, to] : kSame) table[static_cast<size_t>(from)] = {to, false};
  for (const auto& [from, to] : kSwapped) table[static_cast<size_t>(from)] = {to, true};
  return table;
}();

bool same_magnitude(const Operand& a, const Operand& b) { return a == b || a == -b; }

}  // namespace

void Selector::select_alu(nir::Alu& alu) {
  if (alu.num_components > 1) {
    const std::span<Operand> components = define(alu);
    for (unsigned i = 0; i < components.size(); ++i) {
      const nir::Scalar part = alu.op == Op::mov ? alu.src[0].scalar(i) : alu.src[i].scalar();
      components[i] = get(*part.def, part.comp);
    }
    return;
  }
  Operand sources[3];
  for (unsigned i = 0; i < alu.num_srcs && i < 3; ++i)
    sources[i] = get(alu.src[i], alu.src[i].swizzle[0]);
  const auto& [a, b, c] = sources;
  const Direct direct = kDirect[static_cast<size_t>(alu.op)];
  define(alu, direct.op == AluOp::nop ? select_scalar(alu, a, b, c)
              : direct.swaps          ? b_.alu(direct.op, b, a)
                                      : b_.alu(direct.op, a, b, c));
}

Operand Selector::select_scalar(nir::Alu& alu, Operand a, Operand b, Operand c) {
  using enum AluOp;
  const auto literal = Operand::literal;
  switch (alu.op) {
    case Op::mov:
    case Op::i2i32:
    case Op::u2u32:
    case Op::f2f32: return a;
    case Op::bcsel: return b_.alu(cnde_int, a, c, b);
    case Op::b2f32: return b_.alu(and_int, a, literal(kFloatOne));
    case Op::b2i32: return b_.alu(and_int, a, literal(1));
    case Op::ineg: return b_.alu(sub_int, literal(0), a);
    case Op::imul: return select_multiply(alu, a, b);
    case Op::ufind_msb: {
      const Operand from_top = b_.alu(ffbh_uint, a);
      return b_.alu(cndge_int, from_top, b_.alu(sub_int, literal(31), from_top), from_top);
    }
    case Op::unpack_half_2x16_split_y:
      return b_.alu(flt16_to_flt32, b_.alu(lshr_int, a, literal(16)));
    case Op::pack_half_2x16_split: {
      const Operand low = b_.alu(flt32_to_flt16, a);
      return b_.alu(or_int, low, b_.alu(lshl_int, b_.alu(flt32_to_flt16, b), literal(16)));
    }
    default: return select_float(alu, a, b, c);
  }
}

Operand Selector::select_float(const nir::Alu& alu, Operand a, Operand b, Operand c) {
  using enum AluOp;
  switch (alu.op) {
    case Op::fneg: return -a;
    case Op::fabs: return a.modified(true, false);
    case Op::fsat: {
      Instr& instr = b_.alu_instr(mov, a);
      instr.clamp = true;
      return instr.result();
    }
    case Op::ffma: {
      // MULADD_IEEE rounds twice, but runs in every slot and joins dot products. NIR writes
      // a * (t + 1) as a * t + a, which cancels unless the product is kept whole.
      const bool cancels = same_magnitude(a, c) || same_magnitude(b, c);
      return b_.alu(alu.exact || context_.options.exact || cancels ? fma : muladd_ieee, a, b, c);
    }
    case Op::fsin: return b_.alu(sin, turns(a));
    case Op::fcos: return b_.alu(cos, turns(a));
    case Op::f2i32:
    case Op::f2u32:
      return b_.alu(alu.op == Op::f2i32 ? flt_to_int : flt_to_uint,
                    shader_.chip == Chip::cypress ? b_.alu(trunc, a) : a);
    default: fail_unsupported("r600 has no {} instruction", alu.info().name);
  }
}

// SIN and COS take a fraction of a turn.
Operand Selector::turns(Operand radians) {
  const Operand whole = b_.alu(AluOp::mul_ieee, radians, Operand::real(gpu_math::kTurnsPerRadian));
  if (!context_.options.exact) return b_.alu(AluOp::fract, whole);
  return b_.alu(AluOp::add, whole, -b_.alu(AluOp::rndne, whole));
}

// A full multiply takes the transcendental slot, or on Cayman the whole group.
Operand Selector::select_multiply(nir::Alu& alu, Operand a, Operand b) {
  const auto fits = [&](const nir::Src& src) {
    return ranges_.int_range(src.scalar()).most >> 24 == 0;
  };
  return b_.alu(fits(alu.src[1]) && fits(alu.src[0]) ? AluOp::mul_uint24 : AluOp::mullo_int, a, b);
}

}  // namespace caprock::r600::sb
