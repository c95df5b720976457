#include "compiler/nir/clone.h"

#include <algorithm>
#include <cstring>

namespace caprock::nir {
namespace {

template <class T>
T* copy_as(Function& into, const Instr& instr) {
  T* copy = into.arena().make<T>(*instr.as<T>());
  copy->first_use = nullptr;
  copy->index = into.num_defs++;
  copy->prev = copy->next = nullptr;
  copy->block = nullptr;
  return copy;
}

template <class T>
T* mapped_or_same(const std::unordered_map<const T*, T*>& map, T* original) {
  const auto found = map.find(original);
  return found == map.end() ? original : found->second;
}

// Copies into another shader's arena what a Cloner shares: types and names.
class ShaderCopier {
 public:
  explicit ShaderCopier(Shader& into) : into_(into) {}

  Variable* copy(const Variable& variable) {
    auto* result = into_.arena.make<Variable>(variable);
    result->name = into_.arena.copy(variable.name);
    result->type = copy(variable.type);
    result->initializer = into_.arena.copy(variable.initializer);
    variables_[&variable] = result;
    return result;
  }

  void rebind(Function& function, const std::unordered_map<const Function*, Function*>& callees) {
    for (Block& block : function.blocks()) {
      if (Loop* loop = block.next ? block.next->as<Loop>() : nullptr)
        loop->source_function = into_.arena.copy(loop->source_function);
      for (Instr& instr : block.instrs) {
        if (auto* deref = instr.as<Deref>()) {
          deref->type = copy(deref->type);
          deref->var = mapped_or_same(variables_, deref->var);
        } else if (auto* call = instr.as<Call>()) {
          call->callee = callees.at(call->callee);
        }
      }
    }
  }

 private:
  const Type* copy(const Type* type) {
    if (type->is_vector_or_scalar() && !type->stride)
      return vector_type(type->base, type->bit_size, type->length);
    if (const auto found = types_.find(type); found != types_.end()) return found->second;
    Type* result = into_.arena.make<Type>(*type);
    result->name = into_.arena.copy(type->name);
    if (type->element) result->element = copy(type->element);
    const std::span<StructField> fields = into_.arena.copy(type->fields);
    for (StructField& field : fields) {
      field.type = copy(field.type);
      field.name = into_.arena.copy(field.name);
    }
    result->fields = fields;
    return types_[type] = result;
  }

