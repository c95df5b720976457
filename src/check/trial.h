#pragma once

#include <optional>
#include <span>
#include <string>

#include "check/inputs.h"
#include "sim/executor.h"

namespace caprock::check {

// A byte of a region.
struct Position {
  uint32_t region = 0;
  uint32_t offset = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the hidden 0 for a pointer.
  auto operator<=>(const Position&) const = default;
};

// As a user would look for it: `binding 0.1, byte 64`, `pixel 3,4, colour 0.x`.
std::string describe(const Inputs& inputs, Position position);

// A copy of some inputs, bound for a shader to run on.
class Trial {
 public:
  explicit Trial(const Inputs& inputs);
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;

  // Each run starts from the inputs, in the same host memory.
  sim::Profile run(const sim::Executor& executor, const sim::RunSettings& settings);

  std::span<const uint8_t> bytes(uint32_t region) const { return memory_[region]; }
  std::optional<Position> position_of(const uint8_t* address) const;

 private:
  void bind(const Region& region, std::span<uint8_t> bytes);

  const Inputs& inputs_;
  std::vector<std::vector<uint8_t>> storage_;
  std::vector<std::span<uint8_t>> memory_;  // By region.
  sim::Memory addresses_;
  sim::Resources resources_;
  bool used_ = false;
};

}  // namespace caprock::check
