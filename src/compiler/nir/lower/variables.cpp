// Passes that leave variables with plain loads and stores of their leaves.

#include <algorithm>
#include <vector>

#include "compiler/nir/lower/each_instr.h"
#include "compiler/nir/lower/layout.h"
#include "compiler/nir/lower/lower.h"
#include "util/diagnostic.h"

namespace caprock::nir {
namespace {

void check_expansion(const Type& type) {
  if (type.scalars > kMaxInlinedInstructions / 4)
    fail_bad_input("a variable that is copied or initialised has more than the limit of {} scalars",
                   kMaxInlinedInstructions / 4);
}

void copy_leaves(Builder& b, Deref* to, Deref* from, Access access) {
  if (to->type->is_vector_or_scalar()) {
    b.store_deref(to, b.load_deref(from, access), ~0U, access);
    return;
  }
  for (uint32_t i = 0; i < to->type->length && to->type->scalars; ++i) {
    Deref* part = b.deref_child(to, i);
    copy_leaves(b, part, b.deref_child(from, i), access);
  }
}

void store_leaves(Builder& b, Deref* to, std::span<const uint64_t>& scalars) {
  const Type& type = *to->type;
  if (type.is_vector_or_scalar()) {
    b.store_deref(to, b.imm(scalars.first(type.length), type.bit_size));
    scalars = scalars.subspan(type.length);
    return;
  }
  for (uint32_t i = 0; i < type.length && type.scalars; ++i)
    store_leaves(b, b.deref_child(to, i), scalars);
}

bool initialize(Function& function, Variable& variable) {
  if (variable.initializer.empty() ||
      !has_any(variable.mode, kTemporaryModes | VarMode::shader_out))
    return false;
  check_expansion(*variable.type);
  Builder b(Cursor::start_of(*function.start_block()));
  store_leaves(b, b.deref_var(&variable), variable.initializer);
  variable.initializer = {};
  return true;
}

}  // namespace

// The output's own variable becomes the temporary, so that only derefs' modes need to change.
bool lower_io_to_temporaries(Shader& shader) {
  const auto is_output = [](const Variable* variable) {
    return variable->mode == VarMode::shader_out;
  };
  if (std::ranges::none_of(shader.variables, is_output)) return false;
  rewrite_each<Deref>(shader, [](Deref& deref) {
    if (deref.mode == VarMode::shader_out) deref.mode = VarMode::shader_temp;
    return false;
  });

  Builder b(*shader.entry);
  for (size_t i = 0, count = shader.variables.size(); i < count; ++i) {
    Variable& temporary = *shader.variables[i];
    if (!is_output(&temporary)) continue;
    check_expansion(*temporary.type);
    Variable& output = *shader.add_variable(temporary.mode, temporary.type, {});
    const uint32_t index = output.index;
    output = temporary;
    output.index = index;
    output.initializer = {};
    temporary = {.name = output.name,
                 .type = output.type,
                 .mode = VarMode::shader_temp,
                 .index = temporary.index,
                 .line = output.line,
                 .initializer = temporary.initializer};
    Deref* to = b.deref_var(&output);
    copy_leaves(b, to, b.deref_var(&temporary), Access::none);
  }
  return true;
}

// Shared memory is zeroed by lower_resources, once it has a layout.
bool lower_variable_initializers(Shader& shader) {
  bool progress = false;
  for (Variable* variable : shader.variables) progress |= initialize(*shader.entry, *variable);
  for (Function* function : shader.functions)
    for (Variable* variable : function->locals) progress |= initialize(*function, *variable);
  return progress;
}

bool lower_var_copies(Shader& shader) {
  return rewrite_each<Intrinsic>(shader, [](Intrinsic& copy) {
    if (copy.op != IntrinsicOp::copy_deref) return false;
    Deref& from = deref_source(copy, 1);
    check_expansion(*from.type);
    Builder b(copy);
    copy_leaves(b, &deref_source(copy), &from, copy.access());
    remove_access(copy);
    remove_unused_derefs(&from);
    return true;
  });
}

bool has_temporary_variables(const Shader& shader) {
  return !shader.entry->locals.empty() ||
         std::ranges::any_of(shader.variables, [](const Variable* variable) {
           return variable->mode == VarMode::shader_temp;
         });
}

}  // namespace caprock::nir
