#pragma once

// What `fuzz` and `reduce` need to tell failures apart, and to have them repeated.

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "compiler/backend/target.h"

namespace caprock::check {

struct Failure {
  Status status = Status::finding;
  std::string message;  // One line.
  std::string kind;     // Equal for failures that probably have one cause.
};

// The Error that `work` throws, or its crash.
std::optional<Failure> failure_of(std::string_view input, const std::function<void()>& work);

// Of a Comparison's difference: all wrong values are one kind, and each fault is another.
std::string kind_of_difference(std::string_view difference);

// `caprock check -t tgl --simd 16`, up to the file's name. Null stands for the NIR passes alone.
std::string check_command(const Target* target, const CompileContext& context, uint64_t seed);

}  // namespace caprock::check
