#include <algorithm>
#include <cstdint>
#include <vector>

#include "intel/isa/rules/rules.h"

namespace caprock::intel::rules {
namespace {

constexpr int32_t kNone = -1;

// An `if` or a loop whose end a walk from the program's last instruction has passed.
struct Construct {
  int32_t end;           // Its `endif` or `while`.
  int32_t head = kNone;  // Of a loop.
  int32_t else_at = kNone;
  int32_t loop = kNone;  // The `while` of the innermost loop, which may be this one.

  // Where channels next resume.
  int32_t next_join() const { return else_at != kNone ? else_at : end; }
};

class Nesting {
 public:
  explicit Nesting(Report& report) : report_(report) {}

  void check_all() {
    for (auto i = static_cast<int32_t>(report_.program.insts.size()) - 1; i >= 0; --i) {
      while (!open_.empty() && open_.back().head > i) open_.pop_back();
      if (is_jump(report_.program.insts[i].opcode)) check({report_, kJump, size_t(i)}, i);
    }
    for (const Construct& construct : open_) {
      if (construct.head == kNone) report_.add(kJump, construct.end, "it has no `if`");
    }
  }

 private:
  int32_t innermost_loop() const { return open_.empty() ? kNone : open_.back().loop; }
  bool in_if() const { return !open_.empty() && open_.back().head == kNone; }

  // Where no channel is left, a jump may skip ahead as far as the next place where some resume.
  void check_skip(const Check& check, int32_t index) const {
    check.require(check.inst.jip > index, "its JIP does not lead forward");
    check.require(open_.empty() || check.inst.jip <= open_.back().next_join(),
                  "its JIP passes the end of the enclosing block");
  }

  void check_if(const Check& check) {
    if (!check.require(in_if(), "it has no `endif` at its own depth")) return;
    const Construct construct = open_.back();
    open_.pop_back();
    check.require(check.inst.uip == construct.end, "its UIP is not its `endif`");
    check.require(
        check.inst.jip == (construct.else_at != kNone ? construct.else_at + 1 : construct.end),
        "its JIP is neither just after its `else` nor, without one, its `endif`");
    check.require(open_.empty() || open_.back().head < construct.end,
                  "it straddles a loop's start");
  }

  void check_else(const Check& check, int32_t index) {
    if (!check.require(in_if() && open_.back().else_at == kNone, "it has no `endif` of its own"))
      return;
    const Inst& inst = check.inst;
    const int32_t end = open_.back().end;
    check.require(inst.branch_control ? inst.uip == end && inst.jip > index && inst.jip <= end
                                      : inst.jip == end,
                  "it does not lead to its `endif`");
    open_.back().else_at = index;
  }

  void check(const Check& check, int32_t index) {
    const Inst& inst = check.inst;
    switch (inst.opcode) {
      case Opcode::if_: return check_if(check);
      case Opcode::else_: return check_else(check, index);
      case Opcode::endif:
        check_skip(check, index);
        open_.push_back({index, kNone, kNone, innermost_loop()});
        break;
      case Opcode::while_:
        if (check.require(inst.jip <= index, "its JIP does not lead back")) {
          open_.push_back({index, inst.jip, kNone, index});
        }
        break;
      case Opcode::break_:
      case Opcode::cont:
        check_skip(check, index);
        check.require(inst.uip == innermost_loop(), "its UIP is not the innermost loop's `while`");
        break;
      case Opcode::halt:
        check_skip(check, index);
        check.require(inst.uip >= inst.jip, "its JIP passes its UIP");
        break;
      case Opcode::join: check.require(inst.jip > index, "its JIP does not lead forward"); break;
      case Opcode::jmpi: check.require(inst.exec_size == 1, "jmpi has one lane"); break;
      default: break;
    }
  }

  Report& report_;
  std::vector<Construct> open_;
};

}  // namespace

bool check_jumps(Report& report) {
  const std::vector<Inst>& insts = report.program.insts;
  const auto last = std::find_if(insts.rbegin(), insts.rend(),
                                 [](const Inst& inst) { return inst.opcode != Opcode::nop; });
  const size_t end = std::max<size_t>(insts.rend() - last, 1);
  const Inst& final = insts[end - 1];
  const bool always_jumps = (final.opcode == Opcode::jmpi || final.opcode == Opcode::ret) &&
                            final.predicate == Predicate::none;
  Check(report, kJump, end - 1)
      .require(final.eot || always_jumps, "the thread runs off the end of the program");

  bool has_targets = true;
  for (size_t i = 0; i < insts.size(); ++i) {
    if (!is_jump(insts[i].opcode)) continue;
    const auto lands = [end](int32_t target) { return static_cast<size_t>(target) < end; };
    has_targets &= Check(report, kJump, i)
                       .require(lands(insts[i].jip) && lands(insts[i].uip),
                                "its target is not an instruction");
  }
  if (has_targets) Nesting(report).check_all();
  return has_targets;
}

}  // namespace caprock::intel::rules
