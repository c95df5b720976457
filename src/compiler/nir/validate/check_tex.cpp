#include "compiler/nir/text/spelling.h"
#include "compiler/nir/validate/checks.h"
#include "compiler/nir/validate/source_types.h"
#include "util/bits.h"

#ifndef NDEBUG

namespace caprock::nir::validator {
namespace {

template <class... Sources>
constexpr uint32_t mask_of(Sources... sources) {
  return ((1U << static_cast<unsigned>(sources)) | ... | 0U);
}

struct SourceRule {
  uint32_t required;
  uint32_t optional;
};

SourceRule source_rule(TexOp op) {
  using enum TexSrc;
  constexpr uint32_t kFiltered = mask_of(projector, comparator, offset, min_lod);
  switch (op) {
    case TexOp::tex: return {mask_of(coord), kFiltered};
    case TexOp::txb: return {mask_of(coord, bias), kFiltered};
    case TexOp::txl: return {mask_of(coord, lod), kFiltered};
    case TexOp::txd: return {mask_of(coord, ddx, ddy), kFiltered};
    case TexOp::txf: return {mask_of(coord), mask_of(lod, offset)};
    case TexOp::txf_ms: return {mask_of(coord, ms_index), mask_of(lod, offset)};
    case TexOp::lod: return {mask_of(coord), 0};
    case TexOp::tg4: return {mask_of(coord), mask_of(comparator, offset, lod, bias)};
    default: return {0, mask_of(lod)};
  }
}

void check_source(const Tex& tex, const Src& src, Report& report) {
  const TexSrc kind = src.tex_src;
  // Mesa counts the layer among a level query's coordinates, or not.
  const bool has_layer = tex.op == TexOp::lod && tex.is_array && kind == TexSrc::coord &&
                         src.def->num_components > source_components(tex, kind);
  if (src.def->num_components != source_components(tex, kind) + has_layer) {
    report.error(rule::kIntrinsic, at(tex), "the component count of {} is wrong",
                 kTexSrcNames(kind));
    report.compare(fmt::format("{}", source_components(tex, kind)),
                   fmt::format("{}", src.def->num_components));
  }
  if (kind == TexSrc::texture_deref || kind == TexSrc::sampler_deref) {
    const Deref* deref = src.def->as<Deref>();
    if (!deref || !deref->type || !deref->type->is_opaque())
      report.error(rule::kDeref, at(tex), "{} points at no texture or sampler", kTexSrcNames(kind));
  } else if (src.def->bit_size < (is_float_source(tex, kind) ? 16 : 8)) {
    report.error(rule::kIntrinsic, at(tex), "{} has {} bits", kTexSrcNames(kind),
                 src.def->bit_size);
  }
}

}  // namespace

void check_tex(const Tex& tex, Report& report) {
  constexpr uint32_t kHandles = mask_of(TexSrc::texture_deref, TexSrc::sampler_deref,
                                        TexSrc::texture_offset, TexSrc::sampler_offset);
  const auto complain = [&](uint32_t sources, std::string_view complaint) {
    for (const unsigned source : set_bits(sources)) {
      report.error(rule::kIntrinsic, at(tex), "{} {} {} source", kTexOpNames(tex.op), complaint,
                   kTexSrcNames.name(source));
    }
  };
  uint32_t present = 0;
  for (const Src& src : tex.srcs()) {
    complain(present & mask_of(src.tex_src), "has a second");
    present |= mask_of(src.tex_src);
    check_source(tex, src, report);
  }
  const auto [required, optional] = source_rule(tex.op);
  complain(required & ~present, "lacks its");
  complain(present & ~(required | optional | kHandles), "takes no");
  if (!tex.is_shadow)
    complain(present & mask_of(TexSrc::comparator), "is no shadow lookup for its");

  // Unused components at the end may be dropped. Mesa repeats a comparison's result.
  const unsigned most = tex.is_shadow ? 4 : result_components(tex);
  if (tex.num_components > most) {
    report.expect_equal(rule::kIntrinsic, at(tex), most, tex.num_components,
                        "the result has too many components");
  }
  if (tex.component >= 4) report.error(rule::kIntrinsic, at(tex), "a texel has four components");
  const Stage stage = tex.block->function->shader->info.stage;
  if (stage != Stage::fragment && (tex.op == TexOp::txb || tex.op == TexOp::lod)) {
    report.error(rule::kIntrinsic, at(tex), "a {} shader has no derivatives for {}",
                 stage_name(stage), kTexOpNames(tex.op));
  }
}

}  // namespace caprock::nir::validator

#endif
