// The parser refuses what no pass could walk. What only breaks a rule is left to the validator.

#include <algorithm>
#include <limits>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "gallium/drivers/r600/sb/builder.h"
#include "gallium/drivers/r600/sb/text.h"

namespace caprock::r600::sb {
namespace {

constexpr uint32_t kMaxValueNumber = 1 << 22;
constexpr size_t kMaxNesting = 1024;

template <class Info>
const Info* find_named(std::span<const Info> infos, std::string_view name) {
  const auto found = std::ranges::find(infos, name, &Info::name);
  return found == infos.end() ? nullptr : &*found;
}

class Parser {
 public:
  Parser(std::string_view text, Chip chip)
      : lexer_(text, kTextFormat),
        shader_(std::make_unique<Shader>(chip, Stage::compute)),
        builder_(*shader_) {}

  std::unique_ptr<Shader> run() {
    builder_.move_to_end(*shader_->add_block(nullptr));
    for (lexer_.skip_newlines(); parse_declaration(); lexer_.skip_newlines())
      lexer_.expect_line_end();
    for (; !lexer_.at_end(); lexer_.skip_newlines()) {
      parse_line();
      lexer_.expect_line_end();
    }
    if (!open_.empty() || in_clause_) lexer_.fail_expected("'}'");
    shader_->analyze_control_flow();
    return std::move(shader_);
  }

 private:
  struct OpenRegion {
    uint64_t name;
    Region* region;
    bool is_if;
  };

  // Names such as `R12` and `KC3`.
  std::optional<uint32_t> accept_numbered(std::string_view prefix, uint32_t limit) {
    const std::string_view text = lexer_.peek().text;
    if (!lexer_.at(TokenKind::identifier) || !text.starts_with(prefix)) return std::nullopt;
    const std::optional<uint64_t> number = parse_unsigned(text.substr(prefix.size()));
    if (!number) return std::nullopt;
    if (*number >= limit) lexer_.fail("{} is beyond the last, {}{}", text, prefix, limit - 1);
    lexer_.next();
    return *number;
  }

  unsigned parse_letter(std::string_view letters, std::string_view what) {
    const std::string_view text = lexer_.peek().text;
    if (text.size() != 1 || letters.find(text) == std::string_view::npos)
      lexer_.fail_expected(what);
    lexer_.next();
    return letters.find(text);
  }

  unsigned parse_channel() {
    lexer_.expect(".");
    return parse_letter(kChannelNames, "a channel");
  }

  bool parse_declaration() {
    Shader& shader = *shader_;
    if (lexer_.accept("target")) {
      shader.chip = lexer_.accept("cayman") ? Chip::cayman : Chip::cypress;
      if (shader.chip == Chip::cypress) lexer_.expect("cypress");
    } else if (lexer_.accept("stage")) {
      shader.stage = lexer_.accept("vertex")     ? Stage::vertex
                     : lexer_.accept("fragment") ? Stage::fragment
                                                 : Stage::compute;
      if (shader.stage == Stage::compute) lexer_.expect("compute");
    } else if (lexer_.accept("fetch_shader")) {
      shader.calls_fetch_shader = true;
    } else if (lexer_.accept("safe_math")) {
      shader.safe_math = true;
    } else if (lexer_.accept("input_gprs")) {
      shader.reserved_gprs = lexer_.expect_unsigned("a register count", kFirstClauseTemp);
    } else if (lexer_.accept("scratch")) {
      shader.scratch_slots = lexer_.expect_unsigned("a slot count", kMaxScratchSlots);
    } else if (lexer_.accept("gprs")) {
      shader.gpr_count = lexer_.expect_unsigned("a register count", kFirstClauseTemp);
      shader.is_allocated = true;
    } else if (lexer_.accept("stack")) {
      shader.stack_entries = lexer_.expect_unsigned("an entry count", kMaxStackEntries);
    } else if (lexer_.accept("array")) {
      parse_array();
    } else if (lexer_.accept("input")) {
      parse_input();
    } else {
      return false;
    }
    return true;
  }

