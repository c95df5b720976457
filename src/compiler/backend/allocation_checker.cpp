#include "compiler/backend/allocation_checker.h"

#ifndef NDEBUG

#include <algorithm>
#include <map>
#include <utility>

namespace caprock::backend {

void AllocationChecker::begin_block() {
  if (blocks_.size() <= begun_) blocks_.resize(begun_ + 1);
  blocks_[begun_++].first_step = steps_.size();
}

void AllocationChecker::add_edge(uint32_t from, uint32_t to) {
  if (blocks_.size() <= from) blocks_.resize(from + 1);
  blocks_[from].successors.push_back(to);
}

void AllocationChecker::add(const Step& step) {
  const Access& access = step.access;
  const uint32_t extent = access.count * access.stride;
  cells_ = std::max(cells_, access.cell + extent);
  if (step.kind == StepKind::copy)
    cells_ = std::max(cells_, access.value + extent);
  else if (is_value(access.value))
    values_ = std::max(values_, access.value + extent);
  steps_.push_back(step);
}

void AllocationChecker::read(const Access& access, uint32_t instruction, uint32_t operand) {
  add({StepKind::read, access, instruction, operand});
}
void AllocationChecker::write(const Access& access) { add({StepKind::write, access}); }
void AllocationChecker::write_part(const Access& access) { add({StepKind::write_part, access}); }
void AllocationChecker::copy(const Access& access) { add({StepKind::copy, access}); }

class AllocationChecker::Run {
 public:
  explicit Run(const AllocationChecker& program)
      : program_(program),
        cells_(program.cells_),
        values_(program.values_),
        loop_end_(program.begun_) {
    for (uint32_t b = 0; b < program.begun_; ++b)
      for (uint32_t successor : program.blocks_[b].successors)
        if (successor <= b) loop_end_[successor] = b + 1;
    for (const Step& step : program.steps_) {
      if (step.kind == StepKind::write || step.kind == StepKind::write_part) survey(step);
    }
  }

  std::vector<Mismatch> check() {
    std::vector<bool> wrong_at_once(program_.steps_.size());
    bool changed = sweep();
    for (const Found& found : found_) wrong_at_once[found.step] = true;
    while (changed) changed = sweep();

    std::vector<Mismatch> mismatches;
    for (const Found& found : found_) {
      const Step& step = program_.steps_[found.step];
      mismatches.push_back({step.instruction, step.operand, step.access.cell + found.offset,
                            step.access.value + found.offset, found.held,
                            !wrong_at_once[found.step]});
    }
    return mismatches;
  }

 private:
  using State = std::vector<uint32_t>;
  using Waiting = std::map<uint32_t, State>;  // By the block where the lanes go on.
  static constexpr uint32_t kNone = UINT32_MAX;

  struct Value {
    uint32_t mark = kNone;  // An extra cell, set on the paths that have written the value.
    uint32_t first_holder = kNone;
    Owner owner = kUnmasked;  // That of its masked writes, if it has any.
  };
  struct Holder {
    uint32_t cell;
    uint32_t next;
  };
  struct Found {
    uint32_t step;
    uint32_t offset;
    uint32_t held;
  };

  static Owner owner_at(const Access& access, uint32_t offset) {
    return access.owner == kUnmasked || access.same_owner ? access.owner : access.owner + offset;
  }

  void survey(const Step& write) {
    const Access& access = write.access;
    if (!is_value(access.value)) return;
    for (uint32_t offset = 0; offset < access.count * access.stride; offset += access.stride) {
      Value& value = values_[access.value + offset];
      if (value.owner == kUnmasked) value.owner = owner_at(access, offset);
      if (write.kind == StepKind::write_part && value.mark == kNone) value.mark = cells_++;
    }
  }

  static bool meet(State& into, const State& other) {
    if (into.empty()) {
      into = other;
      return true;
    }
    bool changed = false;
    for (size_t i = 0; i < into.size(); ++i) {
      const uint32_t met = into[i] == other[i] ? into[i] : kMixed;
      changed |= met != into[i];
      into[i] = met;
    }
    return changed;
  }

  // Returns whether what flows round a loop changed.
  bool sweep() {
    found_.clear();
    Waiting waiting;
    waiting[0] = State(cells_, kUnwritten);
    std::vector<uint32_t> open_loops;
    bool changed = false;
    for (uint32_t b = 0; b < program_.begun_; ++b) {
      if (loop_end_[b]) {
        open_loops.push_back(b);
        for (const auto& [target, state] : round_loop_[b]) meet(waiting[target], state);
      }
      visit(b, waiting);
      for (; !open_loops.empty() && loop_end_[open_loops.back()] <= b + 1; open_loops.pop_back()) {
        const uint32_t header = open_loops.back();
        // Lanes that wait to repeat an outer loop sit this one out, like those that left it.
        for (const auto& [target, state] : waiting)
          changed |= meet(round_loop_[header][target], state);
        waiting.erase(header);
      }
    }
    return changed;
  }

