// Sampler messages and storage images.

#include <algorithm>

#include "intel/isa/messages.h"
#include "intel/visa/from_nir/selector.h"

namespace caprock::visa {
namespace {

using intel::SamplerOp;
using intel::SamplerParam;
using nir::IntrinsicOp;
using nir::TexOp;
using nir::TexSrc;

struct Sampling {
  Op op;
  SamplerOp message;
};

Sampling choose_sampling(const nir::Tex& tex, bool has_lane_offsets) {
  nir::Def* level = tex.find_src(TexSrc::lod);
  const bool is_level_zero = !level || nir::const_value(level) == 0U;
  const auto either = [&](Sampling plain, Sampling comparing) {
    return tex.find_src(TexSrc::comparator) ? comparing : plain;
  };
  switch (tex.op) {
    case TexOp::txf:
      return is_level_zero ? Sampling{Op::load_lz, SamplerOp::ld_lz}
                           : Sampling{Op::load_3d, SamplerOp::ld};
    case TexOp::txd:
      return either({Op::sample_d, SamplerOp::sample_d}, {Op::sample_d_c, SamplerOp::sample_d_c});
    case TexOp::tg4:
      if (has_lane_offsets)
        return either({Op::sample4_po, SamplerOp::gather4_po},
                      {Op::sample4_po_c, SamplerOp::gather4_po_c});
      return either({Op::sample4, SamplerOp::gather4}, {Op::sample4_c, SamplerOp::gather4_c});
    case TexOp::txl:
      if (is_level_zero)
        return either({Op::sample_lz, SamplerOp::sample_lz},
                      {Op::sample_c_lz, SamplerOp::sample_c_lz});
      return either({Op::sample_l, SamplerOp::sample_l}, {Op::sample_l_c, SamplerOp::sample_l_c});
    default: fail_unsupported("multisampled textures and derivatives through vISA");
  }
}

// The header's nibbles, if the offsets are constants that fit them.
std::optional<uint32_t> packed_offsets(nir::Def* offsets) {
  uint32_t packed = 0;
  for (uint8_t i = 0; offsets && i < offsets->num_components; ++i) {
    const std::optional<uint64_t> offset = nir::const_value(nir::chase_movs({offsets, i}));
    if (!offset || static_cast<uint32_t>(*offset + 8) > 15) return std::nullopt;
    packed |= (*offset & 0xf) << (8 - 4 * i);
  }
  return packed;
}

}  // namespace

Selector::Operands Selector::sample(Op op, std::string_view channels, const Operand& surface,
                                    const Operand* sampler, uint32_t offsets,
                                    const Operands& parameters) {
  constexpr size_t kMaxWideParameters = 5;
  const bool is_query = op == Op::resinfo || op == Op::sampleinfo;
  const bool gathers = op >= Op::sample4 && op <= Op::sample4_po_c;
  const unsigned count = gathers ? 4 : channels.size();
  const unsigned step = std::min<unsigned>(
      out_.all().size, device_.min_simd_width * (parameters.size() > kMaxWideParameters ? 1 : 2));
  Operands results;
  for (unsigned first = 0; first < out_.all().size; first += step) {
    const Lanes lanes = out_.all().part(first, step);
    const Operand response = out_.variable(Type::ud, count * step);
    Operands operands;
    if (!is_query) operands.push_back(immediate(Type::uw, offsets));
    if (sampler) operands.push_back(state_variable(VariableKind::sampler, *sampler));
    operands.push_back(state_variable(VariableKind::surface, surface));
    if (!is_query) operands.push_back(as_raw(response));
    const Operand payload = parameters.empty() ? Operand() : gather(lanes, parameters);
    const bool takes_floats = sampler != nullptr;
    for (size_t i = 0; i < parameters.size(); ++i)
      operands.push_back(
          out_.view(from_channel(payload, i * step), takes_floats ? Type::f : Type::ud));
    if (is_query) operands.push_back(as_raw(response));
    out_.emit(op, lanes, operands, channels);
    take_results(lanes, response, count, results);
  }
  return results;
}

void Selector::select_texture(const nir::Tex& tex) {
  if (tex.bit_size != 32) fail_unsupported("{}-bit texture results", tex.bit_size);
  const Operand surface =
      table_index(Table::texture, tex.find_src(TexSrc::texture_offset), tex.texture_index);
  const auto finish = [&](const Operands& results) {
    for (unsigned comp = 0; comp < tex.num_components; ++comp) define(tex, comp, results[comp]);
  };
  nir::Def* level = tex.find_src(TexSrc::lod);
  if (tex.op == TexOp::query_levels) return define(tex, 0, query_size(surface, dword(0))[3]);
  if (tex.op == TexOp::txs)
    return finish(query_size(surface, level ? value({level, 0}) : dword(0)));
  if (tex.op == TexOp::texture_samples)
    return finish(sample(Op::sampleinfo, "R", surface, nullptr, 0, {}));

  std::array<std::optional<Operand>, static_cast<size_t>(SamplerParam::mcs3) + 1> given;
  const auto give = [&](SamplerParam first, TexSrc which, unsigned stride = 1) {
    nir::Def* def = tex.find_src(which);
    for (uint8_t i = 0; def && i < def->num_components; ++i)
      given[static_cast<size_t>(first) + stride * i] = value({def, i});
  };
  give(SamplerParam::u, TexSrc::coord);
  give(SamplerParam::ref, TexSrc::comparator);
  give(SamplerParam::lod, TexSrc::lod);
  give(SamplerParam::dudx, TexSrc::ddx, 2);
  give(SamplerParam::dudy, TexSrc::ddy, 2);
  const std::optional<uint32_t> offsets = packed_offsets(tex.find_src(TexSrc::offset));
  if (!offsets && (tex.op != TexOp::tg4 || !device_.has_gather4_po))
    fail_unsupported("a texel offset that is not a constant from -8 to 7");
  if (!offsets) give(SamplerParam::offu, TexSrc::offset);

  const Sampling sampling = choose_sampling(tex, !offsets);
  Operands parameters;
  size_t length = 0;
  for (const SamplerParam parameter : intel::sampler_parameters(device_, sampling.message)) {
    parameters.push_back(given[static_cast<size_t>(parameter)].value_or(dword(0)));
    if (given[static_cast<size_t>(parameter)]) length = parameters.size();
  }
  parameters.resize(length);
  const bool has_sampler = tex.op != TexOp::txf;
  const Operand sampler =
      has_sampler
          ? table_index(Table::sampler, tex.find_src(TexSrc::sampler_offset), tex.sampler_index)
          : Operand();
  constexpr std::string_view kChannels = "RGBA";
  finish(sample(sampling.op,
                tex.op == TexOp::tg4 ? kChannels.substr(tex.component, 1)
                                     : kChannels.substr(0, tex.num_components),
                surface, has_sampler ? &sampler : nullptr, offsets.value_or(0), parameters));
}

bool Selector::select_image(const nir::Intrinsic& instr) {
  if (instr.op < IntrinsicOp::image_load || instr.op > IntrinsicOp::image_samples) return false;
  const nir::ImageDim dim = instr.image_dim();
  if (dim == nir::ImageDim::ms || dim == nir::ImageDim::subpass_ms)
    fail_unsupported("multisampled storage images through vISA");
  Access access{Space::image, table_index(Table::image, instr.src[0].def)};
  Operands results;
  if (instr.op == IntrinsicOp::image_size) {
    results = query_size(access.surface, source(instr, 1));
    // Storage surfaces count faces.
    if (dim == nir::ImageDim::cube && instr.image_array()) results[2] = divide(results[2], 6);
  } else {
    const unsigned count =
        nir::coordinate_components(dim) + (instr.image_array() && dim != nir::ImageDim::cube);
    for (uint8_t i = 0; i < count; ++i) access.address.push_back(source(instr, 1, i));
    if (instr.has(nir::Index::atomic_op)) {
      select_atomic(instr, access);
      return true;
    }
    for (uint8_t i = 0; !instr.has_def() && i < instr.src[3].def->num_components; ++i)
      access.data.push_back(source(instr, 3, i));
    access.results = instr.num_components;
    results = emit_access(access);
  }
  for (unsigned comp = 0; comp < instr.num_components; ++comp) define(instr, comp, results[comp]);
  return true;
}

}  // namespace caprock::visa
