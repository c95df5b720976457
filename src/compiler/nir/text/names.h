#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "compiler/nir/nir.h"

namespace caprock::nir {

// `name` if it is an identifier, else quoted.
std::string spell_name(std::string_view name);

// How the printer refers to a shader's variables, functions and types: each by a name of its own.
class Names {
 public:
  Names() = default;
  explicit Names(const Shader& shader);

  const std::string& of(const Variable* variable);
  const std::string& of(const Function* function);
  const std::string& of(const Type* type);

  // A `decl_type` line for each struct named so far, members first.
  const std::string& struct_declarations() const { return struct_declarations_; }

 private:
  using Taken = std::unordered_map<std::string, unsigned>;

  static std::string claim(Taken& taken, std::string spelled);
  std::string array_name(const Type& type);
  std::string struct_name(const Type& type);

  std::unordered_map<const void*, std::string> names_;
  Taken variables_;
  Taken functions_;
  Taken structs_;
  std::unordered_map<std::string, std::string> struct_by_contents_;  // Types are not interned.
  std::string struct_declarations_;
};

}  // namespace caprock::nir
