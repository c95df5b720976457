// caprock report

#include <algorithm>
#include <charconv>

#include "targets/registry.h"
#include "tools/batch.h"
#include "tools/commands.h"
#include "tools/comparison.h"
#include "tools/output_paths.h"
#include "tools/page/page.h"
#include "tools/target_choice.h"
#include "util/file.h"

namespace caprock::tools {
namespace {

bool is_page_name(const std::string& path) {
  return path.ends_with(".html") || path.ends_with(".htm");
}

std::vector<const Target*> first_of_each_back_end() {
  std::vector<const Target*> chosen;
  for (const Target* target : targets())
    if (chosen.empty() || chosen.back()->backend() != target->backend()) chosen.push_back(target);
  return chosen;
}

class ReportCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"report", "Compare two files of statistics, or show one shader as a web page",
            "caprock report before.csv after.csv\n"
            "caprock report --threshold 0.5 before.csv after.csv\n"
            "caprock report --html examples/blur.comp -t tgl,sm86 -o blur.html"};
  }

  void declare(Arguments& arguments) override {
    arguments.list("FILE", "", paths_,
                   "OLD.csv and NEW.csv from compile --stats csv; with --html, a shader");
    arguments.group("Comparing");
    arguments.number("--worst", 0, UINT32_MAX, comparison_.listed,
                     "List this many shaders of each kind (default: 5)");
    arguments.text("--threshold", "PERCENT", threshold_text_,
                   "Exit 1 if a shader is lost, or a total other than time rises by more");
    arguments.group("The page");
    arguments.flag("--html", html_,
                   "Write a page with the shader's code, control flow, loops and passes");
    arguments.list("-t,--target", "TARGET", target_names_,
                   "A target, or all; may be repeated (default: one of each back end)");
    arguments.text("-o,--output", "PATH", output_, "Where to write the page (default: stdout)");
    compile_.declare(arguments);
    shader_.declare(arguments);
  }

  Status run() override { return html_ ? write_page() : compare(); }

 private:
  Status compare() {
    if (!target_names_.empty() || !output_.empty()) fail_bad_input("-t and -o go with --html");
    if (paths_.size() != 2)
      fail_bad_input("report takes OLD.csv and NEW.csv, or --html and a shader");
    if (!threshold_text_.empty()) comparison_.threshold = parse_threshold();
    return run_one("caprock", [&](Outcome& outcome) {
      StatisticsFile files[2];
      for (size_t i = 0; i < 2; ++i) {
        const InputFile file = InputFile::named(paths_[i]);
        outcome.attempt(file.label(), [&] { files[i] = read_statistics(file); });
      }
      if (outcome.status == Status::ok)
        compare_statistics(files[0], files[1], comparison_, outcome);
    });
  }

  double parse_threshold() const {
    std::string_view text = threshold_text_;
    if (text.ends_with('%')) text.remove_suffix(1);
    double percent = -1;
    if (std::from_chars(text.begin(), text.end(), percent).ptr != text.end() || !(percent >= 0))
      fail_bad_input("--threshold takes a percentage such as 0.5, not '{}'", threshold_text_);
    return percent;
  }

  Status write_page() {
    if (!threshold_text_.empty()) fail_bad_input("--threshold does not go with --html");
    // `--html page.html shader` is as natural as `--html shader -o page.html`.
    const auto page = std::ranges::find_if(paths_, is_page_name);
    if (paths_.size() == 2 && output_.empty() && page != paths_.end()) {
      output_ = *page;
      paths_.erase(page);
    }
    if (paths_.size() != 1) fail_bad_input("--html takes one shader; -o names the page");
    std::vector<const Target*> chosen =
        target_names_.empty() ? first_of_each_back_end() : select_targets(target_names_);
    const InputFile file = InputFile::named(paths_[0]);
    return run_one(file.label(), [&](Outcome& outcome) {
      if (!output_.empty()) refuse_to_overwrite(output_, file);
      ShaderInput input(file, shader_);
      if (target_names_.empty() || names_all(target_names_))
        std::erase_if(chosen, [&](const Target* target) { return !input.suits(*target); });
      if (chosen.empty()) fail_unsupported("no target of this build compiles this shader");
      write_file(output_.empty() ? "-" : output_,
                 make_page(file, input, compile_, chosen, outcome));
    });
  }

  std::vector<std::string> paths_;
  std::string threshold_text_;
  ComparisonSettings comparison_;
  bool html_ = false;
  std::vector<std::string> target_names_;
  std::string output_;
  CompileArguments compile_;
  ShaderArguments shader_;
};

}  // namespace

std::unique_ptr<Command> make_report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace caprock::tools
