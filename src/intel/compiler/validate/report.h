#pragma once

// What the validator's files share.

#include <string>
#include <string_view>

#include "intel/compiler/ir/shader.h"
#include "util/diagnostic.h"

namespace caprock::brw::validator {

class Report {
 public:
  explicit Report(const Shader& shader) : shader(shader), device(shader.device) {}

  void add(std::string_view rule, const Inst* inst, std::string_view message,
           std::string expected = {}, std::string actual = {});

  void require(bool holds, std::string_view rule, const Inst& inst, std::string_view message) {
    if (!holds) add(rule, &inst, message);
  }
  void require_equal(uint64_t actual, uint64_t expected, std::string_view rule, const Inst& inst,
                     std::string_view what) {
    if (actual != expected)
      add(rule, &inst, what, std::to_string(expected), std::to_string(actual));
  }

  const Shader& shader;
  const intel::DeviceInfo& device;
  Findings findings;
};

void check_memory_access(Report& report, const Inst& inst);
void check_three_sources(Report& report, const Inst& inst);
void check_workarounds(Report& report, const Inst& inst);
// Control flow must nest, and operands be in bounds.
void check_allocation(Report& report);

}  // namespace caprock::brw::validator
