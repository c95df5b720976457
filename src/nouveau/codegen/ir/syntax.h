#pragma once

// What the printer and the parser must agree on, beyond names.xml.

#include <span>
#include <string_view>

#include "nouveau/codegen/ir/ir.h"
#include "util/lexer.h"

namespace caprock::nouveau {

inline constexpr TextFormat kTextFormat{"nouveau", 1};

// By File.
inline constexpr std::string_view kFileLetters = "-rpcalub#caobgsl";

struct NamedModifier {
  std::string_view name;
  Modifier modifier;
};
inline constexpr NamedModifier kModifierNames[] = {{"not", Modifier::not_},
                                                   {"sat", Modifier::sat},
                                                   {"neg", Modifier::neg},
                                                   {"abs", Modifier::abs}};

struct NamedTrait {
  std::string_view name;
  Trait trait;
};
inline constexpr NamedTrait kAnnotatedTraits[] = {
    {"uniform", Trait::uniform},   {"coherent", Trait::coherent}, {"readonly", Trait::read_only},
    {"bindless", Trait::bindless}, {"offset", Trait::offset},     {"lz", Trait::level_zero}};

// By number. An empty name prints as nothing if the number is 0, and as a number otherwise.
std::span<const std::string_view> sub_op_names(SubOpNames family);

}  // namespace caprock::nouveau
