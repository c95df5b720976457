#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "util/diagnostic.h"

namespace caprock::tools {

// Of a finding, bad input and a missing feature, the first that either earned.
Status worst_status(Status a, Status b);

// What one input of a batch has to say. It is printed when all inputs before it have been, so
// the output is the same for any number of threads.
struct Outcome {
  // Runs `work` and returns how it ended. An exception or a crash becomes a message about `input`,
  // which names `target` if that is given.
  Status attempt(std::string_view input, const std::function<void()>& work,
                 std::string_view target = {});
  void add_findings(std::string_view input, const Findings& findings, std::string_view target = {});
  void add_error(std::string_view input, Error error, std::string_view target = {});

  Status status = Status::ok;
  std::string output;    // For stdout.
  std::string messages;  // For stderr.
};

inline constexpr uint32_t kMaxJobs = 1024;

// Calls `work` for each index below `count` on `jobs` threads, and shows progress on a terminal.
Status run_batch(size_t count, uint32_t jobs, const std::function<void(size_t, Outcome&)>& work);

// A batch of one input, with what `work` throws blamed on it.
Status run_one(std::string_view input, const std::function<void(Outcome&)>& work);

// Throws if stdout cannot take it.
void print_output(std::string_view text);

}  // namespace caprock::tools
