#pragma once

#include <cstdint>
#include <string>

#include "check/bisect.h"
#include "check/search.h"
#include "compiler/backend/target.h"
#include "compiler/nir/compiler_options.h"

namespace caprock::check {

enum class Verdict : uint8_t { same, different, inconclusive };

struct Report {
  Verdict verdict = Verdict::inconclusive;
  std::string detail;    // The first difference, or why nothing could be compared.
  WrongPass wrong_pass;  // Without a name unless a compile went wrong.
  std::string variant;   // Options that check_module added, as the command line spells them.
  uint32_t subgroup_size_seen = 0;  // 0 if the shader cannot tell.
  uint32_t rounds = 0;
  uint64_t values = 0;  // Results compared.
  uint32_t blocks = 0;
  uint32_t blocks_run = 0;
};

// What the interpreter uses where no machine code decides it.
unsigned subgroup_size_for(const CompileContext& context);

// For NIR that no back end will see: every type is kept.
nir::CompilerOptions lenient_options();

// Compares a shader with what compiling makes of it. Without a target, that is the NIR that
// nir::lower_and_optimize gives. The compile is exact if the search is. On a difference it compiles
// again, so the context's hooks must do the same each time.
Report check_compile(const nir::Shader& shader, const Target* target, const CompileContext& context,
                     const SearchOptions& options);

// Compares two shaders, each on the inputs that suit it.
Report check_against(const nir::Shader& shader, const nir::Shader& other, unsigned subgroup_size,
                     const SearchOptions& options);

// Compares a shader with machine code from anywhere.
Report check_against(const nir::Shader& shader, const Target& target, const Program& program,
                     const SearchOptions& options);

}  // namespace caprock::check
