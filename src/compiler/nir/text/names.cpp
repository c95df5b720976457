#include "compiler/nir/text/names.h"

#include <algorithm>
#include <utility>

#include "compiler/nir/text/print.h"
#include "compiler/nir/text/spelling.h"
#include "util/lexer.h"

namespace caprock::nir {
namespace {

bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_letter(char c) { return is_upper(c) || (c >= 'a' && c <= 'z') || c == '_'; }

// Keywords and basic types are in lower case, but for the interpolation modes.
std::string spell_struct_name(std::string_view name) {
  const bool unmistakable = !name.empty() && is_upper(name[0]) && !name.starts_with("INTERP_MODE");
  return unmistakable ? spell_name(name) : quote_text(name);
}

}  // namespace

std::string spell_name(std::string_view name) {
  const bool is_identifier =
      !name.empty() && is_letter(name[0]) &&
      std::ranges::all_of(name, [](char c) { return is_letter(c) || (c >= '0' && c <= '9'); });
  return is_identifier ? std::string(name) : quote_text(name);
}

std::string type_name(const Type& type) { return Names().of(&type); }

Names::Names(const Shader& shader) {
  for (const Variable* variable : shader.variables) of(variable);
  for (const Function* function : shader.functions) {
    of(function);
    for (const Variable* local : function->locals) of(local);
  }
}

std::string Names::claim(Taken& taken, std::string spelled) {
  const unsigned earlier = taken[spelled]++;
  return earlier || spelled.empty() ? fmt::format("{}#{}", spelled, earlier) : spelled;
}

const std::string& Names::of(const Variable* variable) {
  std::string& name = names_[variable];
  if (name.empty() && variable)
    name = claim(variables_, variable->name.empty() ? "" : spell_name(variable->name));
  return name;
}

const std::string& Names::of(const Function* function) {
  std::string& name = names_[function];
  if (name.empty() && function) name = claim(functions_, spell_name(function->name));
  return name;
}

const std::string& Names::of(const Type* type) {
  std::string& name = names_[type];
  if (!name.empty() || !type) return name;
  if (type->kind == TypeKind::array) return name = array_name(*type);
  return name = type->kind == TypeKind::struct_ ? struct_name(*type) : basic_type_name(*type);
}

std::string Names::array_name(const Type& type) {
  std::string name = of(type.without_arrays());
  for (const Type* array = &type; array->kind == TypeKind::array; array = array->element) {
    name += array->length ? fmt::format("[{}", array->length) : "[";
    if (array->stride) name += fmt::format("{}stride {}", array->length ? " " : "", array->stride);
    name += ']';
  }
  return name;
}

std::string Names::struct_name(const Type& type) {
  std::string members;
  for (const StructField& field : type.fields) {
    members += fmt::format("{} {} {} @{}", members.empty() ? "" : ",", of(field.type),
                           spell_name(field.name), field.offset);
  }
  std::string spelled = spell_struct_name(type.name);
  std::string& name = struct_by_contents_[spelled + members];
  if (name.empty()) {
    name = claim(structs_, std::move(spelled));
    struct_declarations_ += fmt::format("decl_type struct {} {{{} }}\n", name, members);
  }
  return name;
}

}  // namespace caprock::nir
