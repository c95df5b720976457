#include "compiler/nir/interp/watch.h"

#include <utility>

namespace caprock::nir::interp {

void Watch::restart() {
  ShadowMemory kept = std::move(memory);
  kept.restart();
  const uint64_t spent = work;
  *this = Watch(exact, followed);
  work = spent;
  memory = std::move(kept);
}

Origins Watch::origin_of(const uint8_t* address, unsigned size) {
  // Past this many, the rest is bulk data that would only crowd the filter.
  constexpr size_t kMaxInputs = 512;
  if (const auto found = origins_.find(address); found != origins_.end()) return found->second;
  if (inputs.size() == kMaxInputs) return 0;
  const Origins origin = Origins{1} << (inputs.size() % 64);
  inputs.push_back({address, size});
  origins_.emplace(address, origin);
  return origin;
}

void Watch::note_doubt(Origins origins, std::string_view why) {
  doubt_origins |= origins;
  if (first_doubt.empty()) first_doubt = why;
}

}  // namespace caprock::nir::interp
