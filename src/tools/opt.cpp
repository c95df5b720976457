// caprock opt

#include "compiler/nir/named_passes.h"
#include "compiler/nir/text/parse.h"
#include "compiler/nir/text/print.h"
#include "tools/batch.h"
#include "tools/commands.h"
#include "tools/output_paths.h"
#include "tools/shader_input.h"
#include "tools/target_choice.h"
#include "util/file.h"

namespace caprock::tools {
namespace {

class OptCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"opt", "Run named passes on IR text and print the result",
            "caprock opt --passes nir_opt_algebraic,nir_opt_dce shader.nir\n"
            "caprock opt examples/saxpy.comp"};
  }

  void declare(Arguments& arguments) override {
    arguments.text("FILE", "", path_,
                   "NIR, a back end's IR, or a shader, which becomes NIR; - is standard input");
    arguments.list("--passes", "A,B", pass_lists_,
                   "The passes to run, in order; an unknown name lists the known ones");
    arguments.text("-t,--target", "TARGET", target_name_, "Whose IR it is, or whose NIR options");
    arguments.text("-o,--output", "PATH", output_, "Where to write (default: stdout)");
    compile_.declare(arguments);
    shader_.declare(arguments);
  }

  Status run() override {
    const Target* target = optional_target(target_name_);
    const InputFile file = InputFile::named(path_);
    return run_one(file.label(), [&](Outcome&) {
      refuse_to_overwrite(output_, file);
      write_file(output_, transform(file, target));
    });
  }

 private:
  std::string transform(const InputFile& file, const Target* target) const {
    const std::string bytes = file.read();
    const std::vector<std::string> passes = split_at_commas(pass_lists_);
    CompileContext context = compile_.make_context(file);
    const InputKind kind = classify_input(file.path, bytes);
    if (kind == InputKind::machine_code)
      fail_bad_input("this is not IR text; 'caprock disasm' lists machine code");

    const bool is_unmarked = kind == InputKind::other_text;
    const bool is_shader = kind == InputKind::shader || (is_unmarked && !shader_.stage.empty());
    if (!is_shader) require_validators("reading IR text");
    if (kind == InputKind::backend_ir || (is_unmarked && !is_shader && target))
      return target_for_ir(target, bytes).run_ir_passes(bytes, passes, context);

    const std::unique_ptr<nir::Shader> shader = is_shader
                                                    ? ShaderInput(file, bytes, shader_).to_nir()
                                                    : nir::parse_shader(bytes, shader_.dump_number);
    const nir::CompilerOptions options = target ? target->nir_options() : nir::CompilerOptions();
    nir::PassRunner runner(*shader, context);
    for (const std::string& pass : passes) nir::run_named_pass(runner, pass, options);
    return nir::print_shader(*shader);
  }

  std::string path_;
  std::vector<std::string> pass_lists_;
  std::string target_name_;
  std::string output_ = "-";
  CompileArguments compile_;
  ShaderArguments shader_;
};

}  // namespace

std::unique_ptr<Command> make_opt_command() { return std::make_unique<OptCommand>(); }

}  // namespace caprock::tools
