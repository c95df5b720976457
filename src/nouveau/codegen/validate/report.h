#pragma once

#include <string>
#include <string_view>

#include "nouveau/codegen/ir/cfg.h"
#include "nouveau/codegen/ir/ir.h"
#include "util/diagnostic.h"

namespace caprock::nouveau::validator {

class Report {
 public:
  explicit Report(const Function& function) : function_(function) {}

  Finding& add(std::string_view rule, std::string message, uint32_t line);
  Finding& add(std::string_view rule, const Instruction& instruction, std::string message);

  Findings findings;

 private:
  const Function& function_;
};

// Each takes a function that keeps the rules of those before it.
void check_operands(const Function& function, Report& report);
void check_cfg(const Function& function, const Cfg& cfg, Report& report);
void check_ssa(const Function& function, const Cfg& cfg, Report& report);
void check_reconvergence(const Function& function, const Cfg& cfg, Report& report);
void check_alignment(const Function& function, Report& report);
void check_allocation(const Function& function, Report& report);

}  // namespace caprock::nouveau::validator
