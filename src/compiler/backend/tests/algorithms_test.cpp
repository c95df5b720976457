#include <numeric>
#include <random>
#include <vector>

#include <gtest/gtest.h>

#include "compiler/backend/coalescer.h"
#include "compiler/backend/linear_scan.h"
#include "compiler/backend/list_scheduler.h"
#include "compiler/backend/liveness.h"
#include "compiler/backend/parallel_copy.h"
#include "compiler/backend/spill_slots.h"

namespace caprock::backend {
namespace {

TEST(ParallelCopy, RandomCopiesReadBeforeTheyWrite) {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    const uint32_t count = 1 + random() % 7;
    std::vector<uint32_t> reads(count);
    for (uint32_t& read : reads) read = random() % 5 ? random() % count : kReadsNoDestination;
    std::vector<uint32_t> cells(count);
    std::iota(cells.begin(), cells.end(), 0);
    uint32_t temporary = 0;
    for (const CopyStep& step : sequence_parallel_copies(reads)) {
      const uint32_t from = reads[step.index];
      const uint32_t source = from == kReadsNoDestination ? from : cells[from];
      if (step.kind == CopyStep::Kind::save)
        temporary = source;
      else
        cells[step.index] = step.kind == CopyStep::Kind::copy ? source : temporary;
    }
    ASSERT_EQ(cells, reads);
  }
}

TEST(LiveIntervals, WhatCrossesALoopBoundaryLivesThroughTheLoop) {
  LiveIntervals live(3);
  live.touch(0, 0);
  live.begin_loop(2);
  live.touch(0, 3);
  live.touch(1, 4);
  live.touch(2, 5);
  live.touch(1, 6);
  live.end_loop(8);
  live.touch(2, 10);
  EXPECT_EQ(live.finish(), (std::vector<Interval>{{0, 9}, {4, 7}, {2, 11}}));
}

TEST(LinearScan, RandomRequestsNeverOverlap) {
  std::mt19937 random(2);
  int fitted = 0;
  for (int round = 0; round < 200; ++round) {
    std::vector<RegisterRequest> requests;
    std::vector<Interval> intervals;
    for (int i = 0; i < 30; ++i) {
      const bool small = random() % 3 == 0;
      const uint32_t units = small ? 1 : 1 + random() % 4;
      requests.push_back({.first_unit = static_cast<uint32_t>(intervals.size()),
                          .units = units,
                          .is_small = small});
      for (uint32_t u = 0; u < units; ++u) {
        const uint32_t begin = random() % 100;
        intervals.push_back({begin, begin + 1 + static_cast<uint32_t>(random() % 30)});
      }
    }
    const Placement placement = round % 2 ? Placement::tight : Placement::spread;
    const auto places = allocate_registers(requests, intervals, {24, {}, 4}, placement);
    fitted += !places.empty();
    for (size_t a = 0; a < places.size(); ++a)
      for (size_t b = 0; b < a; ++b)
        for (uint32_t u = 0; u < requests[a].units; ++u) {
          const uint32_t v = places[a].first_register + u - places[b].first_register;
          if (v >= requests[b].units) continue;
          if (requests[a].is_small && requests[b].is_small && places[a].slot != places[b].slot)
            continue;
          ASSERT_FALSE(intervals[requests[a].first_unit + u].overlaps(
              intervals[requests[b].first_unit + v]));
        }
  }
  EXPECT_GT(fitted, 100);
}

TEST(LinearScan, SpillsTheCheapestLongValue) {
  const std::vector<Interval> intervals{{0, 100}, {0, 100}, {40, 50}};
  std::vector<RegisterRequest> requests{{0, 1}, {1, 1}, {2, 1}};
  requests[0].spill_cost = 20;
  requests[1].spill_cost = requests[2].spill_cost = 2;
  EXPECT_EQ(choose_spills(requests, intervals, {2}, 2), std::vector<uint32_t>{1});
}

// a = ...; a = ...; b = a; a = ...; and then perhaps a read of b.
bool coalesces(bool reads_copy_late) {
  const FlowBlock block{{0, 20}, {}};
  Coalescer coalescer({&block, 1});
  const uint32_t a = coalescer.add_variable(1, false);
  const uint32_t b = coalescer.add_variable(1, false);
  coalescer.write(a, {1, 0, Mention::Kind::write}, true);
  coalescer.read(a, 2, 0);
  coalescer.write(b, {3, 0, Mention::Kind::write}, true, a);
  coalescer.read(b, 4, 0);
  coalescer.write(a, {5, 0, Mention::Kind::write}, true);
  if (reads_copy_late) coalescer.read(b, 6, 0);
  return coalescer.merge(a, b);
}

TEST(Coalescer, KeepsACopyWhoseSourceIsRewrittenWhileItLives) {
  EXPECT_TRUE(coalesces(false));
  EXPECT_FALSE(coalesces(true));
}

// Two loads, each followed by its use.
std::vector<uint32_t> schedule_two_loads(int32_t spare_registers) {
  ListScheduler scheduler(2);
  scheduler.begin_block();
  for (uint32_t value : {0, 1}) {
    scheduler.add_node(1, 100);
    scheduler.write(value, 1);
    scheduler.add_node(1, 1);
    scheduler.read(value, 1);
  }
  const auto order = scheduler.schedule(spare_registers);
  return {order.begin(), order.end()};
}

TEST(ListScheduler, OverlapsLoadsOnlyWithRegistersToSpare) {
  EXPECT_EQ(schedule_two_loads(8), (std::vector<uint32_t>{0, 2, 1, 3}));
  EXPECT_EQ(schedule_two_loads(1), (std::vector<uint32_t>{0, 1, 2, 3}));
}

TEST(SpillSlots, AreSharedOnlyBetweenLivesOfOneSizeThatDoNotOverlap) {
  const Interval intervals[] = {{20, 30}, {0, 10}, {5, 25}, {40, 50}, {45, 50}};
  const RegisterRequest requests[] = {{0, 1}, {1, 1}, {2, 1}, {3, 2}};
  const uint32_t spilled[] = {0, 1, 2, 3};
  const SpillSlots slots = assign_spill_slots(spilled, requests, intervals);
  EXPECT_EQ(slots.first_units, (std::vector<uint32_t>{0, 0, 1, 2}));
  EXPECT_EQ(slots.units, 4U);
}

}  // namespace
}  // namespace caprock::backend
