#include "compiler/nir/validate/checks.h"

#ifndef NDEBUG

namespace caprock::nir::validator {

void check_alu(const Alu& alu, Report& report) {
  const OpInfo& info = alu.info();
  const auto expect = [&](unsigned expected, unsigned actual, const char* what, unsigned i = 0) {
    return report.expect_equal(rule::kAluType, at(alu), expected, actual, what, i);
  };
  if (!expect(info.num_inputs, alu.num_srcs, "the number of sources is wrong")) return;
  if (info.output_size)
    expect(info.output_size, alu.num_components, "the result's component count is wrong");

  // All unsized operands, the result included, are equally wide.
  unsigned unsized_bits = 0;
  const auto width_for = [&](AluType type, unsigned actual) {
    if (type.bit_size) return unsigned{type.bit_size};
    if (!unsized_bits) unsized_bits = actual;
    if (type.base == BaseType::float_ && actual < 16)
      report.error(rule::kAluType, at(alu), "there are no {}-bit floats", actual);
    return unsized_bits;
  };
  for (unsigned i = 0; i < alu.num_srcs; ++i) {
    const Src& src = alu.src[i];
    expect(width_for(info.input_types[i], src.def->bit_size), src.def->bit_size,
           "the bit size of source {} is wrong", i);
    for (unsigned c = 0, count = alu.src_components(i); c < count; ++c) {
      if (src.swizzle[c] < src.def->num_components) continue;
      report.error(rule::kAluType, at(alu), "source {} reads component {} of a value that has {}",
                   i, src.swizzle[c], src.def->num_components);
      break;
    }
  }
  expect(width_for(info.output_type, alu.bit_size), alu.bit_size, "the result's bit size is wrong");
}

}  // namespace caprock::nir::validator

#endif
