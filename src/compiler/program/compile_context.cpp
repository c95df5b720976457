#include "compiler/program/compile_context.h"

#include "util/debug_flags.h"
#include "util/diagnostic.h"

namespace caprock {

bool CompileContext::validates() const {
  return kValidatorsBuilt && options.validate && !caprock_debug().novalidate;
}

uint32_t CompileContext::pass_limit() const {
  PassLimit limit = options.pass_limit;
  if (!limit.last_pass) limit.last_pass = PassLimit::from_environment().last_pass;
  if (!limit.shaders) limit.shaders = PassLimit::from_environment().shaders;
  return limit.for_shader(shader_number);
}

}  // namespace caprock
