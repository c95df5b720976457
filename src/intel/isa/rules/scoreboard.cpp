// A fixed point over the paths that a thread can take, of the instructions that may be running.

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "intel/isa/hazard.h"
#include "intel/isa/rules/rules.h"
#include "intel/isa/swsb.h"

namespace caprock::intel::rules {
namespace {

// On some path, an instruction that has not been waited for.
struct Running {
  uint32_t index;
  // In order: how far back it is in its pipe. Out of order: kReading or kWriting. Less is worse.
  uint32_t age;
  // Its own token and the later ones of its unit: waiting for any of them shows that it has read.
  uint32_t followers = 0;

  bool operator==(const Running&) const = default;
};
constexpr uint32_t kReading = 0;
constexpr uint32_t kWriting = 1;

using State = std::vector<Running>;

// An instruction, and whether the thread gets there with no channel enabled. Only then do `endif`
// and `join` jump, and an unconditional `while` end its loop.
using Point = std::pair<uint32_t, bool>;

// A compiler builds a descriptor in a0 from a register and an immediate that holds the lengths.
uint32_t immediate_part_of_a0(const std::vector<Inst>& insts, size_t send, unsigned dword) {
  constexpr size_t kReach = 64;
  for (size_t i = send; i-- > send - std::min(send, kReach) && !is_jump(insts[i].opcode);) {
    const Inst& inst = insts[i];
    if (!inst.dst.is(Arf::address) || inst.dst.subnr != dword * 4) continue;
    if (inst.opcode == Opcode::mov) return inst.src[0].imm;
    return inst.opcode == Opcode::or_ || inst.opcode == Opcode::add ? inst.src[1].imm : 0;
  }
  return 0;
}

class Paths {
 public:
  explicit Paths(Report& report)
      : report_(report), insts_(report.program.insts), is_target_(insts_.size() + 1) {
    for (size_t i = 0; i < insts_.size(); ++i) {
      Inst inst = insts_[i];
      if (inst.desc_in_a0) inst.desc = immediate_part_of_a0(insts_, i, 0);
      if (!has_immediate_length(report.device.encoding, inst)) {
        inst.ex_desc = immediate_part_of_a0(insts_, i, inst.ex_desc_subnr);
      }
      issues_.push_back(issue_of(report.device, inst, report.program.offsets[i]));
      if (is_jump(inst.opcode)) is_target_[inst.jip] = is_target_[inst.uip] = true;
      if (inst.opcode == Opcode::call) calls_.push_back(i);
      if (lacks_token(report.device, inst))
        problems_[i] = "it runs out of order, but sets no token";
    }
  }

  void check_all() {
    reach({0, false}, {});
    while (!pending_.empty()) follow(pending_.extract(pending_.begin()).value());
    for (auto& [index, message] : problems_) report_.add(kScoreboard, index, std::move(message));
  }

 private:
  void reach(Point point, const State& arriving) {
    if (point.first >= insts_.size()) return;
    const auto [entry, is_new] = states_.try_emplace(point);
    State both = entry->second;
    both.insert(both.end(), arriving.begin(), arriving.end());
    std::ranges::sort(both, {}, &Running::index);
    State merged;
    for (const Running& running : both) {
      if (merged.empty() || merged.back().index != running.index) merged.push_back(running);
      merged.back().age = std::min(merged.back().age, running.age);
      merged.back().followers &= running.followers;
    }
    if (!is_new && merged == entry->second) return;
    entry->second = std::move(merged);
    pending_.insert(point);
  }

  void wait(State& state, const Issue& issue) const {
    for (Running& running : state) {
      if (running.followers & issue.tokens_read) running = {running.index, kWriting, ~0U};
    }
    std::erase_if(state, [&](const Running& running) {
      const Issue& earlier = issues_[running.index];
      if (earlier.token >= 0) return (issue.tokens_written >> earlier.token & 1) != 0;
      return issue.distance_pipes >> static_cast<int>(earlier.pipe) & 1 &&
             running.age >= issue.distance;
    });
  }

