#include "compiler/backend/spill_slots.h"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <queue>
#include <utility>

namespace caprock::backend {

SpillSlots assign_spill_slots(std::span<const uint32_t> spilled,
                              std::span<const RegisterRequest> requests,
                              std::span<const Interval> intervals) {
  std::vector<Interval> lives;
  for (const uint32_t request : spilled) lives.push_back(hull_of(requests[request], intervals));
  std::vector<uint32_t> order(spilled.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](uint32_t i) { return lives[i].begin; });

  // For each size, the places and when they come free, the earliest first.
  using Place = std::pair<uint32_t, uint32_t>;
  std::map<uint32_t, std::priority_queue<Place, std::vector<Place>, std::greater<>>> places;
  SpillSlots slots{std::vector<uint32_t>(spilled.size())};
  for (const uint32_t i : order) {
    const uint32_t units = requests[spilled[i]].units;
    auto& sized = places[units];
    if (!sized.empty() && sized.top().first < lives[i].begin) {
      slots.first_units[i] = sized.top().second;
      sized.pop();
    } else {
      slots.first_units[i] = std::exchange(slots.units, slots.units + units);
    }
    sized.emplace(lives[i].end, slots.first_units[i]);
  }
  return slots;
}

}  // namespace caprock::backend
