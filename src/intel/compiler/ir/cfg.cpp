#include "intel/compiler/ir/cfg.h"

#include <utility>

namespace caprock::brw {
namespace {

class CfgBuilder {
 public:
  Cfg build(std::span<Inst* const> insts) {
    cfg_.blocks.emplace_back();
    for (uint32_t ip = 0; ip < insts.size(); ++ip) {
      const Inst& inst = *insts[ip];
      if (starts_block(inst.opcode))
        begin_with(inst, ip);
      else if (ends_block(inst.opcode))
        end_with(inst, ip);
    }
    cfg_.blocks.back().end = insts.size();
    link_predecessors();
    return std::move(cfg_);
  }

 private:
  struct OpenLoop {
    uint32_t header;
    size_t first_break;
  };

  uint32_t current() const { return cfg_.blocks.size() - 1; }
  void link(uint32_t from, uint32_t to) { cfg_.blocks[from].successors.push_back(to); }

  void split(uint32_t ip, bool falls_through) {
    cfg_.blocks.back().end = ip;
    if (falls_through) link(current(), current() + 1);
    cfg_.blocks.push_back({ip, ip, static_cast<uint32_t>(loops_.size())});
  }

  void begin_with(const Inst& inst, uint32_t ip) {
    if (inst.opcode == Opcode::do_) loops_.push_back({current() + 1, breaks_.size()});
    split(ip, true);
    if (inst.opcode == Opcode::endif) {
      link(branches_.back(), current());
      branches_.pop_back();
    }
  }

  // Halted lanes are dead, so they have no edge to the halt target.
  void end_with(const Inst& inst, uint32_t ip) {
    const uint32_t block = current();
    const bool conditional = inst.predicate != Predicate::none;
    switch (inst.opcode) {
      case Opcode::if_: branches_.push_back(block); break;
      case Opcode::else_: link(std::exchange(branches_.back(), block), block + 1); break;
      case Opcode::break_: breaks_.push_back(block); break;
      case Opcode::continue_: link(block, loops_.back().header); break;
      case Opcode::while_:
        link(block, loops_.back().header);
        for (; breaks_.size() > loops_.back().first_break; breaks_.pop_back())
          link(breaks_.back(), block + 1);
        loops_.pop_back();
        break;
      default: break;
    }
    split(ip + 1, (conditional && inst.opcode != Opcode::else_) || inst.opcode == Opcode::halt);
  }

  void link_predecessors() {
    for (const Block& block : cfg_.blocks)
      for (uint32_t successor : block.successors) ++cfg_.blocks[successor].num_predecessors;
    uint32_t count = 0;
    for (Block& block : cfg_.blocks) {
      block.first_predecessor = count;
      count += std::exchange(block.num_predecessors, 0);
    }
    cfg_.edges.resize(count);
    for (uint32_t b = 0; b < cfg_.blocks.size(); ++b)
      for (uint32_t successor : cfg_.blocks[b].successors) {
        Block& target = cfg_.blocks[successor];
        cfg_.edges[target.first_predecessor + target.num_predecessors++] = b;
      }
  }

  Cfg cfg_;
  std::vector<uint32_t> branches_;  // Blocks that jump to the next else or endif of their level.
  std::vector<uint32_t> breaks_;
  std::vector<OpenLoop> loops_;
};

}  // namespace

const Inst* find_bad_nesting(std::span<Inst* const> insts) {
  std::vector<const Inst*> open;
  const Inst* last_halt = nullptr;
  unsigned loops = 0;
  for (const Inst* inst : insts) {
    const Opcode top = open.empty() ? Opcode::mov : open.back()->opcode;
    switch (inst->opcode) {
      case Opcode::if_:
        if (inst->predicate == Predicate::none) return inst;
        open.push_back(inst);
        break;
      case Opcode::else_:
        if (top != Opcode::if_) return inst;
        open.back() = inst;
        break;
      case Opcode::endif:
        if (top != Opcode::if_ && top != Opcode::else_) return inst;
        open.pop_back();
        break;
      case Opcode::do_:
        open.push_back(inst);
        ++loops;
        break;
      case Opcode::while_:
        if (top != Opcode::do_) return inst;
        open.pop_back();
        --loops;
        break;
      case Opcode::break_:
      case Opcode::continue_:
        if (!loops) return inst;
        break;
      case Opcode::halt: last_halt = inst; break;
      case Opcode::halt_target:
        if (!open.empty()) return inst;
        last_halt = nullptr;
        break;
      default: break;
    }
  }
  return open.empty() ? last_halt : open.back();
}

Cfg build_cfg(std::span<Inst* const> insts) { return CfgBuilder().build(insts); }

}  // namespace caprock::brw
