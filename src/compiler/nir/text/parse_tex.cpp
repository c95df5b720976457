// Texture operations.

#include <algorithm>

#include "compiler/nir/text/parser.h"
#include "compiler/nir/validate/source_types.h"

namespace caprock::nir::text {
namespace {

// A texture instruction's items, before it can be made.
struct TexItems {
  const Operand* find(TexSrc which) const {
    const auto found = std::ranges::find(kinds, which);
    return found == kinds.end() ? nullptr : &operands[found - kinds.begin()];
  }

  Tex fields;
  Operands operands;
  std::vector<TexSrc> kinds;
  bool has_dim = false;
  std::string unknown;  // Those of Mesa's items that we lack.
};

// Returns whether `word` is a flag.
bool apply_flag(std::string_view word, TexItems& items) {
  if (const std::optional<uint32_t> dim = kDimNames.find(word)) {
    items.fields.dim = static_cast<ImageDim>(*dim);
    items.has_dim = true;
  } else if (word == "array") {
    items.fields.is_array = true;
  } else if (word == "shadow") {
    items.fields.is_shadow = true;
  } else if (word == "non-uniform") {
    items.fields.non_uniform = true;
  } else {
    return word == "texture" || word == "sampler";  // Before Mesa's `non-uniform`.
  }
  return true;
}

uint32_t number_of(const Operand& operand, uint32_t max) {
  const std::optional<uint64_t> value =
      operand.literals.size() == 1 && !operand.literals[0].negative
          ? parse_unsigned(operand.literals[0].token.text)
          : std::nullopt;
  if (!value || *value > max) Lexer::fail_at(operand.where, "expected a number of at most {}", max);
  return *value;
}

// Mesa does not print the dimension.
void infer_dimension(TexItems& items, Size result) {
  Tex& tex = items.fields;
  const Operand* texture = items.find(TexSrc::texture_deref);
  const Deref* deref = texture && texture->def ? texture->def->as<Deref>() : nullptr;
  if (deref && deref->type->is_opaque()) {
    tex.dim = deref->type->dim;
    tex.is_array = deref->type->arrayed;
    return;
  }
  const Operand* coord = items.find(TexSrc::coord);
  const unsigned coordinates = coord ? coord->size().components : result.components;
  if (!coordinates || (!coord && tex.op != TexOp::txs)) return;
  unsigned axes = tex.is_array ? coordinates - 1 : coordinates;
  for (const TexSrc planar : {TexSrc::offset, TexSrc::ddx})
    if (const Operand* operand = items.find(planar))
      axes = std::max(operand->size().components, 1U);
  if (tex.op == TexOp::txf_ms || (tex.op == TexOp::tg4 && axes == 3)) axes = 2;

  tex.is_array = coordinates > std::min(axes, 3U);
  tex.dim = tex.op == TexOp::txf_ms         ? ImageDim::ms
            : axes <= 1                     ? ImageDim::d1
            : axes == 2                     ? ImageDim::d2
            : tex.is_array || tex.is_shadow ? ImageDim::cube
                                            : ImageDim::d3;
}

}  // namespace

Instr* BodyParser::parse_tex(Size size) {
  TexItems items;
  Tex& fields = items.fields;
  if (lexer_.accept("(")) {
    const std::string_view type = lexer_.peek().text;
    const size_t digits = std::min(type.find_first_of("0123456789"), type.size());
    const std::optional<uint32_t> base = kBaseTypeNames.find(type.substr(0, digits));
    const uint64_t bits = parse_unsigned(type.substr(digits)).value_or(0);
    if (!base || bits == 0 || bits > 64) lexer_.fail_expected("a type such as float32");
    fields.dest_type = static_cast<BaseType>(*base);
    if (!size.bits) size.bits = bits;
    lexer_.next();
    lexer_.expect(")");
  }
  const std::string_view name = lexer_.peek().text;
  const std::optional<uint32_t> op = kTexOpNames.find(name);
  if (!op && !context_.is_mesa) lexer_.fail_expected("a texture operation");
  if (!op) items.unknown = " unknown";
  fields.op = static_cast<TexOp>(op.value_or(0));
  lexer_.expect_identifier("a texture operation");

  while (!at_statement_end()) {
    if (lexer_.accept(",")) continue;
    if (Lexer ahead = lexer_; apply_flag(ahead.expect_word("a source", ",}"), items)) {
      lexer_ = ahead;
      continue;
    }
    if (context_.is_mesa && !lexer_.at("%") && !lexer_.at(TokenKind::number)) {
      items.unknown += fmt::format(" {}", lexer_.rest_of_line());
      break;
    }
    const Operand operand = parse_operand();
    lexer_.expect("(");
    const std::optional<uint32_t> kind = kTexSrcNames.find(lexer_.peek().text);
    if (lexer_.at("texture")) {
      fields.texture_index = number_of(operand, UINT32_MAX);
    } else if (lexer_.at("sampler")) {
      fields.sampler_index = number_of(operand, UINT32_MAX);
    } else if (lexer_.at("gather_component")) {
      fields.component = number_of(operand, UINT8_MAX);
    } else {
      if (!kind && !context_.is_mesa) lexer_.fail_expected("a kind of texture source");
      if (!kind) items.unknown += fmt::format(" {}", lexer_.peek().text);
      items.operands.push_back(operand);
      items.kinds.push_back(static_cast<TexSrc>(kind.value_or(0)));
    }
    lexer_.next();
    lexer_.expect(")");
  }
  if (!items.unknown.empty())
    return make_opaque({std::string(name), "(" + items.unknown.substr(1) + ")"}, items.operands,
                       size);

  if (!items.has_dim) {
    if (items.find(TexSrc::comparator)) fields.is_shadow = true;
    infer_dimension(items, size);
  }
  Tex* tex = function_.make_instr<Tex>(
      items.operands.size(), size.components ? size.components : result_components(fields),
      size.bits ? size.bits : 32);
  static_cast<Instr&>(fields) = *tex;
  *tex = fields;
  for (size_t i = 0; i < items.operands.size(); ++i) {
    const TexSrc kind = items.kinds[i];
    tex->src[i].tex_src = kind;
    bind(tex->src[i], items.operands[i], {source_components(*tex, kind), 32},
         is_float_source(*tex, kind));
  }
  return append(tex);
}

}  // namespace caprock::nir::text
