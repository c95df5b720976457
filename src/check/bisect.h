#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/backend/target.h"

namespace caprock::check {

struct Round;

// Where a compile went wrong.
struct WrongPass {
  std::string name;     // "the back end" if it is one of several suspects.
  uint32_t number = 0;  // As a pass limit counts; 0 without a single pass.
  // The required passes of the back end that changed the shader, where none of the others is to
  // blame.
  std::vector<std::string> suspects;
  uint32_t fixed_simd_width = 0;  // If `number` holds only with this width asked for.
  std::string_view ir_kind;       // "nir", "brw"...
  std::string ir_before;
  std::string ir_after;
};

// For a compile that gives the wrong result on `round`. NIR is interpreted after each pass. A back
// end's IR cannot run, so its optional passes are added one by one until the result turns wrong.
WrongPass find_wrong_pass(const nir::Shader& shader, const Target* target,
                          const CompileContext& context, unsigned subgroup_size,
                          const Round& round);

}  // namespace caprock::check
