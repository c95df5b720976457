#include "nouveau/isa/hazards.h"

#include <algorithm>
#include <bitset>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "nouveau/isa/codec.h"

namespace caprock::nouveau {
namespace {

using Role = RegisterAccess::Role;
using RegisterSet = std::bitset<kAllRegisters>;

constexpr uint8_t kLongestLatency = 16;
constexpr uint8_t kMostYounger = 15;
// Each call is followed on its own. Past these, as in recursion, it is stepped over.
constexpr size_t kDeepestCall = 8;
constexpr size_t kMostCalls = 1 << 14;

// Work that may not have finished.
struct Pending {
  enum class Kind : uint8_t { timed_write, queued_write, queued_read, fresh_barrier };
  bool operator==(const Pending&) const = default;

  Kind kind;
  uint8_t source;        // A Producer if timed, else a Unit.
  uint8_t age = 0;       // Cycles since issue, unless queued: then later signals of its barriers.
  uint8_t barriers = 0;  // Waiting for any of these finishes it.
  uint8_t guard = 0;     // Of a timed write, as guard_code gives it.
};

struct Entry {
  Pending pending;
  RegisterSet registers;
};

class State {
 public:
  // Returns whether anything is new.
  bool add(const Pending& pending, const RegisterSet& registers) {
    for (Entry& entry : entries) {
      if (entry.pending != pending) continue;
      const bool grows = (registers & ~entry.registers).any();
      entry.registers |= registers;
      return grows;
    }
    entries.push_back({pending, registers});
    return true;
  }

  bool merge(const State& other) {
    bool grew = false;
    for (const Entry& entry : other.entries) grew |= add(entry.pending, entry.registers);
    return grew;
  }

  // Joins entries that have become alike.
  void compact() {
    const std::vector<Entry> old = std::exchange(entries, {});
    for (const Entry& entry : old) add(entry.pending, entry.registers);
  }

  std::vector<Entry> entries;
};

constexpr uint8_t barrier_bit(uint8_t barrier) { return barrier < kScoreboards ? 1 << barrier : 0; }

// Opposite guards differ in the lowest bit alone.
constexpr uint8_t guard_code(Predicate guard) { return 2 * guard.index + guard.negate; }

// A unit's results arrive in the order of issue.
bool writes_in_order(Unit first, Unit second) { return first == second && first != Unit::other; }

// Loads, stores, shuffles and textures fetch their operands through one queue.
bool reads_in_order(Unit first, Unit second) {
  const auto shares_queue = [](Unit unit) { return unit >= Unit::shared && unit != Unit::other; };
  return first == second || (shares_queue(first) && shares_queue(second));
}

std::optional<uint32_t> index_at(int64_t address, size_t count) {
  if (address < 0 || address % kInstBytes || address / kInstBytes >= static_cast<int64_t>(count))
    return std::nullopt;
  return address / kInstBytes;
}

bool always_leaves(const Inst& inst) {
  return (inst.layout() == Layout::branch || inst.op == Opcode::exit) && inst.guard.is_true() &&
         inst.ps[0].is_true() && inst.branch_mode < kBranchIfDiverged;
}

class Checker {
 public:
  Checker(Chip chip, std::span<const Inst> program, uint32_t outputs, LatencyTable* least)
      : chip_(chip),
        program_(program),
        latencies_(latencies(chip)),
        outputs_(outputs),
        least_(least),
        is_leader_(program.size()) {
    for (uint32_t i = 0; i < program.size(); ++i) {
      const Inst& inst = program[i];
      counts_signals_ |= inst.op == Opcode::depbar;
      if (const auto target = target_of(i)) is_leader_[*target] = true;
    }
    // The targets of BRX are in a table elsewhere, but nothing else leads to them.
    for (uint32_t i = 1; i < program.size(); ++i)
      if (!is_leader_[i] && always_leaves(program[i - 1]) && program[i - 1].op != Opcode::call)
        table_targets_.push_back(i);
  }

  std::vector<Hazard> run() {
    if (!program_.empty()) flow_to({}, {});
    while (!work_.empty()) walk_from(work_.extract(work_.begin()).value());
    std::vector<Hazard> hazards;
    for (auto& [index, message] : found_) hazards.push_back({index, std::move(message)});
    return hazards;
  }

 private:
  // An instruction, and the return sites of the calls that led to it.
  using Place = std::pair<uint32_t, std::vector<uint32_t>>;

  struct Leader {
    State state;
    bool reached = false;
  };

