#include "util/dominance.h"

#include <algorithm>

namespace caprock {
namespace {

constexpr uint32_t kNone = Dominance::kNone;

// Each node's edges, as lists threaded through the edges' indices.
struct Adjacency {
  Adjacency(uint32_t nodes, std::span<const FlowEdge> edges, uint32_t FlowEdge::*end)
      : first(nodes, kNone), next(edges.size()) {
    for (uint32_t i = 0; i < edges.size(); ++i) {
      next[i] = first[edges[i].*end];
      first[edges[i].*end] = i;
    }
  }

  std::vector<uint32_t> first;
  std::vector<uint32_t> next;
};

std::vector<uint32_t> in_postorder(uint32_t nodes, std::span<const FlowEdge> edges, uint32_t root) {
  Adjacency leaving(nodes, edges, &FlowEdge::from);
  std::vector<uint32_t> order;
  std::vector<uint32_t> path{root};
  std::vector<bool> seen(nodes);
  seen[root] = true;
  while (!path.empty()) {
    uint32_t& edge = leaving.first[path.back()];
    if (edge == kNone) {
      order.push_back(path.back());
      path.pop_back();
      continue;
    }
    const uint32_t to = edges[edge].to;
    edge = leaving.next[edge];
    if (!seen[to]) path.push_back(to);
    seen[to] = true;
  }
  return order;
}

}  // namespace

Dominance::Dominance(uint32_t nodes, std::span<const FlowEdge> edges, uint32_t root)
    : nodes_(nodes), root_(root) {
  if (nodes == 0) return;
  const std::vector<uint32_t> postorder = in_postorder(nodes, edges, root);
  for (uint32_t i = 0; i < postorder.size(); ++i) nodes_[postorder[i]].order = i;
  const Adjacency arriving(nodes, edges, &FlowEdge::to);
  nodes_[root].idom = root;
  for (bool changed = true; changed;) {
    changed = false;
    for (auto node = postorder.rbegin() + 1; node != postorder.rend(); ++node) {
      uint32_t idom = kNone;
      for (uint32_t edge = arriving.first[*node]; edge != kNone; edge = arriving.next[edge]) {
        const uint32_t from = edges[edge].from;
        if (is_reachable(from)) idom = idom == kNone ? from : common_dominator(idom, from);
      }
      changed |= nodes_[*node].idom != idom;
      nodes_[*node].idom = idom;
    }
  }
  number_tree(postorder);
}

uint32_t Dominance::common_dominator(uint32_t a, uint32_t b) const {
  while (a != b) {
    uint32_t& lower = nodes_[a].order < nodes_[b].order ? a : b;
    lower = nodes_[lower].idom;
  }
  return a;
}

void Dominance::number_tree(std::span<const uint32_t> postorder) {
  for (uint32_t node : postorder) {
    ++nodes_[node].descendants;
    if (node != root_) nodes_[nodes_[node].idom].descendants += nodes_[node].descendants;
  }
  std::vector<uint32_t> taken(nodes_.size(), 1);
  for (auto node = postorder.rbegin() + 1; node != postorder.rend(); ++node) {
    Node& child = nodes_[*node];
    child.first = nodes_[child.idom].first + taken[child.idom];
    taken[child.idom] += child.descendants;
  }
}

std::vector<FlowEdge> Dominance::frontiers(std::span<const FlowEdge> edges) const {
  std::vector<FlowEdge> members;
  for (const FlowEdge& edge : edges) {
    if (!is_reachable(edge.from)) continue;
    for (uint32_t node = edge.from; node != idom(edge.to); node = idom(node))
      members.push_back({node, edge.to});
  }
  std::ranges::sort(members);
  members.erase(std::unique(members.begin(), members.end()), members.end());
  return members;
}

}  // namespace caprock
