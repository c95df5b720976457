#include "nouveau/codegen/ir/parse.h"

#include <bit>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "nouveau/codegen/ir/syntax.h"

namespace caprock::nouveau {
namespace {

constexpr uint32_t kMaxValues = 1 << 22;
constexpr uint32_t kMaxRegister = 1 << 17;
constexpr size_t kMaxSources = 1 << 16;

// Takes a name of one or two words.
bool accept_words(Lexer& lexer, std::string_view name) {
  if (name.empty()) return false;
  const size_t space = name.find(' ');
  if (space == std::string_view::npos) return lexer.accept(name);
  Lexer ahead = lexer;
  if (!ahead.accept(name.substr(0, space)) || !ahead.accept(name.substr(space + 1))) return false;
  lexer = ahead;
  return true;
}

template <class Info>
auto accept_name(Lexer& lexer, std::span<const Info> table)
    -> std::optional<decltype(Info::value)> {
  for (const Info& info : table)
    if (info.name.starts_with(lexer.peek().text) && accept_words(lexer, info.name))
      return info.value;
  return std::nullopt;
}

template <class Info>
auto expect_name(Lexer& lexer, std::span<const Info> table, std::string_view what) {
  const auto value = accept_name(lexer, table);
  if (!value) lexer.fail_expected(what);
  return *value;
}

// A register as the text shows it. Which value it is may only be known at the end of the line.
struct Mention {
  Token token;
  File file = File::gpr;
  uint8_t size = 4;
  uint32_t number = 0;
  bool allocated = false;
};

class FunctionParser {
 public:
  FunctionParser(Lexer& lexer, Function& function) : lexer_(lexer), function_(function) {}

  void run() {
    if (at_function()) header();
    for (lexer_.skip_newlines(); !lexer_.at_end() && !at_function(); lexer_.skip_newlines()) {
      if (lexer_.at("BB"))
        block_header();
      else if (lexer_.accept("->"))
        edge();
      else if (lexer_.accept("printing"))
        lexer_.rest_of_line();
      else if (lexer_.accept("livei"))
        live_interval();
      else
        instruction();
      lexer_.expect_line_end();
    }
    finish();
  }

 private:
  struct NamedBlock {
    BasicBlock* block = nullptr;
    Token first_mention;
    bool defined = false;
  };

  bool at_function() const {
    Lexer ahead = lexer_;
    return ahead.at(TokenKind::identifier) && ahead.next().text != "BB" && ahead.at(":");
  }

  void header() {
    function_.name = function_.arena.copy(lexer_.next().text);
    lexer_.expect(":");
    function_.label = static_cast<int32_t>(lexer_.expect_signed("a label", INT32_MIN, INT32_MAX));
    lexer_.expect("(");
    if (lexer_.accept("out"))
      while (at_value()) outs_.push_back(mentions_[mention()]);
    lexer_.accept(",");
    if (lexer_.accept("in"))
      while (at_value()) function_.ins.push_back(resolve(mentions_[mention()], std::nullopt, true));
    lexer_.expect(")");
    if (lexer_.accept(";")) {
      if (const auto bytes = setting("arrays", 1 << 24)) function_.array_bytes = *bytes;
      if (const auto reg = setting("stack", kZeroUniform))
        function_.stack_pointer = resolve({{}, File::uniform, 4, *reg, true}, std::nullopt, false);
    }
    lexer_.expect_line_end();
  }

  std::optional<uint32_t> setting(std::string_view name, uint32_t max) {
    if (!lexer_.accept(name)) return std::nullopt;
    lexer_.expect("=");
    return lexer_.expect_unsigned("a number", max);
  }

  NamedBlock& block_name() {
    const Token token = lexer_.peek();
    lexer_.expect("BB");
    lexer_.expect(":");
    const auto id = static_cast<uint32_t>(lexer_.expect_unsigned("a block's number", UINT32_MAX));
    NamedBlock& named = blocks_[id];
    if (!named.block) {
      named = {function_.make_block(), token};
      named.block->id = id;
    }
    return named;
  }

  void open(BasicBlock* block) {
    block->index = function_.blocks.size();
    block->line = lexer_.line();
    function_.blocks.push_back(block);
  }

