#include "util/debug_flags.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include <fmt/core.h>

namespace caprock {

std::vector<std::string> environment_words(const char* variable) {
  const char* value = std::getenv(variable);
  std::string_view rest = value ? value : "";
  std::vector<std::string> words;
  while (!rest.empty()) {
    const size_t length = std::min(rest.find_first_of(",:; \t\r\n"), rest.size());
    if (length) words.emplace_back(rest.substr(0, length));
    rest.remove_prefix(std::min(length + 1, rest.size()));
  }
  return words;
}

uint64_t read_debug_flags(const char* variable, std::span<const DebugFlag> flags) {
  uint64_t bits = 0;
  for (const std::string& word : environment_words(variable)) {
    const auto flag = std::ranges::find(flags, word, &DebugFlag::name);
    if (flag != flags.end()) {
      bits |= flag->bits;
    } else if (word == "help") {
      fmt::print(stderr, "{} takes a comma-separated list of:\n", variable);
      for (const DebugFlag& known : flags)
        fmt::print(stderr, "  {:18} {}\n", known.name, known.help);
    } else {
      fmt::print(stderr, "caprock: warning: unknown flag '{0}' in {1}; {1}=help lists them\n", word,
                 variable);
    }
  }
  return bits;
}

const CaprockDebug& caprock_debug() {
  static constexpr DebugFlag kFlags[] = {
      {"novalidate", 1, "turn every IR validator off"},
      {"validate_metadata", 2, "also check nir.metadata, which is costly"},
      {"passes", 4, "list each pass with its number, progress and time"},
  };
  static const uint64_t bits = read_debug_flags("CAPROCK_DEBUG", kFlags);
  static const CaprockDebug debug{(bits & 1) != 0, (bits & 2) != 0, (bits & 4) != 0};
  return debug;
}

}  // namespace caprock
