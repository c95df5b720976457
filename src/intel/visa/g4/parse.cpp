#include <bit>
#include <unordered_map>
#include <vector>

#include "intel/visa/g4/builder.h"
#include "intel/visa/g4/def_use.h"
#include "intel/visa/g4/text.h"
#include "intel/visa/kernel/reader.h"

namespace caprock::visa::g4 {
namespace {

constexpr uint32_t kMaxVariableBytes = 1 << 17;

// One of the first `count` values of an enum that intel::name_of knows.
template <class Enum>
Enum expect_named(Lexer& lexer, std::string_view what, unsigned count) {
  for (unsigned i = 0; i < count; ++i) {
    const std::string_view name = intel::name_of(static_cast<Enum>(i));
    if (!name.empty() && lexer.accept(name)) return static_cast<Enum>(i);
  }
  lexer.fail_expected(what);
}

intel::Sfid expect_sfid(Lexer& lexer) {
  using enum intel::Sfid;
  for (const intel::Sfid sfid :
       {sampler, gateway, thread_spawner, constant_cache, data_cache, data_cache1, tgm, slm, ugm})
    if (lexer.accept(intel::name_of(sfid))) return sfid;
  lexer.fail_expected("a shared function");
}

bool has_destination(Op op) {
  return op <= Op::send || (op >= Op::fence_commit && op <= Op::pseudo_kill) || op == Op::fill;
}

class Parser {
 public:
  Parser(std::string_view text, const Platform& platform) : lexer_(text, kTextFormat) {
    kernel_ = std::make_unique<Kernel>(lexer_.accept(".platform") ? parse_platform() : platform);
    for (Declare* declare : kernel_->declares) declares_.emplace(declare->name, declare);
  }

  std::unique_ptr<Kernel> parse() {
    for (; lexer_.accept("."); lexer_.expect_line_end()) parse_directive();
    for (; !lexer_.at_end(); lexer_.expect_line_end()) {
      if (lexer_.peek().text.starts_with('B'))
        parse_label();
      else
        parse_inst();
    }
    for (const auto& [inst, where] : branches_) {
      if (inst->number >= kernel_->blocks.size()) Lexer::fail_at(where, "there is no such block");
      inst->target = kernel_->blocks[std::exchange(inst->number, 0)];
    }
    if (kernel_->blocks.empty()) lexer_.fail_expected("an instruction");
    return std::move(kernel_);
  }

 private:
  uint32_t value(uint32_t most = UINT32_MAX) {
    lexer_.expect("=");
    return lexer_.expect_unsigned("a number", most);
  }

  Platform parse_platform() {
    const intel::DeviceInfo* device = intel::find_device(lexer_.peek().text);
    if (!device) lexer_.fail_expected("a device");
    lexer_.next();
    Platform platform(*device);
    if (lexer_.accept("dst_src_overlap_wa")) platform.avoids_dst_src_overlap = value(1);
    if (lexer_.accept("send_overlap_wa")) platform.avoids_send_overlap = value(1);
    lexer_.expect_line_end();
    return platform;
  }

  std::string_view parse_name() {
    const char* start = lexer_.peek().text.data();
    lexer_.accept("%");
    const std::string_view rest = lexer_.expect_identifier("a variable");
    return {start, rest.data() + rest.size()};
  }

  Declare* parse_variable() {
    const Token start = lexer_.peek();
    const std::string_view name = parse_name();
    const auto found = declares_.find(name);
    if (found == declares_.end()) Lexer::fail_at(start, "undeclared variable '{}'", name);
    return found->second;
  }

  Declare* parse_variable(File file) {
    const Token start = lexer_.peek();
    Declare* declare = parse_variable();
    if (declare->file != file) Lexer::fail_at(start, "this variable is in the wrong file");
    return declare;
  }