  std::optional<uint32_t> target_of(uint32_t index) const {
    const Inst& inst = program_[index];
    if (inst.op != Opcode::bra && inst.op != Opcode::call) return std::nullopt;
    return index_at(branch_target(inst, index * kInstBytes), program_.size());
  }

  void flow_to(const Place& place, const State& state) {
    Leader& leader = leaders_[place];
    if (leader.state.merge(state) || !leader.reached) work_.insert(place);
    leader.reached = true;
  }

  void follow_jump(Place from, const State& state) {
    auto& [index, calls] = from;
    const Opcode op = program_[index].op;
    if (op == Opcode::brx)
      for (uint32_t target : table_targets_) flow_to({target, calls}, state);
    std::optional<uint32_t> target = target_of(index);
    if (op == Opcode::ret && !calls.empty()) {
      target = calls.back();
      calls.pop_back();
    } else if (op == Opcode::call && (calls.size() == kDeepestCall || ++calls_seen_ > kMostCalls)) {
      target = index + 1;
    } else if (op == Opcode::call) {
      calls.push_back(index + 1);
    }
    if (target && *target < program_.size()) flow_to({*target, calls}, state);
  }

  void walk_from(Place place) {
    State state = leaders_[place].state;
    for (uint32_t& index = place.first;;) {
      const Inst& inst = program_[index];
      step(index, state);
      if (inst.layout() == Layout::branch) follow_jump(place, state);
      if (always_leaves(inst) || ++index == program_.size()) return;
      if (is_leader_[index]) return flow_to(place, state);
    }
  }

  void step(uint32_t index, State& state) {
    const Inst& inst = program_[index];
    RegisterAccesses accesses = register_accesses(inst);
    if (inst.op == Opcode::exit)
      accesses.push_back({0, static_cast<uint8_t>(outputs_), Role::read});
    wait(index, state);
    for (Entry& entry : state.entries) {
      for (const RegisterAccess& access : accesses) {
        for (uint16_t r = access.first;
             r < std::min<unsigned>(access.first + access.count, kAllRegisters); ++r)
          if (entry.registers[r]) check(index, entry.pending, access, r);
      }
    }
    issue(inst, accesses, state);
    const uint8_t cycles = std::max<uint8_t>(inst.control.stall, 1);
    std::erase_if(state.entries, [&](Entry& entry) {
      Pending& pending = entry.pending;
      if (pending.kind == Pending::Kind::fresh_barrier)
        return (pending.age += cycles) >= kBarrierDelay;
      if (pending.kind == Pending::Kind::timed_write) pending.age += cycles;
      return pending.age >= kLongestLatency || entry.registers.none();
    });
  }

  void wait(uint32_t index, State& state) {
    const Inst& inst = program_[index];
    std::erase_if(state.entries, [&](const Entry& entry) {
      const Pending& pending = entry.pending;
      const uint8_t waited = pending.barriers & inst.control.wait_mask;
      if (waited && pending.kind == Pending::Kind::fresh_barrier)
        report(
            index,
            fmt::format(
                "it waits for barrier {} one cycle after the signal, which is too soon to see it",
                std::countr_zero(waited)));
      // A workgroup barrier follows the shared memory accesses through their queue.
      if (inst.op == Opcode::bar && pending.kind == Pending::Kind::queued_read &&
          static_cast<Unit>(pending.source) == Unit::shared)
        return true;
      return waited || (inst.op == Opcode::depbar && pending.barriers & barrier_bit(inst.barrier) &&
                        pending.age >= inst.imm);
    });
  }

  void check(uint32_t index, const Pending& pending, const RegisterAccess& access, uint16_t reg) {
    const Inst& inst = program_[index];
    const bool writes = access.role == Role::write;
    if (pending.kind == Pending::Kind::timed_write) {
      // The pipeline drains before outputs leave. Under the opposite guard, other lanes wrote it.
      if (writes || inst.op == Opcode::exit || (pending.guard ^ guard_code(inst.guard)) == 1)
        return;
      const auto consumer = static_cast<unsigned>(consumer_of(chip_, inst, access, reg));
      if (least_)
        (*least_)[pending.source][consumer] =
            std::min((*least_)[pending.source][consumer], pending.age);
      const unsigned needed = latencies_[pending.source][consumer];
      if (pending.age < needed)
        report(index, fmt::format("it reads {} {} cycles after the write, which takes {}",
                                  register_name(reg), pending.age, needed));
      return;
    }
    const auto unit = static_cast<Unit>(pending.source);
    if (pending.kind == Pending::Kind::queued_read) {
      if (writes && !reads_in_order(unit, unit_on(chip_, inst)))
        report(index,
               fmt::format("it writes {} without waiting until an earlier instruction has read it",
                           register_name(reg)));
    } else if (!writes || !writes_in_order(unit, unit_on(chip_, inst))) {
      report(index,
             fmt::format("it {} {} without waiting for an earlier instruction's result there",
                         writes ? "writes" : "reads", register_name(reg)));
    }
  }

