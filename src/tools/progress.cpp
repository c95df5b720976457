#include "tools/progress.h"

#include <unistd.h>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include <fmt/core.h>

namespace caprock::tools {
namespace {

using namespace std::chrono_literals;

constexpr size_t kLongBatch = 20;
constexpr size_t kBarWidth = 24;

bool can_draw() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) && !(terminal && std::string_view(terminal) == "dumb");
}

}  // namespace

Progress::Progress(size_t count) : count_(count), has_terminal_(can_draw()) {}

void Progress::advance() {
  if (++done_ == count_ || !has_terminal_) return erase();
  const Clock::time_point now = Clock::now();
  const bool has_taken_long = now - start_ > 1s;
  if ((count_ < kLongBatch && !has_taken_long) || (is_shown_ && now - drawn_ < 100ms)) return;

  const std::chrono::duration<double> left = (now - start_) / done_ * (count_ - done_);
  fmt::print(stderr, "\r\033[K[{:<{}}] {}/{}{}", std::string(kBarWidth * done_ / count_, '#'),
             kBarWidth, done_, count_,
             has_taken_long ? fmt::format(", about {:.0f} s left", left.count()) : "");
  is_shown_ = true;
  drawn_ = now;
}

void Progress::erase() {
  if (is_shown_) fmt::print(stderr, "\r\033[K");
  is_shown_ = false;
}

}  // namespace caprock::tools
