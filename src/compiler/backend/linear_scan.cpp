#include "compiler/backend/linear_scan.h"

#include <algorithm>
#include <array>
#include <optional>
#include <queue>
#include <utility>

namespace caprock::backend {

Interval hull_of(const RegisterRequest& request, std::span<const Interval> intervals) {
  Interval hull;
  for (const Interval& unit : intervals.subspan(request.first_unit, request.units))
    hull = {std::min(hull.begin, unit.begin), std::max(hull.end, unit.end)};
  return hull;
}

namespace {

// Sort keys: where a request starts, then its index.
std::vector<uint64_t> in_order_of_start(std::span<const RegisterRequest> requests,
                                        std::span<const Interval> intervals) {
  std::vector<uint64_t> keys;
  keys.reserve(requests.size());
  for (uint32_t i = 0; i < requests.size(); ++i) {
    const Interval hull = hull_of(requests[i], intervals);
    if (!hull.empty()) keys.push_back(uint64_t{hull.begin} << 32 | i);
  }
  std::ranges::sort(keys);
  return keys;
}

class Scan {
 public:
  Scan(std::span<const Interval> intervals, const RegisterFile& file, Placement placement)
      : intervals_(intervals), file_(file), placement_(placement), registers_(file.count) {}

  bool is_free(const RegisterRequest& request, uint32_t first, uint32_t now) {
    for (uint32_t i = 0; i < request.units; ++i) {
      const Interval& unit = intervals_[request.first_unit + i];
      Register& candidate = registers_[first + i];
      if (!unit.empty() && (candidate.busy_until > unit.begin || is_booked(candidate, unit, now)))
        return false;
    }
    return true;
  }

  void take(const RegisterRequest& request, uint32_t first, uint32_t now) {
    for (uint32_t i = 0; i < request.units; ++i) {
      const Interval& unit = intervals_[request.first_unit + i];
      if (unit.empty()) continue;
      Register& taken = registers_[first + i];
      if (unit.begin <= now) {
        taken.busy_until = unit.end;
      } else {
        bookings_.push_back({unit, taken.first_booking});
        taken.first_booking = bookings_.size() - 1;
      }
    }
  }

  std::optional<RegisterAssignment> place(const RegisterRequest& request, uint32_t now) {
    const bool shares = request.is_small && placement_ == Placement::tight;
    if (shares) {
      if (const auto slot = share_register(intervals_[request.first_unit])) return slot;
    }
    const std::optional<uint32_t> first = find_run(request, now);
    if (!first) return std::nullopt;
    take(request, *first, now);
    if (shares) shared_.push_back({*first, {intervals_[request.first_unit].end}});
    return RegisterAssignment{static_cast<uint16_t>(*first)};
  }

 private:
  static constexpr uint32_t kNoBooking = UINT32_MAX;

  // A unit that starts later than its variable books its register, which others use until then.
  struct Booking {
    Interval interval;
    uint32_t next;
  };
  struct Register {
    uint32_t busy_until = 0;
    uint32_t first_booking = kNoBooking;
  };
  struct SharedRegister {
    uint32_t number;
    std::array<uint32_t, 16> busy_until;
  };

  bool is_booked(Register& candidate, const Interval& unit, uint32_t now) {
    for (uint32_t* link = &candidate.first_booking; *link != kNoBooking;) {
      Booking& booking = bookings_[*link];
      if (booking.interval.overlaps(unit)) return true;
      if (booking.interval.end <= now)
        *link = booking.next;
      else
        link = &booking.next;
    }
    return false;
  }

  bool fits(const RegisterRequest& request, uint32_t first, uint32_t now) {
    if (first % request.alignment || file_.forbidden.overlaps({first, first + request.units}))
      return false;
    return is_free(request, first, now);
  }

  std::optional<uint32_t> find_run(const RegisterRequest& request, uint32_t now) {
    if (request.units > file_.count) return std::nullopt;
    const uint32_t starts = file_.count - request.units + 1;
    if (placement_ == Placement::lowest) {
      for (uint32_t first = 0; first < starts; first += request.alignment)
        if (is_free(request, first, now) &&
            !file_.forbidden.overlaps({first, first + request.units}))
          return first;
      return std::nullopt;
    }
    if (placement_ == Placement::tight) {
      // Pairs stay even, so that two freed neighbours always serve another pair.
      const uint32_t step = request.units == 2 ? 2 : 1;
      for (uint32_t phase = 0; phase < step; ++phase)
        for (uint32_t i = phase; i < starts; i += step) {
          const uint32_t first = request.units > 2 ? starts - 1 - i : i;
          if (fits(request, first, now)) return first;
        }
      return std::nullopt;
    }
    for (uint32_t tries = 0; tries < starts; ++tries, ++next_) {
      if (next_ >= starts) next_ = 0;
      if (fits(request, next_, now)) return std::exchange(next_, next_ + request.units);
    }
    return std::nullopt;
  }

