// caprock opt

#include <filesystem>

#include "compiler/nir/named_passes.h"
#include "compiler/nir/text/parse.h"
#include "compiler/nir/text/print.h"
#include "tools/batch.h"
#include "tools/commands.h"
#include "tools/output_paths.h"
#include "tools/program_file.h"
#include "tools/shader_input.h"
#include "tools/table.h"
#include "tools/target_choice.h"
#include "util/file.h"

namespace caprock::tools {
namespace {

class OptCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"opt", "Run named passes on IR text, or optimise r600 bytecode",
            "caprock opt --passes nir_opt_algebraic,nir_opt_dce shader.nir\n"
            "caprock opt examples/saxpy.comp\n"
            "caprock opt -t cypress shader.bin -o better.bin"};
  }

  void declare(Arguments& arguments) override {
    arguments.text(
        "FILE", "", path_,
        "NIR, a back end's IR, bytecode, or a shader, which becomes NIR; - is standard input");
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
    return run_one(file.label(), [&](Outcome& outcome) {
      refuse_to_overwrite(output_, file);
      const std::string bytes = file.read();
      if (classify_input(file.path, bytes) == InputKind::machine_code)
        optimize_code(file, bytes, target, outcome);
      else
        write_file(output_, transform(file, bytes, target));
    });
  }

 private:
  // The launch state goes along if it lies beside the code.
  void optimize_code(const InputFile& file, const std::string& bytes, const Target* target,
                     Outcome& outcome) const {
    if (!target) fail_bad_input("machine code needs a target: name one with -t");
    if (!pass_lists_.empty()) fail_bad_input("--passes is for IR text, not machine code");
    Program program;
    std::error_code ignored;
    if (file.path != "-" && std::filesystem::exists(launch_state_path(file.path), ignored))
      program = read_program(file.path, bytes, *target);
    else
      program.code.assign(bytes.begin(), bytes.end());
    CompileContext context = compile_.make_context(file);
    program = target->optimize_code(program, context);
    for (const Remark& remark : context.remarks)
      outcome.messages += fmt::format("{}: remark: {}\n", printable(file.label()), remark.text);
    if (program.launch)
      write_program(output_, *target, program);
    else
      write_file(output_, as_text(program.code));
  }

  std::string transform(const InputFile& file, const std::string& bytes,
                        const Target* target) const {
    const std::vector<std::string> passes = split_at_commas(pass_lists_);
    CompileContext context = compile_.make_context(file);
    const InputKind kind = classify_input(file.path, bytes);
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
