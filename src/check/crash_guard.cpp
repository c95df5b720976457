#include "check/crash_guard.h"

#include <unistd.h>

#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>
#include <vector>

#include "util/diagnostic.h"

namespace caprock::check {
namespace {

// The sanitizer's own report of a bad access says more than ours.
#ifdef __SANITIZE_ADDRESS__
constexpr int kSignals[] = {SIGABRT};
#else
constexpr int kSignals[] = {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL};
#endif

struct Assertion {
  const char* condition = nullptr;
  const char* file = nullptr;
  unsigned line = 0;
};

struct Guard {
  std::string_view input;
  pid_t process = getpid();
  Assertion failed;
  sigjmp_buf resume;
};

// A signal handler has no other way to learn of it.
thread_local Guard* innermost_guard = nullptr;

// A forked child inherits the guard, but its parent is the one to report.
Guard* active_guard() {
  return innermost_guard && innermost_guard->process == getpid() ? innermost_guard : nullptr;
}

void write_message(std::string_view text) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
}

void on_fault(int number) {
  if (Guard* guard = active_guard()) {
    if (number != SIGABRT || guard->failed.condition) siglongjmp(guard->resume, number);
    write_message(guard->input);
    write_message(": error: Caprock crashed on this input, and cannot go on\n");
  }
  signal(number, SIG_DFL);
  raise(number);
}

bool install_handlers() {
  struct sigaction action {};
  action.sa_handler = on_fault;
  action.sa_flags = SA_ONSTACK | SA_NODEFER;
  for (const int number : kSignals) sigaction(number, &action, nullptr);
  return true;
}

// Where the handler runs when the thread's own stack is full. One that is already there stays.
class SpareStack {
 public:
  SpareStack() {
    stack_t stack{};
    sigaltstack(nullptr, &stack);
    if (!(stack.ss_flags & SS_DISABLE)) return;
    bytes_.resize(kBytes);
    stack = {.ss_sp = bytes_.data(), .ss_flags = 0, .ss_size = bytes_.size()};
    sigaltstack(&stack, nullptr);
  }
  ~SpareStack() {
    const stack_t none{.ss_sp = nullptr, .ss_flags = SS_DISABLE, .ss_size = 0};
    if (!bytes_.empty()) sigaltstack(&none, nullptr);
  }

 private:
  static constexpr size_t kBytes = 64 << 10;
  std::vector<char> bytes_;
};

class GuardScope {
 public:
  explicit GuardScope(Guard& guard) : outer_(std::exchange(innermost_guard, &guard)) {}
  ~GuardScope() { innermost_guard = outer_; }

 private:
  Guard* outer_;
};

// Apart from its caller, whose locals must keep their values across the jump.
[[gnu::noinline]] int signal_from(Guard& guard, const std::function<void()>& work) {
  if (const int number = sigsetjmp(guard.resume, 0)) return number;
  work();
  return 0;
}

}  // namespace

void run_guarded(std::string_view input, const std::function<void()>& work) {
  [[maybe_unused]] static const bool installed = install_handlers();
  thread_local const SpareStack spare_stack;
  Guard guard{input};
  const GuardScope scope(guard);
  const int number = signal_from(guard, work);
  if (!number) return;
  const Assertion& failed = guard.failed;
  if (!failed.condition) fail_finding("internal error: {}", strsignal(number));
  const char* in_tree = std::strstr(failed.file, "src/");
  fail_finding("internal error: {}:{}: assertion '{}' failed", in_tree ? in_tree : failed.file,
               failed.line, failed.condition);
}

}  // namespace caprock::check

// What `assert` calls. The C library's prints at once, and keeps the text from us.
extern "C" [[noreturn]] void __assert_fail(const char* condition, const char* file, unsigned line,
                                           const char* /*function*/) noexcept {
  if (caprock::check::Guard* guard = caprock::check::active_guard())
    guard->failed = {condition, file, line};
  else
    std::fprintf(stderr, "%s:%u: assertion '%s' failed\n", file, line, condition);
  std::abort();
}
