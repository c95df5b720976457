#include <algorithm>

#include "intel/isa/accesses.h"
#include "intel/isa/rules/rules.h"

namespace caprock::intel::rules {
namespace {

// In bytes, or -1 where the lanes are not evenly spaced.
int byte_stride(const Inst& inst, unsigned index) {
  if (inst.exec_size == 1) return 0;
  const unsigned stride = source_offset(inst, index, 1);
  for (unsigned lane = 2; lane < inst.exec_size; ++lane) {
    if (source_offset(inst, index, lane) != lane * stride) return -1;
  }
  return static_cast<int>(stride);
}

bool is_direct_register(const Operand& operand) {
  return !operand.is_imm() && !operand.indirect && !operand.is_null();
}

void check_extent(const Check& check, const Operand& operand, const Footprint& footprint,
                  std::string_view name) {
  const unsigned grf_bytes = check.device.grf_bytes;
  check.require(footprint.end <= limit_of(check.device, operand), "{} runs past the last register",
                name);
  check.require(operand.subnr % type_bytes(operand.type) == 0, "{} is not aligned to its type",
                name);
  const unsigned span = (footprint.end - 1) / grf_bytes - footprint.begin / grf_bytes + 1;
  const bool is_plane_coordinates = check.inst.opcode == Opcode::pln && &operand != &check.inst.dst;
  check.require(span <= 2 || is_plane_coordinates, "{} spans {} registers; at most 2 fit", name,
                span);
}

void check_parameters(const Check& check, const Operand& source, std::string_view name) {
  const unsigned exec_size = check.inst.exec_size;
  check.require(source.width <= exec_size && source.width <= 16,
                "the width of {} exceeds the execution size, or 16", name);
  check.require(source.width != 1 || source.hstride == 0,
                "{} has width 1, so its horizontal stride must be 0", name);
  if (source.vstride == kVxH) return;
  check.require(source.width != exec_size || source.hstride == 0 ||
                    source.vstride == source.width * source.hstride,
                "{} is one row, so its vertical stride must be width times horizontal stride",
                name);
  check.require(exec_size != 1 || source.vstride == 0,
                "{} is one element, so its strides must be 0", name);
  check.require(source.vstride != 0 || source.hstride != 0 || source.width == 1,
                "{} has no strides, so its width must be 1", name);
}

void check_rows(const Check& check, unsigned index, std::string_view name) {
  const Operand& source = check.sources[index];
  const auto register_of = [&](unsigned lane) {
    return (source.subnr + source_offset(check.inst, index, lane)) / check.device.grf_bytes;
  };
  bool crosses = false;
  for (unsigned lane = 0; lane < check.inst.exec_size; lane += source.width) {
    crosses |= register_of(lane) != register_of(lane + source.width - 1);
  }
  check.require(!crosses, "a row of {} crosses into the next register", name);
}

void check_indirect(const Check& check, unsigned index, std::string_view name) {
  const Operand& source = check.sources[index];
  if (source.vstride != kVxH) return;
  check.require(source.indirect && index == 0, "only an indirect src0 has an address for each row");
  check.require(source.subnr + check.inst.exec_size / source.width <= 16,
                "{} needs more addresses than a0 holds", name);
  const unsigned size = type_bytes(source.type);
  check.require(size > 1 || check.device.has_byte_indirect || check.device.ver() < 20,
                "bytes cannot have an address for each row");
  check.require(!check.device.has_aligned_float_regions || (!is_float(source.type) && size < 8),
                "floats and 64-bit types cannot have an address for each row");
}

void check_align16(const Check& check, const Operand& source, std::string_view name) {
  check.require(source.vstride <= 4 && source.vstride != 1,
                "in align16, the vertical stride of {} is 0, 2 or 4", name);
  check.require(source.is_scalar() || source.subnr % 16 == 0, "{} is not 16-byte aligned", name);
  check.require(!source.is_scalar() || type_bytes(source.type) < 8,
                "align16 cannot replicate the 64-bit {}", name);
}

// The float and long pipes have no crossbar: a lane's bits stay where they are.
void check_same_layout(const Check& check, unsigned index, std::string_view name) {
  const Inst& inst = check.inst;
  const bool applies =
      is_float(inst.dst.type) || type_bytes(inst.dst.type) == 8 || execution_bytes(check) == 8;
  const int stride = byte_stride(inst, index);
  if (inst.opcode == Opcode::mov && is_mixed_float(check)) return;
  if (!check.device.has_aligned_float_regions || !applies || stride == 0 || inst.dst.indirect)
    return;
  check.require(stride == static_cast<int>(destination_offset(inst, 1)) &&
                    inst.src[index].subnr == inst.dst.subnr,
                "{} must be scalar, or have the destination's offset and byte stride", name);
}

// Xe2 packs narrow integers from a widely strided source only where the lanes line up.
void check_narrow_integers(const Check& check, unsigned index, std::string_view name) {
  const Inst& inst = check.inst;
  const Operand& source = inst.src[index];
  const unsigned dst_stride = destination_offset(inst, 1);
  if (check.device.grf_bytes < 64 || check.device.ver() < 20 || is_float(inst.dst.type) ||
      dst_stride == 0 || dst_stride >= 4 || type_bytes(source.type) >= 4 || index == 2) {
    return;
  }
  const int stride = byte_stride(inst, index);
  const bool packs_bytes = dst_stride == 1 && type_bytes(source.type) == 1;
  if (stride < (packs_bytes ? 2 : 4)) return;
  const unsigned lanes_in_register = 64 / stride;
  check.require(lanes_in_register > 0 && inst.dst.subnr / dst_stride % lanes_in_register ==
                                             source.subnr / unsigned(stride),
                "{} and the packed destination start at different lanes of their registers", name);
}

void check_source(const Check& check, unsigned index) {
  const Inst& inst = check.inst;
  const Operand& source = inst.src[index];
  constexpr std::string_view kNames[] = {"src0", "src1", "src2"};
  const std::string_view name = kNames[index];
  if (source.is_imm()) {
    if (!is_vector_imm(source.type)) return;
    check.require(
        inst.dst.subnr % 16 == 0 &&
            (inst.exec_size == 1 || destination_offset(inst, 1) >= type_bytes(source.type)),
        "a vector immediate needs a 16-byte aligned destination with room for its elements");
    return;
  }
  if (!check.require(!source.is_null(), "{} is the null register", name)) return;

  const bool is_ternary = form_of(inst.opcode) == Form::ternary;
  if (inst.align16) {
    check_align16(check, source, name);
  } else if (is_ternary) {
    check.require(source.vstride != 0 || source.hstride == 0,
                  "{} has a horizontal stride, so it needs a vertical one", name);
  } else {
    check_parameters(check, source, name);
    check_indirect(check, index, name);
    if (source.is_grf() && !source.indirect) check_rows(check, index, name);
  }
  if (source.indirect) return;
  check_extent(check, source, source_footprint(check.device, inst, index), name);
  check_same_layout(check, index, name);
  check_narrow_integers(check, index, name);
}

bool is_raw_move(const Inst& inst) {
  const Operand& source = inst.src[0];
  return inst.opcode == Opcode::mov && !inst.saturate && !source.negate && !source.abs &&
         !is_vector_imm(source.type) && !is_float(source.type) &&
         (source.is_imm() || type_bytes(source.type) == type_bytes(inst.dst.type));
}

// A result narrower than the execution type stays in its lane of that type.
void check_narrowing(const Check& check) {
  const Inst& inst = check.inst;
  const unsigned size = type_bytes(inst.dst.type);
  const unsigned stride = destination_offset(inst, 1);
  if (inst.exec_size == 1 || inst.align16 || (size == 1 && is_raw_move(inst))) return;
  if (inst.dst.is_null() && size > 1) return;
  if (is_mixed_float(check)) {
    check.require(size == 4 || stride == 4 || (stride == 2 && inst.dst.subnr % 16 == 0),
                  "a half-float result of floats has stride 2, or is packed and 16-byte aligned");
    return;
  }
  const auto is_half = [](const Operand& operand) { return operand.type == Type::hf; };
  const bool converts_half = is_half(inst.dst) != is_half(inst.src[0]) &&
                             is_float(inst.dst.type) != is_float(inst.src[0].type);
  const unsigned lane_bytes = std::max(execution_bytes(check), converts_half ? 4U : 0U);
  if (size >= lane_bytes) return;
  check.require(stride == lane_bytes, "the destination's lanes are {} bytes apart, not {}", stride,
                lane_bytes);
  check.require(inst.dst.indirect || inst.dst.subnr % lane_bytes <= (size == 1 ? 1U : 0U),
                "the destination is not aligned to the {}-byte execution type", lane_bytes);
}

void check_destination(const Check& check) {
  const Inst& inst = check.inst;
  if (!check.require(!inst.dst.is_imm(), "the destination is an immediate")) return;
  check.require(inst.dst.hstride != 0 || inst.dst.is_null(), "the destination's stride is 0");
  check.require(!inst.align16 || inst.dst.hstride == 1, "an align16 destination has stride 1");
  check_narrowing(check);
  if (!is_direct_register(inst.dst)) return;

  const Footprint footprint = destination_footprint(check.device, inst);
  check_extent(check, inst.dst, footprint, "the destination");
  check.require(!inst.align16 || inst.exec_size < 4 || inst.dst.subnr % 16 == 0,
                "the destination is not 16-byte aligned");
  const unsigned grf_bytes = check.device.grf_bytes;
  if (inst.opcode == Opcode::math &&
      footprint.begin / grf_bytes != (footprint.end - 1U) / grf_bytes) {
    const unsigned middle = inst.dst.subnr + destination_offset(inst, inst.exec_size / 2);
    check.require(middle >= grf_bytes && middle - destination_offset(inst, 1) < grf_bytes,
                  "math must write half of its lanes to each of two registers");
  }
}

void check_accumulator(const Check& check) {
  const Inst& inst = check.inst;
  const bool is_used = inst.dst.is(Arf::accumulator) || reads_accumulator_implicitly(inst) ||
                       writes_accumulator_implicitly(check.device, inst);
  const bool is_wide_product =
      inst.opcode == Opcode::mul || inst.opcode == Opcode::mach || inst.opcode == Opcode::macl;
  if (!is_used || !is_wide_product || is_float(inst.dst.type)) return;
  check.require(inst.exec_size * type_bytes(inst.dst.type) <= check.device.grf_bytes,
                "only one accumulator holds wide integer products");
}

}  // namespace

void check_channels(const Check& check) {
  const Inst& inst = check.inst;
  check.require(inst.channel_offset % inst.exec_size == 0,
                "the channel offset is not a multiple of the execution size");
  const bool uses_flags =
      inst.predicate != Predicate::none ||
      (inst.cond_mod != CondMod::none && inst.opcode != Opcode::sel && inst.opcode != Opcode::csel);
  check.require(!uses_flags || inst.flag % 2 * 16 + inst.channel_offset + inst.exec_size <= 32,
                "its channels run past the end of the flag register");
}

void check_regions(const Check& check) {
  for (unsigned i = 0; i < check.sources.size(); ++i) check_source(check, i);
  check_destination(check);
  check_accumulator(check);
}

}  // namespace caprock::intel::rules