  void issue(const Inst& inst, const RegisterAccesses& accesses, State& state) const {
    const Unit unit = unit_on(chip_, inst);
    const uint8_t on_write = barrier_bit(inst.control.write_barrier);
    const uint8_t on_either = on_write | barrier_bit(inst.control.read_barrier);
    if (on_either) {
      cover_earlier(unit, on_write, on_either, state);
      state.add({Pending::Kind::fresh_barrier, 0, 0, on_either}, {});
    }
    for (const RegisterAccess& access : accesses) {
      RegisterSet registers(low_bits(access.count));
      registers <<= access.first;
      const auto queue = static_cast<uint8_t>(unit);
      if (access.role != Role::write) {
        // Predicates and uniform registers are read at issue.
        if (!has_fixed_latency(unit) && access.first < kFirstUniform)
          state.add({Pending::Kind::queued_read, queue, 0, on_either}, registers);
        continue;
      }
      for (Entry& entry : state.entries)
        if (inst.guard.is_true() && entry.pending.kind == Pending::Kind::timed_write)
          entry.registers &= ~registers;
      if (!has_fixed_latency(unit)) {
        state.add({Pending::Kind::queued_write, queue, 0, on_write}, registers);
        continue;
      }
      for (uint16_t reg = access.first;
           reg < std::min<unsigned>(access.first + access.count, kAllRegisters); ++reg)
        state.add({Pending::Kind::timed_write, static_cast<uint8_t>(producer_of(chip_, inst, reg)),
                   0, 0, guard_code(inst.guard)},
                  RegisterSet().set(reg));
    }
  }

  // A barrier also vouches for what went through the same queue before.
  void cover_earlier(Unit unit, uint8_t on_write, uint8_t on_either, State& state) const {
    for (Entry& entry : state.entries) {
      Pending& pending = entry.pending;
      const auto earlier = static_cast<Unit>(pending.source);
      const bool is_write = pending.kind == Pending::Kind::queued_write;
      if (!is_write && pending.kind != Pending::Kind::queued_read) continue;
      if (!(is_write ? writes_in_order(earlier, unit) : reads_in_order(earlier, unit))) continue;
      if (counts_signals_ && pending.barriers & on_either && pending.age < kMostYounger)
        ++pending.age;
      // ptxas never takes a later load from memory to show that an earlier one has arrived.
      if (!is_write || unit != Unit::memory) pending.barriers |= is_write ? on_write : on_either;
    }
    state.compact();
  }

  void report(uint32_t index, std::string message) {
    found_.try_emplace(index, std::move(message));
  }

  Chip chip_;
  std::span<const Inst> program_;
  const LatencyTable& latencies_;
  uint32_t outputs_;
  LatencyTable* least_;
  bool counts_signals_ = false;
  std::vector<bool> is_leader_;
  std::vector<uint32_t> table_targets_;
  std::map<Place, Leader> leaders_;
  std::set<Place> work_;
  size_t calls_seen_ = 0;
  std::map<uint32_t, std::string> found_;
};

}  // namespace

std::vector<Hazard> find_hazards(Chip chip, std::span<const Inst> program, uint32_t outputs,
                                 LatencyTable* least) {
  return Checker(chip, program, outputs, least).run();
}

Findings validate_program(Chip chip, std::span<const Inst> program) {
  Findings findings;
  const auto add = [&](std::string_view rule, uint32_t index, std::string_view message) {
    Finding& finding = findings.emplace_back();
    finding.rule = rule;
    finding.message = fmt::format("offset {:#x}: {}", index * kInstBytes, message);
    finding.instruction = disassemble(chip, program[index], index * kInstBytes);
  };
  for (uint32_t i = 0; i < program.size(); ++i) {
    if (const char* reason = misplaced_registers(program[i])) add("nv.alignment", i, reason);
    if (has_target(program[i].op) &&
        !index_at(branch_target(program[i], i * kInstBytes), program.size()))
      add("nv.cfg", i, "the target is no instruction of the program");
  }
  for (const Hazard& hazard : find_hazards(chip, program))
    add("nv.sched", hazard.index, hazard.message);
  return findings;
}

}  // namespace caprock::nouveau