  void parse_array() {
    if (accept_numbered("A", kNumGprs * kChannels) != shader_->arrays.size())
      lexer_.fail("arrays must be numbered in order from A0");
    Array& array = shader_->arrays.emplace_back();
    lexer_.expect("[");
    array.size = lexer_.expect_unsigned("a size", kFirstClauseTemp);
    lexer_.expect("]");
    lexer_.expect(":");
    const Value place = parse_location();
    if (place.file != File::gpr ||
        (place.gpr != kNoGpr && place.gpr + array.size > kFirstClauseTemp))
      lexer_.fail("an array must lie in the general registers");
    array.gpr = place.gpr;
    array.chan = place.chan;
    array.initialized = lexer_.accept("initialized");
  }

  void parse_input() {
    const ValueId id = parse_value().id;
    const Value& value = shader_->values[id];
    if (value.file != File::gpr || value.gpr >= kFirstClauseTemp)
      lexer_.fail("an input needs a register");
    for (ValueId other : shader_->inputs)
      if (shader_->values[other].gpr == value.gpr && shader_->values[other].chan == value.chan)
        lexer_.fail("{} already holds an input", location_name(value));
    shader_->inputs.push_back(id);
    shader_->reserved_gprs = std::max<uint32_t>(shader_->reserved_gprs, value.gpr + 1);
  }

  Value parse_location() {
    if (lexer_.accept("LDS")) return {.file = File::lds_queue};
    Value place;
    if (const auto gpr = accept_numbered("R", kFirstClauseTemp)) {
      place.gpr = *gpr;
    } else if (const auto temp = accept_numbered("T", kNumGprs - kFirstClauseTemp)) {
      place.gpr = kFirstClauseTemp + *temp;
    } else if (const auto slot = accept_numbered("S", kMaxScratchSlots)) {
      place = {.gpr = static_cast<uint16_t>(*slot), .file = File::scratch};
    } else if (!lexer_.accept("__")) {
      lexer_.fail_expected("a register");
    }
    place.chan = parse_channel();
    return place;
  }

  Operand parse_value() {
    lexer_.expect("%");
    Operand operand = Operand::value(lexer_.expect_digits("a value's number", kMaxValueNumber));
    if (operand.id >= shader_->values.size()) shader_->values.resize(operand.id + 1);
    if (!lexer_.accept(":")) return operand;
    if (lexer_.accept("PV"))
      operand.forward = static_cast<Forward>(parse_channel());
    else if (lexer_.accept("PS"))
      operand.forward = Forward::ps;
    else if (lexer_.accept("DOT"))
      operand.forward = Forward::dot;
    else
      place(operand.id, parse_location());
    return operand;
  }

  void place(ValueId id, const Value& place) {
    Value& value = shader_->values[id];
    if (const std::string known = location_name(value);
        !known.empty() && known != location_name(place))
      lexer_.fail("%{} is in {} elsewhere", id, known);
    value.file = place.file;
    value.gpr = place.gpr;
    value.chan = place.chan;
  }

  Operand parse_element(uint32_t array) {
    lexer_.expect("[");
    const uint64_t index = lexer_.expect_unsigned("an element's number");
    if (index >= shader_->arrays[array].size) lexer_.fail("A{} has no element {}", array, index);
    lexer_.expect("]");
    return Operand::element(array, index);
  }

  std::optional<uint32_t> accept_array() {
    const auto array = accept_numbered("A", UINT32_MAX);
    if (array >= shader_->arrays.size()) lexer_.fail("A{} is not declared", *array);
    return array;
  }

