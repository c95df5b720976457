// caprock asm

#include <unistd.h>
#include <filesystem>
#include <optional>

#include "tools/batch.h"
#include "tools/commands.h"
#include "tools/input_file.h"
#include "tools/output_paths.h"
#include "tools/program_file.h"
#include "tools/target_choice.h"
#include "util/file.h"

namespace caprock::tools {
namespace {

class AsmCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"asm", "Assemble a listing, as disasm and --emit asm write it",
            "caprock asm -t tgl saxpy.asm -o saxpy.bin"};
  }

  void declare(Arguments& arguments) override {
    arguments.text("FILE", "", path_, "A listing, with any edits; - is standard input");
    arguments.text("-t,--target", "TARGET", target_name_, "What the code is for");
    arguments.text("-o,--output", "PATH", output_, "Where to write (default: stdout)");
  }

  Status run() override {
    if (target_name_.empty()) fail_bad_input("name the listing's target with -t");
    const Target& target = *optional_target(target_name_);
    if (is_standard_output(output_) && isatty(STDOUT_FILENO))
      fail_bad_input("machine code needs -o PATH here");
    const InputFile file = InputFile::named(path_);
    return run_one(file.label(), [&](Outcome&) {
      const std::string text = file.read();
      const InputKind kind = classify_input("", text);
      if (kind == InputKind::machine_code && !text.starts_with("\xff\xfe"))
        fail_bad_input("this is not a listing; 'caprock disasm' lists machine code");
      refuse_to_overwrite(output_, file);
      write(target.assemble(text));
    });
  }

 private:
  // The launch state goes along, so that the result runs.
  void write(std::span<const uint8_t> code) const {
    StagedFile output(output_, as_text(code));
    const std::string from = listing_launch_state_path(path_);
    const std::string to = launch_state_path(output_);
    std::error_code ignored;
    std::optional<StagedFile> launch;
    if (path_ != "-" && !is_stream(output_) && std::filesystem::exists(from, ignored) &&
        !std::filesystem::equivalent(from, to, ignored))
      launch.emplace(to, read_file(from));
    output.commit();
    if (launch) launch->commit();
  }

  std::string path_;
  std::string target_name_;
  std::string output_ = "-";
};

}  // namespace

std::unique_ptr<Command> make_asm_command() { return std::make_unique<AsmCommand>(); }

}  // namespace caprock::tools
