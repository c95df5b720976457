#pragma once

#include <cstdio>
#include <utility>

#include <fmt/core.h>

namespace caprock::vk {

// One message on stderr, marked as ours among the host program's.
template <class... Args>
void report(fmt::format_string<Args...> format, Args&&... args) {
  std::fprintf(stderr, "caprock: %s\n", fmt::format(format, std::forward<Args>(args)...).c_str());
}

}  // namespace caprock::vk
