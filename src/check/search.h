#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>

#include "check/round.h"

namespace caprock::check {

struct Evidence;

// Finished searches, by shader and subgroup size, for checking one shader on several targets.
using SearchMemo = std::map<std::string, std::shared_ptr<const Evidence>>;

struct SearchOptions {
  bool exact = false;
  uint64_t seed = 1;
  unsigned effort = 1;         // Multiplies the runs that the search may spend.
  SearchMemo* memo = nullptr;  // Of searches with these options.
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

// The same for the interpreter of `shader` at this subgroup size, through the memo.
std::shared_ptr<const Evidence> evidence_for(const nir::Shader& shader,
                                             const nir::Interpreter& reference,
                                             unsigned subgroup_size, const SearchOptions& options);

}  // namespace caprock::check