  std::optional<RegisterAssignment> share_register(const Interval& unit) {
    std::erase_if(shared_, [&](const SharedRegister& shared) {
      return std::ranges::max(shared.busy_until) <= unit.begin;
    });
    for (SharedRegister& shared : shared_) {
      Register& candidate = registers_[shared.number];
      for (uint32_t slot = 0; slot < file_.slots_per_register; ++slot) {
        if (shared.busy_until[slot] > unit.begin) continue;
        if (is_booked(candidate, unit, unit.begin)) break;
        shared.busy_until[slot] = unit.end;
        candidate.busy_until = std::max(candidate.busy_until, unit.end);
        return RegisterAssignment{static_cast<uint16_t>(shared.number), static_cast<uint8_t>(slot)};
      }
    }
    return std::nullopt;
  }

  std::span<const Interval> intervals_;
  const RegisterFile& file_;
  Placement placement_;
  std::vector<Register> registers_;
  std::vector<Booking> bookings_;
  std::vector<SharedRegister> shared_;
  uint32_t next_ = 0;
};

}  // namespace

std::vector<RegisterAssignment> allocate_registers(std::span<const RegisterRequest> requests,
                                                   std::span<const Interval> intervals,
                                                   const RegisterFile& file, Placement placement) {
  Scan scan(intervals, file, placement);
  std::vector<RegisterAssignment> assignments(requests.size());
  for (uint32_t i = 0; i < requests.size(); ++i) {
    const RegisterRequest& request = requests[i];
    if (request.fixed_register == RegisterRequest::kAnywhere) continue;
    if (!scan.is_free(request, request.fixed_register, 0)) return {};
    scan.take(request, request.fixed_register, 0);
    assignments[i].first_register = request.fixed_register;
  }
  for (uint64_t key : in_order_of_start(requests, intervals)) {
    const auto i = static_cast<uint32_t>(key);
    if (requests[i].fixed_register != RegisterRequest::kAnywhere) continue;
    const std::optional<RegisterAssignment> assignment = scan.place(requests[i], key >> 32);
    if (!assignment) return {};
    assignments[i] = *assignment;
  }
  return assignments;
}

// Sweeps the program and, wherever too much is live, evicts what frees most for the least traffic.
std::vector<uint32_t> choose_spills(std::span<const RegisterRequest> requests,
                                    std::span<const Interval> intervals, const RegisterFile& file,
                                    uint32_t budget) {
  uint32_t length = 0;
  for (const Interval& interval : intervals) length = std::max(length, interval.end);
  std::vector<int32_t> change(length + 1);  // In slots.
  const auto count = [&](const RegisterRequest& request, uint32_t from, int32_t sign) {
    const int32_t slots =
        sign * static_cast<int32_t>(request.is_small ? 1 : file.slots_per_register);
    for (const Interval& unit : intervals.subspan(request.first_unit, request.units)) {
      if (unit.end <= from) continue;
      change[std::max(unit.begin, from)] += slots;
      change[unit.end] -= slots;
    }
  };
  for (const RegisterRequest& request : requests) count(request, 0, 1);

  const std::vector<uint64_t> starts = in_order_of_start(requests, intervals);
  auto next_start = starts.begin();
  std::priority_queue<std::pair<float, uint32_t>> candidates;
  std::vector<uint32_t> spills;
  int32_t live = 0;
  for (uint32_t position = 0; position < length; ++position) {
    for (; next_start != starts.end() && *next_start >> 32 == position; ++next_start) {
      const auto i = static_cast<uint32_t>(*next_start);
      const RegisterRequest& request = requests[i];
      if (request.spill_cost == RegisterRequest::kNeverSpill) continue;
      float area = 0;
      for (const Interval& unit : intervals.subspan(request.first_unit, request.units))
        area += unit.empty() ? 0 : unit.end - unit.begin;
      if (request.is_small) area /= file.slots_per_register;
      candidates.emplace(area / request.spill_cost, i);
    }
    live += std::exchange(change[position], 0);
    while (live > static_cast<int32_t>(budget * file.slots_per_register) && !candidates.empty()) {
      const uint32_t i = candidates.top().second;
      candidates.pop();
      if (hull_of(requests[i], intervals).end <= position) continue;
      spills.push_back(i);
      count(requests[i], position, -1);
      live += std::exchange(change[position], 0);
    }
  }
  return spills;
}

}  // namespace caprock::backend
