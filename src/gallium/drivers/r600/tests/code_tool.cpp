// r600_code_tool CHIP FILE...: lists each file, and fails if encoding what it decoded gives other
// bytes or the code breaks a rule.

#include <algorithm>
#include <cstdio>
#include <string_view>

#include "gallium/drivers/r600/isa/validate.h"
#include "util/file.h"

int main(int argc, char** argv) {
  using namespace caprock;
  const r600::Chip chip =
      argc > 1 && std::string_view(argv[1]) == "cayman" ? r600::Chip::cayman : r600::Chip::cypress;
  int status = 0;
  for (int i = 2; i < argc; ++i) {
    fmt::print("file {}\n", argv[i]);
    try {
      const std::string bytes = read_file(argv[i]);
      const r600::Bytecode program = r600::decode(chip, as_bytes(bytes));
      fmt::print("{}", r600::disassemble(program));
      if (!std::ranges::equal(r600::encode(program), as_bytes(bytes)))
        fail_finding("it encodes to other bytes");
      if (Findings findings = r600::validate_bytecode(program, nullptr); !findings.empty())
        fail_finding("{}", findings[0].describe());
    } catch (const Error& error) {
      fmt::print(stderr, "{}\n", error.describe(argv[i]));
      status = 1;
    }
  }
  return status;
}
