// What the encodings and the workarounds ask of ALU operands.
#include "intel/compiler/validate/report.h"

#ifndef NDEBUG

namespace caprock::brw::validator {
namespace {

void check_vertical_stride(Report& report, const Inst& inst, unsigned i) {
  const Reg& src = inst.src[i];
  const unsigned stride = src.width ? src.vstride : 8 * src.stride;
  const unsigned extra = report.device.ver() >= 12 ? 1 : 2;
  if (stride == 0 || stride == extra || stride == 4 || stride == 8 || stride == 16) return;
  report.add("brw.3src-vstride", &inst, fmt::format("the vertical stride of source {}", i),
             fmt::format("0, {}, 4, 8 or 16", extra), std::to_string(stride));
}

void check_align16(Report& report, const Inst& inst, unsigned i) {
  const Reg& src = inst.src[i];
  if (src.is_imm())
    return report.add("brw.3src-align16", &inst, fmt::format("source {} is an immediate", i));
  const bool packed = src.stride == 1 && (!src.width || src.vstride == src.width);
  if (src.is_scalar || packed || (src.is_uniform() && type_bytes(src.type) <= 4)) return;
  report.add("brw.3src-align16", &inst,
             fmt::format("source {} is neither packed nor one replicated dword", i));
}

}  // namespace

void check_three_sources(Report& report, const Inst& inst) {
  for (unsigned i = 0; i < 3; ++i) {
    const Reg& src = inst.src[i];
    if (is_float(src.type) != is_float(inst.dst.type)) {
      const auto kind = [](Type type) { return is_float(type) ? "float" : "integer"; };
      report.add("brw.3src-types", &inst, fmt::format("the type of source {}", i),
                 kind(inst.dst.type), kind(src.type));
    }
    if (!report.device.has_align16 && src.is_register()) check_vertical_stride(report, inst, i);
    if (report.device.has_align16 && report.shader.phase == Phase::after_regalloc)
      check_align16(report, inst, i);
  }
}

void check_workarounds(Report& report, const Inst& inst) {
  if (report.device.needs_wa_14014617373 && inst.dst.is(Arf::accumulator) && inst.dst.offset == 0)
    report.require_equal(inst.dst.stride, 1, "brw.wa-14014617373", inst,
                         "the accumulator's stride");
  if (!report.device.needs_wa_22016140776 || inst.opcode != Opcode::math) return;
  for (const Reg& src : inst.srcs()) {
    report.require(src.type != Type::hf || !src.is_uniform() || src.is_scalar, "brw.wa-22016140776",
                   inst, "math broadcasts a half-float source");
  }
}

}  // namespace caprock::brw::validator

#endif
