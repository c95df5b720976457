// Orders instructions from the last to the first. One whose place right before its first user costs
// no register goes there; otherwise the present order decides, except that an output is written as
// soon as it is known. The new order counts only if it needs fewer registers.

#include <algorithm>
#include <utility>
#include <vector>

#include "nouveau/codegen/passes/passes.h"
#include "nouveau/codegen/passes/region.h"

namespace caprock::nouveau {
namespace {

constexpr uint32_t kNone = UINT32_MAX;
// There are few predicates, and each that does not fit costs two instructions.
constexpr int kPredicateWeight = 2;

class PressureOrder {
 public:
  explicit PressureOrder(const Function& function)
      : function_(function), values_(function.values.size()) {}

  std::span<const uint32_t> operator()(std::span<Instruction* const> region) {
    build(region);
    begin_trial();
    for (auto node = nodes_.rbegin(); node != nodes_.rend(); ++node) place(*node);
    const int present = peak_;
    begin_trial();
    order_greedily();
    if (peak_ >= present) return {};
    std::ranges::reverse(order_);
    return order_;
  }

 private:
  struct Node {
    const Instruction* instruction;
    uint32_t first_use;
    uint32_t end_use;
    uint32_t after = kNone;  // The ordered instruction before it.
    uint32_t users = 0;      // Not yet placed.
    uint32_t rank = 0;
  };
  struct ValueState {
    uint32_t region = 0;
    uint32_t node = kNone;
    uint32_t uses_inside = 0;
    int weight = 0;
    bool live = false;
  };

  ValueState& mention(ValueId id) {
    ValueState& state = values_[id];
    if (state.region == region_) return state;
    const Value& value = function_.values[id];
    mentioned_.push_back(id);
    return state = {region_, kNone, 0,
                    value.file == File::gpr         ? static_cast<int>(value.words())
                    : value.file == File::predicate ? kPredicateWeight
                                                    : 0};
  }

  void build(std::span<Instruction* const> region) {
    ++region_;
    nodes_.clear();
    uses_.clear();
    mentioned_.clear();
    uint32_t last_ordered = kNone;
    for (Instruction* instruction : region) {
      const auto index = static_cast<uint32_t>(nodes_.size());
      Node node{instruction, static_cast<uint32_t>(uses_.size()), 0};
      uint32_t last_source = 0;
      instruction->for_each_use([&](ValueId id) {
        ValueState& state = mention(id);
        ++state.uses_inside;
        uses_.push_back(id);
        if (state.node == kNone) return;
        ++nodes_[state.node].users;
        last_source = std::max(last_source, nodes_[state.node].rank);
      });
      node.end_use = uses_.size();
      node.rank =
          instruction->op == Op::export_ || instruction->op == Op::merge ? last_source : index;
      if (is_ordered(*instruction)) node.after = std::exchange(last_ordered, index);
      if (node.after != kNone) ++nodes_[node.after].users;
      for (ValueId def : instruction->defs) mention(def).node = index;
      nodes_.push_back(node);
    }
  }

  // What is read elsewhere counts as living to the end.
  void begin_trial() {
    live_ = peak_ = 0;
    for (ValueId id : mentioned_)
      values_[id].live = values_[id].uses_inside < function_.values[id].uses;
  }

  std::span<const ValueId> uses_of(const Node& node) const {
    return std::span(uses_).subspan(node.first_use, node.end_use - node.first_use);
  }

  int cost(const Node& node) const {
    int change = 0;
    for (ValueId def : node.instruction->defs)
      change -= values_[def].live ? values_[def].weight : 0;
    const std::span<const ValueId> uses = uses_of(node);
    for (auto use = uses.begin(); use != uses.end(); ++use)
      if (!values_[*use].live && std::find(uses.begin(), use, *use) == use)
        change += values_[*use].weight;
    return change;
  }

  void place(const Node& node) {
    for (ValueId def : node.instruction->defs)
      if (std::exchange(values_[def].live, false)) live_ -= values_[def].weight;
    for (ValueId use : uses_of(node))
      if (!std::exchange(values_[use].live, true)) live_ += values_[use].weight;
    peak_ = std::max(peak_, live_);
  }

  void make_ready(uint32_t index) {
    const Node& node = nodes_[index];
    if (node.instruction->op != Op::export_ &&
        (cost(node) <= 0 || node.instruction->info().kind == OpKind::pseudo)) {
      free_.push_back(index);
      return;
    }
    ready_.push_back(uint64_t{node.rank} << 32 | index);
    std::ranges::push_heap(ready_);
  }

  uint32_t take_next() {
    if (free_.empty()) {
      std::ranges::pop_heap(ready_);
      free_.push_back(ready_.back());
      ready_.pop_back();
    }
    const uint32_t index = free_.back();
    free_.pop_back();
    return index;
  }

  void order_greedily() {
    order_.clear();
    // What is read only later has no user here to stand before.
    for (uint32_t i = 0; i < nodes_.size(); ++i)
      if (nodes_[i].users == 0) ready_.push_back(uint64_t{nodes_[i].rank} << 32 | i);
    std::ranges::make_heap(ready_);
    while (order_.size() < nodes_.size()) {
      order_.push_back(take_next());
      const Node& node = nodes_[order_.back()];
      place(node);
      if (node.after != kNone && --nodes_[node.after].users == 0) make_ready(node.after);
      for (ValueId use : uses_of(node))
        if (const uint32_t source = values_[use].node;
            source != kNone && --nodes_[source].users == 0)
          make_ready(source);
    }
  }

  const Function& function_;
  std::vector<ValueState> values_;
  std::vector<ValueId> mentioned_;
  std::vector<Node> nodes_;
  std::vector<ValueId> uses_;
  std::vector<uint64_t> ready_;  // A heap by rank.
  std::vector<uint32_t> free_;
  std::vector<uint32_t> order_;
  uint32_t region_ = 0;
  int live_ = 0;
  int peak_ = 0;
};

}  // namespace

bool order_for_pressure(Function& function, const Settings&) {
  return reorder_regions(function, PressureOrder(function));
}

}  // namespace caprock::nouveau
