#include "sim/dispatch.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

namespace caprock::sim {
namespace {

// Padded to a cache line, since every instruction updates the profile.
struct alignas(64) Worker {
  Profile profile;
  std::exception_ptr error;
  uint64_t failed_group = UINT64_MAX;
};

Workgroup workgroup_at(const Dispatch& dispatch, uint64_t index, unsigned worker) {
  Workgroup group{.index = index, .worker = worker};
  for (int axis = 0; axis < 3; ++axis) {
    group.id[axis] = dispatch.base_group[axis] + index % dispatch.groups[axis];
    index /= dispatch.groups[axis];
  }
  return group;
}

}  // namespace

unsigned worker_count(const Dispatch& dispatch, const RunSettings& settings) {
  const unsigned wanted = settings.threads ? settings.threads : std::thread::hardware_concurrency();
  return std::max<uint64_t>(1, std::min<uint64_t>(wanted, dispatch.group_count()));
}

Profile dispatch_workgroups(const Dispatch& dispatch, const RunSettings& settings,
                            const std::function<void(const Workgroup&, Profile&)>& run) {
  std::vector<Worker> workers(worker_count(dispatch, settings));
  const uint64_t count = dispatch.group_count();
  // Groups are taken in order, so all before a failing one have started, and they finish.
  std::atomic<uint64_t> next = 0;
  const auto work = [&](unsigned number) {
    Worker& worker = workers[number];
    for (uint64_t index = next++; index < count; index = next++) {
      try {
        run(workgroup_at(dispatch, index, number), worker.profile);
      } catch (...) {
        worker.error = std::current_exception();
        worker.failed_group = index;
        next = count;
      }
    }
  };
  {
    std::vector<std::jthread> threads;
    for (unsigned number = 1; number < workers.size(); ++number) threads.emplace_back(work, number);
    work(0);
  }

  const Worker& first = *std::ranges::min_element(workers, {}, &Worker::failed_group);
  if (first.error) std::rethrow_exception(first.error);
  Profile total;
  for (const Worker& worker : workers) total += worker.profile;
  return total;
}

}  // namespace caprock::sim