  void visit(uint32_t b, Waiting& waiting) {
    const uint32_t first = program_.blocks_[b].first_step;
    const uint32_t end =
        b + 1 < program_.begun_ ? program_.blocks_[b + 1].first_step : program_.steps_.size();
    auto active = waiting.extract(b);
    if (active) {
      for (uint32_t s = first; s < end; ++s) execute(s, active.mapped());
    }
    for (auto& [target, state] : waiting) sit_out(first, end, state);
    if (!active) return;
    const std::vector<uint32_t>& successors = program_.blocks_[b].successors;
    for (const uint32_t& successor : successors) {
      State& next = waiting[successor];
      if (next.empty() && &successor == &successors.back())
        next = std::move(active.mapped());
      else
        meet(next, active.mapped());
    }
  }

  // Puts `content` in a cell, and remembers each cell that a value has ever been in.
  void hold(State& state, uint32_t cell, uint32_t content) {
    state[cell] = content;
    if (!is_value(content)) return;
    uint32_t& first = values_[content].first_holder;
    for (uint32_t h = first; h != kNone; h = holders_[h].next)
      if (holders_[h].cell == cell) return;
    holders_.push_back({cell, first});
    first = holders_.size() - 1;
  }

  void define(uint32_t s, State& state, uint32_t offset) {
    const Step& step = program_.steps_[s];
    const uint32_t cell = step.access.cell + offset;
    const uint32_t name = step.access.value + offset;
    Value& value = values_[name];

    const bool is_new =
        value.mark != kNone && std::exchange(state[value.mark], kUnnamed) != kUnnamed;
    const bool whole = step.kind == StepKind::write || is_new || state[cell] == name;
    for (uint32_t h = value.first_holder; h != kNone; h = holders_[h].next)
      if (state[holders_[h].cell] == name) state[holders_[h].cell] = kStale;
    hold(state, cell, whole ? name : kMixed);
  }

  void execute(uint32_t s, State& state) {
    const Step& step = program_.steps_[s];
    const Access& access = step.access;
    for (uint32_t offset = 0; offset < access.count * access.stride; offset += access.stride) {
      const uint32_t cell = access.cell + offset;
      if (step.kind == StepKind::read) {
        if (state[cell] == access.value + offset) continue;
        found_.push_back({s, offset, state[cell]});
        return;
      }
      if (step.kind == StepKind::copy)
        hold(state, cell, state[access.value + offset]);
      else if (is_value(access.value))
        define(s, state, offset);
      else
        state[cell] = kUnnamed;
    }
  }

  // What a block does to lanes that are off. It may also be skipped, so changes leave cells mixed.
  void sit_out(uint32_t first, uint32_t end, State& state) {
    before_.clear();
    for (uint32_t s = first; s < end; ++s) {
      const Step& step = program_.steps_[s];
      if (step.kind == StepKind::read) continue;
      const Access& access = step.access;
      for (uint32_t offset = 0; offset < access.count * access.stride; offset += access.stride) {
        const uint32_t cell = access.cell + offset;
        const uint32_t held = state[cell];
        const Owner owner = owner_at(access, offset);
        uint32_t content = is_value(access.value) ? access.value + offset : kUnnamed;
        if (step.kind == StepKind::copy) content = state[access.value + offset];
        if (content == held) continue;
        if (owner != kUnmasked && (!is_value(held) || values_[held].owner == owner)) continue;
        before_.emplace_back(cell, held);
        state[cell] = owner == kUnmasked ? content : kMixed;
      }
    }
    for (const auto& [cell, held] : before_)
      if (state[cell] != held) state[cell] = kMixed;
  }

  const AllocationChecker& program_;
  uint32_t cells_;
  std::vector<Value> values_;
  std::vector<Holder> holders_;
  std::vector<uint32_t> loop_end_;  // For a header, one past the last block that leads back to it.
  std::map<uint32_t, Waiting> round_loop_;
  std::vector<Found> found_;
  std::vector<std::pair<uint32_t, uint32_t>> before_;
};

std::vector<AllocationChecker::Mismatch> AllocationChecker::check() const {
  return cells_ ? Run(*this).check() : std::vector<Mismatch>();
}

}  // namespace caprock::backend

#endif