  Operand parse_bare_operand() {
    if (lexer_.at("%")) return parse_value();
    if (lexer_.accept("_")) return {};
    if (lexer_.at(TokenKind::number)) {
      if (lexer_.peek().text.find('.') == std::string_view::npos)
        return Operand::literal(lexer_.expect_unsigned("32 bits", UINT32_MAX));
      return Operand::real(static_cast<float>(lexer_.expect_float("a number")));
    }
    if (const auto bank = accept_numbered("KC", kNumConstantBuffers)) {
      lexer_.expect("[");
      const unsigned constant =
          lexer_.expect_unsigned("a constant's number", kConstantsPerBuffer - 1);
      lexer_.expect("]");
      return Operand::kcache(*bank, kChannels * constant + parse_channel());
    }
    if (const auto number = accept_numbered("Param", kNumParameters))
      return Operand::parameter(*number, parse_channel());
    if (const auto selected = accept_numbered("SEL", sel::kZero))
      return Operand::special(*selected);
    if (const auto array = accept_array()) return parse_element(*array);
    lexer_.fail_expected("an operand");
  }

  Operand parse_operand() {
    const bool neg = lexer_.accept("-");
    const bool abs = lexer_.accept("|");
    const bool is_integer =
        lexer_.at(TokenKind::number) && lexer_.peek().text.find('.') == std::string_view::npos;
    const Operand bare = parse_bare_operand();
    if (abs) lexer_.expect("|");
    if (neg && is_integer) return Operand::literal(-bare.id);
    Operand operand = bare.modified(abs, neg);
    operand.forward = bare.forward;
    return operand;
  }

  // Structure.

  void parse_line() {
    if (lexer_.accept("}")) return close();
    if (builder_.block().jump != Jump::none) lexer_.fail_expected("'}' after a jump");
    if (!in_group_ && in_clause_ && lexer_.accept("group")) {
      in_group_ = begins_group_ = true;
      return lexer_.expect("{");
    }
    if (in_clause_) return parse_instr();
    if (lexer_.accept("clause")) {
      in_clause_ = begins_clause_ = true;
      return lexer_.expect("{");
    }
    if (lexer_.accept("region")) return open_region();
    if (lexer_.accept("depart")) return parse_jump(Jump::depart);
    if (lexer_.accept("repeat")) return parse_jump(Jump::repeat);
    parse_instr();
  }

  void open_region() {
    if (open_.size() == kMaxNesting) lexer_.fail("regions nest more than {} deep", kMaxNesting);
    lexer_.expect("#");
    const uint64_t name = lexer_.expect_unsigned("a region's number");
    lexer_.expect("{");
    Lexer ahead = lexer_;
    ahead.skip_newlines();
    const bool is_if = ahead.accept("if");
    if (is_if) {
      const Instr* last = builder_.block().instrs.last();
      while (last && !last->is(AluFamily::pred) && last->in_group() && !last->begins_group)
        last = last->prev;
      if (!last || !last->is(AluFamily::pred))
        ahead.fail("a PRED_SET must come just before the region of an if");
      lexer_ = ahead;
      lexer_.expect("{");
    }
    open_.push_back({name, is_if ? &builder_.begin_if() : &builder_.begin_loop(), is_if});
  }

  // Hardware can leave the innermost region or loop, and repeat the innermost loop.
  void parse_jump(Jump kind) {
    lexer_.expect("#");
    const uint64_t name = lexer_.expect_unsigned("a region's number");
    const auto loop =
        std::find_if(open_.rbegin(), open_.rend(), [](const OpenRegion& o) { return !o.is_if; });
    if (loop != open_.rend() && loop->name == name) return builder_.jump(kind, *loop->region);
    if (kind == Jump::depart && !open_.empty() && open_.back().name == name)
      return builder_.jump(kind, *open_.back().region);
    lexer_.fail("#{} is neither the innermost loop nor, to depart, the innermost region", name);
  }

  void close() {
    if (in_clause_) {
      if (in_group_ ? begins_group_ : begins_clause_)
        lexer_.fail("a clause or group cannot be empty");
      (in_group_ ? in_group_ : in_clause_) = false;
      return;
    }
    if (open_.empty()) lexer_.fail("there is nothing to close");
    if (builder_.block().jump == Jump::none)
      lexer_.fail("a list in a region must end in depart or repeat");
    Region& region = *open_.back().region;
    if (open_.back().is_if && !region.otherwise) return builder_.begin_else(region);
    builder_.end_region(region);
    open_.pop_back();
  }

