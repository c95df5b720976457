#include "util/file.h"

#include <sys/stat.h>
#include <unistd.h>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>
#include <utility>

#include "util/diagnostic.h"

namespace caprock {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

[[noreturn]] void fail_file(std::string_view verb, const std::string& path, int error = errno) {
  throw Error(Status::bad_input,
              fmt::format("cannot {}: {}", verb, std::generic_category().message(error)), {path});
}

// `/dev/stdout` may stand for a regular file, which the shell holds open.
std::FILE* standard_stream(const std::string& path) {
  if (path == "-") return stdout;
  struct stat named {};
  if (stat(path.c_str(), &named) != 0) return nullptr;
  for (std::FILE* stream : {stdout, stderr}) {
    struct stat open {};
    if (fstat(fileno(stream), &open) == 0 && open.st_dev == named.st_dev &&
        open.st_ino == named.st_ino)
      return stream;
  }
  return nullptr;
}

// Unlike `canonical`, this follows a link whose target does not exist yet.
fs::path follow_links(const std::string& path) {
  constexpr int kMaxLinks = 40;
  fs::path current = path;
  for (int i = 0; i < kMaxLinks; ++i) {
    std::error_code not_a_link;
    const fs::path target = fs::read_symlink(current, not_a_link);
    if (not_a_link) return current;
    current = current.parent_path() / target;
  }
  fail_file("write", path, ELOOP);
}

bool write_all(std::FILE* file, std::string_view contents) {
  return (contents.empty() || std::fwrite(contents.data(), contents.size(), 1, file) == 1) &&
         std::fflush(file) == 0;
}

}  // namespace

std::string read_file(const std::string& path, size_t max_bytes) {
  const File opened(path == "-" ? nullptr : std::fopen(path.c_str(), "rb"));
  std::FILE* file = path == "-" ? stdin : opened.get();
  if (!file) fail_file("read", path);

  std::string contents;
  char buffer[1 << 16];
  while (const size_t count = std::fread(buffer, 1, sizeof buffer, file)) {
    if (count > max_bytes - contents.size()) {
      throw Error(Status::bad_input,
                  fmt::format("the file is larger than the limit of {} bytes", max_bytes), {path});
    }
    contents.append(buffer, count);
  }
  if (std::ferror(file)) fail_file("read", path);
  return contents;
}

bool is_stream(const std::string& path) {
  std::error_code missing;
  return standard_stream(path) || fs::is_other(path, missing);
}

bool is_standard_output(const std::string& path) { return standard_stream(path) == stdout; }

StagedFile::StagedFile(std::string path, std::string_view contents) : path_(std::move(path)) {
  if (is_stream(path_)) {
    stream_contents_ = contents;
  } else {
    stage_replacement(contents);
  }
}

StagedFile::~StagedFile() {
  if (!temporary_.empty()) std::remove(temporary_.c_str());
}

void StagedFile::stage_replacement(std::string_view contents) {
  const fs::path destination = follow_links(path_);
  destination_ = destination;
  struct stat existing {};
  const bool exists = stat(destination_.c_str(), &existing) == 0;
  if (exists && S_ISDIR(existing.st_mode)) fail_file("write", path_, EISDIR);
  if (exists && access(destination_.c_str(), W_OK) != 0) fail_file("write", path_);

  File file;
  for (unsigned attempt = 0; !file; ++attempt) {
    temporary_ = destination.parent_path() / fmt::format(".caprock-{}-{}", getpid(), attempt);
    file.reset(std::fopen(temporary_.c_str(), "wbx"));
    if (!file && errno != EEXIST) fail_file("write", path_);
  }
  if (exists) fchmod(fileno(file.get()), existing.st_mode & 0777);
  if (!write_all(file.get(), contents)) {
    const int error = errno;
    std::remove(temporary_.c_str());
    fail_file("write", path_, error);
  }
}

void StagedFile::commit() {
  if (!temporary_.empty()) {
    if (std::rename(temporary_.c_str(), destination_.c_str()) != 0) fail_file("write", path_);
    temporary_.clear();
    return;
  }
  std::FILE* standard = standard_stream(path_);
  const File opened(standard ? nullptr : std::fopen(path_.c_str(), "wb"));
  std::FILE* stream = standard ? standard : opened.get();
  if (!stream || !write_all(stream, stream_contents_)) fail_file("write", path_);
}

void write_file(const std::string& path, std::string_view contents) {
  StagedFile(path, contents).commit();
}

}  // namespace caprock
