#include <algorithm>

#include "gallium/drivers/r600/sb/from_nir/selector.h"
#include "util/diagnostic.h"

namespace caprock::r600::sb {
namespace {

using nir::ImageDim;
using nir::TexOp;
using nir::TexSrc;

constexpr int kMinTexelOffset = -8;
constexpr int kMaxTexelOffset = 7;

unsigned axes_of(ImageDim dim) {
  if (dim == ImageDim::d1 || dim == ImageDim::buffer) return 1;
  return dim == ImageDim::d3 || dim == ImageDim::cube ? 3 : 2;
}

bool fits_instruction(const nir::Def& offset) {
  const auto* constant = offset.as<nir::LoadConst>();
  return constant &&
         std::all_of(constant->value, constant->value + offset.num_components, [](uint64_t bits) {
           return static_cast<int32_t>(bits) >= kMinTexelOffset &&
                  static_cast<int32_t>(bits) <= kMaxTexelOffset;
         });
}

// The comparing instructions follow the plain ones in the same order.
FetchOp comparing(FetchOp op) {
  return static_cast<FetchOp>(static_cast<int>(op) + static_cast<int>(FetchOp::sample_c) -
                              static_cast<int>(FetchOp::sample));
}

}  // namespace

FetchInst texture_fetch(FetchOp op, const TableIndex& resource) {
  return {.op = op,
          .resource = static_cast<uint8_t>(resource.entry),
          .resource_index = resource.mode(),
          .normalized = {true, true, true, true}};
}

TableIndex Selector::texture_at(Space space, uint32_t first, const nir::Def* offset) {
  Operand added = offset ? get(*offset) : Operand::literal(0);
  const SlotRange range = added.is_literal() ? SlotRange{space, first + added.id}
                                             : bindings_.rest_of_array(space, first);
  if (added.is_literal()) added = {};
  return {space == Space::sampler ? bindings_.sampler(range) : bindings_.resource(range), added};
}

// The face's coordinates lie in [1, 2], and z is eight times the cube plus the face.
Components Selector::cube_coords(const nir::Tex& tex) {
  const nir::Def& coord = *tex.find_src(TexSrc::coord);
  const Instr& cube = b_.alu_instr(AluOp::cube, get(coord, 0), get(coord, 1), get(coord, 2));
  const Operand scale = b_.alu(AluOp::recip_ieee, cube.result(2).modified(true, false));
  Components coords = {b_.alu(AluOp::muladd_ieee, cube.result(1), scale, Operand::real(1.5F)),
                       b_.alu(AluOp::muladd_ieee, cube.result(0), scale, Operand::real(1.5F)),
                       cube.result(3)};
  if (tex.is_array && tex.op != TexOp::lod) {
    const Operand layer =
        b_.alu(AluOp::max_dx10, b_.alu(AluOp::rndne, get(coord, 3)), Operand::real(0));
    coords[2] = b_.alu(AluOp::muladd_ieee, layer, Operand::real(8), coords[2]);
  }
  return coords;
}

// A layer is always in z.
Components Selector::texture_coords(const nir::Tex& tex) {
  if (tex.dim == ImageDim::cube) return cube_coords(tex);
  const nir::Def& coord = *tex.find_src(TexSrc::coord);
  Components coords;
  const unsigned axes = axes_of(tex.dim);
  for (unsigned axis = 0; axis < axes; ++axis) coords[axis] = get(coord, axis);
  if (tex.is_array && tex.op != TexOp::lod) {
    const bool is_integer = tex.op == TexOp::txf || tex.op == TexOp::txf_ms;
    coords[2] = is_integer ? get(coord, axes) : b_.alu(AluOp::rndne, get(coord, axes));
  }
  return coords;
}

// A compressed surface keeps, in four bits for each sample, which plane holds it.
Operand Selector::stored_sample(FetchInst fetch, const TableIndex& resource,
                                const Components& coords) {
  fetch.inst_mod = 1;
  const Operand map = b_.fetch(fetch, coords, {resource.offset}).result(0);
  return b_.alu(AluOp::bfe_uint, map, b_.alu(AluOp::lshl_int, coords[3], Operand::literal(2)),
                Operand::literal(4));
}

// With a layer or a face in z, a reference and a level do not both fit. Gradients that give the
// level take its place.
void Selector::gradients_for_level(const nir::Tex& tex, const TableIndex& resource,
                                   std::span<Operand> sources) {
  const Components plane = {sources[0], sources[1]};
  const unsigned axes = tex.dim == ImageDim::d1 ? 1 : 2;
  const Operand zero = Operand::literal(0);
  const nir::Def* bias = tex.find_src(TexSrc::bias);
  const Operand scale = b_.alu(AluOp::exp_ieee, get(bias ? *bias : *tex.find_src(TexSrc::lod)));
  if (bias) {
    const Instr& across = gradient(FetchOp::get_gradients_h, false, plane);
    const Instr& down = gradient(FetchOp::get_gradients_v, false, plane);
    for (unsigned axis = 0; axis < axes; ++axis) {
      sources[kChannels + axis] = b_.alu(AluOp::mul_ieee, across.result(axis), scale);
      sources[2 * kChannels + axis] = b_.alu(AluOp::mul_ieee, down.result(axis), scale);
    }
    return;
  }
  const Components level = {zero, zero, zero, zero};
  const Instr& size =
      b_.fetch(texture_fetch(FetchOp::get_texture_resinfo, resource), level, {resource.offset});
  const Operand texel = b_.alu(AluOp::recip_ieee, b_.alu(AluOp::uint_to_flt, size.result(0)));
  for (unsigned axis = 0; axis < axes; ++axis)
    sources[kChannels + axis] = sources[2 * kChannels + axis] = zero;
  sources[kChannels] = b_.alu(AluOp::mul_ieee, texel, scale);
}

void Selector::define_size(const nir::Def& def, ImageDim dim, bool is_array,
                           const TableIndex& resource, Operand level) {
  if (dim == ImageDim::buffer) {
    Instr& query = fetch_dwords(resource, {}, kChannels);
    query.fetch->op = FetchOp::get_buffer_resinfo;
    return define_results(def, query);
  }
  const Components levels = {level, level, level, level};
  const Instr& query =
      b_.fetch(texture_fetch(FetchOp::get_texture_resinfo, resource), levels, {resource.offset});
  Components size = {query.result(0), query.result(1), query.result(2)};
  if (dim == ImageDim::cube && is_array) {
    if (!resource.offset.is_none())
      fail_unsupported("r600 has no size query of a cube array that is chosen at run time");
    size[2] = bindings_.driver_constant(DriverValue::cube_layers, resource.entry);
  }
  define(def, size);
}

void Selector::select_texture_query(const nir::Tex& tex, FetchInst fetch,
                                    const TableIndex& resource) {
  const Operand zero = Operand::literal(0);
  if (tex.op == TexOp::txs) {
    const nir::Def* level = tex.find_src(TexSrc::lod);
    return define_size(tex, tex.dim, tex.is_array, resource, level ? get(*level) : zero);
  }
  fetch.op =
      tex.op == TexOp::query_levels ? FetchOp::get_texture_resinfo : FetchOp::get_number_of_samples;
  const Components level = {zero, zero, zero, zero};
  define_results(tex, b_.fetch(fetch, level, {resource.offset}), 3);
}

void Selector::select_texel_fetch(const nir::Tex& tex, FetchInst fetch,
                                  const TableIndex& resource) {
  Components coords = texture_coords(tex);
  if (tex.dim == ImageDim::buffer) {
    Instr& read = fetch_dwords(resource, coords[0], kChannels);
    read.fetch->use_const_fields = true;
    return define_results(tex, read);
  }
  const nir::Def* last = tex.find_src(tex.op == TexOp::txf ? TexSrc::lod : TexSrc::ms_index);
  coords[3] = last ? get(*last) : Operand::literal(0);
  if (tex.op == TexOp::txf_ms) coords[3] = stored_sample(fetch, resource, coords);
  define_results(tex, b_.fetch(fetch, coords, {resource.offset}));
}

// Chooses the instruction, and puts what it takes beside the coordinates. Returns how many sources
// there are.
unsigned Selector::add_sampling_sources(const nir::Tex& tex, const TableIndex& resource,
                                        FetchInst& fetch, std::span<Operand> sources) {
  unsigned count = kChannels;
  const nir::Def* level = tex.find_src(tex.op == TexOp::txb ? TexSrc::bias : TexSrc::lod);
  const bool is_crowded = tex.is_shadow && !sources[2].is_none();
  fetch.op = tex.op == TexOp::lod   ? FetchOp::get_lod
             : tex.op == TexOp::tg4 ? FetchOp::gather4
                                    : FetchOp::sample;
  if (tex.op == TexOp::txl && is_crowded && get(*level).is_literal(0)) {
    fetch.op = FetchOp::sample_lz;
  } else if (tex.op == TexOp::txd || (level && is_crowded)) {
    fetch.op = FetchOp::sample_g;
    count = 3 * kChannels;
    if (level) gradients_for_level(tex, resource, sources);
    for (unsigned axis = 0; !level && axis < axes_of(tex.dim); ++axis) {
      sources[kChannels + axis] = get(*tex.find_src(TexSrc::ddx), axis);
      sources[2 * kChannels + axis] = get(*tex.find_src(TexSrc::ddy), axis);
    }
  } else if (tex.op == TexOp::txl || tex.op == TexOp::txb) {
    fetch.op = tex.op == TexOp::txl ? FetchOp::sample_l : FetchOp::sample_lb;
    sources[3] = get(*level);
  }

  if (const nir::Def* offset = tex.find_src(TexSrc::offset); offset && fits_instruction(*offset)) {
    for (unsigned axis = 0; axis < offset->num_components; ++axis)
      fetch.texel_offset[axis] = static_cast<int8_t>(2 * get(*offset, axis).id);
  } else if (offset && tex.op == TexOp::tg4) {
    fetch.op = FetchOp::gather4_o;
    count = 2 * kChannels;
    for (unsigned axis = 0; axis < offset->num_components; ++axis)
      sources[kChannels + axis] = get(*offset, axis);
  } else if (offset) {
    fail_unsupported("r600 has only constant texel offsets from {} to {}", kMinTexelOffset,
                     kMaxTexelOffset);
  }

  if (const nir::Def* reference = tex.find_src(TexSrc::comparator)) {
    sources[sources[3].is_none() ? 3 : 2] = get(*reference);
    fetch.op = comparing(fetch.op);
  }
  return count;
}

void Selector::select_texture(const nir::Tex& tex) {
  const TableIndex resource =
      texture_at(Space::texture, tex.texture_index, tex.find_src(TexSrc::texture_offset));
  FetchInst fetch = texture_fetch(FetchOp::ld, resource);
  fetch.normalized[2] = !tex.is_array && tex.dim != ImageDim::cube;
  if (tex.op == TexOp::txf || tex.op == TexOp::txf_ms)
    return select_texel_fetch(tex, fetch, resource);
  if (tex.op == TexOp::txs || tex.op == TexOp::query_levels || tex.op == TexOp::texture_samples)
    return select_texture_query(tex, fetch, resource);

  TableIndex sampler =
      texture_at(Space::sampler, tex.sampler_index, tex.find_src(TexSrc::sampler_offset));
  fetch.sampler = sampler.entry;
  fetch.sampler_index = sampler.mode();
  if (sampler.offset == resource.offset)
    sampler.offset = {};
  else if (!sampler.offset.is_none() && !resource.offset.is_none())
    fetch.sampler_index = IndexMode::index1;
  if (tex.op == TexOp::tg4 && !tex.is_shadow) fetch.inst_mod = tex.component;

  std::array<Operand, 3 * kChannels> sources;
  std::ranges::copy(texture_coords(tex), sources.begin());
  const unsigned count = add_sampling_sources(tex, resource, fetch, sources);
  const Instr& result =
      b_.fetch(fetch, std::span(sources).first(count), {resource.offset, sampler.offset});
  if (tex.op == TexOp::lod)
    define(tex, Components{result.result(1), result.result(0)});
  else if (tex.op == TexOp::tg4 && shader_.chip == Chip::cypress)
    define(tex, Components{result.result(1), result.result(2), result.result(0), result.result(3)});
  else
    define_results(tex, result);
}

}  // namespace caprock::r600::sb
