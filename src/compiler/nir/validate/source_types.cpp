#include "compiler/nir/validate/source_types.h"

#include <array>
#include <string_view>

namespace caprock::nir {
namespace {

using Sources = std::array<SourceType, kMaxIntrinsicSrcs>;

// The table of intrinsics builds its families' names from parts; this reads them back.
Sources classify(const IntrinsicInfo& info) {
  const auto mentions = [&info](std::string_view part) {
    return info.name.find(part) != std::string_view::npos;
  };
  Sources types{};
  for (size_t i = 0; i < info.num_srcs; ++i)
    if (info.src_components[i] == 0) types[i] = SourceType::data;
  if (mentions("atomic")) {
    for (size_t i = info.num_srcs - (mentions("swap") ? 2 : 1); i < info.num_srcs; ++i)
      types[i] = SourceType::data;
  }

  SourceType others = SourceType::any;
  if (mentions("_ubo") || mentions("ssbo") || mentions("shared") || mentions("scratch") ||
      mentions("_constant") || mentions("load_input") || mentions("_output"))
    others = SourceType::word;
  if (mentions("_global") || mentions("global_atomic")) others = SourceType::address;
  if (info.name.ends_with("_if") || info.name == "ballot" || info.name == "vote_any" ||
      info.name == "vote_all")
    others = SourceType::truth;
  for (SourceType& type : types)
    if (type == SourceType::any) type = others;

  if (mentions("deref")) types[0] = SourceType::deref;
  if (info.name == "copy_deref") types[1] = SourceType::deref;
  return types;
}

bool is_fetch(const Tex& tex) { return tex.op == TexOp::txf || tex.op == TexOp::txf_ms; }

}  // namespace

SourceType source_type(IntrinsicOp op, size_t source) {
  static const auto table = [] {
    std::array<Sources, kNumIntrinsics> all{};
    for (unsigned i = 0; i < kNumIntrinsics; ++i) all[i] = classify(kIntrinsicInfos[i]);
    return all;
  }();
  return table[static_cast<unsigned>(op)][source];
}

unsigned source_components(const Tex& tex, TexSrc source) {
  switch (source) {
    case TexSrc::coord:
      return coordinate_components(tex.dim) + (tex.is_array && tex.op != TexOp::lod);
    case TexSrc::offset:
    case TexSrc::ddx:
    case TexSrc::ddy: return coordinate_components(tex.dim);
    default: return 1;
  }
}

bool is_float_source(const Tex& tex, TexSrc source) {
  if (source == TexSrc::coord || source == TexSrc::lod)
    return !is_fetch(tex) && tex.op != TexOp::txs;
  return source != TexSrc::offset && source != TexSrc::ms_index && source < TexSrc::texture_deref;
}

unsigned result_components(const Tex& tex) {
  switch (tex.op) {
    case TexOp::txs:
      return (tex.dim == ImageDim::cube ? 2 : coordinate_components(tex.dim)) + tex.is_array;
    case TexOp::lod: return 2;
    case TexOp::query_levels:
    case TexOp::texture_samples: return 1;
    case TexOp::tg4: return 4;
    default: return tex.is_shadow && !is_fetch(tex) ? 1 : 4;
  }
}

}  // namespace caprock::nir
