#include "nouveau/tests/outside_tools.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <cstdlib>

#include "nouveau/isa/codec.h"
#include "nouveau/isa/mnemonic.h"
#include "util/debug_flags.h"
#include "util/diagnostic.h"
#include "util/file.h"

namespace caprock::nouveau::test {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

// The text of the line that starts with this address, with single spaces.
std::string instruction_at(std::string_view listing, size_t& position, uint32_t address) {
  const size_t start = listing.find(fmt::format("/*{:04x}*/", address), position);
  if (start == std::string_view::npos) return "no line";
  position = listing.find(';', start);
  std::string text;
  for (size_t i = listing.find("*/", start) + 2; i < position; ++i)
    if (listing[i] != ' ' || (!text.empty() && text.back() != ' ' && listing[i + 1] != ','))
      text += listing[i];
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

}  // namespace

std::filesystem::path source_path(std::string_view relative) {
  return std::filesystem::path(variable("CAPROCK_SOURCE_DIR")) / relative;
}

std::string find_tool(const std::string& name) {
  std::vector<std::string> folders = environment_words("PATH");
  const std::string cache = variable("XDG_CACHE_HOME");
  folders.push_back((cache.empty() ? variable("HOME") + "/.cache" : cache) + "/caprock/bin");
  for (const std::string& folder : folders)
    if (std::string path = std::filesystem::path(folder) / name; access(path.c_str(), X_OK) == 0)
      return path;
  return "";
}

Scratch::Scratch() {
  std::string pattern = std::filesystem::temp_directory_path() / "caprock-XXXXXX";
  if (!mkdtemp(pattern.data())) fail_finding("cannot make {}", pattern);
  path_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string Scratch::run(std::vector<std::string> arguments) const {
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, 1, file("stdout").c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_addopen(&actions, 2, file("stderr").c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);
  pid_t child = 0;
  int status = posix_spawn(&child, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (status == 0) waitpid(child, &status, 0);
  if (status != 0) fail_finding("{} failed: {}", arguments[0], read_file(file("stderr")));
  return read_file(file("stdout"));
}

std::string disagreements_with_nvdisasm(Chip chip, std::span<const uint8_t> code) {
  const Scratch scratch;
  write_file(scratch.file("code.bin"), as_text(code));
  const std::string listing = scratch.run(
      {find_tool("nvdisasm"), "-b", upper_case(chip_name(chip)), scratch.file("code.bin")});
  std::string report;
  size_t position = 0;
  uint32_t address = 0;
  for (const Inst& inst : decode_program(chip, code)) {
    const std::string ours = disassemble(chip, inst, address);
    const std::string theirs = instruction_at(listing, position, address);
    if (ours != theirs || theirs.find("INVALID") != std::string::npos)
      report += fmt::format("{:#x}: {} | nvdisasm: {}\n", address, ours, theirs);
    address += kInstBytes;
  }
  return report;
}

}  // namespace caprock::nouveau::test
