#include "sim/fault.h"

#include <utility>

namespace caprock::sim {

Fault::Fault(FaultKind fault_kind, std::string text)
    : Error(Status::finding, std::move(text)), kind(fault_kind) {}

void Fault::locate(std::string_view place) {
  if (!std::exchange(located_, true)) message = fmt::format("at {}: {}", place, message);
}

void throw_fault(FaultKind kind, fmt::string_view format, fmt::format_args args) {
  throw Fault(kind, fmt::vformat(format, args));
}

void fault_step_limit(uint64_t limit) {
  fault(FaultKind::step_limit,
        "still running after {} steps; if the loop is meant to be that long, raise --step-limit",
        limit);
}

}  // namespace caprock::sim
