// caprock compile

#include <unistd.h>
#include <algorithm>
#include <chrono>
#include <filesystem>
#include <optional>

#include "compiler/nir/nir.h"
#include "compiler/spirv/source.h"
#include "tools/batch.h"
#include "tools/commands.h"
#include "tools/listing.h"
#include "tools/output_paths.h"
#include "tools/program_file.h"
#include "tools/shader_input.h"
#include "tools/table.h"
#include "tools/target_choice.h"
#include "util/file.h"

namespace caprock::tools {
namespace {

struct Compiled {
  Program program;
  CompileContext context;
  CompileTrace trace;
  uint64_t microseconds = UINT64_MAX;
};

std::string status_name(Status status) {
  constexpr const char* kNames[] = {"ok", "failed", "invalid", "unsupported"};
  return kNames[static_cast<int>(status)];
}

Table statistics_table(bool with_time) {
  Table table{{"shader", "target", "compiler", "status", "simd", "instructions", "registers",
               "spills", "loops", "cycles", "compile_us", "scratch_bytes", "pressure_spills"}};
  if (!with_time) std::erase(table.columns, "compile_us");
  return table;
}

void append_figures(const Compiled& compiled, bool with_time, Row& row) {
  const Program& program = compiled.program;
  const Statistics& counts = program.statistics;
  const auto add = [&row](std::initializer_list<uint64_t> figures) {
    row.insert(row.end(), figures.begin(), figures.end());
  };
  add({program.simd_width, counts.instructions, counts.registers, counts.spills, counts.loops,
       counts.cycles});
  if (with_time) add({compiled.microseconds});
  add({program.scratch_bytes, counts.pressure_spills});
}

class CompileCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"compile", "Compile shaders to machine code and print their statistics",
            "caprock compile -t tgl examples/pbr.frag\n"
            "caprock compile -t tgl --simd 16 --emit asm --source examples/blur.comp\n"
            "caprock compile -t tgl --emit bin -o saxpy.bin examples/saxpy.comp\n"
            "caprock compile -t all -j 2 --stats csv examples"};
  }

  void declare(Arguments& arguments) override {
    arguments.list("FILE", "", paths_,
                   "SPIR-V, GLSL, HLSL or NIR text, or a folder of shaders; - is standard input");
    arguments.list("-t,--target", "TARGET", target_names_, "A target, or all; may be repeated");
    arguments.number("-j,--jobs", 1, kMaxJobs, jobs_, "Compile this many shaders at once");
    arguments.group("Output");
    arguments.choice("--emit", {"asm", "bin", "cubin", "nir", "ir", "visa"}, emit_,
                     "A listing, machine code, a CUDA module, NIR, the back end's IR or vISA");
    arguments.text("-o,--output", "PATH", output_,
                   "Where to emit; a folder for several shaders or targets (default: stdout)");
    arguments.choice("--stats", {"table", "csv", "json", "shader-db"}, stats_,
                     "The statistics' format; shader-db is Mesa's own lines");
    arguments.flag("--source", with_source_,
                   "Show source lines in the listing; implies --emit asm");
    arguments.flag("--remarks", remarks_, "Say what went to scratch, and which loops stayed");
    arguments.number("--repeat", 1, 1'000'000, repeat_, "Report the least time of this many runs");
    arguments.flag("--no-time", no_time_, "Leave out compile_us, so that the output is repeatable");
    compile_.declare(arguments);
    shader_.declare(arguments);
  }

  Status run() override {
    targets_ = select_targets(target_names_);
    const bool takes_visa =
        !names_all(target_names_) && std::ranges::all_of(targets_, [](const Target* target) {
          return target->backend() == "visa";
        });
    files_ = find_inputs(paths_, [takes_visa](std::string_view name) {
      return spirv::is_shader_file_name(name) || (takes_visa && name.ends_with(".visaasm"));
    });
    plan_output();

    Table table = statistics_table(!no_time_);
    table.rows.resize(files_.size() * targets_.size());
    const Status status = run_batch(files_.size(), jobs_, [&](size_t file, Outcome& outcome) {
      compile_file(file, std::span(table.rows).subspan(file * targets_.size()), outcome);
    });
    std::erase_if(table.rows, [](const Row& row) { return row.empty(); });
    for (Row& row : table.rows) row.resize(table.columns.size());

    if (stats_ == "csv") print_output(table.to_csv());
    if (stats_ == "json") print_output(table.to_json());
    if (stats_ == "table") print_output(table.to_text());
    return status;
  }

 private:
  bool is_batch() const {
    return files_.size() > 1 || targets_.size() > 1 || files_[0].path != paths_[0];
  }

  bool emits_bytes() const { return emit_ == "bin" || emit_ == "cubin"; }

  bool emits_ir() const { return emit_ == "nir" || emit_ == "ir" || emit_ == "visa"; }

  void plan_output() {
    if (with_source_ && emit_.empty()) emit_ = "asm";
    if (with_source_ && emit_ != "asm") fail_bad_input("--source goes with --emit asm");
    if (emit_.empty() && !output_.empty()) {
      const std::string ending = std::filesystem::path(output_).extension();
      emit_ = ending == ".asm" || ending == ".nir" || ending == ".ir" || ending == ".cubin"
                  ? ending.substr(1)
                  : "bin";
      if (ending == ".visaasm") emit_ = "visa";
    }
    const bool discards = output_ == "/dev/null";
    const bool emits_to_stdout =
        !emit_.empty() && !discards && (output_.empty() || is_standard_output(output_));
    if (stats_.empty() && !emits_to_stdout) stats_ = "table";
    if (!emits_to_stdout) {
      if (!emit_.empty()) outputs_.emplace(output_, files_, is_batch() && !discards);
    } else if (stats_ == "csv" || stats_ == "json" || (emits_bytes() && !stats_.empty())) {
      fail_bad_input("--emit and --stats cannot share standard output; give -o PATH");
    } else if (emits_bytes() && (files_.size() * targets_.size() > 1 || isatty(STDOUT_FILENO))) {
      fail_bad_input("--emit {} needs -o PATH here", emit_);
    }
  }

  void compile_file(size_t index, std::span<Row> rows, Outcome& outcome) const {
    const InputFile& file = files_[index];
    std::optional<ShaderInput> input;
    spirv::SourceLines source;
    const Status loaded = outcome.attempt(file.label(), [&] {
      input.emplace(file, shader_);
      // Emitted IR keeps each line's number in its own file.
      if (with_source_ || (remarks_ && !emits_ir())) source = input->read_source_lines();
    });
    for (size_t i = 0; i < targets_.size(); ++i) {
      const Target& target = *targets_[i];
      if (input && names_all(target_names_) && !input->suits(target)) continue;
      Compiled compiled;
      const auto work = [&] {
        compiled = compile_best_of(*input, file, target);
        emit(index, target, compiled, source, outcome);
        if (stats_ == "shader-db")
          outcome.output += fmt::format(
              "{}{} - {}\n", targets_.size() > 1 ? fmt::format("{}/", target.name()) : "",
              printable(file.name), compiled.trace.shader_db);
      };
      const std::string_view which = targets_.size() > 1 ? target.name() : "";
      const Status status =
          loaded == Status::ok ? outcome.attempt(file.label(), work, which) : loaded;
      rows[i] = {file.name, std::string(target.name()), fmt::format("caprock-{}", target.backend()),
                 status_name(status)};
      if (status == Status::ok) append_figures(compiled, !no_time_, rows[i]);
      for (const Remark& remark : compiled.context.remarks) {
        outcome.messages += fmt::format(
            "{}{}: remark: {}: {}\n", printable(source.file_of(remark.line, file.label())),
            remark.line ? fmt::format(":{}", spirv::SourceLines::number_in_file(remark.line)) : "",
            target.name(), printable(remark.text));
      }
    }
  }

  Compiled compile_best_of(const ShaderInput& input, const InputFile& file,
                           const Target& target) const {
    Compiled best;
    for (uint32_t run = 0; run < (no_time_ ? 1 : repeat_); ++run) {
      best.context = compile_.make_context(file);
      best.context.options.remarks = remarks_;
      best.context.options.for_cuda = emit_ == "cubin";
      best.context.options.keep_ir = emits_ir();
      best.trace.wants_code = with_source_;
      if (with_source_ || stats_ == "shader-db") best.context.trace = &best.trace;
      const auto start = std::chrono::steady_clock::now();
      Program program = input.compile(target, best.context);
      const auto time = std::chrono::steady_clock::now() - start;
      best.microseconds = std::min<uint64_t>(
          best.microseconds, std::chrono::round<std::chrono::microseconds>(time).count());
      best.program = std::move(program);
    }
    return best;
  }

  std::string listing(size_t index, const Target& target, const Compiled& compiled,
                      const spirv::SourceLines& source) const {
    const std::string plain = target.disassemble(compiled.program.code);
    return with_source_ ? listing_with_source(plain, compiled.trace, source, files_[index].label())
                        : plain;
  }

  void emit(size_t index, const Target& target, const Compiled& compiled,
            const spirv::SourceLines& source, Outcome& outcome) const {
    if (emit_.empty()) return;
    if (emit_ == "visa" && compiled.context.visa_text.empty())
      fail_bad_input("{} does not go through vISA; the visa- targets do", target.name());
    Program program = compiled.program;
    if (emit_ == "cubin") program.code = target.to_cubin(program);
    const std::string contents = emits_bytes()     ? std::string(as_text(program.code))
                                 : emit_ == "asm"  ? listing(index, target, compiled, source)
                                 : emit_ == "visa" ? compiled.context.visa_text
                                 : emit_ == "nir"  ? compiled.context.nir_text
                                                   : compiled.context.ir_text;
    if (!outputs_) {
      if (files_.size() * targets_.size() > 1)
        outcome.output +=
            fmt::format("// {} for {}\n", printable(files_[index].name), target.name());
      outcome.output += contents;
      return;
    }
    const std::string ending = emit_ == "visa" ? ".visaasm" : "." + emit_;
    const std::string path = outputs_->prepare(
        index, targets_.size() > 1 ? fmt::format(".{}{}", target.name(), ending) : ending);
    refuse_to_overwrite(path, files_[index]);
    if (emits_bytes()) {
      write_program(path, target, program);
    } else if (emit_ == "asm" && !is_batch()) {
      write_listing(path, contents, target, program);
    } else {
      write_file(path, contents);
    }
  }

  std::vector<std::string> paths_;
  std::vector<std::string> target_names_;
  std::string emit_;
  std::string output_;
  std::string stats_;
  bool with_source_ = false;
  bool remarks_ = false;
  bool no_time_ = false;
  uint32_t repeat_ = 1;
  uint32_t jobs_ = 1;
  CompileArguments compile_;
  ShaderArguments shader_;

  std::vector<const Target*> targets_;
  std::vector<InputFile> files_;
  std::optional<OutputPaths> outputs_;  // Empty if nothing is emitted, or to stdout.
};

}  // namespace

std::unique_ptr<Command> make_compile_command() { return std::make_unique<CompileCommand>(); }

}  // namespace caprock::tools
