#include "tools/batch.h"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <mutex>
#include <new>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "check/crash_guard.h"
#include "tools/progress.h"
#include "tools/table.h"
#include "util/file.h"

namespace caprock::tools {
namespace {

// Prints outcomes in the order of their inputs, as they arrive in any order.
class OrderedPrinter {
 public:
  explicit OrderedPrinter(size_t count) : waiting_(count), progress_(count) {}

  void deliver(size_t index, Outcome outcome) {
    const std::lock_guard lock(mutex_);
    waiting_[index] = std::move(outcome);
    for (; printed_ < waiting_.size() && waiting_[printed_]; ++printed_) {
      print(*waiting_[printed_]);
      waiting_[printed_].reset();
    }
    progress_.advance();
  }

  Status status() const { return status_; }

 private:
  void print(Outcome& outcome) {
    if (!outcome.output.empty() || !outcome.messages.empty()) progress_.erase();
    if (stdout_works_ && !outcome.output.empty())
      stdout_works_ =
          outcome.attempt("caprock", [&] { print_output(outcome.output); }) == Status::ok;
    std::fwrite(outcome.messages.data(), 1, outcome.messages.size(), stderr);
    status_ = worst_status(status_, outcome.status);
  }

  std::mutex mutex_;
  std::vector<std::optional<Outcome>> waiting_;
  size_t printed_ = 0;
  Status status_ = Status::ok;
  Progress progress_;
  bool stdout_works_ = true;
};

}  // namespace

Status worst_status(Status a, Status b) {
  return a == Status::ok ? b : b == Status::ok ? a : std::min(a, b);
}

void Outcome::add_error(std::string_view input, Error error, std::string_view target) {
  if (!target.empty()) error.message = fmt::format("{}: {}", target, error.message);
  messages += printable(error.describe(input), true) + '\n';
  status = worst_status(status, error.status);
}

Status Outcome::attempt(std::string_view input, const std::function<void()>& work,
                        std::string_view target) {
  const auto record = [&](const Error& error) {
    add_error(input, error, target);
    return error.status;
  };
  try {
    check::run_guarded(input, work);
    return Status::ok;
  } catch (const ValidationError& error) {
    add_findings(input, error.findings, target);
    return Status::finding;
  } catch (const Error& error) {
    return record(error);
  } catch (const std::bad_alloc&) {
    return record(Error(Status::finding, "out of memory"));
  } catch (const std::exception& error) {
    return record(Error(Status::finding, fmt::format("internal error: {}", error.what())));
  }
}

void Outcome::add_findings(std::string_view input, const Findings& findings,
                           std::string_view target) {
  // One fault often breaks a rule at every later use.
  constexpr size_t kShown = 100;
  for (size_t i = 0; i < std::min(findings.size(), kShown); ++i)
    add_error(input, Error(Status::finding, findings[i].describe(), {"", findings[i].line}),
              target);
  if (findings.size() > kShown)
    messages += fmt::format("{}: and {} more findings\n", input, findings.size() - kShown);
}

Status run_batch(size_t count, uint32_t jobs, const std::function<void(size_t, Outcome&)>& work) {
  OrderedPrinter printer(count);
  std::atomic<size_t> next = 0;
  const auto drain = [&] {
    for (size_t index = next++; index < count; index = next++) {
      Outcome outcome;
      outcome.attempt("caprock", [&] { work(index, outcome); });
      printer.deliver(index, std::move(outcome));
    }
  };
  std::vector<std::thread> helpers;
  while (helpers.size() + 1 < std::min<size_t>(jobs, count)) helpers.emplace_back(drain);
  drain();
  for (std::thread& helper : helpers) helper.join();
  return printer.status();
}

Status run_one(std::string_view input, const std::function<void(Outcome&)>& work) {
  return run_batch(
      1, 1, [&](size_t, Outcome& outcome) { outcome.attempt(input, [&] { work(outcome); }); });
}

void print_output(std::string_view text) { write_file("-", text); }

}  // namespace caprock::tools
