// caprock loops

#include "tools/batch.h"
#include "tools/commands.h"
#include "tools/loop_report.h"
#include "tools/table.h"
#include "tools/target_choice.h"

namespace caprock::tools {
namespace {

class LoopsCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"loops", "Show how often each loop runs, and whether it is unrolled",
            "caprock loops examples/blur.comp\n"
            "caprock loops -t tgl --json examples/mandelbrot.comp"};
  }

  void declare(Arguments& arguments) override {
    arguments.text("FILE", "", path_, "SPIR-V, GLSL, HLSL or NIR text; - is standard input");
    arguments.text("-t,--target", "TARGET", target_name_, "Also show what this target unrolls");
    arguments.flag("--json", json_, "Print JSON");
    shader_.declare(arguments);
  }

  Status run() override {
    const Target* target = optional_target(target_name_);
    const InputFile file = InputFile::named(path_);
    return run_one(file.label(), [&](Outcome& outcome) {
      const Json rows = describe_loops(ShaderInput(file, shader_), file, target);
      if (json_) {
        outcome.output = json_text(Json{{"loops", rows}});
        return;
      }
      for (const Json& row : rows)
        outcome.output += (outcome.output.empty() ? "" : "\n") + loop_text(row, file.label());
      if (rows.empty()) outcome.output = printable(file.label()) + ": no loops\n";
    });
  }

 private:
  std::string path_;
  std::string target_name_;
  bool json_ = false;
  ShaderArguments shader_;
};

}  // namespace

std::unique_ptr<Command> make_loops_command() { return std::make_unique<LoopsCommand>(); }

}  // namespace caprock::tools
