// Texture operations that a sampler lacks, in terms of those it has.

#include <array>

#include "compiler/nir/builder.h"
#include "compiler/nir/lower/each_instr.h"
#include "compiler/nir/lower/lower.h"
#include "compiler/nir/lower/vector_index.h"
#include "util/small_vector.h"

namespace caprock::nir {
namespace {

class TexLowering {
 public:
  TexLowering(Tex& tex, const CompilerOptions& options) : tex_(tex), options_(options), b_(tex) {}

  bool run() {
    if (tex_.dim == ImageDim::subpass || tex_.dim == ImageDim::subpass_ms) {
      tex_.dim = tex_.dim == ImageDim::subpass ? ImageDim::d2 : ImageDim::ms;
      changed_ = true;
    }
    if (Def* projector = take(TexSrc::projector)) project(projector);
    if (tex_.op == TexOp::tex && b_.shader().info.stage != Stage::fragment)
      use_level(b_.imm_float(0));
    if (tex_.op == TexOp::txd && lacks_gradients()) use_level(level_from_gradients());
    if (options_.lower_min_lod && tex_.find_src(TexSrc::min_lod)) use_level(unclamped_level());
    if (options_.lower_txf_offset && (tex_.op == TexOp::txf || tex_.op == TexOp::txf_ms))
      if (Def* offset = take(TexSrc::offset)) set_axes(b_.iadd(axes(), offset));
    if (options_.normalize_cube_coords && tex_.dim == ImageDim::cube && tex_.op != TexOp::txd &&
        tex_.find_src(TexSrc::coord))
      normalize_direction();
    return changed_;
  }

 private:
  void set(TexSrc which, Def* value) {
    tex_.set_src(b_.arena(), which, value);
    changed_ = true;
  }

  Def* take(TexSrc which) {
    Def* value = tex_.find_src(which);
    if (value) set(which, nullptr);
    return value;
  }

  // The coordinate without its layer.
  Def* axes() {
    return b_.channels(tex_.find_src(TexSrc::coord), 0, coordinate_components(tex_.dim));
  }

  void set_axes(Def* axes) {
    Def* coordinate = tex_.find_src(TexSrc::coord);
    const unsigned count = coordinate->num_components;
    Def* layer = count > axes->num_components ? b_.channel(coordinate, count - 1) : nullptr;
    set(TexSrc::coord, resize_vector(b_, axes, count, layer));
  }

  void project(Def* projector) {
    Def* scale = b_.frcp(projector);
    set_axes(b_.fmul(axes(), scale));
    if (Def* reference = tex_.find_src(TexSrc::comparator))
      set(TexSrc::comparator, b_.fmul(reference, scale));
  }

  void normalize_direction() {
    Def* direction = axes();
    Def* size = b_.fabs(direction);
    Def* largest = b_.scalar_alu(Op::fmax, {{size, 0}, {size, 1}});
    set_axes(b_.fmul(direction, b_.frcp(b_.scalar_alu(Op::fmax, {{largest}, {size, 2}}))));
  }

  bool lacks_gradients() const {
    return (options_.lower_txd_cube && tex_.dim == ImageDim::cube) ||
           (options_.lower_txd_3d && tex_.dim == ImageDim::d3) ||
           (options_.lower_txd_shadow && tex_.is_shadow);
  }

  void use_level(Def* level) {
    if (Def* lowest = take(TexSrc::min_lod)) level = b_.fmax(level, lowest);
    tex_.op = TexOp::txl;
    set(TexSrc::lod, level);
  }

  // Another operation on the same texture.
  Tex* query(TexOp op, TexSrc which, Def* operand, unsigned components) {
    InlineVector<std::pair<TexSrc, Def*>, 5> srcs{{which, operand}};
    for (const Src& src : tex_.srcs()) {
      const bool of_sampler =
          src.tex_src == TexSrc::sampler_deref || src.tex_src == TexSrc::sampler_offset;
      if (src.tex_src >= TexSrc::texture_deref && (op == TexOp::lod || !of_sampler))
        srcs.push_back({src.tex_src, src.def});
    }
    Tex* result = b_.tex(op, srcs, components);
    result->dim = tex_.dim;
    result->is_array = tex_.is_array;
    result->dest_type = op == TexOp::lod ? BaseType::float_ : BaseType::int_;
    result->non_uniform = tex_.non_uniform;
    result->texture_index = tex_.texture_index;
    result->sampler_index = tex_.sampler_index;
    return result;
  }

  Def* unclamped_level() {
    if (tex_.op == TexOp::txl) return tex_.find_src(TexSrc::lod);
    if (tex_.op == TexOp::txd) return level_from_gradients();
    Def* level = b_.channel(query(TexOp::lod, TexSrc::coord, axes(), 2), 1);
    Def* bias = take(TexSrc::bias);
    return bias ? b_.fadd(level, bias) : level;
  }

  // Turns gradients of a direction into gradients on its face, by the quotient rule.
  void project_onto_face(std::array<Def*, 2>& gradients) {
    Def* direction = axes();
    Def* size = b_.fabs(direction);
    Def* y_over_x = b_.scalar_alu(Op::fge, {{size, 1}, {size, 0}});
    Def* z_major =
        b_.scalar_alu(Op::fge, {{size, 2}, {b_.scalar_alu(Op::fmax, {{size, 0}, {size, 1}})}});
    const auto major_last = [&](Def* v) {
      Def* others =
          b_.alu(Op::bcsel, {y_over_x, b_.swizzle(v, {0x120}, 3), b_.swizzle(v, {0x021}, 3)});
      return b_.bcsel(z_major, v, others);
    };
    Def* point = major_last(direction);
    Def* scale = b_.frcp(b_.channel(point, 2));
    Def* on_face = b_.fmul(b_.channels(point, 0, 2), scale);
    for (Def*& gradient : gradients) {
      Def* change = major_last(gradient);
      Def* drift = b_.fmul(on_face, b_.channel(change, 2));
      gradient =
          b_.alu(Op::fmul, {b_.fsub(b_.channels(change, 0, 2), drift), b_.fmul_imm(scale, 0.5)});
    }
  }

  Def* level_from_gradients() {
    std::array<Def*, 2> gradients{take(TexSrc::ddx), take(TexSrc::ddy)};
    if (tex_.dim == ImageDim::cube) project_onto_face(gradients);
    const unsigned count = gradients[0]->num_components;
    Def* size = b_.i2f32(b_.channels(
        query(TexOp::txs, TexSrc::lod, b_.imm_int(0), count + tex_.is_array), 0, count));
    for (Def*& gradient : gradients) {
      Def* texels = b_.fmul(gradient, size);
      gradient = b_.alu(count == 1   ? Op::fmul
                        : count == 2 ? Op::fdot2
                                     : Op::fdot3,
                        {texels, texels});
    }
    return b_.fmul_imm(b_.flog2(b_.fmax(gradients[0], gradients[1])), 0.5);
  }

  Tex& tex_;
  const CompilerOptions& options_;
  Builder b_;
  bool changed_ = false;
};

}  // namespace

bool lower_tex(Shader& shader, const CompilerOptions& options) {
  return rewrite_each<Tex>(shader, [&](Tex& tex) { return TexLowering(tex, options).run(); });
}

}  // namespace caprock::nir
