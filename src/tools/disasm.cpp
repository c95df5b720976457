// caprock disasm

#include "tools/batch.h"
#include "tools/commands.h"
#include "tools/input_file.h"
#include "tools/output_paths.h"
#include "tools/target_choice.h"
#include "util/file.h"

namespace caprock::tools {
namespace {

class DisasmCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"disasm", "Disassemble raw machine code", "caprock disasm -t tgl saxpy.bin"};
  }

  void declare(Arguments& arguments) override {
    arguments.text("FILE", "", path_, "Raw machine code; - is standard input");
    arguments.text("-t,--target", "TARGET", target_name_, "What the code is for");
    arguments.text("-o,--output", "PATH", output_, "Where to write (default: stdout)");
  }

  Status run() override {
    if (target_name_.empty()) fail_bad_input("name the code's target with -t");
    const Target& target = *optional_target(target_name_);
    const InputFile file = InputFile::named(path_);
    return run_one(file.label(), [&](Outcome&) {
      const std::string code = file.read();
      if (code.empty()) fail_bad_input("the file is empty");
      // Machine code has no mark of its own, so only the contents of other kinds can tell.
      const InputKind kind = classify_input("", code);
      if (kind == InputKind::listing)
        fail_bad_input("this is a listing already; 'caprock asm' reads it");
      if (kind != InputKind::machine_code && kind != InputKind::other_text)
        fail_bad_input("this is not machine code; 'caprock compile --emit asm' lists a shader");
      refuse_to_overwrite(output_, file);
      write_file(output_, target.disassemble(as_bytes(code)));
    });
  }

 private:
  std::string path_;
  std::string target_name_;
  std::string output_ = "-";
};

}  // namespace

std::unique_ptr<Command> make_disasm_command() { return std::make_unique<DisasmCommand>(); }

}  // namespace caprock::tools
