#include "compiler/backend/list_scheduler.h"

#include <algorithm>

namespace caprock::backend {
namespace {

// Heaps give the largest key first and, among equals, the earliest node.
void push(std::vector<uint64_t>& heap, uint32_t key, uint32_t node) {
  heap.push_back(uint64_t{key} << 32 | ~node);
  std::push_heap(heap.begin(), heap.end());
}

uint32_t pop(std::vector<uint64_t>& heap) {
  std::pop_heap(heap.begin(), heap.end());
  const uint32_t node = ~static_cast<uint32_t>(heap.back());
  heap.pop_back();
  return node;
}

}  // namespace

void ListScheduler::begin_block() {
  ++block_;
  nodes_.clear();
  edges_.clear();
  reads_.clear();
  waiting_.clear();
  ready_.clear();
  order_.clear();
}

void ListScheduler::add_node(uint32_t issue_cycles, uint32_t latency) {
  nodes_.push_back({issue_cycles, latency, kNone, static_cast<uint32_t>(reads_.size())});
}

ListScheduler::Resource& ListScheduler::resource_in_block(uint32_t resource) {
  Resource& state = resources_[resource];
  if (state.block != block_) state = {block_};
  return state;
}

void ListScheduler::add_edge(uint32_t from, uint32_t delay) {
  const uint32_t to = nodes_.size() - 1;
  if (from == to) return;
  uint32_t& first = nodes_[from].first_edge;
  if (first != kNone && edges_[first].to == to) {
    edges_[first].delay = std::max(edges_[first].delay, delay);
    return;
  }
  edges_.push_back({to, delay, first});
  first = edges_.size() - 1;
  ++nodes_[to].waits_for;
}

void ListScheduler::read(uint32_t resource, uint8_t weight_if_dies_here) {
  Resource& state = resource_in_block(resource);
  if (state.writer != kNone) add_edge(state.writer, nodes_[state.writer].latency);
  reads_.push_back(
      {static_cast<uint32_t>(nodes_.size() - 1), resource, state.last_read, weight_if_dies_here});
  state.last_read = reads_.size() - 1;
  ++state.reads_left;
}

void ListScheduler::write(uint32_t resource, uint8_t weight_if_born_here) {
  Resource& state = resource_in_block(resource);
  if (state.writer != kNone)
    add_edge(state.writer, 0);
  else
    nodes_.back().born += weight_if_born_here;
  for (uint32_t r = state.last_read; r != kNone; r = reads_[r].previous)
    add_edge(reads_[r].node, 0);
  state.writer = nodes_.size() - 1;
  state.last_read = kNone;
}

void ListScheduler::find_paths() {
  for (uint32_t i = nodes_.size(); i-- > 0;) {
    Node& node = nodes_[i];
    node.path = node.latency;
    for (uint32_t e = node.first_edge; e != kNone; e = edges_[e].next) {
      const uint32_t delay = std::max(edges_[e].delay, node.issue_cycles);
      node.path = std::max(node.path, delay + nodes_[edges_[e].to].path);
    }
    if (node.waits_for == 0) push(ready_, node.path, i);
  }
}

uint32_t ListScheduler::most_urgent(uint32_t now) {
  while (true) {
    while (!waiting_.empty() &&
           (ready_.empty() || ~static_cast<uint32_t>(waiting_[0] >> 32) <= now)) {
      const uint32_t index = pop(waiting_);
      push(ready_, nodes_[index].path, index);
    }
    const uint32_t index = pop(ready_);
    if (!nodes_[index].done) return index;
  }
}

// Returns the change in live registers.
int32_t ListScheduler::issue(uint32_t index, uint32_t& now) {
  Node& node = nodes_[index];
  node.done = true;
  order_.push_back(index);
  now = std::max(now, node.ready_at);
  for (uint32_t e = node.first_edge; e != kNone; e = edges_[e].next) {
    Node& next = nodes_[edges_[e].to];
    next.ready_at = std::max(next.ready_at, now + edges_[e].delay);
    if (--next.waits_for == 0) push(waiting_, ~next.ready_at, edges_[e].to);
  }
  now += node.issue_cycles;

  int32_t change = node.born;
  for (uint32_t r = node.first_read; r < reads_.size() && reads_[r].node == index; ++r)
    if (--resources_[reads_[r].resource].reads_left == 0) change -= reads_[r].weight;
  return change;
}

std::span<const uint32_t> ListScheduler::schedule(int32_t spare_registers) {
  find_paths();
  uint32_t now = 0;
  uint32_t earliest = 0;
  while (order_.size() < nodes_.size()) {
    while (nodes_[earliest].done) ++earliest;
    spare_registers -= issue(spare_registers > 0 ? most_urgent(now) : earliest, now);
  }
  return order_;
}

}  // namespace caprock::backend
