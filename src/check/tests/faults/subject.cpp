#include "check/tests/faults/subject.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <algorithm>

#include "compiler/nir/clone.h"
#include "compiler/nir/pass_runner.h"
#include "compiler/nir/pipeline.h"

namespace caprock::check::faults {
namespace {

constexpr size_t kMostRounds = 3;
constexpr rlim_t kCpuSeconds = 20;

}  // namespace

Subject::Subject(const nir::Shader& shader, const Target& target, uint32_t register_limit)
    : target_(target), lowered_(nir::clone_shader(shader)) {
  context_.options.register_limit = register_limit;
  context_.options.validate = false;
  CompileContext context = context_;
  nir::PassRunner runner(*lowered_, context);
  nir::lower_and_optimize(runner, target.nir_options());
  context.options.validate = true;
  undamaged_ = compile(context);
  if (Findings findings = target.validate_code(undamaged_.code); !findings.empty())
    throw ValidationError(std::move(findings));

  evidence_ = search_inputs(nir::Interpreter(shader, undamaged_.simd_width), Interface(shader), {});
  while (evidence_.rounds.size() > kMostRounds) evidence_.rounds.pop_back();
  if (differs(undamaged_)) fail_finding("the undamaged program gives a wrong result");
}

Subject::~Subject() = default;

Program Subject::compile(CompileContext& context) const {
  return target_.compile(*nir::clone_shader(*lowered_), context);
}

bool Subject::differs(const Program& program) const {
  const std::unique_ptr<sim::Executor> executor = target_.make_executor(program);
  return std::ranges::any_of(evidence_.rounds, [&](const Round& round) {
    return !compare(round, *executor).difference.empty();
  });
}

void Subject::damage(const Backend& backend, const Planter& planter, Random& random,
                     Outcome& outcome) const {
  Program program = undamaged_;
  if (planter.in_code) {
    outcome.is_planted = planter.in_code(target_.name(), program.code, random);
  } else {
    // Validators see this one pass. Their findings are noted, and the compile goes on.
    CompileContext context = context_;
    context.before_pass = [&](const PassEvent& pass) {
      context.options.validate = pass.name == backend.allocation_pass;
    };
    context.after_pass = [&](const PassEvent& pass) {
      if (pass.name != backend.allocation_pass) return;
      outcome.is_planted = planter.in_ir(pass.runner.ir(), random);
      if (!outcome.is_planted) fail_unsupported("there is no place for this fault");
      try {
        pass.runner.validate_after(pass.name);
      } catch (const ValidationError&) {
        outcome.is_caught = true;
      }
      context.options.validate = false;
    };
    program = compile(context);
  }
  if (!outcome.is_planted) return;
  // From here on, whatever goes wrong counts against the validators.
  outcome.has_program = outcome.changes_result = true;
  outcome.is_caught = outcome.is_caught || !target_.validate_code(program.code).empty();
  outcome.changes_result = differs(program);
}

Outcome Subject::plant(const Backend& backend, const Planter& planter, uint64_t seed) const {
  void* shared =
      mmap(nullptr, sizeof(Outcome), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  const pid_t child = shared == MAP_FAILED ? -1 : fork();
  if (child < 0) fail_finding("cannot start a process");
  if (child == 0) {
    const rlimit no_core{};
    const rlimit cpu{kCpuSeconds, kCpuSeconds};
    setrlimit(RLIMIT_CORE, &no_core);
    setrlimit(RLIMIT_CPU, &cpu);
    close(STDERR_FILENO);
    Random random(seed);
    try {
      damage(backend, planter, random, *static_cast<Outcome*>(shared));
    } catch (const std::exception&) {
      // The outcome says how far it got.
    }
    _exit(0);
  }
  waitpid(child, nullptr, 0);
  const Outcome outcome = *static_cast<Outcome*>(shared);
  munmap(shared, sizeof(Outcome));
  return outcome;
}

}  // namespace caprock::check::faults
