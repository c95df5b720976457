// caprock validate

#include "compiler/nir/validate/validate.h"

#include "compiler/nir/text/parse.h"
#include "compiler/spirv/source.h"
#include "tools/batch.h"
#include "tools/commands.h"
#include "tools/shader_input.h"
#include "tools/table.h"
#include "tools/target_choice.h"
#include "util/file.h"

namespace caprock::tools {
namespace {

class ValidateCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"validate", "Check IR text or machine code against the validators' rules",
            "caprock validate shader.nir\n"
            "caprock validate -t tgl saxpy.bin"};
  }

  void declare(Arguments& arguments) override {
    arguments.list("FILE", "", paths_,
                   "IR text, machine code, a listing, a shader or a folder; - is standard input");
    arguments.text("-t,--target", "TARGET", target_name_, "What machine code or IR is for");
    arguments.number("-j,--jobs", 1, kMaxJobs, jobs_, "Check this many files at once");
    shader_.declare(arguments);
  }

  Status run() override {
    target_ = optional_target(target_name_);
    const std::vector<InputFile> files = find_inputs(paths_, [this](std::string_view name) {
      return name.ends_with(".nir") || name.ends_with(".ir") ||
             (target_ && name.ends_with(".bin")) || spirv::is_shader_file_name(name);
    });
    return run_batch(files.size(), jobs_, [&](size_t index, Outcome& outcome) {
      const InputFile& file = files[index];
      outcome.attempt(file.label(), [&] { outcome.add_findings(file.label(), check(file)); });
      if (outcome.status == Status::ok) outcome.output = printable(file.label()) + ": ok\n";
    });
  }

 private:
  Findings check(const InputFile& file) const {
    const std::string bytes = file.read();
    if (bytes.empty()) fail_bad_input("the file is empty");
    InputKind kind = classify_input(file.path, bytes);
    if (kind == InputKind::machine_code)
      return target_for_code(target_).validate_code(as_bytes(bytes));
    if (kind == InputKind::listing) {
      const Target& target = target_for_code(target_);
      return target.validate_code(target.assemble(bytes));
    }
    if (kind == InputKind::other_text) {
      kind = !shader_.stage.empty() ? InputKind::shader
             : target_              ? InputKind::backend_ir
                                    : InputKind::nir;
    }

    require_validators(kind == InputKind::shader ? "validating a shader" : "reading IR text");
    if (kind == InputKind::nir) return check_nir(bytes);
    if (kind == InputKind::backend_ir) return target_for_ir(target_, bytes).validate_ir(bytes);
    const ShaderInput input(file, bytes, shader_);
    if (!target_) return nir::validate(*input.to_nir());
    CompileContext context = CompileArguments().make_context(file);
    return target_->validate_code(input.compile(*target_, context).code);
  }

  Findings check_nir(std::string_view text) const {
    const std::vector<nir::MesaDump> dumps = nir::find_mesa_dumps(text);
    if (dumps.empty() || shader_.dump_number)
      return nir::parse_and_validate(text, shader_.dump_number).findings;
    Findings all;
    for (const nir::MesaDump& dump : dumps)
      for (Finding& finding : nir::parse_and_validate(dump).findings)
        all.push_back(std::move(finding));
    return all;
  }

  std::vector<std::string> paths_;
  std::string target_name_;
  uint32_t jobs_ = 1;
  ShaderArguments shader_;
  const Target* target_ = nullptr;
};

}  // namespace

std::unique_ptr<Command> make_validate_command() { return std::make_unique<ValidateCommand>(); }

}  // namespace caprock::tools
