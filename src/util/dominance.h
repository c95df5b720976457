#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace caprock {

struct FlowEdge {
  uint32_t from;
  uint32_t to;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the hidden 0 for a pointer.
  auto operator<=>(const FlowEdge&) const = default;
};

// The dominator tree of any graph, by Cooper, Harvey and Kennedy's iteration. Reversed edges give
// post-dominators. With edges in program order, a loop with many exits takes linear time.
class Dominance {
 public:
  static constexpr uint32_t kNone = UINT32_MAX;

  Dominance() = default;
  Dominance(uint32_t nodes, std::span<const FlowEdge> edges, uint32_t root = 0);

  // kNone for the root and for what it does not reach.
  uint32_t idom(uint32_t node) const { return node == root_ ? kNone : nodes_[node].idom; }
  bool is_reachable(uint32_t node) const { return nodes_[node].idom != kNone; }
  // Every node dominates itself, and those that are unreachable.
  bool dominates(uint32_t a, uint32_t b) const {
    return !is_reachable(b) || nodes_[b].first - nodes_[a].first < nodes_[a].descendants;
  }

  // Of a reachable node: the tree below it has `descendants` numbers, from its own on.
  uint32_t preorder(uint32_t node) const { return nodes_[node].first; }
  uint32_t descendants(uint32_t node) const { return nodes_[node].descendants; }

  // Sorted pairs of a node and a member of its dominance frontier.
  std::vector<FlowEdge> frontiers(std::span<const FlowEdge> edges) const;

 private:
  struct Node {
    uint32_t idom = kNone;
    uint32_t order = 0;  // In postorder.
    uint32_t first = 0;  // The tree below it takes `descendants` numbers from here.
    uint32_t descendants = 0;
  };

  uint32_t common_dominator(uint32_t a, uint32_t b) const;
  void number_tree(std::span<const uint32_t> postorder);

  std::vector<Node> nodes_;
  uint32_t root_ = 0;
};

}  // namespace caprock
