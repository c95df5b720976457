#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "compiler/nir/nir.h"
#include "compiler/nir/text/parse.h"
#include "compiler/nir/text/spelling.h"
#include "util/lexer.h"

// The parser's insides. It links nodes and instructions by hand, not through the builder, so that
// text which breaks a rule still becomes IR for the validator to report on.
namespace caprock::nir::text {

// A value's size. Zero is not known yet.
struct Size {
  unsigned components = 0;
  unsigned bits = 0;
};

struct Literal {
  Token token;
  bool negative = false;
};

// A source as it is written.
struct Operand {
  bool is_literal() const { return !literals.empty(); }
  // As far as the operand alone tells.
  Size size() const;

  Token where;
  std::string_view name;  // Of a value, which may be defined further on.
  Def* def = nullptr;
  std::vector<Literal> literals;  // `undef` is one too.
  unsigned literal_bits = 0;
  Swizzle swizzle = Swizzle::identity();
  unsigned swizzle_length = 0;  // 0 without a swizzle.
};

using Operands = std::vector<Operand>;

// A name, and the `#N` that tells equal ones apart.
struct Name {
  std::string text;
  std::string key;
};

// What all parts of the parser share.
struct Context {
  Context(std::string_view text, bool is_mesa);

  Name read_name(std::string_view what);
  Size read_size();
  uint32_t read_u32(std::string_view what) { return lexer.expect_unsigned(what, UINT32_MAX); }
  // Whether the token after the current one is `text`.
  bool is_followed_by(std::string_view text) const;
  // Up to, not including, a comma or closing parenthesis that is not inside parentheses.
  void skip_item();
  // A rule that is broken in a way that the IR cannot hold.
  void add_finding(std::string_view rule, uint32_t line, std::string message);

  Function* find_or_add_function(const Name& name);

  Lexer lexer;
  bool is_mesa = false;  // Mesa's dumps hold more than we know; that is passed over or kept opaque.
  std::unique_ptr<Shader> shader;
  Findings findings;
  std::vector<std::pair<const void*, uint32_t>> text_lines;  // Of instructions and nodes.

  struct Struct {
    const Type* type;
    unsigned depth;
    uint64_t nodes;  // With the members' types written out.
  };
  std::unordered_map<std::string, Struct> structs;
  std::unordered_map<std::string, Variable*> globals;
  std::unordered_map<std::string, Variable*> locals;
  std::unordered_map<std::string, Function*> functions;
};

// parse_declarations.cpp. Each is called after its keyword.
void parse_info_line(Context& context);
void parse_struct(Context& context);
// A variable without a mode is a local of `function`, or of `main` if that is null.
void parse_variable(Context& context, Function* function);
Function* parse_function_declaration(Context& context);
const Type* parse_type(Context& context);
// A word or number; for a set, any number of words between bars.
uint32_t parse_spelled(Context& context, const Spelling& spelling, std::string_view what);

// Reads one function's body.
class BodyParser {
 public:
  BodyParser(Context& context, Function& function)
      : context_(context), lexer_(context.lexer), function_(function) {}

  // Up to a closing brace or the end of the text.
  void parse();

 private:
  struct ForwardUse {
    Src* src;
    Token where;
    std::string_view name;
  };
  struct PendingPhi {
    Phi* phi;
    Operands operands;
    std::vector<Token> labels;  // Empty if the sources are in the predecessors' order.
  };

  // parse_body.cpp
  void parse_list(CfList& list, unsigned depth);
  void parse_statement(CfList& list, unsigned depth);
  void parse_label(unsigned depth);
  void parse_if(CfList& list, unsigned depth);
  void parse_loop(CfList& list, unsigned depth, bool divergent);
  void parse_braced_list(CfList& list, unsigned depth);
  void append_node(CfList& list, CfNode* node);
  void start_block_after(CfList& list);
  void resolve_phi(const PendingPhi& pending, const std::vector<Block*>& blocks);
  void resolve_names();

  // parse_operand.cpp
  Operand parse_operand();
  Operands parse_operands();
  Literal parse_literal();
  void parse_swizzle(Operand& operand);
  void skip_shown_value();
  Instr* make_literal(const Operand& operand, Size size, bool is_float);
  // For all but ALU sources: a swizzle becomes a mov.
  void bind(Src& src, const Operand& operand, Size wanted = {}, bool is_float = false);
  void bind_unswizzled(Src& src, const Operand& operand, Size wanted, bool is_float);
  static Operand operand_of(Def* def);

  // parse_instr.cpp. `size` is the result's, as far as it was written.
  void parse_instr(bool divergent);
  Instr* parse_operation(Size size, bool has_result);
  Instr* parse_alu(Op op, Size size);
  Alu* make_alu(Op op, const Operands& operands, Size size);
  Instr* parse_load_const(Size size);
  Instr* parse_phi(Size size);
  Instr* parse_call();
  template <class T>
  T* append(T* instr) {
    place(instr, Cursor::end_of(*block_));
    return instr;
  }
  void place(Instr* instr, Cursor at);
  bool at_statement_end() const { return lexer_.at_line_end() || lexer_.at("}"); }

  // parse_deref.cpp
  Instr* parse_deref(DerefKind kind, Size size);
  Deref* parse_path(DerefKind last_kind);
  Deref* parse_variable_reference();
  Deref* deref_of(Variable* variable);
  Deref* parse_field(const Operand& parent);
  Deref* parse_cast();
  Deref* make_deref(DerefKind kind, const Operands& operands);

  // parse_intrinsic.cpp
  Instr* parse_intrinsic(IntrinsicOp op, Size size, bool has_result);
  Operands parse_intrinsic_operands();
  bool at_indices() const;
  void parse_indices(Intrinsic& intrinsic);
  uint32_t parse_index_value(Index index);

  // parse_tex.cpp
  Instr* parse_tex(Size size);

  // parse_mesa.cpp
  Instr* parse_opaque_intrinsic(std::string_view name, Size size, bool has_result);
  Instr* parse_mesa_alu(std::string_view name, Size size);
  Instr* make_opaque(OpaqueOperation operation, const Operands& operands, Size size);
  Instr* parse_register_operation(std::string_view name, Size size);
  Operand as_condition(const Operand& operand);
  Instr* widen_truth(Instr* truth);

  Context& context_;
  Lexer& lexer_;
  Function& function_;
  Block* block_ = nullptr;
  bool block_is_labelled_ = false;
  bool has_divergence_ = false;
  uint32_t statement_line_ = 0;  // In the text.
  uint32_t source_line_ = 0;
  std::unordered_map<std::string_view, Def*> values_;
  std::unordered_map<std::string_view, Block*> labels_;
  std::vector<ForwardUse> forward_uses_;
  std::vector<PendingPhi> phis_;
};

}  // namespace caprock::nir::text
