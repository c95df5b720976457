// Blocks, ifs and loops, and the names that can only be resolved once they are all read.

#include "compiler/nir/text/parser.h"
#include "compiler/nir/validate/rule_ids.h"

namespace caprock::nir::text {

void BodyParser::parse() {
  statement_line_ = lexer_.line();
  parse_list(function_.body, 0);
  function_.invalidate(Metadata::all);
  function_.require(Metadata::cfg);
  resolve_names();
  // Mesa prints what its last analysis left, however stale.
  if (has_divergence_ && !context_.is_mesa) function_.valid_metadata |= Metadata::divergence;
}

void BodyParser::parse_list(CfList& list, unsigned depth) {
  block_ = list.first_block();
  block_is_labelled_ = false;
  context_.text_lines.emplace_back(block_, statement_line_);
  for (lexer_.skip_newlines(); !lexer_.at_end() && !lexer_.at("}"); lexer_.skip_newlines()) {
    statement_line_ = lexer_.line();
    parse_statement(list, depth);
  }
}

void BodyParser::parse_statement(CfList& list, unsigned depth) {
  const bool uniform = lexer_.accept("con");
  if (uniform || lexer_.accept("div")) has_divergence_ = true;
  const bool divergent = !uniform || context_.is_mesa;

  if (lexer_.accept("block")) return parse_label(depth);
  if (lexer_.accept("if")) return parse_if(list, depth);
  if (lexer_.accept("loop")) return parse_loop(list, depth, divergent);
  if (lexer_.accept("line")) {
    source_line_ = context_.read_u32("a line number");
  } else if (lexer_.accept("decl_var")) {
    parse_variable(context_, &function_);
  } else if (lexer_.accept("decl_type")) {
    parse_struct(context_);
  } else {
    parse_instr(divergent);
  }
  if (!at_statement_end()) lexer_.fail_expected("the end of the line");
}

void BodyParser::parse_label(unsigned depth) {
  const Token label = lexer_.peek();
  lexer_.expect_identifier("a block's name");
  lexer_.expect(":");
  Block* named = block_;
  if (block_is_labelled_ || !block_->instrs.empty()) {
    lexer_.skip_newlines();
    if (depth > 0 || !(lexer_.at("}") || lexer_.at_end()))
      Lexer::fail_at(label, "a block can only start a list, or follow an if or a loop");
    named = function_.end_block;
  }
  block_is_labelled_ = true;
  if (!labels_.emplace(label.text, named).second)
    Lexer::fail_at(label, "two blocks are named {}", label.text);
}

void BodyParser::parse_braced_list(CfList& list, unsigned depth) {
  if (depth >= kMaxTextNesting) lexer_.fail("ifs and loops nest at most {} deep", kMaxTextNesting);
  lexer_.expect("{");
  parse_list(list, depth + 1);
  lexer_.expect("}");
}

void BodyParser::parse_if(CfList& list, unsigned depth) {
  If* branch = function_.make_if();
  bind(branch->condition, as_condition(parse_operand()), {1, 1});
  if (const std::optional<uint32_t> control = kSelectionControlNames.find(lexer_.peek().text)) {
    branch->control = static_cast<SelectionControl>(*control);
    lexer_.next();
  }
  append_node(list, branch);
  parse_braced_list(branch->then_list, depth);
  lexer_.skip_newlines();
  if (lexer_.accept("else")) parse_braced_list(branch->else_list, depth);
  start_block_after(list);
}

void BodyParser::parse_loop(CfList& list, unsigned depth, bool divergent) {
  Loop* loop = function_.make_loop();
  loop->divergent_break = divergent;
  loop->divergent_continue = !has_divergence_ || context_.is_mesa;
  const auto accept_key = [this](std::string_view key) {
    if (!lexer_.accept(key)) return false;
    lexer_.expect("=");
    return true;
  };
  while (!lexer_.at("{")) {
    if (const std::optional<uint32_t> control = kLoopControlNames.find(lexer_.peek().text)) {
      loop->control = static_cast<LoopControl>(*control);
      lexer_.next();
    } else if (lexer_.accept("partially_unrolled")) {
      loop->partially_unrolled = true;
    } else if (lexer_.accept("divergent_continue")) {
      loop->divergent_continue = true;
    } else if (accept_key("id")) {
      loop->id = context_.read_u32("an id");
    } else if (accept_key("line")) {
      loop->line = context_.read_u32("a line number");
    } else if (accept_key("function")) {
      loop->source_function = function_.arena().copy(context_.read_name("a name").text);
    } else {
      lexer_.fail_expected("'{'");
    }
  }
  append_node(list, loop);
  parse_braced_list(loop->body, depth);
  start_block_after(list);
}

void BodyParser::append_node(CfList& list, CfNode* node) {
  node->parent = list.first()->parent;
  node->in_else = list.first()->in_else;
  list.push_back(node);
  context_.text_lines.emplace_back(node, statement_line_);
}

void BodyParser::start_block_after(CfList& list) {
  block_ = function_.make_block();
  block_is_labelled_ = false;
  append_node(list, block_);
}

void BodyParser::resolve_phi(const PendingPhi& pending, const std::vector<Block*>& blocks) {
  Phi& phi = *pending.phi;
  const auto labelled = [&](const Token& label) {
    if (const auto found = labels_.find(label.text); found != labels_.end()) return found->second;
    const std::optional<uint64_t> number = parse_unsigned(label.text.substr(1));
    return label.text[0] == 'b' && number && *number < blocks.size() ? blocks[*number] : nullptr;
  };
  for (size_t i = 0; i < pending.operands.size(); ++i) {
    const Operand& operand = pending.operands[i];
    const ArenaVector<Block*>& predecessors = phi.block->predecessors;
    Block* pred = !pending.labels.empty()   ? labelled(pending.labels[i])
                  : i < predecessors.size() ? predecessors[i]
                                            : nullptr;
    if (!pred || pred == function_.end_block) {
      context_.add_finding(rule::kPhi, operand.where.line,
                           fmt::format("source {} comes from no predecessor", i));
      continue;
    }
    Src& src = phi.src[phi.num_srcs++];
    src.pred = pred;
    if (operand.is_literal()) {
      Instr* constant = make_literal(operand, {phi.num_components, phi.bit_size}, false);
      place(constant, Cursor::before_jump(*pred));
      src.set(constant);
    } else {
      bind_unswizzled(src, operand, {}, false);
    }
  }
}

void BodyParser::resolve_names() {
  std::vector<Block*> blocks;
  for (Block& block : function_.blocks()) blocks.push_back(&block);
  for (const PendingPhi& pending : phis_) resolve_phi(pending, blocks);

  for (const ForwardUse& use : forward_uses_) {
    Def*& def = values_[use.name];
    if (!def) {
      context_.add_finding(rule::kSsaDominance, use.where.line,
                           fmt::format("%{} has no definition", use.name));
      auto* undef = function_.make_instr<Undef>(0, 1, 32);
      place(undef, Cursor::after_phis(*function_.start_block()));
      def = undef;
    }
    use.src->set(def);
  }
}

}  // namespace caprock::nir::text
