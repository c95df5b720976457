#include "intel/compiler/select/push_ranges.h"

#include <algorithm>
#include <tuple>

namespace caprock::brw {
namespace {

// Bounds the quadratic search for gaps to bridge.
constexpr size_t kMaxCandidates = 32;

void sort_by_address(std::vector<PushedRange>& ranges) {
  std::ranges::sort(ranges, {}, [](const PushedRange& r) { return std::tuple(r.buffer, r.first); });
}

void keep_most_read(std::vector<PushedRange>& ranges, size_t count, unsigned max_chunks) {
  std::ranges::stable_sort(ranges, std::greater<>(), &PushedRange::reads);
  ranges.resize(std::min(ranges.size(), count));
  for (PushedRange& range : ranges) {
    range.end = std::min(range.end, range.first + max_chunks);
    max_chunks -= range.end - range.first;
  }
  std::erase_if(ranges, [](const PushedRange& range) { return range.first == range.end; });
  sort_by_address(ranges);
}

// Joins the two closest ranges of one buffer. Returns the chunks that this adds, or 0 if it cannot.
unsigned bridge_smallest_gap(std::vector<PushedRange>& ranges, unsigned max_gap) {
  size_t best = 0;
  for (size_t i = 1; i < ranges.size(); ++i) {
    const uint32_t gap = ranges[i].first - ranges[i - 1].end;
    if (ranges[i].buffer != ranges[i - 1].buffer || gap > max_gap) continue;
    best = i;
    max_gap = gap;
  }
  if (!best) return 0;
  ranges[best - 1].end = ranges[best].end;
  ranges[best - 1].reads += ranges[best].reads;
  ranges.erase(ranges.begin() + best);
  return max_gap;
}

}  // namespace

std::vector<PushedRange> choose_push_ranges(std::vector<Survey::UniformRead> reads,
                                            unsigned max_ranges, unsigned max_chunks) {
  std::ranges::sort(reads);
  std::vector<PushedRange> ranges;
  for (const auto& [buffer, chunk] : reads) {
    if (ranges.empty() || ranges.back().buffer != buffer || ranges.back().end < chunk)
      ranges.push_back({buffer, chunk, chunk, 0});
    ranges.back().end = chunk + 1;
    ++ranges.back().reads;
  }
  keep_most_read(ranges, kMaxCandidates, max_chunks);

  unsigned spare = max_chunks;
  for (const PushedRange& range : ranges) spare -= range.end - range.first;
  while (ranges.size() > max_ranges) {
    const unsigned added = bridge_smallest_gap(ranges, spare);
    if (!added) break;
    spare -= added;
  }
  keep_most_read(ranges, max_ranges, max_chunks);
  return ranges;
}

}  // namespace caprock::brw
