#include "api/diagnostics.h"

#include <exception>

#include "util/diagnostic.h"

namespace caprock::api {

std::string to_string(const Diagnostic& diagnostic) {
  std::string place = diagnostic.file;
  if (diagnostic.line) place += fmt::format(":{}", diagnostic.line);
  if (diagnostic.line && diagnostic.column) place += fmt::format(":{}", diagnostic.column);
  return fmt::format("{}: {}: {}", place,
                     diagnostic.severity == Severity::error ? "error" : "remark",
                     diagnostic.message);
}

Status attempt(const std::string& file, std::vector<Diagnostic>& diagnostics,
               const std::function<void()>& work) {
  try {
    work();
    return Status::ok;
  } catch (const ValidationError& error) {
    for (const Finding& finding : error.findings)
      diagnostics.push_back(
          {.file = file, .rule = std::string(finding.rule), .message = finding.describe()});
  } catch (const Error& error) {
    diagnostics.push_back({.file = error.where.file.empty() ? file : error.where.file,
                           .line = error.where.line,
                           .column = error.where.column,
                           .message = error.message});
    return static_cast<Status>(error.status);
  } catch (const std::exception& error) {
    diagnostics.push_back(
        {.file = file, .message = fmt::format("internal error: {}", error.what())});
  }
  return Status::finding;
}

}  // namespace caprock::api
