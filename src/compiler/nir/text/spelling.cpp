#include "compiler/nir/text/spelling.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "util/bits.h"
#include "util/lexer.h"

namespace caprock::nir {
namespace {

constexpr std::string_view kStages[] = {"MESA_SHADER_VERTEX", "MESA_SHADER_FRAGMENT",
                                        "MESA_SHADER_COMPUTE"};
constexpr std::string_view kModes[] = {"shader_in", "shader_out",  "uniform",      "image",
                                       "ubo",       "ssbo",        "push_const",   "shared",
                                       "global",    "shader_temp", "function_temp"};
constexpr std::string_view kAccesses[] = {"coherent",  "volatile",    "restrict",   "readonly",
                                          "writeonly", "non-uniform", "reorderable"};
constexpr std::string_view kInterps[] = {"INTERP_MODE_SMOOTH", "INTERP_MODE_FLAT",
                                         "INTERP_MODE_NOPERSPECTIVE"};
constexpr std::string_view kBaseTypes[] = {"int", "uint", "float", "bool"};
constexpr std::string_view kDims[] = {"1D",  "2D",      "3D",      "Cube",
                                      "Buf", "2D-MSAA", "Subpass", "Subpass-MSAA"};
constexpr std::string_view kTexOps[] = {"tex",
                                        "txb",
                                        "txl",
                                        "txd",
                                        "txf",
                                        "txf_ms",
                                        "txs",
                                        "lod",
                                        "tg4",
                                        "query_levels",
                                        "texture_samples"};
constexpr std::string_view kTexSrcs[] = {
    "coord",         "projector",     "comparator",     "offset",        "bias",
    "lod",           "min_lod",       "ms_index",       "ddx",           "ddy",
    "texture_deref", "sampler_deref", "texture_offset", "sampler_offset"};
constexpr std::string_view kDerefs[] = {"deref_var", "deref_array", "deref_struct", "deref_cast",
                                        "deref_ptr_as_array"};
constexpr std::string_view kJumps[] = {"break", "continue", "return", "halt"};
constexpr std::string_view kLoopControls[] = {"", "unroll", "dont_unroll"};
constexpr std::string_view kSelectionControls[] = {"", "flatten", "dont_flatten"};
constexpr std::string_view kAtomics[] = {"iadd", "imin", "umin",    "imax", "umax", "iand", "ior",
                                         "ixor", "xchg", "cmpxchg", "fadd", "fmin", "fmax"};
constexpr std::string_view kScopes[] = {"NONE",      "INVOCATION",   "SUBGROUP",
                                        "WORKGROUP", "QUEUE_FAMILY", "DEVICE"};
constexpr std::string_view kSemantics[] = {"ACQ", "REL", "AVAILABLE", "VISIBLE"};
constexpr std::string_view kTruths[] = {"false", "true"};

const Spelling kAtomicNames{kAtomics};
const Spelling kScopeNames{kScopes};
const Spelling kSemanticsNames{kSemantics, "NONE"};
const Spelling kTruthNames{kTruths};

struct NumericType {
  BaseType base;
  uint8_t bit_size;
  std::string_view scalar;
  std::string_view prefix;  // Of `vec` and `mat`.
};

constexpr NumericType kNumericTypes[] = {
    {BaseType::float_, 32, "float", ""},      {BaseType::float_, 16, "float16_t", "f16"},
    {BaseType::float_, 64, "double", "d"},    {BaseType::int_, 32, "int", "i"},
    {BaseType::int_, 8, "int8_t", "i8"},      {BaseType::int_, 16, "int16_t", "i16"},
    {BaseType::int_, 64, "int64_t", "i64"},   {BaseType::uint, 32, "uint", "u"},
    {BaseType::uint, 8, "uint8_t", "u8"},     {BaseType::uint, 16, "uint16_t", "u16"},
    {BaseType::uint, 64, "uint64_t", "u64"},  {BaseType::bool_, 1, "bool", "b"},
    {BaseType::bool_, 32, "bool32_t", "b32"}, {BaseType::uint, 1, "uint1_t", "u1"},
};

// By BaseType; by TypeKind from `sampler`; by ImageDim.
constexpr std::string_view kTexelPrefixes[] = {"i", "u", "", "b"};
constexpr std::string_view kOpaqueKinds[] = {"sampler", "texture", "sampler", "image"};
constexpr std::string_view kOpaqueDims[] = {"1D",     "2D",   "3D",      "Cube",
                                            "Buffer", "2DMS", "Subpass", "SubpassMS"};

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// 0 if there is none.
uint32_t take_number(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return std::min<uint64_t>(parse_unsigned(digits).value_or(0), UINT32_MAX);
}

std::string opaque_type_name(const Type& type) {
  const std::string_view shadow = type.shadow ? "Shadow" : "";
  if (type.kind == TypeKind::sampler) return fmt::format("sampler{}", shadow);
  return fmt::format(
      "{}{}{}{}{}", kTexelPrefixes[static_cast<int>(type.base)],
      kOpaqueKinds[static_cast<int>(type.kind) - static_cast<int>(TypeKind::sampler)],
      kOpaqueDims[static_cast<int>(type.dim)], type.arrayed ? "Array" : "", shadow);
}

const Type* find_opaque_type(Arena& arena, std::string_view name) {
  Type type{.base = BaseType::float_,
            .arrayed = name.find("Array") != std::string_view::npos,
            .shadow = name.ends_with("Shadow")};
  if (name.starts_with('u')) type.base = BaseType::uint;
  if (name.starts_with('i') && !name.starts_with("image")) type.base = BaseType::int_;
  for (const TypeKind kind :
       {TypeKind::sampler, TypeKind::texture, TypeKind::sampled_texture, TypeKind::image}) {
    for (unsigned dim = 0; dim < std::size(kOpaqueDims); ++dim) {
      type.kind = kind;
      type.dim = kind == TypeKind::sampler ? ImageDim::d2 : static_cast<ImageDim>(dim);
      if (opaque_type_name(type) == name)
        return opaque_type(arena, kind, type.dim, type.arrayed, type.shadow, type.base);
    }
  }
  return nullptr;
}

// An explicit layout is a suffix: `x<stride>a<alignment>B`, then `RM` if rows are major.
const Type* find_numeric_type(Arena& arena, const NumericType& numeric, std::string_view name) {
  uint32_t columns = 0;
  uint32_t rows = 1;
  if (std::string_view rest = name; take(rest, numeric.prefix) && take(rest, "vec")) {
    rows = take_number(rest);
    name = rest;
  } else if (rest = name; take(rest, numeric.prefix) && take(rest, "mat")) {
    rows = columns = take_number(rest);
    const bool has_rows = std::ranges::count(rest, 'x') > (rest.find('B') != rest.npos ? 1 : 0);
    if (has_rows && take(rest, "x")) rows = take_number(rest);
    if (columns < 2 || columns > 4) return nullptr;
    name = rest;
  } else if (!take(name, numeric.scalar)) {
    return nullptr;
  }

  uint32_t stride = 0;
  if (take(name, "x")) {
    stride = take_number(name);
    if (!take(name, "a")) return nullptr;
    take_number(name);
    if (!take(name, "B")) return nullptr;
  }
  const bool row_major = columns && take(name, "RM");
  if (!name.empty() || rows == 0 || rows > kMaxComponents) return nullptr;

  const Type* vector = vector_type(numeric.base, numeric.bit_size, rows);
  if (columns) return matrix_type(arena, vector, columns, stride, row_major);
  if (!stride) return vector;
  Type* strided = arena.make<Type>(*vector);
  strided->stride = stride;
  return strided;
}

}  // namespace

const Spelling kStageNames{kStages};
const Spelling kModeNames{kModes, "none"};
const Spelling kAccessNames{kAccesses, "none"};
const Spelling kInterpNames{kInterps};
const Spelling kBaseTypeNames{kBaseTypes};
const Spelling kDimNames{kDims};
const Spelling kTexOpNames{kTexOps};
const Spelling kTexSrcNames{kTexSrcs};
const Spelling kDerefNames{kDerefs};
const Spelling kJumpNames{kJumps};
const Spelling kLoopControlNames{kLoopControls};
const Spelling kSelectionControlNames{kSelectionControls};

std::string Spelling::name(uint32_t value, char separator) const {
  if (!covers(value)) return fmt::format("{}", value);
  if (!is_set()) return std::string(names[value]);
  if (!value) return std::string(empty_set);
  std::string text;
  for (const unsigned bit : set_bits(value)) (text += names[bit]) += separator;
  text.pop_back();
  return text;
}

std::optional<uint32_t> Spelling::find(std::string_view word) const {
  if (word.empty()) return std::nullopt;
  if (word == empty_set) return 0;
  const size_t position = std::ranges::find(names, word) - names.begin();
  if (position == names.size()) return std::nullopt;
  return is_set() ? 1U << position : position;
}

std::string_view index_key(Index index) {
  switch (index) {
    case Index::write_mask: return "wrmask";
    case Index::memory_semantics: return "mem_semantics";
    case Index::memory_modes: return "mem_modes";
    default: return index_name(index);
  }
}

const Spelling* index_spelling(Index index) {
  switch (index) {
    case Index::access: return &kAccessNames;
    case Index::atomic_op: return &kAtomicNames;
    case Index::interp_mode: return &kInterpNames;
    case Index::value_type: return &kBaseTypeNames;
    case Index::image_dim: return &kDimNames;
    case Index::image_array: return &kTruthNames;
    case Index::execution_scope:
    case Index::memory_scope: return &kScopeNames;
    case Index::memory_semantics: return &kSemanticsNames;
    case Index::memory_modes: return &kModeNames;
    default: return nullptr;
  }
}

std::string_view component_letters(unsigned components) {
  return components <= 4 ? "xyzw" : "abcdefghijklmnop";
}

std::optional<unsigned> component_of_letter(char letter) {
  for (const unsigned components : {4U, kMaxComponents}) {
    const size_t position = component_letters(components).find(letter);
    if (position != std::string_view::npos) return position;
  }
  return std::nullopt;
}

std::string location_name(Stage stage, VarMode mode, uint32_t location) {
  if (stage == Stage::vertex && mode == VarMode::shader_in) {
    if (location - kVertAttribGeneric0 < kMaxVertexAttributes)
      return fmt::format("VERT_ATTRIB_GENERIC{}", location - kVertAttribGeneric0);
  } else if (stage == Stage::fragment && mode == VarMode::shader_out) {
    if (location == kFragResultDepth) return "FRAG_RESULT_DEPTH";
    if (location == kFragResultStencil) return "FRAG_RESULT_STENCIL";
    if (location == kFragResultSampleMask) return "FRAG_RESULT_SAMPLE_MASK";
    if (location - kFragResultData0 < kMaxColorAttachments)
      return fmt::format("FRAG_RESULT_DATA{}", location - kFragResultData0);
  } else {
    static constexpr std::pair<uint32_t, std::string_view> kBuiltIns[] = {
        {kVaryingPos, "POS"},
        {kVaryingPointSize, "PSIZ"},
        {kVaryingClipDist0, "CLIP_DIST0"},
        {kVaryingClipDist1, "CLIP_DIST1"},
        {kVaryingPrimitiveId, "PRIMITIVE_ID"},
        {kVaryingLayer, "LAYER"},
        {kVaryingViewport, "VIEWPORT"},
        {kVaryingPointCoord, "PNTC"},
    };
    for (const auto& [slot, name] : kBuiltIns)
      if (slot == location) return fmt::format("VARYING_SLOT_{}", name);
    if (location >= kVaryingVar0 && location < kMaxVaryingSlots)
      return fmt::format("VARYING_SLOT_VAR{}", location - kVaryingVar0);
  }
  return fmt::format("{}", location);
}

std::string basic_type_name(const Type& type) {
  if (type.is_opaque()) return opaque_type_name(type);
  const auto* numeric = std::ranges::find_if(kNumericTypes, [&](const NumericType& known) {
    return known.base == type.base && known.bit_size == type.bit_size;
  });
  if (numeric == std::end(kNumericTypes))
    return fmt::format("{}{}_t", kBaseTypeNames(type.base), type.bit_size);

  std::string name(numeric->scalar);
  if (type.kind == TypeKind::matrix) {
    name = fmt::format("{}mat{}", numeric->prefix, type.length);
    if (type.element->length != type.length) name += fmt::format("x{}", type.element->length);
  } else if (type.length > 1) {
    name = fmt::format("{}vec{}", numeric->prefix, type.length);
  }
  const uint32_t stride = type.row_major ? type.element->stride : type.stride;
  if (stride || type.row_major) name += fmt::format("x{}a0B{}", stride, type.row_major ? "RM" : "");
  return name;
}

const Type* find_basic_type(Arena& arena, std::string_view name) {
  for (const NumericType& numeric : kNumericTypes)
    if (const Type* type = find_numeric_type(arena, numeric, name)) return type;
  return find_opaque_type(arena, name);
}

std::span<const FloatControlField> float_control_fields() {
  static constexpr FloatControlField kFields[] = {
      {"denorm_preserve", &FloatControls::denorm_preserve},
      {"denorm_flush_to_zero", &FloatControls::denorm_flush_to_zero},
      {"signed_zero_inf_nan_preserve", &FloatControls::signed_zero_inf_nan_preserve},
      {"rounding_rte", &FloatControls::rounding_rte},
      {"rounding_rtz", &FloatControls::rounding_rtz},
  };
  return kFields;
}

}  // namespace caprock::nir
