// Sampler messages and storage images.
#include <array>
#include <utility>

#include "intel/compiler/select/access.h"
#include "util/diagnostic.h"
#include "util/small_vector.h"

namespace caprock::brw {
namespace {

using intel::SamplerOp;
using intel::SamplerParam;
using nir::IntrinsicOp;
using nir::TexOp;
using nir::TexSrc;
using Table = BindingTable::Table;

struct Sample {
  explicit Sample(const Reg& surface) {
    srcs[tex::kSurface] = surface;
    srcs[tex::kSampler] = srcs[tex::kHeader] = imm_ud(0);
  }

  Reg& operator[](SamplerParam parameter) { return srcs[tex::source_of(parameter)]; }
  Reg& after(SamplerParam parameter, unsigned i) { return srcs[tex::source_of(parameter) + i]; }

  Reg emit(const Builder& bld, SamplerOp op, unsigned components) {
    srcs[tex::kOperation] = imm_enum(op);
    Inst* inst = bld.emit(Opcode::tex_logical, bld.vgrf(Type::ud, components), srcs);
    inst->size_written *= components;
    return inst->dst;
  }

  std::array<Reg, tex::kCount> srcs;
};

Reg query_size(const Builder& bld, const Reg& surface, const Reg& level, unsigned components) {
  Sample query(surface);
  query[SamplerParam::lod] = level;
  return query.emit(bld, SamplerOp::resinfo, components);
}

// One more than the last component that is read: the response can end there.
unsigned components_needed(const nir::Def& def) {
  unsigned needed = 1;
  for (const nir::Src& use : def.uses()) {
    const nir::Alu* alu = use.is_if() ? nullptr : use.parent_instr()->as<nir::Alu>();
    if (!alu) return def.num_components;
    for (unsigned i = 0; i < alu->src_components(&use - alu->src); ++i)
      needed = std::max(needed, use.swizzle[i] + 1U);
  }
  return needed;
}

void define_components(Selection& s, const nir::Def& def, const Reg& result, unsigned count) {
  for (unsigned comp = 0; comp < count; ++comp) s.define(def, comp, s.bld.offset(result, comp));
}

class TextureSelector {
 public:
  TextureSelector(Selection& s, const nir::Tex& tex)
      : s_(s),
        tex_(tex),
        surface_(
            s.table_index(Table::texture, tex.find_src(TexSrc::texture_offset), tex.texture_index)),
        sample_(surface_) {}

  void select() {
    const Builder& bld = s_.bld;
    if (tex_.bit_size != 32) fail_unsupported("{}-bit texture results", tex_.bit_size);
    if (tex_.op == TexOp::query_levels)
      return s_.define(tex_, 0, bld.offset(query_size(bld, surface_, imm_ud(0), 4), 3));
    unsigned count = components_needed(tex_);
    if (tex_.op == TexOp::txs) {
      const Reg level = tex_.find_src(TexSrc::lod) ? source(TexSrc::lod) : imm_ud(0);
      return define_components(s_, tex_, query_size(bld, surface_, level, count), count);
    }
    const SamplerOp op = fill_parameters();
    sample_.srcs[tex::kHeader] = imm_ud(intel::encode(header_));
    // A gather always returns its four texels.
    if (tex_.op == TexOp::tg4) count = 4;
    define_components(s_, tex_, sample_.emit(bld, op, count), count);
  }

 private:
  Reg source(TexSrc which, uint8_t comp = 0) { return s_.dword({tex_.find_src(which), comp}); }

  bool has_level_zero() {
    return !tex_.find_src(TexSrc::lod) || nir::const_value(tex_.find_src(TexSrc::lod)) == 0U;
  }

