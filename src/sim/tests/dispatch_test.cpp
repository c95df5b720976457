#include "sim/dispatch.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sim/atomic.h"
#include "sim/fault.h"
#include "sim/resources.h"

namespace caprock::sim {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Dispatch, GivesTheSameResultOnAnyNumberOfThreads) {
  for (const unsigned threads : {1, 4}) {
    uint32_t sum = 0;
    const Profile profile = dispatch_workgroups(
        {{5, 4, 3}, {1, 0, 0}}, {.threads = threads}, [&](const Workgroup& group, Profile& counts) {
          apply_atomic(AtomicOp::iadd, 32, reinterpret_cast<uint8_t*>(&sum),
                       group.id[0] * group.id[1] * group.id[2]);
          ++counts.atomics;
        });
    EXPECT_EQ(sum, 15 * 6 * 3);
    EXPECT_EQ(profile.atomics, 60);
  }
}

TEST(Dispatch, ReportsTheFirstFailingWorkgroup) {
  const auto run = [] {
    dispatch_workgroups({{100, 1, 1}}, {.threads = 4}, [](const Workgroup& group, Profile&) {
      if (group.index >= 37) fault(FaultKind::hazard, "group {}", group.index);
    });
  };
  EXPECT_THAT(run, ThrowsMessage<Fault>(HasSubstr("group 37")));
}

TEST(Memory, FindsOnlyWhatOneMappingHolds) {
  std::vector<uint8_t> bytes(16);
  Memory memory;
  const uint64_t address = memory.map(bytes).address;
  EXPECT_EQ(memory.find(address + 12, 4), &bytes[12]);
  EXPECT_EQ(memory.find(address + 13, 4), nullptr);
  EXPECT_EQ(memory.find(address - 1, 1), nullptr);
  memory.unmap(address);
  EXPECT_THROW(memory.at(address, 1), Fault);
}

TEST(Resources, FaultsNameTheBinding) {
  std::vector<uint8_t> bytes(16);
  Resources resources;
  resources.bind({.id = {1, 2}, .buffer = {bytes}});
  EXPECT_EQ(resources.at({1, 2}).access(16, 4, false), nullptr);
  const auto overrun = [&] { resources.at({1, 2}).access(16, 4, true); };
  const auto missing = [&] { resources.at({1, 2, 3}); };
  EXPECT_THAT(overrun, ThrowsMessage<Fault>(HasSubstr("binding 1.2,")));
  EXPECT_THAT(missing, ThrowsMessage<Fault>(HasSubstr("binding 1.2[3]")));
}

TEST(Atomic, RespectsSignAndComparison) {
  uint32_t cell = 5;
  auto* location = reinterpret_cast<uint8_t*>(&cell);
  EXPECT_EQ(apply_atomic(AtomicOp::umin, 32, location, 0xffffffff), 5);
  EXPECT_EQ(apply_atomic(AtomicOp::imin, 32, location, 0xffffffff), 5);
  EXPECT_EQ(apply_atomic(AtomicOp::cmpxchg, 32, location, 1, 5), 0xffffffff);
  EXPECT_EQ(apply_atomic(AtomicOp::cmpxchg, 32, location, 1, 0xffffffff), 0xffffffff);
  EXPECT_EQ(cell, 1);
}

}  // namespace
}  // namespace caprock::sim
