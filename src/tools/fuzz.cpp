// caprock fuzz
#include "check/fuzz.h"

#include <unistd.h>
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "tools/batch.h"
#include "tools/commands.h"
#include "tools/table.h"
#include "tools/target_choice.h"
#include "util/file.h"

namespace caprock::tools {
namespace {

using check::FuzzResult;
using Clock = std::chrono::steady_clock;

// Shaders for each thread between two looks at the clock.
constexpr uint32_t kBatch = 16;
// Between two lines of progress in a log.
constexpr std::chrono::seconds kLogInterval{30};

class FuzzCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"fuzz", "Generate shaders and check them, at random widths and register limits",
            "caprock fuzz -t all --count 1000 -j 2\n"
            "caprock fuzz --spread --count 100000\n"
            "caprock fuzz -t tgl --seconds 600 --seed 5000 -o failures"};
  }

  void declare(Arguments& arguments) override {
    arguments.list("-t,--target", "TARGET", target_names_,
                   "A target, or all (the default); may be repeated");
    arguments.flag("--spread", spreads_, "Check each shader on one of the targets, in turn");
    arguments.choice("--language", {"glsl", "nir"}, language_,
                     "Generate only this (default: one shader in 32 is GLSL)");
    arguments.number("--seed", 0, UINT32_MAX, seed_, "The first shader's number (default: 1)");
    arguments.number("--count", 1, UINT32_MAX, count_,
                     "Stop after this many shaders (default: 100, unless --seconds is given)");
    arguments.number("--seconds", 1, UINT32_MAX, seconds_, "Stop after about this long");
    arguments.text("-o,--output", "FOLDER", folder_,
                   "Where failing shaders go (default: caprock-failures)");
    arguments.number("-j,--jobs", 1, kMaxJobs, jobs_, "Shaders to check at once (default: 1)");
  }

  Status run() override {
    targets_ =
        select_targets(target_names_.empty() ? std::vector<std::string>{"all"} : target_names_);
    if (!count_) count_ = seconds_ ? UINT32_MAX : 100;
    std::error_code error;
    const bool made_folder = std::filesystem::create_directories(folder_, error);
    if (error) fail_bad_input("cannot make the folder {}: {}", folder_, error.message());

    const auto deadline = Clock::now() + std::chrono::seconds(seconds_);
    while (shaders_ < count_ && (!seconds_ || Clock::now() < deadline)) {
      std::vector<std::vector<FuzzResult>> results(
          std::min<uint64_t>(kBatch * jobs_, count_ - shaders_));
      const Status status = run_batch(results.size(), jobs_, [&](size_t i, Outcome&) {
        results[i] = try_shader(seed_ + shaders_ + i);
      });
      if (status != Status::ok) return status;
      clear_progress();
      for (const std::vector<FuzzResult>& of_shader : results)
        for (const FuzzResult& result : of_shader) record(result);
      shaders_ += results.size();
      show_progress();
    }
    clear_progress();
    if (made_folder && failures_.empty()) std::filesystem::remove(folder_, error);
    for (const auto& [reason, count] : excuses_)
      print_output(printable(fmt::format("no verdict in {} checks: {}", count, reason)) + '\n');
    print_output(totals() + '\n');
    return failures_.empty() ? Status::ok : Status::finding;
  }

 private:
  std::vector<FuzzResult> try_shader(uint64_t seed) const {
    using enum check::FuzzLanguage;
    check::FuzzCase shader(seed, language_.empty() ? mixed : language_ == "glsl" ? glsl : nir);
    std::vector<FuzzResult> results;
    for (size_t t = 0; t < targets_.size(); ++t) {
      if (spreads_ && t != seed % targets_.size()) continue;
      check::Failure& failure = results.emplace_back(shader.check(*targets_[t])).failure;
      failure.kind = fmt::format("{}: {}", targets_[t]->name(), failure.kind);
    }
    return results;
  }

  void record(const FuzzResult& result) {
    ++checks_;
    ++ends_[static_cast<int>(result.end)];
    instructions_ += result.instructions;
    if (result.end == FuzzResult::End::same) return;
    if (result.end != FuzzResult::End::failed) {
      ++excuses_[result.failure.message];
    } else if (failures_.insert(result.failure.kind).second) {
      const std::string path = (std::filesystem::path(folder_) / result.file_name).string();
      write_file(path, result.file);
      print_output(printable(fmt::format("{}: {}", path, result.failure.message)) + '\n');
    }
  }

  std::string totals() const {
    return fmt::format(
        "{} shaders, {} checks: {} same, {} inconclusive, {} unsupported, {} failed in {} ways; {} "
        "instructions in all",
        shaders_, checks_, ends_[0], ends_[1], ends_[2], ends_[3], failures_.size(), instructions_);
  }

  void show_progress() {
    if (is_terminal_) {
      fmt::print(stderr, "[{} shaders, {} failed]\r", shaders_, ends_[3]);
    } else if (Clock::now() - logged_ >= kLogInterval) {
      logged_ = Clock::now();
      fmt::print(stderr, "so far {}\n", totals());
    }
  }

  void clear_progress() const {
    if (is_terminal_) fmt::print(stderr, "\033[K");
  }

  std::vector<std::string> target_names_;
  std::string folder_ = "caprock-failures";
  std::string language_;
  bool spreads_ = false;
  uint32_t seed_ = 1;
  uint32_t count_ = 0;
  uint32_t seconds_ = 0;
  uint32_t jobs_ = 1;
  std::vector<const Target*> targets_;

  uint64_t shaders_ = 0;
  uint64_t checks_ = 0;
  uint64_t instructions_ = 0;
  std::array<uint64_t, 4> ends_{};
  std::set<std::string> failures_;           // Their kinds.
  std::map<std::string, uint64_t> excuses_;  // How often each left a check without a verdict.
  bool is_terminal_ = isatty(STDERR_FILENO);
  Clock::time_point logged_ = Clock::now();
};

}  // namespace

std::unique_ptr<Command> make_fuzz_command() { return std::make_unique<FuzzCommand>(); }

}  // namespace caprock::tools