  void parse_directive() {
    if (lexer_.accept("decl")) return parse_declare();
    if (lexer_.accept("kernel")) return parse_kernel_line();
    if (lexer_.accept("after")) {
      const std::optional<Pass> pass = find_pass(lexer_.peek().text);
      if (!pass) lexer_.fail_expected("a pass");
      kernel_->last_pass = *pass;
      lexer_.next();
    } else if (lexer_.accept("points")) {
      Declare* address = parse_variable(File::address);
      address->pointees.push_back(kernel_->arena, parse_variable(File::grf)->root);
    } else if (lexer_.accept("spill_address")) {
      kernel_->spill_address = parse_variable(File::grf);
    } else {
      lexer_.fail_expected("a directive");
    }
  }

  void parse_kernel_line() {
    kernel_->name = lexer_.expect_string("the kernel's name");
    if (lexer_.accept("simd")) kernel_->simd_width = std::bit_ceil(std::max(value(32), 8U));
    if (lexer_.accept("payload"))
      kernel_->payload->size = std::max(value(8192), kernel_->payload->size);
    if (lexer_.accept("per_thread")) kernel_->per_thread_input_bytes = value(8192);
    if (lexer_.accept("cross_thread")) kernel_->cross_thread_input_bytes = value(8192);
    if (lexer_.accept("scratch")) kernel_->scratch_bytes = value(2 << 20);
  }

  // `=NAME+OFFSET`, with room for `size` there.
  std::pair<Declare*, uint32_t> parse_part(File file, uint32_t size) {
    lexer_.expect("=");
    Declare* whole = parse_variable(file);
    lexer_.expect("+");
    const uint32_t room = whole->root->size - whole->root_offset;
    return {whole, lexer_.expect_unsigned("an offset", room - std::min(size, room))};
  }

  void parse_declare() {
    constexpr std::string_view kFiles[] = {"grf", "flag", "address", "arf"};
    const Token start = lexer_.peek();
    const std::string_view name = kernel_->arena.copy(parse_name());
    const auto* file_name = std::ranges::find(kFiles, lexer_.peek().text);
    if (file_name == std::end(kFiles)) lexer_.fail_expected("grf, flag, address or arf");
    lexer_.next();
    const auto file = static_cast<File>(file_name - kFiles);
    const uint32_t most = file == File::flag || file == File::address ? 32 : kMaxVariableBytes;
    const auto size = static_cast<uint32_t>(lexer_.expect_signed("a size", 1, most));

    Declare* declare = nullptr;
    if (file != File::flag && lexer_.accept("alias")) {
      const auto [parent, offset] = parse_part(file, 1);
      declare = kernel_->add_alias(parent, offset, size, name);
    } else if (file == File::architecture) {
      lexer_.expect("number");
      declare =
          kernel_->add_architecture_register(static_cast<intel::Arf>(value(0xff)), size, name);
    } else {
      declare = kernel_->add_declare(file, size, name);
      parse_properties(*declare);
    }
    if (!declares_.emplace(name, declare).second)
      Lexer::fail_at(start, "'{}' is declared twice", name);
    // Later temporaries are named by their ids, which must stay clear of this one's.
    const std::optional<uint64_t> id = name.starts_with("%t") ? parse_unsigned(name.substr(2)) : 0;
    while (id && *id < kMaxVariableBytes && kernel_->declares.size() <= *id)
      kernel_->add_declare(File::grf, 1);
  }

  void parse_properties(Declare& declare) {
    declare.is_fixed = lexer_.accept("fixed");
    if (declare.is_fixed || lexer_.accept("at"))
      declare.location =
          value(declare.file == File::grf ? 127 * kernel_->platform.grf_bytes() + 63 : 127);
    if (lexer_.accept("holds"))
      std::tie(declare.holds, declare.holds_offset) = parse_part(File::grf, 1);
    declare.is_header = lexer_.accept("header");
    declare.is_local = declare.is_header || lexer_.accept("local");
    declare.address_taken = lexer_.accept("address_taken");
  }

