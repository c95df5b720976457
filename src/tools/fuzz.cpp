// caprock fuzz
#include <algorithm>
#include <array>
#include <cctype>
#include <chrono>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "check/check.h"
#include "check/generator.h"
#include "check/random.h"
#include "compiler/nir/nir.h"
#include "compiler/spirv/source.h"
#include "compiler/spirv/to_nir.h"
#include "tools/batch.h"
#include "tools/commands.h"
#include "tools/target_choice.h"
#include "util/file.h"

namespace caprock::tools {
namespace {

// Shaders between two looks at the clock.
constexpr uint32_t kBatch = 32;

// One shader on one target.
struct Trial {
  enum class End : uint8_t { same, inconclusive, unsupported, failed };

  std::string_view target;
  std::string file;
  std::string text;  // With the command that repeats it.
  End end = End::failed;
  std::string failure;
};

// Failures that differ only in their numbers count as one.
std::string kind_of(const Trial& trial) {
  std::string kind(trial.target);
  bool in_number = false;
  for (const unsigned char c : trial.failure.substr(0, trial.failure.find('\n'))) {
    in_number = std::isdigit(c) || (in_number && std::isalnum(c));
    if (!in_number) kind += static_cast<char>(c);
  }
  return kind;
}

class FuzzCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"fuzz", "Generate shaders and check them, at random widths and register limits",
            "caprock fuzz -t all --count 1000 -j 2\n"
            "caprock fuzz -t tgl --seconds 600 --seed 5000 -o failures"};
  }

  void declare(Arguments& arguments) override {
    arguments.list("-t,--target", "TARGET", target_names_,
                   "A target, or all (the default); may be repeated");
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

    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(seconds_);
    uint64_t done = 0;
    while (done < count_ && (!seconds_ || std::chrono::steady_clock::now() < deadline)) {
      const size_t shaders = std::min<uint64_t>(kBatch, count_ - done);
      std::vector<Trial> trials(shaders * targets_.size());
      const Status status = run_batch(shaders, jobs_, [&](size_t i, Outcome& outcome) {
        outcome.attempt("caprock", [&] {
          try_shader(seed_ + done + i,
                     std::span(trials).subspan(i * targets_.size(), targets_.size()));
        });
      });
      if (status != Status::ok) return status;
      for (const Trial& trial : trials) record(trial);
      done += shaders;
    }
    if (made_folder && kinds_.empty()) std::filesystem::remove(folder_, error);
    print_output(fmt::format(
        "{} shaders, {} checks: {} same, {} inconclusive, {} unsupported, {} failed in {} ways\n",
        done, done * targets_.size(), ends_[0], ends_[1], ends_[2], ends_[3], kinds_.size()));
    return kinds_.empty() ? Status::ok : Status::finding;
  }

 private:
  void try_shader(uint64_t seed, std::span<Trial> trials) const {
    check::Random random(~seed);
    const std::string source = check::generate_shader({seed, random.one_in(4)});
    CompileContext context;
    context.key.required_subgroup_size = random.pick({8, 16, 32});
    context.options.register_limit = random.one_in(2) ? 0 : random.between(16, 64);
    context.options.exact = random.one_in(2);
    std::string options = fmt::format("--simd {}", context.key.required_subgroup_size);
    if (context.options.register_limit)
      options += fmt::format(" --register-limit {}", context.options.register_limit);
    if (context.options.exact) options += " --exact";

    std::unique_ptr<nir::Shader> shader;
    for (size_t t = 0; t < targets_.size(); ++t) {
      Trial& trial = trials[t];
      trial.target = targets_[t]->name();
      const std::string name = fmt::format("{}-{}.comp", seed, trial.target);
      trial.file = (std::filesystem::path(folder_) / name).string();
      trial.text =
          fmt::format("// caprock check -t {} {} {}\n{}", trial.target, options, name, source);
      // Written first, so that a crash leaves its shader behind.
      write_file(trial.file, trial.text);
      if (!shader) shader = spirv::to_nir(spirv::load_source(trial.text, {.name = trial.file}));
      judge(*shader, *targets_[t], context, trial);
      std::filesystem::remove(trial.file);
    }
  }

  static void judge(const nir::Shader& shader, const Target& target, const CompileContext& context,
                    Trial& trial) {
    try {
      const check::Report report =
          check::check_compile(shader, &target, context, {.exact = context.options.exact});
      if (report.verdict == check::Verdict::different)
        trial.failure = fmt::format("first wrong after {}: {}", report.wrong_pass, report.detail);
      else
        trial.end =
            report.verdict == check::Verdict::same ? Trial::End::same : Trial::End::inconclusive;
    } catch (const Error& error) {
      if (error.status == Status::unsupported) trial.end = Trial::End::unsupported;
      trial.failure = error.message;
    }
  }

  void record(const Trial& trial) {
    ++ends_[static_cast<int>(trial.end)];
    if (trial.end != Trial::End::failed || !kinds_.insert(kind_of(trial)).second) return;
    write_file(trial.file, trial.text);
    print_output(
        fmt::format("{}: {}\n", trial.file, trial.failure.substr(0, trial.failure.find('\n'))));
  }

  std::vector<std::string> target_names_;
  std::string folder_ = "caprock-failures";
  uint32_t seed_ = 1;
  uint32_t count_ = 0;
  uint32_t seconds_ = 0;
  uint32_t jobs_ = 1;
  std::vector<const Target*> targets_;
  std::array<uint64_t, 4> ends_{};
  std::set<std::string> kinds_;
};

}  // namespace

std::unique_ptr<Command> make_fuzz_command() { return std::make_unique<FuzzCommand>(); }

}  // namespace caprock::tools
