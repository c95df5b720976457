// Reuses what a load or store already knows about memory, and drops stores that are overwritten.

#include <algorithm>
#include <array>
#include <vector>

#include "compiler/nir/builder.h"
#include "compiler/nir/opt/memory_access.h"
#include "compiler/nir/opt/opt.h"
#include "util/bits.h"

namespace caprock::nir {
namespace {

// How many accesses are remembered, which keeps the pass linear.
constexpr size_t kWindow = 48;

uint32_t mask_of(const MemoryAccess& access) {
  return access.is_store ? access.instr->write_mask() : low_bits(access.instr->num_components);
}

// The components of `access` that lie exactly on components of `other`.
uint32_t covered_by(const MemoryAccess& access, const MemoryAccess& other) {
  const int64_t distance = other.offset - access.offset;
  if (other.offset >= access.end() || access.offset >= other.end()) return 0;
  if (access.data().bit_size != other.data().bit_size || distance % access.component_bytes() ||
      access.space != other.space || access.base != other.base)
    return 0;
  const int64_t shift = distance / access.component_bytes();
  return mask_of(access) & (shift >= 0 ? mask_of(other) << shift : mask_of(other) >> -shift);
}

void remember(std::vector<MemoryAccess>& list, const MemoryAccess& access) {
  if (list.size() == kWindow) list.erase(list.begin(), list.begin() + kWindow / 4);
  list.push_back(access);
}

void forget(std::vector<MemoryAccess>& list, Spaces spaces) {
  if (spaces != Spaces::none)
    std::erase_if(list, [&](const MemoryAccess& access) { return has_any(access.space, spaces); });
}

class Forwarder {
 public:
  Forwarder(Function& function, const OptSettings& settings)
      : function_(function), settings_(settings) {}

  bool run() {
    find_writes_in_loops();
    for (Block& block : function_.blocks()) {
      unread_.clear();
      if (!block.prev && block.parent && block.parent->cf_kind == CfKind::loop)
        forget(known_, written_in_loop_[block.index]);
      for (Instr& instr : block.instrs)
        if (instr.kind == InstrKind::intrinsic || instr.kind == InstrKind::call) visit(instr);
    }
    return progress_;
  }

 private:
  void find_writes_in_loops() {
    written_in_loop_.resize(function_.num_blocks);
    for (Block& block : function_.blocks_reversed()) {
      if (!block.loop_depth) continue;
      Spaces& written = written_in_loop_[block.enclosing_loop()->header()->index];
      for (const Instr& instr : block.instrs) written |= spaces_written(instr);
      if (const auto* inner = block.next ? block.next->as<Loop>() : nullptr)
        written |= written_in_loop_[inner->header()->index];
    }
  }

  void visit(Instr& instr) {
    const Spaces observed = spaces_observed(instr);
    if (observed == Spaces::none) return;
    const std::optional<MemoryAccess> access = as_memory_access(instr);
    // Out of bounds, a robust store is dropped and a load does not give its value back.
    if (!access || (settings_.robust && access->base.has_slot() && access->is_store)) {
      forget(known_, spaces_written(instr));
      forget(unread_, observed);
    } else if (access->is_store) {
      visit_store(*access);
    } else if (!forward_to(*access)) {
      std::erase_if(unread_,
                    [&](const MemoryAccess& store) { return may_overlap(store, *access); });
      remember(known_, *access);
    }
  }

  bool forward_to(const MemoryAccess& load) {
    std::array<Scalar, kMaxComponents> components;
    uint32_t missing = mask_of(load);
    for (const MemoryAccess& earlier : known_) {
      const uint32_t found = covered_by(load, earlier) & missing;
      if (!found || !earlier.instr->block->dominates(*load.instr->block)) continue;
      const int64_t shift = (load.offset - earlier.offset) / load.component_bytes();
      for (const unsigned c : set_bits(found))
        components[c] = {&earlier.data(), static_cast<uint8_t>(c + shift)};
      missing &= ~found;
    }
    if (missing) return false;
    Builder b(*load.instr);
    load.instr->replace_with(b.vec(std::span(components.data(), load.instr->num_components)));
    progress_ = true;
    return true;
  }

  void visit_store(const MemoryAccess& store) {
    std::erase_if(known_, [&](const MemoryAccess& known) { return may_overlap(known, store); });
    std::erase_if(unread_, [&](const MemoryAccess& earlier) {
      const uint32_t overwritten = covered_by(earlier, store);
      if (!overwritten) return false;
      progress_ = true;
      const uint32_t left = mask_of(earlier) & ~overwritten;
      earlier.instr->set_write_mask(left);
      if (!left) earlier.instr->remove();
      return !left;
    });
    remember(known_, store);
    remember(unread_, store);
  }

  Function& function_;
  const OptSettings& settings_;
  std::vector<Spaces> written_in_loop_;  // By header.
  std::vector<MemoryAccess> known_;      // Nothing has written these since.
  std::vector<MemoryAccess> unread_;     // Stores of this block that nothing has observed.
  bool progress_ = false;
};

}  // namespace

bool forward_memory(Function& function, const OptSettings& settings) {
  function.require(Metadata::dominance);
  return Forwarder(function, settings).run();
}

}  // namespace caprock::nir