  void step(State& state, uint32_t index) {
    const Issue& issue = issues_[index];
    wait(state, issue);
    for (Running& running : state) {
      const Issue& earlier = issues_[running.index];
      if (may_conflict(earlier.accesses, issue.accesses)) {
        const bool is_reading = !earlier.out_of_order || running.age == kReading;
        if (const std::optional<Hazard> hazard = find_hazard(earlier, is_reading, issue)) {
          problems_.try_emplace(index,
                                "it " + describe(report_.device, *hazard, earlier, running.age));
        }
      }
      if (issue.pipe != Pipe::none && earlier.pipe == issue.pipe) ++running.age;
      if (issue.token >= 0 && earlier.token >= 0 && earlier.unit == issue.unit) {
        running.followers |= 1U << issue.token;
      }
    }
    std::erase_if(state, [this](const Running& running) {
      return running.age > pipe_depth(issues_[running.index].pipe);
    });
    if (issue.token >= 0) state.push_back({index, kReading, 1U << issue.token});
    if (issue.pipe != Pipe::none) state.push_back({index, 1});
  }

  void jump(uint32_t from, uint32_t to, bool arrives_empty, State state) {
    if (to != from + 1) {
      std::erase_if(state, [this](const Running& r) { return issues_[r.index].token < 0; });
    }
    reach({to, arrives_empty}, state);
  }

  void branch(uint32_t index, bool is_empty, const State& state) {
    const Inst& inst = insts_[index];
    const bool is_conditional = inst.predicate != Predicate::none;
    bool falls_through = true;
    switch (inst.opcode) {
      case Opcode::call:
      case Opcode::jmpi: falls_through = is_conditional; [[fallthrough]];
      case Opcode::if_: jump(index, inst.jip, false, state); break;
      case Opcode::while_:
        falls_through = is_conditional || is_empty;
        jump(index, inst.jip, false, state);
        break;
      case Opcode::else_: jump(index, inst.jip, is_empty, state); break;
      case Opcode::endif:
      case Opcode::join:
        // A join that has nowhere to jump is the outermost, where every channel is back.
        if (is_empty &&
            (inst.opcode == Opcode::endif || inst.jip != static_cast<int32_t>(index + 1)))
          jump(index, inst.jip, true, state);
        break;
      default:
        if (inst.opcode == Opcode::goto_ && inst.uip <= static_cast<int32_t>(index)) {
          jump(index, inst.uip, false, state);
          break;
        }
        // Channels may be waiting at the next instruction.
        falls_through = is_conditional || is_target_[index + 1];
        // A goto that jumps to where its own channels wait finds them there.
        jump(index, inst.jip, is_empty || inst.opcode != Opcode::goto_ || inst.jip != inst.uip,
             state);
    }
    if (falls_through) reach({index + 1, false}, state);
  }

  // A function is the code from a call's target up to the next one.
  void return_from(int32_t index, const State& state) {
    int32_t function = -1;
    for (const uint32_t call : calls_) {
      if (insts_[call].jip <= index) function = std::max(function, insts_[call].jip);
    }
    for (const uint32_t call : calls_) {
      if (insts_[call].jip == function) jump(index, call + 1, false, state);
    }
  }

  void follow(Point start) {
    State state = states_[start];
    for (uint32_t index = start.first; index < insts_.size(); ++index) {
      if (index != start.first && is_target_[index]) return reach({index, start.second}, state);
      step(state, index);
      if (insts_[index].eot) return;
      if (insts_[index].opcode == Opcode::ret) {
        return_from(index, state);
        if (insts_[index].predicate == Predicate::none) return;
      }
      if (is_jump(insts_[index].opcode)) return branch(index, start.second, state);
    }
  }

  Report& report_;
  const std::vector<Inst>& insts_;
  std::vector<Issue> issues_;
  std::vector<bool> is_target_;
  std::vector<uint32_t> calls_;
  std::map<Point, State> states_;
  std::set<Point> pending_;
  std::map<size_t, std::string> problems_;
};

}  // namespace

void check_scoreboard(Report& report) { Paths(report).check_all(); }

}  // namespace caprock::intel::rules