  uint32_t parse_block_number() {
    const std::string_view text = lexer_.peek().text;
    const std::optional<uint64_t> number =
        text.starts_with('B') ? parse_unsigned(text.substr(1)) : std::nullopt;
    if (!number || *number > UINT32_MAX) lexer_.fail_expected("a block such as B1");
    lexer_.next();
    return *number;
  }

  void begin_block() {
    kernel_->append(kernel_->make_block());
    in_block_.clear();
  }

  void parse_label() {
    const Token start = lexer_.peek();
    if (parse_block_number() != kernel_->blocks.size())
      Lexer::fail_at(start, "expected B{}", kernel_->blocks.size());
    lexer_.expect(":");
    begin_block();
    kernel_->blocks.back()->is_divergent = lexer_.accept("divergent");
  }

  void parse_direct(Operand& operand) {
    operand.kind = OperandKind::direct;
    operand.base = parse_variable();
    if (!lexer_.at("(") || lexer_.peek().spaced) {
      if (operand.base->file != File::flag) lexer_.fail_expected("'('");
      operand.kind = OperandKind::flag;
      return;
    }
    lexer_.next();
    const uint32_t row = lexer_.expect_unsigned("a row", UINT16_MAX);
    lexer_.expect(",");
    const uint32_t column = lexer_.expect_unsigned("an element", UINT16_MAX);
    lexer_.expect(")");
    if (lexer_.accept(".nomme")) operand.mme = intel::kNoMme;
    if (lexer_.accept(".mme")) operand.mme = 1 + lexer_.expect_unsigned("an mme", 7);
    operand.region = expect_region(lexer_);
    if (operand.region.is_vxh()) lexer_.fail("a direct region needs a vertical stride");
    lexer_.expect(":");
    operand.type = expect_type(lexer_);
    operand.offset = row * kernel_->platform.grf_bytes() + column * operand.size();
  }

  void parse_indirect(Operand& operand) {
    operand.kind = OperandKind::indirect;
    lexer_.expect("[");
    operand.base = parse_variable(File::address);
    lexer_.expect("(");
    operand.offset = 2 * lexer_.expect_unsigned("an element", 15);
    lexer_.expect("),");
    operand.address_offset = static_cast<int16_t>(lexer_.expect_signed("an offset", -512, 511));
    lexer_.expect("]");
    operand.region = expect_region(lexer_);
  }

  Operand parse_place() {
    Operand operand;
    const bool negate = lexer_.accept("-");
    const bool abs = lexer_.accept("(abs)");
    if (lexer_.at(TokenKind::number)) {
      operand = immediate(Type::uq, lexer_.expect_unsigned("a number"));
    } else if (lexer_.accept("&")) {
      operand = {.kind = OperandKind::address_of, .region = Region::linear(0)};
      operand.base = parse_variable(File::grf);
      lexer_.accept("+");
      operand.address_offset = static_cast<int16_t>(lexer_.expect_signed("an offset", -8192, 8191));
    } else if (lexer_.accept("r")) {
      parse_indirect(operand);
    } else if (!lexer_.accept("null")) {
      parse_direct(operand);
    }
    if (!operand.is_direct() && operand.kind != OperandKind::flag) {
      lexer_.expect(":");
      operand = operand.retyped(expect_type(lexer_));
    }
    if (operand.is_immediate()) return negate ? operand.negated() : operand;
    return operand.modified(static_cast<Modifier>(negate + 2 * abs));
  }

  // Bounds depend on fields that come later in the line, so operands are set at its end.
  struct Pending {
    Slot slot;
    Operand operand;
    std::optional<Bounds> bounds;
    Token where;
  };

