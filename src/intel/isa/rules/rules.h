#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include "intel/isa/codec.h"
#include "util/diagnostic.h"

namespace caprock::intel::rules {

inline constexpr std::string_view kRegion = "eu.region";
inline constexpr std::string_view kType = "eu.type";
inline constexpr std::string_view kSend = "eu.send";
inline constexpr std::string_view kJump = "eu.jump";
inline constexpr std::string_view kScoreboard = "eu.scoreboard";

struct Report {
  const DeviceInfo& device;
  const DecodedProgram& program;
  Findings findings;

  void add(std::string_view rule, size_t index, std::string message);
};

// One rule applied to one instruction.
class Check {
 public:
  Check(Report& report, std::string_view rule, size_t index)
      : device(report.device),
        inst(report.program.insts[index]),
        sources(inst.src.data(), source_count(inst)),
        report_(report),
        rule_(rule),
        index_(index) {}

  // Returns `holds`.
  template <class... Args>
  bool require(bool holds, fmt::format_string<Args...> format, Args&&... args) const {
    if (!holds) report_.add(rule_, index_, fmt::vformat(format, fmt::make_format_args(args...)));
    return holds;
  }

  const DeviceInfo& device;
  const Inst& inst;
  std::span<const Operand> sources;

 private:
  Report& report_;
  std::string_view rule_;
  size_t index_;
};

// The size of the type that the sources are widened to.
unsigned execution_bytes(const Check& check);
// Whether it has both float and half-float operands.
bool is_mixed_float(const Check& check);

void check_channels(const Check& check);
void check_regions(const Check& check);
void check_types(const Check& check);
void check_send(const Check& check);
// False if some jump has no target, so that there are no paths to follow.
bool check_jumps(Report& report);
void check_scoreboard(Report& report);

}  // namespace caprock::intel::rules