  void block_header() {
    const Token token = lexer_.peek();
    NamedBlock& named = block_name();
    if (std::exchange(named.defined, true))
      Lexer::fail_at(token, "BB:{} is defined twice", named.block->id);
    open(named.block);
    if (!lexer_.accept("(")) return;
    states_cfg_ = true;
    lexer_.expect_unsigned("a count");
    for (std::string_view text : {"instructions", ")", "-"}) lexer_.expect(text);
    if (lexer_.accept("idom")) {
      lexer_.expect("=");
      named.block->idom = block_name().block;
      lexer_.expect(",");
    }
    for (std::string_view text : {"df", "=", "{"}) lexer_.expect(text);
    while (!lexer_.accept("}"))
      named.block->frontier.push_back(function_.arena, block_name().block);
  }

  BasicBlock& current() {
    if (function_.blocks.empty()) {
      NamedBlock& first = blocks_[0];
      if (!first.block) first.block = function_.make_block();
      first.block->id = 0;
      first.defined = true;
      open(first.block);
    }
    return *function_.blocks.back();
  }

  void edge() {
    states_cfg_ = true;
    BasicBlock& from = current();
    BasicBlock* to = block_name().block;
    lexer_.expect("(");
    from.successors.push_back(function_.arena,
                              {to, expect_name(lexer_, edge_type_values(), "an edge type")});
    to->predecessors.push_back(function_.arena, &from);
    lexer_.expect(")");
  }

  void live_interval() {
    lexer_.expect("(%");
    LiveInterval& interval = function_.live_intervals.emplace_back();
    interval.value = lexer_.expect_unsigned("a value's number", kMaxValues);
    lexer_.expect("):");
    while (lexer_.accept("[")) {
      const auto begin = static_cast<uint32_t>(lexer_.expect_unsigned("a position", UINT32_MAX));
      interval.ranges.push_back(
          {begin, static_cast<uint32_t>(lexer_.expect_unsigned("a position", UINT32_MAX))});
      lexer_.expect(")");
    }
  }

  bool at_value() const { return lexer_.at("%") || lexer_.at("$"); }

  // Returns its index in `mentions_`, which stands in for the value until the line ends.
  ValueId mention() {
    Mention found{lexer_.peek()};
    if (!at_value()) lexer_.fail_expected("a register");
    found.allocated = lexer_.next().text == "$";
    const std::string_view name = lexer_.expect_identifier("a register's name");
    const size_t letter =
        kFileLetters.substr(0, static_cast<size_t>(File::immediate)).find(name[0]);
    const size_t digits = std::min(name.find_first_not_of("0123456789", 1), name.size());
    const std::optional<uint64_t> number = parse_unsigned(name.substr(1, digits - 1));
    if (letter == std::string_view::npos || !number ||
        *number >= (found.allocated ? kMaxRegister : kMaxValues))
      Lexer::fail_at(found.token, "'{}' is no register", name);
    found.file = static_cast<File>(letter);
    found.number = *number;
    read_size(found, name.substr(digits));
    if (is_preassigned(found.file) && !found.allocated)
      Lexer::fail_at(found.token, "uniform and barrier registers are written with $");
    mentions_.push_back(found);
    return mentions_.size() - 1;
  }

  static void read_size(Mention& found, std::string_view suffix) {
    const bool is_predicate = found.file == File::predicate;
    const bool is_half = found.file == File::gpr &&
                         (found.allocated ? suffix == "l" || suffix == "h" : suffix == "s");
    if (suffix.empty())
      found.size = is_predicate ? 1 : 4;
    else if (suffix == "d" || suffix == "q")
      found.size = (suffix == "d" ? 2 : 4) * (is_predicate ? 1 : 4);
    else if (is_half || (suffix == "t" && !is_predicate))
      found.size = is_half ? 2 : 12;
    else
      Lexer::fail_at(found.token, "'{}' is no size of this register", suffix);
    if (is_half && found.allocated) found.number = 2 * found.number + (suffix == "h");
  }

  // Values without a name are numbered from kMaxValues until the function ends.
  ValueId resolve(const Mention& mention, std::optional<uint32_t> name, bool defines) {
    Value shown{
        .reg = mention.allocated ? static_cast<int32_t>(mention.number) : Value::kUnallocated,
        .file = mention.file,
        .size = mention.size};
    if (mention.allocated && !is_preassigned(mention.file) && function_.phase == Phase::ssa)
      function_.phase = Phase::allocated;
    if (mention.file == File::spill)
      function_.spill_slots = std::max(function_.spill_slots, mention.number + 1);
    const std::tuple key(mention.file, mention.number, mention.size);
    if (mention.allocated && !name) {
      const auto [held, is_new] = holders_.try_emplace(key);
      if (is_new || (defines && !is_preassigned(mention.file))) {
        held->second = kMaxValues + unnamed_.size();
        unnamed_.push_back(shown);
      }
      return held->second;
    }
    const ValueId id = name.value_or(mention.number);
    if (!mention.allocated && id != mention.number) shown.join = mention.number;
    if (mention.allocated && defines) holders_[key] = id;
    if (id >= function_.values.size()) function_.values.resize(id + 1);
    Value& value = function_.values[id];
    if (value.file == File::none) value = shown;
    if (value.file != shown.file || value.size != shown.size || value.reg != shown.reg)
      Lexer::fail_at(mention.token, "%{} was a different register before", id);
    return id;
  }

