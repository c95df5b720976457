#pragma once

#include <optional>
#include <string>
#include <vector>

#include "check/trial.h"
#include "compiler/nir/interp/interpreter.h"
#include "compiler/nir/interp/watch.h"

namespace caprock::check {

// A value that the reference wrote.
struct Result {
  Position position;
  unsigned size;
  uint64_t bits;
  nir::interp::Uncertainty uncertainty;
};

// What the reference interpreter did with some inputs.
struct Observation {
  struct Read {
    Position position;
    unsigned size;
    nir::interp::Origins origin;
  };

  std::optional<sim::FaultKind> fault;
  std::string doubt;            // Why the run, or some of its results, proves nothing.
  std::vector<Result> results;  // By position. Empty if the run is void.
  uint64_t known_results = 0;
  bool all_invocations_known = true;  // If not, a device may write where the reference did not.
  bool may_fault = false;
  sim::Profile profile;
  uint64_t work = 0;

  BitSet blocks_run;
  std::vector<nir::interp::Decision> decisions;
  std::vector<Read> reads;
  nir::interp::Path path;
  std::vector<Read> path_reads;       // By Path::inputs; of size 0 where nothing can be changed.
  std::optional<uint32_t> strayed;    // The first invocation to index outside an array.
  nir::interp::Origins misread = 0;   // Inputs that made no sane float.
  nir::interp::Origins limiters = 0;  // The inputs behind branches and the addresses of stores.
  nir::interp::Origins suspects = 0;  // The inputs behind the fault or the doubt.
};

Observation observe(const nir::Interpreter& interpreter, const Inputs& inputs, bool exact,
                    uint64_t step_limit);

struct Round {
  Inputs inputs;
  Observation reference;
};

struct Comparison {
  uint64_t values = 0;     // None if the round cannot judge this candidate.
  std::string difference;  // The first way in which it cannot be the reference on any device.
};

// Runs `candidate` on the round's inputs. `own_bounds`, for a candidate that is a different shader,
// is what the interpreter knows of that shader's results.
Comparison compare(const Round& round, const sim::Executor& candidate,
                   const Observation* own_bounds = nullptr);

}  // namespace caprock::check
