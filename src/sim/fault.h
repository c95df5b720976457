#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include "util/diagnostic.h"

namespace caprock::sim {

enum class FaultKind : uint8_t {
  bad_instruction,  // Undecodable, illegal on the device, or a jump out of the program.
  hazard,           // A wait that hardware leaves to the compiler is missing.
  barrier,          // Not every thread reaches it.
  unmapped,         // An address or a table entry with nothing behind it.
  step_limit,
  // Only in strict mode:
  out_of_bounds,
  poison,  // An unwritten register reaches a result.
};

// Ends a run. Shared code throws it without a place; the simulator, which knows the instruction,
// catches it and calls `locate`.
class Fault : public Error {
 public:
  Fault(FaultKind fault_kind, std::string text);

  // Prefixes the message, once: `locate("0x01a0 (send ...), workgroup 0,0,0")`.
  void locate(std::string_view place);

  FaultKind kind;

 private:
  bool located_ = false;
};

[[noreturn]] void throw_fault(FaultKind kind, fmt::string_view format, fmt::format_args args);

template <class... Args>
[[noreturn]] void fault(FaultKind kind, fmt::format_string<Args...> format, Args&&... args) {
  throw_fault(kind, format, fmt::make_format_args(args...));
}

[[noreturn]] void fault_step_limit(uint64_t limit);

}  // namespace caprock::sim
