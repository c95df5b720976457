#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "compiler/nir/nir.h"
#include "compiler/nir/text/mesa_log.h"
#include "util/diagnostic.h"
#include "util/lexer.h"

namespace caprock::nir {

inline constexpr TextFormat kTextFormat{"nir", 1};
inline constexpr unsigned kMaxTextNesting = 2048;  // Of ifs and loops.

struct ParsedShader {
  std::unique_ptr<Shader> shader;  // Only fit for passes if there are no findings.
  Findings findings;               // With the lines of the text.
};

// Reads our printed form, Mesa 25's, or a fragment (docs/nir-text.md), and validates it. Text that
// cannot be read throws; text that reads but breaks a rule gives findings. Where a log holds
// several of Mesa's dumps, `dump_number` chooses one, from 1.
ParsedShader parse_and_validate(std::string_view text, uint32_t dump_number = 0);
ParsedShader parse_and_validate(const MesaDump& dump);

// The same, but findings throw a ValidationError.
std::unique_ptr<Shader> parse_shader(std::string_view text, uint32_t dump_number = 0);

}  // namespace caprock::nir
