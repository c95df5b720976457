#include "compiler/nir/nir.h"

namespace caprock::nir {
namespace {

void start_list(Function& function, CfList& list, CfNode* parent, bool in_else) {
  Block* block = function.make_block();
  block->parent = parent;
  block->in_else = in_else;
  list.push_back(block);
}

template <class T>
T* make_node(Function& function) {
  T* node = function.arena().make<T>();
  node->cf_kind = T::kKind;
  node->function = &function;
  return node;
}

Block* jump_target(const Block& block, JumpKind jump) {
  if (jump == JumpKind::return_ || jump == JumpKind::halt) return block.function->end_block;
  const Loop* loop = block.enclosing_loop();
  if (!loop) return nullptr;
  return jump == JumpKind::break_ ? loop->block_after() : loop->header();
}

}  // namespace

Loop* CfNode::enclosing_loop() const {
  CfNode* node = parent;
  while (node && node->cf_kind != CfKind::loop) node = node->parent;
  return static_cast<Loop*>(node);
}

Block* next_block(Block* block) {
  if (block->next) {
    if (const auto* branch = block->next->as<If>()) return branch->then_list.first_block();
    return block->next->as<Loop>()->header();
  }
  if (!block->parent) return nullptr;
  const auto* branch = block->parent->as<If>();
  return branch && !block->in_else ? branch->else_list.first_block() : block->parent->block_after();
}

Block* previous_block(Block* block) {
  if (block->prev) {
    if (const auto* branch = block->prev->as<If>()) return branch->else_list.last_block();
    return block->prev->as<Loop>()->body.last_block();
  }
  if (!block->parent) return nullptr;
  const auto* branch = block->parent->as<If>();
  return branch && block->in_else ? branch->then_list.last_block() : block->parent->block_before();
}

std::array<Block*, 2> tree_successors(const Block& block) {
  if (const Jump* jump = block.jump()) return {jump_target(block, jump->jump)};
  if (block.next) {
    if (const auto* branch = block.next->as<If>())
      return {branch->then_list.first_block(), branch->else_list.first_block()};
    return {block.next->as<Loop>()->header()};
  }
  if (!block.parent) {
    Block* end = block.function->end_block;
    return {&block == end ? nullptr : end};
  }
  const auto* loop = block.parent->as<Loop>();
  return {loop ? loop->header() : block.parent->block_after()};
}

BlockRange blocks_in(const CfList& list) {
  return {list.first_block(), next_block(list.last_block())};
}

BlockRange blocks_in(CfNode& node) {
  if (auto* block = node.as<Block>()) return {block, next_block(block)};
  return {next_block(node.block_before()), node.block_after()};
}

LoadConst* Function::make_const(unsigned num_components, unsigned bit_size) {
  auto* constant = make_instr<LoadConst>(0, num_components, bit_size);
  constant->value = arena().make_array<uint64_t>(num_components).data();
  constant->divergent = false;
  return constant;
}

Block* Function::make_block() { return make_node<Block>(*this); }

If* Function::make_if() {
  If* branch = make_node<If>(*this);
  branch->condition.user = reinterpret_cast<uintptr_t>(branch) + 1;
  start_list(*this, branch->then_list, branch, false);
  start_list(*this, branch->else_list, branch, true);
  return branch;
}

Loop* Function::make_loop() {
  Loop* loop = make_node<Loop>(*this);
  loop->source_function = name;
  start_list(*this, loop->body, loop, false);
  return loop;
}

Function* Shader::add_function(std::string_view name, std::span<const Parameter> params) {
  auto* function = arena.make<Function>();
  function->shader = this;
  function->name = arena.copy(name);
  function->params = arena.copy(params);
  start_list(*function, function->body, nullptr, false);
  function->end_block = function->make_block();
  functions.push_back(function);
  if (!entry) entry = function;
  return function;
}

Variable* Shader::add_variable(VarMode mode, const Type* type, std::string_view name,
                               Function* owner) {
  auto* variable = arena.make<Variable>();
  variable->name = arena.copy(name);
  variable->type = type;
  variable->mode = mode;
  variable->index = num_variables++;
  if (mode == VarMode::function_temp)
    owner->locals.push_back(arena, variable);
  else
    variables.push_back(variable);
  return variable;
}

Cursor Cursor::after_phis(Block& block) {
  Instr* instr = block.instrs.first();
  while (instr && instr->kind == InstrKind::phi) instr = instr->next;
  return {&block, instr};
}

}  // namespace caprock::nir
