#include "gallium/drivers/r600/isa/read_ports.h"

#include <algorithm>

namespace caprock::r600 {
namespace {

using Kind = PortRead::Kind;

// By bank swizzle, the cycle of each source.
constexpr uint8_t kVectorCycles[6][3] = {{0, 1, 2}, {0, 2, 1}, {1, 2, 0},
                                         {1, 0, 2}, {2, 0, 1}, {2, 1, 0}};
constexpr uint8_t kTransCycles[4][3] = {{2, 1, 0}, {1, 2, 2}, {2, 1, 2}, {2, 2, 1}};

unsigned swizzle_count(const SlotReads& slot) { return slot.trans ? 4 : 6; }

bool same_gpr(const PortRead& a, const PortRead& b) {
  return a.kind == b.kind && a.id == b.id && a.chan == b.chan;
}

// No choice of swizzles helps a channel that must deliver four registers.
bool overloads_a_channel(std::span<const SlotReads> slots) {
  std::array<InlineVector<uint32_t, 3>, kChannels> registers;
  for (const SlotReads& slot : slots) {
    for (const PortRead& read : slot.reads) {
      auto& seen = registers[read.chan];
      if (read.kind != Kind::gpr || std::ranges::find(seen, read.id) != seen.end()) continue;
      if (seen.full()) return true;
      seen.push_back(read.id);
    }
  }
  return false;
}

bool search(std::span<SlotReads> slots, GprPorts& ports) {
  if (slots.empty()) return true;
  SlotReads& slot = slots.back();
  const bool reads_gpr =
      std::ranges::any_of(slot.reads, [](const PortRead& read) { return read.kind == Kind::gpr; });
  for (unsigned swizzle = 0; swizzle < swizzle_count(slot); ++swizzle) {
    if (slot.fixed && swizzle != slot.bank_swizzle) continue;
    GprPorts tried = ports;
    if (!tried.reserve(slot, swizzle)) continue;
    if (search(slots.first(slots.size() - 1), tried)) {
      slot.bank_swizzle = swizzle;
      ports = tried;
      return true;
    }
    if (!reads_gpr) break;
  }
  return false;
}

}  // namespace

bool GprPorts::reserve(const SlotReads& slot, unsigned bank_swizzle) {
  if (bank_swizzle >= swizzle_count(slot)) return false;
  // The transcendental unit loads its constants in the first cycles, and nothing else in those.
  unsigned constants = 0;
  if (slot.trans) {
    for (const PortRead& read : slot.reads)
      constants += read.kind == Kind::kcache || read.kind == Kind::constant;
    if (constants > 2) return false;
  }
  const uint8_t* cycles = slot.trans ? kTransCycles[bank_swizzle] : kVectorCycles[bank_swizzle];
  for (unsigned i = 0; i < slot.reads.size(); ++i) {
    const PortRead& read = slot.reads[i];
    if (read.kind != Kind::gpr && read.kind != Kind::previous) continue;
    if (cycles[i] < constants) return false;
    if (read.kind == Kind::previous) continue;
    if (!slot.trans && i == 1 && same_gpr(read, slot.reads[0])) continue;
    uint32_t& reader = readers_[cycles[i]][read.chan];
    if (reader && reader != read.id + 1) return false;
    reader = read.id + 1;
  }
  return true;
}

bool GprPorts::reserve_any(SlotReads& slot) { return search({&slot, 1}, *this); }

bool assign_bank_swizzles(std::span<SlotReads> slots, GprPorts& ports) {
  GprPorts fresh;
  if (overloads_a_channel(slots) || !search(slots, fresh)) return false;
  ports = fresh;
  return true;
}

}  // namespace caprock::r600