  // Before the layer of a cube array moved into these, it had a parameter of its own.
  void set_level(SamplerParam parameter, TexSrc which) {
    Reg level = source(which);
    if (s_.device().has_packed_lod_and_layer && tex_.dim == nir::ImageDim::cube && tex_.is_array) {
      const Builder& bld = s_.bld;
      const Reg layer =
          s_.in_register(retype(std::exchange(sample_[SamplerParam::ai], {}), Type::f));
      const Reg whole = bld.copy(Type::ud, bld.alu(Opcode::rnde, Type::f, {layer}));
      Inst* clamp = bld.emit(Opcode::sel, bld.vgrf(Type::ud), {whole, imm_ud(511)});
      clamp->cond_mod = CondMod::l;
      level = bld.alu(Opcode::or_, Type::ud, {bld.and_(s_.in_register(level), ~511U), clamp->dst});
    }
    sample_[parameter] = level;
  }

  // Returns whether the offsets fit the header.
  bool set_constant_offsets(nir::Def* offsets) {
    std::array<int8_t, 3> small{};
    for (uint8_t i = 0; i < offsets->num_components; ++i) {
      const Reg offset = s_.dword({offsets, i});
      if (!offset.is_imm() || offset.nr + 8 > 15) return false;
      small[i] = static_cast<int8_t>(offset.nr);
    }
    header_ = {small[0], small[1], small[2]};
    return true;
  }

  // Without a message for it, an offset of each lane moves the coordinates of level 0.
  void offset_coordinates() {
    const Builder& bld = s_.bld;
    const Reg size = query_size(bld, surface_, imm_ud(0), 2);
    for (uint8_t i = 0; i < 2; ++i) {
      const Reg texel =
          bld.math(intel::MathFunction::inv, {bld.copy(Type::f, bld.offset(size, i))});
      const Reg texels = bld.copy(Type::f, retype(source(TexSrc::offset, i), Type::d));
      Reg& coordinate = sample_.after(SamplerParam::u, i);
      coordinate = bld.alu(Opcode::mad, Type::f,
                           {s_.in_register(retype(coordinate, Type::f)), texels, texel});
    }
  }

  SamplerOp fill_gather(bool has_lane_offsets) {
    header_.gather_channel = tex_.component;
    if (has_lane_offsets && s_.device().has_gather4_po) {
      sample_[SamplerParam::offu] = source(TexSrc::offset, 0);
      sample_[SamplerParam::offv] = source(TexSrc::offset, 1);
      return tex_.is_shadow ? SamplerOp::gather4_po_c : SamplerOp::gather4_po;
    }
    if (has_lane_offsets) offset_coordinates();
    return tex_.is_shadow ? SamplerOp::gather4_c : SamplerOp::gather4;
  }

  // The control surface says which stored colour each sample has.
  SamplerOp fill_multisample() {
    const Reg control = sample_.emit(s_.bld, SamplerOp::ld_mcs, 2);
    sample_[SamplerParam::si] = source(TexSrc::ms_index);
    const bool halves = s_.device().has_16bit_ld2dms;
    for (unsigned i = 0; i < (halves ? 4 : 2); ++i) {
      sample_.after(SamplerParam::mcs0, i) =
          halves ? subscript(s_.bld.offset(control, i / 2), Type::uw, i % 2)
                 : s_.bld.offset(control, i);
    }
    return SamplerOp::ld2dms_w;
  }

