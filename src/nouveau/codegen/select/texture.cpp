// A texture instruction takes two vectors. The first holds the layer and the coordinates, and the
// second the handle, sample, level, offsets and reference. With gradients, the first holds the
// handle, the coordinates and the layer with the offsets, and the second the gradients.

#include <bit>
#include <cmath>

#include "nouveau/codegen/ir/operand_forms.h"
#include "nouveau/codegen/select/selector.h"
#include "util/diagnostic.h"

namespace caprock::nouveau {
namespace {

using I = nir::IntrinsicOp;
using nir::ImageDim;
using nir::TexOp;
using nir::TexSrc;
using enum DataType;

TexTarget target_of(ImageDim dim, bool is_array, bool is_shadow) {
  if (dim == ImageDim::buffer) return TexTarget::buffer;
  for (const TexTargetInfo& info : tex_target_values()) {
    if (info.axes == nir::coordinate_components(dim) && info.is_cube == (dim == ImageDim::cube) &&
        info.is_multisampled == (dim == ImageDim::ms) && info.is_array == is_array &&
        info.is_shadow == is_shadow)
      return info.value;
  }
  fail_unsupported("this kind of texture on NVIDIA targets");
}

Op operation_of(TexOp op) {
  switch (op) {
    case TexOp::tex: return Op::tex;
    case TexOp::txb: return Op::texbias;
    case TexOp::txl: return Op::texlod;
    case TexOp::txd: return Op::texgrad;
    case TexOp::txf:
    case TexOp::txf_ms: return Op::texfetch;
    case TexOp::tg4: return Op::texgather;
    case TexOp::lod: return Op::texquerylod;
    default: return Op::texquery;
  }
}

uint8_t components_read(const nir::Def& def) {
  uint8_t mask = 0;
  for (const nir::Src& use : def.uses()) {
    const auto* alu = use.is_if() ? nullptr : use.parent_instr()->as<nir::Alu>();
    if (!alu) return low_bits(def.num_components);
    for (unsigned i = 0; i < alu->src_components(&use - alu->src); ++i) mask |= 1 << use.swizzle[i];
  }
  return mask ? mask : 1;
}

}  // namespace

// Empty if the instruction can name a handle in bank 0.
std::optional<Operand> Selector::texture_handle(const nir::Tex& tex, TextureInfo& info) {
  const bool samples = operation_of(tex.op) != Op::texfetch && operation_of(tex.op) != Op::texquery;
  const nir::Def* texture_offset = tex.find_src(TexSrc::texture_offset);
  const nir::Def* sampler_offset = samples ? tex.find_src(TexSrc::sampler_offset) : nullptr;
  const Operand texture = texture_offset ? word(*texture_offset) : kZero;
  const Operand sampler = sampler_offset ? word(*sampler_offset) : kZero;
  if (texture.is_immediate() && sampler.is_immediate()) {
    info.resource =
        banks_.handle(DescriptorTable::texture, tex.texture_index + texture.bits,
                      samples ? std::optional(tex.sampler_index + sampler.bits) : std::nullopt) /
        4;
    return std::nullopt;
  }
  const auto part = [&](DescriptorTable table, uint32_t first, Operand index) {
    return index.is_immediate() ? Operand::constant(0, banks_.handle(table, first + index.bits))
                                : table_word(table, index, first, 2);
  };
  const Operand handle = part(DescriptorTable::texture, tex.texture_index, texture);
  return samples ? b_.op(Op::or_, u32,
                         {handle, part(DescriptorTable::sampler, tex.sampler_index, sampler)})
                 : handle;
}

Operand Selector::packed_offsets(const nir::Tex& tex) {
  const nir::Def* offsets = tex.find_src(TexSrc::offset);
  const unsigned width = tex.op == TexOp::tg4 ? 8 : 4;
  const unsigned first = tex.op == TexOp::txd ? 16 : 0;
  Operand fixed = kZero;
  std::optional<Operand> varying;
  for (unsigned axis = 0; offsets && axis < offsets->num_components; ++axis) {
    const Operand offset = word(*offsets, axis);
    const unsigned shift = first + width * axis;
    if (offset.is_immediate()) {
      fixed.bits |= (offset.bits & low_bits(width)) << shift;
      continue;
    }
    const Operand field =
        b_.op(Op::shl, u32,
              {b_.op(Op::and_, u32, {offset, Operand::immediate(low_bits(width))}),
               Operand::immediate(shift)});
    varying = varying ? b_.op(Op::or_, u32, {*varying, field}) : field;
  }
  return !varying ? fixed : fixed.is_zero() ? *varying : b_.op(Op::or_, u32, {*varying, fixed});
}

// Sixteen bits, which saturate.
Operand Selector::array_layer(const nir::Tex& tex) {
  const nir::Def& coordinate = *tex.find_src(TexSrc::coord);
  if (tex.op == TexOp::lod) return kZero;
  const Operand layer = word(coordinate, coordinate.num_components - 1);
  if (operation_of(tex.op) == Op::texfetch)
    return b_.op(Op::min, u32, {layer, Operand::immediate(UINT16_MAX)});
  return layer.is_zero() ? kZero : convert(u16, f32, layer, RoundMode::nearest);
}

void Selector::gather_operands(const nir::Tex& tex, Instruction& instruction, Words& first,
                               Words& second) {
  const unsigned axes = tex_target_info(instruction.texture.target).axes;
  const Operand offsets = packed_offsets(tex);
  if (!offsets.is_zero()) instruction.traits |= Trait::offset;
  if (tex.is_array && tex.op != TexOp::txd) first.push_back(array_layer(tex));
  for (unsigned axis = 0; axis < axes; ++axis)
    first.push_back(word(*tex.find_src(TexSrc::coord), axis));
  if (tex.op == TexOp::txd) {
    if (tex.is_array)
      first.push_back(offsets.is_zero() ? array_layer(tex)
                                        : b_.op(Op::or_, u32, {array_layer(tex), offsets}));
    if (!tex.is_array && !offsets.is_zero()) first.push_back(offsets);
    for (unsigned axis = 0; axis < axes; ++axis)
      for (TexSrc gradient : {TexSrc::ddx, TexSrc::ddy})
        second.push_back(word(*tex.find_src(gradient), axis));
    return;
  }
  if (const nir::Def* sample = tex.find_src(TexSrc::ms_index)) second.push_back(word(*sample));
  const nir::Def* level = tex.find_src(tex.op == TexOp::txb ? TexSrc::bias : TexSrc::lod);
  if (tex.op == TexOp::tg4 && level && !word(*level).is_zero())
    fail_unsupported("a gather from a chosen level on NVIDIA targets");
  if (level && (tex.op == TexOp::txb || !word(*level).is_zero()))
    second.push_back(word(*level));
  else if (instruction.op == Op::texlod || instruction.op == Op::texfetch)
    instruction.traits |= Trait::level_zero;
  if (!offsets.is_zero()) second.push_back(offsets);
  if (const nir::Def* reference = tex.find_src(TexSrc::comparator))
    second.push_back(word(*reference));
}

// The components in the mask come back packed, in up to two pairs.
std::array<Operand, 4> Selector::finish_texture(Instruction& instruction, const Words& first,
                                                const Words& second) {
  instruction.set_sources({first.empty() ? kZero : b_.merge(first)});
  if (!second.empty()) instruction.src[instruction.num_sources++] = b_.merge(second);
  const unsigned count = std::popcount(instruction.texture.mask);
  const unsigned in_first = std::min(count, 2U);
  const Operand low = b_.add_result(instruction, File::gpr, 4 * in_first);
  const Operand high = count > 2 ? b_.add_result(instruction, File::gpr, 4 * (count - 2)) : kZero;
  b_.guard(instruction, guard_);
  b_.insert(instruction);
  std::array<Operand, 4> packed;
  b_.split(low, std::span(packed).first(in_first));
  if (count > 2) b_.split(high, std::span(packed).subspan(2, count - 2));
  std::array components{kZero, kZero, kZero, kZero};
  unsigned next = 0;
  for (unsigned component : set_bits(instruction.texture.mask))
    components[component] = packed[next++];
  return components;
}

void Selector::select(const nir::Tex& tex) {
  if (tex.bit_size != 32) fail_unsupported("{}-bit texels on NVIDIA targets", tex.bit_size);
  Instruction& instruction =
      b_.make(operation_of(tex.op), tex.dest_type == nir::BaseType::float_ ? f32 : u32);
  instruction.source_type = instruction.type;
  TextureInfo& info = instruction.texture;
  info.target = target_of(tex.dim, tex.is_array, tex.find_src(TexSrc::comparator));
  info.component = tex.op == TexOp::tg4 ? tex.component : 0;
  const unsigned skipped = tex.op == TexOp::query_levels      ? 3
                           : tex.op == TexOp::texture_samples ? 2
                                                              : 0;
  info.mask = tex.op == TexOp::lod ? 3 : components_read(tex) << skipped;
  Words first;
  Words second;
  if (const std::optional<Operand> handle = texture_handle(tex, info)) {
    instruction.traits |= Trait::bindless;
    (instruction.op == Op::texgrad || instruction.op == Op::texquery ? first : second)
        .push_back(*handle);
  }
  if (tex.op == TexOp::texture_samples)
    instruction.sub_op = sub_op::kQueryType;
  else if (instruction.op == Op::texquery)
    first.push_back(tex.find_src(TexSrc::lod) ? word(*tex.find_src(TexSrc::lod)) : kZero);
  else
    gather_operands(tex, instruction, first, second);

  std::array<Operand, 4> components = finish_texture(instruction, first, second);
  if (tex.op == TexOp::lod) {
    // Fixed point with eight fraction bits, and the unclamped level first.
    const auto to_float = [&](DataType type, Operand level) {
      return b_.op(Op::mul, f32,
                   {convert(f32, type, level, RoundMode::nearest),
                    Operand::immediate(std::bit_cast<uint32_t>(1.0F / 256))});
    };
    // The ends of the range stand for infinities, as when coordinates do not vary.
    const Operand unclamped = to_float(s16, components[0]);
    const Operand is_saturated =
        b_.set(CondCode::gt, f32, with_modifiers(unclamped, Modifier::abs, f32),
               Operand::immediate(std::bit_cast<uint32_t>(127.0F)));
    const Operand infinite =
        b_.op(Op::mul, f32, {unclamped, Operand::immediate(std::bit_cast<uint32_t>(INFINITY))});
    components = {to_float(u16, components[1]), b_.select(is_saturated, infinite, unclamped)};
  }
  std::ranges::copy_n(components.begin() + skipped, tex.num_components, define(tex).begin());
}

Operand Selector::image_handle(const nir::Intrinsic& intrinsic) {
  const Operand slot = source(intrinsic, 0);
  return slot.is_immediate()
             ? Operand::constant(0, banks_.handle(DescriptorTable::image, slot.bits))
             : table_word(DescriptorTable::image, slot, 0, 2);
}

bool Selector::select_image(const nir::Intrinsic& intrinsic) {
  if (intrinsic.op < I::image_load || intrinsic.op > I::image_samples) return false;
  const Operand handle = image_handle(intrinsic);
  const TexTarget target = target_of(intrinsic.image_dim(), intrinsic.image_array(), false);
  if (intrinsic.op == I::image_size || intrinsic.op == I::image_samples) {
    const unsigned skipped = intrinsic.op == I::image_samples ? 2 : 0;
    Instruction& query = b_.make(Op::texquery, u32);
    query.traits = Trait::bindless;
    query.sub_op = skipped ? sub_op::kQueryType : 0;
    query.texture = {target, static_cast<uint8_t>(components_read(intrinsic) << skipped)};
    const std::array<Operand, 4> answers =
        finish_texture(query, skipped ? Words{handle} : Words{handle, source(intrinsic, 1)}, {});
    std::ranges::copy_n(answers.begin() + skipped, intrinsic.num_components,
                        define(intrinsic).begin());
    return true;
  }
  const TexTargetInfo& shape = tex_target_info(target);
  if (shape.is_multisampled) fail_unsupported("multisampled storage images on NVIDIA targets");
  const Operand coordinates = b_.merge(
      words_of(*intrinsic.src[1].def).first(shape.axes + (shape.is_array && !shape.is_cube)));
  Words data;
  if (intrinsic.op != I::image_load)
    for (const nir::Src& operand :
         intrinsic.srcs().subspan(3, intrinsic.op == I::image_atomic_swap ? 2 : 1))
      for (const Operand& part : words_of(*operand.def)) data.push_back(part);
  if (intrinsic.op == I::image_store) data.resize(4, kZero);

  const Op op = intrinsic.op == I::image_load    ? Op::suldp
                : intrinsic.op == I::image_store ? Op::sustp
                                                 : Op::suredp;
  Instruction& access =
      data.empty() ? b_.make(op, u32, {coordinates, b_.in_register(handle)})
                   : b_.make(op, u32, {coordinates, b_.merge(data), b_.in_register(handle)});
  access.texture.target = target;
  if (op == Op::suredp) describe_atomic(access, intrinsic);
  if (op != Op::suldp) {
    finish_access(access, intrinsic, kTrue, intrinsic.has_def());
    return true;
  }
  // Hardware loads one, two or four components.
  const unsigned count = std::bit_ceil<unsigned>(std::bit_width(components_read(intrinsic)));
  access.texture.mask = low_bits(count);
  const Operand texel = b_.add_result(access, File::gpr, 4 * count);
  finish_access(access, intrinsic, kTrue, false);
  std::array components{kZero, kZero, kZero, kZero};
  b_.split(texel, std::span(components).first(count));
  std::ranges::copy_n(components.begin(), intrinsic.num_components, define(intrinsic).begin());
  return true;
}

}  // namespace caprock::nouveau
