#include "check/failure.h"

#include <cctype>

#include "check/crash_guard.h"

namespace caprock::check {
namespace {

std::string first_line(std::string_view text) {
  return std::string(text.substr(0, text.find('\n')));
}

// Numbers differ from shader to shader.
std::string without_numbers(std::string_view text) {
  std::string rest;
  bool in_number = false;
  for (const unsigned char c : text) {
    in_number = std::isdigit(c) || (in_number && std::isalnum(c));
    if (!in_number) rest += static_cast<char>(c);
  }
  return rest;
}

// For a POSIX shell.
std::string quoted(std::string_view word) {
  std::string text = "'";
  for (const char c : word) text += c == '\'' ? "'\\''" : std::string(1, c);
  return text + "'";
}

}  // namespace

std::optional<Failure> failure_of(std::string_view input, const std::function<void()>& work) {
  try {
    run_guarded(input, work);
    return std::nullopt;
  } catch (const ValidationError& error) {
    const Finding& first = error.findings.front();
    return Failure{Status::finding, first_line(first.describe()),
                   fmt::format("{} after {}", first.rule, first.pass)};
  } catch (const Error& error) {
    const std::string message = first_line(error.message);
    return Failure{error.status, message, without_numbers(message)};
  } catch (const std::exception& error) {
    const std::string message = "internal error: " + first_line(error.what());
    return Failure{Status::finding, message, without_numbers(message)};
  }
}

std::string kind_of_difference(std::string_view difference) {
  return difference.find(": expected ") != std::string_view::npos
             ? "a wrong value"
             : without_numbers(first_line(difference));
}

std::string check_command(const Target* target, const CompileContext& context, uint64_t seed) {
  const CompileOptions& options = context.options;
  std::string command = fmt::format("caprock check -t {}", target ? target->name() : "nir");
  if (context.key.required_subgroup_size)
    command += fmt::format(" --simd {}", context.key.required_subgroup_size);
  if (options.register_limit)
    command += fmt::format(" --register-limit {}", options.register_limit);
  if (context.pass_limit() != kNoPassLimit)
    command += fmt::format(" --pass-limit {}", context.pass_limit());
  if (options.exact) command += " --exact";
  if (context.key.robust_buffer_access) command += " --robust";
  if (!options.validate) command += " --no-validate";
  if (!options.visa_options.empty()) command += " --visa-options=" + quoted(options.visa_options);
  if (seed != 1) command += fmt::format(" --seed {}", seed);
  return command;
}

}  // namespace caprock::check