  void parse_operand(Slot slot) {
    Pending pending{.slot = slot, .where = lexer_.peek()};
    pending.operand = parse_place();
    if (lexer_.accept("[")) {
      Bounds& bounds = pending.bounds.emplace();
      bounds.left = lexer_.expect_unsigned("a bound", kMaxVariableBytes);
      lexer_.expect(":");
      bounds.right = lexer_.expect_signed("a bound", bounds.left, kMaxVariableBytes);
      lexer_.expect("]");
    }
    const bool wants_flag = slot == kPredicate || slot == kCondMod;
    if (wants_flag && pending.operand.kind != OperandKind::flag)
      Lexer::fail_at(pending.where, "expected a flag");
    if (is_result(slot) && (pending.operand.is_constant() || pending.operand.region.is_scalar() ||
                            !pending.operand.region.is_linear()))
      Lexer::fail_at(pending.where, "this cannot be a destination");
    pending_.push_back(pending);
  }

  void parse_mnemonic(Inst& inst) {
    const std::optional<Op> op = find_op(lexer_.peek().text);
    if (!op) lexer_.fail_expected("an opcode");
    lexer_.next();
    inst.op = *op;
    if (inst.op == Op::math || inst.op == Op::send || is_dpas(inst.op)) lexer_.expect(".");
    if (inst.op == Op::math) {
      inst.math = expect_named<intel::MathFunction>(
          lexer_, "a function", static_cast<unsigned>(intel::MathFunction::int_remainder) + 1);
    }
    if (inst.op == Op::send) inst.message.sfid = expect_sfid(lexer_);
    if (is_dpas(inst.op)) {
      for (intel::Precision* precision : {&inst.systolic.weights, &inst.systolic.activations}) {
        *precision = expect_named<intel::Precision>(lexer_, "a precision", 11);
        lexer_.expect(".");
      }
      const Token shape = lexer_.next();
      const std::string_view text = shape.text;
      if (text.size() != 3 || text[1] != 'x' || text[0] < '2' || text[0] > '8' || text[2] < '1' ||
          text[2] > '8')
        Lexer::fail_at(shape, "expected a depth and a repeat count, such as 8x4");
      inst.systolic.depth = text[0] - '0';
      inst.systolic.repeat = text[2] - '0';
    }
    inst.saturate = lexer_.accept(".sat");
  }

  void parse_lanes(Lanes& lanes) {
    const Token start = lexer_.peek();
    lexer_.expect("(");
    lanes.size = lexer_.expect_unsigned("an execution size", 32);
    lexer_.expect("|M");
    lanes.offset = lexer_.expect_unsigned("a first channel", 31);
    lexer_.expect(")");
    if (!std::has_single_bit(lanes.size) || lanes.offset % lanes.size)
      Lexer::fail_at(start, "no instruction has these channels");
  }

  void parse_field(Inst& inst) {
    const Token start = lexer_.peek();
    const std::string_view field = lexer_.expect_identifier("a field");
    if (field == "acc_src" || field == "acc_dst") {
      lexer_.expect("=");
      parse_operand(field == "acc_src" ? kAccSrc : kAccDst);
    } else if (field == "table") {
      inst.bfn_table = value(0xff);
    } else if (field == "desc" || field == "ex_desc") {
      (field == "desc" ? inst.message.desc : inst.message.ex_desc) = value();
    } else if (field == "bytes") {
      inst.data_bytes = value(8192);
    } else if (field == "offset") {
      inst.number = value(2 << 20);
    } else if (field == "symbol") {
      lexer_.expect("=");
      kernel_->symbols.push_back(
          kernel_->arena.copy(std::string_view(lexer_.expect_string("a symbol"))));
      inst.number = 2 * (kernel_->symbols.size() - 1) + lexer_.accept("high");
    } else if (field == "target" && is_branch(inst.op)) {
      lexer_.expect("=");
      branches_.emplace_back(&inst, lexer_.peek());
      inst.number = parse_block_number();
    } else if (field == "eot") {
      inst.eot = true;
    } else {
      Lexer::fail_at(start, "unknown field '{}'", field);
    }
  }

