#include "compiler/nir/interp/shadow_memory.h"

#include <algorithm>

namespace caprock::nir::interp {

ShadowMemory::Distance ShadowMemory::Accesses::distance(const Accessor& who) const {
  Distance apart = Distance::device;
  if (invocation == who.invocation)
    apart = Distance::invocation;
  else if (invocation - who.subgroup_first < who.subgroup_size)
    apart = Distance::subgroup;
  else if (invocation >= who.workgroup_first)  // Workgroups run in order.
    apart = Distance::workgroup;
  return std::max(apart, spread);
}

bool ShadowMemory::Accesses::races_with(const Accessor& who) const {
  if (!any) return false;
  switch (distance(who)) {
    case Distance::invocation: return false;
    case Distance::subgroup: return time >= who.subgroup_barrier_time;
    case Distance::workgroup: return time >= who.workgroup_barrier_time;
    case Distance::device: break;
  }
  return true;
}

void ShadowMemory::Accesses::add(const Accessor& who) {
  *this = {who.invocation, who.time, races_with(who) ? distance(who) : Distance::invocation, true};
}

ShadowMemory::Cell& ShadowMemory::cell(uint64_t key) {
  if (!cached_page_ || cached_number_ != key / kPageBytes) {
    cached_number_ = key / kPageBytes;
    std::unique_ptr<Page>& page = pages_[cached_number_];
    if (!page) page = std::make_unique<Page>();
    cached_page_ = page.get();
  }
  return (*cached_page_)[key % kPageBytes];
}

Uncertainty ShadowMemory::held_in(const Cell& cell, uint64_t key, unsigned size, unsigned place) {
  if (!cell.writes.any) return key & kPrivateKey ? kUnknown : Uncertainty{};
  const bool same_float = cell.size == size && cell.place == place;
  return cell.value.kind == Uncertainty::rounded && !same_float ? kUnknown : cell.value;
}

bool ShadowMemory::will_be_overwritten(uint64_t key, const Accessor& who) const {
  if (racing_writers_.empty()) return false;
  return std::ranges::any_of(std::array{who.workgroup_barrier_time, kAnyTime}, [&](uint32_t time) {
    const auto found = racing_writers_.find({key, time});
    return found != racing_writers_.end() && found->second != who.invocation;
  });
}

Uncertainty ShadowMemory::load(uint64_t key, unsigned size, const Accessor& who) {
  Uncertainty result;
  for (unsigned place = 0; place < size; ++place) {
    Cell& byte = cell(key + place);
    const Uncertainty held = held_in(byte, key, size, place);
    const bool raced = byte.writes.races_with(who) || will_be_overwritten(key + place, who);
    result = raced || (place > 0 && held.kind != result.kind) ? kUnknown : held;
    byte.reads.add(who);
  }
  return result;
}

void ShadowMemory::note_write(Cell& cell, uint64_t key, const Accessor& who) {
  if (cell.reads.races_with(who)) {
    const uint32_t time =
        cell.reads.distance(who) == Distance::device ? kAnyTime : who.workgroup_barrier_time;
    uint32_t& writer = racing_writers_.try_emplace({key, time}, who.invocation).first->second;
    if (writer != who.invocation) writer = kManyWriters;
    found_late_races_ = true;
  }
  wrote_host_memory_ |= !(key & kPrivateKey);
  cell.writes.add(who);
}

void ShadowMemory::store(uint64_t key, unsigned size, Uncertainty value, bool unchanged,
                         const Accessor& who) {
  for (unsigned place = 0; place < size; ++place) {
    Cell& byte = cell(key + place);
    Uncertainty result = value;
    if (byte.writes.races_with(who)) {
      const Uncertainty held = held_in(byte, key, size, place);
      result.slack = {std::max(value.slack.below, held.slack.below),
                      std::max(value.slack.above, held.slack.above)};
      if (!unchanged || held.kind != value.kind || byte.commuting_kind) result = kUnknown;
      if (byte.commuting_kind && racy_atomics_.insert(key).second) found_late_races_ = true;
    }
    note_write(byte, key + place, who);
    byte.value = result;
    byte.size = size;
    byte.place = place;
    byte.commuting_kind = 0;
  }
}

Uncertainty ShadowMemory::atomic(uint64_t key, unsigned size, uint8_t commuting_kind,
                                 Uncertainty operand, const Accessor& who) {
  bool old_known = !racy_atomics_.contains(key);
  for (unsigned place = 0; place < size; ++place) {
    Cell& byte = cell(key + place);
    bool known = held_in(byte, key, size, place).kind == Uncertainty::exact;
    old_known &= known;
    if (byte.writes.races_with(who)) {
      old_known = false;
      known &= commuting_kind && commuting_kind == byte.commuting_kind;
      if (racy_atomics_.insert(key).second) found_late_races_ = true;
    }
    note_write(byte, key + place, who);
    byte.value = known && operand.kind == Uncertainty::exact ? Uncertainty{} : kUnknown;
    byte.size = size;
    byte.place = place;
    byte.commuting_kind = commuting_kind;
  }
  return old_known ? Uncertainty{} : kUnknown;
}

void ShadowMemory::forget_private_memory() {
  std::erase_if(pages_, [](const auto& page) { return page.first * kPageBytes & kPrivateKey; });
  cached_page_ = nullptr;
}

void ShadowMemory::restart() {
  pages_.clear();
  cached_page_ = nullptr;
  found_late_races_ = wrote_host_memory_ = false;
}

void ShadowMemory::for_each_written(const std::function<void(const Written&)>& visit) const {
  for (const auto& [number, page] : pages_) {
    const uint64_t first_key = number * kPageBytes;
    if (first_key & kPrivateKey) continue;
    for (unsigned at = 0; at < kPageBytes;) {
      const Cell& head = (*page)[at];
      // What is left of a value that was partly overwritten counts byte by byte.
      bool whole = head.writes.any && at + head.size <= kPageBytes;
      for (unsigned place = 0; whole && place < head.size; ++place) {
        const Cell& byte = (*page)[at + place];
        whole = byte.size == head.size && byte.place == place && byte.value.kind == head.value.kind;
      }
      const unsigned size = whole ? head.size : 1;
      if (head.writes.any)
        visit({reinterpret_cast<const uint8_t*>(first_key + at), size, head.writes.invocation,
               held_in(head, first_key, size, 0)});
      at += size;
    }
  }
}

}  // namespace caprock::nir::interp