  Operand immediate(DataType type) {
    uint64_t bits = 0;
    if (type == DataType::f32 || type == DataType::f64) {
      const double value = lexer_.expect_float("a number");
      bits = type == DataType::f64 ? std::bit_cast<uint64_t>(value)
                                   : std::bit_cast<uint32_t>(static_cast<float>(value));
      if (lexer_.accept("="))
        bits = lexer_.expect_unsigned("the number's bits",
                                      type == DataType::f64 ? UINT64_MAX : UINT32_MAX);
    } else if (size_of(type) > 4 || type == DataType::none || type == DataType::f16) {
      bits = lexer_.expect_unsigned("a source");
    } else {
      bits = static_cast<uint32_t>(lexer_.expect_signed("a source", INT32_MIN, UINT32_MAX));
    }
    Operand operand = Operand::immediate(bits);
    operand.second = bits >> 32;
    return operand;
  }

  Operand system_value() {
    lexer_.expect("[");
    Operand operand =
        Operand::system_value(expect_name(lexer_, semantic_values(), "a system value"));
    lexer_.expect(":");
    operand.bits = lexer_.expect_unsigned("an index", UINT32_MAX);
    if (lexer_.accept("+")) operand.value = mention();
    lexer_.expect("]");
    return operand;
  }

  Operand symbol() {
    const Token token = lexer_.next();
    const size_t letter = kFileLetters.find(token.text[0], static_cast<size_t>(File::constant));
    const std::optional<uint64_t> index =
        token.text.size() > 1 ? parse_unsigned(token.text.substr(1)) : 0;
    if (letter == std::string_view::npos || !index || *index > UINT16_MAX)
      Lexer::fail_at(token, "expected a source, found '{}'", token.text);
    Operand operand = Operand::symbol(static_cast<File>(letter), 0);
    operand.index = *index;
    lexer_.expect("[");
    if (at_value()) operand.value = mention();
    if (operand.value != kNoValue && lexer_.accept("][")) {
      operand.second = operand.value;
      operand.value = at_value() ? mention() : kNoValue;
    }
    lexer_.accept("+");
    operand.bits = lexer_.expect_signed("an offset", INT32_MIN, INT32_MAX);
    lexer_.expect("]");
    return operand;
  }

  bool accept_dash() {
    Lexer ahead = lexer_;
    if (!ahead.accept("-") || !(ahead.peek().spaced || ahead.at_line_end())) return false;
    lexer_ = ahead;
    return true;
  }

  Operand source(DataType type) {
    Modifier modifiers = Modifier::none;
    for (const NamedModifier& named : kModifierNames)
      if (lexer_.accept(named.name)) modifiers |= named.modifier;
    Operand operand;
    if (at_value()) {
      operand.value = mention();
      operand.file = mentions_.back().file;
    } else if (lexer_.accept("sv")) {
      operand = system_value();
    } else if (lexer_.at(TokenKind::identifier) && !lexer_.at("inf") && !lexer_.at("nan")) {
      operand = symbol();
    } else if (!accept_dash()) {
      operand = immediate(type);
    }
    operand.modifiers = modifiers;
    return operand;
  }

  void flag(Instruction& instruction, std::string_view name, Trait trait) {
    if (lexer_.accept(name)) instruction.traits |= trait;
  }

  // `join`, `not` and `sat` are opcodes too; what follows them decides.
  void prefix(Instruction& instruction) {
    if (Lexer ahead = lexer_; ahead.accept("join")) {
      if (ahead.at(TokenKind::identifier) && !ahead.at("BB"))
        flag(instruction, "join", Trait::join);
      if ((ahead.accept("%") || ahead.accept("$")) && !ahead.peek().text.starts_with('b'))
        flag(instruction, "join", Trait::join);
    }
    Lexer ahead = lexer_;
    const std::optional<CondCode> condition =
        ahead.accept("not") ? CondCode::eq : accept_name(ahead, cond_code_values());
    if (ahead.at("%") || ahead.at("$")) {
      lexer_ = ahead;
      instruction.guard = mention();
      instruction.guard_condition = condition.value_or(
          mentions_.back().file == File::predicate ? CondCode::ne : CondCode::always);
    }
    if (ahead = lexer_; ahead.accept("sat") && accept_name(ahead, op_values()))
      flag(instruction, "sat", Trait::saturate);
    instruction.op = expect_name(lexer_, op_values(), "an opcode");
  }

