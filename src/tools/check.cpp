// caprock check

#include "check/check.h"

#include <algorithm>
#include <filesystem>
#include <optional>

#include "check/variants.h"
#include "compiler/nir/nir.h"
#include "tools/batch.h"
#include "tools/commands.h"
#include "tools/program_file.h"
#include "tools/shader_input.h"
#include "tools/table.h"
#include "tools/target_choice.h"
#include "util/file.h"

namespace caprock::tools {
namespace {

using check::Report;
using check::Verdict;

// One shader on one target.
struct Entry {
  std::string shader;
  std::string_view target;
  std::optional<Stage> stage;
  Status status = Status::ok;  // Of getting as far as a report.
  Report report;
  bool is_passed_over = false;  // `all` stands for the targets that have the shader's stage.

  std::string_view verdict() const {
    constexpr std::string_view kFailures[] = {"", "failed", "invalid", "unsupported"};
    constexpr std::string_view kVerdicts[] = {"same", "different", "inconclusive"};
    return status != Status::ok ? kFailures[static_cast<int>(status)]
                                : kVerdicts[static_cast<int>(report.verdict)];
  }
};

// Rounded down, so that 100% means all.
std::string percent(uint64_t part, uint64_t whole) {
  return fmt::format("{}%", whole ? 100 * part / whole : 0);
}

std::string describe(const Entry& entry) {
  const Report& report = entry.report;
  std::string text = fmt::format("{}: {}: {}", entry.shader, entry.target, entry.verdict());
  if (!report.variant.empty()) text += " with " + report.variant;
  if (report.verdict == Verdict::same)
    text += fmt::format(" ({} values in {} rounds, {} of {} blocks ran)", report.values,
                        report.rounds, percent(report.blocks_run, report.blocks), report.blocks);
  else
    text += ": " + report.detail;
  text = printable(text) + '\n';
  return text;
}

std::string describe(const check::WrongPass& wrong) {
  if (wrong.name.empty()) return {};
  std::string text = fmt::format("  first wrong after {}\n", wrong.name);
  for (const std::string& suspect : wrong.suspects)
    text +=
        (&suspect == wrong.suspects.data() ? "  the suspects are its required passes: " : ", ") +
        suspect;
  if (!wrong.suspects.empty()) text += ", and the encoder\n";
  if (!wrong.number) return text;
  return text + fmt::format("  that is pass {}{}\n", wrong.number,
                            wrong.fixed_simd_width
                                ? fmt::format(" with --simd {}", wrong.fixed_simd_width)
                                : "");
}

Row summary_row(const std::vector<Entry>& entries, std::string_view target,
                std::optional<Stage> stage) {
  std::array<uint64_t, 3> verdicts{};
  uint64_t shaders = 0;
  uint64_t errors = 0;
  uint64_t blocks = 0;
  uint64_t blocks_run = 0;
  for (const Entry& entry : entries) {
    if (entry.is_passed_over || entry.target != target || (stage && entry.stage != stage)) continue;
    ++shaders;
    ++(entry.status == Status::ok ? verdicts[static_cast<int>(entry.report.verdict)] : errors);
    blocks += entry.report.blocks;
    blocks_run += entry.report.blocks_run;
  }
  return {std::string(target),
          std::string(stage ? stage_name(*stage) : "all"),
          shaders,
          verdicts[0],
          verdicts[1],
          verdicts[2],
          errors,
          percent(blocks_run, blocks)};
}

Table summary(const std::vector<Entry>& entries, size_t targets) {
  Table table{
      {"target", "stage", "shaders", "same", "different", "inconclusive", "errors", "blocks run"}};
  for (size_t t = 0; t < targets; ++t) {
    for (const Stage stage : {Stage::vertex, Stage::fragment, Stage::compute})
      if (std::ranges::count(entries, stage, &Entry::stage))
        table.rows.push_back(summary_row(entries, entries[t].target, stage));
    table.rows.push_back(summary_row(entries, entries[t].target, std::nullopt));
  }
  std::erase_if(table.rows, [](const Row& row) { return std::get<uint64_t>(row[2]) == 0; });
  return table;
}

Table statistics(const std::vector<Entry>& entries) {
  Table table{{"shader", "target", "stage", "verdict", "rounds", "values", "blocks", "blocks_run",
               "with", "wrong_pass", "detail"}};
  for (const Entry& entry : entries) {
    if (entry.is_passed_over) continue;
    const Report& report = entry.report;
    table.rows.push_back({entry.shader, std::string(entry.target),
                          std::string(entry.stage ? stage_name(*entry.stage) : ""),
                          std::string(entry.verdict()), uint64_t{report.rounds}, report.values,
                          uint64_t{report.blocks}, uint64_t{report.blocks_run}, report.variant,
                          report.wrong_pass.name, report.detail});
  }
  return table;
}

class CheckCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"check", "Run shaders before and after compiling, and compare all that they write",
            "caprock check -t tgl shaders/\n"
            "caprock check -t tgl --exact --simd 32 --register-limit 24 blur.frag\n"
            "caprock check blur.frag --against faster_blur.frag"};
  }

  void declare(Arguments& arguments) override {
    arguments.list("FILE", "", paths_, "Shaders, or folders of them");
    arguments.list("-t,--target", "TARGET", target_names_,
                   "A target, all, or nir for the NIR passes alone; may be repeated");
    arguments.text("--against", "OTHER", against_,
                   "Compare with another shader, or with machine code for the target, instead");
    arguments.number("--seed", 0, UINT32_MAX, seed_, "Chooses the inputs (default: 1)");
    arguments.number("--effort", 1, 50, effort_,
                     "Search this many times as long for inputs (default: 1)");
    arguments.choice("--stats", {"csv", "json"}, stats_,
                     "Print one row for each shader and target");
    arguments.text("-o,--output", "FOLDER", ir_folder_,
                   "Save the IR before and after each wrong pass here");
    arguments.number("-j,--jobs", 1, kMaxJobs, jobs_, "Shaders to check at once (default: 1)");
    shader_.declare(arguments);
    compile_.declare(arguments);
  }

  Status run() override {
    choose_targets();
    const std::vector<InputFile> files = find_shaders(paths_);
    if (!against_.empty() && run_one(against_, [&](Outcome&) { load_other(); }) != Status::ok)
      return Status::bad_input;
    std::vector<Entry> entries(files.size() * targets_.size());
    const Status status = run_batch(files.size(), jobs_, [&](size_t index, Outcome& outcome) {
      check_file(files[index], std::span(entries).subspan(index * targets_.size(), targets_.size()),
                 outcome);
    });
    if (!stats_.empty())
      print_output(stats_ == "csv" ? statistics(entries).to_csv() : statistics(entries).to_json());
    else if (files.size() > 1)
      print_output('\n' + summary(entries, targets_.size()).to_text());
    return status;
  }

 private:
  // Null stands for the interpreter.
  void choose_targets() {
    std::vector<std::string> names = split_at_commas(target_names_);
    if (names.empty() && against_.empty())
      fail_bad_input("name a target with -t, or use -t nir for the NIR passes alone");
    wants_all_ = std::ranges::count(names, "all") != 0;
    if (std::erase(names, "nir") || names.empty()) targets_.push_back(nullptr);
    if (!names.empty()) std::ranges::copy(select_targets(names), std::back_inserter(targets_));
  }

  void load_other() {
    const InputFile file = InputFile::named(against_);
    const std::string bytes = file.read();
    if (!is_program(classify_input(file.path, bytes))) {
      other_shader_ = ShaderInput(file, bytes, shader_).to_nir();
      targets_ = {nullptr};
    } else if (targets_.size() == 1 && targets_[0]) {
      other_program_ = read_program(file.path, bytes, *targets_[0]);
    } else {
      fail_bad_input("name the machine code's one target with -t");
    }
  }

  Report check_one(const InputFile& file, const ShaderInput& input, const nir::Shader& shader,
                   const Target* target, check::SearchMemo& memo) const {
    const check::SearchOptions options{compile_.exact, seed_, effort_,
                                       targets_.size() > 1 ? &memo : nullptr};
    const CompileContext context = compile_.make_context(file);
    if (other_program_) return check::check_against(shader, *target, *other_program_, options);
    if (other_shader_)
      return check::check_against(shader, *other_shader_, check::subgroup_size_for(context),
                                  options);
    if (input.words().empty()) return check::check_compile(shader, target, context, options);
    return check::check_module(input.words(), input.translate_options(), target, context, options);
  }

  void check_file(const InputFile& file, std::span<Entry> entries, Outcome& outcome) const {
    std::optional<ShaderInput> input;
    std::unique_ptr<nir::Shader> shader;
    const Status loaded =
        outcome.attempt(file.label(), [&] { shader = input.emplace(file, shader_).to_nir(); });
    check::SearchMemo memo;
    for (size_t t = 0; t < targets_.size(); ++t) {
      Entry& entry = entries[t];
      entry = {file.name, targets_[t] ? targets_[t]->name() : "nir", std::nullopt, loaded};
      if (!shader) continue;
      entry.stage = shader->info.stage;
      entry.is_passed_over = wants_all_ && targets_[t] && !targets_[t]->compiles(*entry.stage);
      if (entry.is_passed_over) continue;
      const auto work = [&] { entry.report = check_one(file, *input, *shader, targets_[t], memo); };
      entry.status = outcome.attempt(file.label(), work, entry.target);
      if (entry.status != Status::ok) continue;
      if (entry.report.verdict == Verdict::different) outcome.status = Status::finding;
      const std::string ir = show_ir(file, entry);
      if (stats_.empty())
        outcome.output += describe(entry) + describe(entry.report.wrong_pass) + ir;
    }
  }

  // Saves the IR around the wrong pass, or returns it if it is short.
  std::string show_ir(const InputFile& file, const Entry& entry) const {
    constexpr int kMostLines = 100;
    const check::WrongPass& wrong = entry.report.wrong_pass;
    if (!wrong.number) return {};
    if (ir_folder_.empty()) {
      if (std::ranges::count(wrong.ir_after, '\n') > kMostLines)
        return "  -o FOLDER saves the IR before and after it; 'caprock reduce' makes it short\n";
      return fmt::format("\nBefore {0}:\n{1}\nAfter {0}:\n{2}\n", wrong.name, wrong.ir_before,
                         wrong.ir_after);
    }
    std::error_code ignored;  // Writing names the cause.
    std::filesystem::create_directories(ir_folder_, ignored);
    const std::string stem =
        fmt::format("{}/{}-{}.{}", ir_folder_, file.number,
                    std::filesystem::path(file.name).filename().string(), entry.target);
    const std::string before = fmt::format("{}.before.{}", stem, wrong.ir_kind);
    const std::string after = fmt::format("{}.after.{}", stem, wrong.ir_kind);
    write_file(before, wrong.ir_before);
    write_file(after, wrong.ir_after);
    return printable(fmt::format("  the IR is in {} and {}", before, after)) + '\n';
  }

  std::vector<std::string> paths_;
  std::vector<std::string> target_names_;
  std::string against_;
  std::string stats_;
  std::string ir_folder_;
  uint32_t seed_ = 1;
  uint32_t effort_ = 1;
  uint32_t jobs_ = 1;
  ShaderArguments shader_;
  CompileArguments compile_;

  std::vector<const Target*> targets_;
  bool wants_all_ = false;
  std::unique_ptr<nir::Shader> other_shader_;
  std::optional<Program> other_program_;
};

}  // namespace

std::unique_ptr<Command> make_check_command() { return std::make_unique<CheckCommand>(); }

}  // namespace caprock::tools
