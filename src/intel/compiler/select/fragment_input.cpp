// What a fragment shader reads: interpolated inputs, its position, its sample, and derivatives.
#include "intel/compiler/ir/logical.h"
#include "intel/compiler/select/selection.h"
#include "util/diagnostic.h"

namespace caprock::brw {
namespace {

using Half = intel::FragmentPayload::Half;
using nir::IntrinsicOp;

// The payload describes 16 channels at a time.
template <class Emit>
void for_each_half(Selection& s, Emit emit) {
  const unsigned width = std::min(16U, s.bld.width());
  for (unsigned i = 0; i < s.bld.width() / width; ++i)
    emit(s.bld.group(width, i), s.fragment_payload.halves[i], i * width);
}

Reg payload_field(Selection& s, uint16_t Half::*field) {
  if (s.bld.width() <= 16) return thread_payload(s.fragment_payload.halves[0].*field);
  const Reg whole = s.bld.vgrf(Type::ud);
  for_each_half(s, [&](const Builder& b, const Half& half, unsigned lane) {
    b.mov(from_lane(whole, lane), thread_payload(half.*field));
  });
  return whole;
}

// Hardware gives both barycentrics of a few lanes, then those of the next few. That is what pln
// reads, so there the value is one operand of twice the size. `half_at(i)` finds 16 lanes' worth.
template <class HalfAt>
void define_barycentrics(Selection& s, const nir::Def& def, HalfAt half_at) {
  const unsigned run = s.device().min_simd_width;
  if (s.device().has_pln) {
    s.define(def, 0, half_at(0));
    if (s.bld.width() == 32) s.define(def, 1, half_at(1));
    return;
  }
  for (unsigned comp = 0; comp < 2; ++comp) {
    const auto run_at = [&](unsigned lane) {
      return from_lane(half_at(lane / 16), lane % 16 * 2 + comp * run);
    };
    Reg value = run_at(0);
    if (s.bld.width() > run) {
      value = s.bld.vgrf(Type::ud);
      for (unsigned lane = 0; lane < s.bld.width(); lane += run)
        s.bld.group(run, lane / run).mov(from_lane(value, lane), run_at(lane));
    }
    s.define(def, comp, value);
  }
}

void load_barycentrics(Selection& s, const nir::Intrinsic& instr) {
  const auto mode = static_cast<int>(barycentric_of(instr, s.survey));
  define_barycentrics(s, instr, [&](unsigned half) {
    return thread_payload(s.fragment_payload.halves[half].barycentric[mode]);
  });
}

// A quad's lanes are its top row, then its bottom row.
Reg derivative(const Builder& bld, IntrinsicOp op, const Reg& value) {
  const Reg result = bld.vgrf(Type::f);
  const auto difference = [&](const Builder& b, const Reg& dst, unsigned from, unsigned to,
                              unsigned vstride, unsigned width) {
    b.emit(Opcode::add, dst,
           {with_region(from_lane(value, to), vstride, width, 0),
            negate(with_region(from_lane(value, from), vstride, width, 0))});
  };
  if (op == IntrinsicOp::ddy_fine) {
    for (unsigned column : {0, 1})
      difference(bld.exec_all(bld.width() / 2), with_stride(from_lane(result, column), 2), column,
                 column + 2, 4, 2);
  } else if (op == IntrinsicOp::ddx_fine) {
    difference(bld, result, 0, 1, 2, 2);
  } else {
    difference(bld, result, 0, op >= IntrinsicOp::ddy ? 2 : 1, 4, 4);
  }
  return result;
}

// Without a pixel interpolator, move from the pixel's barycentrics along their slopes.
void extrapolate(Selection& s, const nir::Intrinsic& instr, const std::array<Reg, 2>& sixteenths) {
  const Builder& bld = s.bld;
  const auto mode = static_cast<int>(barycentric_of(instr, s.survey));
  std::array<Reg, 2> offset;
  for (unsigned axis = 0; axis < 2; ++axis) {
    const Reg whole = bld.copy(Type::f, retype(sixteenths[axis], Type::d));
    offset[axis] = bld.alu(Opcode::mul, Type::f, {whole, imm_f(1.0F / 16)});
  }
  for (unsigned comp = 0; comp < 2; ++comp) {
    // The slopes need every lane of a quad, whichever of them got here.
    const Reg centre = bld.vgrf(Type::f);
    for_each_half(s, [&](const Builder& b, const Half& half, unsigned lane) {
      b.exec_all(16).mov(from_lane(centre, lane),
                         thread_payload(half.barycentric[mode] + comp * 64, Type::f));
    });
    Reg value = centre;
    for (unsigned axis = 0; axis < 2; ++axis) {
      const Reg slope =
          derivative(bld, axis ? IntrinsicOp::ddy_fine : IntrinsicOp::ddx_fine, centre);
      value = bld.alu(Opcode::add, Type::f,
                      {value, bld.alu(Opcode::mul, Type::f, {slope, offset[axis]})});
    }
    s.define(instr, comp, value);
  }
}

void interpolate_at(Selection& s, const nir::Intrinsic& instr, const Reg& x, const Reg& y) {
  if (!s.device().has_pixel_interpolator) return extrapolate(s, instr, {x, y});
  std::array<Reg, 2> halves;
  for_each_half(s, [&](const Builder& b, const Half&, unsigned lane) {
    Inst* inst = b.emit(Opcode::interpolate_at_logical, b.vgrf(Type::ud, 2),
                        {imm_enum(intel::InterpolateAt::per_lane_offset),
                         imm_ud(instr.interp_mode() == nir::InterpMode::noperspective),
                         from_lane(x, lane), from_lane(y, lane)});
    inst->size_written *= 2;
    halves[lane / 16] = inst->dst;
  });
  define_barycentrics(s, instr, [&](unsigned half) { return halves[half]; });
}

Reg in_sixteenths(Selection& s, nir::Scalar offset) {
  const Builder& bld = s.bld;
  const Reg pixels = s.in_register(s.arithmetic(offset, Type::f));
  const Reg scaled = bld.alu(Opcode::mul, Type::f, {pixels, imm_f(16)});
  const Reg whole = bld.copy(Type::d, bld.alu(Opcode::rndd, Type::f, {scaled}));
  Inst* clamp = bld.emit(Opcode::sel, bld.vgrf(Type::d), {whole, imm_d(7)});
  clamp->cond_mod = CondMod::l;
  return clamp->dst;
}

// The message for a sample takes one index for all lanes, so look up the standard positions
// instead.
void interpolate_at_sample(Selection& s, const nir::Intrinsic& instr) {
  // Sixteenths of a pixel, a nibble for each of 2, 4 and 8 samples: x, then y.
  constexpr uint32_t kPositions[3][2] = {{0x4c, 0x4c}, {0xa2e6, 0xea62}, {0xfb135d79, 0x1f7d39b5}};
  const unsigned pattern = std::countr_zero(s.key.rasterization_samples) - 1;
  if (pattern >= std::size(kPositions)) fail_unsupported("interpolation at one of 16 samples");
  const Builder& bld = s.bld;
  const Reg shift = bld.shl(s.in_register(s.dword({instr.src[0].def, 0})), 2);
  std::array<Reg, 2> offset;
  for (unsigned axis = 0; axis < 2; ++axis) {
    const Reg table = s.in_register(imm_ud(kPositions[pattern][axis]));
    offset[axis] = bld.add(bld.and_(bld.alu(Opcode::shr, Type::ud, {table, shift}), 15), -8U);
  }
  interpolate_at(s, instr, offset[0], offset[1]);
}

Reg plane_of(const Selection& s, const nir::Intrinsic& instr, unsigned dword) {
  const unsigned slot = instr.base();
  const unsigned comp = slot == kVaryingLayer      ? 1
                        : slot == kVaryingViewport ? 2
                                                   : instr.component() + dword;
  const unsigned offset = intel::setup_offset(s.device(), s.survey.fragment.setup_slot[slot], comp);
  return component(retype(s.inputs, Type::f), offset / 4);
}

void interpolate_input(Selection& s, const nir::Intrinsic& instr) {
  const Builder& bld = s.bld;
  const bool packed = s.device().has_packed_setup;
  nir::Def* barycentrics = instr.src[0].def;
  for (unsigned comp = 0; comp < instr.num_components; ++comp) {
    const Reg plane = plane_of(s, instr, comp);
    const Reg result = bld.vgrf(Type::f);
    Inst* last = nullptr;
    if (s.device().has_pln) {
      for_each_half(s, [&](const Builder& b, const Half&, unsigned lane) {
        last = b.emit(Opcode::pln, from_lane(result, lane),
                      {plane, retype(s.value(barycentrics, lane / 16), Type::f)});
      });
    } else {
      const Reg b1 = retype(s.value(barycentrics, 0), Type::f);
      const Reg b2 = retype(s.value(barycentrics, 1), Type::f);
      const Reg partial =
          bld.alu(Opcode::mad, Type::f,
                  {byte_offset(plane, packed ? 0 : 12), byte_offset(plane, packed ? 8 : 4), b2});
      last = bld.emit(Opcode::mad, result, {partial, byte_offset(plane, packed ? 4 : 0), b1});
    }
    if (instr.num_components == 1 && last->exec_size == bld.width())
      s.define_result(instr, bld, last);
    else
      s.define(instr, comp, result);
  }
}

Reg sample_position(Selection& s, unsigned axis) {
  if (!s.survey.fragment.per_sample) return imm_f(0.5F);
  const Reg sixteenths = s.bld.vgrf(Type::ud);
  for_each_half(s, [&](const Builder& b, const Half& half, unsigned lane) {
    b.mov(from_lane(sixteenths, lane),
          with_stride(thread_payload(half.position_offset + axis, Type::ub), 2));
  });
  return s.bld.alu(Opcode::mul, Type::f, {s.bld.copy(Type::f, sixteenths), imm_f(1.0F / 16)});
}

Reg packed_words(const Builder& bld) {
  return retype(bld.registers(div_round_up<unsigned>(bld.width() * 2, bld.device().grf_bytes)),
                Type::uw);
}

Reg sample_id(Selection& s) {
  if (!s.survey.fragment.per_sample) return imm_ud(0);
  const Reg nibbles = packed_words(s.bld);
  for_each_half(s, [&](const Builder& b, const Half& half, unsigned lane) {
    const unsigned at =
        s.device().grf_bytes == 64 ? (half.coordinates & ~63) + 32 : half.coordinates;
    b.emit(Opcode::shr, from_lane(nibbles, lane),
           {with_region(thread_payload(at, Type::ub), 1, 8, 0), imm_of(Type::v, 0x44440000)});
  });
  return s.bld.and_(nibbles, 15);
}

void load_frag_coord(Selection& s, const nir::Intrinsic& instr) {
  const Builder& bld = s.bld;
  for (unsigned axis = 0; axis < 2; ++axis) {
    const Reg pixels = packed_words(bld);
    for_each_half(s, [&](const Builder& b, const Half& half, unsigned lane) {
      const Reg quads =
          with_region(thread_payload(half.coordinates + 8 + 2 * axis, Type::uw), 2, 4, 0);
      b.emit(Opcode::add, from_lane(pixels, lane),
             {quads, imm_of(Type::v, axis ? 0x11001100 : 0x10101010)});
    });
    const Reg corner = bld.copy(Type::f, pixels);
    s.define(instr, axis, bld.alu(Opcode::add, Type::f, {corner, sample_position(s, axis)}));
  }
  if (s.survey.fragment.uses_depth) s.define(instr, 2, payload_field(s, &Half::depth));
  if (s.survey.fragment.uses_w)
    s.define(instr, 3,
             bld.math(intel::MathFunction::inv, {retype(payload_field(s, &Half::w), Type::f)}));
}

Reg sample_mask(Selection& s) {
  const Reg coverage = payload_field(s, &Half::coverage_mask);
  if (!s.survey.fragment.per_sample) return coverage;
  const Reg own = s.bld.alu(Opcode::shl, Type::ud, {s.in_register(imm_ud(1)), sample_id(s)});
  return s.bld.alu(Opcode::and_, Type::ud, {coverage, own});
}

}  // namespace

bool select_fragment_input(Selection& s, const nir::Intrinsic& instr) {
  const Builder& bld = s.bld;
  const intel::FragmentPayload& payload = s.fragment_payload;
  const auto word_at = [](unsigned byte) { return component(thread_payload(byte, Type::uw), 0); };
  switch (instr.op) {
    case IntrinsicOp::load_input: {
      const unsigned halves = instr.bit_size == 64 ? 2 : 1;
      const unsigned constant_term = s.device().has_packed_setup ? 0 : 12;
      for (unsigned i = 0; i < instr.num_components * halves; ++i)
        s.define(instr, i / halves, byte_offset(plane_of(s, instr, i), constant_term), i % halves);
      break;
    }
    case IntrinsicOp::load_interpolated_input: interpolate_input(s, instr); break;
    case IntrinsicOp::load_barycentric_at_sample:
      s.survey.multisampled ? interpolate_at_sample(s, instr) : load_barycentrics(s, instr);
      break;
    case IntrinsicOp::load_barycentric_pixel:
    case IntrinsicOp::load_barycentric_centroid:
    case IntrinsicOp::load_barycentric_sample: load_barycentrics(s, instr); break;
    case IntrinsicOp::load_barycentric_at_offset: {
      const Reg x = in_sixteenths(s, {instr.src[0].def, 0});
      interpolate_at(s, instr, x, in_sixteenths(s, {instr.src[0].def, 1}));
      break;
    }
    case IntrinsicOp::load_frag_coord: load_frag_coord(s, instr); break;
    case IntrinsicOp::load_front_face: {
      const Reg back = bld.scalar().and_(word_at(payload.facing), 1 << payload.back_face_bit);
      s.define(instr, 0,
               bld.cmp(bld.vgrf(Type::ud), back, imm_ud(0), CondMod::z, s.scratch_flag())->dst);
      break;
    }
    case IntrinsicOp::load_layer_id:
      s.define(instr, 0, bld.scalar().and_(word_at(payload.layer), 0x7ff));
      break;
    case IntrinsicOp::load_sample_id: s.define(instr, 0, sample_id(s)); break;
    case IntrinsicOp::load_sample_mask_in: s.define(instr, 0, sample_mask(s)); break;
    case IntrinsicOp::load_sample_pos:
      for (unsigned axis = 0; axis < 2; ++axis) s.define(instr, axis, sample_position(s, axis));
      break;
    default: return false;
  }
  return true;
}

bool select_derivative(Selection& s, const nir::Intrinsic& instr) {
  if (instr.op < IntrinsicOp::ddx || instr.op > IntrinsicOp::ddy_coarse) return false;
  if (instr.bit_size != 32) fail_unsupported("{}-bit derivatives", instr.bit_size);
  const Builder& bld = s.bld;
  for (uint8_t comp = 0; comp < instr.num_components; ++comp) {
    const Reg source = s.dword({instr.src[0].def, comp});
    s.define(instr, comp, derivative(bld, instr.op, retype(bld.gather({&source, 1}), Type::f)));
  }
  return true;
}

}  // namespace caprock::brw
