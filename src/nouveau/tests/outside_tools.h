#pragma once

// Runs NVIDIA's tools, for tests that skip without them.

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "nouveau/isa/inst.h"

namespace caprock::nouveau::test {

inline constexpr Chip kChips[] = {Chip::sm75, Chip::sm86, Chip::sm90};

std::filesystem::path source_path(std::string_view relative);

// Looks on PATH and in Caprock's cache. Empty if it is in neither.
std::string find_tool(const std::string& name);

// A folder that goes with the object.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::string file(std::string_view name) const { return path_ / name; }
  // Returns standard output; throws, with standard error, if the program fails.
  std::string run(std::vector<std::string> arguments) const;

 private:
  std::filesystem::path path_;
};

// The instructions that nvdisasm prints otherwise than we do, or not at all, one a line.
std::string disagreements_with_nvdisasm(Chip chip, std::span<const uint8_t> code);

}  // namespace caprock::nouveau::test