  Shader& into_;
  std::unordered_map<const Type*, const Type*> types_;
  std::unordered_map<const Variable*, Variable*> variables_;
};

}  // namespace

void Cloner::map(const Def* original, Def* copy) {
  if (original->index >= defs_.size()) defs_.resize(std::max<size_t>(64, original->index * 2));
  if (!defs_[original->index]) mapped_.push_back(original->index);
  defs_[original->index] = copy;
}

Def* Cloner::lookup(Def* original) const {
  Def* copy = original->index < defs_.size() ? defs_[original->index] : nullptr;
  return copy ? copy : original;
}

Block* Cloner::lookup(Block* original) const { return mapped_or_same(blocks_, original); }

void Cloner::reset() {
  for (uint32_t index : mapped_) defs_[index] = nullptr;
  mapped_.clear();
  blocks_ = {};
}

Instr* Cloner::copy_fields(const Instr& instr) {
  switch (instr.kind) {
    case InstrKind::alu: return copy_as<Alu>(into_, instr);
    case InstrKind::undef: return copy_as<Undef>(into_, instr);
    case InstrKind::intrinsic: return copy_as<Intrinsic>(into_, instr);
    case InstrKind::tex: return copy_as<Tex>(into_, instr);
    case InstrKind::jump: return copy_as<Jump>(into_, instr);
    case InstrKind::load_const: {
      auto* copy = copy_as<LoadConst>(into_, instr);
      copy->value = into_.arena().copy<uint64_t>({copy->value, copy->num_components}).data();
      return copy;
    }
    case InstrKind::phi: {
      Phi* copy = copy_as<Phi>(into_, instr);
      copy->num_srcs = copy->capacity = 0;
      return copy;
    }
    case InstrKind::deref: {
      auto* copy = copy_as<Deref>(into_, instr);
      if (copy->var) copy->var = mapped_or_same(variables_, copy->var);
      return copy;
    }
    case InstrKind::call: {
      Call* copy = copy_as<Call>(into_, instr);
      copy->callee = mapped_or_same(functions_, copy->callee);
      return copy;
    }
  }
  return nullptr;
}

Instr* Cloner::clone_instr(const Instr& instr) {
  Instr* copy = copy_fields(instr);
  copy->src = into_.arena().make_array<Src>(copy->num_srcs).data();
  for (uint32_t i = 0; i < copy->num_srcs; ++i) {
    Src& src = copy->src[i];
    src.user = reinterpret_cast<uintptr_t>(copy);
    std::memcpy(&src.swizzle, &instr.src[i].swizzle, sizeof(Swizzle));
    src.set(lookup(instr.src[i].def));
  }
  if (instr.has_def()) map(&instr, copy);
  return copy;
}

void Cloner::copy_block(const Block& from, Block& to, bool with_phis) {
  blocks_[&from] = &to;
  for (const Instr& instr : from.instrs) {
    const Phi* phi = instr.as<Phi>();
    if (phi && !with_phis) continue;
    Instr* copy = clone_instr(instr);
    insert_instr(Cursor::end_of(to), copy);
    if (phi) pending_phis_.emplace_back(phi, copy->as<Phi>());
  }
}

CfNode* Cloner::copy_node(const CfNode& node) {
  if (const If* branch = node.as<If>()) {
    If* copy = into_.make_if();
    copy->condition.set(lookup(branch->condition.def));
    copy->control = branch->control;
    copy_list(branch->then_list, copy->then_list, true);
    copy_list(branch->else_list, copy->else_list, true);
    return copy;
  }
  if (const Loop* loop = node.as<Loop>()) {
    Loop* copy = into_.make_loop();
    const CfList body = copy->body;
    *copy = *loop;
    copy->function = &into_;
    copy->body = body;
    copy_list(loop->body, copy->body, true);
    return copy;
  }
  Block* copy = into_.make_block();
  copy_block(*node.as<Block>(), *copy, true);
  return copy;
}

// `to` starts as one empty block.
void Cloner::copy_list(const CfList& from, CfList& to, bool with_leading_phis) {
  copy_block(*from.first_block(), *to.first_block(), with_leading_phis);
  for (const CfNode* node = from.first()->next; node; node = node->next) {
    CfNode* copy = copy_node(*node);
    copy->parent = to.first()->parent;
    copy->in_else = to.first()->in_else;
    to.push_back(copy);
  }
}

CfList Cloner::clone_list(const CfList& list) {
  CfList copy;
  copy.push_back(into_.make_block());
  copy_list(list, copy, false);
  for (const auto& [original, phi] : pending_phis_)
    for (const Src& src : original->srcs())
      phi->add_src(into_.arena(), lookup(src.pred), lookup(src.def));
  pending_phis_.clear();
  return copy;
}

std::unique_ptr<Shader> clone_shader(const Shader& shader) {
  auto copy = std::make_unique<Shader>(shader.info.stage);
  copy->info = shader.info;
  copy->constant_data = shader.constant_data;
  copy->opaque_operations = shader.opaque_operations;
  copy->num_variables = shader.num_variables;

  ShaderCopier copier(*copy);
  for (const Variable* variable : shader.variables)
    copy->variables.push_back(copier.copy(*variable));
  std::unordered_map<const Function*, Function*> functions;
  for (const Function* function : shader.functions)
    functions[function] = copy->add_function(function->name, function->params);
  copy->entry = functions[shader.entry];

  for (const Function* function : shader.functions) {
    Function& target = *functions[function];
    for (const Variable* local : function->locals)
      target.locals.push_back(copy->arena, copier.copy(*local));
    target.body = Cloner(target).clone_list(function->body);
    copier.rebind(target, functions);
    target.require(Metadata::cfg);
  }
  return copy;
}

}  // namespace caprock::nir
