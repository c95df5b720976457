#include "compiler/program/compile_context.h"

#include "util/debug_flags.h"
#include "util/diagnostic.h"

namespace caprock {

bool CompileContext::validates() const {
  return kValidatorsBuilt && options.validate && !caprock_debug().novalidate;
}

}  // namespace caprock
