#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "gallium/drivers/r600/sb/ir.h"

namespace caprock::r600::sb {

enum class Queue : uint8_t { alu, fetch, write };

inline Queue queue_of(const Instr& instr) {
  if (instr.kind == InstrKind::alu) return Queue::alu;
  return instr.kind == InstrKind::fetch || instr.kind == InstrKind::reload ? Queue::fetch
                                                                           : Queue::write;
}

// What must come before what in one block. Nodes are in the block's order, and Instr::number is
// an instruction's node.
class Dependences {
 public:
  static constexpr uint32_t kNone = UINT32_MAX;
  // A fetch ends a clause, which outweighs any chain of arithmetic.
  static constexpr uint32_t kFetchLatency = 1 << 12;

  struct Node {
    Instr* instr = nullptr;
    uint32_t first_edge = kNone;
    uint32_t waits_for = 0;
    uint32_t height = 0;         // The longest path from it to the block's end.
    uint32_t level = 0;          // How many fetch clauses must come before it.
    uint32_t next_part = kNone;  // The multiply-add that may extend its dot product.
    uint8_t part = 0;            // Its place in that product.
    Queue queue = Queue::alu;
    bool done = false;
  };
  struct Edge {
    uint32_t to;
    uint32_t next;
    bool same_group;  // A group reads before it writes, so the two may share one.
  };

  // After coalescing, and with uses counted.
  explicit Dependences(const Shader& shader);

  void build(const Block& block);

  std::vector<Node> nodes;
  std::vector<Edge> edges;

 private:
  // A web of several values, or a kind of memory.
  struct Storage {
    uint32_t block = kNone;
    uint32_t writer = kNone;
    uint32_t last_read = kNone;
  };
  struct Read {
    uint32_t node;
    uint32_t previous;
  };

  void add_node(Instr& instr);
  void add_edge(uint32_t from, bool same_group);
  Storage& storage(uint32_t index);
  void read(Storage& from);
  void write(Storage& to, bool after_reads_in_group);
  void link_dot_product(const Instr& instr);
  void find_heights();

  const Shader& shader_;
  std::vector<uint32_t> storage_of_;  // By web, for those that are written more than once.
  std::vector<Storage> storages_;
  std::vector<Read> reads_;
  uint32_t block_ = 0;
};

}  // namespace caprock::r600::sb
