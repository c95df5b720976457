#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace caprock::backend {

// Orders one block's instructions to hide latency within a register budget. It is reused from
// block to block. Resources are whatever instructions read and write: registers, flags, memory.
class ListScheduler {
 public:
  explicit ListScheduler(size_t resources) : resources_(resources) {}

  void begin_block();

  // Add instructions in their present order, each followed by its reads and then its writes.
  void add_node(uint32_t issue_cycles, uint32_t latency);
  // `weight` is the registers that the resource takes, if its value is born or dies in this block.
  void read(uint32_t resource, uint8_t weight_if_dies_here = 0);
  void write(uint32_t resource, uint8_t weight_if_born_here = 0);

  // Node numbers in their new order. While `spare_registers` more are live than at the start, it
  // follows the present order, which is taken to be the frugal one.
  std::span<const uint32_t> schedule(int32_t spare_registers);

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  struct Node {
    uint32_t issue_cycles;
    uint32_t latency;
    uint32_t first_edge = kNone;
    uint32_t first_read = 0;
    uint32_t waits_for = 0;
    uint32_t ready_at = 0;
    uint32_t path = 0;  // Cycles from its issue to the end of the block.
    int32_t born = 0;
    bool done = false;
  };
  struct Edge {
    uint32_t to;
    uint32_t delay;
    uint32_t next;
  };
  struct Read {
    uint32_t node;
    uint32_t resource;
    uint32_t previous;  // Since the resource's last write.
    uint8_t weight;
  };
  struct Resource {
    uint32_t block = 0;
    uint32_t writer = kNone;
    uint32_t last_read = kNone;
    uint32_t reads_left = 0;
  };

  Resource& resource_in_block(uint32_t resource);
  void add_edge(uint32_t from, uint32_t delay);
  void find_paths();
  uint32_t most_urgent(uint32_t now);
  int32_t issue(uint32_t index, uint32_t& now);

  std::vector<Resource> resources_;
  std::vector<Node> nodes_;
  std::vector<Edge> edges_;
  std::vector<Read> reads_;
  std::vector<uint64_t> waiting_;  // A heap by the time when operands arrive.
  std::vector<uint64_t> ready_;    // A heap by path.
  std::vector<uint32_t> order_;
  uint32_t block_ = 0;
};

}  // namespace caprock::backend
