// SPV_KHR_integer_dot_product.

#include <algorithm>

#include "compiler/nir/lower/vector_index.h"
#include "compiler/spirv/translator.h"
#include "util/diagnostic.h"

namespace caprock::spirv {
namespace {

using spv::Op;
using Alu = nir::Op;

struct Signs {
  bool x;
  bool y;
};

Def* packed_dot(nir::Builder& b, Def* x, Def* y, Signs signs) {
  const Alu op = !signs.x ? Alu::udot_4x8_uadd : signs.y ? Alu::sdot_4x8_iadd : Alu::sudot_4x8_iadd;
  return b.alu(op, {x, y, b.imm_int(0)});
}

Def* vector_dot(nir::Builder& b, Def* x, Def* y, Signs signs, unsigned bit_size) {
  x = resize_integer(b, x, bit_size, signs.x);
  Def* products = b.imul(x, resize_integer(b, y, bit_size, signs.y));
  Def* sum = b.channel(products, 0);
  for (uint8_t i = 1; i < products->num_components; ++i)
    sum = b.scalar_alu(Alu::iadd, {{sum}, {products, i}});
  return sum;
}

}  // namespace

bool translate_integer_dot(Translator& t, Instruction inst) {
  const Op op = inst.op();
  if (op < Op::OpSDot || op > Op::OpSUDotAccSat) return false;
  const bool is_unsigned = op == Op::OpUDot || op == Op::OpUDotAccSat;
  const Signs signs{!is_unsigned, op == Op::OpSDot || op == Op::OpSDotAccSat};
  const unsigned bit_size = t.numeric_type(inst[1]).bit_size();
  Def* x = t.def(inst[3]);
  Def* y = t.def(inst[4]);
  Def* accumulator = op >= Op::OpSDotAccSat ? t.def(inst[5]) : nullptr;
  if (x->num_components != y->num_components || x->bit_size != y->bit_size ||
      (x->num_components == 1 && x->bit_size != 32) ||
      (accumulator && accumulator->bit_size != bit_size))
    fail_bad_input("the operands of dot product %{} do not fit together", inst[2]);

  if (x->num_components == 4 && x->bit_size == 8) {
    x = nir::bitcast_vector(t.b, x, 32);
    y = nir::bitcast_vector(t.b, y, 32);
  }
  Def* sum = x->num_components == 1
                 ? resize_integer(t.b, packed_dot(t.b, x, y, signs), bit_size, signs.x)
                 : vector_dot(t.b, x, y, signs, bit_size);
  // Only this last addition saturates; an overflow before it is undefined.
  if (accumulator) sum = t.b.alu(is_unsigned ? Alu::uadd_sat : Alu::iadd_sat, {sum, accumulator});
  t.set(inst, sum);
  return true;
}

}  // namespace caprock::spirv