  void flow(Instruction& instruction) {
    flag(instruction, "ind", Trait::indirect);
    flag(instruction, "abs", Trait::absolute);
    if (instruction.op != Op::call) {
      if (lexer_.at("BB")) instruction.target = block_name().block;
    } else if (at_function()) {
      auto* callee = function_.arena.make<Callee>();
      callee->name = function_.arena.copy(lexer_.next().text);
      lexer_.expect(":");
      callee->label = static_cast<int32_t>(lexer_.expect_signed("a label", INT32_MIN, INT32_MAX));
      instruction.callee = callee;
    }
  }

  uint32_t texture_index(char letter, uint32_t max) {
    lexer_.expect("$");
    const Token token = lexer_.next();
    const auto index =
        token.text.starts_with(letter) ? parse_unsigned(token.text.substr(1)) : std::nullopt;
    if (!index || *index > max)
      Lexer::fail_at(token, "expected ${}0 to ${}{}", letter, letter, max);
    return *index;
  }

  void operation(Instruction& instruction) {
    if (instruction.op == Op::linterp || instruction.op == Op::pinterp) {
      instruction.place = accept_name(lexer_, interp_place_values()).value_or(InterpPlace::center);
      instruction.interp = expect_name(lexer_, interp_mode_values(), "an interpolation mode");
    }
    const std::span<const std::string_view> names = sub_op_names(instruction.info().sub_ops);
    instruction.sub_op =
        std::ranges::find_if(names,
                             [&](std::string_view name) { return accept_words(lexer_, name); }) -
        names.begin();
    if (instruction.sub_op == names.size()) instruction.sub_op = 0;
    if (lexer_.accept("(")) {
      for (std::string_view text : {"SUBOP", ":"}) lexer_.expect(text);
      instruction.sub_op = lexer_.expect_unsigned("a sub-operation", UINT16_MAX);
      lexer_.expect(")");
    }
    flag(instruction, "patch", Trait::per_patch);
    if (instruction.info().kind == OpKind::texture) {
      instruction.texture.target = expect_name(lexer_, tex_target_values(), "a texture target");
      instruction.texture.resource = texture_index('r', UINT16_MAX);
      instruction.texture.sampler = texture_index('s', UINT8_MAX);
    }
    if (lexer_.accept("x2")) {
      lexer_.expect("^");
      instruction.post_factor =
          static_cast<int8_t>(lexer_.expect_signed("an exponent", INT8_MIN, INT8_MAX));
    }
    flag(instruction, "dnz", Trait::dnz);
    flag(instruction, "ftz", Trait::ftz);
    instruction.type = expect_name(lexer_, data_type_values(), "a type");
  }

  void results(Instruction& instruction) {
    if (lexer_.accept("{")) {
      while (!lexer_.accept("}")) {
        if (instruction.defs.full()) lexer_.fail("an instruction has at most four results");
        instruction.defs.push_back(mention());
      }
    } else if (instruction.info().kind != OpKind::flow && !lexer_.accept("#")) {
      instruction.defs.push_back(mention());
    }
  }

  std::vector<uint32_t> annotations(Instruction& instruction) {
    std::vector<uint32_t> names;
    if (!lexer_.accept(";")) return names;
    if (const auto mask = setting("mask", 0xf)) instruction.texture.mask = *mask;
    if (const auto component = setting("component", 3)) instruction.texture.component = *component;
    for (const NamedTrait& named : kAnnotatedTraits) flag(instruction, named.name, named.trait);
    if (const auto stall = setting("stall", kMaxStall)) {
      instruction.control.stall = *stall;
      is_scheduled_ = true;
    }
    instruction.control.write_barrier = setting("write", kScoreboards - 1).value_or(kNoScoreboard);
    instruction.control.read_barrier = setting("read", kScoreboards - 1).value_or(kNoScoreboard);
    instruction.control.wait_mask = setting("wait", (1 << kScoreboards) - 1).value_or(0);
    while (lexer_.accept("%"))
      names.push_back(lexer_.expect_unsigned("a value's number", kMaxValues - 1));
    return names;
  }

