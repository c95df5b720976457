#pragma once

#include <chrono>
#include <cstddef>

namespace caprock::tools {

// A line on stderr that shows how far a long batch has come, if stderr is a terminal.
class Progress {
 public:
  explicit Progress(size_t count);

  // One more input is done. The line goes away with the last.
  void advance();
  // Makes way for other output.
  void erase();

 private:
  using Clock = std::chrono::steady_clock;

  size_t count_;
  size_t done_ = 0;
  bool has_terminal_;
  bool is_shown_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point drawn_;
};

}  // namespace caprock::tools
