#pragma once

#include <cstdint>
#include <span>

#include "check/check.h"
#include "compiler/spirv/to_nir.h"

namespace caprock::check {

// Some shaders work only with settings that every real pipeline gives them: specialisation
// constants other than the defaults, or a subgroup size. This is check_compile as asked for and
// then, while little of the shader has run, with likely values for what the caller left open. It
// returns the first difference, or else the report that covers most.
Report check_module(std::span<const uint32_t> words, const spirv::TranslateOptions& entry,
                    const Target* target, const CompileContext& context,
                    const SearchOptions& options);

}  // namespace caprock::check
