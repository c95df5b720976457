#include "nouveau/tests/wait_purpose.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <vector>

#include <fmt/core.h>

#include "nouveau/isa/codec.h"
#include "nouveau/isa/operands.h"

namespace caprock::nouveau::test {
namespace {

using Role = RegisterAccess::Role;

// `caller` is the last call on the path; without one, a return may lead behind any.
std::vector<size_t> successors(std::span<const Inst> program, size_t index, size_t caller) {
  const Inst& inst = program[index];
  std::vector<size_t> next;
  if (inst.op == Opcode::bra || inst.op == Opcode::call)
    next.push_back(branch_target(inst, index * kInstBytes) / kInstBytes);
  for (size_t i = 0; inst.op == Opcode::ret && i < program.size(); ++i)
    if (program[i].op == Opcode::call && (!caller || i == caller)) next.push_back(i + 1);
  const bool leaves = inst.layout() == Layout::branch || inst.op == Opcode::exit;
  const bool always = inst.guard.is_true() && inst.ps[0].is_true() && !inst.branch_mode;
  if (!(leaves && always) && index + 1 < program.size()) next.push_back(index + 1);
  return next;
}

unsigned bit_of(uint8_t barrier) { return barrier == kNoScoreboard ? 0 : 1U << barrier; }

// One register vector that one instruction has yet to write or read.
class Flight {
 public:
  Flight(Chip chip, std::span<const Inst> program, size_t start, const RegisterAccess& access)
      : chip_(chip), program_(program), start_(start), access_(access) {}

  void follow(size_t dropped, uint8_t barrier, WaitVerdict& verdict) const {
    const unsigned own = signals(program_[start_]);
    std::set<Step> seen;
    std::vector<Step> work;
    for (size_t next : successors(program_, start_, 0))
      work.emplace_back(next, 0, own, false, false);
    while (!work.empty()) {
      auto [index, caller, covering, is_covered, has_passed] = work.back();
      const bool is_new = seen.insert(work.back()).second;
      work.pop_back();
      const Inst& inst = program_[index];
      if (!is_new || inst.control.wait_mask & own) continue;
      // Waiting for later work of the queue shows that this is done too.
      is_covered |= (inst.control.wait_mask & covering) != 0;
      if (index == dropped && covering & bit_of(barrier)) {
        has_passed = true;
        raise(verdict, WaitPurpose::nothing_touched);
      }
      if (has_passed && conflicts(inst)) {
        const bool is_ordered = is_covered || (shares_queue(inst) && !reads_result(inst));
        raise(verdict, is_ordered ? WaitPurpose::same_queue : WaitPurpose::needed);
        if (!is_ordered || verdict.conflict.empty())
          verdict.conflict = fmt::format("{}, then {}", text_of(start_), text_of(index));
      }
      if (is_covered && !has_passed) continue;
      if (shares_queue(inst) && !(is_write() && inst.info().unit == Unit::memory))
        covering |= signals(inst);
      const size_t last_call = inst.op == Opcode::call  ? index
                               : inst.op == Opcode::ret ? 0
                                                        : caller;
      for (size_t next : successors(program_, index, caller))
        work.emplace_back(next, last_call, covering, is_covered, has_passed);
    }
  }

 private:
  // The instruction, its caller, the barriers that vouch for the access, whether one was waited
  // for, and whether the path has come by the dropped wait.
  using Step = std::tuple<size_t, size_t, unsigned, bool, bool>;

  static void raise(WaitVerdict& verdict, WaitPurpose purpose) {
    verdict.purpose = std::max(verdict.purpose, purpose);
  }
  bool is_write() const { return access_.role == Role::write; }

  unsigned signals(const Inst& inst) const {
    return bit_of(inst.control.write_barrier) |
           (is_write() ? 0 : bit_of(inst.control.read_barrier));
  }
  bool shares_queue(const Inst& inst) const {
    const Unit own = unit_on(chip_, program_[start_]);
    const Unit other = unit_on(chip_, inst);
    if (is_write()) return own == other && own != Unit::other;
    return own == other ||
           (std::min(own, other) >= Unit::shared && std::max(own, other) < Unit::other);
  }

  bool touches(const Inst& inst, bool by_writing) const {
    return std::ranges::any_of(register_accesses(inst), [&](const RegisterAccess& other) {
      return (other.role == Role::write) == by_writing &&
             other.first < access_.first + access_.count &&
             access_.first < other.first + other.count;
    });
  }
  bool reads_result(const Inst& inst) const { return is_write() && touches(inst, false); }
  bool conflicts(const Inst& inst) const { return touches(inst, true) || reads_result(inst); }

  std::string text_of(size_t index) const {
    return fmt::format("{:#x} {}", index * kInstBytes,
                       disassemble(chip_, program_[index], index * kInstBytes));
  }

  Chip chip_;
  std::span<const Inst> program_;
  size_t start_;
  RegisterAccess access_;
};

}  // namespace

WaitVerdict judge_wait(Chip chip, std::span<const Inst> program, size_t index, uint8_t barrier) {
  WaitVerdict verdict;
  for (size_t start = 0; start < program.size(); ++start) {
    if (has_fixed_latency(unit_on(chip, program[start]))) continue;
    for (const RegisterAccess& access : register_accesses(program[start]))
      if (access.role == Role::write || access.first < kFirstUniform)
        Flight(chip, program, start, access).follow(index, barrier, verdict);
  }
  return verdict;
}

}  // namespace caprock::nouveau::test
