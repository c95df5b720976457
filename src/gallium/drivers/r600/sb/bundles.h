#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/backend/coalescer.h"
#include "gallium/drivers/r600/sb/ir.h"

namespace caprock::r600::sb {

// Unions of values into webs, which share a channel, and of webs into bundles, which share a
// register. It keeps Value::web, and for a web's first value Value::bundle and Value::chan.
class Bundles {
 public:
  using Members = InlineVector<ValueId, kChannels>;

  // `units` gives each value's unit in `interference`. A value without one shares no channel.
  Bundles(Shader& shader, backend::Coalescer& interference, std::span<const uint32_t> units);

  // For a value that was made since.
  void add(ValueId value);

  ValueId web_of(ValueId value);
  ValueId bundle_of(ValueId value) { return values_[web_of(value)].bundle; }
  Members members_of(ValueId value);
  uint8_t pinned_channel(ValueId value) { return values_[web_of(value)].chan; }

  // Each of these either succeeds or changes nothing.
  bool pin(ValueId value, unsigned channel);
  bool share_channel(ValueId a, ValueId b) { return join(a, b, true, true); }
  // With `reuse`, webs that never live together may share a channel to make room.
  bool share_register(ValueId a, ValueId b, bool reuse) { return join(a, b, false, reuse); }

  // Gives every value the final names of its web and bundle.
  void finish();

 private:
  struct Bundle {
    Members members;
    uint16_t gpr = kNoGpr;
  };
  // What a channel of a joined bundle takes from each side.
  struct Pairing {
    ValueId ours;
    ValueId theirs;
  };
  using Plan = InlineVector<Pairing, kChannels>;

  Bundle bundle_at(ValueId name) const;
  bool can_merge(ValueId a, ValueId b);
  uint8_t channel_of(const Pairing& pairing) const;
  bool place(Plan& plan, ValueId web, unsigned still_to_place, bool reuse);
  bool join(ValueId a, ValueId b, bool same_channel, bool reuse);
  void commit(ValueId name, const Plan& plan, uint16_t gpr);

  static constexpr uint32_t kAlone = UINT32_MAX;

  std::vector<Value>& values_;
  backend::Coalescer& interference_;
  std::span<const uint32_t> units_;
  std::vector<uint32_t> bundle_index_;  // By a bundle's name; most have one web and no entry.
  std::vector<Bundle> bundles_;
};

}  // namespace caprock::r600::sb
