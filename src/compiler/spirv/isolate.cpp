#include "compiler/spirv/isolate.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <memory>
#include <new>
#include <string>

#include "util/diagnostic.h"

namespace caprock::spirv {
namespace {

constexpr rlim_t kMemoryGiB = 4;

using File = std::unique_ptr<FILE, int (*)(FILE*)>;

// Followed by the words, the message and the file name.
struct ReplyHeader {
  Status status;
  uint32_t line;
  uint32_t column;
  size_t words;
  size_t message_bytes;
  size_t file_bytes;
};

void write_reply(FILE* reply, const std::vector<uint32_t>& words, const Error& error) {
  const ReplyHeader header{error.status, error.where.line,     error.where.column,
                           words.size(), error.message.size(), error.where.file.size()};
  fwrite(&header, sizeof header, 1, reply);
  if (!words.empty()) fwrite(words.data(), sizeof words[0], words.size(), reply);
  fwrite(error.message.data(), 1, error.message.size(), reply);
  fwrite(error.where.file.data(), 1, error.where.file.size(), reply);
  fflush(reply);
}

template <class Items>
bool read_items(FILE* reply, Items& items, size_t count) {
  items.resize(count);
  return count == 0 || fread(items.data(), sizeof items[0], count, reply) == count;
}

bool read_reply(FILE* reply, std::vector<uint32_t>& words, Error& error) {
  ReplyHeader header;
  rewind(reply);
  if (fread(&header, sizeof header, 1, reply) != 1) return false;
  error.status = header.status;
  error.where = {.line = header.line, .column = header.column};
  return read_items(reply, words, header.words) &&
         read_items(reply, error.message, header.message_bytes) &&
         read_items(reply, error.where.file, header.file_bytes);
}

void lower_limit(int resource, rlim_t value) {
  rlimit limit{};
  getrlimit(resource, &limit);
  if (value < limit.rlim_cur) limit.rlim_cur = value;
  setrlimit(resource, &limit);
}

[[noreturn]] void run_child(FILE* reply, std::string_view library, uint32_t cpu_seconds,
                            const std::function<std::vector<uint32_t>()>& work) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  lower_limit(RLIMIT_CPU, cpu_seconds);
  lower_limit(RLIMIT_CORE, 0);
#if !defined(__SANITIZE_ADDRESS__) && \
    !defined(__SANITIZE_THREAD__)  // Their shadow memory is past the limit.
  lower_limit(RLIMIT_DATA, kMemoryGiB << 30);
#endif
  // The parent words the message, and its unflushed output must not appear twice.
  const int nowhere = open("/dev/null", O_WRONLY);
  dup2(nowhere, STDOUT_FILENO);
  dup2(nowhere, STDERR_FILENO);
  try {
    write_reply(reply, work(), Error(Status::ok, ""));
  } catch (const Error& error) {
    write_reply(reply, {}, error);
  } catch (const std::bad_alloc&) {
    write_reply(reply, {},
                Error(Status::bad_input,
                      fmt::format("{} needs more than the limit of {} GiB of memory for this input",
                                  library, kMemoryGiB)));
  }
  _exit(0);
}

}  // namespace

std::vector<uint32_t> run_isolated(std::string_view library, uint32_t cpu_seconds,
                                   const std::function<std::vector<uint32_t>()>& work,
                                   const std::function<void()>& forked) {
  // A file, not a pipe: children that other threads start meanwhile would hold a pipe open.
  const File reply(fdopen(memfd_create("caprock-reply", MFD_CLOEXEC), "w+"), fclose);
  const pid_t child = reply ? fork() : -1;
  if (child < 0) fail_bad_input("cannot start {}: {}", library, std::strerror(errno));
  if (child == 0) run_child(reply.get(), library, cpu_seconds, work);
  if (forked) forked();

  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;

  std::vector<uint32_t> words;
  Error error(Status::ok, "");
  if (read_reply(reply.get(), words, error)) {
    if (error.status != Status::ok) throw Error(error);
    return words;
  }
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU)
    fail_bad_input("{} needs more than the limit of {} s for this input", library, cpu_seconds);
  fail_bad_input("the input is malformed or nested too deeply for {}, which stopped with \"{}\"",
                 library, WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "no result");
}

}  // namespace caprock::spirv
