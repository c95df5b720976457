#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>

#include "compiler/nir/opcodes.h"

namespace caprock::nir {

// The ALU opcodes that a back end selects from, by the width of their unsized inputs. The optimiser
// lowers the others, and forms only these.
class OpSet {
 public:
  // A sum of widths. Opcodes without an unsized input count as 32 bits wide.
  static constexpr uint8_t kAllWidths = 1 | 8 | 16 | 32 | 64;

  // What has no lowering, and with it ffma, fsat, fceil, ffract, fsqrt, the integer minima and
  // maxima, umul_high and imul_high.
  static constexpr OpSet baseline() {
    using enum Op;
    OpSet set;
    for (auto op = static_cast<unsigned>(f2f16); op <= static_cast<unsigned>(b2i64); ++op)
      set.add({static_cast<Op>(op)});
    set.add({mov, vec2, vec3, vec4, vec5, vec8, vec16, bcsel});
    set.add({ineg, iadd, imul, imul_high, umul_high, imin, imax, umin, umax});
    set.add({inot, iand, ior, ixor, ishl, ishr, ushr, bit_count, ufind_msb, bitfield_reverse});
    set.add({ieq, ine, ilt, ige, ult, uge, feq, fneu, flt, fge});
    set.add({fneg, fabs, fsat, fmin, fmax, fadd, fmul, ffma});
    set.add({frcp, frsq, fsqrt, fexp2, flog2, fsin, fcos});
    set.add({ftrunc, fceil, ffloor, fround_even, ffract});
    set.add({pack_64_2x32_split, unpack_64_2x32_split_x, unpack_64_2x32_split_y});
    return set.add({fdiv}, 64);
  }

  constexpr OpSet& add(std::initializer_list<Op> ops, uint8_t widths = kAllWidths) {
    for (Op op : ops) widths_[static_cast<unsigned>(op)] |= widths;
    return *this;
  }

  constexpr OpSet& remove(std::initializer_list<Op> ops, uint8_t widths = kAllWidths) {
    for (Op op : ops) widths_[static_cast<unsigned>(op)] &= ~widths;
    return *this;
  }

  constexpr bool has(Op op, unsigned bit_size) const {
    return widths_[static_cast<unsigned>(op)] & bit_size;
  }

 private:
  std::array<uint8_t, kNumOps> widths_{};
};

}  // namespace caprock::nir
