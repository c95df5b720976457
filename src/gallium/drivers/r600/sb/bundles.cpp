#include "gallium/drivers/r600/sb/bundles.h"

#include <algorithm>

namespace caprock::r600::sb {

Bundles::Bundles(Shader& shader, backend::Coalescer& interference, std::span<const uint32_t> units)
    : values_(shader.values),
      interference_(interference),
      units_(units),
      bundle_index_(values_.size(), kAlone) {
  for (ValueId id = 0; id < values_.size(); ++id) {
    Value& value = values_[id];
    if (value.file == File::scratch) continue;
    value.web = value.bundle = id;
    if (!value.def) continue;
    value.gpr = kNoGpr;
    value.chan = kNoChannel;
  }
}

void Bundles::add(ValueId value) {
  bundle_index_.resize(values_.size(), kAlone);
  values_[value].web = values_[value].bundle = value;
}

ValueId Bundles::web_of(ValueId value) {
  while (values_[value].web != value) value = values_[value].web = values_[values_[value].web].web;
  return value;
}

Bundles::Bundle Bundles::bundle_at(ValueId name) const {
  if (bundle_index_[name] != kAlone) return bundles_[bundle_index_[name]];
  return {{name}, values_[name].gpr};
}

Bundles::Members Bundles::members_of(ValueId value) { return bundle_at(bundle_of(value)).members; }

bool Bundles::pin(ValueId value, unsigned channel) {
  if (const uint8_t pinned = pinned_channel(value); pinned != kNoChannel) return pinned == channel;
  for (ValueId member : members_of(value))
    if (values_[member].chan == channel) return false;
  values_[web_of(value)].chan = channel;
  return true;
}

bool Bundles::can_merge(ValueId a, ValueId b) {
  const uint8_t chan_a = values_[a].chan;
  const uint8_t chan_b = values_[b].chan;
  if (chan_a != chan_b && chan_a != kNoChannel && chan_b != kNoChannel) return false;
  const auto has_unit = [&](ValueId web) {
    return web < units_.size() && units_[web] != backend::Coalescer::kNoUnit;
  };
  return has_unit(a) && has_unit(b) && interference_.can_merge(units_[a], units_[b]);
}

uint8_t Bundles::channel_of(const Pairing& pairing) const {
  const uint8_t ours = values_[pairing.ours].chan;
  return ours != kNoChannel || pairing.theirs == kNoValue ? ours : values_[pairing.theirs].chan;
}

// Finds a channel for a web of the other bundle: the one that it is pinned to, a used one while
// there are too few for all, or a free one.
bool Bundles::place(Plan& plan, ValueId web, unsigned still_to_place, bool reuse) {
  const Value& value = values_[web];
  const auto pair_with = [&](Pairing& pairing) {
    const bool is_ours = values_[pairing.ours].bundle != value.bundle;
    if (!reuse || !is_ours || pairing.theirs != kNoValue || !can_merge(pairing.ours, web))
      return false;
    pairing.theirs = web;
    return true;
  };
  for (Pairing& pairing : plan)
    if (value.chan != kNoChannel && channel_of(pairing) == value.chan) return pair_with(pairing);
  if (plan.size() + still_to_place > kChannels) {
    for (Pairing& pairing : plan)
      if (values_[pairing.ours].preferred_chan == value.preferred_chan && pair_with(pairing))
        return true;
    if (std::ranges::any_of(plan, pair_with)) return true;
  }
  if (plan.full()) return false;
  plan.push_back({web, kNoValue});
  return true;
}

bool Bundles::join(ValueId a, ValueId b, bool same_channel, bool reuse) {
  a = web_of(a);
  b = web_of(b);
  const ValueId name = values_[a].bundle;
  const bool one_bundle = name == values_[b].bundle;
  if (a == b || (one_bundle && !same_channel)) return true;
  if (same_channel && !can_merge(a, b)) return false;
  const Bundle ours = bundle_at(name);
  const Bundle theirs = one_bundle ? Bundle{} : bundle_at(values_[b].bundle);
  if (ours.gpr != kNoGpr && theirs.gpr != kNoGpr && ours.gpr != theirs.gpr) return false;

  Plan plan;
  for (ValueId member : ours.members)
    if (member != b) plan.push_back({member, same_channel && member == a ? b : kNoValue});
  unsigned still_to_place = theirs.members.size() - (same_channel && !one_bundle);
  for (ValueId member : theirs.members)
    if (!(same_channel && member == b) && !place(plan, member, still_to_place--, reuse))
      return false;

  unsigned pinned = 0;
  for (const Pairing& pairing : plan) {
    const uint8_t channel = channel_of(pairing);
    if (channel == kNoChannel) continue;
    if (pinned >> channel & 1) return false;
    pinned |= 1U << channel;
  }
  commit(name, plan, std::min(ours.gpr, theirs.gpr));
  return true;
}

void Bundles::commit(ValueId name, const Plan& plan, uint16_t gpr) {
  Bundle joined{.gpr = gpr};
  for (const Pairing& pairing : plan) {
    Value& web = values_[pairing.ours];
    if (pairing.theirs != kNoValue) {
      interference_.merge(units_[pairing.ours], units_[pairing.theirs]);
      web.chan = channel_of(pairing);
      if (web.preferred_chan == kNoChannel)
        web.preferred_chan = values_[pairing.theirs].preferred_chan;
      values_[pairing.theirs].web = pairing.ours;
    }
    web.bundle = name;
    joined.members.push_back(pairing.ours);
  }
  if (bundle_index_[name] == kAlone) {
    bundle_index_[name] = bundles_.size();
    bundles_.emplace_back();
  }
  bundles_[bundle_index_[name]] = joined;
}

void Bundles::finish() {
  for (ValueId id = 0; id < values_.size(); ++id) {
    if (values_[id].file == File::scratch) continue;
    const ValueId web = web_of(id);
    values_[id].web = web;
    values_[id].bundle = values_[web].bundle;
  }
}

}  // namespace caprock::r600::sb
