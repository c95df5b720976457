#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace caprock {

struct DebugFlag {
  std::string_view name;
  uint64_t bits;
  std::string_view help;
};

// The words of an environment variable, split at commas, colons, semicolons and spaces.
std::vector<std::string> environment_words(const char* variable);

// The union of the flags that `variable` names. `help` lists them on stderr and an unknown one
// warns, so callers keep the result in a function-local `static const`.
uint64_t read_debug_flags(const char* variable, std::span<const DebugFlag> flags);

// CAPROCK_DEBUG.
struct CaprockDebug {
  bool novalidate;
  bool validate_metadata;
  bool passes;
};

const CaprockDebug& caprock_debug();

}  // namespace caprock
