// Orders the blocks that need too many registers so that values die soon, whatever the latency.

#include <algorithm>
#include <queue>
#include <tuple>
#include <utility>
#include <vector>

#include "compiler/nir/analysis/pressure.h"
#include "compiler/nir/opt/effects.h"
#include "compiler/nir/opt/opt.h"

namespace caprock::nir {
namespace {

// How to choose among the instructions whose users are all placed.
enum class Strategy : uint8_t {
  depth_first,  // Of those that help equally, the one that became ready last.
  in_order,     // Of those that help equally, the one that stood last.
  lazy,         // One that helps, and otherwise the one that stood last.
};

// A large use list is not worth revisiting for a better estimate.
constexpr unsigned kMaxUsersUpdated = 16;

bool is_intrinsic(const Instr& instr, IntrinsicOp op) {
  return instr.kind == InstrKind::intrinsic && instr.as<Intrinsic>()->op == op;
}

bool ends_lanes(const Instr* instr) {
  return is_intrinsic(*instr, IntrinsicOp::terminate) ||
         is_intrinsic(*instr, IntrinsicOp::terminate_if);
}

bool keeps_its_order(const Instr& instr, bool lanes_end) {
  if (lanes_end) return !can_speculate(instr);
  return instr.kind == InstrKind::intrinsic && !instr.as<Intrinsic>()->can_reorder();
}

// Outputs are live to the end wherever they are stored.
bool goes_as_late_as_it_can(const Instr& instr) {
  return prefers_its_user(instr) || (instr.has_def() && !Pressure::weight(instr)) ||
         is_intrinsic(instr, IntrinsicOp::store_output);
}

// Builds an order from the end of the block to its start.
class BlockScheduler {
 public:
  BlockScheduler(Function& function, const Pressure& pressure)
      : pressure_(pressure), states_(function.num_defs) {}

  bool run(Block& block) {
    block_ = &block;
    instrs_.clear();
    for (Instr& instr : block.instrs)
      if (instr.kind != InstrKind::phi && instr.kind != InstrKind::jump) instrs_.push_back(&instr);
    std::vector<Instr*> best(instrs_.rbegin(), instrs_.rend());
    const int before = peak_of(best);
    int lowest = before;
    for (const Strategy strategy : {Strategy::lazy, Strategy::in_order, Strategy::depth_first}) {
      std::vector<Instr*> order = order_by(strategy);
      if (const int peak = peak_of(order); peak < lowest) {
        lowest = peak;
        best = std::move(order);
      }
    }
    if (lowest == before) return false;
    for (size_t n = best.size(); n-- > 0;) move_instr(Cursor::before_jump(block), best[n]);
    return true;
  }

 private:
  struct State {
    bool is_live = false;
    bool is_placed = false;
    uint32_t waits_for = 0;
    uint32_t ready_at = 0;
    Instr* earlier_in_order = nullptr;
  };

  using Entry = std::tuple<int, uint32_t, Instr*>;

  bool is_scheduled_here(const Def& def) const {
    return def.parent().block == block_ && def.kind != InstrKind::phi;
  }

  void reset() {
    const auto start = [&](const Def& def) {
      states_[def.index] = {.is_live = pressure_.last_use(def) >= pressure_.end_of(*block_)};
    };
    for (const Instr* instr : instrs_) {
      start(*instr);
      for (const Src& src : instr->srcs()) start(*src.def);
    }
  }

  // By how much less is live before the instruction than after it.
  int relief(const Instr& instr) const {
    int change = states_[instr.index].is_live ? static_cast<int>(Pressure::weight(instr)) : 0;
    for (Src& src : instr.srcs())
      if (!states_[src.def->index].is_live &&
          std::none_of(instr.src, &src, [&](const Src& other) { return other.def == src.def; }))
        change -= static_cast<int>(Pressure::weight(*src.def));
    return change;
  }

  // Relative to what is live at the block's end.
  int peak_of(std::span<Instr* const> order) {
    reset();
    int live = 0;
    int peak = 0;
    for (const Instr* instr : order) {
      live -= relief(*instr);
      peak = std::max(peak, live);
      for (const Src& src : instr->srcs()) states_[src.def->index].is_live = true;
    }
    return peak;
  }

  void offer(Instr& instr, Strategy strategy) {
    const int lanes = static_cast<int>(Pressure::kLaneValue);
    int rank = (relief(instr) + 64 * lanes + lanes / 2) / lanes - 64;
    if (strategy == Strategy::lazy) rank = rank > 0;
    if (goes_as_late_as_it_can(instr)) rank = INT32_MAX;
    ready_.emplace(rank,
                   strategy == Strategy::depth_first ? states_[instr.index].ready_at
                                                     : pressure_.position(instr),
                   &instr);
  }

  void release(Instr& instr, Strategy strategy) {
    State& state = states_[instr.index];
    if (--state.waits_for) return;
    state.ready_at = ++clock_;
    offer(instr, strategy);
  }

  void make_live(const Def& def, Strategy strategy) {
    if (std::exchange(states_[def.index].is_live, true) || !Pressure::weight(def)) return;
    unsigned users = 0;
    for (const Src& use : def.uses()) {
      if (++users > kMaxUsersUpdated) break;
      Instr* user = use.parent_instr();
      if (user && is_scheduled_here(*user) && !states_[user->index].waits_for)
        offer(*user, strategy);
    }
  }

  std::vector<Instr*> order_by(Strategy strategy) {
    reset();
    const bool lanes_end = std::ranges::any_of(instrs_, ends_lanes);
    Instr* last_in_order = nullptr;
    for (Instr* instr : instrs_) {
      ++states_[instr->index].waits_for;
      for (const Src& src : instr->srcs())
        states_[src.def->index].waits_for += is_scheduled_here(*src.def);
      if (!keeps_its_order(*instr, lanes_end)) continue;
      if (last_in_order) ++states_[last_in_order->index].waits_for;
      states_[instr->index].earlier_in_order = std::exchange(last_in_order, instr);
    }
    for (Instr* instr : instrs_) release(*instr, strategy);

    std::vector<Instr*> order;
    while (!ready_.empty()) {
      Instr& instr = *std::get<Instr*>(ready_.top());
      ready_.pop();
      State& state = states_[instr.index];
      if (std::exchange(state.is_placed, true)) continue;
      order.push_back(&instr);
      if (state.earlier_in_order) release(*state.earlier_in_order, strategy);
      for (const Src& src : instr.srcs()) make_live(*src.def, strategy);
      for (const Src& src : instr.srcs())
        if (is_scheduled_here(*src.def)) release(src.def->parent(), strategy);
    }
    return order;
  }

  const Pressure& pressure_;
  std::vector<State> states_;
  Block* block_ = nullptr;
  std::vector<Instr*> instrs_;
  std::priority_queue<Entry> ready_;
  uint32_t clock_ = 0;
};

}  // namespace

bool schedule_for_pressure(Function& function, uint32_t limit) {
  const Pressure pressure(function);
  BlockScheduler scheduler(function, pressure);
  bool progress = false;
  for (Block& block : function.blocks()) {
    const auto live = pressure.profile().begin();
    if (*std::max_element(live + pressure.start_of(block), live + pressure.end_of(block)) > limit)
      progress |= scheduler.run(block);
  }
  return progress;
}

}  // namespace caprock::nir
