// One walk in the order of the code. A branch waits for everything, so nothing is pending where it
// lands but what falls through.

#include <algorithm>
#include <array>

#include "nouveau/codegen/emit.h"
#include "nouveau/isa/operands.h"

namespace caprock::nouveau {
namespace {

using Role = RegisterAccess::Role;

// The last barrier counts all reads; the others take turns at results.
constexpr uint8_t kReadBarrier = kScoreboards - 1;
constexpr int32_t kBranchCycles = 5;
constexpr int32_t kGuardCycles = 13;

// Cycles until a fixed-latency result is there for the unit that made it, another such unit, and
// any other reader.
struct Delays {
  int32_t same;
  int32_t other;
  int32_t far;
};

Delays delays_of(Unit unit, uint16_t reg) {
  if (reg >= kFirstPredicate) return {4, 7, kGuardCycles};
  if (unit == Unit::uniform) return {kMaxStall, kMaxStall, kMaxStall};
  if (unit == Unit::alu || unit == Unit::fma) return {4, 5, 6};
  return {10, 10, 10};
}

// Only for the estimate.
int32_t usual_wait(Unit unit) { return unit == Unit::memory || unit == Unit::texture ? 200 : 20; }

class DependencySetter {
 public:
  DependencySetter(Chip chip, std::span<Inst> code) : chip_(chip), code_(code) {}

  uint64_t run() {
    for (index_ = 1; index_ <= code_.size(); ++index_) {
      Inst& inst = code_[index_ - 1];
      inst.control = {};
      const RegisterAccesses accesses = register_accesses(inst);
      const Unit unit = unit_on(chip_, inst);
      wait(inst, unit, accesses);
      issue(inst, unit, accesses);
    }
    return now_ + waited_;
  }

 private:
  struct Register {
    int32_t written_at = -kMaxStall;
    Delays delays{};
    Unit unit = Unit::alu;
    uint8_t barrier = 0;
    uint32_t queued_write = 0;  // Instructions count from 1.
    uint32_t queued_read = 0;
  };
  struct Barrier {
    uint32_t signalled = 0;
    uint32_t waited = 0;
    int64_t done_at = 0;
  };

  bool is_pending(uint32_t index, uint8_t barrier) const {
    return index != 0 && index >= barriers_[barrier].waited;
  }

  void wait(Inst& inst, Unit unit, const RegisterAccesses& accesses) {
    int32_t earliest = now_;
    uint8_t mask = 0;
    for (const RegisterAccess& access : accesses) {
      const bool is_far =
          access.role == Role::guard || unit > Unit::half || inst.op == Opcode::vote;
      for (const Register& reg : std::span(registers_).subspan(access.first, access.count)) {
        if (is_pending(reg.queued_write, reg.barrier)) mask |= 1 << reg.barrier;
        if (access.role == Role::write && is_pending(reg.queued_read, kReadBarrier))
          mask |= 1 << kReadBarrier;
        // A result must not land before a slower one that it replaces.
        const int32_t delay = access.role == Role::write ? reg.delays.same - 3
                              : is_far                   ? reg.delays.far
                              : reg.unit == unit         ? reg.delays.same
                                                         : reg.delays.other;
        earliest = std::max(earliest, reg.written_at + delay);
      }
    }
    const bool leaves = inst.op == Opcode::bra || inst.op == Opcode::exit;
    if (leaves)
      earliest = std::max(earliest, all_written_at_ - (inst.op == Opcode::bra ? kBranchCycles : 0));
    for (uint8_t i = 0; i < kScoreboards; ++i) {
      Barrier& barrier = barriers_[i];
      if (leaves && is_pending(barrier.signalled, i) &&
          (inst.op == Opcode::bra || i != kReadBarrier))
        mask |= 1 << i;
      if (!(mask >> i & 1)) continue;
      barrier.waited = index_;
      waited_ = std::max(waited_, barrier.done_at - now_);
      if (barrier.signalled + 1 == index_) earliest = std::max(earliest, now_ + 1);
    }
    inst.control.wait_mask = mask;
    if (index_ > 1) {
      Control& before = code_[index_ - 2].control;
      before.stall += earliest - now_;
      before.keeps_issuing = before.stall <= 2;
    }
    now_ = earliest;
  }

  uint8_t signal(uint8_t barrier, int32_t wait) {
    barriers_[barrier].signalled = index_;
    barriers_[barrier].done_at = std::max(barriers_[barrier].done_at, now_ + waited_ + wait);
    return barrier;
  }

  // A free one, or else the youngest: sharing that delays the least.
  uint8_t choose_barrier() const {
    uint8_t youngest = 0;
    for (uint8_t i = 0; i < kReadBarrier; ++i) {
      if (!is_pending(barriers_[i].signalled, i)) return i;
      if (barriers_[i].signalled > barriers_[youngest].signalled) youngest = i;
    }
    return youngest;
  }

  void issue(Inst& inst, Unit unit, const RegisterAccesses& accesses) {
    Control& control = inst.control;
    const bool is_queued = !has_fixed_latency(unit);
    for (const RegisterAccess& access : accesses) {
      const bool writes = access.role == Role::write;
      if (!writes && !(is_queued && access.first < kFirstUniform)) continue;
      if (!writes) control.read_barrier = signal(kReadBarrier, 0);
      if (writes && is_queued && control.write_barrier == kNoScoreboard)
        control.write_barrier = signal(choose_barrier(), usual_wait(unit));
      for (Register& reg : std::span(registers_).subspan(access.first, access.count)) {
        if (!writes) {
          reg.queued_read = index_;
        } else if (is_queued) {
          reg.queued_write = index_;
          reg.barrier = control.write_barrier;
        } else {
          reg = {now_, delays_of(unit, access.first), unit};
          all_written_at_ = std::max(all_written_at_, now_ + reg.delays.far);
        }
      }
    }
    control.stall = unit == Unit::flow ? kBranchCycles : 1;
    control.keeps_issuing = control.stall <= 2;
    now_ += control.stall;
  }

  Chip chip_;
  std::span<Inst> code_;
  std::array<Register, kAllRegisters> registers_;
  std::array<Barrier, kScoreboards> barriers_;
  uint32_t index_ = 0;
  int32_t now_ = 0;
  int32_t all_written_at_ = 0;
  int64_t waited_ = 0;
};

}  // namespace

uint64_t set_dependencies(Chip chip, Function& function, MachineCode& machine) {
  const uint64_t cycles = DependencySetter(chip, machine.code).run();
  for (size_t i = 0; i < machine.code.size(); ++i)
    machine.origins[i]->control = machine.code[i].control;
  function.phase = Phase::scheduled;
  return cycles;
}

}  // namespace caprock::nouveau
