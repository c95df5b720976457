#include "compiler/backend/coalescer.h"

#include <algorithm>
#include <utility>

namespace caprock::backend {
namespace {

// Each test reads all of a unit's writes, so a longer chain of merges would be quadratic.
constexpr size_t kMaxWrites = 256;

bool covers(std::span<const Interval> ranges, uint32_t position) {
  const auto after = std::ranges::upper_bound(ranges, position, {}, &Interval::begin);
  return after != ranges.begin() && std::prev(after)->contains(position);
}

}  // namespace

uint32_t Coalescer::add_variable(uint32_t units, bool keeps_size, uint8_t alignment) {
  const auto id = static_cast<uint32_t>(variables_.size());
  const auto first = static_cast<uint32_t>(units_.size());
  variables_.push_back({first, units, {id, 0}, keeps_size, alignment});
  units_.resize(first + units, Unit{id});
  return first;
}

void Coalescer::add_mention(uint32_t unit, const Mention& mention, uint32_t copy_of) {
  mentions_.push_back({mention, copy_of, units_[unit].last_mention});
  units_[unit].last_mention = mentions_.size() - 1;
}

void Coalescer::read(uint32_t unit, uint32_t position, uint32_t block) {
  add_mention(unit, {position, block, Mention::Kind::read}, kNoUnit);
}

void Coalescer::write(uint32_t unit, const Mention& mention, bool lanewise, uint32_t copy_of) {
  add_mention(unit, mention, copy_of);
  Unit& written = units_[unit];
  written.lanewise &= lanewise;
  written.value = written.value == kUnused ? unit : kManyValues;
  if (copy_of != kNoUnit) copies_.emplace_back(unit, copy_of);
}

Coalescer::Place Coalescer::place_of(uint32_t variable) {
  Place place{variable, 0};
  while (variables_[place.variable].parent.variable != place.variable) {
    const Place parent = variables_[place.variable].parent;
    place = {parent.variable, place.offset + parent.offset};
  }
  return variables_[variable].parent = place;
}

uint32_t Coalescer::home_of(uint32_t unit) {
  const uint32_t variable = units_[unit].variable;
  const Place place = place_of(variable);
  return variables_[place.variable].first_unit + place.offset + unit -
         variables_[variable].first_unit;
}

// Ranges are found late because most merges join a value with its own copy and need none.
uint32_t Coalescer::life_of(uint32_t home) {
  if (units_[home].life != kNoUnit) return units_[home].life;
  Life life;
  for (uint32_t member = home; member != kNoUnit; member = units_[member].next_member) {
    ordered_.clear();
    for (uint32_t m = units_[member].last_mention; m != kNoUnit; m = mentions_[m].previous) {
      const LinkedMention& linked = mentions_[m];
      ordered_.push_back(linked.mention);
      if (linked.mention.kind != Mention::Kind::read)
        life.writes.push_back({linked.mention.position, linked.copy_of});
    }
    std::ranges::reverse(ordered_);
    const std::vector<Interval> ranges = finder_.find(ordered_);
    life.ranges.insert(life.ranges.end(), ranges.begin(), ranges.end());
  }
  normalize(life.ranges);
  lives_.push_back(std::move(life));
  return units_[home].life = lives_.size() - 1;
}

bool Coalescer::overwrites(const Life& writer, uint32_t writer_home, const Life& holder,
                           uint32_t holder_home) {
  return std::ranges::any_of(writer.writes, [&](const Write& write) {
    if (!covers(holder.ranges, write.position)) return false;
    if (write.copy_of == kNoUnit) return true;
    const uint32_t source = home_of(write.copy_of);
    // A copy within the writer is already gone, and one from the holder changes nothing.
    return source != holder_home && source != writer_home;
  });
}

bool Coalescer::interfere(uint32_t a, uint32_t b) {
  const uint32_t value_a = units_[a].value;
  const uint32_t value_b = units_[b].value;
  if (value_a == kUnused || value_b == kUnused) return false;
  if (value_a == value_b && value_a != kManyValues) return false;
  if (!units_[a].lanewise || !units_[b].lanewise) return true;
  const uint32_t index_a = life_of(a);
  const uint32_t index_b = life_of(b);
  const Life& life_a = lives_[index_a];
  const Life& life_b = lives_[index_b];
  return life_a.writes.size() + life_b.writes.size() > kMaxWrites ||
         overwrites(life_a, a, life_b, b) || overwrites(life_b, b, life_a, a);
}

void Coalescer::absorb(uint32_t home, uint32_t other) {
  Unit& kept = units_[home];
  const Unit& gone = units_[other];
  if (kept.value == kUnused)
    kept.value = gone.value;
  else if (gone.value != kUnused && gone.value != kept.value)
    kept.value = kManyValues;
  kept.lanewise &= gone.lanewise;

  if (kept.life == kNoUnit && gone.life == kNoUnit) {
    uint32_t last = other;
    while (units_[last].next_member != kNoUnit) last = units_[last].next_member;
    units_[last].next_member = std::exchange(kept.next_member, other);
    return;
  }
  const uint32_t index = life_of(home);
  const Life added = std::move(lives_[life_of(other)]);
  Life& life = lives_[index];
  life.writes.insert(life.writes.end(), added.writes.begin(), added.writes.end());
  life.ranges.insert(life.ranges.end(), added.ranges.begin(), added.ranges.end());
  normalize(life.ranges);
}

bool Coalescer::can_merge(uint32_t unit_a, uint32_t unit_b) {
  if (!values_known_) trace_values();
  const uint32_t home_a = home_of(unit_a);
  const uint32_t home_b = home_of(unit_b);
  return home_a == home_b || !interfere(home_a, home_b);
}

bool Coalescer::merge(uint32_t unit_a, uint32_t unit_b) {
  if (!values_known_) trace_values();
  uint32_t outer_unit = home_of(unit_a);
  uint32_t inner_unit = home_of(unit_b);
  if (units_[outer_unit].variable == units_[inner_unit].variable) return outer_unit == inner_unit;
  if (variables_[units_[outer_unit].variable].units <=
      variables_[units_[inner_unit].variable].units)
    std::swap(outer_unit, inner_unit);
  Variable& outer = variables_[units_[outer_unit].variable];
  Variable& inner = variables_[units_[inner_unit].variable];

  const uint32_t into_inner = inner_unit - inner.first_unit;
  const uint32_t into_outer = outer_unit - outer.first_unit;
  if (into_outer < into_inner || into_outer - into_inner + inner.units > outer.units) return false;
  if (inner.keeps_size && inner.units != outer.units) return false;
  // Two that keep their size are operands that must stay apart.
  if (inner.keeps_size && outer.keeps_size) return false;
  const uint32_t offset = into_outer - into_inner;
  if (offset % inner.alignment) return false;
  for (uint32_t i = 0; i < inner.units; ++i)
    if (interfere(outer.first_unit + offset + i, inner.first_unit + i)) return false;

  for (uint32_t i = 0; i < inner.units; ++i)
    absorb(outer.first_unit + offset + i, inner.first_unit + i);
  inner.parent = {units_[outer_unit].variable, offset};
  outer.keeps_size |= inner.keeps_size;
  return true;
}

// A unit written once, by a copy of a unit written once, holds the same value.
void Coalescer::trace_values() {
  values_known_ = true;
  for (const auto& [unit, source] : copies_) {
    const uint32_t value = units_[source].value;
    if (units_[unit].value == unit && value < kUnused) units_[unit].value = value;
  }
}

}  // namespace caprock::backend
