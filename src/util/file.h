#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace caprock {

inline constexpr size_t kMaxInputBytes = size_t{256} << 20;

// Failures here throw an Error with Status::bad_input that names the file and the cause.

// `-` is standard input.
std::string read_file(const std::string& path, size_t max_bytes = kMaxInputBytes);

// New contents for a file, which stays as it is until `commit`. Staging several files before
// committing any keeps them consistent. A symbolic link is followed. A device, a pipe or `-`
// (standard output) cannot be replaced, so `commit` writes to it.
class StagedFile {
 public:
  StagedFile(std::string path, std::string_view contents);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  void commit();

 private:
  void stage_replacement(std::string_view contents);

  std::string path_;
  std::string destination_;  // Links resolved.
  std::string temporary_;    // Empty for a stream.
  std::string stream_contents_;
};

void write_file(const std::string& path, std::string_view contents);

// Whether writing to `path` feeds a device, a pipe or a standard stream rather than making a file.
bool is_stream(const std::string& path);

// `-`, or any name of the file that standard output is.
bool is_standard_output(const std::string& path);

inline std::span<const uint8_t> as_bytes(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

inline std::string_view as_text(std::span<const uint8_t> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace caprock