  // Instructions.

  void parse_instr() {
    Instr& instr = *shader_->make_instr(InstrKind::alu, 0);
    instr.line = lexer_.line();
    instr.block = &builder_.block();
    instr.in_clause = in_clause_;
    instr.begins_clause = std::exchange(begins_clause_, false);
    instr.begins_group = std::exchange(begins_group_, false);
    if (in_group_) {
      instr.slot = parse_letter(kSlotNames, "a slot");
      lexer_.expect(":");
    }
    parse_results(instr);
    parse_opcode(instr);
    parse_sources(instr);
    while (!lexer_.at_line_end()) parse_attribute(instr);
    if (instr.kind == InstrKind::fetch) instr.num_dsts = kChannels;
    if (!has_valid_shape(instr))
      lexer_.fail("these results and operands do not suit the instruction");
    if (instr.kind == InstrKind::phi && (in_clause_ || !instr.block->instrs.empty()))
      lexer_.fail("a phi must come first in a loop, or first after a region");
    (instr.kind == InstrKind::phi ? instr.block->phis : instr.block->instrs).push_back(&instr);
  }

  void parse_results(Instr& instr) {
    if (const auto array = accept_array()) {
      instr.dst_element = parse_element(*array);
      return lexer_.expect("=");
    }
    if (!lexer_.at("%") && !lexer_.at("_")) return;
    do {
      if (instr.num_dsts == kChannels) lexer_.fail("an instruction has at most four results");
      const ValueId id = instr.dst[instr.num_dsts++] =
          lexer_.accept("_") ? kNoValue : parse_value().id;
      if (id == kNoValue) continue;
      if (shader_->values[id].def || std::ranges::count(shader_->inputs, id))
        lexer_.fail("%{} is defined twice", id);
      shader_->values[id].def = &instr;
    } while (lexer_.accept(","));
    lexer_.expect("=");
  }

  void parse_opcode(Instr& instr) {
    const Token where = lexer_.peek();
    const std::string_view name = lexer_.expect_identifier("an opcode");
    if (name == "phi" || name == "loop_phi") {
      instr.kind = InstrKind::phi;
    } else if (name == "spill" || name == "reload") {
      instr.kind = name == "spill" ? InstrKind::spill : InstrKind::reload;
    } else if (const AluInfo* alu = find_named(alu_op_values(), name);
               alu && is_supported(shader_->chip, alu->value)) {
      instr.op = alu->value;
    } else if (const FetchInfo* fetch = find_named(fetch_op_values(), name)) {
      instr.kind = InstrKind::fetch;
      instr.fetch = shader_->arena.make<FetchInst>(FetchInst{.op = fetch->value});
    } else if (const CfInfo* cf = find_named(cf_op_values(), name);
               cf && (cf->kind >= CfKind::export_ || cf->value == CfOp::wait_ack)) {
      instr.kind = InstrKind::write;
      instr.cf = shader_->arena.make<CfInst>(CfInst{.op = cf->value});
      if (cf->kind != CfKind::rat) return;
      lexer_.expect(".");
      const RatOpInfo* rat = find_named(rat_op_values(), lexer_.peek().text);
      if (!rat) lexer_.fail_expected("a RAT operation");
      lexer_.next();
      instr.cf->rat_op = rat->value;
    } else {
      Lexer::fail_at(where, "sb has no instruction {} on {}", name, chip_name(shader_->chip));
    }
  }

  void parse_sources(Instr& instr) {
    std::vector<Operand> sources;
    const bool has_none = instr.kind == InstrKind::write
                              ? instr.cf->op == CfOp::wait_ack
                              : instr.kind == InstrKind::alu && instr.op == AluOp::group_barrier;
    if (!has_none && !lexer_.at("@") && !lexer_.at_line_end()) {
      do sources.push_back(parse_operand());
      while (lexer_.accept(","));
    }
    for (; instr.num_indices < 2 && lexer_.accept("@"); ++instr.num_indices)
      sources.push_back(parse_operand());
    instr.num_srcs = sources.size();
    sources.resize(std::max<size_t>(sources.size(), 3));
    instr.src = shader_->arena.copy(std::span<const Operand>(sources)).data();
  }

