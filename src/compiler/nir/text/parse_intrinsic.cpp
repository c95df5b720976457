// Intrinsics and their indices.

#include <algorithm>

#include "compiler/nir/text/parser.h"
#include "compiler/nir/validate/rule_ids.h"
#include "compiler/nir/validate/source_types.h"
#include "util/bits.h"

namespace caprock::nir::text {
namespace {

std::optional<Index> find_index(std::string_view key) {
  if (key == "src_type" || key == "dest_type") return Index::value_type;
  for (unsigned i = 0; i < kNumIndices; ++i) {
    const auto index = static_cast<Index>(i);
    if (key == index_key(index) || key == index_name(index)) return index;
  }
  return std::nullopt;
}

// The size of the value that an intrinsic loads, stores or passes between lanes.
Size data_size(IntrinsicOp op, const Operands& operands, Size written) {
  const IntrinsicInfo& info = intrinsic_info(op);
  Size size = written;
  const auto learn = [&size](Size known) {
    if (!size.components) size.components = known.components;
    if (!size.bits) size.bits = known.bits;
  };
  learn({info.dest_components, info.dest_bit_size});
  for (size_t i = 0; i < std::min<size_t>(operands.size(), info.num_srcs); ++i)
    if (source_type(op, i) == SourceType::data) learn(operands[i].size());
  const Deref* deref =
      !operands.empty() && operands[0].def ? operands[0].def->as<Deref>() : nullptr;
  if (deref && deref->type->is_vector_or_scalar())
    learn({deref->type->length, deref->type->bit_size});
  learn({1, 32});
  return size;
}

void set_default_indices(Intrinsic& intrinsic, Size data) {
  const auto set = [&intrinsic](Index index, auto value) {
    if (intrinsic.has(index)) intrinsic.set(index, static_cast<uint32_t>(value));
  };
  set(Index::write_mask, low_bits(data.components));
  set(Index::align_mul, std::max(data.bits / 8, 1U));
  set(Index::value_type, BaseType::float_);
  set(Index::image_dim, ImageDim::d2);
  set(Index::reduction_op, Op::iadd);
  if (intrinsic.info().name.ends_with("_swap")) set(Index::atomic_op, AtomicOp::cmpxchg);
}

}  // namespace

bool BodyParser::at_indices() const {
  Lexer ahead = lexer_;
  return ahead.accept("(") && ahead.next().kind == TokenKind::identifier &&
         (ahead.at("=") || ahead.at("location"));
}

Operands BodyParser::parse_intrinsic_operands() {
  if (at_indices()) return {};
  if (!lexer_.at("(")) return parse_operands();
  // `(1, 2), 0` starts with a vector, while `(1, 2)` is the whole list.
  const Lexer start = lexer_;
  lexer_.next();
  do {
    context_.skip_item();
  } while (lexer_.accept(","));
  lexer_.next();
  const bool is_list = !lexer_.at(",") && !lexer_.at(":");
  lexer_ = start;
  if (!is_list) return parse_operands();
  lexer_.next();
  Operands operands = parse_operands();
  lexer_.expect(")");
  return operands;
}

Instr* BodyParser::parse_intrinsic(IntrinsicOp op, Size size, bool has_result) {
  const IntrinsicInfo& info = intrinsic_info(op);
  Operands operands = parse_intrinsic_operands();
  if (!operands.empty() && source_type(op, 0) == SourceType::truth)
    operands[0] = as_condition(operands[0]);
  const bool is_wide_truth = context_.is_mesa && info.dest_bit_size == 1 && size.bits == 32;
  if (is_wide_truth) size.bits = 1;
  const Size data = data_size(op, operands, size);
  auto* intrinsic = function_.make_instr<Intrinsic>(
      operands.size(), has_result ? data.components : 0, has_result ? data.bits : 0);
  intrinsic->op = op;
  for (size_t i = 0; i < operands.size(); ++i) {
    Size wanted;
    if (i < info.num_srcs) {
      const int components = info.src_components[i];
      wanted = {
          components == 0 ? data.components : static_cast<unsigned>(std::max(components, 1)),
          source_type(op, i) == SourceType::data ? data.bits : required_bits(source_type(op, i))};
    }
    bind(intrinsic->src[i], operands[i], wanted);
  }
  set_default_indices(*intrinsic, data);
  if (lexer_.accept("(")) parse_indices(*intrinsic);
  append(intrinsic);
  return is_wide_truth ? widen_truth(intrinsic) : intrinsic;
}

void BodyParser::parse_indices(Intrinsic& intrinsic) {
  do {
    const Token key = lexer_.peek();
    const std::optional<Index> index = find_index(key.text);
    const bool applies = index && intrinsic.has(*index);
    if (context_.is_mesa && (!applies || *index == Index::format)) {
      context_.skip_item();
      continue;
    }
    if (!index) lexer_.fail_expected("the name of an index");
    lexer_.next();
    lexer_.expect("=");
    const uint32_t value = parse_index_value(*index);
    if (applies) {
      intrinsic.set(*index, value);
    } else {
      context_.add_finding(rule::kIntrinsic, key.line,
                           fmt::format("{} has no index {}", intrinsic.info().name, key.text));
    }
  } while (lexer_.accept(","));
  lexer_.expect(")");
}

uint32_t BodyParser::parse_index_value(Index index) {
  const std::string_view word = lexer_.peek().text;
  if (index == Index::value_type) {
    // Mesa's carry a width, as in float32.
    const auto base = kBaseTypeNames.find(word.substr(0, word.find_first_of("0123456789")));
    if (base && lexer_.accept(word)) return *base;
  }
  if (index == Index::interp_mode && lexer_.accept("INTERP_MODE_NONE")) return 0;
  if (const Spelling* spelling = index_spelling(index))
    return parse_spelled(context_, *spelling, fmt::format("a value of {}", index_key(index)));

  if (index == Index::reduction_op) {
    const std::optional<Op> op = op_from_name(word);
    if (!op) lexer_.fail_expected("an opcode");
    lexer_.next();
    return static_cast<uint32_t>(*op);
  }
  if (index == Index::write_mask && lexer_.at(TokenKind::identifier)) {
    Operand letters;
    parse_swizzle(letters);
    uint32_t mask = 0;
    for (unsigned i = 0; i < letters.swizzle_length; ++i) mask |= 1U << letters.swizzle[i];
    return mask;
  }
  return lexer_.expect_signed("a number", INT32_MIN, UINT32_MAX);
}

}  // namespace caprock::nir::text
