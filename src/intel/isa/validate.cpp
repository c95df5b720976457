#include "intel/isa/validate.h"

#include <utility>

#include "intel/isa/rules/rules.h"

namespace caprock::intel {
namespace {

constexpr Rule kRules[] = {
    {rules::kRegion, "operands keep the ISA's restrictions on regions, alignment and channels",
     "the register file delivers at most two registers for an operand, and only in some patterns"},
    {rules::kType, "types, modifiers and conditions are ones that the opcode and the chip take",
     "the encoding admits combinations for which the pipes have no data path"},
    {rules::kSend, "a send's registers, width and lengths agree with its message",
     "a shared function trusts the descriptor, and hangs or overwrites registers if it is wrong"},
    {rules::kJump,
     "jumps land on the instructions that their nesting calls for, and paths end in EOT",
     "channels that a jump passes by never resume"},
    {rules::kScoreboard, "from Gfx12, the software scoreboard covers every hazard on every path",
     "hardware no longer tracks register dependencies"},
};

}  // namespace

void rules::Report::add(std::string_view rule, size_t index, std::string message) {
  Finding finding{rule, std::move(message)};
  finding.instruction = fmt::format("{:#06x}: {}", program.offsets[index],
                                    to_string(device, program.insts[index], program.offsets));
  findings.push_back(std::move(finding));
}

std::span<const Rule> code_rules() { return kRules; }

Findings validate_code(const DeviceInfo& device, std::span<const uint8_t> code) {
  const DecodedProgram program = decode(device, code);
  rules::Report report{device, program};
  for (size_t i = 0; i < program.insts.size(); ++i) {
    const Inst& inst = program.insts[i];
    const Form form = form_of(inst.opcode);
    if (form == Form::bare || form == Form::sync) continue;
    rules::check_channels({report, rules::kRegion, i});
    if (form == Form::send) {
      rules::check_send({report, rules::kSend, i});
    } else if (!is_jump(inst.opcode) && inst.opcode != Opcode::ret && !is_dpas(inst.opcode)) {
      rules::check_regions({report, rules::kRegion, i});
      rules::check_types({report, rules::kType, i});
    }
  }
  if (rules::check_jumps(report) && device.has_swsb()) rules::check_scoreboard(report);
  return std::move(report.findings);
}

}  // namespace caprock::intel
