#pragma once

// The G4 verifier. Which rules apply depends on the pass that has just run. Under NDEBUG only the
// list of rules is built.

#include <span>
#include <string_view>

#include "compiler/backend/operand_names.h"
#include "intel/visa/g4/ir.h"
#include "intel/visa/options.h"
#include "util/diagnostic.h"

namespace caprock::visa::g4 {

std::span<const Rule> verifier_rules();

Findings verify_kernel(const Kernel& kernel, Pass after);
// The rules that need no other instruction than this one and its def-use neighbours.
Findings verify_inst(const Kernel& kernel, const Inst& inst, Pass after);

namespace validator {
// Whether allocation has kept the instructions and operands that the kernel had before it.
backend::OperandNames operand_names(const Kernel& kernel);
Findings verify_against(const backend::OperandNames& before, const Kernel& kernel);
}  // namespace validator

// The modes that do not stop: on standard error, or in `<name>.g4verify.dump.txt` with an index
// that runs across all threads. A kernel's first report in `new_dump` mode empties the file.
void report_findings(const Findings& findings, std::string_view name, const Options& options,
                     bool is_first);

}  // namespace caprock::visa::g4
