#include "compiler/backend/parallel_copy.h"

namespace caprock::backend {

std::vector<CopyStep> sequence_parallel_copies(std::span<const uint32_t> reads) {
  constexpr uint32_t kDone = UINT32_MAX;
  std::vector<uint32_t> readers(reads.size());
  for (uint32_t i = 0; i < reads.size(); ++i)
    if (reads[i] != kReadsNoDestination && reads[i] != i) ++readers[reads[i]];

  std::vector<CopyStep> steps;
  steps.reserve(reads.size());
  // Doing a copy may free the one whose destination it read.
  const auto run_chain = [&](uint32_t i) {
    while (readers[i] == 0) {
      steps.push_back({CopyStep::Kind::copy, i});
      readers[i] = kDone;
      if (reads[i] == kReadsNoDestination || readers[reads[i]] == kDone) break;
      i = reads[i];
      --readers[i];
    }
  };
  for (uint32_t i = 0; i < reads.size(); ++i) run_chain(i);

  // What is left forms cycles.
  for (uint32_t i = 0; i < reads.size(); ++i) {
    if (readers[i] == kDone) continue;
    steps.push_back({CopyStep::Kind::save, i});
    readers[i] = kDone;
    --readers[reads[i]];
    run_chain(reads[i]);
    steps.push_back({CopyStep::Kind::restore, i});
  }
  return steps;
}

}  // namespace caprock::backend
