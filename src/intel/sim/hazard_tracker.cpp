#include "intel/sim/hazard_tracker.h"

#include <algorithm>

#include "intel/isa/swsb.h"
#include "sim/fault.h"
#include "util/bits.h"

namespace caprock::intel {
namespace {

void check_pair(const DeviceInfo& device, const Issue& earlier, bool is_reading, unsigned distance,
                const Issue& later) {
  if (const std::optional<Hazard> hazard = find_hazard(earlier, is_reading, later)) {
    sim::fault(sim::FaultKind::hazard, "missing wait: it {}",
               describe(device, *hazard, earlier, distance));
  }
}

}  // namespace

void HazardTracker::drain_pipes() {
  for (InOrderPipe& pipe : pipes_) pipe.running = 0;
}

void HazardTracker::reset() {
  drain_pipes();
  tokens_reading_ = tokens_writing_ = 0;
}

void HazardTracker::check(const DeviceInfo& device, const Issue& later) const {
  for (const InOrderPipe& pipe : pipes_) {
    for (unsigned distance = 1; distance <= pipe.running; ++distance) {
      const Issue& earlier = *pipe.ring[(pipe.issued - distance) % kRing];
      if (may_conflict(earlier.accesses, later.accesses)) {
        check_pair(device, earlier, true, distance, later);
      }
    }
  }
  for (const unsigned token : set_bits(tokens_writing_)) {
    const Issue& earlier = *holders_[token];
    if (may_conflict(earlier.accesses, later.accesses)) {
      check_pair(device, earlier, tokens_reading_ >> token & 1, 0, later);
    }
  }
}

void HazardTracker::issue(const DeviceInfo& device, const Issue& issue, bool is_temporary) {
  for (const unsigned pipe : set_bits(issue.distance_pipes & low_bits(kPipeCount))) {
    pipes_[pipe].running = std::min<uint32_t>(pipes_[pipe].running, issue.distance - 1);
  }
  for (const unsigned token : set_bits(issue.tokens_read ? tokens_reading_ : 0)) {
    if (followers_[token] & issue.tokens_read) tokens_reading_ &= ~(1U << token);
  }
  tokens_writing_ &= ~issue.tokens_written;
  check(device, issue);

  const auto keep = [&](unsigned slot) { return is_temporary ? &(copies_[slot] = issue) : &issue; };
  if (issue.token >= 0) {
    holders_[issue.token] = keep(kPipeCount * kRing + issue.token);
    tokens_reading_ |= 1U << issue.token;
    followers_[issue.token] = 0;
    for (const unsigned token : set_bits(tokens_reading_)) {
      if (holders_[token]->unit == issue.unit) followers_[token] |= 1U << issue.token;
    }
    tokens_writing_ |= 1U << issue.token;
  } else if (issue.pipe != Pipe::none) {
    const auto index = static_cast<unsigned>(issue.pipe);
    InOrderPipe& pipe = pipes_[index];
    const unsigned slot = pipe.issued++ % kRing;
    pipe.ring[slot] = keep(index * kRing + slot);
    pipe.running = std::min(pipe.running + 1, pipe_depth(issue.pipe));
  }
}

}  // namespace caprock::intel
