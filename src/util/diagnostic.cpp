#include "util/diagnostic.h"

#include <utility>

namespace caprock {
namespace {

std::string describe_all(const Findings& findings) {
  // One fault often breaks a rule at every later use.
  constexpr size_t kShown = 20;
  std::string text;
  for (size_t i = 0; i < findings.size() && i < kShown; ++i)
    text += (i ? "\n" : "") + findings[i].describe();
  if (findings.size() > kShown) text += fmt::format("\nand {} more", findings.size() - kShown);
  return text;
}

}  // namespace

Error::Error(Status status, std::string message, SourceLocation where)
    : status(status), message(std::move(message)), where(std::move(where)) {}

std::string Error::describe(std::string_view input) const {
  std::string place = where.file.empty() ? std::string(input) : where.file;
  if (where.line) place += fmt::format(":{}", where.line);
  if (where.column) place += fmt::format(":{}", where.column);
  return fmt::format("{}: error: {}", place, message);
}

void throw_error(Status status, fmt::string_view format, fmt::format_args args) {
  throw Error(status, fmt::vformat(format, args));
}

std::string Finding::describe() const {
  std::string text = fmt::format("[{}] {}", rule, message);
  if (!expected.empty() || !actual.empty())
    text += fmt::format(" (expected {}, found {})", expected, actual);
  if (!pass.empty()) text += fmt::format(", after {}", pass);
  if (!phase.empty()) text += fmt::format(", in phase {}", phase);
  if (!instruction.empty()) text += fmt::format("\n    {}", instruction);
  return text;
}

ValidationError::ValidationError(Findings found)
    : Error(Status::finding, describe_all(found)), findings(std::move(found)) {}

}  // namespace caprock
