#pragma once

#include <memory>

#include "tools/command.h"

// One file defines each.
namespace caprock::tools {

std::unique_ptr<Command> make_targets_command();
std::unique_ptr<Command> make_rules_command();
std::unique_ptr<Command> make_info_command();
std::unique_ptr<Command> make_compile_command();
std::unique_ptr<Command> make_run_command();
std::unique_ptr<Command> make_exec_command();
std::unique_ptr<Command> make_check_command();
std::unique_ptr<Command> make_fuzz_command();
std::unique_ptr<Command> make_reduce_command();
std::unique_ptr<Command> make_loops_command();
std::unique_ptr<Command> make_validate_command();
std::unique_ptr<Command> make_disasm_command();
std::unique_ptr<Command> make_asm_command();
std::unique_ptr<Command> make_opt_command();
std::unique_ptr<Command> make_report_command();

// These two describe the commands, themselves among them.
std::unique_ptr<Command> make_manual_command(const Commands& commands);
std::unique_ptr<Command> make_completion_command(const Commands& commands);

}  // namespace caprock::tools
