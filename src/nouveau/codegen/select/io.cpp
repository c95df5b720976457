#include <algorithm>
#include <bit>

#include "nouveau/codegen/select/selector.h"
#include "util/diagnostic.h"

namespace caprock::nouveau {
namespace {

using I = nir::IntrinsicOp;
using enum DataType;

constexpr Operand real(float value) { return Operand::immediate(std::bit_cast<uint32_t>(value)); }

uint32_t address_of(uint32_t slot, uint32_t component) {
  const std::optional<uint32_t> address = varying_address(slot);
  if (!address || !varying_at(*address + 4 * component))
    fail_unsupported("varying slot {} on NVIDIA targets", slot);
  return *address + 4 * component;
}

// The words from `address` on that one attribute instruction can take.
unsigned aligned_run(uint32_t address, size_t words) {
  return std::min<size_t>(words, address % 16 == 0 ? 4 : address % 8 == 0 ? 2 : 1);
}

// Whether a lane that should have stopped may run on as a helper: it cannot hang, fault or vote.
bool may_run_on(const nir::Function& function) {
  for (const nir::Block& block : function.blocks()) {
    if (block.next && block.next->as<nir::Loop>()) return false;
    for (const nir::Instr& instr : block.instrs) {
      const auto* intrinsic = instr.as<nir::Intrinsic>();
      if (intrinsic && (intrinsic->op == I::load_ssbo || intrinsic->op == I::load_global ||
                        (intrinsic->op >= I::elect && intrinsic->op <= I::exclusive_scan)))
        return false;
      if (instr.as<nir::Tex>() && instr.as<nir::Tex>()->find_src(nir::TexSrc::texture_offset))
        return false;
    }
  }
  return true;
}

}  // namespace

void Selector::fetch_attributes(uint32_t address, std::span<Operand> words) {
  while (!words.empty()) {
    const unsigned count = aligned_run(address, words.size());
    b_.split(b_.op(Op::vfetch, type_of_size(4 * count), {Operand::symbol(File::input, address)}),
             words.first(count));
    for (unsigned i = 0; i < count; ++i, address += 4) launch_.header.add_vertex_input(address);
    words = words.subspan(count);
  }
}

Instruction& Selector::make_interpolation(uint32_t address, PixelInput mode, InterpPlace place,
                                          Operand offset) {
  launch_.header.add_pixel_input(address, mode);
  Instruction& instruction = b_.make(Op::linterp, f32, {Operand::symbol(File::input, address)});
  if (place == InterpPlace::off)
    instruction.src[instruction.num_sources++] = b_.in_register(offset);
  instruction.interp = mode == PixelInput::constant ? InterpMode::flat : InterpMode::pass;
  instruction.place = place;
  return instruction;
}

Operand Selector::flat_input(uint32_t address) {
  return b_.finish(make_interpolation(address, PixelInput::constant, InterpPlace::center, kZero));
}

Operand Selector::pixel_w(InterpPlace place, Operand offset) {
  const auto inverse = [&]() -> Instruction& {
    return make_interpolation(kAttrPositionW, PixelInput::screen_linear, place, offset);
  };
  if (place == InterpPlace::off) return b_.op(Op::rcp, f32, {b_.finish(inverse())});
  Operand& w = pixel_w_[place == InterpPlace::cent];
  if (w.file != File::none) return w;
  Instruction& interpolation = inverse();
  Instruction& reciprocal = b_.make(Op::rcp, f32, {b_.add_result(interpolation)});
  w = b_.add_result(reciprocal);
  at_entry(interpolation);
  at_entry(reciprocal);
  return w;
}

void Selector::select_interpolation(const nir::Intrinsic& load) {
  const auto* barycentric = load.src[0].def->as<nir::Intrinsic>();
  if (!barycentric || !barycentric->has(nir::Index::interp_mode))
    fail_unsupported("a computed barycentric on NVIDIA targets");
  const InterpPlace place = barycentric->num_srcs                          ? InterpPlace::off
                            : barycentric->op == I::load_barycentric_pixel ? InterpPlace::center
                                                                           : InterpPlace::cent;
  const bool perspective = barycentric->interp_mode() != nir::InterpMode::noperspective &&
                           load.base() != kVaryingPointCoord;
  const Operand offset = word(*barycentric);
  const Operand w = perspective ? pixel_w(place, offset) : kZero;
  uint32_t component = load.component();
  for (Operand& result : define(load)) {
    result = b_.finish(make_interpolation(
        address_of(load.base(), component++),
        perspective ? PixelInput::perspective : PixelInput::screen_linear, place, offset));
    if (perspective) result = b_.op(Op::mul, f32, {result, w});
  }
}

Operand Selector::sample_position(Operand sample, unsigned axis) {
  const Operand index = b_.op(Op::shl, u32, {sample, Operand::immediate(3)});
  return b_.op(Op::ld, u32,
               {Operand::constant(0, banks_.driver_value(Content::sample_positions, 128) + 4 * axis,
                                  index.value)});
}

// Two signed halves, in 4096ths of a pixel from its centre.
Operand Selector::sample_offset(const nir::Intrinsic& barycentric) {
  std::array<Operand, 2> halves;
  for (unsigned axis = 0; axis < 2; ++axis) {
    Operand offset =
        barycentric.op == I::load_barycentric_at_offset
            ? source(barycentric, 0, axis)
            : b_.op(Op::add, f32, {sample_position(source(barycentric, 0), axis), real(-0.5F)});
    offset = b_.op(Op::min, f32, {b_.op(Op::max, f32, {offset, real(-0.5F)}), real(0.4375F)});
    halves[axis] = convert(s32, f32, b_.op(Op::mul, f32, {offset, real(4096)}), RoundMode::rm);
  }
  return b_.op(Op::permt, u32, {halves[0], Operand::immediate(0x5410), halves[1]});
}

// `discard` only makes a lane a helper.
void Selector::select_kill(Operand condition, bool terminates) {
  launch_.header.set_kills_pixels();
  if (terminates && !helpers_are_harmless_) helpers_are_harmless_ = may_run_on(*shader_.entry);
  const bool exits = terminates && !helpers_are_harmless_.value_or(false);
  condition = b_.both(guard_, condition);
  // An exit without a guard would end the block.
  if (exits) condition = b_.in_predicate(condition);
  for (Op op : {Op::discard, Op::exit}) {
    if (op == Op::exit && !exits) break;
    Instruction& instruction = b_.make(op, none);
    b_.guard(instruction, condition);
    b_.insert(instruction);
  }
}

bool Selector::select_io(const nir::Intrinsic& intrinsic) {
  switch (intrinsic.op) {
    case I::load_input: {
      uint32_t component = intrinsic.component();
      if (shader_.info.stage == Stage::vertex)
        fetch_attributes(
            kAttrGeneric + 16 * (intrinsic.base() - kVertAttribGeneric0) + 4 * component,
            define(intrinsic));
      else
        for (Operand& result : define(intrinsic))
          result = flat_input(address_of(intrinsic.base(), component++));
      break;
    }
    case I::load_interpolated_input: select_interpolation(intrinsic); break;
    case I::load_barycentric_pixel:
    case I::load_barycentric_centroid:
    case I::load_barycentric_sample: define(intrinsic); break;
    case I::load_barycentric_at_sample:
    case I::load_barycentric_at_offset: define(intrinsic, sample_offset(intrinsic)); break;
    case I::store_output: {
      const unsigned width = intrinsic.src[0].def->bit_size == 64 ? 2 : 1;
      for (unsigned i = 0; i < words_in(*intrinsic.src[0].def); ++i)
        if (intrinsic.write_mask() >> i / width & 1)
          outputs_.emplace_back(4 * intrinsic.base() + intrinsic.component() + i,
                                source(intrinsic, 0, i));
      break;
    }
    case I::terminate:
    case I::demote: select_kill(kTrue, intrinsic.op == I::terminate); break;
    case I::terminate_if:
    case I::demote_if: select_kill(source(intrinsic, 0), intrinsic.op == I::terminate_if); break;
    default: return false;
  }
  return true;
}

Operand Selector::special(Semantic name, unsigned index) {
  return b_.op(Op::rdsv, u32, {Operand::system_value(name, index)});
}

bool Selector::select_system_value(const nir::Intrinsic& intrinsic) {
  if (!intrinsic.has_def() || intrinsic.num_srcs) return false;
  const std::array<uint32_t, 3>& size = shader_.info.workgroup_size;
  const auto from_driver = [&](Content content, unsigned i) {
    return Operand::constant(0, banks_.driver_value(content, 4 * intrinsic.num_components) + 4 * i);
  };
  const auto attribute = [&](uint32_t address) {
    Operand value;
    fetch_attributes(address, {&value, 1});
    return value;
  };
  const auto pixel = [&](uint16_t which) { return b_.op(Op::pixld, u32, {}, which); };
  const auto local_index = [&] {
    Operand index = special(Semantic::tid, 0);
    for (unsigned axis = 1; axis < 3; ++axis)
      if (size[axis] > 1)
        index = b_.op(Op::mad, u32,
                      {special(Semantic::tid, axis),
                       Operand::immediate(axis == 1 ? size[0] : size[0] * size[1]), index});
    return index;
  };
  const auto component = [&](unsigned i) -> std::optional<Operand> {
    switch (intrinsic.op) {
      case I::load_vertex_id: return attribute(kAttrVertexId);
      case I::load_instance_id: return attribute(kAttrInstanceId);
      case I::load_vertex_id_zero_base:
        return b_.op(Op::add, u32,
                     {attribute(kAttrVertexId),
                      b_.op(Op::neg, s32, {from_driver(Content::first_vertex, 0)})});
      case I::load_first_vertex: return from_driver(Content::first_vertex, i);
      case I::load_base_instance: return from_driver(Content::base_instance, i);
      case I::load_draw_id: return from_driver(Content::draw_index, i);
      case I::load_view_index: return kZero;
      case I::load_frag_coord:
        return b_.finish(make_interpolation(
            kAttrPosition + 4 * i, PixelInput::screen_linear,
            launch_.shades_samples ? InterpPlace::cent : InterpPlace::center, kZero));
      case I::load_front_face: return b_.set(CondCode::ne, u32, flat_input(kAttrFrontFace), kZero);
      case I::load_helper_invocation:
        return b_.set(CondCode::eq, u32, pixel(sub_op::kPixldCoverage), kZero);
      case I::is_helper_invocation:
        return b_.set(CondCode::ne, u32, special(Semantic::thread_kill), kZero);
      case I::load_sample_id: return pixel(sub_op::kPixldSample);
      case I::load_sample_pos: return sample_position(pixel(sub_op::kPixldSample), i);
      case I::load_sample_mask_in: return pixel(sub_op::kPixldCoverage);
      case I::load_layer_id: return flat_input(address_of(kVaryingLayer, 0));
      case I::load_local_invocation_id: return special(Semantic::tid, i);
      case I::load_workgroup_id: return special(Semantic::ctaid, i);
      case I::load_num_workgroups: return from_driver(Content::workgroup_count, i);
      case I::load_subgroup_id:
        return b_.op(Op::shr, u32,
                     {local_index(), Operand::immediate(std::countr_zero(kWarpSize))});
      case I::load_num_subgroups:
        return Operand::immediate(div_round_up(size[0] * size[1] * size[2], kWarpSize));
      case I::load_subgroup_size: return Operand::immediate(kWarpSize);
      case I::load_subgroup_invocation: return special(Semantic::laneid);
      default: return std::nullopt;
    }
  };
  const std::span<Operand> results = define(intrinsic);
  for (unsigned i = 0; i < results.size(); ++i) {
    const std::optional<Operand> value = component(i);
    if (!value) return false;
    results[i] = *value;
  }
  return true;
}

void Selector::export_vertex() {
  for (auto& [place, value] : outputs_) place = address_of(place / 4, place % 4);
  std::ranges::stable_sort(outputs_, {}, &std::pair<uint32_t, Operand>::first);
  for (size_t i = 0; i < outputs_.size();) {
    const uint32_t address = outputs_[i].first;
    Words words;
    for (; i < outputs_.size() && words.size() < aligned_run(address, 4) &&
           outputs_[i].first == address + 4 * words.size();
         ++i) {
      launch_.header.add_vertex_output(outputs_[i].first);
      words.push_back(outputs_[i].second);
    }
    b_.insert(b_.make(Op::export_, type_of_size(4 * words.size()),
                      {Operand::symbol(File::output, address), b_.merge(words)}));
  }
}

void Selector::export_pixel(std::vector<Operand>& registers) {
  ProgramHeader& header = launch_.header;
  for (auto& [place, value] : outputs_) {
    if (place / 4 == kFragResultStencil)
      fail_unsupported("writing the stencil reference on NVIDIA targets");
    if (place / 4 == kFragResultDualSource) {
      header.second_color_is_dual_source = true;
      place = 4 * (kFragResultData0 + 1) + place % 4;
    }
    if (place / 4 >= kFragResultData0) header.add_colors(1U << (place - 4 * kFragResultData0));
  }
  const auto registers_before = [&](unsigned target) {
    unsigned count = 0;
    for (unsigned earlier = 0; earlier < target; ++earlier)
      count += header.colors() >> 4 * earlier & 0xf ? 4 : 0;
    return count;
  };
  for (const auto& [place, value] : outputs_) {
    const uint32_t slot = place / 4;
    if (slot == kFragResultDepth) header.set_writes_depth();
    if (slot == kFragResultSampleMask) header.set_writes_sample_mask();
    const size_t reg = slot >= kFragResultData0
                           ? registers_before(slot - kFragResultData0) + place % 4
                           : registers_before(kMaxColorAttachments) + (slot == kFragResultDepth);
    registers.resize(std::max(registers.size(), reg + 1));
    registers[reg] = value;
  }
}

}  // namespace caprock::nouveau