  void parse_operands(Inst& inst) {
    if (lexer_.accept("(")) {
      inst.condition = expect_named<CondMod>(lexer_, "a condition", 9);
      lexer_.expect(")");
      if (!lexer_.peek().spaced) parse_operand(kCondMod);
    }
    if (has_destination(inst.op)) parse_operand(kDst);
    const unsigned usual = op_info(inst.op).sources;
    const unsigned least = inst.op == Op::math && inst.math < intel::MathFunction::invm ? 1 : usual;
    const unsigned most = inst.op == Op::send || is_dpas(inst.op) ? 4 : least;
    for (unsigned i = 0; i < most; ++i) {
      if (i >= least && (lexer_.at_line_end() || lexer_.at("{") || lexer_.at("@"))) break;
      parse_operand(source_slot(i));
    }
  }

  void set_operands(Inst& inst) {
    for (const Pending& pending : pending_) {
      kernel_->set(inst, pending.slot, pending.operand);
      Operand& operand = *inst.operands[pending.slot];
      if (!operand.has_bounds()) continue;
      const uint32_t computed_end = operand.bounds.right;
      if (pending.bounds) operand.bounds = *pending.bounds;
      const Declare& root = *operand.root();
      const uint32_t room = root.file == File::flag ? (root.size + 15) / 16 * 16 : root.size;
      if (std::max(computed_end, operand.bounds.right) >= room)
        Lexer::fail_at(pending.where, "the operand runs past the end of {}", to_string(root));
    }
  }

  void parse_edges(Inst& inst) {
    kernel_->has_chains = true;
    while (!lexer_.at_line_end()) {
      unsigned slot = 0;
      while (slot <= kDst &&
             !(inst.operands[slot] && lexer_.accept(slot_name(static_cast<Slot>(slot)))))
        ++slot;
      if (slot > kDst) lexer_.fail_expected("one of the instruction's operands, such as src0");
      lexer_.expect("<-");
      Inst* def = in_block_[lexer_.expect_unsigned("an instruction's place", in_block_.size() - 1)];
      add_edge(*kernel_, *def, inst, static_cast<Slot>(slot));
    }
  }

  void parse_inst() {
    if (kernel_->blocks.empty()) begin_block();
    Block& block = *kernel_->blocks.back();
    if (block.branch()) lexer_.fail_expected("a label after a branch");
    Inst& inst = Builder(*kernel_, block, nullptr, {}, lexer_.line()).emit(Op::mov);
    in_block_.push_back(&inst);
    pending_.clear();
    inst.lanes.no_mask = lexer_.accept("(W)");
    if (lexer_.accept("(")) {
      inst.predicate_inverse = lexer_.accept("~");
      parse_operand(kPredicate);
      lexer_.expect(")");
    }
    parse_mnemonic(inst);
    parse_lanes(inst.lanes);
    parse_operands(inst);
    if (lexer_.accept("{")) {
      while (!lexer_.accept("}")) parse_field(inst);
    }
    if (is_branch(inst.op) && (branches_.empty() || branches_.back().first != &inst))
      lexer_.fail_expected("a target");
    if (inst.op == Op::relocation && inst.number / 2 >= kernel_->symbols.size())
      lexer_.fail_expected("a symbol");
    set_operands(inst);
    if (lexer_.accept("@")) parse_edges(inst);
  }

  Lexer lexer_;
  std::unique_ptr<Kernel> kernel_;
  std::unordered_map<std::string_view, Declare*> declares_;
  std::vector<std::pair<Inst*, Token>> branches_;
  std::vector<Inst*> in_block_;
  std::vector<Pending> pending_;
};

}  // namespace

std::unique_ptr<Kernel> parse_kernel(std::string_view text, const Platform& platform) {
  return Parser(text, platform).parse();
}

}  // namespace caprock::visa::g4