  SamplerOp fill_parameters() {
    if (tex_.op == TexOp::texture_samples) return SamplerOp::sampleinfo;
    for (uint8_t i = 0; i < tex_.find_src(TexSrc::coord)->num_components; ++i)
      sample_.after(SamplerParam::u, i) = source(TexSrc::coord, i);
    if (tex_.op == TexOp::txf_ms) return fill_multisample();
    if (tex_.op == TexOp::txf) {
      if (has_level_zero()) return SamplerOp::ld_lz;
      sample_[SamplerParam::lod] = source(TexSrc::lod);
      return SamplerOp::ld;
    }

    sample_.srcs[tex::kSampler] =
        s_.table_index(Table::sampler, tex_.find_src(TexSrc::sampler_offset), tex_.sampler_index);
    const bool compares = tex_.find_src(TexSrc::comparator);
    if (compares) sample_[SamplerParam::ref] = source(TexSrc::comparator);
    nir::Def* offsets = tex_.find_src(TexSrc::offset);
    const bool has_lane_offsets = offsets && !set_constant_offsets(offsets);
    if (tex_.op == TexOp::tg4) return fill_gather(has_lane_offsets);
    if (has_lane_offsets) fail_unsupported("a texel offset that is not a constant from -8 to 7");

    switch (tex_.op) {
      case TexOp::txb:
        set_level(SamplerParam::bias, TexSrc::bias);
        return compares ? SamplerOp::sample_b_c : SamplerOp::sample_b;
      case TexOp::txl:
        if (has_level_zero()) return compares ? SamplerOp::sample_c_lz : SamplerOp::sample_lz;
        set_level(SamplerParam::lod, TexSrc::lod);
        return compares ? SamplerOp::sample_l_c : SamplerOp::sample_l;
      case TexOp::txd:
        for (uint8_t i = 0; i < tex_.find_src(TexSrc::ddx)->num_components; ++i) {
          sample_.after(SamplerParam::dudx, 2 * i) = source(TexSrc::ddx, i);
          sample_.after(SamplerParam::dudy, 2 * i) = source(TexSrc::ddy, i);
        }
        return compares ? SamplerOp::sample_d_c : SamplerOp::sample_d;
      case TexOp::lod: return SamplerOp::lod;
      default: return compares ? SamplerOp::sample_c : SamplerOp::sample;
    }
  }

  Selection& s_;
  const nir::Tex& tex_;
  Reg surface_;
  Sample sample_;
  intel::SamplerHeader header_;
};

Access image_access(Selection& s, const nir::Intrinsic& instr, const Reg& surface) {
  const nir::ImageDim dim = instr.image_dim();
  if (dim == nir::ImageDim::ms || dim == nir::ImageDim::subpass_ms)
    fail_unsupported("multisampled storage images on {}", s.device().name);
  const unsigned count =
      nir::coordinate_components(dim) + (instr.image_array() && dim != nir::ImageDim::cube);
  InlineVector<Reg, 4> coordinates;
  for (uint8_t i = 0; i < count; ++i) coordinates.push_back(s.dword({instr.src[1].def, i}));
  return {.mode = mem::Mode::typed,
          .binding = surface,
          .address = s.bld.gather(coordinates),
          .coordinates = count,
          .reorderable = instr.can_reorder()};
}

}  // namespace

void select_texture(Selection& s, const nir::Tex& tex) { TextureSelector(s, tex).select(); }

bool select_image(Selection& s, const nir::Intrinsic& instr) {
  if (instr.op < IntrinsicOp::image_load || instr.op > IntrinsicOp::image_samples) return false;
  const Reg surface = s.table_index(Table::image, instr.src[0].def);
  if (instr.op == IntrinsicOp::image_samples) {
    s.define(instr, 0, Sample(surface).emit(s.bld, SamplerOp::sampleinfo, 1));
  } else if (instr.op == IntrinsicOp::image_size) {
    const unsigned count = instr.num_components;
    const Reg size = query_size(s.bld, surface, s.dword({instr.src[1].def, 0}), count);
    define_components(s, instr, size, count);
    if (instr.image_dim() == nir::ImageDim::cube && instr.image_array())
      s.define(instr, 2,
               divide_small(s, s.bld.offset(size, 2), 6));  // Storage surfaces count faces.
  } else if (instr.op == IntrinsicOp::image_load) {
    Access access = image_access(s, instr, surface);
    access.op = intel::LscOp::load_cmask;
    access.components = components_needed(instr);
    define_components(s, instr, emit_access(s, access), access.components);
  } else if (instr.op == IntrinsicOp::image_store) {
    Access access = image_access(s, instr, surface);
    InlineVector<Reg, 4> texel;
    for (uint8_t i = 0; i < instr.src[3].def->num_components; ++i)
      texel.push_back(s.dword({instr.src[3].def, i}));
    access.op = intel::LscOp::store_cmask;
    access.components = texel.size();
    access.data0 = s.bld.gather(texel);
    emit_access(s, access, false);
  } else {
    select_atomic(s, instr, image_access(s, instr, surface));
  }
  return true;
}

}  // namespace caprock::brw
