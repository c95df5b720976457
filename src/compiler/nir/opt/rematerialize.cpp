// Undoes the sharing of cheap values where it costs more registers than there are. Unrolled loops
// are the usual source: each copy's addresses and bounds checks live on until the next loop.

#include <algorithm>
#include <utility>
#include <vector>

#include "compiler/nir/analysis/pressure.h"
#include "compiler/nir/clone.h"
#include "compiler/nir/opt/effects.h"
#include "compiler/nir/opt/opt.h"
#include "util/bits.h"

namespace caprock::nir {
namespace {

// Uses that are no further apart than this share one copy.
constexpr uint32_t kNearby = 32;
// A value with this many distant users is worth keeping in their place.
constexpr unsigned kUsersOfABase = 4;

class Rematerializer {
 public:
  Rematerializer(Function& function, uint32_t limit, unsigned max_cost)
      : function_(function),
        pressure_(function),
        max_cost_(max_cost),
        cloner_(function),
        values_(function.num_defs),
        crowded_before_{0} {
    for (const uint32_t live : pressure_.profile())
      crowded_before_.push_back(crowded_before_.back() + (live > limit));
  }

  bool run() {
    if (!crowded_before_.back()) return false;
    function_.require(Metadata::dominance);
    for (Block& block : function_.blocks())
      for (const Instr& instr : block.instrs) note_distant_user(instr);
    for (Block& block : function_.blocks())
      for (Instr& instr : block.instrs) plan(instr);
    for (Block& block : function_.blocks())
      if (block.is_reachable()) rewrite(block);
    for (const auto& [use, copy] : changes_) use->set(copy);
    return function_.num_defs > values_.size();
  }

 private:
  struct Value {
    uint8_t cost = 0;            // Of computing it again; 0 if that is not worth it.
    uint8_t copied_sources = 0;  // Those that are computed again with it, as bits.
    uint8_t distant_users = 0;
    Instr* latest = nullptr;  // Its last copy, or itself.
    uint32_t latest_use = 0;
  };

  struct Place {
    Cursor cursor;
    uint32_t position;
  };

  bool is_in_the_way(const Def& def) const {
    const uint32_t first = pressure_.position(def);
    const uint32_t last = pressure_.last_use(def);
    return last - first > kNearby && crowded_before_[last] != crowded_before_[first];
  }

  static bool is_repeatable(const Instr& instr) {
    return instr.num_components == 1 && instr.num_srcs <= 8 && can_speculate(instr);
  }

  void note_distant_user(const Instr& instr) {
    if (!is_repeatable(instr) || !is_in_the_way(instr)) return;
    for (const Src& src : instr.srcs()) {
      uint8_t& users = values_[src.def->index].distant_users;
      users += users < kUsersOfABase;
    }
  }

  // Lanes leave a loop with values of different trips, which no later copy could compute.
  static bool is_usable_in(const Def& def, const Block& block) {
    const Block& home = *def.parent().block;
    return !home.loop_depth || block.index < home.enclosing_loop()->block_after()->index;
  }

  void plan(Instr& instr) {
    Value value = values_[instr.index];
    if (!is_repeatable(instr) || !Pressure::weight(instr)) return;
    value.cost = std::max(issue_cost(instr), 1U);
    value.latest = &instr;
    value.latest_use = pressure_.position(instr);
    for (unsigned i = 0; i < instr.num_srcs; ++i) {
      const Def& source = *instr.src[i].def;
      const Value& known = values_[source.index];
      const bool is_light = Pressure::weight(source) < Pressure::kLaneValue;
      const bool is_too_light = is_light && Pressure::weight(instr) >= Pressure::kLaneValue;
      if (!Pressure::weight(source) || is_too_light || known.distant_users == kUsersOfABase)
        continue;
      if (known.cost && value.cost + known.cost <= max_cost_ &&
          is_usable_in(source, *instr.block)) {
        value.cost += known.cost;
        value.copied_sources |= 1 << i;
      } else if (pressure_.last_use(source) < pressure_.last_use(instr)) {
        return;
      }
    }
    if (value.cost <= max_cost_) values_[instr.index] = value;
  }

  // The recursion is no deeper than the cost.
  Def* copy_at(const Instr& original, const Place& place) {
    Value& value = values_[original.index];
    const Block& block = *place.cursor.block();
    const Block& home = *value.latest->block;
    const bool is_at_hand = place.position - value.latest_use <= kNearby && home.dominates(block) &&
                            home.loop_depth == block.loop_depth &&
                            is_usable_in(*value.latest, block);
    value.latest_use = place.position;
    if (is_at_hand) return value.latest;
    Instr* copy = cloner_.clone_instr(original);
    cloner_.reset();
    for (const unsigned i : set_bits(value.copied_sources))
      copy->src[i].set(copy_at(original.src[i].def->parent(), place));
    insert_instr(place.cursor, copy);

    return value.latest = copy;
  }

  void rewrite(Src& use, const Place& place) {
    const Def& def = *use.def;
    if (values_[def.index].cost && is_in_the_way(def) && is_usable_in(def, *place.cursor.block()))
      changes_.emplace_back(&use, copy_at(def.parent(), place));
  }

  void rewrite(Block& block) {
    for (Instr& instr : block.instrs)
      if (instr.kind != InstrKind::phi && !needs_neighbours(instr))
        for (Src& use : instr.srcs())
          rewrite(use, {Cursor::before(instr), pressure_.position(instr)});
    const Place end{Cursor::before_jump(block), pressure_.end_of(block)};
    if (If* branch = block.next ? block.next->as<If>() : nullptr)
      return rewrite(branch->condition, end);
    for (const Phi& phi : block.successors[0]->phis()) rewrite(*phi.src_from(&block), end);
  }

  Function& function_;
  Pressure pressure_;
  unsigned max_cost_;
  Cloner cloner_;
  std::vector<Value> values_;
  std::vector<uint32_t> crowded_before_;  // Positions above the limit, by position.
  std::vector<std::pair<Src*, Def*>>
      changes_;  // Made last, so that copies are of the original code.
};

}  // namespace

bool rematerialize(Function& function, uint32_t limit, unsigned max_cost) {
  return Rematerializer(function, limit, max_cost).run();
}

}  // namespace caprock::nir
