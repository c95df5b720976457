#pragma once

#include <cstdint>
#include <memory>

#include "check/search.h"
#include "check/tests/faults/planter.h"
#include "compiler/backend/target.h"

namespace caprock::check::faults {

struct Outcome {
  bool is_planted = false;
  bool is_caught = false;       // By a validator of the IR or of the machine code.
  bool has_program = false;     // Code generation took the damaged IR.
  bool changes_result = false;  // A wrong value, or a fault of the simulator.
};

// A shader that is ready for one back end, with inputs on which its results are known.
class Subject {
 public:
  // Throws if the undamaged program has a finding or a wrong result, or does not compile.
  Subject(const nir::Shader& shader, const Target& target, uint32_t register_limit);
  ~Subject();

  bool has_inputs() const { return !evidence_.rounds.empty(); }

  // In a process of its own, since what follows a validator may crash on the IR that it refuses.
  Outcome plant(const Backend& backend, const Planter& planter, uint64_t seed) const;

 private:
  void damage(const Backend& backend, const Planter& planter, Random& random,
              Outcome& outcome) const;
  Program compile(CompileContext& context) const;
  bool differs(const Program& program) const;

  const Target& target_;
  CompileContext context_;
  std::unique_ptr<nir::Shader> lowered_;
  Program undamaged_;
  Evidence evidence_;
};

}  // namespace caprock::check::faults
