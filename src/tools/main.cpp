#include <cstdio>

#include "compiler/nir/pass_runner.h"
#include "targets/registry.h"
#include "tools/batch.h"
#include "tools/commands.h"
#include "util/debug_flags.h"

int main(int argc, char** argv) {
  using namespace caprock;
  using namespace caprock::tools;

  Outcome outcome;
  outcome.attempt("caprock", [&] {
    // So that `help` and warnings about unknown flags appear before any work.
    caprock_debug();
    nir::read_debug_variables();
    for (const Target* target : targets()) target->read_debug_variables();

    Commands commands;
    for (const auto make : {
             make_targets_command,
             make_rules_command,
             make_info_command,
             make_compile_command,
             make_loops_command,
             make_run_command,
             make_exec_command,
             make_check_command,
             make_fuzz_command,
             make_reduce_command,
             make_validate_command,
             make_disasm_command,
             make_asm_command,
             make_opt_command,
             make_report_command,
         })
      commands.push_back(make());
    commands.push_back(make_manual_command(commands));
    commands.push_back(make_completion_command(commands));
    outcome.status = run_command_line(commands, argc, argv);
  });
  std::fputs(outcome.messages.c_str(), stderr);
  return static_cast<int>(outcome.status);
}
