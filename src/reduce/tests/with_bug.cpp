// Makes `caprock-with-bug` of the command's own objects: the linker sends their calls of `compile`
// here. $BUG_IN names the pass that goes wrong, and $CRASH_ON a word of NIR that ends in a crash.
#include <csignal>
#include <cstdlib>

#include "compiler/nir/nir.h"
#include "compiler/program/pass_runner.h"
#include "reduce/tests/planted_bugs.h"
#include "targets/compile.h"

namespace caprock {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

}  // namespace

Program real_compile(nir::Shader& shader, const Target& target, CompileContext& context) __asm__(
    "__real__ZN7caprock7compileERNS_3nir6ShaderERKNS_6TargetERNS_14CompileContextE");
Program compile_nir(nir::Shader& shader, const Target& target, CompileContext& context) __asm__(
    "__wrap__ZN7caprock7compileERNS_3nir6ShaderERKNS_6TargetERNS_14CompileContextE");
Program
compile_words(std::span<const uint32_t> words, const spirv::TranslateOptions& entry, const Target& target, CompileContext& context) __asm__(
    "__wrap__ZN7caprock7compileESt4spanIKjLm18446744073709551615EERKNS_"
    "5spirv16TranslateOptionsERKNS_6TargetERNS_14CompileContextE");

Program compile_nir(nir::Shader& shader, const Target& target, CompileContext& context) {
  context.after_pass = [bug = reduce::test::with_bug_in(variable("BUG_IN")).after_pass,
                        callers = context.after_pass](const PassEvent& event) {
    const std::string_view word = variable("CRASH_ON");
    if (!word.empty() && event.name.starts_with("nir_") &&
        event.runner.ir_text().find(word) != std::string::npos)
      raise(SIGSEGV);
    bug(event);
    if (callers) callers(event);
  };
  return real_compile(shader, target, context);
}

Program compile_words(std::span<const uint32_t> words, const spirv::TranslateOptions& entry,
                      const Target& target, CompileContext& context) {
  return compile_nir(*spirv::to_nir(words, entry), target, context);
}

}  // namespace caprock
