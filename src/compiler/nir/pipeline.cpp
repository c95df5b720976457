#include "compiler/nir/pipeline.h"

#include "compiler/nir/analysis/divergence.h"
#include "compiler/nir/named_passes.h"
#include "compiler/nir/opt/opt.h"

namespace caprock::nir {
namespace {

// Passes feed each other, but real shaders settle in two or three rounds.
constexpr unsigned kMaxRounds = 8;

class Pipeline {
 public:
  Pipeline(PassRunner& runner, const CompilerOptions& options)
      : runner_(runner), settings_{options, runner.context().options.exact} {}

  void run() {
    simplify_and_clean(Steps::all_main);
    optimize_control_flow();
    simplify_and_clean(Steps::all_main | Steps::use_counts | Steps::lower);
    pass("nir_opt_fuse_ffma", fuse_multiply_adds, settings_);
    simplify_and_clean(Steps::all_main | Steps::use_counts | Steps::lower | Steps::late,
                       "nir_opt_algebraic_late");
    analyze_divergence(function());
  }

 private:
  Function& function() const { return *runner_.shader().entry; }
  bool has_control_flow() const { return !function().body.is_single_block(); }

  template <class Pass, class... Args>
  bool pass(std::string_view name, Pass function_pass, const Args&... args) {
    return runner_.run(name, [&](Shader& shader) { return function_pass(*shader.entry, args...); });
  }

  void simplify_and_clean(Steps steps, std::string_view name = "nir_simplify") {
    pass(name, simplify, settings_, steps & ~skipped_steps());
    pass("nir_opt_dce", eliminate_dead_code);
  }

  void optimize_control_flow() {
    for (unsigned round = 0; round < kMaxRounds && has_control_flow(); ++round) {
      bool progress = pass("nir_opt_peephole_select", flatten_ifs, settings_);
      progress |= pass("nir_opt_if", simplify_branches);
      if (!progress) break;
      simplify_and_clean(Steps::all_main | Steps::use_counts);
    }
  }

  PassRunner& runner_;
  OptSettings settings_;
};

}  // namespace

void lower_and_optimize(PassRunner& runner, const CompilerOptions& options) {
  Pipeline(runner, options).run();
}

}  // namespace caprock::nir
