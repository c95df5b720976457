#include "compiler/nir/text/instr_printer.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/core.h>

#include "compiler/nir/text/spelling.h"
#include "util/bits.h"
#include "util/half.h"

namespace caprock::nir {
namespace {

constexpr uint32_t kUnnumbered = UINT32_MAX;

void add_item(std::string& list, std::string_view item) {
  if (!list.empty()) list += ", ";
  list += item;
}

double as_float(uint64_t bits, unsigned bit_size) {
  if (bit_size == 16) return half_to_float(bits);
  return bit_size == 32 ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                        : std::bit_cast<double>(bits);
}

// Constants have no type. Small integers are denormals as floats, and negative ones NaNs.
bool looks_like_float(uint64_t bits, unsigned bit_size) {
  const double magnitude = bit_size >= 16 ? std::fabs(as_float(bits, bit_size)) : 0;
  return magnitude >= 1e-4 && magnitude <= 1e9;
}

std::string component_text(uint64_t bits, unsigned bit_size, bool is_float) {
  if (bit_size == 1) return bits ? "true" : "false";
  if (is_float && bit_size >= 16) return fmt::format("{:f}", as_float(bits, bit_size));
  return fmt::format("{:#x}", bits);
}

std::string load_const(const LoadConst& constant) {
  std::string exact;
  std::string readable;
  for (unsigned i = 0; i < constant.num_components; ++i) {
    const uint64_t bits = constant.value[i];
    add_item(exact, constant.bit_size == 1 ? component_text(bits, 1, false)
                                           : fmt::format("0x{:0{}x}", bits, constant.bit_size / 4));
    add_item(readable, looks_like_float(bits, constant.bit_size)
                           ? component_text(bits, constant.bit_size, true)
                           : fmt::format("{}", sign_extend(bits, constant.bit_size)));
  }
  if (constant.bit_size == 1) return fmt::format("load_const ({})", exact);
  if (constant.num_components == 1) return fmt::format("load_const ({} = {})", exact, readable);
  return fmt::format("load_const ({}) = ({})", exact, readable);
}

// A use of a constant or undefined value, in the parser's syntax for literals.
std::string literal(const Def& def, Swizzle swizzle, unsigned count) {
  const auto* constant = def.as<LoadConst>();
  if (!constant) return "undef";
  std::string text;
  for (unsigned i = 0; i < count; ++i) {
    const uint64_t bits = swizzle[i] < def.num_components ? constant->value[swizzle[i]] : 0;
    add_item(text, component_text(bits, def.bit_size, false));
  }
  if (count > 1) text = fmt::format("({})", text);
  return def.bit_size == 32 || def.bit_size == 1 ? text : fmt::format("{}:{}", text, def.bit_size);
}

std::string index_text(const Intrinsic& intrinsic, Index index) {
  const uint32_t value = intrinsic.get(index);
  if (const Spelling* spelling = index_spelling(index)) return spelling->name(value);
  if (index == Index::reduction_op && value < kNumOps)
    return std::string(op_info(static_cast<Op>(value)).name);
  if (index != Index::write_mask || !value || value >> kMaxComponents)
    return fmt::format("{}", value);
  std::string letters;
  for (const unsigned bit : set_bits(value))
    letters += component_letters(std::bit_width(value))[bit];
  return letters;
}

// Its name where that tells it from the others, else its number.
std::string field_name(const Deref& deref) {
  const Deref* parent = deref.src[0].def ? deref.parent_deref() : nullptr;
  if (parent && parent->type && deref.field < parent->type->fields.size()) {
    const std::span<const StructField> fields = parent->type->fields;
    const std::string_view name = fields[deref.field].name;
    if (spell_name(name) == name &&
        &*std::ranges::find(fields, name, &StructField::name) == &fields[deref.field])
      return std::string(name);
  }
  return fmt::format("{}", deref.field);
}

}  // namespace

std::string size_name(unsigned num_components, unsigned bit_size) {
  return num_components == 1 ? fmt::format("{}", bit_size)
                             : fmt::format("{}x{}", bit_size, num_components);
}

InstrPrinter::InstrPrinter(const Function& function, Names& names, PrintOptions options)
    : function_(function),
      names_(names),
      options_(options),
      value_numbers_(function.num_defs, kUnnumbered) {
  uint32_t values = 0;
  for (const Block& block : function.blocks()) {
    block_numbers_.emplace(&block, block_numbers_.size());
    for (const Instr& instr : block.instrs)
      if (instr.has_def() && !is_hidden(instr) && instr.index < function.num_defs)
        value_numbers_[instr.index] = values++;
  }
  block_numbers_.emplace(function.end_block, block_numbers_.size());
  name_width_ = fmt::formatted_size("%{}", values);
}

bool InstrPrinter::is_hidden(const Instr& instr) const {
  return options_.inline_constants &&
         (instr.kind == InstrKind::load_const || instr.kind == InstrKind::undef);
}

std::string InstrPrinter::divergence(bool divergent) const {
  if (!options_.annotations || !has_any(function_.valid_metadata, Metadata::divergence)) return "";
  return divergent ? "div " : "con ";
}

std::string InstrPrinter::result(const Instr* instr) const {
  constexpr size_t kSizeWidth = 6;
  if (!instr || !instr->has_def())
    return std::string(divergence(false).size() + kSizeWidth + name_width_ + 4, ' ');
  return fmt::format("{}{:{}} {:>{}} = ", divergence(instr->divergent),
                     size_name(instr->num_components, instr->bit_size), kSizeWidth,
                     value_name(instr), name_width_);
}

std::string InstrPrinter::operation(const Instr& instr) const {
  switch (instr.kind) {
    case InstrKind::alu: return alu(*instr.as<Alu>());
    case InstrKind::load_const: return load_const(*instr.as<LoadConst>());
    case InstrKind::undef: return "undefined";
    case InstrKind::phi: return phi(*instr.as<Phi>());
    case InstrKind::intrinsic: return intrinsic(*instr.as<Intrinsic>());
    case InstrKind::tex: return tex(*instr.as<Tex>());
    case InstrKind::deref: return deref(*instr.as<Deref>());
    case InstrKind::jump: return kJumpNames(instr.as<Jump>()->jump);
    case InstrKind::call:
      return fmt::format("call {}{}{}", names_.of(instr.as<Call>()->callee),
                         instr.num_srcs ? " " : "", source_list(instr));
  }
  return "";
}

std::string InstrPrinter::value_name(const Def* def) const {
  if (!def) return "%null";
  if (def->index < value_numbers_.size() && value_numbers_[def->index] != kUnnumbered)
    return fmt::format("%{}", value_numbers_[def->index]);
  return fmt::format("%removed{}", def->index);
}

std::string InstrPrinter::source(const Def* def, bool is_float) const {
  if (def && is_hidden(def->parent()))
    return literal(*def, Swizzle::identity(), def->num_components);
  const LoadConst* constant = def ? def->as<LoadConst>() : nullptr;
  if (!constant) return value_name(def);
  std::string values;
  for (unsigned i = 0; i < def->num_components; ++i)
    add_item(values, component_text(constant->value[i], def->bit_size, is_float));
  return fmt::format("{} ({})", value_name(def), values);
}

std::string InstrPrinter::source_list(const Instr& instr) const {
  std::string text;
  for (const Src& src : instr.srcs()) add_item(text, source(src.def));
  return text;
}

uint32_t InstrPrinter::block_number(const Block* block) const {
  const auto found = block_numbers_.find(block);
  return found == block_numbers_.end() ? kUnnumbered : found->second;
}

std::string InstrPrinter::block_name(const Block* block) const {
  const uint32_t number = block_number(block);
  return number == kUnnumbered ? "removed" : fmt::format("b{}", number);
}

std::string InstrPrinter::alu_source(const Alu& alu, unsigned i) const {
  const Src& src = alu.src[i];
  if (!src.def || i >= alu.info().num_inputs) return source(src.def);
  const unsigned count = std::min(alu.src_components(i), kMaxComponents);
  if (is_hidden(src.def->parent())) return literal(*src.def, src.swizzle, count);

  std::string text = source(src.def, alu.info().input_types[i].base == BaseType::float_);
  const bool in_order =
      !((src.swizzle.nibbles ^ Swizzle::identity().nibbles) & low_bits(4 * count));
  if (in_order && count == src.def->num_components) return text;
  unsigned reach = src.def->num_components;
  for (unsigned c = 0; c < count; ++c) reach = std::max(reach, src.swizzle[c] + 1U);
  text += '.';
  for (unsigned c = 0; c < count; ++c) text += component_letters(reach)[src.swizzle[c]];
  return text;
}

std::string InstrPrinter::alu(const Alu& alu) const {
  std::string sources;
  for (unsigned i = 0; i < alu.num_srcs; ++i) add_item(sources, alu_source(alu, i));
  return fmt::format("{}{}{}{} {}", alu.info().name, alu.exact ? "!" : "",
                     alu.no_signed_wrap ? ".nsw" : "", alu.no_unsigned_wrap ? ".nuw" : "", sources);
}

std::string InstrPrinter::phi(const Phi& phi) const {
  std::vector<const Src*> sorted;
  for (const Src& src : phi.srcs()) sorted.push_back(&src);
  std::ranges::stable_sort(sorted, {}, [this](const Src* src) { return block_number(src->pred); });
  std::string sources;
  for (const Src* src : sorted) add_item(sources, block_name(src->pred) + ": " + source(src->def));
  return sources.empty() ? "phi" : "phi " + sources;
}

std::string InstrPrinter::intrinsic(const Intrinsic& intrinsic) const {
  const IntrinsicInfo& info = intrinsic.info();
  const std::vector<OpaqueOperation>& opaque = function_.shader->opaque_operations;
  const std::string sources = fmt::format(" ({})", source_list(intrinsic));
  if (intrinsic.op == IntrinsicOp::opaque && intrinsic.param_idx() < opaque.size()) {
    const auto& [name, attributes] = opaque[intrinsic.param_idx()];
    return fmt::format("@?{}{}{}{}", name, sources, attributes.empty() ? "" : " ", attributes);
  }
  std::string indices;
  for (const Index index : std::span(info.indices.data(), info.num_indices))
    add_item(indices, fmt::format("{}={}", index_key(index), index_text(intrinsic, index)));
  return fmt::format("@{}{}{}", info.name, intrinsic.num_srcs ? sources : "",
                     indices.empty() ? "" : fmt::format(" ({})", indices));
}

std::string InstrPrinter::tex(const Tex& tex) const {
  std::vector<const Src*> sorted;
  for (const Src& src : tex.srcs()) sorted.push_back(&src);
  std::ranges::stable_sort(sorted, {}, [](const Src* src) { return src->tex_src; });
  std::string items;
  for (const Src* src : sorted)
    add_item(items, fmt::format("{} ({})", source(src->def), kTexSrcNames(src->tex_src)));
  if (tex.op == TexOp::tg4 || tex.component)
    add_item(items, fmt::format("{} (gather_component)", tex.component));
  add_item(items, fmt::format("{} (texture), {} (sampler)", tex.texture_index, tex.sampler_index));
  add_item(items, kDimNames(tex.dim));
  if (tex.is_array) add_item(items, "array");
  if (tex.is_shadow) add_item(items, "shadow");
  if (tex.non_uniform) add_item(items, "non-uniform");
  return fmt::format("({}{}){} {}", kBaseTypeNames(tex.dest_type), tex.bit_size,
                     kTexOpNames(tex.op), items);
}

std::string InstrPrinter::deref(const Deref& deref) const {
  const auto operand = [&](unsigned i) {
    return source(i < deref.num_srcs ? deref.src[i].def : nullptr);
  };
  const std::string& type = names_.of(deref.type);
  std::string link;
  std::string layout;
  switch (deref.deref_kind) {
    case DerefKind::var: link = "&" + names_.of(deref.var); break;
    case DerefKind::array:
    case DerefKind::ptr_as_array: link = fmt::format("&(*{})[{}]", operand(0), operand(1)); break;
    case DerefKind::struct_:
      link = fmt::format("&{}->{}", operand(0), deref.num_srcs ? field_name(deref) : "");
      break;
    case DerefKind::cast:
      link = fmt::format("({} *){}", type, operand(0));
      layout = fmt::format("  (ptr_stride={}, align_mul={})", deref.ptr_stride, deref.align_mul);
      break;
  }
  return fmt::format("{} {} ({} {}){}", kDerefNames(deref.deref_kind), link, kModeNames(deref.mode),
                     type, layout);
}

}  // namespace caprock::nir
