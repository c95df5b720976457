// planted_faults BACKEND COUNT FOLDER...
// Plants COUNT faults in what a back end makes of generated shaders and of those in the folders,
// and prints how many the validators catch.

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "check/generator.h"
#include "check/tests/faults/subject.h"
#include "compiler/nir/nir.h"
#include "compiler/spirv/source.h"
#include "compiler/spirv/to_nir.h"
#include "targets/registry.h"
#include "util/file.h"
#include "util/lexer.h"

namespace caprock::check::faults {
namespace {

constexpr int kSkipped = 77;
constexpr unsigned kTriesOfEachKind = 4;  // In one program.

std::vector<Backend> backends() {
  return {
#ifdef CAPROCK_WITH_BRW
      brw_faults(),
#endif
#ifdef CAPROCK_WITH_VISA
      visa_faults(),
#endif
#ifdef CAPROCK_WITH_NOUVEAU
      nouveau_faults(),
#endif
#ifdef CAPROCK_WITH_R600
      r600_faults(),
#endif
  };
}

struct Tally {
  void add(const Outcome& outcome) {
    planted += outcome.is_planted;
    without_program += outcome.is_planted && !outcome.has_program;
    changed += outcome.changes_result;
    caught += outcome.changes_result && outcome.is_caught;
  }
  void print(std::string_view kind) const {
    fmt::print("{:<24} {:>8} {:>11} {:>8} {:>7}\n", kind, planted, without_program, changed,
               caught);
  }

  uint64_t planted = 0;
  uint64_t without_program = 0;
  uint64_t changed = 0;
  uint64_t caught = 0;  // Of those that changed a result.
};

class Campaign {
 public:
  Campaign(Backend backend, std::vector<std::string> files)
      : backend_(std::move(backend)), files_(std::move(files)), kinds_(backend_.planters.size()) {
    for (const Target* target : targets())
      if (target->backend() == backend_.name) targets_.push_back(target);
  }

  // Returns whether the validators did well enough.
  bool run(uint64_t count) {
    for (uint64_t number = 1; all_.planted < count && number <= count; ++number) visit(number);
    fmt::print("{:<24} {:>8} {:>11} {:>8} {:>7}\n", backend_.name, "planted", "no program",
               "changed", "caught");
    for (size_t i = 0; i < kinds_.size(); ++i) kinds_[i].print(backend_.planters[i].kind);
    all_.print("all");
    fmt::print("{} of {} undamaged programs have a finding\n", false_alarms_, programs_);
    return all_.planted >= count && 4 * all_.changed > all_.planted &&
           100 * all_.caught >= 99 * all_.changed && !false_alarms_;
  }

 private:
  // Generated shaders and files take turns.
  void visit(uint64_t number) {
    Random random(number);
    const Target& target = *targets_[random.below(targets_.size())];
    const uint32_t limit = random.pick({0, 1, 2}) * (backend_.name == "sb" ? 4 : 12);
    const bool is_generated = number % 2 || files_.empty();
    const std::string name = is_generated ? fmt::format("generated{}.comp", number)
                                          : files_[random.below(files_.size())];
    const std::string label =
        fmt::format("{} for {}, register limit {}", name, target.name(), limit);
    try {
      const std::unique_ptr<nir::Shader> shader = spirv::to_nir(spirv::load_source(
          is_generated ? generate_shader({.seed = number}) : read_file(name), {.name = name}));
      if (!target.compiles(shader->info.stage)) return;
      const Subject subject(*shader, target, limit);
      ++programs_;
      if (subject.has_inputs()) plant_in(subject, label, random);
    } catch (const Error& error) {
      if (error.status == Status::unsupported) return;
      ++programs_;
      ++false_alarms_;
      fmt::print("{}\n", error.describe(label));
    }
  }

  void plant_in(const Subject& subject, const std::string& label, Random& random) {
    for (size_t kind = 0; kind < kinds_.size(); ++kind) {
      for (unsigned attempt = 0; attempt < kTriesOfEachKind; ++attempt) {
        const Planter& planter = backend_.planters[kind];
        const Outcome outcome = subject.plant(backend_, planter, random.bits());
        if (!outcome.is_planted) break;
        kinds_[kind].add(outcome);
        all_.add(outcome);
        if (outcome.changes_result && !outcome.is_caught)
          fmt::print("missed: {} in {}\n", planter.kind, label);
      }
    }
  }

  Backend backend_;
  std::vector<std::string> files_;
  std::vector<const Target*> targets_;
  std::vector<Tally> kinds_;
  Tally all_;
  uint64_t programs_ = 0;
  uint64_t false_alarms_ = 0;
};

int run(const std::vector<std::string>& arguments) {
  if (!kValidatorsBuilt) return kSkipped;
  const std::vector<Backend> known = backends();
  const auto backend =
      std::ranges::find(known, arguments.empty() ? "" : arguments[0], &Backend::name);
  if (backend == known.end() || arguments.size() < 2 || !parse_unsigned(arguments[1])) {
    std::fputs("usage: planted_faults brw|visa|nouveau|sb COUNT FOLDER...\n", stderr);
    return 2;
  }
  std::vector<std::string> files;
  for (size_t i = 2; i < arguments.size(); ++i)
    for (const auto& entry : std::filesystem::recursive_directory_iterator(arguments[i]))
      if (spirv::is_shader_file_name(entry.path().native())) files.push_back(entry.path());
  std::ranges::sort(files);
  return Campaign(*backend, std::move(files)).run(*parse_unsigned(arguments[1])) ? 0 : 1;
}

}  // namespace
}  // namespace caprock::check::faults

int main(int argc, char** argv) { return caprock::check::faults::run({argv + 1, argv + argc}); }
