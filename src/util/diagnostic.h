#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

namespace caprock {

// The values are the command's exit statuses.
enum class Status : uint8_t { ok = 0, finding = 1, bad_input = 2, unsupported = 3 };

struct SourceLocation {
  std::string file;   // Empty where the caller knows the file better.
  uint32_t line = 0;  // From 1; 0 is unknown.
  uint32_t column = 0;
};

// Ends the work on one input. Whoever reads the input catches it.
class Error : public std::exception {
 public:
  Error(Status status, std::string message, SourceLocation where = {});
  const char* what() const noexcept override { return message.c_str(); }

  // `file:line:column: error: message`, with `input` as the file where the error names none.
  std::string describe(std::string_view input) const;

  Status status;
  std::string message;
  SourceLocation where;
};

[[noreturn]] void throw_error(Status status, fmt::string_view format, fmt::format_args args);

template <class... Args>
[[noreturn]] void fail_bad_input(fmt::format_string<Args...> format, Args&&... args) {
  throw_error(Status::bad_input, format, fmt::make_format_args(args...));
}

// Valid input that needs a feature we lack; the message names the feature.
template <class... Args>
[[noreturn]] void fail_unsupported(fmt::format_string<Args...> format, Args&&... args) {
  throw_error(Status::unsupported, format, fmt::make_format_args(args...));
}

// A simulator fault, or the compiler reaching a state that it should not.
template <class... Args>
[[noreturn]] void fail_finding(fmt::format_string<Args...> format, Args&&... args) {
  throw_error(Status::finding, format, fmt::make_format_args(args...));
}

#ifdef NDEBUG
inline constexpr bool kValidatorsBuilt = false;
#else
inline constexpr bool kValidatorsBuilt = true;
#endif

// A public validator rule, as `caprock rules` lists it.
struct Rule {
  std::string_view id;
  std::string_view holds;
  std::string_view reason;
};

// One broken rule.
struct Finding {
  std::string_view rule;
  std::string message;
  std::string instruction;  // In the IR's text form.
  std::string expected;     // Both sides of a failed comparison, where there is one.
  std::string actual;
  std::string pass;  // The pass that ran last; the pass runner fills it in.
  std::string phase;
  uint32_t line = 0;  // In the text that the IR was parsed from.

  std::string describe() const;
};

using Findings = std::vector<Finding>;

// Thrown by a caller that decided to stop on a validator's findings.
class ValidationError : public Error {
 public:
  explicit ValidationError(Findings found);
  Findings findings;
};

}  // namespace caprock
