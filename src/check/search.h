#pragma once

#include <deque>
#include <memory>
#include <string>

#include "check/round.h"

namespace caprock::check {

struct SearchOptions {
  bool exact = false;
  uint64_t seed = 1;
  unsigned effort = 1;  // Multiplies the runs that the search may spend.
};

// Inputs on which the reference has known results, and that between them run much of its code.
struct Evidence {
  std::unique_ptr<Interface> interface;  // With the types that the search has learnt.
  std::deque<Round> rounds;
  BitSet blocks_run;
  std::string doubt;  // Why there are no rounds.
};

Evidence search_inputs(const nir::Interpreter& reference, const Interface& interface,
                       const SearchOptions& options);

}  // namespace caprock::check