  void parse_attribute(Instr& instr) {
    const Token where = lexer_.peek();
    const std::string_view wanted = lexer_.expect_identifier("an attribute");
    bool found = false;
    const auto read = [&]<class Field>(std::string_view name, Field& field,
                                       int limit = UINT16_MAX) {
      if (name != wanted) return;
      found = true;
      if constexpr (!std::is_same_v<Field, bool>) lexer_.expect("=");
      if constexpr (std::is_same_v<Field, bool>)
        field = true;
      else if constexpr (std::is_enum_v<Field>)
        field = static_cast<Field>(lexer_.expect_unsigned("a mode", 2));
      else
        field = lexer_.expect_signed("a number", std::numeric_limits<Field>::min(),
                                     std::min<int>(limit, std::numeric_limits<Field>::max()));
    };
    if (instr.kind == InstrKind::fetch) {
      for_each_field(*instr.fetch, read);
      read("ordered", instr.ordered);
    } else if (instr.kind == InstrKind::write) {
      for_each_field(*instr.cf, read);
    } else if (instr.kind == InstrKind::alu) {
      read("clamp", instr.clamp);
      read("omod", instr.omod, 3);
      constexpr std::string_view kSwizzleNames[] = {"bs", "bs1", "bs2", "bs3"};
      for (unsigned i = 0; i < kChannels; ++i) read(kSwizzleNames[i], instr.bank_swizzles[i], 5);
    }
    if (!found) Lexer::fail_at(where, "the instruction has no attribute '{}'", wanted);
  }

  bool has_valid_shape(const Instr& instr) const {
    const size_t sources = instr.data_srcs().size();
    const size_t elements =
        instr.dst_element.is_element() + std::ranges::count_if(instr.srcs(), &Operand::is_element);
    const bool has_one_result = instr.num_dsts == 1 && instr.dst[0] != kNoValue;
    if (elements > instr.is(AluOp::mov)) return false;
    switch (instr.kind) {
      case InstrKind::alu:
        if (instr.op == AluOp::set_cf_idx0 || instr.op == AluOp::set_cf_idx1)
          return instr.num_srcs == 1 && instr.num_dsts == 0;
        if (instr.num_indices > elements || sources != source_count(instr.op)) return false;
        if (instr.dst_element.is_element()) return true;
        return result_count(instr.op) == 1 ? has_one_result
                                           : instr.num_dsts == result_count(instr.op);
      case InstrKind::fetch:
        if (instr.fetch->info().kind != FetchKind::texture) return sources == 1;
        return sources == kChannels || sources == 2 * kChannels || sources == 3 * kChannels;
      case InstrKind::write: {
        const CfKind kind = instr.cf->info().kind;
        return instr.num_dsts == 0 && instr.cf->type <= (kind == CfKind::export_ ? 2 : 3) &&
               sources == (kind == CfKind::flow      ? 0
                           : kind == CfKind::export_ ? 1
                                                     : 2) *
                              kChannels;
      }
      case InstrKind::phi: return has_one_result && instr.num_indices == 0;
      default:
        return has_one_result && instr.num_srcs == 1 && sources == 1 && instr.src[0].is_value();
    }
  }

  Lexer lexer_;
  std::unique_ptr<Shader> shader_;
  Builder builder_;
  std::vector<OpenRegion> open_;
  bool in_clause_ = false;
  bool in_group_ = false;
  bool begins_clause_ = false;
  bool begins_group_ = false;
};

}  // namespace

std::unique_ptr<Shader> parse(std::string_view text, Chip chip) { return Parser(text, chip).run(); }

}  // namespace caprock::r600::sb
