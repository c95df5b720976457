#include "compiler/backend/liveness.h"

#include <algorithm>

namespace caprock::backend {

void LiveIntervals::begin_loop(uint32_t position) {
  loops_.push_back({{position, position}, open_loop_});
  open_loop_ = loops_.size() - 1;
  boundaries_.push_back({position, open_loop_});
}

void LiveIntervals::end_loop(uint32_t position) {
  loops_[open_loop_].span.end = position + 1;
  open_loop_ = loops_[open_loop_].parent;
  boundaries_.push_back({position + 1, open_loop_});
}

uint32_t LiveIntervals::loop_at(uint32_t position) const {
  const auto after = std::ranges::upper_bound(boundaries_, position, {}, &Boundary::position);
  return after == boundaries_.begin() ? kNoLoop : std::prev(after)->innermost;
}

std::vector<Interval> LiveIntervals::finish(Writes writes) {
  if (loops_.empty()) return std::move(intervals_);
  for (Interval& interval : intervals_) {
    if (interval.empty()) continue;
    const uint32_t first = interval.begin;
    const uint32_t last = interval.end - 1;
    for (uint32_t l = writes == Writes::masked ? kNoLoop : loop_at(first);
         l != kNoLoop && !loops_[l].span.contains(last); l = loops_[l].parent)
      interval.begin = loops_[l].span.begin;
    for (uint32_t l = loop_at(last); l != kNoLoop && !loops_[l].span.contains(first);
         l = loops_[l].parent)
      interval.end = loops_[l].span.end;
  }
  return std::move(intervals_);
}

uint32_t max_pressure(std::span<const Interval> intervals) {
  uint32_t length = 0;
  for (const Interval& interval : intervals) length = std::max(length, interval.end);
  std::vector<int32_t> change(length + 1);
  for (const Interval& interval : intervals) {
    if (interval.empty()) continue;
    ++change[interval.begin];
    --change[interval.end];
  }
  int32_t live = 0;
  int32_t most = 0;
  for (int32_t step : change) most = std::max(most, live += step);
  return most;
}

std::vector<Interval> LiveRangeFinder::find(std::span<const Mention> mentions) {
  std::vector<Interval> ranges;
  if (mentions.empty()) return ranges;
  ++query_;

  for (const Mention& mention : mentions) {
    Mark& mark = marks_[mention.block];
    if (mention.kind == Mention::Kind::write || &mention == mentions.data()) {
      mark.written = query_;
      mark.last_write = mention.position;
    }
    const bool written = mark.written == query_;
    const uint32_t from = written ? mark.last_write : blocks_[mention.block].positions.begin;
    ranges.push_back({from, mention.position + 1});
    if (!written && (live_in_.empty() || live_in_.back() != mention.block))
      live_in_.push_back(mention.block);
  }

  while (!live_in_.empty()) {
    const FlowBlock& block = blocks_[live_in_.back()];
    live_in_.pop_back();
    for (uint32_t pred : block.predecessors) {
      Mark& mark = marks_[pred];
      if (mark.live_out == query_ || pred < mentions.front().block) continue;
      mark.live_out = query_;
      const Interval positions = blocks_[pred].positions;
      const bool written = mark.written == query_;
      ranges.push_back({written ? mark.last_write : positions.begin, positions.end});
      if (!written) live_in_.push_back(pred);
    }
  }
  normalize(ranges);
  return ranges;
}

void normalize(std::vector<Interval>& ranges) {
  std::ranges::sort(ranges, {}, &Interval::begin);
  size_t kept = 0;
  for (const Interval& range : ranges) {
    if (kept && range.begin <= ranges[kept - 1].end)
      ranges[kept - 1].end = std::max(ranges[kept - 1].end, range.end);
    else
      ranges[kept++] = range;
  }
  ranges.resize(kept);
}

}  // namespace caprock::backend