  void instruction() {
    BasicBlock& block = current();
    Instruction& instruction = *function_.make_instruction(Op::nop, DataType::none, 0);
    instruction.line = lexer_.line();
    mentions_.clear();
    if (lexer_.at(TokenKind::number)) {
      lexer_.next();
      lexer_.expect(":");
    }
    prefix(instruction);
    const OpKind kind = instruction.info().kind;
    kind == OpKind::flow ? flow(instruction) : operation(instruction);
    instruction.round = accept_name(lexer_, round_mode_values()).value_or(RoundMode::nearest);
    results(instruction);
    if (kind == OpKind::compare)
      instruction.condition = accept_name(lexer_, cond_code_values()).value_or(CondCode::always);
    instruction.source_type = instruction.type;
    if (!lexer_.at("-"))
      instruction.source_type = accept_name(lexer_, data_type_values()).value_or(instruction.type);
    else if (instruction.type != DataType::none && accept_dash())
      instruction.source_type = DataType::none;

    std::vector<Operand> sources;
    while (!lexer_.at_line_end() && !lexer_.at("(") && !lexer_.at(";") && !lexer_.at("exit")) {
      if (sources.size() == kMaxSources)
        lexer_.fail("an instruction has at most {} sources", kMaxSources);
      sources.push_back(source(instruction.source_type));
    }
    if (sources.size() > Instruction::kInlineSources)
      instruction.src = function_.arena.make_array<Operand>(sources.size()).data();
    instruction.num_sources = std::ranges::copy(sources, instruction.src).out - instruction.src;
    flag(instruction, "exit", Trait::exit);
    if (lexer_.accept("(")) {
      if (lexer_.expect_unsigned("the encoded size") && function_.phase == Phase::ssa)
        function_.phase = Phase::allocated;
      lexer_.expect(")");
    }
    name_values(instruction, annotations(instruction));
    block.code.push_back(&instruction);
  }

  void name_values(Instruction& instruction, std::span<const uint32_t> names) {
    std::vector<std::optional<uint32_t>> name_of(mentions_.size());
    size_t named = 0;
    for (size_t i = 0; i < mentions_.size() && !names.empty(); ++i)
      if (!is_preassigned(mentions_[i].file) && named++ < names.size())
        name_of[i] = names[named - 1];
    if (named != names.size())
      lexer_.fail("the line has {} registers, but {} names", named, names.size());
    instruction.for_each_use([&](ValueId& id) { id = resolve(mentions_[id], name_of[id], false); });
    for (ValueId& id : instruction.defs) id = resolve(mentions_[id], name_of[id], true);
  }

  void finish() {
    for (const auto& [id, named] : blocks_)
      if (!named.defined) Lexer::fail_at(named.first_mention, "BB:{} is never defined", id);
    if (function_.blocks.empty()) lexer_.fail_expected("a block");
    for (const Mention& out : outs_) function_.outs.push_back(resolve(out, std::nullopt, false));
    const auto first_unnamed = static_cast<ValueId>(function_.values.size());
    function_.values.insert(function_.values.end(), unnamed_.begin(), unnamed_.end());
    const auto settle = [&](ValueId& id) {
      if (id >= kMaxValues && id != kNoValue) id = id - kMaxValues + first_unnamed;
    };
    std::ranges::for_each(function_.outs, settle);
    std::ranges::for_each(function_.ins, settle);
    settle(function_.stack_pointer);
    for (BasicBlock* block : function_.blocks) {
      for (Instruction& instruction : block->code) {
        instruction.for_each_use(settle);
        std::ranges::for_each(instruction.defs, settle);
        function_.note(instruction);
      }
    }
    if (is_scheduled_) function_.phase = Phase::scheduled;
    if (!states_cfg_) function_.update_cfg();
  }

  Lexer& lexer_;
  Function& function_;
  std::map<uint32_t, NamedBlock> blocks_;
  std::vector<Mention> mentions_;
  std::vector<Mention> outs_;
  std::map<std::tuple<File, uint32_t, uint8_t>, ValueId> holders_;
  std::vector<Value> unnamed_;
  bool states_cfg_ = false;
  bool is_scheduled_ = false;
};

}  // namespace

std::vector<std::unique_ptr<Function>> parse_functions(std::string_view text) {
  Lexer lexer(text, kTextFormat);
  std::vector<std::unique_ptr<Function>> functions;
  lexer.skip_newlines();
  do {
    FunctionParser(lexer, *functions.emplace_back(std::make_unique<Function>())).run();
  } while (!lexer.at_end());
  return functions;
}

}  // namespace caprock::nouveau
