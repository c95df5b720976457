#include "tools/shader_input.h"

#include <optional>

#include "compiler/nir/clone.h"
#include "compiler/nir/text/parse.h"
#include "compiler/spirv/reflect.h"
#include "compiler/spirv/source.h"
#include "targets/compile.h"
#include "util/lexer.h"

namespace caprock::tools {
namespace {

std::optional<Stage> stage_named(std::string_view name) {
  for (const Stage stage : {Stage::vertex, Stage::fragment, Stage::compute})
    if (!name.empty() && stage_name(stage).starts_with(name)) return stage;
  return std::nullopt;
}

std::vector<spirv::Specialization> parse_specializations(const std::vector<std::string>& given,
                                                         std::span<const uint32_t> words) {
  if (given.empty()) return {};
  const spirv::Reflection reflection = spirv::reflect(words);
  std::vector<spirv::Specialization> parsed;
  for (const std::string& text : given) {
    const size_t equals = text.find('=');
    const std::optional<uint64_t> id = parse_unsigned(text.substr(0, equals));
    if (equals == std::string::npos || !id || *id > UINT32_MAX)
      fail_bad_input("--spec takes ID=VALUE, not '{}'", text);
    const auto narrow = static_cast<uint32_t>(*id);
    std::erase_if(parsed, [narrow](const auto& earlier) { return earlier.id == narrow; });
    parsed.push_back(
        {narrow, spirv::parse_spec_value(reflection, narrow, text.substr(equals + 1))});
  }
  return parsed;
}

}  // namespace

void ShaderArguments::declare(Arguments& arguments) {
  arguments.group("Input");
  arguments.choice("--stage", {"vert", "frag", "comp", "vertex", "fragment", "compute"}, stage,
                   "The stage, where the file's name does not tell it");
  arguments.text("--entry", "NAME", entry, "The entry point (default: the first; in HLSL, main)");
  arguments.list("-D,--define", "NAME[=VALUE]", defines, "Define a macro in GLSL or HLSL");
  arguments.list("-I,--include", "DIR", include_folders, "Look here for #include files");
  arguments.list("--spec", "ID=VALUE", specializations, "Set a specialisation constant");
  arguments.number("--dump", 1, UINT32_MAX, dump_number,
                   "Which of the NIR dumps in a log of Mesa's");
}

void CompileArguments::declare(Arguments& arguments) {
  arguments.group("Code generation");
  arguments.choice("--simd", {"8", "16", "32"}, simd, "Compile at this width only (Intel)");
  arguments.flag("--robust", robust, "Check the bounds of buffer accesses");
  arguments.flag("--exact", exact, "No inexact float rewrites and no fusing");
  arguments.number("--register-limit", 1, 4096, register_limit,
                   "Allocate at most this many registers, to force spills");
  arguments.text("--visa-options", "OPTIONS", visa_options,
                 "For the vISA finalizer, as in IGC_VISAOptions; --visa-options=-help lists them");
  arguments.flag("--no-validate", no_validate, "Do not run the IR validators after each pass");
  arguments.number("--pass-limit", 0, kNoPassLimit - 1, pass_limit,
                   "Skip the optional passes after this one; CAPROCK_DEBUG=passes numbers them");
  arguments.text("--shader-range", "FIRST-LAST", shader_range,
                 "Limit passes only in these shaders of the batch, counted from 1");
}

CompileContext CompileArguments::make_context(const InputFile& file) const {
  CompileContext context;
  context.name = file.name;
  context.shader_number = file.number;
  context.options.validate = !no_validate;
  context.options.exact = exact;
  context.options.register_limit = register_limit;
  context.options.visa_options = visa_options;
  if (pass_limit != kNoPassLimit) context.options.pass_limit.last_pass = pass_limit;
  if (!shader_range.empty()) {
    context.options.pass_limit.shaders = parse_shader_range(shader_range);
    if (!context.options.pass_limit.shaders)
      fail_bad_input("--shader-range takes FIRST-LAST, counted from 1, not '{}'", shader_range);
  }
  context.key.robust_buffer_access = robust;
  context.key.required_subgroup_size = parse_unsigned(simd).value_or(0);
  return context;
}

ShaderInput::ShaderInput(const InputFile& file, const std::string& bytes,
                         const ShaderArguments& arguments) {
  const InputKind kind = classify_input(file.path, bytes);
  if (kind == InputKind::backend_ir)
    fail_bad_input("this is a back end's IR, which 'caprock opt' and 'caprock validate' read");
  if (kind == InputKind::listing && arguments.stage.empty())
    fail_bad_input("this is a listing, which 'caprock asm', 'run' and 'validate' read");
  if (kind == InputKind::visa) {
    visa_ = bytes;
    return;
  }
  if (kind == InputKind::nir) {
    require_validators("reading NIR text");
    if (!arguments.specializations.empty()) fail_bad_input("NIR has no specialisation constants");
    parsed_ = nir::parse_shader(bytes, arguments.dump_number);
    is_from_mesa_ = !parsed_->opaque_operations.empty() || !nir::find_mesa_dumps(bytes).empty();
    return;
  }
  translate_.stage = stage_named(arguments.stage);
  translate_.entry = arguments.entry;
  words_ = spirv::load_source(bytes, {file.label(), translate_.stage, arguments.entry,
                                      arguments.defines, arguments.include_folders});
  translate_.specializations = parse_specializations(arguments.specializations, words_);
}

bool ShaderInput::suits(const Target& target) const {
  if (visa_) return target.backend() == "visa";
  if (target.compiles(Stage::vertex) && target.compiles(Stage::fragment)) return true;
  try {
    return target.compiles(to_nir()->info.stage);
  } catch (const Error&) {
    return true;  // The compile reports it.
  }
}

spirv::SourceLines ShaderInput::read_source_lines() {
  if (visa_) return spirv::SourceLines(std::string_view(*visa_));
  return parsed_ ? spirv::SourceLines() : spirv::SourceLines(words_);
}

std::unique_ptr<nir::Shader> ShaderInput::to_nir() const {
  if (visa_) fail_bad_input("this is vISA, which has no NIR; 'caprock compile' and 'run' take it");
  return parsed_ ? nir::clone_shader(*parsed_) : spirv::to_nir(words_, translate_);
}

Program ShaderInput::compile(const Target& target, CompileContext& context) const {
  if (visa_) return target.compile_visa(*visa_, context);
  if (!parsed_) return caprock::compile(words_, translate_, target, context);
  if (is_from_mesa_) fail_unsupported("compiling Mesa's dumps; validate, loops and opt read them");
  return caprock::compile(*to_nir(), target, context);
}

}  // namespace caprock::tools
